//! A book with a page for each op of an artifact, and the other inputs of that size.

use std::fs;
use std::path::{Path, PathBuf};

use mdbook_driver::MDBook;
use mdbook_driver::builtin_renderers::CmdRenderer;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::timing::Job;

/// The command that is timed.
pub const BINARY: &str = env!("CARGO_BIN_EXE_mdbook-kernel-support");
const QUESTIONS_PER_OP: usize = 100;
const OPS_PER_SOURCE: usize = 10;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// One of the manual's artifacts.
pub fn data(name: &str) -> PathBuf {
    repository().join("book/data").join(name)
}

/// A folder with every input that the benchmarks need.
pub struct Corpus {
    folder: TempDir,
    pub pages: usize,
}

impl Corpus {
    /// With `copies` of each op, under new names.
    pub fn new(path: &Path, copies: usize) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let artifact = multiplied(serde_json::from_str(&text).unwrap(), copies);
        let mut ops: Vec<&Value> = items(&artifact["ops"])
            .filter(|op| has_kernel(op))
            .rev()
            .collect();
        ops.dedup_by_key(|op| id(op));
        let ids: Vec<String> = ops.iter().map(|op| id(op)).collect();

        let corpus = Self {
            folder: tempfile::tempdir().unwrap(),
            pages: ids.len(),
        };
        corpus.write(
            "kernel-support.json",
            if copies == 1 {
                text
            } else {
                artifact.to_string()
            },
        );
        corpus.write("changed.json", changed(artifact.clone()).to_string());
        corpus.write_book(&ids);
        let questions = ops
            .iter()
            .flat_map(|op| (0..QUESTIONS_PER_OP).map(|turn| question(op, turn)));
        corpus.write("questions.jsonl", questions.collect());
        for (index, names) in ids.chunks(OPS_PER_SOURCE).enumerate() {
            let source = names.iter().map(|name| registrations(name));
            corpus.write(&format!("sources/{index}.cc"), source.collect());
        }
        corpus
    }

    /// The book's folder.
    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Our command in that folder, with arguments that need no quotes.
    pub fn job(&self, arguments: &str) -> Job {
        Job::new(BINARY, arguments.split_whitespace(), self.root())
    }

    fn write(&self, path: &str, text: String) {
        write(&self.root().join(path), &text);
    }

    fn write_book(&self, ids: &[String]) {
        let command = json!(format!("'{BINARY}'"));
        let table = format!("[preprocessor.kernel-support]\ncommand = {command}\n");
        self.write("book.toml", table + "after = [\"links\"]\n");
        let mut summary = String::new();
        let mut pages = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let page = format!("# {id}\n\nWhat `{id}` computes.\n\n<<#kernel-support {id}>>\n");
            summary.push_str(&format!("- [{id}](ops/{index}.md)\n"));
            self.write(&format!("src/ops/{index}.md"), page.clone());
            pages.push(page);
        }
        self.write("src/SUMMARY.md", summary);

        let own = Path::new("kernel-support.json");
        self.write_wire("pages.json", &pages, own);
        self.write_wire("history.json", &pages, &data("tensorflow-*.json"));
        self.write_wire("one-page.json", &[pages.join("\n")], own);
        self.write_wire(
            "generated.json",
            &["<<#kernel-support * view=pages>>".into()],
            own,
        );
    }

    /// What mdBook would send for these pages.
    fn write_wire(&self, name: &str, pages: &[String], artifacts: &Path) {
        let settings = json!({ "after": ["links"], "artifacts": artifacts });
        let context = json!({
            "root": self.root(),
            "config": { "preprocessor": { "kernel-support": settings } },
            "renderer": "html",
            "mdbook_version": "0.5.4",
        });
        let chapters: Vec<Value> = (0..)
            .zip(pages)
            .map(|(index, page)| chapter(index, page))
            .collect();
        self.write(name, json!([context, { "items": chapters }]).to_string());
    }

    /// The same book with the plugin's output in its sources, and no plugin.
    pub fn pasted(&self) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("src");
        let renderer = CmdRenderer::new("html".into(), String::new());
        let (expanded, _) = MDBook::load(self.root())
            .unwrap()
            .preprocess_book(&renderer)
            .unwrap();
        for chapter in expanded.chapters() {
            write(
                &source.join(chapter.path.as_ref().unwrap()),
                &chapter.content,
            );
        }
        fs::copy(
            self.root().join("src/SUMMARY.md"),
            source.join("SUMMARY.md"),
        )
        .unwrap();
        folder
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn has_kernel(op: &Value) -> bool {
    items(&op["kernels"]).any(|kernel| kernel["status"] != "no")
}

fn id(op: &Value) -> String {
    let name = op["name"].as_str().unwrap();
    match op["namespace"].as_str() {
        Some(namespace) => format!("{namespace}::{name}"),
        None => name.to_owned(),
    }
}

fn multiplied(mut artifact: Value, copies: usize) -> Value {
    let ops = artifact["ops"].as_array_mut().unwrap();
    let originals = ops.clone();
    for copy in 1..copies {
        for mut op in originals.iter().cloned() {
            op["name"] = format!("{}Copy{copy}", op["name"].as_str().unwrap()).into();
            ops.push(op);
        }
    }
    artifact
}

/// The artifact less every other kernel, so that no op with a kernel is as it was.
fn changed(mut artifact: Value) -> Value {
    for op in artifact["ops"].as_array_mut().unwrap() {
        op["kernels"] = items(&op["kernels"]).skip(1).step_by(2).cloned().collect();
    }
    artifact
}

fn chapter(index: usize, content: &str) -> Value {
    let path = format!("ops/{index}.md");
    json!({ "Chapter": {
        "name": path, "content": content, "number": [index + 1], "sub_items": [],
        "path": path, "source_path": path, "parent_names": [],
    } })
}

fn question(op: &Value, turn: usize) -> String {
    let mut attrs = serde_json::Map::new();
    for param in items(&op["params"]) {
        let dtype = items(&param["types"]).cycle().nth(turn).cloned();
        attrs.insert(
            param["name"].as_str().unwrap().into(),
            dtype.unwrap_or("float32".into()),
        );
    }
    json!({ "op": id(op), "device": "CPU", "attrs": attrs }).to_string() + "\n"
}

fn registrations(name: &str) -> String {
    format!(
        r#"
REGISTER_OP("{name}").Input("x: T").Output("y: U").Attr("T: numbertype").Attr("U: type");
#undef PAIR
#define PAIR(A, B) REGISTER_KERNEL_BUILDER( \
    Name("{name}").Device(DEVICE_CPU).TypeConstraint<A>("T").TypeConstraint<B>("U"), Op<A, B>);
#define ROW(A) PAIR(A, float) PAIR(A, double) PAIR(A, int8) PAIR(A, int32) PAIR(A, int64)
ROW(float) ROW(double) ROW(int8) ROW(int32) ROW(int64)
"#
    )
}
