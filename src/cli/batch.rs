//! `query --batch`: JSON lines in, JSON lines out, in order.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::json;

use super::output;
use crate::artifact::{Map, Name};
use crate::catalog::Scope;
use crate::diagnostic::{Diagnostic, Result};
use crate::lookup::{Question, Words};
use crate::matrix::{self, notes::Notes};
use crate::parse::parse_json_line;
use crate::render::json;

const BUFFER_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;
const LINES_PER_TASK: usize = 128;

/// One question, as it is written.
#[derive(Deserialize)]
#[serde(expecting = "an object with `op`, `device` and `attrs`")]
struct BatchLine {
    op: Name,
    device: Name,
    #[serde(default)]
    attrs: Map<AttrValue>,
    opset: Option<u32>,
}

/// An attribute's value, as the words that one would type for it.
struct AttrValue(Words);

/// Answers standard input until it ends. Whatever has arrived is answered before waiting for more,
/// so that a program can hold a dialogue.
pub fn run(scope: &Scope, notes: &Notes) -> Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    let mut stdout = io::stdout().lock();
    let mut chunk = Vec::new();
    while read_available_lines(&mut input, &mut chunk).map_err(unreadable)? {
        let lines = lines_of(&chunk);
        let tasks = lines.par_chunks(LINES_PER_TASK);
        let replies: String = tasks.map(|lines| answer_all(scope, notes, lines)).collect();
        if let Err(error) = stdout.write_all(replies.as_bytes()) {
            return output::written(Err(error));
        }
    }
    Ok(())
}

fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read the questions: {error}"))
}

/// Fills `chunk` with whole lines. Returns false at the end of the input.
fn read_available_lines(input: &mut impl BufRead, chunk: &mut Vec<u8>) -> io::Result<bool> {
    chunk.clear();
    chunk.extend_from_slice(input.fill_buf()?);
    input.consume(chunk.len());
    if chunk.last().is_some_and(|&last| last != b'\n')
        && input.take(MAX_LINE_BYTES).read_until(b'\n', chunk)? as u64 == MAX_LINE_BYTES
    {
        return Err(io::Error::other("a line is longer than the limit of 1 MiB"));
    }
    Ok(!chunk.is_empty())
}

/// Searching with memchr saves a tenth of a batch's time.
fn lines_of(chunk: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::new();
    let mut rest = chunk;
    while !rest.is_empty() {
        let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        lines.push(&rest[..end]);
        rest = &rest[end..];
    }
    lines
}

fn answer_all(scope: &Scope, notes: &Notes, lines: &[&[u8]]) -> String {
    let mut replies = String::with_capacity(lines.len() * 24);
    for line in lines {
        if let Err(problem) = answer(scope, notes, line, &mut replies) {
            replies.push_str(&json::to_line(&json!({ "error": problem.one_line() })));
        }
        replies.push('\n');
    }
    replies
}

fn answer(scope: &Scope, notes: &Notes, line: &[u8], replies: &mut String) -> Result<()> {
    let text = std::str::from_utf8(line).map_err(|_| Diagnostic::error("the line is not UTF-8"))?;
    let line: BatchLine = parse_json_line(text.trim_start_matches('\u{feff}'))?;
    let attrs = line
        .attrs
        .0
        .into_iter()
        .map(|(name, value)| (name, value.0));
    let question = Question {
        name: &line.op,
        device: &line.device,
        attrs: &attrs.collect::<Vec<_>>(),
        opset: line.opset.or(scope.opset),
    };
    json::reply(&matrix::reply(scope, notes, &question)?, replies);
    Ok(())
}

impl<'de> Deserialize<'de> for AttrValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AttrValueVisitor)
    }
}

struct AttrValueVisitor;

impl<'de> Visitor<'de> for AttrValueVisitor {
    type Value = AttrValue;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a number, a boolean or a list of them")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<AttrValue, E> {
        Ok(AttrValue([word.into()].into()))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<AttrValue, E> {
        self.visit_str(&flag.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<AttrValue, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<AttrValue, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<AttrValue, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<AttrValue, A::Error> {
        let mut words = Words::new();
        while let Some(AttrValue(more)) = items.next_element()? {
            words.extend(more);
        }
        Ok(AttrValue(words))
    }
}
