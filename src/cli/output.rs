//! Standard output and standard error. Colours follow `NO_COLOR` and pipes, and a closed pipe is no error.

use std::io::{self, ErrorKind, Write};

use crate::diagnostic::{Diagnostic, Result};
use crate::text::printable;

pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    written(
        stdout
            .write_all(text.as_bytes())
            .and_then(|()| writeln!(stdout)),
    )
}

/// The reader may stop when it has seen enough, as `head` does.
pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Diagnostic::error(format!(
            "cannot write the output: {error}"
        ))),
        _ => Ok(()),
    }
}

pub fn diagnose(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        // If standard error is gone, there is nowhere left to say so.
        let _ = writeln!(anstream::stderr(), "{}\n", diagnostic.render(true));
    }
}

/// A line for people, kept out of the output that scripts read.
pub fn remark(text: &str) {
    let dimmed = anstyle::Style::new().dimmed();
    let _ = writeln!(anstream::stderr(), "{dimmed}{}{dimmed:#}", printable(text));
}
