//! The libraries that kernels are built on. Their headers register no kernels on their own, so
//! a scan can do without them.

use std::fmt;
use std::path::Path;

/// How the names of their headers start.
const HEADER_PREFIXES: [&str; 25] = [
    "tensorflow/",
    "tsl/",
    "xla/",
    "third_party/",
    "absl/",
    "Eigen/",
    "unsupported/Eigen/",
    "google/",
    "grpcpp/",
    "llvm/",
    "mlir/",
    "ml_dtypes/",
    "re2/",
    "cub/",
    "thrust/",
    "cuda",
    "cublas",
    "cudnn",
    "cusparse",
    "nccl",
    "rocm/",
    "hip/",
    "dnnl",
    "mkl.h",
    "mkl_cblas.h",
];

/// How the names of their macros start. An underscore is the compiler's or the system's.
const MACRO_PREFIXES: [&str; 3] = ["ABSL_", "EIGEN_", "_"];

/// What is in the name of a macro that gives a version.
const VERSION_WORDS: [&str; 4] = ["VERSION", "MAJOR", "MINOR", "PATCH"];

/// Files with these extensions are included for the code that they put in place.
const FRAGMENT_EXTENSIONS: [&str; 8] = ["inc", "inl", "def", "c", "cc", "cpp", "cxx", "cu"];

/// Whether the name in an `#include` is that of a library's header, or of one made by `protoc`.
pub fn is_library_header(name: &str) -> bool {
    HEADER_PREFIXES.iter().any(|start| name.starts_with(start)) || name.ends_with(".pb.h")
}

/// Whether a macro is named like those of the libraries.
pub fn is_library_macro(name: &str) -> bool {
    MACRO_PREFIXES.iter().any(|start| name.starts_with(start))
}

/// The name in an `#include` line.
#[derive(Clone, Debug, PartialEq)]
pub struct HeaderName {
    pub name: String,
    /// Whether it is in quotes and not in angle brackets.
    pub quoted: bool,
}

impl HeaderName {
    /// Reads the `"name"` or `<name>` that `text` starts with.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let quoted = text.starts_with('"');
        let (name, _) = if quoted {
            text[1..].split_once('"')?
        } else {
            text.strip_prefix('<')?.split_once('>')?
        };
        let name = name.to_owned();
        Some(Self { name, quoted })
    }

    /// Whether the file may define a macro that kernels depend on. A library only has versions.
    pub fn may_define(&self, name: &str) -> bool {
        !is_library_header(&self.name) || VERSION_WORDS.iter().any(|word| name.contains(word))
    }

    /// Whether the file may hold registrations, as far as its name tells.
    pub fn may_register(&self) -> bool {
        let extension = Path::new(&self.name).extension().unwrap_or_default();
        let is_fragment = FRAGMENT_EXTENSIONS.iter().any(|known| extension == *known);
        is_fragment || (self.quoted && !is_library_header(&self.name))
    }
}

impl fmt::Display for HeaderName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.quoted {
            write!(f, "\"{}\"", self.name)
        } else {
            write!(f, "<{}>", self.name)
        }
    }
}
