//! Puts output where a directive stood, so that it parses as meant and every other byte stays.

use std::ops::Range;

use super::context::Context;

#[derive(Debug, Clone, PartialEq)]
pub enum Placement {
    /// Within a sentence, heading or table cell.
    Inline,
    /// Alone on its line.
    Block(BlockLayout),
}

#[derive(Debug, Clone, PartialEq)]
pub struct BlockLayout {
    /// What each line needs in order to stay in its list item or quote.
    prefix: String,
    line_end: &'static str,
    /// Whether text is directly above, and whether that text's indentation differs from this line's.
    follows_text: bool,
    misaligned: bool,
    /// Whether text of the same container is directly below.
    precedes_text: bool,
    in_html: bool,
}

impl Placement {
    /// Also widens `span` over the byte order mark that an included file may have brought along.
    pub(super) fn new(
        markdown: &str,
        span: Range<usize>,
        context: &Context,
    ) -> (Range<usize>, Self) {
        let after = markdown[span.end..].trim_start_matches([' ', '\t', '\u{a0}']);
        let (
            &Context::Flow {
                start,
                container_end,
                in_html,
            },
            None | Some(b'\r' | b'\n'),
        ) = (context, after.bytes().next())
        else {
            return (span, Self::Inline);
        };
        let line_start = |at: usize| markdown[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let first = markdown[..span.start]
            .trim_end_matches(['\u{feff}', '\u{a0}'])
            .len();
        let own_prefix = &markdown[line_start(first)..first];
        let starts_flow = start >= first;
        if !starts_flow
            && (start >= line_start(first)
                || !own_prefix.chars().all(|c| matches!(c, ' ' | '\t' | '>')))
        {
            return (span, Self::Inline);
        }
        let prefix = continuation(&markdown[line_start(start.min(first))..start.min(first)]);
        let mut below = markdown[span.end..container_end.max(span.end)]
            .lines()
            .skip(1);
        let block = BlockLayout {
            line_end: if after.starts_with("\r\n") {
                "\r\n"
            } else {
                "\n"
            },
            follows_text: !starts_flow,
            misaligned: !starts_flow && prefix != own_prefix,
            precedes_text: below.next().is_some_and(|line| !line.trim().is_empty()),
            in_html,
            prefix,
        };
        (first..span.end, Self::Block(block))
    }
}

/// Turns the start of a container's first line into that of its later lines: `> 1. ` into `>    `.
fn continuation(first: &str) -> String {
    let blank = |text: &str| {
        text.chars()
            .map(|c| if matches!(c, '>' | '\t') { c } else { ' ' })
            .collect::<String>()
    };
    // A footnote's content is indented by four, however long its label.
    first
        .split_once("[^")
        .map_or_else(|| blank(first), |(before, _)| blank(before) + "    ")
}

/// Replaces each span, which must be in order, by its output. `is_html` is about the blocks.
pub fn splice<'a>(
    markdown: &str,
    is_html: bool,
    outputs: impl IntoIterator<Item = (&'a Range<usize>, &'a Placement, String)>,
) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (span, placement, output) in outputs {
        result.reserve(span.start - copied + output.len() + 64);
        result.push_str(&markdown[copied..span.start]);
        copied = span.end;
        match placement {
            Placement::Inline => result.push_str(&output),
            Placement::Block(block) => block.write(&mut result, &output, is_html),
        }
    }
    result + &markdown[copied..]
}

impl BlockLayout {
    fn write(&self, result: &mut String, output: &str, is_html: bool) {
        // Blank lines would make a tight list loose and end an HTML block, so they go only where needed.
        let stays_in_html = is_html && self.in_html;
        if !stays_in_html && (self.misaligned || (self.follows_text && !is_html)) {
            result.extend([self.line_end, &self.prefix]);
        }
        for (index, line) in output.lines().enumerate() {
            if index > 0 {
                result.extend([
                    self.line_end,
                    if line.is_empty() {
                        self.prefix.trim_end()
                    } else {
                        &self.prefix
                    },
                ]);
            }
            result.push_str(line);
        }
        if !stays_in_html && self.precedes_text {
            result.extend([self.line_end, self.prefix.trim_end()]);
        }
    }
}
