//! Warnings about programs that the machine would accept. Each keeps quiet when it cannot be sure.

use std::collections::HashSet;
use std::ops::Range;

use tsdev_model::charset::{self, FIRST_UDG, LAST_UDG};
use tsdev_model::{
    Diagnostic, Diagnostics, Model, Routine, SPECTRUM_48, Sources, Span, Warning, token,
};

use super::compile::Analysed;
use super::explain::{foreign_keyword, replacement};
use super::{Options, reachability};
use crate::grammar::{Action, Kind, Payload, Step};
use crate::notation::{Keywords, Notation};

/// A file that a program could load from its tape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TapeFile {
    /// Without padding.
    pub name: Vec<u8>,
    pub is_program: bool,
}

/// What the lints need to know about the rest of the project.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// How many UDGs the sheets define, if there are sheets.
    pub udgs: Option<usize>,
    pub tape: Vec<TapeFile>,
    /// Another program loads this one, and may give it variables and lines.
    pub is_part: bool,
}

struct Lints<'a> {
    lines: &'a [Analysed],
    model: &'a Model,
    notation: Notation,
    surroundings: &'a Surroundings,
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
}

pub(super) fn run(
    lines: &[Analysed],
    Options { model, notation, .. }: Options,
    surroundings: &Surroundings,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) {
    let mut lints = Lints { lines, model, notation, surroundings, sources, diagnostics };
    let is_whole = !surroundings.is_part
        && !lints.any(|action| matches!(action, Action::Tape(token::MERGE, _)));
    if is_whole {
        lints.unassigned_variables();
        lints.missing_lines();
        lints.next_without_for();
        lints.diagnostics.extend(reachability::unreachable_lines(lines));
    }
    lints.strings();
    lints.rom_calls();
    lints.missing_blocks();
}

/// The warning for a call to `address`, if that is where a Spectrum has a routine and this model
/// has it elsewhere. `prefix` goes before a symbol in the caller's language.
pub fn spectrum_address_warning(
    address: u16,
    model: &Model,
    prefix: &str,
    span: Span,
) -> Option<Diagnostic> {
    let has_it_elsewhere = Routine::at(address, model).is_none() && !model.dialect.is_zx81();
    let routine = Routine::at(address, &SPECTRUM_48).filter(|_| has_it_elsewhere)?;
    let (name, here) = (routine.name(), routine.address(model));
    let message = format!(
        "{address} (${address:04X}) is {name} in the Spectrum's ROM, but not in the {}'s",
        model.title
    );
    let hint =
        format!("write `{prefix}{name}`, which follows the model; here it is {here} (${here:04X})");
    Some(Diagnostic::warning(Warning::SpectrumRomAddress, message).at(span).hint(hint))
}

impl<'a> Lints<'a> {
    /// Each step with its line and the steps before it in that line.
    fn steps(&self) -> impl Iterator<Item = (&'a Analysed, &'a [Step], &'a Step)> + use<'a> {
        self.lines.iter().flat_map(|line| {
            let steps = &line.checked.steps;
            steps.iter().enumerate().map(move |(at, step)| (line, &steps[..at], step))
        })
    }

    fn any(&self, wanted: impl Fn(Action) -> bool) -> bool {
        self.steps().any(|(_, _, step)| wanted(step.action))
    }

    fn warn(
        &mut self,
        warning: Warning,
        line: &Analysed,
        bytes: &Range<usize>,
        message: String,
        hint: String,
    ) {
        self.diagnostics
            .push(Diagnostic::warning(warning, message).at(line.span(bytes)).hint(hint));
    }

    /// The unread part of lines with errors, which may hold anything.
    fn unread(&self) -> Vec<String> {
        let rest =
            |line: &Analysed| Some(line.codes.get(line.checked.error?.at..)?.to_ascii_lowercase());
        self.lines
            .iter()
            .filter_map(rest)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .collect()
    }

    fn unassigned_variables(&mut self) {
        let mut known: HashSet<(String, Kind)> = HashSet::new();
        for (line, _, step) in self.steps() {
            if let Action::FindTarget(name)
            | Action::BeginDim(name)
            | Action::Tape(_, Payload::Array(name)) = step.action
            {
                known.insert((line.name(step), name.kind));
            }
        }
        let (assigned, unread) = (known.clone(), self.unread());
        for line in self.lines {
            for statement in &line.checked.statements {
                let steps = &line.checked.steps[statement.steps.clone()];
                let is_heading = |step: &&Step| {
                    matches!(step.action, Action::DefineFunction(_) | Action::Parameter(_))
                };
                let parameters: Vec<&Step> = steps.iter().take_while(is_heading).collect();
                for step in steps {
                    let Action::Find(name) = step.action else { continue };
                    let text = line.name(step);
                    let is_parameter =
                        parameters.iter().any(|other| other.action == Action::Parameter(name));
                    let is_cut_short =
                        line.checked.error.is_some_and(|error| error.at <= step.text.end);
                    if is_parameter
                        || is_cut_short
                        || !known.insert((text.clone(), name.kind))
                        || unread.iter().any(|rest| rest.contains(&format!("{text}=")))
                    {
                        continue;
                    }
                    let finding = self
                        .inverse_letters(line, step)
                        .unwrap_or_else(|| self.never_assigned(&text, name.kind, &assigned));
                    self.diagnostics.push(finding.at(line.span(&step.text)));
                }
            }
        }
    }

    /// zmakebas writes the ZX81's inverse letters in lower case. Among keywords in capitals, those
    /// that name no variable must be such letters, which the editor refuses.
    fn inverse_letters(&self, line: &Analysed, step: &Step) -> Option<Diagnostic> {
        let source = &self.sources.file(line.body.file).text;
        let is_lower = |span: Span| source[span.range()].starts_with(char::is_lowercase);
        let has_inverses = self.model.dialect.is_zx81() && self.notation == Notation::Zmakebas;
        (has_inverses && is_lower(line.span(&step.text)) && !is_lower(line.body)).then(|| {
            Diagnostic::error(format!("there is no variable `{}`", line.name(step)))
                .hint("assign it with LET, or put it in quotes if inverse letters are meant")
        })
    }

    fn never_assigned(
        &self,
        name: &str,
        kind: Kind,
        assigned: &HashSet<(String, Kind)>,
    ) -> Diagnostic {
        let keyword = foreign_keyword(name.as_bytes(), self.model)
            .filter(|found| found.0.len() == name.trim_end_matches(char::is_numeric).len());
        if let Some((spelling, other)) = keyword {
            let message = format!(
                "{spelling} is a keyword of the {}, not of the {}",
                other.title, self.model.title
            );
            let warning = Diagnostic::warning(Warning::OtherModelKeyword, message)
                .hint("here it is a variable that is never assigned");
            return replacement(spelling, self.model).into_iter().fold(warning, Diagnostic::hint);
        }
        let (message, hint) = match kind {
            Kind::NumberArray => (format!("the array `{name}` is never made"), "make it with DIM"),
            _ => (
                format!("`{name}` is never assigned"),
                "reading it stops the program with report 2",
            ),
        };
        let similar = assigned
            .iter()
            .filter(|other| other.1 == kind && name.len() > 3)
            .map(|other| other.0.as_str());
        Diagnostic::warning(Warning::UnassignedVariable, message)
            .suggest(name, similar)
            .or_hint(hint)
    }

    fn missing_lines(&mut self) {
        for line in self.lines {
            for reference in line.line_references() {
                let Some((number, digits)) = reference.literal else { continue };
                let next = self.lines.partition_point(|line| line.number < number);
                let landing = self.lines.get(next).map(|line| line.number);
                let is_label = self.sources.file(line.body.file).text[line.span(&digits).range()]
                    .starts_with('@');
                let hint = match (reference.keyword, landing) {
                    _ if landing == Some(number) || is_label => continue,
                    (token::ON_ERR, _) => "an error will hang the machine".to_owned(),
                    // These are often given a round number, or 0 or 1 for the start.
                    (token::RESTORE | token::LIST, _) => continue,
                    _ if next == 0 && number <= 1 => continue,
                    (_, Some(landing)) => format!("the machine goes on at line {landing}"),
                    (_, None) => "that is past the last line, so the program ends".to_owned(),
                };
                self.warn(
                    Warning::MissingLine,
                    line,
                    &digits,
                    format!("there is no line {number}"),
                    hint,
                );
            }
        }
    }

    fn next_without_for(&mut self) {
        let letter_after_for = |line: &'a Analysed| {
            let pairs = line.codes.array_windows().filter(|[keyword, _]| *keyword == token::FOR);
            pairs.map(|[_, letter]| letter.to_ascii_lowercase())
        };
        let looped: HashSet<u8> = self.lines.iter().flat_map(letter_after_for).collect();
        for (line, _, step) in self.steps() {
            if matches!(step.action, Action::Next(name) if !looped.contains(&name.letter)) {
                let message = format!("there is no FOR {}", line.name(step));
                let hint = "this NEXT stops the program with report 1 or 2".to_owned();
                self.warn(Warning::NextWithoutFor, line, &step.text, message, hint);
            }
        }
    }

    fn strings(&mut self) {
        // A program that asks where a UDG is, or loads bytes, may define its own.
        let defines_udgs = self.any(|action| {
            matches!(action, Action::UsrOfString | Action::Tape(token::LOAD, Payload::Code(_)))
        });
        let udgs = self.surroundings.udgs.filter(|_| !defines_udgs).unwrap_or(Model::UDG_COUNT);
        let (keywords, mut reported) = (Keywords::new(self.model.dialect, true), HashSet::new());
        for (line, before, step) in self.steps() {
            if let (
                Action::Function(token::VAL | token::VAL_STRING),
                Some(Step { action: Action::Text, text }),
            ) = (step.action, before.last())
            {
                self.keyword_in_val(line, text, &keywords);
            }
            let source = &self.sources.file(line.body.file).text;
            let has_udgs = !self.model.dialect.is_zx81();
            for at in step.text.clone().filter(|_| step.action == Action::Text && has_udgs) {
                let (code, place) = (line.codes[at], at..at + 1);
                let written = &source[line.typed.origins[at].clone()];
                if (FIRST_UDG..=LAST_UDG).contains(&code)
                    && usize::from(code - FIRST_UDG) >= udgs
                    && !written.starts_with("\\{")
                    && reported.insert(code)
                {
                    let letter = charset::udg_letter(code);
                    let hint = format!("it shows as a capital {}", letter.to_ascii_uppercase());
                    self.warn(
                        Warning::UndefinedUdg,
                        line,
                        &place,
                        format!("no sheet defines the UDG \\{letter}"),
                        hint,
                    );
                } else if let ("|" | "~", Some(keyword)) =
                    (written, token::spelling(code, self.model.dialect))
                {
                    let message =
                        format!("the {} prints `{written}` as {keyword}", self.model.title);
                    let hint =
                        format!("draw it as a UDG, or write `\\{{{keyword}}}` if that is meant");
                    self.warn(Warning::KeywordCharacter, line, &place, message, hint);
                }
            }
        }
    }

    fn keyword_in_val(&mut self, line: &Analysed, literal: &Range<usize>, keywords: &Keywords) {
        let (bytes, mut quotes) = (&line.codes[..literal.end], 0);
        for at in literal.start + 1..literal.end {
            quotes += usize::from(bytes[at] == b'"');
            // Two quotes here open or close a string inside the string.
            if quotes % 4 != 0
                || (bytes[at - 1].is_ascii_alphabetic() && bytes[at].is_ascii_alphabetic())
            {
                continue;
            }
            if let Some((code, length)) = keywords.at_start_of(&bytes[at..]) {
                let keyword = token::spelling(code, self.model.dialect).unwrap_or_default();
                let message = format!(
                    "inside a string, `{keyword}` is only characters, which VAL cannot read as a keyword"
                );
                let hint = format!("write `\\{{{keyword}}}`");
                return self.warn(Warning::KeywordInVal, line, &(at..at + length), message, hint);
            }
        }
    }

    fn rom_calls(&mut self) {
        for (line, before, _) in
            self.steps().filter(|(_, _, step)| step.action == Action::Function(token::USR))
        {
            if let Some((address, digits)) = line.last_literal(before) {
                self.diagnostics.extend(spectrum_address_warning(
                    address,
                    self.model,
                    "@",
                    line.span(&digits),
                ));
            }
        }
    }

    fn missing_blocks(&mut self) {
        let mut wanted = None;
        for (line, before, step) in self.steps() {
            match step.action {
                Action::CheckFileName(_) => {
                    wanted = before.last().filter(|name| name.action == Action::Text)
                }
                Action::Tape(token::LOAD | token::MERGE, payload) if let Some(literal) = wanted => {
                    let name = &line.codes[literal.text.start + 1..literal.text.end - 1];
                    let name = name[..name.len().min(10)].trim_ascii_end();
                    let is_program = matches!(payload, Payload::Program { .. });
                    let fits = |file: &TapeFile| {
                        file.is_program == is_program && (name.is_empty() || file.name == name)
                    };
                    // Arrays are saved by programs, never built.
                    if matches!(payload, Payload::Array(_))
                        || self.surroundings.tape.iter().any(fits)
                        || self.saves(name)
                    {
                        continue;
                    }
                    let message = "the tape has no block for this to load".to_owned();
                    let hint = "the machine will wait for another tape; add a [[part]] to tsdev.toml to put one on".to_owned();
                    self.warn(Warning::MissingBlock, line, &literal.text, message, hint);
                }
                _ => {}
            }
        }
    }

    /// Whether the program saves a file that loading `name` could find.
    fn saves(&self, name: &[u8]) -> bool {
        self.steps().filter(|(_, _, step)| step.action == Action::CheckFileName(token::SAVE)).any(
            |(line, before, _)| {
                let literal = before.last().filter(|last| last.action == Action::Text);
                literal.is_none_or(|literal| line.codes[literal.text.start + 1..].starts_with(name))
            },
        )
    }
}
