//! TensorFlow's op definitions and kernel registrations, as a wheel or a scan reports them.

use serde::Deserialize;

use crate::artifact::{Name, Scalar, SourceLine};

/// The device whose kernels serve every other device that has no match of its own.
pub const FALLBACK_DEVICE: &str = "DEFAULT";

/// An op's definition.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct OpDef {
    pub name: Name,
    pub public: bool,
    /// Whether a loaded library defines it.
    #[serde(default)]
    pub custom: bool,
    /// The start of its `.Doc()`. A wheel is not asked for it.
    #[serde(skip)]
    pub summary: Option<String>,
    pub stateful: bool,
    /// The GraphDef version from which graphs may no longer use it.
    pub removed_in: Option<u32>,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
    pub attrs: Vec<Attr>,
}

/// An input or output of an op.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Argument {
    pub name: Name,
    /// A type attribute's name, or a dtype.
    pub dtype: Name,
    /// The attribute that says how many tensors it is.
    pub count: Option<Name>,
    pub reference: bool,
}

/// An attribute of an op. The type params are among them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Attr {
    pub name: Name,
    /// Such as `type`, `list(type)`, `int` or `func`.
    pub kind: Name,
    /// Empty if any value is allowed.
    pub allowed: Vec<Scalar>,
    pub default: Option<Vec<Scalar>>,
    pub minimum: i64,
}

/// One registered kernel, before any rule of the lookup is applied.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Registration {
    #[serde(default)]
    pub location: Option<SourceLine>,
    pub op: Name,
    pub device: Name,
    pub label: Name,
    pub priority: i64,
    /// In the order in which TensorFlow checks them.
    pub constraints: Vec<(Name, Vec<Scalar>)>,
    pub host_memory: Vec<Name>,
    /// The C++ class that implements it, or empty if that is not known.
    pub class: String,
    /// The inputs that XLA must know when it compiles.
    #[serde(skip)]
    pub constants: Vec<Name>,
}

impl OpDef {
    /// The attribute with this name.
    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    /// Whether the op calls a function, as `If` and `While` do.
    pub fn takes_function(&self) -> bool {
        self.attrs.iter().any(|attr| attr.kind.contains("func"))
    }
}

impl Attr {
    /// Whether it is a type param: a dtype or a list of them.
    pub fn is_type(&self) -> bool {
        self.kind.contains("type")
    }

    /// Whether an artifact can hold its value.
    pub fn is_scalar(&self) -> bool {
        matches!(self.kind.as_str(), "string" | "int" | "bool")
    }

    /// The value that `text` stands for, if the attribute may have it.
    pub fn value_written(&self, text: &str) -> Option<Scalar> {
        let value = match self.kind.as_str() {
            "string" => Scalar::Text(text.into()),
            "int" => Scalar::Integer(text.parse().ok()?),
            "bool" => Scalar::Boolean(text.parse().ok()?),
            _ => return None,
        };
        (self.allowed.is_empty() || self.allowed.contains(&value)).then_some(value)
    }

    /// The default, or its first item if it is a list.
    pub fn first_default(&self) -> Option<&Scalar> {
        self.default.as_ref()?.first()
    }
}

/// Whether XLA compiles for the device, so that neither the fall-back nor host memory applies.
pub fn is_compiled(device: &str) -> bool {
    device.ends_with("_JIT")
}

/// The address of the documentation for a name such as `tf.gather`.
pub fn documentation(name: &str) -> String {
    let path = name.replace('.', "/");
    format!("https://www.tensorflow.org/api_docs/python/{path}")
}

impl OpDef {
    /// Whether it differs in more than its documentation.
    pub fn differs_from(&self, other: &Self) -> bool {
        let with_same_summary = Self {
            summary: other.summary.clone(),
            ..self.clone()
        };
        with_same_summary != *other
    }
}
