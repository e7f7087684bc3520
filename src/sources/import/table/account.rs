//! Tells the user how a table was read, and what of its file was not.

use std::ops::Range;

use super::layout::{Layout, Purpose};
use super::raw::RawTable;
use super::roles::Role;
use super::rows::Observed;
use crate::diagnostic::{Diagnostic, Severity, SourceFile};
use crate::text::{counted, distinct, quoted_list};

/// So much of a line is enough to know it again.
const EXCERPT_CHARS: usize = 70;
const MAX_EXAMPLES: usize = 10;

/// What each column and each mark was taken for.
pub fn columns(
    file: SourceFile,
    table: &RawTable,
    layout: &Layout,
    observed: &Observed,
) -> Diagnostic {
    let mut lines = Vec::new();
    for (column, purpose) in layout.purposes.iter().enumerate() {
        let mut words = purpose.in_words();
        if layout.has_opsets[column] {
            words.push_str(", as opsets");
        }
        match table.heading(column) {
            "" if *purpose == Purpose::Plain(Role::Ignore) => {}
            "" => lines.push(format!("column {}: {words}", column + 1)),
            heading => lines.push(format!("`{heading}`: {words}")),
        }
    }
    if let Some(section) = &table.section {
        lines.push(format!("the heading `{section}`: the category"));
    }
    if !layout.has_statuses() {
        lines
            .push("no column has statuses, so the rows are taken to list what is supported".into());
    }
    if !observed.unusual_dtypes.is_empty() {
        lines.push(format!(
            "{}: dtypes",
            quoted_list(&observed.unusual_dtypes, "and")
        ));
    }
    for status in distinct(observed.marks.values()) {
        let marks = observed.marks.iter().filter(|(_, own)| *own == status);
        let marks: Vec<&str> = marks.map(|(&mark, _)| mark).collect();
        if marks != [status.name()] {
            lines.push(format!("{}: {}", quoted_list(marks, "or"), status.name()));
        }
    }
    let (rows, path) = (counted(table.rows.len(), "row"), file.path);
    let message = format!("read {rows} below row {} of `{path}`", table.header.number);
    Diagnostic::new(Severity::Note, message).listing(lines)
}

/// What may not be as the user expects.
pub fn surprises(layout: &Layout, observed: &Observed) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut lists = layout
        .columns(Role::Dtype)
        .chain(layout.columns(Role::Opsets));
    if !layout.has_statuses() && lists.next().is_none() {
        let message = "nothing but its being in the table says that an op is supported";
        let warning = Diagnostic::new(Severity::Warning, message);
        warnings.push(warning.help("if some are not, add a column `Status`"));
    }
    if let silent @ [_, ..] = &observed.silent_ops[..] {
        let rows = counted(silent.len(), "row");
        let message = format!("there is no status in {rows}, whose ops will read as unknown");
        let names = silent.iter().map(|&name| name.to_owned());
        warnings.push(
            Diagnostic::new(Severity::Warning, message)
                .listing(first_few(names))
                .help("if such a row heads a group, put its text in a column `Category` instead"),
        );
    }
    if observed.local_links > 0 {
        let rows = counted(observed.local_links, "row");
        let message = format!("in {rows}, a link is not a web address and is kept as a note");
        let warning = Diagnostic::new(Severity::Warning, message);
        warnings.push(warning.help("start it with `https://` to make it the op's link"));
    }
    warnings
}

/// For a table that was taken for a legend.
pub fn skipped(file: SourceFile, table: &RawTable) -> Diagnostic {
    let rows = counted(table.rows.len(), "row");
    let message = format!("this table of {rows} does not seem to be about ops, and is left out");
    Diagnostic::new(Severity::Warning, message)
        .at(file.locate(table.header.span.clone()))
        .help("if it is, head its first column `Op`")
}

/// The text that is in no table's rows.
pub fn left_out(file: SourceFile, mut spans: Vec<Range<usize>>) -> Option<Diagnostic> {
    spans.sort_by_key(|span| span.start);
    let lines = first_few(spans.iter().map(|span| excerpt(file, span)));
    let message = format!(
        "`{}` has text that is about no one op, and is left out",
        file.path
    );
    let note = Diagnostic::new(Severity::Note, message).listing(lines);
    (!spans.is_empty()).then(|| note.help("copy what readers need into the chapter"))
}

fn excerpt(file: SourceFile, span: &Range<usize>) -> String {
    let text = file.text[span.clone()].trim_end_matches([',', ';', '\t', '\n']);
    let mut start: String = text.chars().take(EXCERPT_CHARS).collect();
    if start.len() < text.len() {
        start.push('…');
    }
    let line = file.locate(span.clone()).line;
    format!("line {line}: {}", start.replace('\n', " "))
}

fn first_few(all: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = all.len().saturating_sub(MAX_EXAMPLES);
    let mut lines: Vec<String> = all.take(MAX_EXAMPLES).collect();
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines
}
