//! Pictures in full colour, and PNG files.

use std::io::Cursor;

use png::{Decoder, Transformations};

use crate::raster::Raster;

/// Pixels each way. A whole screen is 256 by 192.
const SIDE_LIMIT: usize = 4096;

pub type Rgb = [u8; 3];

/// A pixel that is more than half transparent has no colour.
pub type Image = Raster<Option<Rgb>>;

impl Image {
    /// Reads a PNG of any colour type and depth.
    pub fn from_png(bytes: &[u8]) -> Result<Image, String> {
        let unreadable = |error: png::DecodingError| format!("it is not a readable PNG ({error})");
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        if width.max(height) > SIDE_LIMIT {
            return Err(format!(
                "it is {width} by {height} pixels, and the limit is {SIDE_LIMIT} each way"
            ));
        }
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
        if (frame.width, frame.height) != reader.info().size() {
            return Err("its first frame does not fill it".to_owned());
        }
        let pixels = samples.chunks(frame.color_type.samples()).map(colour).collect();
        Ok(Image { width, height, pixels })
    }
}

fn colour(samples: &[u8]) -> Option<Rgb> {
    match *samples {
        [grey] | [grey, 128..=255] => Some([grey; 3]),
        [red, green, blue] | [red, green, blue, 128..=255] => Some([red, green, blue]),
        _ => None,
    }
}

/// How light a colour looks.
pub fn shade(colour: Rgb) -> u8 {
    let [red, green, blue] = colour.map(u32::from);
    ((red * 30 + green * 59 + blue * 11) / 100) as u8
}
