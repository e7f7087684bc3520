//! Reads `REGISTER_OP("Name").Input("x: T").Attr("T: {float, half}")...`.

use super::names::{DTYPES, Names, dtype_named};
use super::tokens::{chain, group};
use crate::artifact::{Name, Scalar};
use crate::sources::tensorflow::registry::{Argument, Attr, OpDef};

/// `tokens` start at the parenthesis around the name. Fails with what could not be resolved.
pub fn op_def<'a>(tokens: &[&'a str], names: &Names<'a>) -> Result<OpDef, String> {
    let (name, rest) = group(tokens).ok_or("an op's definition")?;
    let name = names
        .string(name)
        .ok_or_else(|| format!("the op name `{}`", name.concat()))?;
    let mut def = OpDef {
        name,
        public: true,
        ..OpDef::default()
    };
    let (calls, rest) = chain(rest);
    if rest.first().is_some_and(|&token| token != ";") {
        return Err(format!("`{}` in the definition of `{}`", rest[0], def.name));
    }
    for call in calls {
        let first = call.arguments.first().copied().unwrap_or_default();
        let unknown = || {
            format!(
                "`{}({})` in the definition of `{}`",
                call.name,
                first.concat(),
                def.name
            )
        };
        let spec = || names.string(first);
        match call.name {
            "Input" => def
                .inputs
                .push(spec().as_deref().and_then(argument).ok_or_else(unknown)?),
            "Output" => def
                .outputs
                .push(spec().as_deref().and_then(argument).ok_or_else(unknown)?),
            "Attr" => def.attrs.push(
                spec()
                    .as_deref()
                    .and_then(attr)
                    .or_else(|| helper_attr(first))
                    .ok_or_else(unknown)?,
            ),
            "Deprecated" => def.removed_in = Some(first.concat().parse().map_err(|_| unknown())?),
            _ => {}
        }
    }
    let attrs = &def.attrs;
    for argument in def
        .inputs
        .iter_mut()
        .chain(&mut def.outputs)
        .filter(|argument| attrs.iter().all(|attr| attr.name != argument.dtype))
    {
        argument.dtype = dtype_named(&argument.dtype).ok_or_else(|| {
            format!(
                "the type `{}` in the definition of `{}`",
                argument.dtype, def.name
            )
        })?;
    }
    Ok(def)
}

/// The attribute that one of TensorFlow's helper functions spells out. None of them is a type.
fn helper_attr(call: &[&str]) -> Option<Attr> {
    let [.., function, "(", ")"] = call else {
        return None;
    };
    let name = match *function {
        "GetPaddingAttrString" | "GetPaddingAttrStringWithExplicit" => "padding",
        "GetExplicitPaddingsAttrString" => "explicit_paddings",
        "GetMirrorPadModeAttrString" => "mode",
        "GetConvnetDataFormatAttrString"
        | "GetConvnet3dDataFormatAttrString"
        | "GetConvnetDataFormat2D3DAttrString" => "data_format",
        "GetConvnetFilterFormatAttrString" | "GetConvnet3dFilterFormatAttrString" => {
            "filter_format"
        }
        _ => return None,
    };
    Some(Attr {
        name: name.into(),
        ..Attr::default()
    })
}

/// `x: T`, `values: N * T` or `ref: Ref(float)`.
fn argument(spec: &str) -> Option<Argument> {
    let (name, kind) = spec.split_once(':')?;
    let referent = kind
        .trim()
        .strip_prefix("Ref")
        .and_then(|rest| rest.trim_start().strip_prefix('(')?.strip_suffix(')'));
    let kind = referent.unwrap_or(kind);
    let (count, dtype) = kind.split_once('*').map_or((None, kind), |(count, dtype)| {
        (Some(count.trim().into()), dtype)
    });
    Some(Argument {
        name: name.trim().into(),
        dtype: dtype.trim().into(),
        count,
        reference: referent.is_some(),
    })
}

/// `T: type`, `T: {half, float} = DT_FLOAT`, `Ts: list(numbertype) >= 1` or `mode: {'a', 'b'}`.
fn attr(spec: &str) -> Option<Attr> {
    let (name, rest) = spec.split_once(':')?;
    let rest = rest.trim_start();
    let item = rest
        .strip_prefix("list")
        .and_then(|list| list.trim_start().strip_prefix('('))
        .map(str::trim_start);
    let body = item.unwrap_or(rest);
    let end = if body.starts_with('{') {
        body.find('}')? + 1
    } else {
        body.find(|c: char| !c.is_ascii_alphabetic())
            .unwrap_or(body.len())
    };
    let choices: Vec<&str> = body[..end]
        .trim_matches(['{', '}'])
        .split(',')
        .map(str::trim)
        .filter(|choice| !choice.is_empty())
        .collect();
    let (kind, allowed): (&str, Vec<Name>) =
        match choices[..] {
            [first, ..] if first.starts_with(['\'', '"']) => (
                "string",
                choices
                    .iter()
                    .map(|choice| choice.trim_matches(['\'', '"']).into())
                    .collect(),
            ),
            [
                kind @ ("type" | "string" | "int" | "float" | "bool" | "shape" | "tensor" | "func"),
            ] if !body.starts_with('{') => (kind, Vec::new()),
            _ => (
                "type",
                choices
                    .iter()
                    .map(|choice| dtypes(choice))
                    .collect::<Option<Vec<_>>>()
                    .filter(|all| !all.is_empty())?
                    .concat(),
            ),
        };
    let default = body[end..]
        .rsplit_once('=')
        .filter(|_| kind == "type")
        .and_then(|(_, default)| dtype_named(default));
    Some(Attr {
        name: name.trim().into(),
        kind: if item.is_some() {
            format!("list({kind})").into()
        } else {
            kind.into()
        },
        allowed: allowed.into_iter().map(Scalar::Text).collect(),
        default: default.map(|dtype| vec![Scalar::Text(dtype)]),
        minimum: 0,
    })
}

/// One dtype, or one of TensorFlow's classes of them.
fn dtypes(word: &str) -> Option<Vec<Name>> {
    let real = &DTYPES[..12];
    let quantized = &["qint8", "qint16", "qint32", "quint8", "quint16"][..];
    let class = match word {
        "realnumbertype" | "realnumerictype" => real.to_vec(),
        "numbertype" | "numerictype" => [real, &["complex64", "complex128"], quantized].concat(),
        "quantizedtype" => quantized.to_vec(),
        _ => return Some(vec![dtype_named(word)?]),
    };
    Some(class.into_iter().map(Name::from).collect())
}
