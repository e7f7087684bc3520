//! Makes an artifact of the tables that projects keep.

mod ledger;
pub mod llama_cpp;
#[cfg(test)]
mod properties;
mod statement;
pub mod table;
