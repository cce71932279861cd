use tsdev_model::{Diagnostics, FileId, Sources};

/// Runs a reader on `text`, and gives what it read and each diagnostic with its hints.
pub fn read<T>(
    text: &str,
    reader: impl FnOnce(&str, FileId, &mut Diagnostics) -> T,
) -> (T, Vec<String>) {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let found = reader(text, sources.add("a.udg", text), &mut diagnostics);
    let lines = diagnostics.iter().map(|one| [vec![one.short(&sources)], one.hints.clone()]);
    (found, lines.map(|parts| parts.concat().join(" | ")).collect())
}

/// An eight-bit RGBA PNG.
pub fn png(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let samples: Vec<u8> =
        (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

/// A PNG of rows of `#` (black), `+` (grey), `.` (white) and `_` (transparent).
pub fn drawn(rows: &[&str]) -> Vec<u8> {
    png(rows[0].len(), rows.len(), |x, y| match rows[y].as_bytes()[x] {
        b'#' => [0, 0, 0, 255],
        b'+' => [128, 128, 128, 255],
        b'.' => [255; 4],
        _ => [0; 4],
    })
}
