//! The `mdbook-kernel-support` command.

/// A build makes many small allocations, on which the system's allocator would spend a fifth of
/// the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mdbook_kernel_support::run()
}
