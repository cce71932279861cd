//! BASIC's variables, as they are in memory.

use tsdev_basic::Number;
use tsdev_basic::grammar::Kind;
use tsdev_model::Dialect;

use crate::{Position, Session};

// The top three bits of a variable's first byte.
const STRING: u8 = 0x40;
const NUMBER: u8 = 0x60;
const NUMBERS: u8 = 0x80;
const LONG_NAME: u8 = 0xA0;
const CHARACTERS: u8 = 0xC0;
const LOOP: u8 = 0xE0;
/// What BASIC keeps free between its workspace and the stack.
const SPARE_BYTES: usize = 80;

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

/// The start of a variable that is no array; none if BASIC has no such name.
fn heading(name: &str, dialect: Dialect) -> Option<Vec<u8>> {
    let letters = name.strip_suffix('$').unwrap_or(name);
    let is_name = letters.starts_with(char::is_alphabetic)
        && letters.bytes().all(|code| code.is_ascii_alphanumeric());
    let mut codes = dialect.own_codes(letters.as_bytes());
    let tag = match codes.len() {
        1 if letters != name => STRING,
        1 => NUMBER,
        2.. if letters == name => LONG_NAME,
        _ => return None,
    };
    *codes.last_mut()? |= 0x80;
    codes[0] = codes[0] & 0x1F | tag;
    is_name.then_some(codes)
}

impl Session {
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

    /// Between statements, makes a plain number of five bytes or a string, in place of any of that
    /// name. Nothing after the variables is then in use but the edit line.
    pub fn make_variable(&mut self, name: &str, value: &[u8]) -> Result<(), String> {
        let model = self.machine.model();
        let mut item = heading(name, model.dialect)
            .ok_or_else(|| format!("BASIC cannot have a variable called `{name}`"))?;
        if name.ends_with('$') {
            item.extend((value.len() as u16).to_le_bytes());
        }
        let is_old = |old: &Variable| old.name == name && old.kind() != Kind::NumberArray;
        let old = self.variables().into_iter().find(is_old);
        let (machine, shared) = (&mut self.machine, model.shared);
        let [e_line, stkend] = [shared.e_line, shared.stkend].map(|it| machine.peek_word(it));
        let replaced = old.map_or(e_line.wrapping_sub(1)..e_line.wrapping_sub(1), |old| {
            let length = if let Value::String(old) = &old.value { old.len() } else { value.len() };
            old.address.wrapping_sub(item.len() as u16)..old.address.saturating_add(length as u16)
        });
        item.extend(value);
        item.extend(machine.peek_bytes(replaced.end, stkend.saturating_sub(replaced.end)));
        let new_end = usize::from(replaced.start) + item.len();
        let ceiling = match model.fixed_stack {
            Some(_) => machine.peek_word(shared.ramtop),
            None => machine.cpu.sp,
        };
        if new_end + SPARE_BYTES > ceiling.into() {
            return Err(format!("there is no room in memory for `{name}`"));
        }
        machine.poke_bytes(replaced.start, &item);
        let growth = (new_end as u16).wrapping_sub(stkend);
        let mut pointers = vec![shared.e_line, shared.workspace, shared.stkbot, shared.stkend];
        pointers.dedup();
        for pointer in pointers {
            machine.poke_word(pointer, machine.peek_word(pointer).wrapping_add(growth));
        }
        Ok(())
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
        let (offset, size, value) = match tag & 0xE0 {
            NUMBER => (1, 6, Value::Number(number(1)?)),
            LONG_NAME => {
                let last = 1 + bytes[1..].iter().position(|code| code & 0x80 != 0)?;
                name.extend(bytes[1..=last].iter().map(|code| letter(code & 0x7F)));
                (last + 1, last + 6, Value::Number(number(last + 1)?))
            }
            LOOP => {
                let (value, limit, step) = (number(1)?, number(6)?, number(11)?);
                let next = self.position_at(start.wrapping_add(1 + Variable::LOOP_LINE));
                (1, 19 - usize::from(self.is_zx81()), Value::Loop { value, limit, step, next })
            }
            STRING => {
                let size = 3 + usize::from(word(1)?);
                (3, size, Value::String(bytes.get(3..size)?.to_vec()))
            }
            kind @ (NUMBERS | CHARACTERS) => {
                let (size, offset) =
                    (3 + usize::from(word(1)?), 4 + 2 * usize::from(*bytes.get(3)?));
                let sizes = (4..offset).step_by(2).map(word).collect::<Option<_>>()?;
                let data = bytes.get(offset..size)?;
                (
                    offset,
                    size,
                    match kind {
                        NUMBERS => Value::Numbers {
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
