//! The tape recorder, which moves a whole block at a time.

use std::sync::Arc;

/// What is in the recorder. A block is its flag, its data and its checksum.
#[derive(Clone, Debug, Default)]
pub struct Deck {
    tape: Arc<[Vec<u8>]>,
    position: usize,
    /// Every block that has been saved.
    pub recorded: Vec<Vec<u8>>,
}

/// The part of memory that a block goes to or comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub flag: u8,
    pub address: u16,
    pub length: u16,
}

impl Deck {
    /// Puts in a tape, at its start.
    pub fn insert(&mut self, blocks: Vec<Vec<u8>>) {
        (self.tape, self.position) = (blocks.into(), 0);
    }

    /// The next block, or none at the end of the tape.
    pub(crate) fn play(&mut self) -> Option<Vec<u8>> {
        let block = self.tape.get(self.position)?.clone();
        self.position += 1;
        Some(block)
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.tape.len()
    }
}
