//! Reading a program as a machine stores it.

use tsdev_model::charset::{ENTER, NUMBER};
use tsdev_model::{Dialect, token};

use super::{Line, Program};
use crate::grammar::{Action, Parser, Payload, Step, end_of_statement, significant};

/// The machine takes a line that starts with this or more for the end of the program.
const NOT_A_LINE: u8 = 0x40;

/// A LOAD or MERGE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    pub line: u16,
    /// Counted from 1.
    pub statement: u8,
    /// In common codes. Empty if any name will do, or if it is computed.
    pub name: Vec<u8>,
    pub payload: Payload,
    /// No IF or jump comes before it, so running the program from its start is sure to reach it.
    pub is_certain: bool,
}

/// The number and the length field at the start of `bytes`, and all that follows them.
fn heading(bytes: &[u8]) -> Option<(u16, usize, &[u8])> {
    let [high @ ..NOT_A_LINE, low, a, b, ref rest @ ..] = *bytes else { return None };
    Some((u16::from_be_bytes([high, low]), u16::from_le_bytes([a, b]).into(), rest))
}

fn starts_with_keyword(text: &[u8], dialect: Dialect) -> bool {
    let first = text.get(significant(text, 0, dialect));
    first.is_some_and(|code| token::spelling(dialect.common(*code), dialect).is_some())
}

/// The line at the start of `bytes`, whose length field may be false.
fn first_line(bytes: &[u8], dialect: Dialect) -> Option<Line> {
    let enter = dialect.own(ENTER);
    let is_ended = |text: &[u8], length: usize| length > 0 && text.get(length - 1) == Some(&enter);
    let (number, length, text) = heading(bytes)?;
    let leads_on = |end: usize| {
        end == text.len()
            || text.get(end..).and_then(heading).is_some_and(|(_, length, text)| {
                is_ended(text, length) && starts_with_keyword(&text[..length], dialect)
            })
    };
    let end = match is_ended(text, length) {
        true => length,
        false if !starts_with_keyword(text, dialect) => return None,
        false if length > 0 && leads_on(length) => length,
        false => (1..=text.len()).find(|end| is_ended(text, *end) && leads_on(*end))?,
    };
    let false_length = (end != length).then_some(length as u16);
    let line = Line::new(number, text[..end - 1].to_vec(), dialect);
    Some(Line { ending: text[end - 1], false_length, ..line })
}

impl Line {
    /// The offset in its body of each hidden number.
    pub(super) fn hidden_numbers(&self, dialect: Dialect) -> Vec<usize> {
        let (mut found, mut in_quotes, mut at) = (Vec::new(), false, 0);
        while let Some(code) = self.body.get(at) {
            match dialect.common(*code) {
                b'"' => in_quotes = !in_quotes,
                token::REM if !in_quotes => break,
                NUMBER if !in_quotes && at + 6 <= self.body.len() => {
                    found.push(at);
                    at += 5;
                }
                _ => {}
            }
            at += 1;
        }
        found
    }

    /// What each statement does, up to any that makes no sense. DATA and DEF FN are passed over.
    pub fn steps(&self, dialect: Dialect) -> Vec<Vec<Step>> {
        let (mut parser, mut statements) = (Parser::stored(&self.body, 0, dialect), Vec::new());
        while parser.peek() != ENTER {
            let start = parser.at;
            let is_sound = parser.peek() == b':' || parser.statement().is_ok();
            let is_remark = parser.steps.last().is_some_and(|it| it.action == Action::SkipLine);
            statements.push(std::mem::take(&mut parser.steps));
            if is_remark || (!is_sound && dialect.is_zx81()) {
                break;
            } else if !is_sound {
                parser.at = end_of_statement(&self.body, start);
            }
            if parser.peek() == ENTER {
                break;
            }
            parser.at += 1;
        }
        statements
    }

    /// The whole number that `steps` end with, as `100` or `VAL "100"`.
    pub fn last_number(&self, steps: &[Step], dialect: Dialect) -> Option<u16> {
        match steps {
            [.., Step { action: Action::Number(number), .. }] => {
                let whole = number.to_f64() as u16;
                (f64::from(whole) == number.to_f64()).then_some(whole)
            }
            [.., text, Step { action: Action::Function(token::VAL), .. }] => {
                str::from_utf8(&self.text_of(text, dialect)?).ok()?.parse().ok()
            }
            _ => None,
        }
    }

    /// The common codes between the quotes, if `step` is a string.
    fn text_of(&self, step: &Step, dialect: Dialect) -> Option<Vec<u8>> {
        let quoted = self.body.get(step.text.clone()).filter(|_| step.action == Action::Text)?;
        let inside = quoted.get(1..quoted.len().checked_sub(1)?)?;
        Some(inside.iter().map(|code| dialect.common(*code)).collect())
    }

    pub fn is_remark(&self) -> bool {
        // Both families have the same code for it.
        self.body.first() == Some(&token::REM)
    }

    /// Whether it is a REM of bytes that nobody typed as words.
    pub fn is_binary_remark(&self, dialect: Dialect) -> bool {
        let is_odd = |code: &&u8| match dialect.is_zx81() {
            true => (67..128).contains(*code),
            false => matches!(**code, ..6 | 9..16 | 24..32),
        };
        let is_rare = |code: &&u8| if dialect.is_zx81() { **code >= 192 } else { **code >= 165 };
        let (odd, rare) =
            (self.body.iter().filter(is_odd).count(), self.body.iter().filter(is_rare).count());
        self.is_remark() && (odd > 0 || (rare > 4 && rare * 5 > self.body.len()))
    }
}

impl Program {
    /// The lines at the start of `bytes`. Whatever follows [`Program::stored_size`] is not lines.
    pub fn read(mut bytes: &[u8], dialect: Dialect) -> Program {
        let mut lines = Vec::new();
        while let Some(line) = first_line(bytes, dialect) {
            bytes = &bytes[line.stored_size()..];
            lines.push(line);
        }
        Program { lines }
    }

    /// The operand of each step that is `wanted`, or none where it is computed.
    pub fn operands(&self, dialect: Dialect, wanted: impl Fn(Action) -> bool) -> Vec<Option<u16>> {
        let mut operands = Vec::new();
        for line in &self.lines {
            for steps in line.steps(dialect) {
                let places = (0..steps.len()).filter(|at| wanted(steps[*at].action));
                operands.extend(places.map(|at| line.last_number(&steps[..at], dialect)));
            }
        }
        operands
    }

    /// Every whole number that is written out, in DATA too.
    pub fn numbers(&self, dialect: Dialect) -> Vec<u16> {
        let mut numbers = Vec::new();
        for line in &self.lines {
            let hidden = line.hidden_numbers(dialect).into_iter();
            let values = hidden.filter_map(|at| line.body[at + 1..].first_chunk());
            numbers.extend(values.map(|bytes| crate::Number(*bytes).to_f64() as u16));
            let texts = line.body.split(|code| dialect.common(*code) == b'"');
            for [before, text] in texts.collect::<Vec<_>>().array_windows() {
                if before.last().is_some_and(|last| dialect.common(*last) == token::VAL) {
                    let digits: String =
                        text.iter().map(|it| char::from(dialect.common(*it))).collect();
                    numbers.extend(digits.parse::<u16>());
                }
            }
        }
        numbers
    }

    pub fn loads(&self, dialect: Dialect) -> Vec<Load> {
        let (mut loads, mut is_certain) = (Vec::new(), true);
        for line in &self.lines {
            for (steps, statement) in line.steps(dialect).iter().zip(1..=u8::MAX) {
                let mut name = Vec::new();
                for (at, step) in steps.iter().enumerate() {
                    match step.action {
                        Action::CheckFileName(_) if at == 1 => {
                            name = line.text_of(&steps[0], dialect).unwrap_or_default();
                        }
                        Action::Tape(token::LOAD | token::MERGE, payload) => {
                            let (line, name) = (line.number, name.clone());
                            loads.push(Load { line, statement, name, payload, is_certain });
                        }
                        Action::If
                        | Action::For
                        | Action::Command(
                            token::GO_TO | token::GO_SUB | token::RUN | token::STOP | token::RETURN,
                        ) => is_certain = false,
                        _ => {}
                    }
                }
            }
        }
        loads
    }
}
