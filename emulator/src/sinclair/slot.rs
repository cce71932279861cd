//! The two banks that the TS2068 can page over its own memory: the cartridge's DOCK, and EXROM.

use std::sync::Arc;

use tsdev_tape::Cartridge;

use crate::Bank;
use crate::memory::{CHUNK_SIZE, Chunk, Memory};

const DOCK: usize = 0;
const EXROM: usize = 1;

#[derive(Clone)]
pub struct Slot {
    /// Clones share each chunk until its RAM is written.
    banks: [[(Bank, Arc<Chunk>); 8]; 2],
    /// Which bank is over each chunk.
    paged: [Option<usize>; 8],
}

impl Slot {
    /// An empty DOCK reads FF. The EXROM has no address decoding, so it repeats in every chunk.
    pub fn new(exrom: &[u8]) -> Slot {
        let dock = (Bank::Dock, Arc::new([0xFF; CHUNK_SIZE]));
        let exrom = (Bank::Exrom, Arc::new(std::array::from_fn(|offset| exrom[offset])));
        Slot {
            banks: [dock, exrom].map(|it| std::array::from_fn(|_| it.clone())),
            paged: [None; 8],
        }
    }

    /// Leaves nothing paged in.
    pub fn insert(&mut self, cartridge: &Cartridge, memory: &mut Memory) {
        self.page(0, false, memory);
        for bank in &cartridge.banks {
            for (index, chunk) in bank.chunks.iter().enumerate() {
                let contents = chunk.image().copied().unwrap_or([0; CHUNK_SIZE]);
                let kind = |rom: Bank| {
                    if matches!(chunk, tsdev_tape::Chunk::Rom(_)) { rom } else { Bank::Ram }
                };
                match bank.id {
                    _ if *chunk == tsdev_tape::Chunk::Absent => {}
                    tsdev_tape::Bank::DOCK => {
                        self.banks[DOCK][index] = (kind(Bank::Dock), Arc::new(contents))
                    }
                    // These are not the ROMs whose addresses are watched, so they count as the cartridge's.
                    tsdev_tape::Bank::EXROM => {
                        self.banks[EXROM][index] = (kind(Bank::Dock), Arc::new(contents))
                    }
                    tsdev_tape::Bank::HOME => memory.replace(index, kind(Bank::Dock), &contents),
                    _ => {}
                }
            }
        }
    }

    /// Pages one bank over the chunks whose bits are set, and brings back the rest.
    pub fn page(&mut self, chunks: u8, is_exrom: bool, memory: &mut Memory) {
        for index in 0..8 {
            let wanted = (chunks & 1 << index != 0).then_some(if is_exrom { EXROM } else { DOCK });
            let old = std::mem::replace(&mut self.paged[index], wanted);
            if old == wanted {
                continue;
            }
            if let Some((Bank::Ram, contents)) = old.map(|bank| &mut self.banks[bank][index]) {
                *Arc::make_mut(contents) = *memory.chunk(index);
            }
            match wanted.map(|bank| &self.banks[bank][index]) {
                Some((bank, contents)) => memory.cover(index, *bank, contents),
                None => memory.uncover(index),
            }
        }
    }
}
