//! The `mdbook-kernel-support` command.

fn main() -> std::process::ExitCode {
    mdbook_kernel_support::run()
}
