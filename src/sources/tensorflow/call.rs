//! Puts a written or a guessed call in the form that the script runs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::guess::{self, RECIPES, Recipe};
use super::registry::{Argument, Attr, OpDef};
use super::wheel::Wheel;
use super::written::{ByArgument, CallChange, WrittenCall, WrittenCalls, named};
use crate::artifact::{Map, Name, Scalar};
use crate::sources::probe::{Origin, ProbeCall, Variation};
use crate::text::distinct;

/// How many ops may stand behind one input. It also ends a circle of `from`.
const MAX_PRODUCERS: usize = 4;

/// The `call` of the script's `run`.
#[derive(Clone, PartialEq, Serialize)]
struct OpCall {
    op: Name,
    /// The attributes that are not left to their defaults, nor set by a combination.
    attrs: BTreeMap<Name, Value>,
    inputs: BTreeMap<Name, InputTensor>,
}

/// One input. A list of tensors repeats it.
#[derive(Clone, PartialEq, Serialize)]
struct InputTensor {
    /// Repeated until it fills the shape, if there is one.
    value: Value,
    shape: Option<Vec<usize>>,
    /// The dtype of a variable, if it is not the op's.
    variable: Option<Name>,
    /// The call whose first output stands in for the value.
    producer: Option<Box<OpCall>>,
}

/// Finds the calls of each op.
pub struct CallBook<'a> {
    pub wheel: &'a Wheel,
    /// The author's calls for an op replace the built-in ones.
    pub authors: &'a WrittenCalls,
    pub built_in: LazyLock<WrittenCalls>,
}

impl CallBook<'_> {
    /// What is written for an op.
    pub fn written(&self, op: &str) -> Vec<&WrittenCall> {
        let own = self.authors.of(op);
        // The built-in globs vouch only for TensorFlow's own ops.
        if own.is_empty() && self.wheel.def(&op.into()).is_some_and(|def| !def.custom) {
            self.built_in.of(op)
        } else {
            own
        }
    }

    /// The written calls of an op, or else guessed ones if it is safe to run. There may be none.
    pub fn calls(&self, def: &OpDef) -> Vec<ProbeCall> {
        let written = self.written(&def.name);
        if written.is_empty() {
            return guessed_calls(def);
        }
        let calls = written.into_iter().map(|written| {
            let call = self.build(def, written, MAX_PRODUCERS);
            call.probe_call(def, Origin::Written, Some(written))
        });
        calls.collect()
    }

    /// The attributes for which probes try several values.
    pub fn varied_attrs(&self, def: &OpDef) -> Vec<Name> {
        let written = self.written(&def.name);
        let varied = def.attrs.iter().filter(|attr| {
            let mut tables = written.iter().map(|call| &call.with);
            !listed_values(def, attr).is_empty()
                || tables.any(|with| named(with, &attr.name).is_some())
        });
        varied.map(|attr| attr.name.clone()).collect()
    }

    /// The call that the op exists to reject, if one is written.
    pub fn call_that_must_fail(&self, def: &OpDef) -> Option<ProbeCall> {
        let written = *self.written(&def.name).first()?;
        let change = written.must_fail.as_ref()?;
        let mut call = self.build(def, written, MAX_PRODUCERS);
        call.set(def, &change.shapes, &change.values);
        Some(call.probe_call(def, Origin::Written, None))
    }

    fn build(&self, def: &OpDef, written: &WrittenCall, depth: usize) -> OpCall {
        let mut call = OpCall::plain(def);
        call.set(def, &written.shapes, &written.values);
        for (name, input) in &mut call.inputs {
            input.variable = named(&written.variables, name).cloned();
            let producer = named(&written.from, name).filter(|_| depth > 0);
            if let Some(def) = producer.and_then(|op| self.wheel.def(op.get_ref())) {
                input.producer = Some(Box::new(match self.written(&def.name).first() {
                    Some(written) => self.build(def, written, depth - 1),
                    None => OpCall::plain(def),
                }));
            }
        }
        call
    }
}

fn guessed_calls(def: &OpDef) -> Vec<ProbeCall> {
    let plain = OpCall::plain(def);
    let has_list = def.attrs.iter().any(|attr| attr.kind == "list(type)");
    let mut required = def.attrs.iter().filter(|attr| is_required(attr));
    let is_complete = required.all(|attr| plain.attrs.contains_key(&attr.name));
    if !def.public || !guess::is_harmless(def) || has_list || !is_complete {
        return Vec::new();
    }
    let calls = RECIPES.iter().map(|recipe| plain.by_recipe(def, recipe));
    distinct(calls)
        .iter()
        .map(|call| call.probe_call(def, Origin::Guessed, None))
        .collect()
}

fn is_required(attr: &Attr) -> bool {
    !attr.is_type() && attr.default.is_none()
}

impl OpCall {
    /// The call in which every input is the number 1.
    fn plain(def: &OpDef) -> Self {
        let mut attrs = BTreeMap::new();
        for attr in def.attrs.iter().filter(|attr| is_required(attr)) {
            attrs.extend(guess::plausible_value(attr).map(|value| (attr.name.clone(), value)));
        }
        let one = InputTensor {
            value: json!(1),
            shape: None,
            variable: None,
            producer: None,
        };
        let names = def.inputs.iter().map(|input| input.name.clone());
        Self {
            op: def.name.clone(),
            attrs,
            inputs: names.map(|name| (name, one.clone())).collect(),
        }
    }

    fn by_recipe(&self, def: &OpDef, recipe: &Recipe) -> Self {
        let mut call = self.clone();
        for argument @ Argument { name, .. } in &def.inputs {
            let input = call.inputs.get_mut(name).expect("it has every input");
            if guess::is_index(def, argument) {
                input.shape = Some(recipe.index_shape.to_vec());
                input.value = json!(recipe.indices);
            } else {
                input.shape = Some(recipe.data_shape.to_vec());
            }
        }
        call
    }

    /// Takes over what concerns this op. A call that several ops share has more.
    fn set(&mut self, def: &OpDef, shapes: &ByArgument<Vec<usize>>, values: &ByArgument<Value>) {
        for (name, input) in &mut self.inputs {
            if let Some(value) = named(values, name) {
                input.value = value.clone();
                input.shape = None;
            }
            if let Some(shape) = named(shapes, name) {
                input.shape = Some(shape.clone());
            }
        }
        for attr in &def.attrs {
            if let Some(value) = named(values, &attr.name) {
                self.attrs.insert(attr.name.clone(), value.clone());
            }
        }
    }

    fn probe_call(&self, def: &OpDef, origin: Origin, written: Option<&WrittenCall>) -> ProbeCall {
        let attrs = self.scalar_attrs(def);
        let mut variations = Vec::new();
        for attr in def.attrs.iter().filter(|attr| attr.is_scalar()) {
            for (value, change) in values_to_try(def, attr, written) {
                if attrs.get(&attr.name) != Some(&value) {
                    variations.push(self.variation(def, attr, value, change));
                }
            }
        }
        ProbeCall {
            arguments: json!(self),
            origin,
            attrs,
            variations,
        }
    }

    fn scalar_attrs(&self, def: &OpDef) -> Map<Scalar> {
        let mut attrs = Map::default();
        for attr in def.attrs.iter().filter(|attr| attr.is_scalar()) {
            let value = match self.attrs.get(&attr.name) {
                Some(given) => serde_json::from_value(given.clone()).ok(),
                None => attr.first_default().cloned(),
            };
            attrs
                .0
                .extend(value.map(|value| (attr.name.clone(), value)));
        }
        attrs
    }

    fn variation(
        &self,
        def: &OpDef,
        attr: &Attr,
        value: Scalar,
        change: Option<&CallChange>,
    ) -> Variation {
        let mut call = self.clone();
        call.attrs.insert(attr.name.clone(), json!(value));
        if let Some(change) = change {
            call.set(def, &change.shapes, &change.values);
        }
        Variation {
            attr: attr.name.clone(),
            value,
            candidates: vec![json!(call)],
            is_valid: change.is_some(),
        }
    }
}

/// The values that the definition lists and those under `with`, each with what it changes.
fn values_to_try<'w>(
    def: &OpDef,
    attr: &Attr,
    written: Option<&'w WrittenCall>,
) -> BTreeMap<Scalar, Option<&'w CallChange>> {
    let listed = listed_values(def, attr)
        .into_iter()
        .map(|value| (value, None));
    let mut values: BTreeMap<_, _> = listed.collect();
    let changes = written.and_then(|written| named(&written.with, &attr.name));
    for (text, change) in changes.into_iter().flatten() {
        values.extend(
            attr.value_written(text.get_ref())
                .map(|value| (value, Some(change))),
        );
    }
    values
}

/// Both values of each of TensorFlow's own flags would double the time of an export.
fn listed_values(def: &OpDef, attr: &Attr) -> Vec<Scalar> {
    match attr.kind.as_str() {
        "bool" if def.custom => [false, true].map(Scalar::Boolean).into(),
        _ if attr.is_scalar() => attr.allowed.clone(),
        _ => Vec::new(),
    }
}
