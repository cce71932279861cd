//! What follows the code: constants, the variables' records, and the runtime's tables.

use std::collections::BTreeMap;
use std::ops::Range;

use tsdev_basic::Number;
use tsdev_basic::grammar::Kind;
use tsdev_basic::variables::Value;
use tsdev_model::Dialect;

use super::{Generator, variable_label};
use crate::ir::{Role, VariableId};
use crate::plan::Mode;

/// A record's size is one byte.
pub const LONGEST_NAME: usize = 200;
/// In `places`, each statement has the size of its code, with bit 7 set if the next line follows.
/// This says that so many bytes of it come first, and that more is to come.
pub const PLACE_MORE: u8 = 126;
/// And this that the address of the line follows.
pub const PLACE_LINE: u8 = 127;
const ENDS_LINE: u8 = 0x80;
const ENTRY_SIZE: usize = 5;

/// Where the parts of a loop variable's record are, counted from its state.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub position_size: u16,
}

impl Record {
    pub const VALUE: u16 = 2;
    pub const LIMIT: u16 = 7;
    pub const STEP: u16 = 12;
    pub const POSITION: u16 = 17;

    pub fn of(dialect: Dialect) -> Record {
        Record { position_size: if dialect.has_colons { 3 } else { 2 } }
    }

    /// The address of the code that NEXT goes back to, if that is known.
    pub fn body(self) -> u16 {
        Record::POSITION + self.position_size
    }
}

pub fn number_label(bytes: [u8; 5]) -> String {
    let number = Number(bytes);
    match number.to_f64() {
        value if number == Number::short(value as u16, false) => format!("number_{value}"),
        _ => bytes.iter().fold("number_x".to_owned(), |name, byte| format!("{name}{byte:02X}")),
    }
}

impl Generator<'_> {
    /// Gives the sizes that the runtime must be told.
    pub fn tables(
        &mut self,
        statements: &[Range<usize>],
        paces: &BTreeMap<usize, u8>,
    ) -> Vec<(&'static str, usize)> {
        self.places(statements);
        let entries = self.entries();
        let pointers = self.records();
        for bytes in std::mem::take(&mut self.numbers) {
            self.code.label(number_label(bytes));
            self.code.bytes(&bytes);
        }
        for (index, bytes) in std::mem::take(&mut self.texts).iter().enumerate() {
            self.code.label(format!("text{index}"));
            self.code.bytes(bytes);
        }
        self.code.label("data_statements");
        let addresses = self.program.data_addresses.iter().flatten();
        for address in addresses.chain(&[u16::MAX]).filter(|_| self.dialect.has_data) {
            emit!(self, "dw {address}");
        }
        for index in paces.keys() {
            self.code.label(format!("pace{index}"));
            emit!(self, "db 0");
        }
        for (scope, size) in std::mem::take(&mut self.temporary_sizes) {
            self.code.label(scope);
            emit!(self, "ds {size}");
        }
        let stride = 1 << entries.ilog2();
        vec![
            ("POINTER_COUNT", pointers),
            ("HAS_FUNCTIONS", usize::from(!self.program.functions.is_empty())),
            ("FIRST_STRIDE", (entries - stride) * ENTRY_SIZE),
            ("STRIDE", stride * ENTRY_SIZE),
        ]
    }

    /// From an address in the code to its line and statement.
    fn places(&mut self, statements: &[Range<usize>]) {
        let offsets = self.code.offsets();
        let sized = self.program.statements.iter().zip(statements);
        let sized: Vec<(u16, usize)> = sized
            .map(|(it, lines)| (it.line_address, offsets[lines.end] - offsets[lines.start]))
            .collect();
        let mut bytes = Vec::new();
        let mut lines_passed = usize::MAX;
        for line in sized.chunk_by(|one, other| one.0 == other.0) {
            let Some(last) = line.iter().rposition(|(_, size)| *size > 0) else {
                lines_passed = lines_passed.saturating_add(1);
                continue;
            };
            if lines_passed < 3 {
                bytes.resize(bytes.len() + lines_passed, ENDS_LINE);
            } else {
                bytes.push(PLACE_LINE);
                bytes.extend(line[0].0.to_le_bytes());
            }
            lines_passed = 0;
            for (_, size) in &line[..=last] {
                bytes.resize(bytes.len() + size / usize::from(PLACE_MORE), PLACE_MORE);
                bytes.push((size % usize::from(PLACE_MORE)) as u8);
            }
            if let Some(last) = bytes.last_mut() {
                *last |= ENDS_LINE;
            }
        }
        self.code.label("places");
        self.code.bytes(&bytes);
    }

    /// From a position to its code, in order. Gives how many there are.
    fn entries(&mut self) -> usize {
        self.code.label("entries");
        let mut count = 0;
        for (index, statement) in self.program.statements.iter().enumerate() {
            if self.plan.is_entry[index] {
                let (line, number) = (statement.position.line, statement.position.statement);
                let address = match self.plan.modes[index] {
                    Mode::Compiled => self.statement_label(index),
                    _ => "0".to_owned(),
                };
                emit!(self, "db {number}", "dw {line},{address}");
                count += 1;
            }
        }
        if count == 0 {
            emit!(self, "ds {ENTRY_SIZE}");
        }
        count.max(1)
    }

    /// The bytes that start a variable in VARS.
    fn stored_name(&self, id: VariableId) -> Vec<u8> {
        let name = &self.program.variable(id).name;
        let value = match name.kind {
            Kind::Number => Value::Number(Number::ZERO),
            Kind::NumberArray => Value::Numbers { sizes: Vec::new(), elements: Vec::new() },
            Kind::String => Value::String(Vec::new()),
        };
        let mut bytes = value.stored(&name.text, self.dialect).expect("the grammar read its name");
        bytes.truncate(name.text.trim_end_matches('$').len());
        bytes
    }

    /// They are in order of their first letters. Gives how many pointers there are.
    fn records(&mut self) -> usize {
        let program = self.program;
        let (parameters, variables): (Vec<VariableId>, Vec<VariableId>) =
            self.records.iter().partition(|id| program.variable(**id).role == Role::Parameter);
        let mut named: Vec<(Vec<u8>, VariableId)> =
            variables.into_iter().map(|id| (self.stored_name(id), id)).collect();
        named.sort_by_key(|(name, _)| name[0] & 0x1F);
        let first_of = |letter: u8| match named.iter().find(|(name, _)| name[0] & 0x1F == letter) {
            Some((_, id)) => format!("{}-1", variable_label(program, *id)),
            None => "last_record".to_owned(),
        };
        let letters =
            (0..=self.dialect.own(b'z') & 0x1F).map(first_of).collect::<Vec<_>>().join(",");
        self.code.label("letters");
        emit!(self, "dw {letters}");

        self.code.label("records");
        let mut pointers = Vec::new();
        for (name, id) in named {
            let label = variable_label(program, id);
            let size = match program.variable(id) {
                variable if variable.name.kind != Kind::Number => 2,
                variable if variable.role == Role::Plain => 5,
                _ => usize::from(Record::of(self.dialect).body() - Record::VALUE) + 2,
            };
            self.code.bytes(&[(2 + name.len() + size) as u8]);
            self.code.label(&label);
            self.code.bytes(&[&[0], &name[..]].concat());
            if size == 2 {
                emit!(self, "dw {label}_pointer");
                pointers.push(label);
            } else {
                emit!(self, "ds {size}");
            }
        }
        self.code.label("last_record");
        emit!(self, "ds 3");
        self.code.label("pointers");
        for label in &pointers {
            self.code.label(format!("{label}_pointer"));
            emit!(self, "dw 0");
        }
        if pointers.is_empty() {
            emit!(self, "dw 0");
        }
        for id in parameters {
            self.code.label(variable_label(program, id));
            emit!(self, "ds 5");
        }
        pointers.len().max(1)
    }
}
