//! Sets of dtypes in words: by name, by family, or as "any type" with exceptions.

use smallvec::smallvec;

use super::document::{Block, Line, Span, code, text};
use crate::artifact::family::element_of;
use crate::catalog::{DtypeSet, Dtypes, Shelf};
use crate::lookup::Axis;

/// In an op's table, a list of up to so many names reads better than families do.
const SHORT: usize = 5;

/// How a list may be shortened.
#[derive(Clone, Copy)]
pub struct Wording {
    /// All that the list could have, if that is every dtype of the framework.
    pub any: Option<DtypeSet>,
    /// The longest list that gets no families.
    pub longest_plain: usize,
    /// The dtypes beyond so many terms are only counted.
    pub most_terms: usize,
}

/// One dtype or one family on a shelf.
struct Term {
    family: Option<&'static str>,
    dtypes: DtypeSet,
}

impl Wording {
    /// For a param's dtypes, which must all be said.
    pub fn exact(axis: &Axis) -> Self {
        Self {
            any: axis.any.then_some(axis.dtypes),
            longest_plain: SHORT,
            most_terms: usize::MAX,
        }
    }

    /// `set` in words.
    pub fn of<'a>(self, set: DtypeSet, dtypes: &Dtypes) -> Line<'a> {
        let mut phrase = Phrase::default();
        match self.any.map(|all| all - set) {
            Some(excluded) if excluded.is_empty() => phrase.words.push_str("any type"),
            Some(excluded) if self.is_shorter_as_exceptions(set, excluded, dtypes) => {
                phrase.words.push_str("any except ");
                self.add_list(&mut phrase, excluded, dtypes);
            }
            _ => self.add_list(&mut phrase, set, dtypes),
        }
        phrase.finish()
    }

    /// A list of exceptions must be brief, since it cannot be cut short.
    fn is_shorter_as_exceptions(self, set: DtypeSet, excluded: DtypeSet, dtypes: &Dtypes) -> bool {
        excluded.len() * 2 < set.len() && self.term_count(excluded, dtypes) <= self.most_terms / 2
    }

    /// How many terms `set` takes.
    pub fn term_count(self, set: DtypeSet, dtypes: &Dtypes) -> usize {
        let shelves = dtypes.shelves.iter();
        shelves.map(|shelf| self.terms(set, shelf).len()).sum()
    }

    fn terms(self, set: DtypeSet, shelf: &Shelf) -> Vec<Term> {
        let mut left = set & shelf.dtypes;
        let mut terms = Vec::with_capacity(left.len());
        for family in &shelf.families {
            if set.len() > self.longest_plain && left.includes(family.members) {
                left = left - family.members;
                terms.push(Term {
                    family: Some(family.name),
                    dtypes: family.members,
                });
            }
        }
        terms.extend(left.indices().map(|index| Term {
            family: None,
            dtypes: DtypeSet::single(index),
        }));
        terms.sort_by_key(|term| term.dtypes.first());
        terms
    }

    fn add_list(self, phrase: &mut Phrase, set: DtypeSet, dtypes: &Dtypes) {
        let (mut room, mut unsaid) = (self.most_terms, set);
        for shelf in &dtypes.shelves {
            let mut terms = self.terms(set, shelf);
            // "+1" is no shorter than the last name.
            if terms.len() > room
                && (unsaid - terms[..room].iter().map(|it| it.dtypes).collect()).len() > 1
            {
                terms.truncate(room);
            }
            room = room.saturating_sub(terms.len());
            for (index, term) in terms.iter().enumerate() {
                phrase.words.push_str(if unsaid == set { "" } else { ", " });
                phrase
                    .words
                    .push_str(if index == 0 { &shelf.container } else { "" });
                phrase.add(term, dtypes);
                unsaid = unsaid - term.dtypes;
            }
            let brackets = shelf.container.matches('(').filter(|_| !terms.is_empty());
            phrase.words.extend(brackets.map(|_| ')'));
        }
        if !unsaid.is_empty() {
            phrase.words.push_str(&format!(" +{}", unsaid.len()));
        }
    }
}

/// A line in the making, whose plain words are gathered into few spans.
#[derive(Default)]
struct Phrase<'a> {
    line: Line<'a>,
    words: String,
}

impl<'a> Phrase<'a> {
    fn add(&mut self, term: &Term, dtypes: &Dtypes) {
        match term.family {
            Some(name) => {
                self.end_words();
                self.line.push(Span::Family(name));
            }
            None => self
                .words
                .extend(dtypes.names(term.dtypes).map(|it| element_of(it))),
        }
    }

    fn end_words(&mut self) {
        if !self.words.is_empty() {
            self.line.push(text(std::mem::take(&mut self.words)));
        }
    }

    fn finish(mut self) -> Line<'a> {
        self.end_words();
        self.line
    }
}

/// Some of a param's dtypes, exactly.
pub fn of_param<'a>(set: DtypeSet, axis: &Axis, dtypes: &Dtypes) -> Line<'a> {
    Wording::exact(axis).of(set, dtypes)
}

/// Like [`of_param`], and says so if the param is a list.
pub fn param_values<'a>(set: DtypeSet, axis: &Axis, dtypes: &Dtypes) -> Line<'a> {
    let mut line = Line::from_iter(axis.list.then(|| text("a list of ")));
    line.extend(of_param(set, axis, dtypes));
    line
}

/// "`T`: float32; `Tidx`: int32" for the params that `region` narrows, or "all dtypes".
pub fn region<'a>(region: &[DtypeSet], axes: &[Axis<'a>], dtypes: &Dtypes) -> Line<'a> {
    let narrowed = axes
        .iter()
        .zip(region)
        .filter(|(axis, set)| axis.dtypes != **set);
    by_param(narrowed.map(|(axis, &set)| (axis.name, of_param(set, axis, dtypes))))
}

/// Like [`region`], where the set of a list param is one list of those dtypes together.
pub fn mixed_region<'a>(region: &[DtypeSet], axes: &[Axis<'a>], dtypes: &Dtypes) -> Line<'a> {
    let mut params = Vec::new();
    for (axis, &set) in axes.iter().zip(region) {
        if axis.list && set.is_empty() {
            params.push((axis.name, smallvec![text("the empty list")]));
        } else if axis.list {
            let example = format!("lists such as [{}]", names(set, dtypes));
            params.push((axis.name, smallvec![text(example)]));
        } else if axis.dtypes != set {
            params.push((axis.name, of_param(set, axis, dtypes)));
        }
    }
    by_param(params)
}

fn by_param<'a>(params: impl IntoIterator<Item = (&'a str, Line<'a>)>) -> Line<'a> {
    let mut line = Line::new();
    for (name, values) in params {
        if !line.is_empty() {
            line.push(text("; "));
        }
        line.extend([code(name), text(": ")]);
        line.extend(values);
    }
    if line.is_empty() {
        line.push(text("all dtypes"));
    }
    line
}

fn names(set: DtypeSet, dtypes: &Dtypes) -> String {
    let names: Vec<&str> = dtypes.names(set).map(|name| name.as_str()).collect();
    names.join(", ")
}

/// Spells out each family that `blocks` name.
pub fn legend<'a>(blocks: &[Block], dtypes: &Dtypes) -> Option<Block<'a>> {
    let mut used = Vec::new();
    for line in blocks.iter().flat_map(Block::lines) {
        collect_families(line, &mut used);
    }
    let mut line = Line::new();
    for family in &dtypes.shelves[0].families {
        if used.contains(&family.name) {
            let members = format!(": {}. ", names(family.members, dtypes));
            line.extend([Span::Family(family.name), text(members)]);
        }
    }
    (!line.is_empty()).then_some(Block::Aside(line))
}

fn collect_families(spans: &[Span], used: &mut Vec<&'static str>) {
    for span in spans {
        match span {
            Span::Family(name) if !used.contains(name) => used.push(name),
            Span::Detail(inner) => collect_families(inner, used),
            _ => {}
        }
    }
}
