//! Just enough of C++'s lexical rules to read a chain of calls.

const RAW_STRING_PREFIXES: [&str; 5] = ["R", "u8R", "uR", "UR", "LR"];
/// C++ allows a raw string's delimiter no more characters than this.
const MAX_DELIMITER: usize = 16;

/// The length of the token that `text` starts with. Literals keep their quotes.
pub fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [] => 0,
        [b'"' | b'\'', ..] => quoted_length(text.as_bytes()),
        [b':', b':', ..] => 2,
        [first, ..] if first.is_ascii_digit() => number_length(text.as_bytes()),
        [first, ..] if is_word_byte(*first) => {
            let end = text.bytes().take_while(|&byte| is_word_byte(byte)).count();
            let (word, rest) = text.split_at(end);
            if rest.starts_with('"') && RAW_STRING_PREFIXES.contains(&word) {
                end + raw_string_length(rest).unwrap_or(0)
            } else {
                end
            }
        }
        _ => 1,
    }
}

/// Whether a token is an identifier or a keyword.
pub fn is_word(token: &str) -> bool {
    let starts_well = token
        .bytes()
        .next()
        .is_some_and(|first| is_word_byte(first) && !first.is_ascii_digit());
    starts_well && !token.ends_with('"')
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// A number may have digit separators, as in `1'000`.
fn number_length(text: &[u8]) -> usize {
    text.iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\''))
        .count()
}

/// `text` starts at the opening quote.
fn raw_string_length(text: &str) -> Option<usize> {
    let mut start = text.bytes().take(MAX_DELIMITER + 2);
    let open = start.position(|byte| byte == b'(')?;
    let closing = format!("){}\"", &text[1..open]);
    match text[open..].find(&closing) {
        Some(at) => Some(open + at + closing.len()),
        None => Some(text.len()),
    }
}

/// A literal that is never closed ends with its line.
fn quoted_length(text: &[u8]) -> usize {
    let mut escaped = false;
    for (at, &byte) in text.iter().enumerate().skip(1) {
        if !escaped && byte == text[0] {
            return at + 1;
        } else if !escaped && byte == b'\n' {
            return at;
        }
        escaped = if escaped {
            byte == b'\r'
        } else {
            byte == b'\\'
        };
    }
    text.len()
}

/// The value of adjacent string literals.
pub fn string_literal(tokens: &[&str]) -> Option<String> {
    if tokens.is_empty() {
        return None;
    }
    let mut value = String::new();
    for token in tokens {
        match token.strip_prefix("R\"") {
            Some(raw) => value += raw.split_once('(')?.1.rsplit_once(')')?.0,
            None => value += &unescape(token.strip_prefix('"')?.strip_suffix('"')?)?,
        }
    }
    Some(value)
}

/// Fails at an escape by number, which no name or spec has a use for.
fn unescape(text: &str) -> Option<String> {
    let mut value = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                plain @ ('\\' | '"' | '\'' | '?') => plain,
                _ => return None,
            },
            _ => c,
        });
    }
    Some(value)
}

/// What a pair of brackets holds, and what follows it.
pub struct Bracketed<'t, 'a> {
    pub inside: &'t [&'a str],
    pub after: &'t [&'a str],
}

/// Reads the parentheses, braces or angle brackets that `tokens` start with.
pub fn bracketed<'t, 'a>(tokens: &'t [&'a str]) -> Option<Bracketed<'t, 'a>> {
    let open = *tokens.first()?;
    let close = match open {
        "(" => ")",
        "{" => "}",
        "<" => ">",
        _ => return None,
    };
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate() {
        depth += i64::from(token == open) - i64::from(token == close);
        if depth == 0 {
            return Some(Bracketed {
                inside: &tokens[1..at],
                after: &tokens[at + 1..],
            });
        }
    }
    None
}

/// What the brackets hold, if `tokens` are one pair of them and no more.
pub fn enclosed<'t, 'a>(tokens: &'t [&'a str]) -> Option<&'t [&'a str]> {
    let group = bracketed(tokens)?;
    group.after.is_empty().then_some(group.inside)
}

/// Splits at each `separator` that no bracket encloses, and leaves out empty parts.
pub fn split_at<'t, 'a>(tokens: &'t [&'a str], separator: &str) -> Vec<&'t [&'a str]> {
    let mut depth = 0_i64;
    let parts = tokens.split(|&token| {
        match token {
            "(" | "{" | "<" => depth += 1,
            ")" | "}" | ">" => depth -= 1,
            _ => {}
        }
        token == separator && depth == 0
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// The last part of `a::b::name`, if the tokens are no more than that.
pub fn last_name<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let mut rest = tokens.strip_prefix(&["::"]).unwrap_or(tokens);
    loop {
        match rest {
            [name] if is_word(name) => return Some(name),
            [name, "::", more @ ..] if is_word(name) => rest = more,
            _ => return None,
        }
    }
}

/// `.name<template>(arguments)`.
pub struct MethodCall<'t, 'a> {
    pub name: &'a str,
    pub template: &'t [&'a str],
    pub arguments: Vec<&'t [&'a str]>,
}

/// Takes `.a(...).b<...>(...)` off the start of `tokens`, for as long as it goes on.
pub fn take_calls<'t, 'a>(tokens: &mut &'t [&'a str]) -> Vec<MethodCall<'t, 'a>> {
    std::iter::from_fn(|| take_call(tokens)).collect()
}

fn take_call<'t, 'a>(tokens: &mut &'t [&'a str]) -> Option<MethodCall<'t, 'a>> {
    let ([".", "template", name, rest @ ..] | [".", name, rest @ ..]) = *tokens else {
        return None;
    };
    let template = match rest {
        ["<", ..] => bracketed(rest)?,
        _ => Bracketed {
            inside: &[],
            after: rest,
        },
    };
    let arguments = bracketed(template.after)?;
    *tokens = arguments.after;
    Some(MethodCall {
        name,
        template: template.inside,
        arguments: split_at(arguments.inside, ","),
    })
}
