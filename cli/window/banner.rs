//! An error, drawn in the machine's font to go over the picture.

use tiny_skia::{Color, Paint, Pixmap, Rect, Transform};
use tsdev_firmware::glyph;
use tsdev_model::charset;

use crate::studio::Banner;

const MARGIN: u32 = 8;
const LINE_HEIGHT: u32 = 11;
const MOST_LINES: usize = 12;

type Rgb = [u8; 3];
const HEADING: Rgb = [255, 120, 110];
const TEXT: Rgb = [255, 255, 255];
const SOURCE: Rgb = [130, 210, 255];
const QUIET: Rgb = [190, 190, 200];

fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines
            .last_mut()
            .filter(|line| line.chars().count() + 1 + word.chars().count() <= columns)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

fn fill(image: &mut Pixmap, [x, y, width, height]: [u32; 4], [red, green, blue]: Rgb) {
    let mut paint = Paint { anti_alias: false, ..Paint::default() };
    paint.set_color_rgba8(red, green, blue, 255);
    if let Some(rect) = Rect::from_xywh(x as f32, y as f32, width as f32, height as f32) {
        image.fill_rect(rect, &paint, Transform::identity(), None);
    }
}

fn write(image: &mut Pixmap, top: u32, text: &str, colour: Rgb) {
    for (left, character) in (MARGIN..image.width()).step_by(8).zip(text.chars()) {
        let shown = match character {
            '`' => '\'',
            '\t' => ' ',
            other => other,
        };
        for (y, row) in (top..).zip(glyph(charset::encode(shown).unwrap_or(b'?'))) {
            (0..8)
                .filter(|x| row & 0x80 >> x != 0)
                .for_each(|x| fill(image, [left + x, y, 1, 1], colour));
        }
    }
}

pub fn draw(banner: &Banner, width: u32) -> Option<Pixmap> {
    let columns = (width.saturating_sub(MARGIN * 2) / 8).max(8) as usize;
    let wrapped =
        |text: &str, colour: Rgb| wrap(text, columns).into_iter().map(move |line| (line, colour));
    // The end of a long path says the most.
    let place =
        banner.place.chars().skip(banner.place.chars().count().saturating_sub(columns)).collect();
    let mut lines: Vec<(String, Rgb)> =
        [(place, HEADING)].into_iter().chain(wrapped(&banner.message, TEXT)).collect();
    let mut underline = None;
    if let Some((source, fault)) = &banner.source {
        let skipped = fault.end.saturating_sub(columns - 4).min(fault.start.saturating_sub(4));
        underline = Some((
            lines.len() as u32,
            (fault.start - skipped) as u32,
            fault.len().min(columns) as u32,
        ));
        lines.push((source.chars().skip(skipped).take(columns).collect(), SOURCE));
    }
    lines.extend(banner.footer.iter().flat_map(|text| wrapped(text, QUIET)));
    lines.truncate(MOST_LINES);

    let height = lines.len() as u32 * LINE_HEIGHT + MARGIN * 2;
    let mut image = Pixmap::new(width, height)?;
    image.fill(Color::from_rgba8(28, 14, 22, 240));
    fill(&mut image, [0, height - 2, width, 2], HEADING);
    for (top, (text, colour)) in (MARGIN..).step_by(LINE_HEIGHT as usize).zip(&lines) {
        write(&mut image, top, text, *colour);
    }
    if let Some((line, start, length)) = underline {
        fill(
            &mut image,
            [MARGIN + start * 8, MARGIN + line * LINE_HEIGHT + 8, length * 8, 2],
            HEADING,
        );
    }
    Some(image)
}
