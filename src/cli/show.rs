//! `show`.

use super::input::{Input, Wanted};
use super::outcome::Outcome;
use super::output;
use crate::diagnostic::{Report, Result};
use crate::directive::{Request, View};
use crate::preprocessor::Selection;
use crate::render::{self, Assets, Links, json};
use crate::word::Flaw;

const HELP: &str = "\
Options, as in a directive:
  devices=CPU,GPU  dtypes=float32,int32  view=table|overview|pages|changes  framework=NAME
  builds=CUDA,ROCm  version=2.18.1  from=2.16.2  opset=13  internal=true  history=false
  category=NAME  group=false

Examples:
  mdbook-kernel-support show Add
  mdbook-kernel-support show torch.matmul
  mdbook-kernel-support show 'Conv*' devices=CPU,GPU dtypes=bfloat16
  mdbook-kernel-support show tf.nn.nce_loss --format json";

/// Print what a directive with the same arguments would show
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct ShowArgs {
    /// Ops, functions or globs, then `key=value` options
    #[arg(required = true, value_name = "NAME")]
    arguments: Vec<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ShowFormat,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ShowFormat {
    #[default]
    Text,
    Markdown,
    Html,
    Json,
    /// A row for each op, device and set of dtypes, which `import table` reads
    Csv,
}

impl ShowArgs {
    /// Prints the tables, the overview or the changes.
    pub fn run(&self) -> Result<Outcome, Report> {
        let request = Request::from_arguments(&self.arguments).map_err(|flaw| flaw.problem)?;
        let (data, config) = self.input.load(Wanted {
            framework: request
                .filter
                .framework
                .as_ref()
                .map(|word| word.text.as_str()),
            name: Some(&request.names[0].text),
        })?;
        let selection = Selection::new(&data, &request, &config.devices).map_err(report)?;
        let links = Links {
            source: config.source_url.as_deref(),
            ..Links::NONE
        };
        let text = match self.format {
            ShowFormat::Text => written(&selection, &links, render::Format::Text)?,
            ShowFormat::Markdown => written(&selection, &links, render::Format::Markdown)?,
            ShowFormat::Html => written(&selection, &links, render::Format::Html)?,
            ShowFormat::Json => json_lines(&selection)?,
            ShowFormat::Csv => selection.csv()?,
        };
        output::print(&text)?;
        Ok(Outcome::Fine)
    }
}

fn report(flaws: Vec<Flaw>) -> Report {
    Report(flaws.into_iter().map(|flaw| flaw.problem).collect())
}

fn written(selection: &Selection, links: &Links, format: render::Format) -> Result<String> {
    let mut documents = selection.documents(links)?;
    if selection.view == View::Pages {
        for id in &selection.ids {
            documents.push(selection.page(id, links)?);
        }
    }
    Ok(format.write_all(&documents, &mut Assets::default()))
}

fn json_lines(selection: &Selection) -> Result<String> {
    let mut lines = Vec::new();
    if selection.view == View::Changes {
        for diff in selection.diffs()? {
            lines.push(json::to_line(&json::diff(&diff)));
        }
    } else {
        for id in &selection.ids {
            let objects = json::table(&selection.table(id)?, &selection.scope);
            lines.extend(objects.iter().map(json::to_line));
        }
    }
    Ok(lines.join("\n"))
}
