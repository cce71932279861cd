//! Whole programs to and from the deck. On tape, one is its name, with the last character inverted,
//! and then memory from VERSN up to the address in E_LINE.

use tsdev_model::zx81::sysvar::{E_LINE, VERSN};

use crate::Machine;

const LONGEST_NAME: u16 = 128;
// How long the ROM's SAVE takes, in T-states.
const SILENCE: u64 = 16_600_000;
const ZERO_BIT: u64 = 8289;
const ONE_BIT: u64 = 13_164;
const BYTE_GAP: u64 = 136;

fn name_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|code| code & 0x80 != 0).map_or(bytes.len(), |last| last + 1)
}

impl Machine {
    fn name_at(&self, address: u16) -> Vec<u8> {
        let mut name = self.peek_bytes(address, LONGEST_NAME);
        name.truncate(name_length(&name));
        name
    }

    /// Plays the tape up to the program whose name is at `name`, or the next if there is none, and
    /// loads it. Gives false at the end of the tape.
    pub fn load_program(&mut self, name: Option<u16>) -> bool {
        let wanted = name.map(|address| self.name_at(address));
        while let Some(block) = self.deck.play() {
            let (name, image) = block.split_at(name_length(&block));
            if wanted.as_ref().is_none_or(|wanted| wanted == name) {
                self.deck.allow_rewind();
                self.poke_bytes(VERSN, image);
                return true;
            }
        }
        false
    }

    /// The machine's clock moves on by the time that saving takes, but nobody has to wait for it.
    pub fn save_program(&mut self, name: u16) {
        let image = self.peek_bytes(VERSN, self.peek_word(E_LINE).saturating_sub(VERSN));
        let block = [self.name_at(name), image].concat();
        let ones: u64 = block.iter().map(|byte| u64::from(byte.count_ones())).sum();
        let bytes = block.len() as u64;
        self.skip_time(SILENCE + ones * ONE_BIT + (bytes * 8 - ones) * ZERO_BIT + bytes * BYTE_GAP);
        self.deck.record(block);
    }
}
