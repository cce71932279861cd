//! The layout of the display file.

pub const PIXELS: u16 = 0x4000;
pub const ATTRIBUTES: u16 = 0x5800;
/// Pixels and attributes together.
pub const SIZE: u16 = 6912;
pub const ROWS: u8 = 24;
pub const COLUMNS: u8 = 32;

/// The byte in pixel row `y`, counted from the top, and byte column `column`.
pub const fn pixel_address(y: u8, column: u8) -> u16 {
    let y = y as u16;
    PIXELS | (y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2 | column as u16
}

/// The top byte of a character cell. The other seven follow at steps of 256.
pub const fn cell_address(row: u8, column: u8) -> u16 {
    pixel_address(row.wrapping_mul(8), column)
}

/// The attribute that colours the pixel byte at `address`.
pub const fn attribute_address(address: u16) -> u16 {
    ATTRIBUTES | (address >> 3 & 0x300) | (address & 0xFF)
}
