//! A book: its configuration and data, its directives, its generated pages, and mdBook's protocol.

pub mod check;
mod config;
pub mod data;
mod expand;
mod findings;
mod includes;
pub mod install;
mod locate;
mod names;
mod pages;
mod plan;
mod selection;
pub mod wire;

use mdbook_preprocessor::book::Book;
use mdbook_preprocessor::{Preprocessor, PreprocessorContext};

pub use self::config::Config;
pub use self::findings::Finding;
pub use self::selection::Selection;

/// The name of the preprocessor, and of its table in `book.toml`.
pub const NAME: &str = "kernel-support";

/// The preprocessor, for programs that drive mdBook from Rust.
///
/// It reads its settings from `[preprocessor.kernel-support]` in the book's `book.toml`.
///
/// ```no_run
/// use mdbook_driver::MDBook;
/// use mdbook_kernel_support::KernelSupport;
///
/// let mut book = MDBook::load("docs")?;
/// book.with_preprocessor(KernelSupport);
/// book.build()?;
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct KernelSupport;

impl Preprocessor for KernelSupport {
    fn name(&self) -> &str {
        NAME
    }

    fn run(&self, context: &PreprocessorContext, mut book: Book) -> anyhow::Result<Book> {
        let config = Config::new(&context.root, &serde_json::to_value(&context.config)?)?;
        expand::build(&config, &context.renderer, &mut book.items)?;
        Ok(book)
    }

    fn supports_renderer(&self, renderer: &str) -> anyhow::Result<bool> {
        Ok(supports(renderer))
    }
}

/// Tables have no place in translation files.
pub fn supports(renderer: &str) -> bool {
    renderer != "xgettext"
}
