//! The artifacts that are built in, so that `show` and `query` work with nothing set up.

use crate::artifact::Artifact;
use crate::catalog::{ArtifactFile, Catalog, GLOB_SIGNS, Scope, find_named};
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::text::quoted_list;

/// One framework's artifact. It costs nothing until it is loaded.
#[derive(Clone, Copy)]
pub struct Bundled {
    pub framework: &'static str,
    /// Its name in a flag or a file's name.
    pub slug: &'static str,
    /// An op to try first.
    pub example: &'static str,
    pub text: &'static str,
}

/// Where several have a name, the first is meant.
pub static BUNDLED: [Bundled; 3] = [
    Bundled {
        framework: "TensorFlow",
        slug: "tensorflow",
        example: "Add",
        text: include_str!("../../book/data/tensorflow-2.22.1.json"),
    },
    Bundled {
        framework: "PyTorch",
        slug: "pytorch",
        example: "torch.add",
        text: include_str!("../../book/data/pytorch-2.16.0.json"),
    },
    Bundled {
        framework: "ONNX Runtime",
        slug: "onnxruntime",
        example: "Add",
        text: include_str!("../../book/data/onnxruntime-1.32.0.json"),
    },
];

impl Bundled {
    /// That of the framework that a person means by `typed`.
    pub fn named(typed: &str) -> Result<&'static Self> {
        find_named(&BUNDLED, typed, |bundled| bundled.framework)?.ok_or_else(|| {
            let slugs = quoted_list(BUNDLED.iter().map(|bundled| bundled.slug), "and");
            Diagnostic::error(format!(
                "no artifact of the framework `{typed}` is built in"
            ))
            .help(format!("those of {slugs} are"))
        })
    }

    /// The first that has the op `typed`, or else the one whose names are most like it.
    pub fn load_for(typed: &str) -> Result<Catalog> {
        let mut mentioning = BUNDLED.iter().filter(|bundled| bundled.mentions(typed));
        if typed.contains(GLOB_SIGNS) {
            return mentioning.next().unwrap_or(Self::likeliest(typed)).load();
        }
        for bundled in mentioning {
            let catalog = bundled.load()?;
            if Scope::new(&catalog.frameworks[0]).find(typed).is_some() {
                return Ok(catalog);
            }
        }
        Self::likeliest(typed).load()
    }

    /// By the start of a name, such as `torch` or `com.microsoft`.
    fn likeliest(typed: &str) -> &'static Self {
        let Some((start, _)) = typed.split_once("::").or(typed.split_once('.')) else {
            return &BUNDLED[0];
        };
        let as_namespace = format!("namespace\":\"{start}");
        let as_module = format!("\"{start}.");
        let mut all = BUNDLED.iter();
        let found = all.find(|it| it.has_text(&as_namespace) || it.has_text(&as_module));
        found.unwrap_or(&BUNDLED[0])
    }

    /// Whether a string in it is the name, or starts as the glob does. A search of the text takes
    /// a hundredth of the time that loading it does.
    fn mentions(&self, typed: &str) -> bool {
        match typed.split_once(GLOB_SIGNS) {
            Some((start, _)) => self.has_text(&format!("\"name\":\"{start}")),
            None => self.has_text(&format!("\"{typed}\"")),
        }
    }

    fn has_text(&self, part: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), part.as_bytes()).is_some()
    }

    /// A catalog of it alone.
    pub fn load(&self) -> Result<Catalog> {
        let path = format!("the bundled {} artifact", self.framework);
        let artifact = Artifact::parse(SourceFile {
            path: &path,
            text: self.text,
        })?;
        Catalog::new(vec![ArtifactFile { artifact, path }], &[])
    }
}
