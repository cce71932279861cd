//! The tape recorder, which moves a whole block at a time.

use std::sync::Arc;

/// Three times what a two-hour cassette holds, counting each block's leader as a kilobyte.
const RECORDING_LIMIT: usize = 4 << 20;
const LEADER_SIZE: usize = 1024;

/// What is in the recorder. A block is its flag, its data and its checksum, or on the ZX81 a
/// name and a program.
///
/// After the tape come the blocks that the program saved. A user would rewind to load or verify
/// those, so they can be played again, but only once in vain.
#[derive(Clone, Debug, Default)]
pub struct Deck {
    tape: Arc<[Vec<u8>]>,
    recorded: Arc<Vec<Vec<u8>>>,
    /// Of all that was saved, whether or not there was room for it.
    recorded_size: usize,
    /// In the tape and then the recording.
    position: usize,
    may_rewind: bool,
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
        self.tape = blocks.into();
        self.position = 0;
    }

    /// Adds blocks to the end of the tape.
    pub fn append(&mut self, blocks: &[Vec<u8>]) {
        self.tape = [&self.tape, blocks].concat().into();
    }

    /// How many of the tape's blocks have been played.
    pub fn position(&self) -> usize {
        self.position.min(self.tape.len())
    }

    pub fn blocks_left(&self) -> usize {
        self.tape.len() - self.position()
    }

    /// Winds on to a block, as after those before it have been played as sound.
    pub fn wind_to(&mut self, position: usize) {
        self.position = self.position.max(position.min(self.tape.len()));
    }

    /// Every block that has been saved.
    pub fn recorded(&self) -> &[Vec<u8>] {
        &self.recorded
    }

    /// Whether more was saved than [`Deck::recorded`] could hold.
    pub fn has_run_out(&self) -> bool {
        self.recorded_size > RECORDING_LIMIT
    }

    pub(crate) fn record(&mut self, block: Vec<u8>) {
        self.recorded_size = self.recorded_size.saturating_add(LEADER_SIZE + block.len());
        if !self.has_run_out() {
            Arc::make_mut(&mut self.recorded).push(block);
        }
    }

    /// The next block, or none at the end.
    pub(crate) fn play(&mut self) -> Option<Vec<u8>> {
        if self.position == self.tape.len() + self.recorded.len() && !self.is_at_end() {
            self.position = self.tape.len();
            self.may_rewind = false;
        }
        let block = self.tape.iter().chain(&*self.recorded).nth(self.position)?.clone();
        self.position += 1;
        Some(block)
    }

    /// Notes that a block was loaded, rather than only looked at.
    pub(crate) fn allow_rewind(&mut self) {
        self.may_rewind |= !self.recorded.is_empty();
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.tape.len() + self.recorded.len() && !self.may_rewind
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_for_ever_runs_off_the_end_of_the_tape() {
        let mut deck = Deck::default();
        for _ in 0..2048 {
            deck.record(vec![0; 1024]);
        }
        assert!(!deck.has_run_out());
        deck.record(vec![0]);
        assert_eq!((deck.has_run_out(), deck.recorded().len()), (true, 2048));
    }
}
