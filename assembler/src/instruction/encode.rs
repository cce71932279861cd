//! Instructions to opcodes. Each function gives `None` for a form that the Z80 lacks.

use tsdev_model::Diagnostic;

use super::operand::Operand::{self, *};
use super::operand::{A, AT_HL, DE, HL, Offset, Prefix, SP};
use crate::expression::Value;
use crate::mnemonic::Mnemonic;
use crate::pass::Pass;
use crate::record::RELATIVE;
use crate::syntax::ZASM;

const EXTENDED: Prefix = 0xED;
const MEMORY: u8 = 6;

/// An operand that fills a three-bit register field.
#[derive(Clone, Copy)]
struct Field {
    number: u8,
    prefix: Prefix,
    displacement: Option<u8>,
}

impl Pass<'_, '_> {
    pub(super) fn encode(&mut self, mnemonic: Mnemonic, operands: &[Operand]) -> Option<()> {
        use Mnemonic::*;
        match (mnemonic, operands) {
            (Plain(bytes), []) => self.emit(bytes),
            (Ld, &[to, from]) => self.load(to, from)?,
            (Arithmetic(0), &[Pair(2, prefix), Pair(number, other)])
                if other == if number == 2 { prefix } else { 0 } =>
            {
                self.opcode(prefix, 0x09 | number << 4);
            }
            (Arithmetic(1), &[HL, Pair(number, 0)]) => self.opcode(EXTENDED, 0x4A | number << 4),
            (Arithmetic(3), &[HL, Pair(number, 0)]) => self.opcode(EXTENDED, 0x42 | number << 4),
            (Arithmetic(kind), &[A, Immediate(value)] | &[Immediate(value)]) => {
                self.with_byte(0xC6 | kind << 3, value);
            }
            (Arithmetic(kind), &[A, operand] | &[operand]) => {
                let field = self.field(operand)?;
                self.field_opcode(field, 0x80 | kind << 3 | field.number);
            }
            (Count(down), &[Pair(number, prefix)]) => {
                self.opcode(prefix, 3 | down << 3 | number << 4)
            }
            (Count(down), &[operand]) => {
                let field = self.field(operand)?;
                self.field_opcode(field, 4 | down | field.number << 3);
            }
            (Shift(kind), _) => self.bits(kind << 3, operands)?,
            (Bit(kind), [Immediate(bit), rest @ ..])
                if kind != 1 || rest.len() == 1 || self.syntax == ZASM =>
            {
                let bit = self.within(*bit, (0, 7), "a bit number") as u8;
                self.bits(kind << 6 | bit << 3, rest)?;
            }
            (Stack(kind), &[Pair(number @ 0..=2, prefix)]) => {
                self.opcode(prefix, 0xC0 | kind | number << 4);
            }
            (Stack(kind), [Af]) => self.emit(&[0xF0 | kind]),
            (Ex, [DE, HL] | [HL, DE]) => self.emit(&[0xEB]),
            (Ex, [Af, AfAlternate | Af] | [Af]) => self.emit(&[0x08]),
            (Ex, &[AtPair(3), Pair(2, prefix)] | &[Pair(2, prefix), AtPair(3)]) => {
                self.opcode(prefix, 0xE3)
            }
            (Jp, [AT_HL]) => self.emit(&[0xE9]),
            (Jp, &[Indexed(prefix, Offset { written: None, .. }) | Pair(2, prefix)]) => {
                self.opcode(prefix, 0xE9)
            }
            (Jp, &[Immediate(target)]) => self.jump(0xC3, target),
            (Jp, &[Condition(when), Immediate(target)]) => self.jump(0xC2 | when << 3, target),
            (Call, &[Immediate(target)]) => self.jump(0xCD, target),
            (Call, &[Condition(when), Immediate(target)]) => self.jump(0xC4 | when << 3, target),
            (Jr, &[Immediate(target)]) => self.relative_jump(0x18, target),
            (Jr, &[Condition(when @ 0..=3), Immediate(target)]) => {
                self.relative_jump(0x20 | when << 3, target);
            }
            (Djnz, &[Immediate(target)]) => self.relative_jump(0x10, target),
            (Ret, []) => self.emit(&[0xC9]),
            (Ret, &[Condition(when)]) => self.emit(&[0xC0 | when << 3]),
            (Rst, &[Immediate(target)]) => {
                let address = target.number.unwrap_or(0);
                (address & !0x38 == 0).then(|| self.emit(&[0xC7 | address as u8]))?;
            }
            (Im, &[Immediate(mode)]) => {
                let mode = self.within(mode, (0, 2), "an interrupt mode") as usize;
                self.opcode(EXTENDED, [0x46, 0x56, 0x5E][mode]);
            }
            (In, &[A, At(port)]) => self.with_byte(0xDB, port),
            (In, [Flags, AtC] | [AtC]) => self.opcode(EXTENDED, 0x70),
            (In, &[Register(number, 0), AtC]) if number != MEMORY => {
                self.opcode(EXTENDED, 0x40 | number << 3);
            }
            (Out, &[At(port), A]) => self.with_byte(0xD3, port),
            (Out, [AtC, Immediate(Value { number: Some(0) | None, .. })]) => {
                self.opcode(EXTENDED, 0x71)
            }
            (Out, &[AtC, Register(number, 0)]) if number != MEMORY => {
                self.opcode(EXTENDED, 0x41 | number << 3);
            }
            _ => return None,
        }
        Some(())
    }

    fn load(&mut self, to: Operand, from: Operand) -> Option<()> {
        match (to, from) {
            (AtPair(number @ 0..=1), A) => self.emit(&[0x02 | number << 4]),
            (A, AtPair(number @ 0..=1)) => self.emit(&[0x0A | number << 4]),
            (Special(number), A) => self.opcode(EXTENDED, 0x47 | number << 3),
            (A, Special(number)) => self.opcode(EXTENDED, 0x57 | number << 3),
            (At(address), A) => self.with_word(0, 0x32, address),
            (A, At(address)) => self.with_word(0, 0x3A, address),
            (At(address), Pair(2, prefix)) => self.with_word(prefix, 0x22, address),
            (Pair(2, prefix), At(address)) => self.with_word(prefix, 0x2A, address),
            (At(address), Pair(number, _)) => self.with_word(EXTENDED, 0x43 | number << 4, address),
            (Pair(number, _), At(address)) => self.with_word(EXTENDED, 0x4B | number << 4, address),
            (Pair(number, prefix), Immediate(value)) => {
                self.with_word(prefix, 1 | number << 4, value)
            }
            (SP, Pair(2, prefix)) => self.opcode(prefix, 0xF9),
            (_, Immediate(value)) => {
                let field = self.field(to)?;
                let byte = self.byte(value);
                self.field_opcode(field, 6 | field.number << 3);
                self.note_operand(value, self.unplaced, 1);
                self.emit(&[byte]);
            }
            _ => {
                let (to, from) = (self.field(to)?, self.field(from)?);
                // A prefix changes both H and L, unless it is being used for (IX+d).
                let agrees = |one: Field, other: Field| match (one.number, other.number) {
                    (MEMORY, number) => number != MEMORY && other.prefix == 0,
                    (4 | 5, 4 | 5) => one.prefix == other.prefix,
                    _ => true,
                };
                let prefixed = if to.prefix == 0 { from } else { to };
                (agrees(to, from) && agrees(from, to))
                    .then(|| self.field_opcode(prefixed, 0x40 | to.number << 3 | from.number))?;
            }
        }
        Some(())
    }

    /// A CB instruction. On (IX+d) it may also name a register that gets a copy of the result.
    fn bits(&mut self, opcode: u8, operands: &[Operand]) -> Option<()> {
        let (indexed, copy) = match *operands {
            [Register(number, 0)] => {
                self.emit(&[0xCB, opcode | number]);
                return Some(());
            }
            [indexed] => (indexed, MEMORY),
            [indexed, Register(copy, 0)] if copy != MEMORY => (indexed, copy),
            _ => return None,
        };
        let field = self.field(indexed)?;
        self.emit(&[field.prefix, 0xCB, field.displacement?, opcode | copy]);
        Some(())
    }

    fn field(&mut self, operand: Operand) -> Option<Field> {
        match operand {
            Register(number, prefix) => Some(Field { number, prefix, displacement: None }),
            Indexed(prefix, Offset { written, extra }) => {
                let offset =
                    written.map(|value| self.within(value, (-128, 127 - extra), "an index offset"));
                Some(Field {
                    number: MEMORY,
                    prefix,
                    displacement: Some((offset.unwrap_or(0) + extra) as u8),
                })
            }
            _ => None,
        }
    }

    fn opcode(&mut self, prefix: Prefix, opcode: u8) {
        self.emit(&[prefix, opcode][usize::from(prefix == 0)..]);
    }

    fn field_opcode(&mut self, field: Field, opcode: u8) {
        self.opcode(field.prefix, opcode);
        self.emit(field.displacement.as_slice());
    }

    fn with_byte(&mut self, opcode: u8, value: Value) {
        self.note_operand(value, self.unplaced + 1, 1);
        let value = self.byte(value);
        self.emit(&[opcode, value]);
    }

    fn with_word(&mut self, prefix: Prefix, opcode: u8, value: Value) {
        let word = self.word(value);
        self.opcode(prefix, opcode);
        self.note_operand(value, self.unplaced, 2);
        self.emit(&word.to_le_bytes());
    }

    fn jump(&mut self, opcode: u8, target: Value) {
        self.target = target.number.map(|address| address as u16);
        self.with_word(0, opcode, target);
    }

    fn relative_jump(&mut self, opcode: u8, target: Value) {
        let from = self.here() + 2;
        let distance = target.number.map_or(0, |address| address.saturating_sub(from));
        let excess = distance.abs_diff(distance.clamp(-128, 127));
        if excess > 0 {
            let unit = if excess == 1 { "byte" } else { "bytes" };
            let error = Diagnostic::error(format!("this jump is {excess} {unit} out of range"));
            self.report(error.at(target.span).hint("`jp` reaches any address"));
        }
        self.note_operand(target, self.unplaced + 1, RELATIVE);
        self.emit(&[opcode, distance as u8]);
    }
}
