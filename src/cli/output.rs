//! Standard output and standard error. Colours follow `NO_COLOR` and pipes.

use std::io::{self, ErrorKind, Write};

use crate::diagnostic::{Diagnostic, Result};
use crate::text::{Disguise, defuse, loggable};

/// Writes `text` and a line end to standard output. No part of it can be a workflow command.
pub fn print(text: &str) -> Result<()> {
    write_line(&defuse(text, Disguise::LookAlike))
}

/// Writes a workflow command of our own. Text from a file within it must be [`loggable`].
pub fn print_command(command: &str) -> Result<()> {
    write_line(command)
}

fn write_line(line: &str) -> Result<()> {
    written(writeln!(anstream::stdout().lock(), "{line}"))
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
    let _ = writeln!(anstream::stderr(), "{dimmed}{}{dimmed:#}", loggable(text));
}
