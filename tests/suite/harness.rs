//! A small book in a temporary folder, and ways to run things on it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use snapbox::cmd::Command;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mdbook-kernel-support");
pub const ACME: &str = include_str!("../../book/sources/acme.json");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path of one of the manual's real artifacts.
pub fn data(name: &str) -> String {
    repository()
        .join("book/data")
        .join(name)
        .display()
        .to_string()
}

/// An artifact for the CPU and the GPU, with the given ops.
pub fn artifact(version: &str, ops: Value) -> Value {
    json!({
        "schema_version": "1.0.0",
        "source": { "framework": "Acme", "version": version },
        "devices": [{ "id": "CPU" }, { "id": "GPU" }],
        "dtypes": ["float16", "float32", "int32"],
        "ops": ops,
    })
}

/// An op with one param, `T`, which allows every dtype.
pub fn op(name: &str, kernels: Value) -> Value {
    json!({ "name": name, "params": [{ "name": "T", "types": ["float16", "float32", "int32"] }], "kernels": kernels })
}

#[derive(Clone, Copy, Debug)]
pub enum Series {
    V04,
    V05,
}

pub const BOTH: [Series; 2] = [Series::V04, Series::V05];

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }

    /// What was said on standard error, given that the command could not run.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (2, ""),
            "{}",
            self.stderr
        );
        self.stderr
    }

    pub fn json(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("a bök ").tempdir().unwrap())
    }

    /// A book with the design's example artifact and one chapter, `a.md`.
    pub fn book(chapter: &str) -> Self {
        Self::empty()
            .file("src/SUMMARY.md", "- [A](a.md)\n")
            .file("src/a.md", chapter)
            .file("kernel-support.json", ACME)
            .config("after = [\"links\"]")
    }

    /// Sets the keys of our table in `book.toml`, and anything after it.
    pub fn config(self, keys: &str) -> Self {
        // mdBook lets a preprocessor write straight to its own standard error, so a shell has to keep that.
        let command = format!(
            "sh -c 'cd \"$0\"; binary=$1; shift; exec \"$binary\" \"$@\" 2>>stderr.txt' '{}' '{BINARY}'",
            self.root().display()
        );
        self.file(
            "book.toml",
            format!(
                "[preprocessor.kernel-support]\ncommand = {}\n{keys}\n",
                json!(command)
            ),
        )
    }

    pub fn file(self, path: &str, content: impl ToString) -> Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content.to_string()).unwrap();
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The names of the ops in an artifact, each once.
    pub fn op_names(&self, artifact: &str) -> Vec<String> {
        let artifact: Value = serde_json::from_str(&self.read(artifact)).unwrap();
        let ops = artifact["ops"].as_array().unwrap().iter();
        let mut names: Vec<String> = ops.map(|op| op["name"].as_str().unwrap().into()).collect();
        names.dedup();
        names
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        Command::new(BINARY)
            .args(arguments)
            .current_dir(self.root())
            .env_remove("GITHUB_ACTIONS")
            .env_remove("CLICOLOR_FORCE")
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        finish(self.command(arguments))
    }

    /// Runs a command line that has no quotes.
    pub fn sh(&self, line: &str) -> Output {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    pub fn batch(&self, artifact: &str, questions: &str) -> Vec<Value> {
        finish(
            self.command(&["query", "--batch", "--artifact", artifact])
                .stdin(questions.to_owned()),
        )
        .json()
    }

    /// The status for a question such as `Add GPU T=int32`.
    #[track_caller]
    pub fn status(&self, artifact: &str, question: &str) -> String {
        let words: Vec<&str> = question.split(' ').collect();
        let output = self.run(
            &[
                &["query", words[0], "--artifact", artifact, "--device"],
                &words[1..],
            ]
            .concat(),
        );
        output
            .stdout
            .lines()
            .next()
            .unwrap_or_else(|| panic!("{}", output.stderr))
            .to_owned()
    }

    /// Builds with real mdBook. The error is what the preprocessor said.
    pub fn try_build(&self, series: Series) -> Result<(), String> {
        fs::write(self.path("stderr.txt"), "").unwrap();
        let built = match series {
            Series::V04 => mdbook04::MDBook::load(self.root()).and_then(|book| book.build()),
            Series::V05 => mdbook_driver::MDBook::load(self.root()).and_then(|book| book.build()),
        };
        let said = self.read("stderr.txt");
        assert_eq!(built.is_ok(), said.is_empty(), "{built:?}\n{said}");
        built.map_err(|_| said)
    }

    #[track_caller]
    pub fn build(&self, series: Series) -> &Self {
        self.try_build(series)
            .unwrap_or_else(|said| panic!("{said}"));
        self
    }

    /// What a failed build says, which `check` must say too.
    #[track_caller]
    pub fn errors(&self) -> String {
        let said = self.try_build(Series::V05).expect_err("the build fails");
        let errors = said.rsplit_once("\n\n").unwrap().0.to_owned() + "\n";
        let checked = self.run(&["check"]);
        assert!(
            checked.code != 0 && checked.stderr.contains(&errors),
            "{errors}\n---\n{}",
            checked.stderr
        );
        errors
    }

    /// The content of a built page, less styles and scripts.
    pub fn main(&self, page: &str) -> String {
        let html = self.read(&format!("book/{page}"));
        let main = between(&html, "<main>", "</main>");
        regex::Regex::new(r"(?s)<style>.*?</style>|<script.*?</script>")
            .unwrap()
            .replace_all(main, "")
            .into_owned()
    }

    /// The Markdown that the preprocessor hands to a renderer other than HTML.
    pub fn markdown(self, page: &str) -> String {
        let config = self.read("book.toml") + "\n[output.markdown]\n";
        self.file("book.toml", config)
            .build(Series::V05)
            .read(&format!("book/{page}"))
    }
}

pub fn finish(command: Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().expect("no signal ends it"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let after = text
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start} in {text}"))
        .1;
    after
        .split_once(end)
        .unwrap_or_else(|| panic!("no {end} in {after}"))
        .0
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// The links in a built book that lead to no file, or to no id in it.
pub fn broken_links(book: &Path) -> Vec<String> {
    let links = regex::Regex::new(r##"<a [^>]*?href="([^"#?]*)[^"#]*(?:#([^"]*))?""##).unwrap();
    let mut broken = Vec::new();
    let pages = walkdir::WalkDir::new(book)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    for page in pages.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "html")
            && !path.ends_with("print.html")
    }) {
        let html = fs::read_to_string(&page).unwrap();
        let Some((_, main)) = html.split_once("<main>") else {
            continue;
        };
        for link in links
            .captures_iter(main.split("</main>").next().unwrap())
            .filter(|link| !link[1].contains("://"))
        {
            let path = percent_encoding::percent_decode_str(&link[1])
                .decode_utf8()
                .unwrap();
            let target = if path.is_empty() {
                page.clone()
            } else {
                page.with_file_name("").join(&*path)
            };
            let has_id = |id: &str| {
                fs::read_to_string(&target)
                    .unwrap()
                    .replace('"', "")
                    .contains(&format!("id={id}"))
            };
            if !target.is_file() || !link.get(2).is_none_or(|id| has_id(id.as_str())) {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    broken
}
