//! Tokenising and checking every line.

use std::collections::BTreeSet;
use std::ops::Range;

use tsdev_model::{
    Diagnostic, Diagnostics, Dialect, Loader, Severity, Sources, Span, Warning, charset, token,
};

use super::outline::SourceLine;
use super::{Line, Options, Outline, Program, Surroundings, explain, lint};
use crate::grammar::{Action, CheckedLine, Payload, Step, check_line, significant, with_hidden};
use crate::notation::{Keywords, Oddities, Reader, Typed, stored_lines};
use crate::{Names, Notation, Number};

/// A line with all that has been learnt about it.
pub(super) struct Analysed {
    pub number: u16,
    pub body: Span,
    pub typed: Typed,
    /// The typed bytes as common codes.
    pub codes: Vec<u8>,
    pub checked: CheckedLine,
}

/// A statement that names a line.
pub(super) struct LineReference {
    /// GO TO, GO SUB, RUN, RESTORE, LIST, ON ERR or SAVE.
    pub keyword: u8,
    /// The line and its digits, unless it is computed or left out.
    pub literal: Option<(u16, Range<usize>)>,
    pub is_computed: bool,
    pub statement: Range<usize>,
}

impl Analysed {
    pub fn new(number: u16, body: Span, typed: Typed, dialect: Dialect) -> Analysed {
        let codes = typed.bytes.iter().map(|code| dialect.common(*code)).collect();
        let Oddities { is_raw, number: own_number, .. } = typed.oddities;
        let checked = match is_raw {
            true => CheckedLine::default(),
            false => check_line(&typed.bytes, typed.oddities.arithmetic(dialect)),
        };
        Analysed { number: own_number.unwrap_or(number), body, codes, checked, typed }
    }

    pub fn is_sound(&self) -> bool {
        self.typed.errors.is_empty() && self.checked.error.is_none()
    }

    /// The source of some typed bytes; of the end of the line, for bytes past it.
    pub fn span(&self, bytes: &Range<usize>) -> Span {
        let origins = &self.typed.origins;
        let line_end = origins.last().map_or(self.body.end, |origin| origin.end);
        let start = origins.get(bytes.start).map_or(line_end, |origin| origin.start);
        let end = origins
            .get(bytes.end.saturating_sub(1).max(bytes.start))
            .map_or(line_end, |origin| origin.end);
        Span::new(self.body.file, start..end)
    }

    /// A variable's name, in lower case and without spaces.
    pub fn name(&self, step: &Step) -> String {
        let letters = self.codes[step.text.clone()]
            .iter()
            .filter(|byte| byte.is_ascii_alphanumeric() || **byte == b'$');
        letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
    }

    /// The whole number that `steps` end with, as `100` or `VAL "100"`, and its digits.
    pub fn last_literal(&self, steps: &[Step]) -> Option<(u16, Range<usize>)> {
        match steps {
            [.., Step { action: Action::Number(number), text }] => {
                let whole = number.to_f64() as u16;
                (f64::from(whole) == number.to_f64()).then(|| (whole, text.clone()))
            }
            [
                ..,
                Step { action: Action::Text, text },
                Step { action: Action::Function(token::VAL), .. },
            ] => {
                let digits = text.start + 1..text.end - 1;
                Some((str::from_utf8(&self.codes[digits.clone()]).ok()?.parse().ok()?, digits))
            }
            _ => None,
        }
    }

    pub fn line_references(&self) -> impl Iterator<Item = LineReference> {
        self.checked.statements.iter().filter_map(|statement| {
            let (last, operands) = self.checked.steps[statement.steps.clone()].split_last()?;
            let keyword = match last.action {
                Action::Command(
                    keyword @ (token::GO_TO
                    | token::GO_SUB
                    | token::RUN
                    | token::RESTORE
                    | token::LIST),
                ) => keyword,
                Action::OnError(token::GO_TO) => token::ON_ERR,
                Action::Tape(_, Payload::Program { has_line: true }) => token::SAVE,
                _ => return None,
            };
            let literal = self.last_literal(operands);
            let is_computed =
                literal.is_none() && !matches!(operands.last()?.action, Action::Default(_));
            Some(LineReference { keyword, literal, is_computed, statement: statement.text.clone() })
        })
    }

    pub fn line(&self, dialect: Dialect) -> Line {
        let Oddities { is_raw, length: false_length, ending, .. } = self.typed.oddities;
        let mut hidden = self.checked.hidden.clone();
        for (at, Number([a, b, c, d, e])) in self.typed.overrides.iter().copied() {
            let given = (at, [dialect.own(charset::NUMBER), a, b, c, d, e]);
            if is_raw {
                hidden.push(given);
            } else if let Some(found) = hidden.iter_mut().find(|(position, _)| *position == at) {
                *found = given;
            }
        }
        let statements = self.checked.statements.iter().map(|statement| self.span(&statement.text));
        let statements = statements.chain(is_raw.then_some(self.body)).collect();
        let mut body = with_hidden(&self.typed.bytes, &hidden);
        if dialect.is_zx81() && !is_raw {
            // Its editor takes spaces after a line number for part of that number.
            body.drain(..significant(&body, 0, dialect));
        }
        let line = Line::new(self.number, body, dialect);
        Line { statements, false_length, ending: ending.unwrap_or(line.ending), ..line }
    }
}

impl Outline {
    /// Makes the program, and reports every error and warning. With errors, the program has the
    /// right lines but is not fit to run.
    pub fn compile(
        &self,
        loader: &mut Loader,
        names: &Names,
        surroundings: &Surroundings,
    ) -> (Program, Diagnostics) {
        let mut diagnostics = self.diagnostics.clone();
        let mut lines = self.analyse(&loader.sources, names);
        if self.options.renumber {
            lines.iter_mut().for_each(|line| self.retarget(line, &mut diagnostics));
        }
        let Options { notation, model, .. } = self.options;
        if !notation.suits(model.dialect.family) {
            let message =
                format!("the {} notation is not for the {}", notation.name(), model.title);
            diagnostics.push(Diagnostic::error(message).at(Span::new(self.main, 0..0)));
            return (Program::default(), diagnostics);
        }
        if lines.is_empty() && !diagnostics.has_errors() {
            let warning =
                Diagnostic::warning(Warning::EmptyProgram, "this file has no BASIC in it");
            diagnostics.push(warning.at(Span::new(self.main, 0..0)));
        }
        let mut errors: Vec<Diagnostic> = Vec::new();
        // Unchecked, a run of warnings must not hide an error that follows it.
        let limit = if self.options.unchecked { usize::MAX } else { Diagnostics::LIMIT };
        for line in lines.iter().filter(|line| !line.is_sound()).take(limit) {
            match line.checked.error.filter(|_| line.typed.errors.is_empty()) {
                Some(error) => {
                    let mut found = explain::syntax_error(line, error, model, &loader.sources);
                    if self.options.unchecked {
                        found.severity = Severity::Warning(Warning::RefusedLine);
                    }
                    errors.push(found);
                }
                None => errors.extend(line.typed.errors.iter().cloned()),
            }
        }
        if let Some(first) = errors.first_mut()
            && let Some(other) = self.better_notation(loader, names)
        {
            first.hints.push(format!(
                "the file has no errors in {0} notation: use `--notation {0}`, or `notation = \"{0}\"` under [basic]",
                other.name()
            ));
        }
        diagnostics.extend(errors);
        lint::run(&lines, self.options, surroundings, &loader.sources, &mut diagnostics);
        let lines = lines.iter().map(|line| line.line(self.options.model.dialect)).collect();
        (Program { lines }, diagnostics)
    }

    fn analyse(&self, sources: &Sources, names: &Names) -> Vec<Analysed> {
        let Options { notation, model, .. } = self.options;
        let text = |line: &SourceLine| &*sources.file(line.body.file).text;
        // bas2tap wants capitals unless told otherwise, and a lower-case statement shows it was.
        let any_case = notation != Notation::Bas2tap
            || self
                .lines
                .iter()
                .any(|line| text(line)[line.body.range()].starts_with(char::is_lowercase));
        let keywords = Keywords::new(model.dialect, any_case);
        let stored = self.lines.iter().flat_map(|line| {
            stored_lines(text(line), line.body).into_iter().map(move |body| (line, body))
        });
        let analyse = |(line, body): (&SourceLine, Span), variables: Option<&BTreeSet<String>>| {
            let (dialect, labels) = (model.dialect, &self.labels);
            let (keywords, folds_case) = (&keywords, dialect.is_zx81());
            let reader =
                Reader { notation, dialect, keywords, names, labels, variables, folds_case };
            Analysed::new(line.number, body, reader.read(text(line), body), dialect)
        };
        let mut variables = BTreeSet::new();
        let lines: Vec<Analysed> =
            stored.clone().map(|line| analyse(line, Some(&variables))).collect();

        // `to1` is TO 1, but `format2` is a variable. A line that makes sense only with such words
        // as variables makes them variables everywhere.
        let failed = stored.clone().zip(&lines).filter(|(_, analysed)| !analysed.is_sound());
        for retried in failed.map(|(line, _)| analyse(line, None)).filter(Analysed::is_sound) {
            let is_variable =
                |step: &&Step| matches!(step.action, Action::Find(_) | Action::FindTarget(_));
            variables.extend(
                retried.checked.steps.iter().filter(is_variable).map(|step| retried.name(step)),
            );
        }
        if variables.is_empty() {
            return lines;
        }
        stored.clone().map(|line| analyse(line, Some(&variables))).collect()
    }

    fn better_notation(&self, loader: &mut Loader, names: &Names) -> Option<Notation> {
        let family = self.options.model.dialect.family;
        let is_other = |other: &Notation| *other != self.options.notation && other.suits(family);
        Notation::ALL.into_iter().filter(is_other).find(|&notation| {
            let other = Outline::read(loader, self.main, Options { notation, ..self.options });
            !other.diagnostics.has_errors()
                && other.analyse(&loader.sources, names).iter().all(Analysed::is_sound)
        })
    }

    /// After renumbering, points each jump at the line that it used to reach.
    fn retarget(&self, line: &mut Analysed, diagnostics: &mut Diagnostics) {
        let dialect = self.options.model.dialect;
        let references: Vec<LineReference> = line.line_references().collect();
        for reference in references.iter().filter(|reference| reference.is_computed) {
            let warning = Diagnostic::warning(
                Warning::ComputedJump,
                "renumbering cannot follow a computed line number",
            );
            diagnostics.push(
                warning.at(line.span(&reference.statement)).hint("compute it from `@labels`"),
            );
        }
        for (old, digits) in references.into_iter().rev().filter_map(|reference| reference.literal)
        {
            let origin = line.typed.origins[digits.start].clone();
            // A label has its new number already. Its digits all come from one piece of text.
            if origin.len() > 1 || old == 0 {
                continue;
            }
            let landing =
                self.lines.iter().find(|line| line.given.is_some_and(|(given, _)| given >= old));
            let new = landing
                .map_or(self.lines.last().map_or(0, |last| last.number + 1), |line| line.number);
            let new = dialect.own_codes(new.to_string().as_bytes());
            for (at, _) in line.typed.overrides.iter_mut().filter(|(at, _)| *at >= digits.end) {
                *at = *at + new.len() - digits.len();
            }
            line.typed.origins.splice(digits.clone(), vec![origin; new.len()]);
            line.typed.bytes.splice(digits, new);
        }
        *line = Analysed::new(line.number, line.body, std::mem::take(&mut line.typed), dialect);
    }
}
