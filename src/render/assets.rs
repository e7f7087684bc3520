//! The styles and the script. They go inline, so there is nothing to install or go stale.

use std::sync::LazyLock;

use super::document::{Block, Document, GridKind};

static TABLE: LazyLock<String> = LazyLock::new(|| style(include_str!("table.css")));
static PROSE: LazyLock<String> = LazyLock::new(|| style(include_str!("prose.css")));
static OVERVIEW: LazyLock<String> =
    LazyLock::new(|| style(include_str!("overview.css")) + &script(include_str!("overview.js")));

/// The styles and scripts that a page has already.
#[derive(Debug, Default)]
pub struct Assets {
    has_table: bool,
    has_prose: bool,
    has_overview: bool,
}

impl Assets {
    /// Adds to `html` those that `document` needs and the page lacks.
    pub(super) fn add_missing(&mut self, document: &Document, html: &mut String) {
        let mut needs_prose = false;
        let mut needs_overview = false;
        for block in &document.blocks {
            if let Block::Grid(grid) = block {
                needs_prose |= matches!(grid.kind, GridKind::Prose);
                needs_overview |= matches!(grid.kind, GridKind::Overview(_));
            }
        }
        if !self.has_table {
            html.push_str(&TABLE);
            self.has_table = true;
        }
        if needs_prose && !self.has_prose {
            html.push_str(&PROSE);
            self.has_prose = true;
        }
        if needs_overview && !self.has_overview {
            html.push_str(&OVERVIEW);
            self.has_overview = true;
        }
    }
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
