//! No subcommand: mdBook sends a book on standard input and takes it back on standard output.

use std::io::{self, BufWriter, Write};

use super::outcome::Outcome;
use super::output;
use crate::diagnostic::{Diagnostic, Report};
use crate::preprocessor::wire;
use crate::text::counted;

/// Expands the book, or prints the help if a person ran this.
pub fn run() -> Result<Outcome, Report> {
    let input = io::read_to_string(io::stdin())
        .map_err(|error| Diagnostic::error(format!("cannot read the book from mdBook: {error}")))?;
    let (context, mut book) = wire::parse(&input)?;
    output::diagnose(context.version_warning().as_slice());
    if let Err(Report(problems)) = context.process(&mut book) {
        output::diagnose(&problems);
        let count = counted(problems.len(), "problem");
        output::remark(&format!("kernel-support found {count}"));
        return Ok(Outcome::Finding);
    }
    output::written(send(&book))?;
    Ok(Outcome::Fine)
}

fn send(book: &wire::Book) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut stdout, book)?;
    stdout.flush()
}
