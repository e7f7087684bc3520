//! Calls of an op with real shapes: ONNX's own test cases, and a few for control flow.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::registry::Schema;
use crate::artifact::Name;

/// One call, for whichever version of the op it was written.
#[derive(Clone, Default, Deserialize)]
pub struct TestCase {
    pub op: Name,
    pub inputs: Vec<CaseInput>,
    /// Whether each output is asked for.
    pub outputs: Vec<bool>,
    pub attrs: BTreeMap<Name, Value>,
    /// What that version says of each of those attributes.
    pub attr_docs: BTreeMap<Name, String>,
}

/// One tensor of a call.
#[derive(Clone, Deserialize)]
pub struct CaseInput {
    /// The name and the place of the op's input. Several tensors share a variadic one.
    pub name: Name,
    pub position: usize,
    pub shape: Vec<usize>,
    /// Repeated until they fill the shape.
    pub values: Vec<Value>,
}

/// All of ONNX's test cases.
pub struct TestCases {
    by_op: HashMap<Name, Vec<TestCase>>,
    /// The strings that any case gives an attribute of this name.
    words: HashMap<Name, BTreeSet<Name>>,
}

impl TestCases {
    /// Indexes the script's answer.
    pub fn new(cases: Vec<TestCase>) -> Self {
        let mut by_op: HashMap<Name, Vec<TestCase>> = HashMap::new();
        let mut words: HashMap<Name, BTreeSet<Name>> = HashMap::new();
        for case in cases {
            for (name, value) in &case.attrs {
                words
                    .entry(name.clone())
                    .or_default()
                    .extend(value.as_str().map(Name::from));
            }
            by_op.entry(case.op.clone()).or_default().push(case);
        }
        Self { by_op, words }
    }

    /// Those for ops of this name.
    pub fn of(&self, op: &str) -> &[TestCase] {
        self.by_op.get(op).map_or(&[], Vec::as_slice)
    }

    /// The values that other ops' cases give such an attribute, and that its `doc` mentions.
    pub fn words_for(&self, attr: &str, doc: &str) -> impl Iterator<Item = &Name> {
        let words = self.words.get(attr).into_iter().flatten();
        words.filter(move |&word| doc.split(ends_word).any(|mentioned| mentioned == word))
    }
}

fn ends_word(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

/// The shapes to try for the data of an op that has no test case.
const GUESSED_SHAPES: [&[usize]; 4] = [&[2, 2], &[1, 2, 2, 2], &[1, 2, 2], &[2]];

impl TestCase {
    /// How many numbers go in.
    pub fn size(&self) -> usize {
        let shapes = self.inputs.iter().map(|input| &input.shape);
        shapes.map(|shape| shape.iter().product::<usize>()).sum()
    }

    /// Calls with ones for the required inputs. Their names say which are scalars or vectors.
    pub fn guesses(schema: &Schema) -> Vec<Self> {
        let guess = |shape: &[usize]| {
            let mut case = Self::default();
            for (position, input) in schema.inputs.iter().enumerate() {
                let name = input.name.to_lowercase();
                if name.ends_with("_scale") || name.ends_with("_zero_point") {
                    case.add(schema, position, &[], 1);
                } else if position == 0 {
                    case.add(schema, position, shape, 1);
                } else if !input.optional && schema.is_index(input) {
                    case.add(schema, position, &[], 0);
                } else if !input.optional {
                    let is_per_channel = ["gamma", "beta", "bias"].contains(&name.as_str());
                    case.add(
                        schema,
                        position,
                        if is_per_channel { &[2] } else { shape },
                        1,
                    );
                }
            }
            case
        };
        GUESSED_SHAPES.map(guess).into()
    }

    /// For an op with subgraphs, a call whose subgraphs only pass a value on. ONNX's own cases
    /// compute in theirs, and so hold for one dtype.
    pub fn of_control_flow(schema: &Schema) -> Option<Self> {
        let mut case = Self::default();
        let last = schema.inputs.len().checked_sub(1)?;
        match schema.name.as_str() {
            "If" => {
                case.add(schema, 0, &[], 1);
                for branch in ["then_branch", "else_branch"] {
                    case.attrs
                        .insert(branch.into(), json!({ "branch_giving": "V" }));
                }
            }
            "Loop" => {
                case.add(schema, 0, &[], 2);
                case.add(schema, 1, &[], 1);
                case.add(schema, 2, &[2], 1);
                case.set_body(&["tensor(int64)", "tensor(bool)", "V"], &[1, 2]);
            }
            "Scan" => {
                case.add(schema, last, &[1, 2, 2], 1);
                case.attrs.insert("num_scan_inputs".into(), json!(1));
                case.set_body(&["V"], &[0]);
            }
            "SequenceMap" => {
                case.add(schema, 0, &[2], 1);
                case.add(schema, 1, &[2], 1);
                case.set_body(&["*S", "*V"], &[0]);
            }
            _ => return None,
        }
        Some(case)
    }

    fn add(&mut self, schema: &Schema, position: usize, shape: &[usize], value: i64) {
        self.inputs.push(CaseInput {
            name: schema.inputs[position].name.clone(),
            position,
            shape: shape.to_vec(),
            values: vec![json!(value)],
        });
    }

    /// The body takes arguments of these types, and returns those at the given places.
    fn set_body(&mut self, arguments: &[&str], returned: &[usize]) {
        let body = json!({ "body_taking": arguments, "returning": returned });
        self.attrs.insert("body".into(), body);
    }
}
