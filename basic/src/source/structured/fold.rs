//! Working out arithmetic on CONSTs, as one would before writing the number down.
//!
//! It uses the model's own arithmetic, and writes a result only if its digits read back as that very
//! number. So folding never changes what a program does.

use std::ops::Range;

use tsdev_model::{Dialect, token};

use super::precedence::needs_brackets;
use crate::grammar::{Action, Operator, Step};
use crate::notation::literal;
use crate::number::Calculator;
use crate::source::typed_line::TypedLine;
use crate::{Number, Typed};

/// More significant digits than this tell the machine nothing more.
const MOST_DIGITS: usize = 11;
/// What a sum that should be -65536 comes to, which no literal gives.
const MALFORMED: Number = Number([0, 0xFF, 0, 0, 0]);

#[derive(Clone, Copy)]
enum Value {
    Number(Number),
    /// A string of this length.
    Text(usize),
}

/// An operand that is made of literals alone.
struct Known {
    value: Value,
    text: Range<usize>,
    has_constant: bool,
}

struct Folder<'a> {
    line: &'a TypedLine,
    dialect: Dialect,
    constants: &'a [Range<usize>],
    /// Those of the latest operands that are known.
    stack: Vec<Known>,
    /// Bytes to replace, in order, and the common codes to put there.
    results: Vec<(Range<usize>, Vec<u8>)>,
}

/// The line with each calculation replaced that has an operand among the bytes of `constants`.
pub(super) fn fold(line: TypedLine, constants: &[Range<usize>], dialect: Dialect) -> Typed {
    let mut folder =
        Folder { line: &line, dialect, constants, stack: Vec::new(), results: Vec::new() };
    for step in line.checked.steps.iter().filter(|_| !constants.is_empty()) {
        match folder.operand(step).or_else(|| folder.calculate(step.action)) {
            Some(known) => folder.stack.push(known),
            None => folder.stack.clear(),
        }
    }
    let results = folder.results;
    if results.is_empty() {
        return line.typed;
    }
    let mut folded = Typed::default();
    let mut copied = 0;
    for (text, codes) in results {
        folded.append(&line.typed, copied..text.start);
        copied = text.end;
        folded.push(&dialect.own_codes(&codes), line.typed.origin_of(text));
    }
    folded.append(&line.typed, copied..line.codes.len());
    folded
}

/// The fewest digits that the editor reads as `number`, if any do.
fn spell(number: Number, dialect: Dialect) -> Option<String> {
    let value = number.to_f64();
    (0..MOST_DIGITS).find_map(|precision| {
        let scientific = format!("{:.precision$E}", value.abs());
        let plain = scientific.parse::<f64>().ok()?.to_string();
        let plain = plain.strip_prefix("0.").map_or(plain.clone(), |digits| format!(".{digits}"));
        let digits = if plain.len() > MOST_DIGITS + 1 { scientific } else { plain };
        let sign = if value < 0.0 { "-" } else { "" };
        (literal(&digits, dialect)?.to_f64() == value.abs()).then(|| format!("{sign}{digits}"))
    })
}

impl Folder<'_> {
    fn operand(&self, step: &Step) -> Option<Known> {
        let (typed, text) = (&self.line.typed, step.text.clone());
        let value = match step.action {
            // A reload must be able to follow an address, and `1|2` is not what it seems.
            Action::Number(number)
                if typed.names_within(text.clone()).is_empty()
                    && typed.overrides.binary_search_by_key(&text.end, |it| it.0).is_err() =>
            {
                Value::Number(number)
            }
            Action::Text => {
                let inside = &self.line.codes[text.start + 1..text.end - 1];
                Value::Text(inside.len() - inside.iter().filter(|code| **code == b'"').count() / 2)
            }
            _ => return None,
        };
        let next = self.constants.partition_point(|constant| constant.end <= text.start);
        let has_constant = self.constants.get(next).is_some_and(|it| it.contains(&text.start));
        Some(Known { value, text, has_constant })
    }

    /// Takes the last operand, with any brackets round it.
    fn pop(&mut self) -> Option<Known> {
        let mut known = self.stack.pop()?;
        while self.is_bracketed(&known.text) {
            known.text = known.text.start - 1..known.text.end + 1;
        }
        Some(known)
    }

    fn is_bracketed(&self, text: &Range<usize>) -> bool {
        let codes = &self.line.codes;
        codes[..text.start].ends_with(b"(") && codes[text.end..].starts_with(b")")
    }

    fn calculate(&mut self, action: Action) -> Option<Known> {
        let mut calculator = Calculator::new(self.dialect);
        let Known { value, mut text, mut has_constant } = self.pop()?;
        let number = if let Action::Operator(operator) = action {
            let left = self.pop().filter(|left| left.text.end + 1 == text.start)?;
            let (Value::Number(a), Value::Number(b)) = (left.value, value) else { return None };
            text.start = left.text.start;
            has_constant |= left.has_constant;
            match operator {
                Operator::Add => calculator.add(a, b).ok()?,
                Operator::Subtract => calculator.subtract(a, b).ok()?,
                Operator::Multiply => calculator.multiply(a, b).ok()?,
                Operator::Divide => calculator.divide(a, b).ok()?,
                Operator::Power => calculator.power(a, b).ok()?,
                _ => return None,
            }
        } else {
            text.start = text.start.checked_sub(1)?;
            match (action, self.line.codes[text.start], value) {
                (Action::Negate, b'-', Value::Number(number)) => number.negated(),
                (Action::Function(_), token::ABS, Value::Number(number)) => number.abs(),
                (Action::Function(_), token::INT, Value::Number(number)) => {
                    calculator.floor(number).ok()?
                }
                (Action::Function(_), token::LEN, Value::Text(length)) => {
                    calculator.storable(u16::try_from(length).ok()?.into())
                }
                _ => return None,
            }
        };
        if number == MALFORMED {
            return None;
        } else if has_constant && let Some(digits) = spell(number, self.dialect) {
            self.replace(text.clone(), digits.into_bytes());
        }
        Some(Known { value: Value::Number(number), text, has_constant })
    }

    fn replace(&mut self, mut text: Range<usize>, mut digits: Vec<u8>) {
        let codes = &self.line.codes;
        let before = |text: &Range<usize>| codes[..text.start].last().copied();
        // Brackets after a name or a string hold its subscript.
        let is_subscript = |text: &Range<usize>| {
            codes[..text.start - 1].last().is_some_and(|code| {
                code.is_ascii_alphanumeric() || matches!(*code, b'$' | b')' | b'"' | token::INKEY)
            })
        };
        while self.is_bracketed(&text) && !is_subscript(&text) {
            text = text.start - 1..text.end + 1;
        }
        if needs_brackets(before(&text), &digits, codes.get(text.end).copied()) {
            digits = [b"(", &digits[..], b")"].concat();
        }
        let kept = self.results.partition_point(|(earlier, _)| earlier.end <= text.start);
        self.results.truncate(kept);
        self.results.push((text, digits));
    }
}
