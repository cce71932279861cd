//! Reading the screen back as text.

use tsdev_emulator::Machine;
use tsdev_model::charset::{self, FIRST_UDG};
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::zx81::{self, charset::NEWLINE};

use crate::Session;
use crate::shapes::{self, Font, Reader, Shape};

/// A row of cells as text, with U+FFFD for any that is no character.
pub(crate) fn row_text(reader: &Reader, cell: impl Fn(u8) -> Shape) -> String {
    let spell = |shape: Shape| match reader.code(shape) {
        Some(b'\\') => r"\\".to_owned(),
        Some(code @ FIRST_UDG..) => format!("\\{}", charset::udg_letter(code)),
        code => code.and_then(charset::decode).unwrap_or(char::REPLACEMENT_CHARACTER).to_string(),
    };
    (0..COLUMNS).map(cell).map(spell).collect::<String>().trim_end().to_owned()
}

pub(crate) fn zx81_row_text(codes: &[u8]) -> String {
    zx81::charset::show(codes).trim_end().to_owned()
}

/// A ZX81's rows of codes from `address`, without end. Any may be short.
pub(crate) fn zx81_rows_from(machine: &Machine, address: u16) -> impl Iterator<Item = &[u8]> {
    let mut rest = &machine.memory()[address.into()..];
    std::iter::repeat_with(move || {
        let length = rest.iter().take(COLUMNS.into()).take_while(|code| **code != NEWLINE).count();
        let row = &rest[..length];
        rest = rest.get(length + 1..).unwrap_or_default();
        row
    })
}

/// The codes in each row of a ZX81's display file.
pub fn zx81_rows(machine: &Machine) -> impl Iterator<Item = &[u8]> {
    let first = machine.peek_word(zx81::sysvar::D_FILE).wrapping_add(1);
    zx81_rows_from(machine, first).take(ROWS.into())
}

impl Session {
    /// The 24 rows of the first display file, without trailing spaces.
    pub fn screen(&self) -> Vec<String> {
        self.screen_in(&self.font)
    }

    /// The same, for a program that has a font of its own.
    pub fn screen_in_current_font(&self) -> Vec<String> {
        self.screen_in(&Font::in_use(&self.machine))
    }

    fn screen_in(&self, font: &Font) -> Vec<String> {
        let machine = &self.machine;
        if self.is_zx81() {
            return zx81_rows(machine).map(zx81_row_text).collect();
        }
        let reader = Reader::new(&[font, &Font::udgs(machine)]);
        let cell = |row: u8, column: u8| shapes::cell(machine, display::cell_address(row, column));
        (0..ROWS).map(|row| row_text(&reader, |column| cell(row, column))).collect()
    }
}
