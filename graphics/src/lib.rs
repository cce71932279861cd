//! Sprite sheets, as text or PNG, to the eight-byte cells of user-defined graphics.

mod blocks;
mod image;
mod picture;
mod raster;
mod text;

use tsdev_model::Span;

use raster::{Raster, places};

pub use blocks::{BlockPicture, read_png_blocks, read_text_blocks};
pub use picture::read_png;
pub use text::read_text;

/// Eight rows of eight pixels, the leftmost in bit 7.
pub type Cell = [u8; 8];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sprite {
    pub name: String,
    /// Where it is named: in a text sheet, or in the manifest.
    pub span: Option<Span>,
    /// Its width in cells.
    pub columns: usize,
    /// Left to right, then top to bottom.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pixel {
    Paper,
    Ink,
    Grey,
}

/// Cuts pixels into cells. Both sides are a multiple of eight.
fn cells(pixels: &Raster<Pixel>) -> Vec<Cell> {
    let byte =
        |x, y| (x..x + 8).fold(0, |bits, x| bits << 1 | u8::from(pixels[(x, y)] == Pixel::Ink));
    places(pixels.width / 8, pixels.height / 8)
        .map(|(column, row)| std::array::from_fn(|y| byte(column * 8, row * 8 + y)))
        .collect()
}
