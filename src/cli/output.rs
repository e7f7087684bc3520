//! Standard output and standard error. Colours follow `NO_COLOR` and pipes.

use std::io::{self, ErrorKind, Write};

use crate::diagnostic::{Diagnostic, Result};
use crate::text::printable;

/// Writes `text` and a line end to standard output.
pub fn print(text: &str) -> Result<()> {
    written(writeln!(anstream::stdout().lock(), "{text}"))
}

/// The result of a write. A closed pipe is no error: a reader such as `head` may stop early.
pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let message = format!("cannot write the output: {error}");
            Err(Diagnostic::error(message))
        }
        _ => Ok(()),
    }
}

/// Writes problems to standard error.
pub fn diagnose(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        // If standard error is gone, there is nowhere left to say so.
        let _ = writeln!(anstream::stderr(), "{}\n", diagnostic.styled());
    }
}

/// Writes a line for people, kept out of the output that scripts read.
pub fn remark(text: &str) {
    let dimmed = anstyle::Style::new().dimmed();
    let _ = writeln!(anstream::stderr(), "{dimmed}{}{dimmed:#}", printable(text));
}
