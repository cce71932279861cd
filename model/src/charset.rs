//! The character set: ASCII with `£` and `©`, block graphics, UDGs and control codes.

use crate::{Dialect, token};

pub const COMMA_TAB: u8 = 6;
pub const EDIT: u8 = 7;
pub const LEFT: u8 = 8;
pub const RIGHT: u8 = 9;
pub const DOWN: u8 = 10;
pub const UP: u8 = 11;
pub const DELETE: u8 = 12;
pub const ENTER: u8 = 13;
/// In a line, comes before the five hidden bytes of a number.
pub const NUMBER: u8 = 14;
/// The first of six colour controls, in the order of their keywords. Each takes one operand.
pub const INK: u8 = 16;
pub const PAPER: u8 = 17;
pub const FLASH: u8 = 18;
pub const BRIGHT: u8 = 19;
pub const INVERSE: u8 = 20;
pub const OVER: u8 = 21;
/// AT and TAB take two operands.
pub const AT: u8 = 22;
pub const TAB: u8 = 23;
pub const POUND: u8 = 96;
pub const COPYRIGHT: u8 = 127;
pub const FIRST_BLOCK: u8 = 128;
pub const FIRST_UDG: u8 = 144;
pub const LAST_UDG: u8 = 164;

/// Codes 128 to 143. Bits 0 to 3 are the top right, top left, bottom right and bottom left.
const BLOCKS: [char; 16] =
    [' ', '▝', '▘', '▀', '▗', '▐', '▚', '▜', '▖', '▞', '▌', '▛', '▄', '▟', '▙', '█'];

/// The code that shows `character`, if the machine has one.
#[inline]
pub fn encode(character: char) -> Option<u8> {
    match character {
        '£' => Some(POUND),
        '©' => Some(COPYRIGHT),
        '↑' => Some(b'^'),
        ' '..='~' => Some(character as u8),
        _ => (FIRST_BLOCK..).zip(BLOCKS).find(|(_, block)| *block == character).map(|pair| pair.0),
    }
}

/// The Unicode character for a code that has a fixed shape.
pub fn decode(code: u8) -> Option<char> {
    match code {
        POUND => Some('£'),
        COPYRIGHT => Some('©'),
        b' '..=b'~' => Some(char::from(code)),
        FIRST_BLOCK..FIRST_UDG => Some(BLOCKS[usize::from(code - FIRST_BLOCK)]),
        _ => None,
    }
}

/// A code as text, with UDGs as `\a` to `\u`. Anything that is no character is U+FFFD.
pub(crate) fn show(code: u8) -> String {
    match code {
        b'\\' => r"\\".to_owned(),
        FIRST_UDG..=LAST_UDG => format!("\\{}", udg_letter(code)),
        _ => decode(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string(),
    }
}

/// The codes that always print as UDGs. 128 BASIC prints the last two as keywords.
pub fn udg_codes(dialect: Dialect) -> std::ops::RangeInclusive<u8> {
    FIRST_UDG..=if dialect.keywords_of_128 { token::SPECTRUM - 1 } else { LAST_UDG }
}

/// The letter that names a UDG code.
pub fn udg_letter(code: u8) -> char {
    char::from(b'a' + (code - FIRST_UDG))
}

/// The eight pixel rows of a block graphic, from the low four bits of its code.
pub fn block_shape(code: u8) -> [u8; 8] {
    let half = |bits: u8| (bits & 1) * 0x0F + (bits >> 1 & 1) * 0xF0;
    std::array::from_fn(|row| half(if row < 4 { code } else { code >> 2 }))
}
