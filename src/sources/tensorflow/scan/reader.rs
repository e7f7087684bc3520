//! Reads one source file: from its digest if that is sure to give the same, or else as it is.

use std::collections::BTreeSet;
use std::path::Path;

use super::compiler::{Compiler, CompilerInput};
use super::declarations::Headers;
use super::digest;
use super::expansion::Expansion;
use super::finder::FileFinder;
use super::haul::Haul;
use super::libraries::HeaderName;
use super::options::ScanOptions;
use super::printout::{Complaint, Printout};
use super::stand_ins::StandIns;
use super::survey::{Doubt, Survey};
use super::system::SystemHeaders;
use super::tree::FileId;
use super::unresolved::{Obstacle, Unresolved};
use crate::diagnostic::Result;

/// Reads the source files of one scan.
pub struct UnitReader<'a> {
    survey: &'a Survey<'a>,
    compiler: Compiler<'a>,
    system: SystemHeaders<'a>,
    scratch: &'a Path,
}

impl<'a> UnitReader<'a> {
    /// Prepares, in `scratch`, to read `sources`.
    pub fn new(
        survey: &'a Survey<'a>,
        sources: &[FileId],
        options: &'a ScanOptions,
        scratch: &'a Path,
    ) -> Result<Self> {
        let compiler = Compiler::new(options, scratch)?;
        let system = SystemHeaders::find(survey.tree, sources, &compiler)?;
        digest::write(survey, sources, &system, scratch)?;
        Ok(Self {
            survey,
            compiler,
            system,
            scratch,
        })
    }

    /// What the compiler would register from `source`.
    pub fn read(&self, source: FileId) -> Result<Haul> {
        match self.read_digest(source)? {
            Some(haul) => Ok(haul),
            None => self.read_original(source),
        }
    }

    /// `None` if the registrations depend on something that the digest leaves out.
    fn read_digest(&self, source: FileId) -> Result<Option<Haul>> {
        for word in self.survey.outside_words(source) {
            if self.system.may_define(word, &self.compiler) || word.starts_with("__has_include") {
                return Ok(None);
            }
        }
        let mut input = CompilerInput::Digest(self.scratch.join(digest::file_name(source)));
        let printout = self.compiler.expand(&mut input)?;
        if !digest::was_followed(&printout.output) {
            return Ok(None);
        }
        let haul = self.interpret(source, &input, &printout)?;
        let is_enough = !haul.unresolved.iter().any(Unresolved::may_need_headers);
        Ok(is_enough.then_some(haul))
    }

    fn read_original(&self, source: FileId) -> Result<Haul> {
        let path = self.survey.tree.files[source].path.clone();
        let stand_ins = StandIns::new(self.scratch.join(source.to_string()));
        let mut input = CompilerInput::Original(path, stand_ins);
        let printout = self.compiler.expand(&mut input)?;
        self.interpret(source, &input, &printout)
    }

    /// The registrations in `printout`, and all that may have kept others out of it.
    fn interpret(
        &self,
        source: FileId,
        input: &CompilerInput,
        printout: &Printout,
    ) -> Result<Haul> {
        let mut files = FileFinder::new(self.survey.tree);
        let expansion = Expansion::read(&printout.output);
        let headers = match input {
            CompilerInput::Digest(_) => Headers::Digested,
            CompilerInput::Original(..) => Headers::Whole,
        };
        let mut haul = Haul::read(&expansion, headers, &mut files);

        // Errors in libraries are the usual result of their missing headers.
        for Complaint { spot, text } in printout.complaints() {
            if files.is_own(spot) {
                haul.add_obstacle(
                    files.source_line(spot),
                    Obstacle::Complaint(text.to_owned()),
                );
            }
        }

        let mut missing = Vec::new();
        for (spot, header) in expansion.includes {
            if !input.lacks(&header.name) {
                continue;
            }
            if header.may_register() && files.may_include_kernels(spot) {
                let obstacle = Obstacle::MissingHeader(header.name.clone());
                haul.add_obstacle(files.source_line(spot), obstacle);
            }
            missing.push(header);
        }
        if !missing.is_empty() {
            self.set_aside_undecided(source, input, &missing, &mut haul)?;
        }
        Ok(haul)
    }

    /// Finds the `#if`s that compared a macro which one of the `missing` headers may define.
    /// They may have gone the wrong way, so the kernels in them do not count.
    fn set_aside_undecided(
        &self,
        source: FileId,
        input: &CompilerInput,
        missing: &[HeaderName],
        haul: &mut Haul,
    ) -> Result<()> {
        let doubts = self.survey.doubts(source);
        let mut macros = BTreeSet::new();
        for &name in doubts.iter().flat_map(|doubt| &doubt.undefined) {
            if missing.iter().any(|header| header.may_define(name))
                && !self.system.may_define(name, &self.compiler)
            {
                macros.insert(name);
            }
        }
        if macros.is_empty() {
            return Ok(());
        }
        let printout = self.compiler.trip_on(input, &macros)?;
        let mut files = FileFinder::new(self.survey.tree);
        for Complaint { spot, .. } in printout.complaints() {
            for Doubt {
                file, conditional, ..
            } in &doubts
            {
                if conditional.has_condition_at(spot.line) && files.id(spot) == Some(*file) {
                    let at = files.source_line(spot);
                    haul.drop_registrations(&at.file, spot.line..=*conditional.lines.end());
                    haul.add_obstacle(at, Obstacle::UndecidedCondition);
                }
            }
        }
        Ok(())
    }
}
