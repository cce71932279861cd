//! Expressions, with C's precedence. Arithmetic is 64-bit, and true is -1.

use tsdev_model::{Diagnostic, Span};

use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner, key};

const NESTING_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// None while it rests on a symbol that has not been defined.
    pub number: Option<i64>,
    pub span: Span,
}

/// None means that the result is undefined or beyond 64 bits.
type Operation = fn(i64, i64) -> Option<i64>;

fn truth(condition: bool) -> Option<i64> {
    Some(-i64::from(condition))
}

/// Reads a binary operator, and gives how tightly it binds.
fn binary_operator(line: &mut Scanner) -> Option<(u8, Operation)> {
    if line.at_operand_end() {
        return None;
    }
    let (symbol, length) = match (line.byte(0), line.byte(1)) {
        both @ ((b'<', b'<' | b'=' | b'>')
        | (b'>', b'>' | b'=')
        | (b'=' | b'!', b'=')
        | (b'&', b'&')
        | (b'|', b'|')) => ([both.0, both.1], 2),
        (first, _) if first.is_ascii_alphabetic() => (worded_operator(line.word()?)?, 0),
        (first, _) => ([first, b' '], 1),
    };
    line.at += length;
    Some(match &symbol {
        b"* " => (10, i64::checked_mul),
        b"/ " => (10, i64::checked_div),
        b"% " => (10, i64::checked_rem),
        b"+ " => (9, i64::checked_add),
        b"- " => (9, i64::checked_sub),
        b"<<" => (8, |left, right| left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?)),
        b">>" => (8, |left, right| left.checked_shr(right.try_into().ok()?)),
        b"< " => (7, |left, right| truth(left < right)),
        b"> " => (7, |left, right| truth(left > right)),
        b"<=" => (7, |left, right| truth(left <= right)),
        b">=" => (7, |left, right| truth(left >= right)),
        b"= " | b"==" => (6, |left, right| truth(left == right)),
        b"!=" | b"<>" => (6, |left, right| truth(left != right)),
        b"& " => (5, |left, right| Some(left & right)),
        b"^ " => (4, |left, right| Some(left ^ right)),
        b"| " => (3, |left, right| Some(left | right)),
        b"&&" => (2, |left, right| truth(left != 0 && right != 0)),
        b"||" => (1, |left, right| truth(left != 0 || right != 0)),
        _ => return None,
    })
}

fn worded_operator(word: &str) -> Option<[u8; 2]> {
    let words = [
        ("mod", b"% "),
        ("shl", b"<<"),
        ("shr", b">>"),
        ("and", b"& "),
        ("xor", b"^ "),
        ("or", b"| "),
    ];
    words.iter().find(|(known, _)| key(known) == key(word)).map(|(_, symbol)| **symbol)
}

/// Reads a number in any of the usual spellings.
fn number(line: &mut Scanner) -> Parsed<i64> {
    let (start, prefix) = (line.at, line.byte(0));
    line.at += usize::from(!prefix.is_ascii_digit());
    let text = line.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_').as_bytes();
    let lower = |at: usize| text.get(at).map(u8::to_ascii_lowercase);
    let last = text.len().saturating_sub(1);
    let (digits, radix) = match (prefix, lower(1), lower(last)) {
        (b'$' | b'#' | b'&', ..) => (text, 16),
        (b'%', ..) => (text, 2),
        (b'0', Some(b'x'), _) => (&text[2..], 16),
        (.., Some(b'h')) => (&text[..last], 16),
        (.., Some(b'b')) => (&text[..last], 2),
        (b'0', Some(b'b'), _) => (&text[2..], 2),
        (.., Some(b'o' | b'q')) => (&text[..last], 8),
        (.., Some(b'd')) => (&text[..last], 10),
        _ => (text, 10),
    };
    let value = digits.iter().filter(|digit| **digit != b'_').try_fold(0i64, |value, digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into())
    });
    value.filter(|_| !digits.is_empty()).ok_or_else(|| {
        let error = line.error(start, "this is not a number");
        error.hint("numbers look like 255, $FF, 0xFF, 0FFh or %11111111").into()
    })
}

impl Pass<'_, '_, '_> {
    pub fn expression(&mut self, line: &mut Scanner) -> Parsed<Value> {
        let start = line.mark();
        let number = self.operation(line, 0, 0)?;
        Ok(Value { number, span: line.span_from(start) })
    }

    /// Reads operands joined by operators that bind tighter than `binding`.
    fn operation(&mut self, line: &mut Scanner, binding: u8, depth: usize) -> Parsed<Option<i64>> {
        let start = line.mark();
        let mut left = self.term(line, depth)?;
        loop {
            let mut ahead = *line;
            let Some((next, apply)) = binary_operator(&mut ahead).filter(|op| op.0 > binding)
            else {
                return Ok(left);
            };
            *line = ahead;
            let operands = left.zip(self.operation(line, next, depth)?);
            left = operands.and_then(|(left, right)| {
                let result = apply(left, right);
                if result.is_none() {
                    let cause = if right == 0 { "divides by zero" } else { "is out of range" };
                    self.report(*line.error(start, format!("this calculation {cause}")));
                }
                result
            });
        }
    }

    fn term(&mut self, line: &mut Scanner, depth: usize) -> Parsed<Option<i64>> {
        let start = line.mark();
        if depth > NESTING_LIMIT {
            return Err(line.error(start, format!("nested more than {NESTING_LIMIT} deep")));
        }
        match (line.byte(0), line.byte(1)) {
            (b'$', next) if !next.is_ascii_hexdigit() => {
                line.at += 1;
                Ok(Some(self.statement_address.into()))
            }
            (b'0'..=b'9' | b'$' | b'#' | b'&' | b'%', _) => number(line).map(Some),
            (b'(', _) => {
                line.at += 1;
                let value = self.operation(line, 0, depth + 1)?;
                line.expect(b')').map(|()| value)
            }
            (sign @ (b'+' | b'-' | b'~' | b'!'), _) => {
                line.at += 1;
                Ok(self.term(line, depth + 1)?.map(|value| match sign {
                    b'-' => value.wrapping_neg(),
                    b'~' => !value,
                    b'!' => -i64::from(value == 0),
                    _ => value,
                }))
            }
            (b'"' | b'\'', _) => match line.string(self.charset)?[..] {
                [code] => Ok(Some(code.into())),
                _ => Err(line.error(start, "only a single character can be used as a number")),
            },
            _ => self.named_term(line, depth),
        }
    }

    fn named_term(&mut self, line: &mut Scanner, depth: usize) -> Parsed<Option<i64>> {
        const HIGH: u64 = key("high");
        const LOW: u64 = key("low");
        const NOT: u64 = key("not");
        let start = line.at;
        let name = line.word().ok_or_else(|| line.expected("a value"))?;
        let function: fn(i64) -> i64 = match key(name) {
            HIGH if !line.at_operand_end() => |value| value >> 8 & 0xFF,
            LOW if !line.at_operand_end() => |value| value & 0xFF,
            NOT if !line.at_operand_end() => |value| !value,
            _ => {
                let found = self.symbols.value(name);
                return Ok(found.map_err(|name| self.undefined(&name, line.span_from(start))).ok());
            }
        };
        Ok(self.term(line, depth + 1)?.map(function))
    }

    /// The value if it lies in `range`. Otherwise reports it and gives 0, so that sizes hold.
    pub fn within(&mut self, value: Value, range: (i64, i64), what: &str) -> i64 {
        let (least, most) = range;
        match value.number {
            Some(number) if (least..=most).contains(&number) => return number,
            Some(number) => self.report(
                Diagnostic::error(format!("{number} does not fit in {what}"))
                    .at(value.span)
                    .hint(format!("it must be from {least} to {most}")),
            ),
            None => {}
        }
        0
    }

    pub fn byte(&mut self, value: Value) -> u8 {
        self.within(value, (-128, 255), "a byte") as u8
    }

    pub fn word(&mut self, value: Value) -> u16 {
        self.within(value, (-32768, 65535), "a word") as u16
    }
}
