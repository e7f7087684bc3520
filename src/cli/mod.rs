//! The command line: one file for each subcommand.

mod batch;
mod check;
mod diff;
mod export;
mod import;
mod input;
mod install;
mod merge;
mod outcome;
mod output;
mod preprocess;
mod query;
mod scan;
mod show;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::outcome::Outcome;
use crate::artifact::Artifact;
use crate::diagnostic::Report;
use crate::preprocessor;

const PROGRAM: &str = "mdbook-kernel-support";

const EXAMPLES: &str = "\
Examples:
  mdbook-kernel-support show Add            An op's table, from the bundled TensorFlow data
  mdbook-kernel-support install --sample    Set up the book in this folder
  mdbook-kernel-support export tensorflow -o kernel-support.json

With no command, it is the preprocessor that mdBook runs.
Exit codes: 0 fine; 1 a finding, such as lost support; 2 could not run.";

/// Shows which op runs on which device with which dtype, in an mdBook or the terminal
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Install(install::InstallArgs),
    Show(show::ShowArgs),
    Query(query::QueryArgs),
    Check(check::CheckArgs),
    Diff(diff::DiffArgs),
    #[command(subcommand)]
    Export(export::ExportArgs),
    Scan(scan::ScanArgs),
    #[command(subcommand)]
    Import(import::ImportArgs),
    Merge(merge::MergeArgs),
    /// Print the artifact format's JSON Schema
    #[command(after_help = "Example:\n  mdbook-kernel-support schema > kernel-support.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(mdbook-kernel-support completions bash)")]
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
    /// Tell mdBook, by the exit code, whether a renderer is supported
    #[command(after_help = "Example:\n  mdbook-kernel-support supports html")]
    Supports {
        /// A renderer's name
        renderer: String,
    },
}

/// Runs the `mdbook-kernel-support` command with the process's arguments and streams.
pub fn run() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Finding) => ExitCode::from(1),
        Err(Report(problems)) => {
            output::diagnose(&problems);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Option<Command>) -> Result<Outcome, Report> {
    match command {
        // A person at a terminal has no book to send.
        None if io::stdin().is_terminal() => print(help().trim_end()),
        None => preprocess::run(),
        Some(Command::Install(args)) => args.run(),
        Some(Command::Show(args)) => args.run(),
        Some(Command::Query(args)) => args.run(),
        Some(Command::Check(args)) => args.run(),
        Some(Command::Diff(args)) => args.run(),
        Some(Command::Export(args)) => args.run(),
        Some(Command::Scan(args)) => args.run(),
        Some(Command::Import(args)) => args.run(),
        Some(Command::Merge(args)) => args.run(),
        Some(Command::Schema) => print(&format!("{:#}", Artifact::schema())),
        Some(Command::Completions { shell }) => print(&completion_script(shell)),
        Some(Command::Supports { renderer }) => {
            Ok(Outcome::fine_if(preprocessor::supports(&renderer)))
        }
    }
}

/// Runs a command whose whole job is to print `text`.
fn print(text: &str) -> Result<Outcome, Report> {
    output::print(text)?;
    Ok(Outcome::Fine)
}

fn help() -> String {
    Cli::command().render_help().ansi().to_string()
}

fn completion_script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
