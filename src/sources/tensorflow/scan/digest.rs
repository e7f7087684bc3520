//! Cuts a header down to its preprocessor directives. Reading headers' code is most of a scan's time, and rarely needed.

/// The directives of `header`, or `None` if they cannot be told from its code with certainty.
pub fn directives(header: &str) -> Option<String> {
    if header.contains("R\"") || header.contains("include_next") {
        return None;
    }
    let mut digest = String::new();
    let (mut in_comment, mut continued, mut keep) = (false, false, false);
    for line in header.lines() {
        // A directive goes on after a backslash, and through a comment that it opens.
        keep = (keep && (continued || in_comment))
            || (!in_comment && !continued && line.trim_start().starts_with('#'));
        if keep {
            digest.extend([line, "\n"]);
        }
        in_comment = ends_in_comment(line, in_comment);
        continued = line.trim_end().ends_with('\\');
    }
    Some(digest)
}

fn ends_in_comment(mut line: &str, mut in_comment: bool) -> bool {
    loop {
        if in_comment {
            let Some((_, after)) = line.split_once("*/") else {
                return true;
            };
            line = after;
        }
        let Some(at) = line.find(['/', '"', '\'']) else {
            return false;
        };
        let rest = &line[at..];
        in_comment = rest.starts_with("/*");
        line = match rest.as_bytes() {
            [b'/', b'/', ..] => return false,
            [b'/', b'*', ..] => &rest[2..],
            _ => {
                &rest[super::tokens::tokenize(rest)
                    .next()
                    .map_or(1, |(_, token)| token.len())..]
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_directives_are_kept() {
        let header = "#define A \\\n  1\nchar* s = \"/*\";\n#define B /* one\ntwo */ 2\n/* no\n#define C\n*/\nint x; // /*\n  # endif\n";
        assert_eq!(
            directives(header).unwrap(),
            "#define A \\\n  1\n#define B /* one\ntwo */ 2\n  # endif\n"
        );
    }
}
