//! Finds the registrations and op definitions in one preprocessed file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::declarations::{Declarations, Headers};
use super::expansion::{Expansion, Spot};
use super::finder::FileFinder;
use super::libraries::is_library_macro;
use super::markers::{KERNEL_MARKER, OP_MARKER, REGISTRAR, XLA_MARKER, is_suspect, run_time_call};
use super::names::Names;
use super::nesting::Nesting;
use super::tokens::{bracketed, is_word, split_at};
use super::unresolved::{Obstacle, Owner, Unresolved};
use super::{builder, op_def};
use crate::artifact::SourceLine;
use crate::sources::tensorflow::registry::{OpDef, Registration};

/// The most tokens in one registration or definition. Bounds the work on unbalanced brackets.
const MAX_TOKENS: usize = 20_000;

/// The keywords that may start a declaration with a parenthesis after them.
const CALL_LIKE_KEYWORDS: [&str; 8] = [
    "static_assert",
    "decltype",
    "alignas",
    "asm",
    "void",
    "int",
    "bool",
    "auto",
];

/// What was found in one file, or in all of them.
#[derive(Default)]
pub struct Haul {
    pub registrations: Vec<Registration>,
    pub definitions: Vec<LocatedDef>,
    pub unresolved: BTreeSet<Unresolved>,
}

/// An op's definition, and where it is.
pub struct LocatedDef {
    pub at: SourceLine,
    pub def: OpDef,
}

impl Haul {
    /// Reads the markers, and whatever else may register, in one preprocessed file.
    pub fn read<'a>(
        expansion: &Expansion<'a>,
        headers: Headers,
        files: &mut FileFinder<'a>,
    ) -> Self {
        let tokens = &expansion.tokens;
        let nesting = Nesting::of(tokens);
        let declarations = Declarations::of(tokens, &nesting, headers);
        let mut haul = Self::default();
        let mut statement_start = 0;
        for (index, &spot) in expansion.spots.iter().enumerate() {
            let site = Site {
                tokens: &tokens[index..tokens.len().min(index + MAX_TOKENS)],
                names: Names::new(&declarations, nesting.level_of[index]),
                is_at_top_level: nesting.is_at_top_level(index),
                starts_statement: index == statement_start,
            };
            if let Some(length) = site.statement_end() {
                statement_start = index + length;
            }
            match site.read() {
                Some(Sighting::Macro(name)) if may_register(name, spot, files) => {
                    let obstacle = Obstacle::UndefinedMacro(name.into());
                    haul.add_obstacle(files.source_line(spot), obstacle);
                }
                Some(Sighting::Kernel(mut registration)) => {
                    registration.location = Some(files.source_line(spot));
                    haul.registrations.push(registration);
                }
                Some(Sighting::Op(def)) => {
                    let at = files.source_line(spot);
                    haul.definitions.push(LocatedDef { at, def });
                }
                Some(Sighting::Unresolved(obstacle, owner)) => {
                    let at = files.source_line(spot);
                    haul.unresolved.insert(Unresolved {
                        at,
                        obstacle,
                        owner,
                    });
                }
                Some(Sighting::Macro(_)) | None => {}
            }
        }
        haul
    }

    /// Notes something unresolved that belongs to no op or device in particular.
    pub fn add_obstacle(&mut self, at: SourceLine, obstacle: Obstacle) {
        let owner = Owner::default();
        self.unresolved.insert(Unresolved {
            at,
            obstacle,
            owner,
        });
    }

    /// Forgets the registrations on some lines of a file.
    pub fn drop_registrations(&mut self, file: &str, lines: RangeInclusive<u32>) {
        self.registrations.retain(|registration| {
            let at = registration.location.as_ref();
            !at.is_some_and(|at| at.file == file && lines.contains(&at.line))
        });
    }

    /// Joins the files' hauls. A header that several of them include counts once.
    pub fn join(hauls: Vec<Self>) -> Self {
        let mut all = Self::default();
        let mut seen = BTreeSet::new();
        for mut haul in hauls {
            haul.registrations.retain(|each| !seen.contains(each));
            seen.extend(haul.registrations.iter().cloned());
            all.registrations.extend(haul.registrations);
            all.definitions.extend(haul.definitions);
            all.unresolved.extend(haul.unresolved);
        }
        all
    }
}

/// Whether a macro that was not expanded may stand for registrations. TensorFlow's own sources
/// use many of other libraries, so there its name has to say so.
fn may_register<'a>(name: &str, spot: Spot<'a>, files: &mut FileFinder<'a>) -> bool {
    files.may_include_kernels(spot) || (is_suspect(name) && files.is_own(spot))
}

/// What starts at one token.
enum Sighting<'a> {
    Kernel(Registration),
    Op(OpDef),
    /// A macro that was not expanded.
    Macro(&'a str),
    Unresolved(Obstacle, Owner),
}

/// One token, with those after it.
struct Site<'a> {
    tokens: &'a [&'a str],
    names: Names<'a>,
    is_at_top_level: bool,
    starts_statement: bool,
}

impl<'a> Site<'a> {
    fn read(&self) -> Option<Sighting<'a>> {
        match self.tokens {
            [KERNEL_MARKER, "(", ..] => Some(self.kernel()),
            [OP_MARKER, "(", ..] => Some(self.op()),
            [XLA_MARKER, "(", ..] => {
                let owner = builder::owner(self.arguments(), self.names);
                Some(Sighting::Unresolved(Obstacle::Xla, owner))
            }
            [name, "(" | ";", ..] if is_suspect(name) => Some(Sighting::Macro(name)),
            [name, "(", ..] if self.is_stray_call() => Some(Sighting::Macro(name)),
            _ => self.run_time_call(),
        }
    }

    /// The number of tokens up to the next statement, if one ends here.
    fn statement_end(&self) -> Option<usize> {
        match self.tokens[0] {
            ";" | "{" | "}" => Some(1),
            // These macros need no semicolon.
            KERNEL_MARKER | XLA_MARKER => Some(self.arguments().len() + 3),
            _ => None,
        }
    }

    /// What the parentheses after the first token hold.
    fn arguments(&self) -> &'a [&'a str] {
        bracketed(&self.tokens[1..]).map_or(&[], |group| group.inside)
    }

    fn kernel(&self) -> Sighting<'a> {
        let arguments = self.arguments();
        // The macro declares a static variable, which a function sets up only when it runs.
        let obstacle = if self.is_at_top_level {
            match builder::registration(arguments, self.names) {
                Ok(registration) => return Sighting::Kernel(registration),
                Err(part) => Obstacle::KernelPart(part),
            }
        } else {
            Obstacle::InFunction
        };
        Sighting::Unresolved(obstacle, builder::owner(arguments, self.names))
    }

    fn op(&self) -> Sighting<'a> {
        match op_def::op_def(&self.tokens[1..], self.names) {
            Ok(def) => Sighting::Op(def),
            Err(part) => Sighting::Unresolved(Obstacle::DefinitionPart(part), Owner::default()),
        }
    }

    /// Outside functions and classes, only a macro can start a statement as a call does.
    fn is_stray_call(&self) -> bool {
        let name = self.tokens[0];
        let is_call = self.is_at_top_level
            && self.starts_statement
            && is_word(name)
            && !CALL_LIKE_KEYWORDS.contains(&name)
            && !is_library_macro(name);
        // One with a body after it, as `TEST(a, b) {...}` has, defines a function.
        is_call && bracketed(&self.tokens[1..]).is_some_and(|call| !call.after.starts_with(&["{"]))
    }

    fn run_time_call(&self) -> Option<Sighting<'a>> {
        let arguments = bracketed(run_time_call(self.tokens)?)?.inside;
        let function = self.tokens[0];
        let owner = match split_at(arguments, ",")[..] {
            _ if function == REGISTRAR => builder::owner(arguments, self.names),
            [op, device, ..] => Owner {
                op: self.names.string(op),
                device: self.names.string(device),
            },
            _ => Owner::default(),
        };
        Some(Sighting::Unresolved(
            Obstacle::RunTimeCall(function.into()),
            owner,
        ))
    }
}
