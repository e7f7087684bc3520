//! No subcommand: mdBook sends a book on standard input and takes it back on standard output.

use std::io::{self, BufWriter, Write};

use super::outcome::Outcome;
use super::output;
use crate::diagnostic::{Diagnostic, Report};
use crate::preprocessor::wire;
use crate::text::counted;

pub fn run() -> Result<Outcome, Report> {
    let input = io::read_to_string(io::stdin())
        .map_err(|error| Diagnostic::error(format!("cannot read the book from mdBook: {error}")))?;
    let (context, mut book) = wire::parse(&input)?;
    output::diagnose(context.version_warning().as_slice());
    if let Err(Report(problems)) = context.process(&mut book) {
        output::diagnose(&problems);
        output::remark(&format!(
            "kernel-support found {}",
            counted(problems.len(), "problem")
        ));
        return Ok(Outcome::Finding);
    }
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    output::written(
        serde_json::to_writer(&mut stdout, &book)
            .map_err(io::Error::from)
            .and_then(|()| stdout.flush()),
    )?;
    Ok(Outcome::Fine)
}
