//! A cartridge in the TS2068's slot.

use tsdev_model::{Location, Page};
use tsdev_tape::{Bank, Cartridge, Chunk};

use crate::hidden::CHUNK_SIZE;
use crate::memory::{Chip, Memory};

const BANKS: [(u8, Page); 3] =
    [(Bank::DOCK, Page::DOCK), (Bank::EXROM, Page::EXROM), (Bank::HOME, Page::HOME)];

fn start(page: Page, chunk: usize) -> Location {
    page.at((chunk * CHUNK_SIZE) as u16)
}

/// What the cartridge does not have is left as it is.
pub fn insert(cartridge: &Cartridge, memory: &mut Memory) {
    for bank in &cartridge.banks {
        let Some((_, page)) = BANKS.into_iter().find(|(id, _)| *id == bank.id) else { continue };
        for (index, chunk) in bank.chunks.iter().enumerate() {
            let chip = match chunk {
                Chunk::Absent => continue,
                Chunk::Rom(_) => Chip::CartridgeRom,
                Chunk::Ram(_) => Chip::Ram,
            };
            memory.fit(start(page, index), chip, chunk.image().unwrap_or(&[0; CHUNK_SIZE]));
        }
    }
}

/// What is in DOCK and EXROM, with any RAM as it is now.
pub fn contents(memory: &Memory) -> Option<Cartridge> {
    let bank = |(id, page): &(u8, Page)| {
        let chunks = std::array::from_fn(|index| {
            let image = || Box::new(memory.chunk(start(*page, index)));
            match memory.chip(start(*page, index)) {
                Chip::Ram => Chunk::Ram(Some(image())),
                Chip::CartridgeRom => Chunk::Rom(image()),
                Chip::SystemRom | Chip::Absent => Chunk::Absent,
            }
        });
        Some(Bank { id: *id, chunks }).filter(|it| it.chunks.iter().any(|it| *it != Chunk::Absent))
    };
    let banks: Vec<Bank> = BANKS[..2].iter().filter_map(bank).collect();
    (!banks.is_empty()).then_some(Cartridge { banks })
}
