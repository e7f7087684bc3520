//! The view model: what is shown, in no particular markup.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::artifact::Status;

/// All that one directive shows of one op, or of an overview or a comparison.
#[derive(Debug, Default)]
pub struct Document<'a> {
    /// The id by which other pages link here.
    pub anchor: Option<String>,
    pub blocks: Vec<Block<'a>>,
}

/// A part of a document that has lines of its own.
#[derive(Debug)]
pub enum Block<'a> {
    Paragraph(Line<'a>),
    /// Small print under a table: a legend, or a fact about every row.
    Aside(Line<'a>),
    /// Numbered from 1.
    Footnotes(Vec<Line<'a>>),
    Grid(Grid<'a>),
}

/// A table, as rows of text.
#[derive(Debug)]
pub struct Grid<'a> {
    pub kind: GridKind,
    pub caption: Line<'a>,
    pub head: Vec<Line<'a>>,
    /// How many of the first columns name their row.
    pub row_headers: usize,
    /// A row that is shorter than the head is the title of the rows below it.
    pub rows: Vec<Vec<GridCell<'a>>>,
}

/// What a grid holds, which decides its layout.
#[derive(Debug)]
pub enum GridKind {
    /// Dtypes by devices.
    Support,
    /// Ops by devices, with the data that the filters need.
    Overview(serde_json::Value),
    /// Columns of running text.
    Prose,
}

/// One cell of a grid.
#[derive(Debug, Default)]
pub struct GridCell<'a> {
    pub line: Line<'a>,
    /// The status whose colour it takes.
    pub tone: Option<Status>,
    /// Whether some of what it is about is supported, but not all.
    pub is_partial: bool,
    /// What stands for the line in a table of many devices.
    pub symbol: Option<&'static str>,
}

/// A line of text. Most are one span, which needs no allocation.
pub type Line<'a> = SmallVec<[Span<'a>; 1]>;

/// A piece of a line. Its text is raw: each writer escapes it in its own way.
#[derive(Debug, Clone, PartialEq)]
pub enum Span<'a> {
    Text(Cow<'a, str>),
    Code(Cow<'a, str>),
    /// Text in a status's colour.
    Toned(Status, &'static str),
    /// A qualifier, below the main text where there is room.
    Detail(Vec<Span<'a>>),
    /// The name of a family of dtypes.
    Family(&'static str),
    /// The marker of the footnote with this number.
    Footnote(usize),
    /// An address, and the link's text.
    Link(String, Vec<Span<'a>>),
    Strong(Vec<Span<'a>>),
    Emphasis(Vec<Span<'a>>),
    Break,
}

/// Where a document's links lead.
pub struct Links<'l> {
    /// The page that holds an op's table.
    pub op: &'l dyn Fn(&str) -> Option<String>,
    /// The way from this page to the book's root, such as `../`.
    pub root: &'l str,
    /// The template for a line of the framework's source.
    pub source: Option<&'l str>,
}

impl<'a> Block<'a> {
    /// Its lines, less those of a grid's caption and head.
    pub fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        let (lines, rows) = match self {
            Self::Paragraph(line) | Self::Aside(line) => (std::slice::from_ref(line), &[][..]),
            Self::Footnotes(lines) => (&lines[..], &[][..]),
            Self::Grid(grid) => (&[][..], &grid.rows[..]),
        };
        lines
            .iter()
            .chain(rows.iter().flatten().map(|cell| &cell.line))
    }

    /// A grid of running text, whose first column names its rows.
    pub fn prose(
        caption: &'static str,
        head: &[&'static str],
        rows: Vec<Vec<GridCell<'a>>>,
    ) -> Self {
        Self::Grid(Grid {
            kind: GridKind::Prose,
            caption: Line::from_buf([text(caption)]),
            head: head
                .iter()
                .map(|&heading| Line::from_buf([text(heading)]))
                .collect(),
            row_headers: 1,
            rows,
        })
    }
}

impl Grid<'_> {
    /// Whether its cells have symbols for their words.
    pub fn is_compact(&self) -> bool {
        let mut cells = self.rows.last().into_iter().flatten();
        cells.any(|cell| cell.symbol.is_some())
    }
}

impl<'a> GridCell<'a> {
    /// The markers of its footnotes.
    pub fn markers(&self) -> Line<'a> {
        let markers = self
            .line
            .iter()
            .filter(|it| matches!(it, Span::Footnote(_)));
        markers.cloned().collect()
    }
}

impl Links<'_> {
    /// For output that is no page of a book.
    pub const NONE: Links<'static> = Links {
        op: &|_| None,
        root: "",
        source: None,
    };

    /// `span`, as a link to the op's page if it has one.
    pub fn to_op<'a>(&self, id: &str, span: Span<'a>) -> Span<'a> {
        match (self.op)(id) {
            Some(href) => Span::Link(href, vec![span]),
            None => span,
        }
    }
}

/// A span of plain text.
pub fn text<'a>(text: impl Into<Cow<'a, str>>) -> Span<'a> {
    Span::Text(text.into())
}

/// A qualifier in plain text.
pub fn detail<'a>(words: impl Into<Cow<'a, str>>) -> Span<'a> {
    Span::Detail(vec![text(words)])
}

/// A span in the style of code, for a name.
pub fn code<'a>(text: impl Into<Cow<'a, str>>) -> Span<'a> {
    Span::Code(text.into())
}

/// The spans, with `separator` between them.
pub fn joined<'a>(
    spans: impl IntoIterator<Item = Span<'a>>,
    separator: &'static str,
) -> impl Iterator<Item = Span<'a>> {
    spans
        .into_iter()
        .flat_map(move |span| [text(separator), span])
        .skip(1)
}

impl<'a> From<Line<'a>> for GridCell<'a> {
    fn from(line: Line<'a>) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }
}

impl<'a> From<Span<'a>> for GridCell<'a> {
    fn from(span: Span<'a>) -> Self {
        Line::from_buf([span]).into()
    }
}

impl<'a> From<Vec<Block<'a>>> for Document<'a> {
    fn from(blocks: Vec<Block<'a>>) -> Self {
        Self {
            anchor: None,
            blocks,
        }
    }
}
