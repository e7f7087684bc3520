#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| mdbook_kernel_support::fuzzing::table(text));
