//! A book with a page for each op of an artifact, and the other inputs of that size.

use std::fs;
use std::path::{Path, PathBuf};

use mdbook_driver::MDBook;
use serde_json::{Value, json};
use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn data(name: &str) -> PathBuf {
    repository().join("book/data").join(name)
}

pub struct Corpus {
    folder: TempDir,
    pub pages: usize,
}

impl Corpus {
    /// With `copies` of each op, under new names.
    pub fn new(artifact: &Path, copies: usize) -> Self {
        let text = fs::read_to_string(artifact).unwrap();
        let mut artifact: Value = serde_json::from_str(&text).unwrap();
        let originals = artifact["ops"].as_array().unwrap().clone();
        for (copy, mut op) in
            (1..copies).flat_map(|copy| originals.iter().map(move |op| (copy, op.clone())))
        {
            op["name"] = format!("{}Copy{copy}", op["name"].as_str().unwrap()).into();
            artifact["ops"].as_array_mut().unwrap().push(op);
        }
        let has_kernel = |op: &&Value| {
            op["kernels"]
                .as_array()
                .is_some_and(|kernels| kernels.iter().any(|kernel| kernel["status"] != "no"))
        };
        let id = |op: &Value| {
            op["namespace"]
                .as_str()
                .map_or_else(String::new, |namespace| format!("{namespace}::"))
                + op["name"].as_str().unwrap()
        };
        let mut ops: Vec<&Value> = artifact["ops"]
            .as_array()
            .unwrap()
            .iter()
            .filter(has_kernel)
            .collect();
        ops.reverse();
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
        corpus.write(
            "book.toml",
            format!(
                "[preprocessor.kernel-support]\ncommand = {}\nafter = [\"links\"]\n",
                json!(format!("'{}'", crate::BINARY))
            ),
        );
        corpus.write(
            "src/SUMMARY.md",
            ids.iter()
                .enumerate()
                .map(|(index, id)| format!("- [{id}](ops/{index}.md)\n"))
                .collect(),
        );
        let pages: Vec<String> = ids
            .iter()
            .map(|id| format!("# {id}\n\nWhat `{id}` computes.\n\n<<#kernel-support {id}>>\n"))
            .collect();
        pages
            .iter()
            .enumerate()
            .for_each(|(index, page)| corpus.write(&format!("src/ops/{index}.md"), page.clone()));

        corpus.write_wire("pages.json", &pages, json!("kernel-support.json"));
        corpus.write_wire("history.json", &pages, json!(data("tensorflow-*.json")));
        corpus.write_wire(
            "one-page.json",
            &[pages.join("\n")],
            json!("kernel-support.json"),
        );
        corpus.write_wire(
            "generated.json",
            &["<<#kernel-support * view=pages>>".into()],
            json!("kernel-support.json"),
        );
        corpus.write(
            "questions.jsonl",
            ops.iter()
                .zip(&ids)
                .flat_map(|(op, id)| (0..100).map(move |turn| question(op, id, turn)))
                .collect(),
        );
        for (index, names) in ids.chunks(10).enumerate() {
            corpus.write(
                &format!("sources/{index}.cc"),
                names.iter().map(|name| registrations(name)).collect(),
            );
        }
        corpus
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, path: &str, text: String) {
        write(&self.root().join(path), &text);
    }

    /// What mdBook would send for these pages.
    fn write_wire(&self, name: &str, pages: &[String], artifacts: Value) {
        let chapter = |(index, content): (usize, &String)| {
            let path = format!("ops/{index}.md");
            json!({ "Chapter": { "name": path, "content": content, "number": [index + 1], "sub_items": [], "path": path, "source_path": path, "parent_names": [] } })
        };
        let config = json!({ "preprocessor": { "kernel-support": { "after": ["links"], "artifacts": artifacts } } });
        let context = json!({ "root": self.root(), "config": config, "renderer": "html", "mdbook_version": "0.5.4" });
        self.write(
            name,
            json!([context, { "items": pages.iter().enumerate().map(chapter).collect::<Vec<_>>() }]).to_string(),
        );
    }

    /// The same book with the plugin's output in its sources, and no plugin.
    pub fn pasted(&self) -> TempDir {
        let (folder, book) = (
            tempfile::tempdir().unwrap(),
            MDBook::load(self.root()).unwrap(),
        );
        let (expanded, _) = book
            .preprocess_book(&mdbook_driver::builtin_renderers::CmdRenderer::new(
                "html".into(),
                String::new(),
            ))
            .unwrap();
        expanded.chapters().for_each(|chapter| {
            write(
                &folder
                    .path()
                    .join("src")
                    .join(chapter.path.as_ref().unwrap()),
                &chapter.content,
            )
        });
        fs::copy(
            self.root().join("src/SUMMARY.md"),
            folder.path().join("src/SUMMARY.md"),
        )
        .unwrap();
        folder
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn question(op: &Value, id: &str, turn: usize) -> String {
    let dtype = |param: &Value| {
        param["types"]
            .as_array()
            .map_or(json!("float32"), |types| types[turn % types.len()].clone())
    };
    let attrs: Value = op["params"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|param| (param["name"].as_str().unwrap(), dtype(param)))
        .collect();
    json!({ "op": id, "device": "CPU", "attrs": attrs }).to_string() + "\n"
}

fn registrations(name: &str) -> String {
    format!(
        "REGISTER_OP(\"{name}\").Input(\"x: T\").Output(\"y: U\").Attr(\"T: numbertype\").Attr(\"U: type\");\n\
         #undef PAIR\n#define PAIR(A, B) REGISTER_KERNEL_BUILDER(Name(\"{name}\").Device(DEVICE_CPU).TypeConstraint<A>(\"T\").TypeConstraint<B>(\"U\"), Op<A, B>);\n\
         #define ROW(A) PAIR(A, float) PAIR(A, double) PAIR(A, int8) PAIR(A, int32) PAIR(A, int64)\n\
         ROW(float) ROW(double) ROW(int8) ROW(int32) ROW(int64)\n"
    )
}
