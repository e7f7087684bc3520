//! When two names of a framework, a build or a device are one, and which one a person means.

use crate::diagnostic::{Diagnostic, Result};
use crate::text::{distinct, quoted_list};

/// A name less its letter case and spacing. Every digit and symbol counts.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NameKey(String);

impl NameKey {
    /// `CUDA 1.12` and `cuda-1.12` have one key, which is not that of `CUDA 11.2`.
    pub fn new(name: &str) -> Self {
        let mut key = String::new();
        let mut spacing = String::new();
        for c in name.chars().filter(|c| !c.is_control()) {
            if c.is_whitespace() || matches!(c, '-' | '_') {
                spacing.push(c);
                continue;
            }
            // `11 2` is not `1 12`.
            if !spacing.is_empty() && c.is_numeric() && key.ends_with(char::is_numeric) {
                key.push(' ');
            }
            spacing.clear();
            key.extend(c.to_lowercase());
        }
        // At the end a dash is a symbol, as in `C--`.
        key.extend(spacing.split_whitespace());
        Self(key)
    }
}

/// The item that a person means by `typed`: the one so named, else the one with the same key.
/// Fails if that leaves a choice.
pub fn find_named<'a, T>(
    items: &'a [T],
    typed: &str,
    name_of: fn(&T) -> &str,
) -> Result<Option<&'a T>> {
    if let Some(exact) = items.iter().find(|item| name_of(item) == typed) {
        return Ok(Some(exact));
    }
    let key = NameKey::new(typed);
    let mut alike: Vec<&T> = items.iter().collect();
    alike.retain(|item| NameKey::new(name_of(item)) == key);
    if alike
        .iter()
        .any(|item| name_of(item).eq_ignore_ascii_case(typed))
    {
        alike.retain(|item| name_of(item).eq_ignore_ascii_case(typed));
    }
    let names = distinct(alike.iter().map(|item| name_of(item)));
    if names.len() > 1 {
        let message = format!("`{typed}` could mean {}", quoted_list(names, "or"));
        return Err(Diagnostic::error(message).help("write the one that you mean exactly"));
    }
    Ok(alike.first().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_do_not_count_but_every_digit_and_symbol_does() {
        let same = [
            ("ONNX Runtime", "onnxruntime"),
            ("CUDA 1.12", "cuda-1.12"),
            ("sm 8 6", "SM_8_6"),
            ("Acme C++", "acme c ++"),
        ];
        for (a, b) in same {
            assert_eq!(NameKey::new(a), NameKey::new(b));
        }
        let different = [
            ("CUDA 1.12", "CUDA 11.2"),
            ("CUDA 1-12", "CUDA 11-2"),
            ("C", "C++"),
            ("C", "C#"),
            ("C", "C--"),
            ("+", "*"),
        ];
        for (a, b) in different {
            assert_ne!(NameKey::new(a), NameKey::new(b));
        }
    }
}
