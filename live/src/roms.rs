//! The original ROMs, known by their checksums.

use tsdev_model::{Model, SPECTRUM_48, TS1000, TS1500, TS2068, ZX81};

/// One chip of a machine's ROM.
#[derive(Debug, PartialEq)]
pub struct KnownRom {
    pub title: &'static str,
    /// What it is called once installed.
    pub file_name: &'static str,
    pub model: &'static Model,
    pub size: usize,
    crc32: u32,
}

/// A model's chips are in the order they have in its image.
pub static KNOWN_ROMS: [KnownRom; 5] = [
    KnownRom {
        title: "TS2068 HOME ROM",
        file_name: "ts2068-home.rom",
        model: &TS2068,
        size: 0x4000,
        crc32: 0xBF44_EC3F,
    },
    KnownRom {
        title: "TS2068 EXROM",
        file_name: "ts2068-exrom.rom",
        model: &TS2068,
        size: 0x2000,
        crc32: 0xAE16_233A,
    },
    KnownRom {
        title: "ZX Spectrum 48K ROM",
        file_name: "48.rom",
        model: &SPECTRUM_48,
        size: 0x4000,
        crc32: 0xDDEE_531F,
    },
    KnownRom {
        title: "TS1000 and ZX81 ROM",
        file_name: "zx81.rom",
        model: &TS1000,
        size: 0x2000,
        crc32: 0x4B1D_D6EB,
    },
    KnownRom {
        title: "TS1500 ROM",
        file_name: "ts1500.rom",
        model: &TS1500,
        size: 0x2000,
        crc32: 0x7DD1_9C48,
    },
];

impl KnownRom {
    pub fn fits(&self, model: &Model) -> bool {
        self.model == if *model == ZX81 { &TS1000 } else { model }
    }

    /// Every known chip in `image`, which may join several or be padded.
    pub fn find_in(image: &[u8]) -> impl Iterator<Item = (&'static KnownRom, &[u8])> {
        KNOWN_ROMS.iter().filter_map(|rom| {
            let mut candidates = image.windows(rom.size).step_by(0x2000);
            Some((rom, candidates.find(|bytes| crc32fast::hash(bytes) == rom.crc32)?))
        })
    }
}
