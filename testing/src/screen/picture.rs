//! The screen as a picture that is the same on both firmwares.

use std::ops::RangeInclusive;

use tsdev_emulator::{Breakpoints, Image, Machine, Picture};
use tsdev_live::shapes::{self, Font};
use tsdev_live::zx81_rows;
use tsdev_model::Model;
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::zx81::{self, charset::INVERSE};

const WIDTH: usize = 256;
const FLASH: u8 = 0x80;
/// The TS2068's video port, and how far above the first display file its second is.
const VIDEO_PORT: u16 = 0xFF;
const SECOND_FILE: u16 = 0x2000;
const HIGH_COLOUR: u8 = 2;

/// The shapes in the built-in firmware's ROM.
pub fn builtin_font(model: &Model) -> &'static [u8] {
    let (start, count) =
        if model.dialect.is_zx81() { (zx81::FONT_START, 64) } else { (Model::FONT_START, 96) };
    &tsdev_firmware::rom(model)[start.into()..][..count * 8]
}

fn zx81_picture(machine: &Machine, font: &[u8], rows: RangeInclusive<usize>) -> Image {
    let mut rgb = Vec::new();
    for codes in zx81_rows(machine).take(rows.end() + 1).skip(*rows.start()) {
        for (y, x) in (0..8).flat_map(|y| (0..WIDTH).map(move |x| (y, x))) {
            let code = codes.get(x / 8).copied().unwrap_or_default();
            let is_set = font[usize::from(code & 0x3F) * 8 + y] << (x % 8) & 0x80 != 0;
            rgb.extend([if is_set == (code & INVERSE == 0) { 0 } else { 0xFF }; 3]);
        }
    }
    Image { width: WIDTH, height: rows.count() * 8, rgb }
}

/// What the television shows of these rows, with the CPU held still.
fn television(mut machine: Machine, rows: RangeInclusive<usize>) -> Image {
    (machine.cpu.halted, machine.cpu.iff1) = (true, false);
    machine.enable_picture();
    let none = Breakpoints::default();
    (0..2).for_each(|_| _ = machine.run(&none));
    let whole = machine.picture().cloned().unwrap_or_default().image();
    let scale = whole.width / Picture::WIDTH;
    let (width, height) = (WIDTH * scale, rows.clone().count() * 8 * scale);
    let lines = whole.rgb.chunks(whole.width * 3).skip((Picture::TOP + rows.start() * 8) * scale);
    let inside =
        lines.take(height).flat_map(|line| &line[Picture::LEFT * scale * 3..][..width * 3]);
    Image { width, height, rgb: inside.copied().collect() }
}

/// Two pictures of these rows. The first has the characters of `rom_font` redrawn in `font`. The
/// second is as it is, since a drawing may happen to look like a character of one font alone.
pub fn pictures(
    machine: &Machine,
    rom_font: &Font,
    font: &[u8],
    rows: RangeInclusive<usize>,
) -> [Image; 2] {
    let dialect = machine.model().dialect;
    if dialect.is_zx81() {
        return [rows.clone(), rows].map(|rows| zx81_picture(machine, font, rows));
    }
    let mut steady = machine.clone();
    let mode = if dialect.timex_keywords { steady.read_port(VIDEO_PORT) & 7 } else { 0 };
    let (first, second) = (display::ATTRIBUTES, display::ATTRIBUTES + SECOND_FILE);
    let (attributes, files) = match mode {
        0 => (first..first + 768, &[0][..]),
        1 => (second..second + 768, &[SECOND_FILE][..]),
        HIGH_COLOUR => (display::PIXELS + SECOND_FILE..second, &[0][..]),
        _ => (0..0, &[0, SECOND_FILE][..]),
    };
    attributes.for_each(|address| steady.poke(address, machine.peek(address) & !FLASH));
    let mut lettered = steady.clone();
    let cells = (0..ROWS)
        .flat_map(|row| (0..COLUMNS).map(move |column| display::cell_address(row, column)));
    for address in cells.flat_map(|cell| files.iter().map(move |file| cell + file)) {
        let shape = shapes::cell(machine, address);
        for flip in [0, 0xFF] {
            let wanted = shape.map(|row| row ^ flip);
            let Some(index) = rom_font.shapes.iter().position(|known| *known == wanted) else {
                continue;
            };
            for (address, row) in shapes::rows_of_cell(address).into_iter().zip(&font[index * 8..])
            {
                lettered.poke(address, row ^ flip);
            }
        }
    }
    [lettered, steady].map(|machine| television(machine, rows.clone()))
}
