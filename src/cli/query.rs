//! `query`.

use super::input::Input;
use super::{Outcome, batch, output};
use crate::artifact::{Name, Status};
use crate::catalog::Filter;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::lookup::query::{self, Answer, Question, Words};
use crate::render::{self, Assets, Format};
use crate::text::{listed, printable};
use crate::word::Word;

const HELP: &str = r#"It prints the status first. The exit code is 1 unless the op can be expected to run.

Examples:
  mdbook-kernel-support query Add --device GPU T=int32
  mdbook-kernel-support query DepthToSpace --device CPU T=float32 data_format=NCHW
  mdbook-kernel-support query tf.nn.nce_loss --device GPU dtype=float32
  echo '{"op": "Add", "device": "GPU", "attrs": {"T": "int32"}}' | mdbook-kernel-support query --batch"#;

/// Answer whether one op runs on one device with given dtypes
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct QueryArgs {
    /// An op or a function
    #[arg(required_unless_present = "batch")]
    name: Option<String>,
    /// A dtype for a param, several with commas for a list, or the value of another attribute
    #[arg(value_name = "ATTR=VALUE")]
    attrs: Vec<String>,
    /// The device to ask about
    #[arg(long, required_unless_present = "batch")]
    device: Option<String>,
    /// Read questions as JSON lines from standard input, and answer each on a line
    #[arg(long, conflicts_with_all = ["name", "device"])]
    batch: bool,
    /// The opset to ask about [default: the op's newest]
    #[arg(long)]
    opset: Option<u32>,
    /// The framework to ask about [default: the first]
    #[arg(long, value_name = "NAME")]
    framework: Option<String>,
    /// The build to ask about [default: the first that has the device]
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// The version to ask about [default: the newest]
    #[arg(long)]
    version: Option<String>,
    #[command(flatten)]
    input: Input,
}

impl QueryArgs {
    pub fn run(&self) -> Result<Outcome, Report> {
        let mut attrs = self
            .attrs
            .iter()
            .map(|attr| parse_attr(attr))
            .collect::<Result<Vec<_>>>()?;
        let (catalog, _) = self.input.load()?;
        let scope = self
            .filter(&mut attrs)?
            .scope(&catalog)
            .map_err(|flaw| flaw.problem)?;
        let Some((name, device)) = self.name.as_deref().zip(self.device.as_deref()) else {
            return Ok(batch::run(&scope).map(|()| Outcome::Fine)?);
        };
        let (release, answer) = query::answer(
            &scope,
            &Question {
                name,
                device,
                attrs: &attrs,
                opset: scope.opset,
            },
        )?;
        output::print(&describe(&answer))?;
        output::remark(&format!("The answer is for {}", release.source()));
        Ok(Outcome::fine_if(
            answer.status().is_some_and(Status::is_usable),
        ))
    }

    /// Takes out of `attrs` the options that are written as they are for `show`.
    fn filter(&self, attrs: &mut Vec<(Name, Words)>) -> Result<Filter> {
        let opset = self.opset.map(|opset| opset.to_string());
        Ok(Filter {
            framework: one_value("framework", self.framework.as_deref(), attrs)?,
            builds: take_values(&["builds", "build"], self.build.as_deref(), attrs)?,
            version: one_value("version", self.version.as_deref(), attrs)?,
            opset: one_value("opset", opset.as_deref(), attrs)?,
            ..Filter::default()
        })
    }
}

/// The values of an option: those of its `flag`, or of the attribute with one of its `keys`.
fn take_values(
    keys: &[&str],
    flag: Option<&str>,
    attrs: &mut Vec<(Name, Words)>,
) -> Result<Vec<Word>> {
    let mut given: Vec<Words> = flag.iter().map(|&flag| [flag.into()].into()).collect();
    let options = attrs.extract_if(.., |(name, _)| keys.contains(&name.as_str()));
    given.extend(options.map(|(_, values)| values));
    if given.len() > 1 {
        return Err(Diagnostic::error(format!("`{}` is given twice", keys[0])));
    }
    Ok(given
        .iter()
        .flatten()
        .map(|value| Word::unplaced(value))
        .collect())
}

fn one_value(
    key: &str,
    flag: Option<&str>,
    attrs: &mut Vec<(Name, Words)>,
) -> Result<Option<Word>> {
    let mut values = take_values(&[key], flag, attrs)?;
    if values.len() > 1 {
        return Err(Diagnostic::error(format!("`{key}` takes one value")));
    }
    Ok(values.pop())
}

fn parse_attr(attr: &str) -> Result<(Name, Words)> {
    let problem = || {
        Diagnostic::error(format!("`{attr}` is not of the form ATTR=VALUE"))
            .help(format!("name the param, as in `T={attr}`"))
    };
    let (name, value) = attr.split_once('=').ok_or_else(problem)?;
    let words = match value.trim() {
        "[]" => Words::new(),
        // The comma is part of a dtype such as `map(int64,string)`.
        one if one.contains('(') => [one.into()].into(),
        list => list
            .trim_matches(['[', ']'])
            .split(',')
            .map(|word| word.trim().into())
            .collect(),
    };
    Ok((name.trim().into(), words))
}

fn describe(answer: &Answer) -> String {
    let (cell, kernel, assumed) = match answer {
        Answer::Invalid(reason) => return format!("invalid\n{}", printable(reason)),
        Answer::Valid {
            cell,
            kernel,
            assumed,
        } => (cell, kernel, assumed),
    };
    let mut lines = vec![
        cell.status.name().to_owned(),
        Format::Text.write(&render::explain(cell), &mut Assets::default()),
    ];
    let on_host = kernel
        .map(|kernel| &kernel.host_memory)
        .filter(|arguments| !arguments.is_empty());
    lines.extend(on_host.map(|arguments| {
        printable(&format!("In host memory: {}.", listed(arguments, "and"))).into_owned()
    }));
    let defaults = assumed.iter().filter_map(|param| {
        Some(format!(
            "With the default {}={}.",
            param.name,
            param.default.as_ref()?
        ))
    });
    lines.extend(defaults.map(|line| printable(&line).into_owned()));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
