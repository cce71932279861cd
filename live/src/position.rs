//! Reading a BASIC program's state out of memory: its variables, and where it is.

use tsdev_basic::Number;
use tsdev_basic::grammar::Kind;
use tsdev_model::sysvar::SUBPPC;

use crate::Session;

/// The high byte of the word at the base of the GO SUB stack.
const STACK_MARKER: u8 = 0x3E;
/// More variables or GO SUBs than memory can hold, in case it has been POKEd into a circle.
const ITEM_LIMIT: usize = 0x4000;

/// A statement, as the machine numbers it. A ZX81 keeps only the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u16,
    pub statement: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// In lower case, with its `$` if it has one.
    pub name: String,
    /// Where its value, or its first element, is.
    pub address: u16,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Number),
    /// `next` is where NEXT goes back to.
    Loop {
        value: Number,
        limit: Number,
        step: Number,
        next: Position,
    },
    /// In the machine's own codes.
    String(Vec<u8>),
    Numbers {
        sizes: Vec<u16>,
        elements: Vec<Number>,
    },
    Characters {
        sizes: Vec<u16>,
        elements: Vec<u8>,
    },
}

impl Variable {
    /// Where a loop variable keeps the line that it goes back to.
    pub(crate) const LOOP_LINE: u16 = 15;

    pub fn kind(&self) -> Kind {
        match self.value {
            Value::Number(_) | Value::Loop { .. } => Kind::Number,
            Value::Numbers { .. } => Kind::NumberArray,
            Value::String(_) | Value::Characters { .. } => Kind::String,
        }
    }

    /// Every number that it holds.
    pub fn numbers(&self) -> &[Number] {
        match &self.value {
            Value::Number(value) | Value::Loop { value, .. } => std::slice::from_ref(value),
            Value::Numbers { elements, .. } => elements,
            Value::String(_) | Value::Characters { .. } => &[],
        }
    }
}

impl Session {
    /// The statement that is running, or ran last; none for a typed command.
    pub fn position(&self) -> Option<Position> {
        let line = self.machine.peek_word(self.machine.model().shared.ppc);
        let statement =
            if self.is_zx81() { self.zx81_statement(line) } else { self.machine.peek(SUBPPC) };
        (line < 0x8000).then_some(Position { line, statement })
    }

    pub(crate) fn position_at(&self, address: u16) -> Position {
        let statement = if self.is_zx81() { 1 } else { self.machine.peek(address.wrapping_add(2)) };
        Position { line: self.machine.peek_word(address), statement }
    }

    /// The address of each entry of the GO SUB stack, the latest first.
    pub(crate) fn go_sub_entries(&self) -> Vec<u16> {
        let first = self.machine.peek_word(self.machine.model().shared.err_sp).checked_add(2);
        let size = if self.is_zx81() { 2 } else { 3 };
        let entries = std::iter::successors(first, |entry| entry.checked_add(size));
        let is_entry = |entry: &u16| self.machine.peek(entry.wrapping_add(1)) != STACK_MARKER;
        entries.take_while(is_entry).take(ITEM_LIMIT).collect()
    }

    /// The GO SUB statements that have yet to be returned from, the latest first.
    pub fn go_subs(&self) -> Vec<Position> {
        let caller = |entry: u16| match self.position_at(entry) {
            Position { line, .. } if self.is_zx81() => {
                Position { line: line.wrapping_sub(1), statement: u8::MAX }
            }
            after => Position { statement: after.statement.wrapping_sub(1), ..after },
        };
        self.go_sub_entries().into_iter().map(caller).collect()
    }

    /// In the order that they have in memory. Within a statement, the list may be cut short.
    pub fn variables(&self) -> Vec<Variable> {
        let shared = self.machine.model().shared;
        let (mut address, end) =
            (self.machine.peek_word(shared.vars), self.machine.peek_word(shared.e_line));
        let mut variables = Vec::new();
        while let Some((variable, next)) =
            self.variable_at(address, end).filter(|(_, next)| *next > address)
        {
            variables.push(variable);
            address = next;
        }
        variables
    }

    /// The variable at `start`, and the address after it, if all of it is below `end`.
    fn variable_at(&self, start: u16, end: u16) -> Option<(Variable, u16)> {
        let (machine, dialect) = (&self.machine, self.machine.model().dialect);
        let bytes = machine.memory().get(usize::from(start)..usize::from(end))?;
        let word = |at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let number = |at: usize| bytes.get(at..)?.first_chunk().copied().map(Number);
        let letter = |code: u8| char::from(dialect.common(code).to_ascii_lowercase());
        let tag = *bytes.first().filter(|tag| **tag & 0x1F != 0)?;
        let mut name = letter(tag & 0x1F | dialect.own(b'a') & 0xE0).to_string();
        let (offset, size, value) = match tag >> 5 {
            0b011 => (1, 6, Value::Number(number(1)?)),
            0b101 => {
                let last = 1 + bytes[1..].iter().position(|code| code & 0x80 != 0)?;
                name.extend(bytes[1..=last].iter().map(|code| letter(code & 0x7F)));
                (last + 1, last + 6, Value::Number(number(last + 1)?))
            }
            0b111 => {
                let (value, limit, step) = (number(1)?, number(6)?, number(11)?);
                let next = self.position_at(start.wrapping_add(1 + Variable::LOOP_LINE));
                (1, 19 - usize::from(self.is_zx81()), Value::Loop { value, limit, step, next })
            }
            0b010 => {
                let size = 3 + usize::from(word(1)?);
                (3, size, Value::String(bytes.get(3..size)?.to_vec()))
            }
            kind @ (0b100 | 0b110) => {
                let (size, offset) =
                    (3 + usize::from(word(1)?), 4 + 2 * usize::from(*bytes.get(3)?));
                let sizes = (4..offset).step_by(2).map(word).collect::<Option<_>>()?;
                let data = bytes.get(offset..size)?;
                (
                    offset,
                    size,
                    match kind {
                        0b100 => Value::Numbers {
                            sizes,
                            elements: data.as_chunks().0.iter().copied().map(Number).collect(),
                        },
                        _ => Value::Characters { sizes, elements: data.to_vec() },
                    },
                )
            }
            _ => return None,
        };
        let mut variable = Variable { name, address: start + offset as u16, value };
        if variable.kind() == Kind::String {
            variable.name.push('$');
        }
        Some((variable, start.checked_add(size as u16)?))
    }
}
