//! Builds this project's manual by driving mdBook from Rust, so that mdBook need not be installed.

use anyhow::Result;
use mdbook_driver::MDBook;
use mdbook_kernel_support::KernelSupport;

fn main() -> Result<()> {
    let mut book = MDBook::load(env!("CARGO_MANIFEST_DIR"))?;
    book.with_preprocessor(KernelSupport).build()?;
    println!(
        "Open {}",
        book.build_dir_for("html").join("index.html").display()
    );
    Ok(())
}
