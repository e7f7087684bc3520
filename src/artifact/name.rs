//! The type of every name in an artifact.

/// A short string. Most are stored inline, which keeps loading free of allocations.
pub type Name = smol_str::SmolStr;
