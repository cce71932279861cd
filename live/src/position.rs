//! Where a BASIC program is, and the GO SUBs that led there.

use tsdev_model::sysvar::SUBPPC;

use crate::Session;

/// The high byte of the word at the base of the GO SUB stack.
const STACK_MARKER: u8 = 0x3E;
/// More GO SUBs than memory can hold, in case the marker has been overwritten.
const GO_SUB_LIMIT: usize = 0x4000;

/// A statement, as the machine numbers it. A ZX81 keeps only the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u16,
    pub statement: u8,
}

impl Session {
    /// The statement that is running, or ran last; none for a typed command.
    pub fn position(&self) -> Option<Position> {
        let line = self.machine.peek_word(self.machine.model().shared.ppc);
        (line < 0x8000).then(|| Position { line, statement: self.statement_in(line) })
    }

    /// Which statement of `line` is running.
    pub(crate) fn statement_in(&self, line: u16) -> u8 {
        if self.is_zx81() { self.zx81_statement(line) } else { self.machine.peek(SUBPPC) }
    }

    /// The size of an entry of the GO SUB stack.
    pub(crate) fn go_sub_size(&self) -> u16 {
        if self.is_zx81() { 2 } else { 3 }
    }

    pub(crate) fn position_at(&self, address: u16) -> Position {
        let statement = if self.is_zx81() { 1 } else { self.machine.peek(address.wrapping_add(2)) };
        Position { line: self.machine.peek_word(address), statement }
    }

    /// The address of each entry of the GO SUB stack, the latest first.
    pub(crate) fn go_sub_entries(&self) -> Vec<u16> {
        let first = self.machine.peek_word(self.machine.model().shared.err_sp).checked_add(2);
        let entries = std::iter::successors(first, |entry| entry.checked_add(self.go_sub_size()));
        let is_entry = |entry: &u16| self.machine.peek(entry.wrapping_add(1)) != STACK_MARKER;
        entries.take_while(is_entry).take(GO_SUB_LIMIT).collect()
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
}
