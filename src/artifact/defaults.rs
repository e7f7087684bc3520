//! Keys that have their default value are left out of the file.

/// Whether a key can be left out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The default of a key that is on unless it is turned off.
pub fn yes() -> bool {
    true
}
