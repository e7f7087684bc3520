//! The styles and the script. They go inline, so there is nothing to install or go stale.

use std::sync::LazyLock;

use super::document::{Block, Document, GridKind};

static TABLE: LazyLock<String> =
    LazyLock::new(|| style(include_str!("table.css")) + &script(include_str!("table.js")));
static OVERVIEW: LazyLock<String> =
    LazyLock::new(|| style(include_str!("overview.css")) + &script(include_str!("overview.js")));

/// What a page has already.
#[derive(Debug, Default)]
pub struct Assets {
    has_table: bool,
    has_overview: bool,
    /// Tells the page's ids from those of other pages, since `print.html` has them all.
    page: u32,
    documents: usize,
}

impl Assets {
    /// Those of a page that has nothing yet. `page` is a number that no other page has.
    pub fn of_page(page: u32) -> Self {
        Self {
            page,
            ..Self::default()
        }
    }

    /// What the ids in the page's next document start with.
    pub(super) fn next_id(&mut self) -> String {
        self.documents += 1;
        format!("ks{:x}-{}-", self.page, self.documents)
    }

    /// Adds to `html` those that `document` needs and the page lacks.
    pub(super) fn add_missing(&mut self, document: &Document, html: &mut String) {
        if !self.has_table {
            html.push_str(&TABLE);
            self.has_table = true;
        }
        if !self.has_overview && document.blocks.iter().any(is_overview) {
            html.push_str(&OVERVIEW);
            self.has_overview = true;
        }
    }
}

fn is_overview(block: &Block) -> bool {
    matches!(block, Block::Grid(grid) if matches!(grid.kind, GridKind::Overview(_)))
}

fn style(source: &str) -> String {
    let css = lines_of_code(source)
        .concat()
        .replace(": ", ":")
        .replace(" {", "{")
        .replace("{ ", "{")
        .replace("; ", ";")
        .replace(" }", "}")
        .replace(";}", "}")
        .replace(", ", ",");
    format!("<style>{css}</style>")
}

fn script(source: &str) -> String {
    format!("<script>{}</script>", lines_of_code(source).join("\n"))
}

/// Drops indentation, blank lines and the comments, which each have a line to themselves.
fn lines_of_code(source: &str) -> Vec<&str> {
    source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//") && !line.starts_with("/*"))
        .collect()
}
