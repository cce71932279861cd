//! The screen as a grid of characters. A condition may read it before every statement, so only the
//! rows that have changed are read again.

mod picture;

use rustc_hash::FxHashMap;
use tsdev_emulator::Machine;
use tsdev_model::charset::{self, FIRST_BLOCK, FIRST_UDG, LAST_UDG};
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::zx81::charset::{INVERSE, NEWLINE};
use tsdev_model::{Dialect, Model, sysvar, zx81};

pub use picture::builtin_font;

type Shape = [u8; 8];

/// Codes that Unicode has no character for are kept in its private area.
const PRIVATE_AREA: u32 = 0xE000;

pub fn unprintable(code: u8) -> char {
    char::from_u32(PRIVATE_AREA + u32::from(code)).unwrap_or_default()
}

/// The character for a code in a string. As in a source, a ZX81's inverse letters are lower case.
pub fn character(code: u8, dialect: Dialect) -> char {
    let letter = || zx81::charset::decode(code ^ INVERSE).filter(char::is_ascii_uppercase);
    let known = match dialect.is_zx81() {
        true => zx81::charset::decode(code).or_else(|| Some(letter()?.to_ascii_lowercase())),
        false => charset::decode(code),
    };
    known.filter(|known| dialect.encode(*known) == Some(code)).unwrap_or(unprintable(code))
}

pub fn code(character: char, dialect: Dialect) -> Option<u8> {
    let private = u32::from(character).checked_sub(PRIVATE_AREA);
    dialect.encode(character).or_else(|| private?.try_into().ok())
}

/// Text as it can be printed.
pub fn spell(text: &str) -> String {
    let spell =
        |character: char| match u8::try_from(u32::from(character).wrapping_sub(PRIVATE_AREA)) {
            Ok(code @ FIRST_UDG..=LAST_UDG) => format!("\\{}", charset::udg_letter(code)),
            Ok(code) => format!("\\{{{code}}}"),
            Err(_) => character.to_string(),
        };
    text.chars().map(spell).collect()
}

fn shape_at(machine: &Machine, address: u16, stride: u16) -> Shape {
    std::array::from_fn(|y| machine.peek(address.wrapping_add(y as u16 * stride)))
}

/// A ZX81's rows of codes, which may be short.
fn zx81_rows(machine: &Machine) -> impl Iterator<Item = &[u8]> {
    let first = machine.peek_word(zx81::sysvar::D_FILE).wrapping_add(1);
    let mut rest = &machine.memory()[first.into()..];
    (0..ROWS).map(move |_| {
        let length = rest.iter().take(COLUMNS.into()).take_while(|code| **code != NEWLINE).count();
        let row = &rest[..length];
        rest = rest.get(length + 1..).unwrap_or_default();
        row
    })
}

pub struct Screen {
    /// The ROM's characters, by shape.
    font: FxHashMap<Shape, u8>,
    /// The bytes that each row was read from.
    bytes: Vec<Vec<u8>>,
    /// Each has a character for every column.
    rows: Vec<String>,
}

impl Screen {
    pub fn new(machine: &Machine) -> Screen {
        let shape = |code: u8| shape_at(machine, Model::FONT_START + u16::from(code - 32) * 8, 1);
        let (font, rows) = ((32..128).rev().map(|code| (shape(code), code)), usize::from(ROWS));
        let blank = " ".repeat(COLUMNS.into());
        Screen { font: font.collect(), bytes: vec![Vec::new(); rows], rows: vec![blank; rows] }
    }

    pub fn rows(&mut self, machine: &Machine) -> &[String] {
        if machine.model().dialect.is_zx81() {
            for (index, codes) in zx81_rows(machine).enumerate() {
                if self.bytes[index] != codes {
                    let plain = |code: &u8| {
                        zx81::charset::decode(*code).or(zx81::charset::decode(code & !INVERSE))
                    };
                    let text: String = codes
                        .iter()
                        .map(|code| plain(code).unwrap_or(char::REPLACEMENT_CHARACTER))
                        .collect();
                    self.rows[index] = format!("{text:0$}", usize::from(COLUMNS));
                    self.bytes[index] = codes.to_vec();
                }
            }
            return &self.rows;
        }
        for (row, index) in (0..ROWS).zip(0..) {
            let start = |y: u8| usize::from(display::pixel_address(row * 8 + y, 0));
            let lines = (0..8).map(|y| &machine.memory()[start(y)..][..COLUMNS.into()]);
            if !lines.clone().eq(self.bytes[index].chunks(COLUMNS.into())) {
                let cell = |column| shape_at(machine, display::cell_address(row, column), 256);
                self.rows[index] =
                    (0..COLUMNS).map(|column| self.read(cell(column), machine)).collect();
                self.bytes[index] = lines.flatten().copied().collect();
            }
        }
        &self.rows
    }

    /// The first match among the block graphics, the ROM's font, the program's and the UDGs, and
    /// then among their inverses.
    fn read(&self, shape: Shape, machine: &Machine) -> char {
        let table = |pointer: u16, first: u8, mut codes: std::ops::RangeInclusive<u8>, shape| {
            let address =
                |code: u8| machine.peek_word(pointer).wrapping_add(u16::from(code - first) * 8);
            codes.find(|code| {
                machine.memory()[address(*code).into()..].first_chunk() == Some(&shape)
            })
        };
        let known = |shape: Shape| {
            (self.font.get(&shape).copied())
                .or_else(|| table(sysvar::CHARS, 0, 32..=127, shape))
                .or_else(|| table(sysvar::UDG, FIRST_UDG, FIRST_UDG..=LAST_UDG, shape))
        };
        let is_block = |code: &u8| charset::block_shape(*code) == shape;
        let block =
            if shape == [0; 8] { Some(b' ') } else { (FIRST_BLOCK..FIRST_UDG).find(is_block) };
        let found = block.or_else(|| known(shape)).or_else(|| known(shape.map(|row| !row)));
        found.map_or(char::REPLACEMENT_CHARACTER, |code| character(code, machine.model().dialect))
    }
}
