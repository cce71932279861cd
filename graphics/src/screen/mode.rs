//! The display modes, and where each keeps its bytes.

use tsdev_model::display;

use super::{BITMAP, HEIGHT};
use crate::raster::places;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// 256 by 192, with two colours in each 8 by 8 cell.
    #[default]
    Standard,
    /// The 2068's 256 by 192, with two colours in each 8 by 1 cell.
    HiColour,
    /// The 2068's 512 by 192, in one colour and its complement.
    HiRes,
}

impl Mode {
    pub const ALL: [Mode; 3] = [Mode::Standard, Mode::HiColour, Mode::HiRes];

    pub fn name(self) -> &'static str {
        match self {
            Mode::Standard => "standard",
            Mode::HiColour => "hi-colour",
            Mode::HiRes => "512x192",
        }
    }

    pub(super) fn width(self) -> usize {
        if self == Mode::HiRes { 512 } else { 256 }
    }

    pub(super) fn cell_height(self) -> usize {
        if self == Mode::HiColour { 1 } else { 8 }
    }

    /// The column and top row of pixels of each cell.
    pub(super) fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        let height = self.cell_height();
        places(self.width() / 8, HEIGHT / height).map(move |(column, row)| (column, row * height))
    }

    pub(super) fn file_size(self) -> usize {
        match self {
            Mode::Standard => display::SIZE.into(),
            Mode::HiColour => 2 * BITMAP,
            Mode::HiRes => 2 * BITMAP + 1,
        }
    }

    /// Where an SCR file has a byte of pixels, and the byte that colours it.
    pub(super) fn offsets(self, column: usize, y: usize) -> (usize, usize) {
        let offset =
            |column| usize::from(display::pixel_address(y as u8, column as u8) - display::PIXELS);
        match self {
            Mode::Standard => (offset(column), BITMAP + y / 8 * 32 + column),
            Mode::HiColour => (offset(column), BITMAP + offset(column)),
            Mode::HiRes => (column % 2 * BITMAP + offset(column / 2), 2 * BITMAP),
        }
    }
}
