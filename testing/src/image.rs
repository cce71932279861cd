//! Pictures as PNG files.

use std::io::Cursor;

use png::{ColorType, Decoder, Encoder, Transformations};
use tsdev_emulator::Image;

/// Bytes that a stored picture may unpack to, many times what a screen needs.
const SIZE_LIMIT: usize = 16 << 20;

pub fn encode(image: &Image) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, image.width as u32, image.height as u32);
    encoder.set_color(ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&image.rgb));
    written.expect("an image has pixels, and memory takes any write");
    bytes
}

/// Takes any colour type, since an optimiser may have been over the file.
pub fn decode(bytes: &[u8]) -> Result<Image, String> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
    let size = reader.output_buffer_size().filter(|size| *size <= SIZE_LIMIT);
    let mut samples = vec![0; size.ok_or("it is far larger than a screen")?];
    let frame = reader.next_frame(&mut samples).map_err(|error| error.to_string())?;
    let pixels = samples[..frame.buffer_size()].chunks(frame.color_type.samples());
    let rgb = pixels.flat_map(|pixel| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]));
    Ok(Image { width: frame.width as usize, height: frame.height as usize, rgb: rgb.collect() })
}
