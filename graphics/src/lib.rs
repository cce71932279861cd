//! Sprite sheets, as text or PNG, to the eight-byte cells of user-defined graphics.

mod picture;
mod text;

use tsdev_model::Span;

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

/// Cuts ink pixels, given row by row with both sides a multiple of eight, into cells.
fn cells(pixels: &[bool], width: usize) -> Vec<Cell> {
    let byte = |at: usize, band: &[bool]| {
        band[at..at + 8].iter().fold(0, |bits, ink| bits << 1 | u8::from(*ink))
    };
    let bands = pixels.chunks(width * 8);
    bands
        .flat_map(|band| {
            (0..width).step_by(8).map(move |x| std::array::from_fn(|y| byte(y * width + x, band)))
        })
        .collect()
}
