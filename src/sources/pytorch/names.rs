//! What each function is called, where it is documented, and which group it is in.

use std::collections::BTreeSet;

use super::opinfo::{self, FunctionKind, PublicFunction};
use crate::artifact::{Function, Name, Op, Param};

const FUNCTIONAL: &str = "torch.nn.functional";
const TENSOR: &str = "torch.Tensor";

/// Each module's category. Of functions that share a last name, that of an earlier one gets it.
const MODULES: [(&str, &str); 9] = [
    ("torch", "Other functions"),
    (FUNCTIONAL, "Neural networks"),
    (TENSOR, "Tensor methods"),
    ("torch.linalg", "Linear algebra"),
    ("torch.special", "Special functions"),
    ("torch.fft", "Fourier transforms"),
    ("torch.signal.windows", "Windows"),
    ("torch.sparse", "Sparse"),
    ("torch.masked", "Masked"),
];

/// An op without kernels for each function, in order.
pub fn named_ops(functions: &[PublicFunction], version: &str) -> Vec<Op> {
    let mut ops: Vec<Op> = functions.iter().map(|each| op(each, version)).collect();
    let mut taken: BTreeSet<Name> = ops.iter().map(|op| op.name.clone()).collect();
    let mut full_names = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let aliases = function.aliases.iter();
        let free = aliases.filter(|&alias| taken.insert(alias.clone()));
        ops[index].aliases = free.cloned().collect();
        let names = [&function.name].into_iter().chain(&ops[index].aliases);
        full_names.extend(names.map(|name| (name.clone(), index)));
    }
    full_names.sort_by_key(|(name, index)| (ops[*index].internal, module_rank(name)));
    for (name, index) in full_names {
        let short = short_forms(&name).into_iter();
        let free = short.filter(|form| taken.insert(form.clone()));
        ops[index].aliases.extend(free);
    }
    ops
}

fn op(function: &PublicFunction, version: &str) -> Op {
    Op {
        name: function.name.clone(),
        url: Some(url(function, version)),
        category: Some(category(function)),
        // An overview has nothing to say of it, but its name should still get an answer.
        internal: function.forms.is_empty(),
        params: vec![Param {
            name: Function::PARAM.into(),
            types: Some(opinfo::dtypes().collect()),
            ..Param::default()
        }],
        ..Op::default()
    }
}

fn module_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(module, _)| module)
}

fn module_rank(name: &str) -> usize {
    let rank = MODULES
        .iter()
        .position(|(known, _)| *known == module_of(name));
    rank.unwrap_or(MODULES.len())
}

/// `conv2d`, `nn.functional.conv2d` and `F.conv2d`.
fn short_forms(name: &str) -> Vec<Name> {
    let (module, last) = name.rsplit_once('.').unwrap_or_default();
    let mut forms = vec![last.into()];
    forms.extend(name.strip_prefix("torch.").map(Name::from));
    if module == FUNCTIONAL {
        forms.push(format!("F.{last}").into());
    }
    forms
}

fn category(function: &PublicFunction) -> Name {
    let module = module_of(&function.name);
    match (module, &function.kind) {
        ("torch", FunctionKind::Elementwise) => "Elementwise".into(),
        ("torch", FunctionKind::Reduction) => "Reductions".into(),
        _ => match MODULES.get(module_rank(&function.name)) {
            Some(&(_, category)) => category.into(),
            None => module.into(),
        },
    }
}

fn url(function: &PublicFunction, version: &str) -> String {
    let name = &function.name;
    let module = module_of(name);
    let module_page = match module.strip_prefix("torch.") {
        Some("Tensor") => "tensors",
        Some(inner) => inner,
        None => module,
    };
    let page = match module {
        _ if !function.is_documented || name.ends_with("__") => format!("{module_page}.html"),
        "torch.masked" => format!("{module_page}.html"),
        _ if module == "torch.special" || !function.is_callable => {
            format!("{module_page}.html#{name}")
        }
        _ => format!("generated/{name}.html"),
    };
    format!("https://docs.pytorch.org/docs/{}/{page}", docs_of(version))
}

/// `2.16` for `2.16.0`, and `main` for what is not released.
fn docs_of(version: &str) -> &str {
    match semver::Version::parse(version) {
        Ok(_) => module_of(version),
        Err(_) => "main",
    }
}
