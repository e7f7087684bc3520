//! Chooses the models with which to probe one version of an op.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::cases::{TestCase, TestCases};
use super::model::{Imports, Model, OUTPUT_TYPE_ATTRS};
use super::registry::{Schema, SchemaAttr};
use crate::artifact::{Map, Name, Scalar};
use crate::sources::probe::{Origin, ProbeCall, Variation};

/// How many cases a registered kernel must fail before it counts as refused.
const FULL_CASES: usize = 3;
/// How many lesser ones are tried if none of those runs at all.
const LESSER_CASES: usize = 4;
/// How many cases with an attribute's value are tried for it.
const CASES_PER_VALUE: usize = 2;

/// The specification allows these attributes only for some dtypes.
const TIED_TO_DTYPES: [&str; 2] = ["saturate", "round_mode"];

/// A test case, and its model for the version in question.
struct FittedCase<'a> {
    case: &'a TestCase,
    model: Model<'a>,
}

/// The calls of one schema.
pub struct CallChooser<'a> {
    schema: &'a Schema,
    opsets: Imports<'a>,
    /// The most telling first.
    fitted: Vec<FittedCase<'a>>,
    /// The attributes that choose among a few modes, with the values that are known.
    modes: BTreeMap<&'a Name, BTreeSet<Scalar>>,
}

impl<'a> CallChooser<'a> {
    /// Fits the op's cases to the schema.
    pub fn new(schema: &'a Schema, opsets: Imports<'a>, cases: &'a TestCases) -> Self {
        let mut fitted = Vec::new();
        for case in cases.of(&schema.name) {
            let model = Model::of_case(schema, &opsets, case);
            fitted.extend(model.map(|model| FittedCase { case, model }));
        }
        let modes = modes(schema, cases);
        // Without its optional inputs an op may do nothing, as `Clip` does.
        fitted.sort_by_cached_key(|FittedCase { case, model }| {
            let set_modes = modes.keys().filter(|name| case.attrs.contains_key(**name));
            let inputs = model.input_count().min(schema.inputs.len() + 1);
            let is_trivial = case.size() == case.inputs.len();
            (
                model.unbound_count(),
                Reverse(inputs),
                is_trivial,
                set_modes.count(),
                case.size(),
            )
        });
        Self {
            schema,
            opsets,
            fitted,
            modes,
        }
    }

    /// From the most telling to the least.
    pub fn calls(&self) -> Vec<ProbeCall> {
        let mut calls = Vec::new();
        if let Some(case) = TestCase::of_control_flow(self.schema) {
            calls.extend(
                self.model_of(&case)
                    .map(|model| plain(&model, Origin::Written)),
            );
        }
        let most_inputs = self.fitted.first().map(|best| best.model.input_count());
        for FittedCase { model, .. } in self.fitted.iter().take(FULL_CASES) {
            if Some(model.input_count()) == most_inputs {
                calls.push(self.varied(&self.in_default_modes(model), Origin::Written));
            }
        }
        let mut lesser: Vec<&Model> = self.fitted.iter().map(|each| &each.model).collect();
        lesser.dedup_by_key(|model| (model.input_count(), self.mode_values(model)));
        let guesses = TestCase::guesses(self.schema);
        let guesses: Vec<Model> = guesses
            .iter()
            .filter_map(|case| self.model_of(case))
            .collect();
        for model in lesser.into_iter().take(LESSER_CASES).chain(&guesses) {
            calls.push(self.varied(model, Origin::Guessed));
        }
        let shapeless = Model::shapeless(self.schema, &self.opsets);
        calls.extend(shapeless.map(|model| plain(&model, Origin::LastResort)));
        calls
    }

    fn model_of(&self, case: &TestCase) -> Option<Model<'a>> {
        Model::of_case(self.schema, &self.opsets, case)
    }

    fn in_default_modes(&self, model: &Model<'a>) -> Model<'a> {
        let mut model = model.clone();
        model.attrs.retain(|name, _| {
            !self.modes.contains_key(name) || self.schema.attrs[name].default.is_none()
        });
        model
    }

    fn mode_values(&self, model: &Model) -> Map<Scalar> {
        let mut values = Map::default();
        for &name in self.modes.keys() {
            let given = model.attrs.get(name).and_then(scalar);
            let value = given.or(self.schema.attrs[name].default.clone());
            values.0.extend(value.map(|value| (name.clone(), value)));
        }
        values
    }

    /// The call of `model`, with a variation for each other value of each mode.
    fn varied(&self, model: &Model, origin: Origin) -> ProbeCall {
        let attrs = self.mode_values(model);
        let mut variations = Vec::new();
        for (&name, values) in &self.modes {
            let others = values.iter().filter(|value| attrs.get(name) != Some(value));
            variations.extend(others.map(|value| self.variation(model, name, value)));
        }
        ProbeCall {
            attrs,
            variations,
            ..plain(model, origin)
        }
    }

    /// The model with just that value changed may be invalid, so cases with the value stand by.
    fn variation(&self, model: &Model, name: &Name, value: &Scalar) -> Variation {
        let mut changed = model.clone();
        changed.attrs.insert(name.clone(), json!(value));
        let mut candidates = vec![json!(changed)];
        let mut is_valid = false;
        let fitted = self.fitted.iter();
        let with_value = fitted.filter(|each| each.case.attrs.get(name) == Some(&json!(value)));
        for FittedCase { case, model } in with_value.take(CASES_PER_VALUE) {
            candidates.push(json!(model));
            // An earlier version of the op may not have had this value.
            is_valid |= case.attr_docs.get(name) == Some(&self.schema.attrs[name].doc);
        }
        Variation {
            attr: name.clone(),
            value: value.clone(),
            candidates,
            is_valid,
        }
    }
}

fn plain(model: &Model, origin: Origin) -> ProbeCall {
    ProbeCall {
        arguments: json!(model),
        origin,
        attrs: Map::default(),
        variations: Vec::new(),
    }
}

/// A schema does not list an attribute's values, but the test cases go through them.
fn modes<'a>(schema: &'a Schema, cases: &TestCases) -> BTreeMap<&'a Name, BTreeSet<Scalar>> {
    let mut modes = BTreeMap::new();
    for (name, attr) in &schema.attrs {
        let given = cases
            .of(&schema.name)
            .iter()
            .filter_map(|case| case.attrs.get(name));
        let mut values: BTreeSet<Scalar> = given.filter_map(scalar).collect();
        values.extend(attr.default.clone());
        values.extend(cases.words_for(name, &attr.doc).cloned().map(Scalar::Text));
        if values.len() > 1 && is_mode(name, attr, &values) {
            modes.insert(name, values);
        }
    }
    modes
}

fn is_mode(name: &str, attr: &SchemaAttr, values: &BTreeSet<Scalar>) -> bool {
    if TIED_TO_DTYPES.contains(&name) {
        return false;
    }
    let is_flag = values.iter().eq(&[Scalar::Integer(0), Scalar::Integer(1)]);
    let is_word = |value: &Scalar| value.text().chars().all(|c| c.is_alphabetic() || c == '_');
    match attr.kind.as_str() {
        // Not free text, such as an equation or a pattern.
        "STRING" => values.iter().all(is_word),
        "INT" => {
            let is_number = name.contains("axis") || name.contains("dim") && name != "keepdims";
            is_flag && attr.default.is_some() && !is_number && !OUTPUT_TYPE_ATTRS.contains(&name)
        }
        _ => false,
    }
}

fn scalar(value: &Value) -> Option<Scalar> {
    serde_json::from_value(value.clone()).ok()
}
