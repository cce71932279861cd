//! The list of the window's keys, and the chart of the machine's.

use tsdev_model::zx81::{self, keys};
use tsdev_model::{Family, Key, Model, token};

use super::canvas::*;
use crate::lettering::dots;

const WIDTH: usize = 960;
const HEIGHT: usize = 720;
const KEY_WIDTH: usize = 88;
const KEY_HEIGHT: usize = 68;
const CHART_TOP: usize = 392;

#[rustfmt::skip]
const WINDOW_KEYS: [(&str, &str); 12] = [
    ("F1", "this help"), ("F2", "inspector"), ("F3", "pause"), ("F4", "single frame"),
    ("F5", "restart"), ("F6", "go on from the error"), ("F7", "hold to rewind"),
    ("F8", "hold for full speed"), ("F9", "screenshot"), ("F10", "record a GIF"),
    ("F11", "full screen"), ("F12", "paste, as Ctrl+V does"),
];

fn advice(family: Family) -> [&'static str; 5] {
    let (shifts, arrows) = match family {
        Family::Spectrum => (
            "Shift is CAPS SHIFT, and left Alt is SYMBOL SHIFT.",
            "Arrows are joystick 1, and Tab or left Ctrl fires.",
        ),
        Family::Zx81 => (
            "Left Alt is SHIFT, for the legends in red.",
            "Arrows are 5, 6, 7 and 8, and Tab or left Ctrl is 0.",
        ),
    };
    [
        "Keys type what they say. Spell commands out in letters.",
        shifts,
        arrows,
        "In a line being typed, arrows move the cursor.",
        "Backspace deletes, and Escape is BREAK.",
    ]
}

/// The key's label, what it gives with the shift that has symbols, and its statement.
fn legends(key: Key, model: &Model) -> [String; 3] {
    let dialect = model.dialect;
    let word = |code: Option<u8>| {
        code.and_then(|code| token::spelling(code, dialect)).unwrap_or_default().to_owned()
    };
    let label = match key.label() {
        Some(b'\r') => "ENTER".to_owned(),
        Some(b' ') => "SPACE".to_owned(),
        Some(code) => char::from(code.to_ascii_uppercase()).to_string(),
        None if key == Key::CAPS_SHIFT => {
            if dialect.is_zx81() { "SHIFT" } else { "CAPS" }.to_owned()
        }
        None => if dialect.is_zx81() { "." } else { "SYM" }.to_owned(),
    };
    if !dialect.is_zx81() {
        let letter = key.label().filter(u8::is_ascii_lowercase);
        let shifted = key.symbol().map_or_else(|| word(key.symbol_keyword()), String::from);
        return [label, shifted, word(letter.map(|letter| token::NEW + (letter - b'a')))];
    }
    let shifted = match keys::letter(key, true) {
        None => String::new(),
        Some(zx81::charset::QUOTE_IMAGE) => "\"\"".to_owned(),
        Some(code @ keys::UP..=keys::FUNCTION) => {
            ["UP", "DOWN", "LEFT", "RIGHT", "GRAPHICS", "EDIT", "", "RUBOUT", "", "FUNCTION"]
                [usize::from(code - keys::UP)]
            .to_owned()
        }
        Some(code) => zx81::charset::decode(code)
            .map_or_else(|| word(Some(dialect.common(code))), String::from),
    };
    [
        label,
        shifted,
        word(keys::letter(key, false).and_then(keys::keyword).map(|code| dialect.common(code))),
    ]
}

pub fn draw(model: &Model) -> Option<Canvas> {
    let mut canvas = Canvas::new(WIDTH, HEIGHT, GROUND, 246)?;
    let mut large =
        |place: [usize; 2], text: &str, colour: Rgb| canvas.plot(place, dots(text), 2, colour);
    for (index, (key, meaning)) in WINDOW_KEYS.into_iter().enumerate() {
        let (left, top) = (32 + index / 6 * 456, 28 + index % 6 * 26);
        large([left, top], key, CAUTION);
        large([left + 64, top], meaning, TEXT);
    }
    for (index, line) in advice(model.dialect.family).into_iter().enumerate() {
        large([32, 204 + index * 26], line, QUIET);
    }
    large([32, CHART_TOP - 34], &format!("The {}'s keyboard", model.title), SOURCE);
    // The half-rows of the matrix run outwards from the ends of the four rows.
    for (row, (left_half, right_half)) in [(3, 4), (2, 5), (1, 6), (0, 7)].into_iter().enumerate() {
        let keys = (0..5)
            .map(|bit| Key::at(left_half, bit))
            .chain((0..5).rev().map(|bit| Key::at(right_half, bit)));
        for (column, key) in keys.enumerate() {
            let (left, top) = (22 + column * (KEY_WIDTH + 4), CHART_TOP + row * (KEY_HEIGHT + 6));
            let [label, shifted, statement] = legends(key, model);
            canvas.fill([left, top, KEY_WIDTH, KEY_HEIGHT], RAISED);
            canvas.plot([left + 4, top + 6], dots(&label), 2, TEXT);
            let scale = if shifted.chars().count() <= 4 { 2 } else { 1 };
            canvas.plot(
                [left + KEY_WIDTH - 4 - shifted.chars().count() * 8 * scale, top + 28],
                dots(&shifted),
                scale,
                BAD,
            );
            canvas.write([left + 4, top + 54], &statement, SOURCE);
        }
    }
    Some(canvas)
}
