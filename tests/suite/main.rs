//! The real binary, as users run it: under real mdBook 0.4 and 0.5, and on the command line.
//!
//! The tests in `wheels` and `pytorch_wheels` need frameworks, so they run only with `--ignored`.

mod aliases;
mod architecture;
mod artifacts;
mod books;
mod bundled;
mod cases;
mod check;
mod commands;
mod csv;
mod details;
mod errors;
mod evidence;
mod export;
mod files;
mod formats;
mod functions;
mod gate;
mod globs;
mod harness;
mod history;
mod hostile;
mod import_llama_cpp;
mod import_table;
mod install;
mod manual;
mod merge;
mod names;
mod notes;
mod oracles;
mod order;
mod pages;
mod parsing;
mod probes;
mod pytorch;
mod pytorch_export;
mod pytorch_wheels;
mod questions;
mod reading;
mod scan;
mod settings;
mod signals;
mod stand_in;
mod versions;
mod wheels;
