//! One line, tokenised and checked.

use std::borrow::Cow;
use std::ops::Range;

use tsdev_model::{Dialect, Span, charset, token};

use super::Line;
use crate::Number;
use crate::grammar::{Action, CheckedLine, Payload, Step, check_line, significant, with_hidden};
use crate::notation::{Oddities, Typed};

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
        let mut codes = typed.bytes.clone();
        if dialect.is_zx81() {
            codes.iter_mut().for_each(|code| *code = dialect.common(*code));
        }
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
        let origin = |at: usize| self.typed.origin(at);
        let last = self.codes.len().checked_sub(1).and_then(origin);
        let line_end = last.map_or(self.body.end, |origin| origin.end);
        let start = origin(bytes.start).map_or(line_end, |origin| origin.start);
        let end = origin(bytes.end.saturating_sub(1).max(bytes.start));
        let end = end.map_or(line_end, |origin| origin.end);
        Span::new(self.body.file, start..end)
    }

    /// A variable's name, in lower case and without spaces.
    pub fn name(&self, step: &Step) -> String {
        self.letters(step).collect()
    }

    pub fn letters(&self, step: &Step) -> impl Iterator<Item = char> {
        let codes = self.codes[step.text.clone()].iter();
        let letters = codes.filter(|byte| byte.is_ascii_alphanumeric() || **byte == b'$');
        letters.map(|byte| char::from(byte.to_ascii_lowercase()))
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
        let mut hidden = Cow::from(&self.checked.hidden);
        for (at, Number([a, b, c, d, e])) in self.typed.overrides.iter().copied() {
            let given = (at, [dialect.own(charset::NUMBER), a, b, c, d, e]);
            if is_raw {
                hidden.to_mut().push(given);
            } else if let Ok(found) = hidden.binary_search_by_key(&at, |(place, _)| *place) {
                hidden.to_mut()[found] = given;
            }
        }
        let statements = self.checked.statements.iter().map(|statement| self.span(&statement.text));
        let statements = if is_raw { vec![self.body] } else { statements.collect() };
        let mut body = with_hidden(&self.typed.bytes, &hidden);
        if dialect.is_zx81() && !is_raw {
            // Its editor takes spaces after a line number for part of that number.
            body.drain(..significant(&body, 0, dialect));
        }
        let line = Line::new(self.number, body, dialect);
        Line { statements, false_length, ending: ending.unwrap_or(line.ending), ..line }
    }
}
