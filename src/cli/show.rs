//! `show`.

use super::input::Input;
use super::{Outcome, output};
use crate::diagnostic::{Report, Result};
use crate::directive::{Request, View};
use crate::preprocessor::Selection;
use crate::render::{self, Assets, Links, json};
use crate::word::Flaw;

const HELP: &str = "\
Options, as in a directive:
  devices=CPU,GPU  dtypes=float32,int32  view=table|overview|pages|changes  framework=NAME  builds=CUDA,ROCm
  version=2.18.1  from=2.16.2  opset=13  internal=true  history=false

Examples:
  mdbook-kernel-support show Add
  mdbook-kernel-support show 'Conv*' devices=CPU,GPU dtypes=bfloat16
  mdbook-kernel-support show tf.nn.nce_loss --format json";

/// Print what a directive with the same arguments would show
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// Ops, functions or globs, then `key=value` options
    #[arg(required = true, value_name = "NAME")]
    arguments: Vec<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Html,
    Json,
}

impl Args {
    pub fn run(&self) -> Result<Outcome, Report> {
        let report =
            |flaws: Vec<Flaw>| Report(flaws.into_iter().map(|flaw| flaw.problem).collect());
        let line = self
            .arguments
            .iter()
            .map(|argument| quoted(argument))
            .collect::<Vec<_>>()
            .join(" ");
        let request = Request::parse(&line, 0).map_err(|flaw| report(vec![flaw]))?;
        let (catalog, config) = self.input.load()?;
        let selection = Selection::new(&catalog, &request, &config.devices).map_err(report)?;
        let links = Links {
            source: config.source_url.as_deref(),
            ..Links::NONE
        };
        let text = match self.format {
            Format::Text => written(&selection, &links, render::Format::Text),
            Format::Markdown => written(&selection, &links, render::Format::Markdown),
            Format::Html => written(&selection, &links, render::Format::Html),
            Format::Json => json_lines(&selection),
        };
        output::print(&text?)?;
        Ok(Outcome::Fine)
    }
}

/// Puts back the quotes that the shell took from a name or value with spaces.
fn quoted(argument: &str) -> String {
    let (key, value) = argument
        .find('=')
        .map_or(("", argument), |at| argument.split_at(at + 1));
    if value.trim().contains(char::is_whitespace) && !value.contains('"') {
        format!("{key}\"{value}\"")
    } else {
        argument.to_owned()
    }
}

fn written(selection: &Selection, links: &Links, format: render::Format) -> Result<String> {
    let mut documents = selection.documents(links)?;
    for id in selection
        .ids
        .iter()
        .filter(|_| selection.view == View::Pages)
    {
        documents.push(selection.page(id, links)?);
    }
    Ok(format.write_all(&documents, &mut Assets::default()))
}

fn json_lines(selection: &Selection) -> Result<String> {
    let lines: Vec<String> = match selection.view {
        View::Changes => selection
            .diffs()?
            .iter()
            .map(|diff| json::to_line(&json::diff(diff)))
            .collect(),
        _ => selection
            .tables()
            .map(|table| Ok(json::to_line(&json::table(&table?, &selection.scope))))
            .collect::<Result<_>>()?,
    };
    Ok(lines.join("\n"))
}
