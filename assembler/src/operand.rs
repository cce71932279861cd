//! The operands of an instruction.

use crate::expression::Value;
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner, key};

/// The prefix byte that turns HL into IX or IY, or 0 for none.
pub type Prefix = u8;
const IX: Prefix = 0xDD;
const IY: Prefix = 0xFD;

/// Registers, pairs and conditions carry their numbers in an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// B, C, D, E, H, L, (HL) or A; with a prefix, half of an index register.
    Register(u8, Prefix),
    /// BC, DE, HL or SP.
    Pair(u8, Prefix),
    /// (BC), (DE) or (SP).
    AtPair(u8),
    Indexed(Prefix, Option<Value>),
    Condition(u8),
    Af,
    AfAlternate,
    /// I or R.
    Special(u8),
    Flags,
    AtC,
    Immediate(Value),
    At(Value),
}

pub const A: Operand = Operand::Register(7, 0);
const C: Operand = Operand::Register(1, 0);
pub const AT_HL: Operand = Operand::Register(6, 0);
pub const DE: Operand = Operand::Pair(1, 0);
pub const HL: Operand = Operand::Pair(2, 0);
pub const SP: Operand = Operand::Pair(3, 0);

/// The register called `word`.
pub fn register(word: &str) -> Option<Operand> {
    use Operand::{Af, Pair, Register, Special};
    if word.len() > 3 {
        return None;
    }
    Some(match key(word).to_be_bytes()[4..] {
        [0, 0, 0, b'i'] => Special(0),
        [0, 0, 0, b'r'] => Special(1),
        [0, 0, 0, letter] => Register(b"bcdehl a".iter().position(|l| *l == letter)? as u8, 0),
        [0, 0, b'b', b'c'] => Pair(0, 0),
        [0, 0, b'd', b'e'] => DE,
        [0, 0, b'h', b'l'] => HL,
        [0, 0, b's', b'p'] => SP,
        [0, 0, b'a', b'f'] => Af,
        [0, 0, b'i', b'x'] => Pair(2, IX),
        [0, 0, b'i', b'y'] => Pair(2, IY),
        [0, b'i', b'x', b'h'] => Register(4, IX),
        [0, b'i', b'x', b'l'] => Register(5, IX),
        [0, b'i', b'y', b'h'] => Register(4, IY),
        [0, b'i', b'y', b'l'] => Register(5, IY),
        _ => return None,
    })
}

/// Reads a register, or leaves the line as it was.
fn read_register(line: &mut Scanner) -> Option<Operand> {
    let mut ahead = *line;
    let mut found = register(ahead.word()?)?;
    if found == Operand::Af && ahead.eat(b'\'') {
        found = Operand::AfAlternate;
    }
    *line = ahead;
    Some(found)
}

/// Reads one of `names` that is followed by a comma, or by nothing if it may stand `alone`.
/// Conditions and F are looked for only where they can be, so labels may have those names.
pub fn read_leading(line: &mut Scanner, names: &[&str], alone: bool) -> Option<u8> {
    let mut ahead = *line;
    let word = key(ahead.word()?);
    let position = names.iter().position(|name| key(name) == word)?;
    (alone || ahead.peek() == b',').then(|| {
        *line = ahead;
        position as u8
    })
}

impl Pass<'_, '_, '_> {
    pub fn operand(&mut self, line: &mut Scanner) -> Parsed<Operand> {
        if let Some(register) = read_register(line) {
            return Ok(register);
        }
        let closer = match line.peek() {
            b'(' => b')',
            b'[' => b']',
            _ => return self.expression(line).map(Operand::Immediate),
        };
        let (before, start) = (*line, line.at);
        line.at += 1;
        let operand = match read_register(line) {
            Some(HL) => AT_HL,
            Some(C) => Operand::AtC,
            Some(Operand::Pair(number, 0)) => Operand::AtPair(number),
            Some(Operand::Pair(_, prefix)) if line.peek() == closer => {
                Operand::Indexed(prefix, None)
            }
            Some(Operand::Pair(_, prefix)) if matches!(line.peek(), b'+' | b'-') => {
                Operand::Indexed(prefix, Some(self.expression(line)?))
            }
            Some(Operand::Pair(..)) => return Err(line.expected("`+`, `-` or a closing bracket")),
            Some(_) => return Err(line.error(start + 1, "this register cannot hold an address")),
            None => Operand::At(self.expression(line)?),
        };
        if matches!(line.peek(), b'+' | b'-') {
            let error = line.expected("a closing bracket");
            return Err(error.hint("only ix and iy take an offset").into());
        }
        line.expect(closer)?;
        // In `(2+3)*4` the brackets only group.
        if matches!(operand, Operand::At(_)) && !line.at_operand_end() {
            *line = before;
            return self.expression(line).map(Operand::Immediate);
        }
        Ok(operand)
    }
}
