//! The preprocessor as mdBook's trait.

use mdbook_preprocessor::book::Book;
use mdbook_preprocessor::{Preprocessor, PreprocessorContext};

use super::book_toml::{BookToml, NAME};
use super::expand;
use super::project::Project;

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
        let mdbook = BookToml::from_mdbook(&context.config)?;
        let project = Project::in_build(context.root.clone(), mdbook)?;
        expand::build(&project, &context.renderer, &mut book.items)?;
        Ok(book)
    }

    fn supports_renderer(&self, renderer: &str) -> anyhow::Result<bool> {
        Ok(supports(renderer))
    }
}

/// Whether to run for a renderer. Tables have no place in translation files.
pub fn supports(renderer: &str) -> bool {
    renderer != "xgettext"
}
