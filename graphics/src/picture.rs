//! Sheets as PNG pictures: which pixels are ink.

use crate::image::{Image, Rgb, shade};
use crate::raster::Raster;
use crate::{Cell, Pixel, cells};

/// Shades no further apart than this are one shade.
const SHADE_TOLERANCE: u8 = 16;

/// Reads a picture of any colour type, and gives its width in cells and the cells.
///
/// Transparent pixels are paper. Of the rest the darker are ink, or all of them if they are one
/// shade on a transparent ground.
pub fn read_png(bytes: &[u8]) -> Result<(usize, Vec<Cell>), String> {
    let image = Image::from_png(bytes)?;
    let Image { width, height, .. } = image;
    if width % 8 != 0 || height % 8 != 0 {
        return Err(format!("it is {width} by {height} pixels, and each must be a multiple of 8"));
    }
    Ok((width / 8, cells(&two_tone(&image, |_| false))))
}

/// Sorts pixels into ink and paper, apart from those that are grey.
fn two_tone(image: &Image, is_grey: impl Fn(Rgb) -> bool) -> Raster<Pixel> {
    let others = image.pixels.iter().flatten().copied().filter(|colour| !is_grey(*colour));
    let threshold = match shade_range(others) {
        (darkest, lightest) if lightest.saturating_sub(darkest) > SHADE_TOLERANCE => {
            darkest.midpoint(lightest)
        }
        _ if image.pixels.contains(&None) => u8::MAX,
        _ => 127,
    };
    image.map(|pixel| match pixel {
        Some(colour) if is_grey(colour) => Pixel::Grey,
        Some(colour) if shade(colour) <= threshold => Pixel::Ink,
        _ => Pixel::Paper,
    })
}

/// Sorts pixels into ink, paper and grey. Grey is about halfway from black to white, or well clear
/// of both the darkest and the lightest shade.
pub fn three_tone(image: &Image) -> Raster<Pixel> {
    let (darkest, lightest) = shade_range(image.pixels.iter().flatten().copied());
    let between = darkest.saturating_add(48)..lightest.saturating_sub(47);
    two_tone(image, |colour @ [red, green, blue]| {
        let is_neutral = red.max(green).max(blue) - red.min(green).min(blue) <= 32;
        is_neutral && ((96..=176).contains(&shade(colour)) || between.contains(&shade(colour)))
    })
}

fn shade_range(colours: impl Iterator<Item = Rgb>) -> (u8, u8) {
    colours.map(shade).fold((u8::MAX, 0), |(low, high), shade| (low.min(shade), high.max(shade)))
}
