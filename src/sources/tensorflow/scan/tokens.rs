//! Just enough of C++'s lexical rules to read a chain of calls.

/// The tokens of preprocessed C++, each with its offset. Literals keep their quotes.
pub fn tokenize(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let continues = |c: char| is_word(c) || (c == '\'' && first.is_ascii_digit());
        let word = rest.find(|c| !continues(c)).unwrap_or(rest.len());
        end = start
            + match first {
                'R' if rest.starts_with("R\"") => raw_string_length(rest).unwrap_or(1),
                '"' | '\'' => quoted_length(rest, first),
                ':' if rest.starts_with("::") => 2,
                _ => word.max(first.len_utf8()),
            };
        Some((start, &text[start..end]))
    })
}

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn raw_string_length(text: &str) -> Option<usize> {
    // C++ allows a delimiter of at most 16 characters.
    let open = text.bytes().take(19).position(|byte| byte == b'(')?;
    let closing = format!("){}\"", &text[2..open]);
    Some(
        text[open..]
            .find(&closing)
            .map_or(text.len(), |at| open + at + closing.len()),
    )
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = true;
    let closing = text.find(|c| {
        let closes = c == '\n' || (c == quote && !escaped);
        escaped = c == '\\' && !escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 1)
}

/// The value of adjacent string literals.
pub fn string_literal(tokens: &[&str]) -> Option<String> {
    let value = |token: &&str| match token.strip_prefix("R\"") {
        Some(raw) => Some(raw.split_once('(')?.1.rsplit_once(')')?.0.to_owned()),
        None => Some(
            token
                .strip_prefix('"')?
                .strip_suffix('"')?
                .replace("\\\"", "\""),
        ),
    };
    tokens
        .first()
        .and_then(|_| tokens.iter().map(value).collect())
}

/// Splits `( inside ) after`, or the same in braces or angle brackets.
pub fn group<'t, 'a>(tokens: &'t [&'a str]) -> Option<(&'t [&'a str], &'t [&'a str])> {
    let open = *tokens.first()?;
    let close = [("(", ")"), ("{", "}"), ("<", ">")]
        .into_iter()
        .find(|pair| pair.0 == open)?
        .1;
    let mut depth = 0;
    let end = tokens.iter().position(|&token| {
        depth += i64::from(token == open) - i64::from(token == close);
        depth == 0
    })?;
    Some((&tokens[1..end], &tokens[end + 1..]))
}

/// Splits at the commas that no bracket encloses.
pub fn arguments<'t, 'a>(tokens: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    let mut depth = 0_i64;
    let parts = tokens.split(|&token| {
        depth += i64::from(matches!(token, "(" | "{" | "<"))
            - i64::from(matches!(token, ")" | "}" | ">"));
        token == "," && depth == 0
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// `name<template>(arguments)`.
pub struct MethodCall<'t, 'a> {
    pub name: &'a str,
    pub template: &'t [&'a str],
    pub arguments: Vec<&'t [&'a str]>,
}

/// Reads `.a(..).b<..>(..)` for as long as it goes on, and returns what follows.
pub fn chain<'t, 'a>(mut tokens: &'t [&'a str]) -> (Vec<MethodCall<'t, 'a>>, &'t [&'a str]) {
    let call = |tokens: &'t [&'a str]| {
        let ([".", "template", name, rest @ ..] | [".", name, rest @ ..]) = tokens else {
            return None;
        };
        let (template, rest) = if rest.first() == Some(&"<") {
            group(rest)?
        } else {
            (&[][..], rest)
        };
        let (inside, rest) = group(rest)?;
        Some((
            MethodCall {
                name,
                template,
                arguments: arguments(inside),
            },
            rest,
        ))
    };
    let mut calls = Vec::new();
    while let Some((next, rest)) = call(tokens) {
        calls.push(next);
        tokens = rest;
    }
    (calls, tokens)
}
