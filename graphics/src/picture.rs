//! Sheets as PNG pictures.

use std::io::Cursor;

use png::{Decoder, Transformations};

use crate::{Cell, cells};

/// Pixels each way. A whole screen is 256 by 192.
const SIDE_LIMIT: u32 = 4096;

/// Reads a picture of any colour type, and gives its width in cells and the cells.
///
/// Transparent pixels are paper. Of the rest the darker are ink, or all of them if they are one
/// shade on a transparent ground.
pub fn read_png(bytes: &[u8]) -> Result<(usize, Vec<Cell>), String> {
    let unreadable = |error: png::DecodingError| format!("it is not a readable PNG ({error})");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = reader.info().size();
    if width.max(height) > SIDE_LIMIT {
        return Err(format!(
            "it is {width} by {height} pixels, and the limit is {SIDE_LIMIT} each way"
        ));
    } else if width % 8 != 0 || height % 8 != 0 {
        return Err(format!("it is {width} by {height} pixels, and each must be a multiple of 8"));
    }
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
    if (frame.width, frame.height) != (width, height) {
        return Err("its first frame does not fill it".to_owned());
    }

    let shades: Vec<Option<u32>> = samples.chunks(frame.color_type.samples()).map(shade).collect();
    let (darkest, lightest) = (shades.iter().flatten().min(), shades.iter().flatten().max());
    let threshold = match darkest.zip(lightest) {
        Some((darkest, lightest)) if lightest - darkest > 16 => (darkest + lightest) / 2,
        _ if shades.contains(&None) => u32::MAX,
        _ => 127,
    };
    let ink: Vec<bool> =
        shades.iter().map(|shade| shade.is_some_and(|shade| shade <= threshold)).collect();
    Ok((width as usize / 8, cells(&ink, width as usize)))
}

/// How light a pixel looks, from 0 to 255, unless it is transparent.
fn shade(pixel: &[u8]) -> Option<u32> {
    let weighted = |red: u8, green: u8, blue: u8| {
        (u32::from(red) * 30 + u32::from(green) * 59 + u32::from(blue) * 11) / 100
    };
    match *pixel {
        [grey] | [grey, 128..=255] => Some(grey.into()),
        [red, green, blue] | [red, green, blue, 128..=255] => Some(weighted(red, green, blue)),
        _ => None,
    }
}
