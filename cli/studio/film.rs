//! Recording the picture as a GIF, with each notice as a caption.

use std::borrow::Cow;

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use tsdev_emulator::Picture;

use super::view::{Notice, Tone};
use crate::lettering;

const WIDTH: usize = Picture::WIDTH * 2;
const HEIGHT: usize = Picture::HEIGHT * 2;
/// Viewers slow down anything much faster than one picture in three.
const FRAMES_PER_PICTURE: u32 = 3;
/// Five minutes.
const PICTURE_LIMIT: u32 = 6000;
/// After the machine's sixteen colours.
const UNCHANGED: u8 = 16;
const CAPTION_GROUND: u8 = 17;
const LINE_HEIGHT: usize = 12;

pub struct Film {
    encoder: Encoder<Vec<u8>>,
    shown: Vec<u8>,
    frames: u32,
    frames_per_second: f64,
}

fn caption(pixels: &mut [u8], notice: &Notice) {
    let colour = match notice.tone {
        Tone::Good => 12,
        Tone::Caution => 14,
        Tone::Bad => 10,
    };
    let text = lettering::wrap(&notice.text, WIDTH / 8 - 2).into_iter().map(|line| (line, colour));
    let lines: Vec<(String, u8)> =
        text.chain(notice.source.clone().map(|line| (line, 15))).take(4).collect();
    let top = HEIGHT - lines.len() * LINE_HEIGHT - 12;
    pixels[top * WIDTH..].fill(CAPTION_GROUND);
    for (row, (line, colour)) in lines.iter().enumerate() {
        for (x, y) in lettering::dots(line).filter(|(x, _)| *x < WIDTH - 16) {
            pixels[(top + 8 + row * LINE_HEIGHT + y) * WIDTH + 8 + x] = *colour;
        }
    }
}

impl Film {
    pub fn new(frames_per_second: f64) -> Option<Film> {
        let palette: Vec<u8> =
            (0..16).map(Picture::rgb).chain([[0; 3], [24, 26, 38]]).flatten().collect();
        let mut encoder = Encoder::new(Vec::new(), WIDTH as u16, HEIGHT as u16, &palette).ok()?;
        encoder.set_repeat(Repeat::Infinite).ok()?;
        Some(Film { encoder, shown: vec![UNCHANGED; WIDTH * HEIGHT], frames: 0, frames_per_second })
    }

    /// Takes every frame. Gives false once it is full.
    pub fn add(&mut self, picture: &Picture, notice: Option<&Notice>) -> bool {
        self.frames += 1;
        if self.frames % FRAMES_PER_PICTURE != 1 {
            return true;
        }
        let single: Vec<u8> = picture.half_pixels().collect();
        let mut pixels: Vec<u8> = single.chunks(WIDTH).flat_map(|row| row.repeat(2)).collect();
        notice.into_iter().for_each(|notice| caption(&mut pixels, notice));
        let changes = pixels
            .iter()
            .zip(&self.shown)
            .map(|(new, old)| if new == old { UNCHANGED } else { *new });
        // A delay is in hundredths of a second, so the rounding is spread over the pictures.
        let time = |frames: u32| (f64::from(frames) * 100.0 / self.frames_per_second) as u32;
        let frame = Frame {
            width: WIDTH as u16,
            height: HEIGHT as u16,
            delay: (time(self.frames + FRAMES_PER_PICTURE) - time(self.frames)) as u16,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: Cow::Owned(changes.collect()),
            ..Frame::default()
        };
        self.shown = pixels;
        self.encoder.write_frame(&frame).is_ok() && self.frames < PICTURE_LIMIT * FRAMES_PER_PICTURE
    }

    pub fn finish(self) -> Option<Vec<u8>> {
        self.encoder.into_inner().ok().filter(|_| self.frames > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_film_is_full_after_five_minutes() {
        let mut film = Film { frames: 5 * 60 * 60 - 10, ..Film::new(60.0).unwrap() };
        let taken = (0..100).take_while(|_| film.add(&Picture::default(), None)).count();
        assert_eq!(taken, 10);
    }
}
