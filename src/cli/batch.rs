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
use crate::lookup::query::{self, Question, Words};
use crate::parse::parse_json_line;
use crate::render::json;

const BUFFER_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;
const LINES_PER_TASK: usize = 128;

#[derive(Deserialize)]
#[serde(expecting = "an object with `op`, `device` and `attrs`")]
struct Line {
    op: Name,
    device: Name,
    #[serde(default)]
    attrs: Map<Value>,
    opset: Option<u32>,
}

/// An attribute's value, as the words that one would type for it.
struct Value(Words);

pub fn run(scope: &Scope) -> Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    let mut stdout = io::stdout().lock();
    let mut chunk = Vec::new();
    // Whatever has arrived is answered before waiting for more, so that a program can hold a dialogue.
    while read_available_lines(&mut input, &mut chunk)
        .map_err(|error| Diagnostic::error(format!("cannot read the questions: {error}")))?
    {
        let lines: Vec<&[u8]> = chunk.split_inclusive(|&byte| byte == b'\n').collect();
        let answers: Vec<Vec<u8>> = lines
            .par_chunks(LINES_PER_TASK)
            .map(|lines| answer_all(scope, lines))
            .collect();
        if let Err(error) = stdout.write_all(&answers.concat()) {
            return output::written(Err(error));
        }
    }
    Ok(())
}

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

fn answer_all(scope: &Scope, lines: &[&[u8]]) -> Vec<u8> {
    let mut answers = Vec::with_capacity(lines.len() * 24);
    for line in lines {
        if let Err(problem) = answer(scope, line, &mut answers) {
            let message = [&problem.message]
                .into_iter()
                .chain(&problem.help)
                .cloned()
                .collect::<Vec<_>>()
                .join("; ");
            answers.extend_from_slice(json::to_line(&json!({ "error": message })).as_bytes());
        }
        answers.push(b'\n');
    }
    answers
}

fn answer(scope: &Scope, line: &[u8], answers: &mut Vec<u8>) -> Result<()> {
    let text = std::str::from_utf8(line).map_err(|_| Diagnostic::error("the line is not UTF-8"))?;
    let line: Line = parse_json_line(text.trim_start_matches('\u{feff}'))?;
    let attrs: Vec<(Name, Words)> = line
        .attrs
        .0
        .into_iter()
        .map(|(name, value)| (name, value.0))
        .collect();
    let question = Question {
        name: &line.op,
        device: &line.device,
        attrs: &attrs,
        opset: line.opset.or(scope.opset),
    };
    json::answer(&query::answer(scope, &question)?.1, answers);
    Ok(())
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a number, a boolean or a list of them")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Value, E> {
        Ok(Value([word.into()].into()))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Value, E> {
        self.visit_str(&flag.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut words = Words::new();
        while let Some(Value(more)) = items.next_element()? {
            words.extend(more);
        }
        Ok(Value(words))
    }
}
