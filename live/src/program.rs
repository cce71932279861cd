//! The BASIC program, as it is in memory.

use std::ops::Range;

use tsdev_basic::Line;
use tsdev_model::sysvar::{E_LINE, PROG, VARS};

use crate::Session;
use crate::prompt::END_MARKER;

/// A line in memory.
#[derive(Clone, Copy, Debug)]
pub struct StoredLine<'a> {
    pub number: u16,
    pub address: u16,
    /// Header and all. A length that runs past the end of the program is not believed.
    pub bytes: &'a [u8],
}

impl<'a> StoredLine<'a> {
    pub fn body(&self) -> &'a [u8] {
        &self.bytes[Line::HEADER_SIZE..]
    }
}

impl Session {
    /// Where the program is in memory.
    pub fn program_range(&self) -> Range<u16> {
        let model = self.machine.model();
        let start =
            if self.is_zx81() { model.program_start() } else { self.machine.peek_word(PROG) };
        start..self.machine.peek_word(model.shared.program_end)
    }

    pub(crate) fn program_bytes(&self) -> &[u8] {
        let Range { start, end } = self.program_range();
        self.machine.memory().get(start.into()..end.into()).unwrap_or_default()
    }

    pub fn lines(&self) -> impl Iterator<Item = StoredLine<'_>> {
        let (mut rest, end) = (self.program_bytes(), self.program_range().end);
        std::iter::from_fn(move || {
            let [high, low, short, long] = *rest.first_chunk()?;
            let size = Line::HEADER_SIZE + usize::from(u16::from_le_bytes([short, long]));
            let (address, bytes) =
                (end - rest.len() as u16, rest.split_off(..size.min(rest.len()))?);
            Some(StoredLine { number: u16::from_be_bytes([high, low]), address, bytes })
        })
    }

    pub(crate) fn line(&self, number: u16) -> Option<StoredLine<'_>> {
        self.lines().find(|line| line.number == number)
    }

    /// Line `number` as it is in memory, header and all; nothing if there is none.
    pub fn line_bytes(&self, number: u16) -> Vec<u8> {
        self.line(number).map(|line| line.bytes.to_vec()).unwrap_or_default()
    }

    /// At the prompt, replaces the program and forgets the variables.
    pub fn put_program(&mut self, program: &[u8]) {
        if self.is_zx81() {
            return self.put_zx81_program(program);
        }
        let start = self.machine.peek_word(PROG);
        let end = start.wrapping_add(program.len() as u16);
        self.machine.poke_bytes(start, &[program, &[END_MARKER]].concat());
        self.machine.poke_word(VARS, end);
        self.machine.poke_word(E_LINE, end.wrapping_add(1));
    }
}
