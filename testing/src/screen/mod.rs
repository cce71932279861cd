//! The screen as a grid of characters. A condition may read it before every statement, so only the
//! rows that have changed are read again.

mod picture;

use tsdev_emulator::Machine;
use tsdev_live::shapes::{self, Font, Reader};
use tsdev_live::zx81_rows;
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::zx81::charset::{INVERSE, decode};

use crate::text;
pub use picture::{builtin_font, pictures};

#[derive(Clone)]
pub struct Screen {
    /// Kept, because the ROM can be paged out.
    pub rom_font: Font,
    /// The program's font and UDGs when the rows were read, and what knows all three.
    known: Option<([Font; 2], Reader)>,
    /// The bytes that each row was read from.
    bytes: Vec<Vec<u8>>,
    /// Each has a character for every column.
    rows: Vec<String>,
}

impl Screen {
    pub fn new(machine: &Machine) -> Screen {
        let (bytes, blank) = (vec![Vec::new(); ROWS.into()], " ".repeat(COLUMNS.into()));
        Screen {
            rom_font: Font::in_rom(machine),
            known: None,
            bytes,
            rows: vec![blank; ROWS.into()],
        }
    }

    pub fn rows(&mut self, machine: &Machine) -> &[String] {
        match machine.model().dialect.is_zx81() {
            true => self.read_codes(machine),
            false => self.read_pixels(machine),
        }
        &self.rows
    }

    fn read_codes(&mut self, machine: &Machine) {
        let plain = |code: &u8| {
            decode(*code).or(decode(code & !INVERSE)).unwrap_or(char::REPLACEMENT_CHARACTER)
        };
        for (index, codes) in zx81_rows(machine).enumerate() {
            if self.bytes[index] != codes {
                let text: String = codes.iter().map(plain).collect();
                self.rows[index] = format!("{text:0$}", usize::from(COLUMNS));
                self.bytes[index] = codes.to_vec();
            }
        }
    }

    fn read_pixels(&mut self, machine: &Machine) {
        let fonts = [Font::in_use(machine), Font::udgs(machine)];
        self.known.take_if(|(old, _)| *old != fonts);
        let (_, reader) = self.known.get_or_insert_with(|| {
            // The same pixels may now be other characters.
            self.bytes.iter_mut().for_each(Vec::clear);
            let reader = Reader::new(&[&self.rom_font, &fonts[0], &fonts[1]]);
            (fonts, reader)
        });
        let read = |top: u16| match reader.code(shapes::cell(machine, top)) {
            Some(code) => text::character(code, machine.model().dialect),
            None => char::REPLACEMENT_CHARACTER,
        };
        for (row, index) in (0..ROWS).zip(0..) {
            let starts = shapes::rows_of_cell(display::cell_address(row, 0));
            let lines = starts.map(|start| &machine.memory()[start.into()..][..COLUMNS.into()]);
            if !self.bytes[index].chunks(COLUMNS.into()).eq(lines) {
                self.rows[index] =
                    (0..COLUMNS).map(|column| read(display::cell_address(row, column))).collect();
                self.bytes[index] = lines.concat();
            }
        }
    }
}
