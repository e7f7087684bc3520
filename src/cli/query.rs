//! `query`.

use super::input::{Input, Wanted};
use super::outcome::Outcome;
use super::{batch, output};
use crate::artifact::{Declared, Name, Op, Status};
use crate::catalog::{Catalog, Column, Filter, Scope};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::lookup::{Question, Words};
use crate::matrix::{self, Reply};
use crate::render::{self, Assets, Block, Format, Links};
use crate::text::{listed, printable};
use crate::word::Word;

const HELP: &str = r#"The status comes first. The exit code is 1 unless the op is usable.

Examples:
  mdbook-kernel-support query Add --device GPU T=int32
  mdbook-kernel-support query DepthToSpace --device CPU T=float32 data_format=NCHW
  mdbook-kernel-support query tf.nn.nce_loss --device GPU dtype=float32
  mdbook-kernel-support query torch.matmul --device CUDA dtype=int64
  echo '{"op": "NoOp", "device": "GPU"}' | mdbook-kernel-support query --batch"#;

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
    opset: Option<String>,
    /// The framework to ask about [default: the first]
    #[arg(long, value_name = "NAME")]
    framework: Option<String>,
    /// The build to ask about [default: all that have the device, which must agree]
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// The version to ask about [default: the newest]
    #[arg(long)]
    version: Option<String>,
    #[command(flatten)]
    input: Input,
}

/// The `ATTR=VALUE` arguments.
struct Settings {
    all: Vec<(Name, Words)>,
    /// The keys that are attributes of the op, even if an option has the same name.
    protected: Vec<Name>,
}

impl QueryArgs {
    /// Answers the one question, or the batch.
    pub fn run(&self) -> Result<Outcome, Report> {
        let mut settings = Settings::parse(&self.attrs)?;
        let (data, _) = self.input.load(Wanted {
            framework: self.framework.as_deref().or(settings.first("framework")),
            name: self.name.as_deref(),
        })?;
        if let Some(name) = &self.name {
            settings.protect_attributes_of(name, &data.catalog);
        }
        let filter = Filter {
            framework: settings.take_one("framework", self.framework.as_deref())?,
            builds: settings.take(&["builds", "build"], self.build.as_deref())?,
            version: settings.take_one("version", self.version.as_deref())?,
            opset: settings.take_one("opset", self.opset.as_deref())?,
            ..Filter::default()
        };
        let scope = filter.scope(&data.catalog).map_err(|flaw| flaw.problem)?;
        let (Some(name), Some(device)) = (&self.name, &self.device) else {
            batch::run(&scope, &data.notes)?;
            return Ok(Outcome::Fine);
        };
        let question = Question {
            name,
            device,
            attrs: &settings.all,
            opset: scope.opset,
        };
        let reply = matrix::reply(&scope, &data.notes, &question)?;
        let columns: Vec<Column> = scope.columns_of(&scope.device(device)?.id).collect();
        let mut lines = describe(&reply);
        let id = scope.resolve(name)?;
        let mut small_print = Vec::new();
        if reply.status().is_some_and(Status::is_usable) {
            small_print = render::terms(id, &columns, &scope);
        }
        small_print.extend(render::used_by(id, &scope, &Links::NONE));
        lines.extend(small_print.into_iter().map(|line| {
            let document = vec![Block::Paragraph(line)].into();
            Format::Text.write(&document, &mut Assets::default())
        }));
        output::print(&lines.join("\n"))?;
        output::remark(&provenance(&reply, &columns));
        Ok(Outcome::fine_if(
            reply.status().is_some_and(Status::is_usable),
        ))
    }
}

impl Settings {
    fn parse(arguments: &[String]) -> Result<Self> {
        let mut settings = Vec::new();
        for argument in arguments {
            let Some((name, value)) = argument.split_once('=') else {
                let problem =
                    Diagnostic::error(format!("`{argument}` is not of the form ATTR=VALUE"));
                return Err(problem.help(format!("name the param, as in `T={argument}`")));
            };
            settings.push((name.trim().into(), words(value.trim())));
        }
        Ok(Self {
            all: settings,
            protected: Vec::new(),
        })
    }

    fn first(&self, key: &str) -> Option<&str> {
        let (_, values) = self.all.iter().find(|(name, _)| name == key)?;
        values.first().map(Name::as_str)
    }

    fn protect_attributes_of(&mut self, name: &str, catalog: &Catalog) {
        for scope in catalog.frameworks.iter().map(Scope::new) {
            let ops = scope.find(name).into_iter().flat_map(|id| scope.ops(id));
            self.protected
                .extend(ops.flat_map(Op::attribute_names).cloned());
        }
    }

    /// Takes out an option that is written as it is for `show`, unless its `flag` gave it.
    fn take(&mut self, keys: &[&str], flag: Option<&str>) -> Result<Vec<Word>> {
        let mut given: Vec<Words> = flag.iter().map(|&flag| [flag.into()].into()).collect();
        let options = self.all.extract_if(.., |(name, _)| {
            keys.contains(&name.as_str()) && !self.protected.contains(name)
        });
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

    fn take_one(&mut self, key: &str, flag: Option<&str>) -> Result<Option<Word>> {
        let mut values = self.take(&[key], flag)?;
        if values.len() > 1 {
            return Err(Diagnostic::error(format!("`{key}` takes one value")));
        }
        Ok(values.pop())
    }
}

fn words(value: &str) -> Words {
    match value {
        "[]" => Words::new(),
        // The comma is part of a dtype such as `map(int64,string)`.
        one if one.contains('(') => [one.into()].into(),
        list => {
            let items = list.trim_matches(['[', ']']).split(',');
            items.map(|item| item.trim().into()).collect()
        }
    }
}

/// Which builds were asked, and whether the answer is more than what they register.
fn provenance(reply: &Reply, columns: &[Column]) -> String {
    let sources: Vec<String> = columns
        .iter()
        .map(|column| column.release.source().to_string())
        .collect();
    let evidence = match reply {
        Reply::Valid { probed: true, .. } => ". It was seen by running",
        Reply::Valid {
            declared: Some(whose),
            ..
        } => match whose {
            Declared::Own => ". It follows what the framework declares, and was not run",
            Declared::Inherited => {
                ". Nothing is declared for this device, beyond the default list, and it was not run"
            }
            Declared::Absent => "",
        },
        _ if reply.status().is_some_and(Status::is_usable) => ". This very call was not run",
        _ => "",
    };
    format!("The answer is for {}{evidence}", sources.join("; "))
}

fn describe(reply: &Reply) -> Vec<String> {
    let mut lines = vec![reply.word().to_owned()];
    match reply {
        Reply::Invalid(reason) => lines.push(printable(reason).into_owned()),
        Reply::Valid {
            cell,
            host_memory,
            assumed,
            ..
        } => {
            lines.push(Format::Text.write(&render::explain(cell), &mut Assets::default()));
            if !host_memory.is_empty() {
                let arguments = listed(*host_memory, "and");
                lines.push(format!("In host memory: {}.", printable(&arguments)));
            }
            for param in assumed {
                let default = format!(
                    "{}={}",
                    param.name,
                    param.default.as_deref().unwrap_or_default()
                );
                lines.push(format!("With the default {}.", printable(&default)));
            }
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}
