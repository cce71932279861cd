//! What is in this family's ROM image, and where it has traps outside it.

use tsdev_emulator::Breakpoints;
use tsdev_model::Model;
use tsdev_model::charset as ascii;
use tsdev_model::font::glyph;
use tsdev_model::zx81::{FONT_START, charset};

use super::{display, keyboard, print};
use crate::rom::Parts;

/// The ROM appears again here, where fetching it would draw it.
const UPPER_COPY: std::ops::Range<u16> = 0x8000..0xC000;

pub fn parts() -> Parts {
    let shape = |code: u8| match charset::decode(code).and_then(ascii::encode) {
        Some(letter) if code > 10 => lowered(glyph(letter)),
        _ => charset::graphic_shape(code),
    };
    Parts {
        source: include_str!("rom.asm"),
        symbols: &display::SYMBOLS,
        blanks: Vec::new(),
        tables: vec![
            (keyboard::KEY_TABLE, keyboard::table()),
            (print::KEYWORD_TABLE, print::keyword_table()),
            (FONT_START, (0..64).flat_map(shape).collect()),
        ],
    }
}

pub fn add_traps(model: &Model, breakpoints: &mut Breakpoints) {
    for address in UPPER_COPY.filter(|address| usize::from(*address) >= model.ram_end()) {
        breakpoints.add(address);
    }
}

/// A glyph with its top row blank, since programs that enlarge the font count on that. It gives up
/// the row that is most like the one below.
fn lowered(mut shape: [u8; 8]) -> [u8; 8] {
    if shape[0] != 0 {
        let spare = [4, 1, 5, 2, 3, 0]
            .into_iter()
            .min_by_key(|row| (shape[*row] ^ shape[row + 1]).count_ones());
        shape.copy_within(..spare.unwrap_or(0), 1);
        shape[0] = 0;
    }
    shape
}
