//! Finds the tables of ops in a Markdown file.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::status_of;
use super::raw::{CellMarkup, RawCell, RawFile, RawRow, RawTable, tidy};
use super::roles::has_op_heading;
use crate::artifact::Name;
use crate::diagnostic::{Diagnostic, Result, SourceFile};

/// The tags that only change how text looks. Any other may well be text, as `<T>` is.
const STYLES: [&str; 10] = [
    "a", "b", "i", "u", "em", "strong", "code", "small", "sub", "span",
];

static HTML_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^<a\s[^>]*?href=["']([^"']+)"#).expect("it is valid"));

/// An event, and the bytes that it came from.
type Placed<'t> = (Event<'t>, Range<usize>);

struct MarkdownReader<'t> {
    file: SourceFile<'t>,
    line_starts: Vec<usize>,
    /// The text of each footnote, by its label in lower case.
    footnotes: FxHashMap<String, String>,
}

/// Its tables of ops, and what else it has.
pub fn read(file: SourceFile) -> Result<RawFile> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let parser = Parser::new_ext(file.text, options);
    let events: Vec<Placed> = parser.into_offset_iter().collect();
    let mut reader = MarkdownReader {
        file,
        line_starts: file.text.match_indices('\n').map(|(at, _)| at).collect(),
        footnotes: FxHashMap::default(),
    };
    reader.collect_footnotes(&events);

    let mut found = RawFile::default();
    let mut section = None;
    let used = footnotes_in_tables(&events);
    for block in children(&events) {
        match &block[0].0 {
            Event::Start(Tag::Table(_)) => {
                found.tables.push(reader.table(block, section.clone())?);
            }
            Event::Start(Tag::FootnoteDefinition(label))
                if used.contains(&label.to_lowercase()) => {}
            Event::Start(Tag::Heading { .. }) => {
                section = reader.cell(block, 0).map(|heading| heading.text);
                found.left_out.push(block[0].1.clone());
            }
            _ => found.left_out.push(block[0].1.clone()),
        }
    }
    found.legends = take_legends(&mut found.tables);
    // A heading over all the tables is a title, and no category.
    if found
        .tables
        .windows(2)
        .all(|it| it[0].section == it[1].section)
    {
        found.tables.iter_mut().for_each(|it| it.section = None);
    }
    Ok(found)
}

/// Those of marks and, where some table has a column of ops, those that are like no such table.
fn take_legends(tables: &mut Vec<RawTable>) -> Vec<RawTable> {
    let mut legends: Vec<RawTable> = tables.extract_if(.., |it| explains_marks(it)).collect();
    let of_ops = tables.iter().filter(|it| has_op_heading(&it.header));
    let headings = of_ops.flat_map(|it| &it.header.cells);
    let headings: FxHashSet<Name> = headings.map(|cell| cell.text.clone()).collect();
    if !headings.is_empty() {
        legends.extend(tables.extract_if(.., |table| {
            let mut own = table.header.cells.iter();
            !own.any(|cell| headings.contains(&cell.text))
        }));
    }
    legends
}

fn explains_marks(table: &RawTable) -> bool {
    let mut first = table.column(0).peekable();
    let is_symbol = |text: &str| !text.contains(char::is_alphanumeric);
    first.peek().is_some()
        && first.all(|it| is_symbol(&it.text) && status_of(&it.text, &[]).is_some())
}

/// Their labels, in lower case.
fn footnotes_in_tables(events: &[Placed]) -> FxHashSet<String> {
    let tables = children(events).filter(|block| matches!(block[0].0, Event::Start(Tag::Table(_))));
    let labels = tables.flatten().filter_map(|(event, _)| match event {
        Event::FootnoteReference(label) => Some(label.to_lowercase()),
        _ => None,
    });
    labels.collect()
}

/// The events of each element at the top of `events`.
fn children<'e, 't>(events: &'e [Placed<'t>]) -> impl Iterator<Item = &'e [Placed<'t>]> {
    let mut depth = 0;
    events.split_inclusive(move |(event, _)| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

/// The events between an element's start and its end.
fn inside<'e, 't>(element: &'e [Placed<'t>]) -> &'e [Placed<'t>] {
    element.get(1..element.len() - 1).unwrap_or_default()
}

impl MarkdownReader<'_> {
    fn collect_footnotes(&mut self, events: &[Placed]) {
        let mut footnotes = FxHashMap::default();
        for block in children(events) {
            if let Event::Start(Tag::FootnoteDefinition(label)) = &block[0].0
                && let Some(text) = self.cell(block, 0)
            {
                footnotes.insert(label.to_lowercase(), text.prose());
            }
        }
        self.footnotes = footnotes;
    }

    fn table(&self, element: &[Placed], section: Option<Name>) -> Result<RawTable> {
        let rows = children(inside(element)).map(|row| self.row(row));
        let mut rows: Vec<RawRow> = rows.collect::<Result<_>>()?;
        let header = rows.remove(0);
        rows.retain(|row| !row.cells.is_empty());
        Ok(RawTable {
            header,
            rows,
            section,
        })
    }

    fn row(&self, element: &[Placed]) -> Result<RawRow> {
        let span = element[0].1.clone();
        let mut row = RawRow {
            number: self.line_starts.partition_point(|&at| at < span.start) + 1,
            span,
            cells: Vec::new(),
        };
        let (mut count, mut end) = (0, row.span.start);
        for cell in children(inside(element)) {
            row.cells.extend(self.cell(cell, count));
            (count, end) = (count + 1, cell[0].1.end.max(end));
        }
        // Markdown drops the cells that the header has no column for.
        let beyond = self.file.text.get(end..row.span.end).unwrap_or_default();
        if beyond.contains(|c: char| c != '|' && !c.is_whitespace()) {
            let place = format!("row {}, column {}", row.number, count + 1);
            return Err(Diagnostic::error("the header has no such column")
                .prefixed(&place)
                .at(self.file.locate(end..row.span.end))
                .help("within a cell, write `\\|` for `|`"));
        }
        Ok(row)
    }

    /// The text of an element, or `None` if it has nothing in it.
    fn cell(&self, element: &[Placed], column: usize) -> Option<RawCell> {
        let mut text = String::new();
        let mut markup = CellMarkup::default();
        let mut open_link = None;
        for (event, span) in inside(element) {
            let words = words_of(event, &self.file.text[span.clone()]);
            text.push_str(words);
            markup.with_urls.push_str(words);
            match event {
                Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    ..
                }) if !dest_url.is_empty() => {
                    // On an op's name, a title only repeats it.
                    markup
                        .footnotes
                        .extend((column > 0 && !title.is_empty()).then(|| title.to_string()));
                    markup.urls.push(dest_url.to_string());
                    let shows_url = matches!(link_type, LinkType::Autolink | LinkType::Email);
                    open_link = (!shows_url).then_some(dest_url);
                }
                Event::End(TagEnd::Link) => {
                    let address = open_link.take().map(|url| format!(" ({url})"));
                    markup.with_urls.extend(address);
                }
                Event::InlineHtml(tag) => {
                    for (_, [url]) in HTML_LINK.captures_iter(tag).map(|it| it.extract()) {
                        markup.urls.push(url.to_owned());
                        markup.with_urls.extend(["(", url, ") "]);
                    }
                }
                Event::FootnoteReference(label) => {
                    let footnote = self.footnotes.get(&label.to_lowercase());
                    markup.footnotes.extend(footnote.cloned());
                }
                _ => {}
            }
        }
        let text = tidy(&text);
        let has_markup = !markup.urls.is_empty() || !markup.footnotes.is_empty();
        (has_markup || !text.is_empty()).then(|| RawCell {
            column,
            text,
            span: element[0].1.clone(),
            markup: has_markup.then(|| markup.into()),
        })
    }
}

/// `written` is the event's part of the file.
fn words_of<'e>(event: &'e Event, written: &str) -> &'e str {
    match event {
        // In a table of ops, `__mul__` is a name, and not bold.
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
            if written.starts_with("__") && !written.contains(' ') =>
        {
            "__"
        }
        Event::InlineHtml(tag) if tag.eq_ignore_ascii_case("<sup>") => "^",
        Event::InlineHtml(tag) if tag.starts_with("<!--") || HTML_LINK.is_match(tag) => "",
        Event::Text(words) | Event::Code(words) | Event::Html(words) => words,
        Event::InlineHtml(tag) => {
            let name = tag.trim_matches(['<', '/', '>', ' ']).to_lowercase();
            match name.as_str() {
                "br" => "\n",
                "sup" => "",
                name if STYLES.contains(&name) => "",
                _ => tag,
            }
        }
        Event::SoftBreak => " ",
        Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item) => "\n",
        _ => "",
    }
}
