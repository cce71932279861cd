//! Warnings about programs that the machine would accept. Each keeps quiet when it cannot be sure.

use std::collections::BTreeSet;
use std::ops::Range;

use tsdev_model::charset::{self, FIRST_UDG};
use tsdev_model::{
    Diagnostic, Diagnostics, Model, Routine, SPECTRUM_48, Sources, Span, Warning, token,
};

use super::{Options, keyboard_port, reachability};
use crate::Analysis;
use crate::analysis::{AnalysedLine, VariableName};
use crate::grammar::{Action, Kind, Payload, Step};
use crate::notation::{Keywords, NameUsage, NameUse, Notation};

const LONGEST_FILE_NAME: usize = 10;

/// A file that a program could load from its tape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TapeFile {
    /// Without padding.
    pub name: Vec<u8>,
    pub is_program: bool,
}

/// What the lints need to know about the rest of the project.
#[derive(Clone, Debug, Default)]
pub struct LintContext {
    /// How many UDGs the sheets define, if there are sheets.
    pub udgs: Option<usize>,
    pub tape: Vec<TapeFile>,
    /// Another program loads this one, and may give it variables and lines.
    pub is_part: bool,
    /// RAMTOP as the program starts, if that is known.
    pub ramtop: Option<u16>,
}

/// A step, with its line and the steps before it in that line.
type StepInLine<'a> = (&'a AnalysedLine, &'a [Step], &'a Step);

pub(super) struct Lints<'a> {
    pub analysis: &'a Analysis,
    /// The few steps that the lints in this file look for.
    notable: Vec<StepInLine<'a>>,
    pub model: &'a Model,
    pub notation: Notation,
    pub lint_context: &'a LintContext,
    pub sources: &'a Sources,
    pub diagnostics: &'a mut Diagnostics,
}

pub(super) fn run(
    analysis: &Analysis,
    Options { model, notation, .. }: Options,
    lint_context: &LintContext,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) {
    let mut notable = Vec::new();
    for line in &analysis.lines {
        let steps = &line.steps;
        for (at, step) in steps.iter().enumerate() {
            use Action::{CheckFileName, Function, Next, Tape, Text, UsrOfString};
            if let Text | Next(_) | Function(token::USR) | UsrOfString | CheckFileName(_)
            | Tape(..) = step.action
            {
                notable.push((line, &steps[..at], step));
            }
        }
    }
    let mut lints =
        Lints { analysis, notable, model, notation, lint_context, sources, diagnostics };
    let is_whole = !lint_context.is_part
        && !lints.any(|action| matches!(action, Action::Tape(token::MERGE, _)));
    if is_whole {
        lints.unassigned_variables();
        lints.undefined_functions();
        lints.missing_lines();
        lints.next_without_for();
        lints.diagnostics.extend(reachability::unreachable_lines(analysis));
    }
    lints.strings();
    lints.labels_in_strings();
    lints.names_in_strings();
    lints.rom_calls();
    lints.diagnostics.extend(keyboard_port::whole_bytes(analysis));
    lints.missing_blocks();
    if model.dialect.keywords_of_128 {
        lints.traps_of_128_basic();
    }
}

/// The warning for a call to `address`, if that is where a Spectrum has a routine and this model
/// has it elsewhere. `prefix` goes before a symbol in the caller's language.
pub fn spectrum_address_warning(
    address: u16,
    model: &Model,
    prefix: &str,
    span: Option<Span>,
) -> Option<Diagnostic> {
    let has_it_elsewhere = Routine::at(address, model).is_none() && Routine::are_in(model);
    let routine = Routine::at(address, &SPECTRUM_48).filter(|_| has_it_elsewhere)?;
    let name = routine.name();
    let here = routine.address(model);
    let message = format!(
        "{address} (${address:04X}) is {name} in the Spectrum's ROM, but not in the {}'s",
        model.title
    );
    let hint =
        format!("write `{prefix}{name}`, which follows the model; here it is {here} (${here:04X})");
    Some(Diagnostic::warning(Warning::SpectrumRomAddress, message).at(span).hint(hint))
}

impl<'a> Lints<'a> {
    fn steps(&self, wanted: impl Fn(Action) -> bool) -> Vec<StepInLine<'a>> {
        self.notable.iter().copied().filter(|(.., step)| wanted(step.action)).collect()
    }

    fn any(&self, wanted: impl Fn(Action) -> bool) -> bool {
        !self.steps(wanted).is_empty()
    }

    fn warn(
        &mut self,
        warning: Warning,
        line: &AnalysedLine,
        bytes: &Range<usize>,
        message: String,
        hint: String,
    ) {
        self.diagnostics
            .push(Diagnostic::warning(warning, message).at(line.span(bytes)).hint(hint));
    }

    /// The source of some of a line's text.
    pub fn written(&self, line: &AnalysedLine, text: &Range<usize>) -> &'a str {
        line.span(text).map_or("", |span| &self.sources.file(span.file).text[span.range()])
    }

    fn missing_lines(&mut self) {
        let analysis = self.analysis;
        for statement in analysis.statements.iter().filter(|it| !it.provenance.has_chosen_target())
        {
            let Some(reference) = analysis.line_reference(statement) else { continue };
            let Some((number, digits)) = reference.literal else { continue };
            let line = analysis.line_of(statement);
            let next = analysis.line_at_or_after(number);
            let reached = analysis.lines.get(next).map(|line| line.number);
            let is_label = || line.names.iter().any(|name| name.text.start == digits.start);
            let hint = match (reference.keyword, reached) {
                _ if reached == Some(number) || is_label() => continue,
                (token::ON_ERR, _) => "an error will hang the machine".to_owned(),
                // These are often given a round number, or 0 or 1 for the start.
                (token::RESTORE | token::LIST, _) => continue,
                _ if next == 0 && number <= 1 => continue,
                (_, Some(reached)) => format!("the machine goes on at line {reached}"),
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

    fn next_without_for(&mut self) {
        // The codes are searched, since a line with an error may have a FOR after that.
        let mut is_looped = [false; 256];
        for line in &self.analysis.lines {
            for [_, letter] in line.codes.array_windows().filter(|pair| pair[0] == token::FOR) {
                is_looped[usize::from(letter.to_ascii_lowercase())] = true;
            }
        }
        let is_stray =
            |action| matches!(action, Action::Next(name) if !is_looped[usize::from(name.letter)]);
        for (line, _, step) in self.steps(is_stray).into_iter().take(Diagnostics::LIMIT) {
            let name = VariableName { text: line.name(step), kind: Kind::Number };
            let message = format!("there is no FOR {}", self.analysis.written_name(&name));
            let hint = "this NEXT stops the program with report 1 or 2".to_owned();
            self.warn(Warning::NextWithoutFor, line, &step.text, message, hint);
        }
    }

    fn strings(&mut self) {
        // A program that asks where a UDG is, or loads bytes, may define its own.
        let defines_udgs = |action| {
            matches!(action, Action::UsrOfString | Action::Tape(token::LOAD, Payload::Code(_)))
        };
        let udgs = self.lint_context.udgs.filter(|_| !self.any(defines_udgs));
        let keywords = Keywords::new(self.model.dialect, true);
        let mut reported = BTreeSet::new();
        for (line, before, step) in self.steps(|action| matches!(action, Action::Text)) {
            let next = line.steps.get(before.len() + 1).map(|next| next.action);
            if matches!(next, Some(Action::Function(token::VAL | token::VAL_STRING))) {
                self.keyword_in_val(line, &step.text, &keywords);
            }
            // These begin with the codes that the TS2068 takes for keywords.
            let is_special = |at: &usize| line.codes[*at] > b'{' && self.model.dialect.has_udgs;
            for at in step.text.clone().filter(is_special).collect::<Vec<usize>>() {
                self.character(line, at, udgs.unwrap_or(Model::UDG_COUNT), &mut reported);
            }
        }
    }

    /// A label in a string becomes its line's number, which is of use only to VAL.
    fn labels_in_strings(&mut self) {
        let reads_strings = |line: &AnalysedLine| {
            let mut pairs = line.steps.array_windows();
            pairs.any(|[operand, step]| {
                step.action == Action::Function(token::VAL) && operand.action != Action::Text
            })
        };
        let mut may_be_read = None;
        for (line, before, step) in self.steps(|action| matches!(action, Action::Text)) {
            let is_inside = |name: &&NameUse| {
                name.usage == NameUsage::Digits && step.text.contains(&name.text.start)
            };
            let first = line.names.partition_point(|name| name.text.start < step.text.start);
            let names = line.names[first..].iter().take_while(|it| it.text.start < step.text.end);
            for name in names.filter(is_inside) {
                let next = line.steps.get(before.len() + 1).map(|next| next.action);
                let is_text = matches!(next, Some(Action::PrintValue(_)))
                    || line.codes[name.text.start - 1].is_ascii_alphabetic();
                let lines = &self.analysis.lines;
                if is_text || !*may_be_read.get_or_insert_with(|| lines.iter().any(reads_strings)) {
                    let message = format!(
                        "`@{}` becomes a line number here, though no VAL can use this string",
                        name.name
                    );
                    let hint = "write `\\@` for a plain at sign".to_owned();
                    self.warn(Warning::LabelInString, line, &name.text, message, hint);
                }
            }
        }
    }

    /// Checks a character of a string. Each UDG is `reported` only once.
    fn character(
        &mut self,
        line: &AnalysedLine,
        at: usize,
        udgs: usize,
        reported: &mut BTreeSet<u8>,
    ) {
        let code = line.codes[at];
        let place = at..at + 1;
        let written = self.written(line, &place);
        if charset::udg_codes(self.model.dialect).contains(&code)
            && usize::from(code - FIRST_UDG) >= udgs
            && !written.starts_with("\\{")
            && reported.insert(code)
        {
            let letter = charset::udg_letter(code);
            let message = format!("no sheet defines the UDG \\{letter}");
            let hint = format!("it shows as a capital {}", letter.to_ascii_uppercase());
            self.warn(Warning::UndefinedUdg, line, &place, message, hint);
        } else if let ("|" | "~", Some(keyword)) =
            (written, token::spelling(code, self.model.dialect))
        {
            let message = format!("the {} prints `{written}` as {keyword}", self.model.title);
            let hint = format!("draw it as a UDG, or write `\\{{{keyword}}}` if that is meant");
            self.warn(Warning::KeywordCharacter, line, &place, message, hint);
        }
    }

    fn keyword_in_val(&mut self, line: &AnalysedLine, literal: &Range<usize>, keywords: &Keywords) {
        let bytes = &line.codes[..literal.end];
        let mut quotes = 0;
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
        for (line, before, _) in self.steps(|action| matches!(action, Action::Function(token::USR)))
        {
            if let Some((address, digits)) = line.last_literal(before)
                && let Some(warning) =
                    spectrum_address_warning(address, self.model, "@", line.span(&digits))
            {
                self.diagnostics.push(warning);
            }
        }
    }

    fn missing_blocks(&mut self) {
        let mut steps = self.steps(|it| matches!(it, Action::CheckFileName(_) | Action::Tape(..)));
        // The RAM disk's files are no blocks.
        steps.retain(|(line, _, step)| {
            let mut statements = self.analysis.statements_of(line).iter();
            let statement = statements.rfind(|it| it.text.start < step.text.start);
            !statement.is_some_and(|it| self.analysis.is_of_128_basic(it))
        });
        let literal = |before: &'a [Step]| before.last().filter(|name| name.action == Action::Text);
        // What follows the opening quote of each SAVE's name, or none where that is computed.
        let saves =
            steps.iter().filter(|(.., step)| step.action == Action::CheckFileName(token::SAVE));
        let saved: BTreeSet<Option<&[u8]>> = saves
            .map(|(line, before, _)| {
                let rest = &line.codes[literal(before)?.text.start + 1..];
                Some(&rest[..rest.len().min(LONGEST_FILE_NAME)])
            })
            .collect();
        let is_saved = |name: &[u8]| {
            let next = saved.range(Some(name)..).next().copied().flatten();
            saved.contains(&None) || next.is_some_and(|saved| saved.starts_with(name))
        };
        let mut wanted = None;
        for &(line, before, step) in &steps {
            match step.action {
                Action::CheckFileName(_) => wanted = literal(before),
                Action::Tape(token::LOAD | token::MERGE, payload) if let Some(literal) = wanted => {
                    let name = &line.codes[literal.text.start + 1..literal.text.end - 1];
                    let name = name[..name.len().min(LONGEST_FILE_NAME)].trim_ascii_end();
                    let is_program = matches!(payload, Payload::Program { .. });
                    let fits = |file: &TapeFile| {
                        file.is_program == is_program && (name.is_empty() || file.name == name)
                    };
                    // Arrays are saved by programs, never built.
                    if matches!(payload, Payload::Array(_))
                        || self.lint_context.tape.iter().any(fits)
                        || is_saved(name)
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
}
