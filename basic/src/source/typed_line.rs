//! One line of source, tokenised and checked.

use std::borrow::Cow;
use std::ops::Range;

use tsdev_model::{Dialect, Span, charset};

use super::Line;
use crate::analysis::{AnalysedLine, LineSource, Written, span_of, variable_letters};
use crate::grammar::{CheckedLine, CheckedStatement, Step, check_line, significant, with_hidden};
use crate::notation::{Oddities, Typed};
use crate::{NameUse, Number};

pub(super) struct TypedLine {
    pub number: u16,
    pub body: Span,
    pub typed: Typed,
    /// The typed bytes as common codes.
    pub codes: Vec<u8>,
    pub checked: CheckedLine,
}

impl TypedLine {
    pub fn new(number: u16, body: Span, typed: Typed, dialect: Dialect) -> TypedLine {
        let codes = dialect.common_codes(&typed.bytes);
        let Oddities { is_raw, number: own_number, .. } = typed.oddities;
        let checked = if is_raw {
            CheckedLine::default()
        } else {
            check_line(&typed.bytes, typed.oddities.arithmetic(dialect))
        };
        TypedLine { number: own_number.unwrap_or(number), body, codes, checked, typed }
    }

    pub fn is_sound(&self) -> bool {
        self.typed.errors.is_empty() && self.checked.error.is_none()
    }

    /// The source of some typed bytes; of the end of the line, for bytes past it.
    pub fn span(&self, bytes: &Range<usize>) -> Span {
        span_of(self.body, &self.typed.origins, bytes)
    }

    /// A variable's name, in lower case and without spaces.
    pub fn name(&self, step: &Step) -> String {
        variable_letters(&self.codes, step).collect()
    }

    /// The line as the machine would store it.
    pub fn stored(&self, dialect: Dialect) -> Line {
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
        // Such an editor takes the spaces after a line's number for part of that number.
        let dropped =
            if dialect.has_lax_numbers && !is_raw { significant(&body, 0, dialect) } else { 0 };
        body.drain(..dropped);
        let stored_name = |name: &NameUse| {
            let numbers_before = hidden.partition_point(|(at, _)| *at <= name.text.start);
            let start = (name.text.start + 6 * numbers_before).saturating_sub(dropped);
            NameUse { text: start..start + name.text.len(), ..name.clone() }
        };
        let names = self.typed.names.iter().map(stored_name).collect();
        let line = Line::new(self.number, body, dialect);
        let (provenance, ending) = (self.typed.provenance.clone(), ending.unwrap_or(line.ending));
        Line { statements, provenance, names, false_length, ending, ..line }
    }

    pub fn into_analysed(self) -> (AnalysedLine, Vec<CheckedStatement>) {
        let line = AnalysedLine {
            number: self.number,
            highest_so_far: 0,
            bytes: 0..0,
            is_sound: self.is_sound(),
            text: self.typed.bytes,
            codes: self.codes,
            steps: self.checked.steps,
            statements: 0..0,
            names: self.typed.names,
            provenance: self.typed.provenance,
            error: self.checked.error,
            written: Written::Source(LineSource { body: self.body, origins: self.typed.origins }),
        };
        (line, self.checked.statements)
    }
}
