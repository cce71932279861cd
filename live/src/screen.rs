//! Reading the screen and the printer's paper back as text.

use std::sync::Arc;

use tsdev_emulator::Machine;
use tsdev_model::charset::{self, FIRST_BLOCK, FIRST_UDG};
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::{Model, sysvar, zx81};

use crate::Session;

type Shape = [u8; 8];

/// The shapes of characters 32 to 127.
#[derive(Clone)]
pub struct Font(Arc<[Shape]>);

fn shapes(machine: &Machine, address: u16, count: usize) -> Vec<Shape> {
    machine.peek_bytes(address, count as u16 * 8).as_chunks().0.to_vec()
}

impl Font {
    /// The font in use.
    pub fn of(machine: &Machine) -> Font {
        Font(shapes(machine, machine.peek_word(sysvar::CHARS).wrapping_add(256), 96).into())
    }

    /// A row of cells as text. Each is the first match among the block graphics, the font, the
    /// UDGs, and the inverses of those two; U+FFFD if there is none.
    fn read(&self, machine: &Machine, cell: impl Fn(u8) -> Shape) -> String {
        let udgs = shapes(machine, machine.peek_word(sysvar::UDG), Model::UDG_COUNT);
        let blocks = (FIRST_BLOCK..FIRST_UDG).map(|code| (code, charset::block_shape(code)));
        let characters =
            (32..).zip(self.0.iter().copied()).chain((FIRST_UDG..).zip(udgs.iter().copied()));
        let inverses = characters.clone().map(|(code, shape)| (code, shape.map(|row| !row)));
        let known = blocks.chain(characters).chain(inverses);
        let spell = |wanted: Shape| match known.clone().find(|(_, shape)| *shape == wanted) {
            Some((b'\\', _)) => r"\\".to_owned(),
            Some((code @ FIRST_UDG.., _)) => format!("\\{}", charset::udg_letter(code)),
            found => found
                .and_then(|(code, _)| charset::decode(code))
                .unwrap_or(char::REPLACEMENT_CHARACTER)
                .to_string(),
        };
        (0..COLUMNS).map(cell).map(spell).collect::<String>().trim_end().to_owned()
    }
}

#[derive(Clone, Default)]
pub struct Printer {
    /// Pixel rows that do not yet make a line.
    rows: Vec<Vec<u8>>,
    text: String,
}

impl Printer {
    /// Takes the pixel row at HL.
    pub fn add_row(&mut self, machine: &Machine) {
        // With no printer fitted, the original never moves on from its buffer's first row.
        let row = match machine.cpu.hl {
            sysvar::PRINTER_BUFFER => sysvar::PRINTER_BUFFER + self.rows.len() as u16 * 32,
            address => address,
        };
        self.rows.push(machine.peek_bytes(row, COLUMNS.into()));
        if self.rows.len() == 8 {
            let (rows, font) = (std::mem::take(&mut self.rows), Font::of(machine));
            let cell = |column: u8| std::array::from_fn(|y| rows[y][usize::from(column)]);
            self.add_line(&font.read(machine, cell));
        }
    }

    pub fn add_line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }
}

impl Session {
    /// The 24 rows of the first display file, without trailing spaces.
    pub fn screen(&self) -> Vec<String> {
        self.screen_in(&self.font)
    }

    /// The same, for a program that has a font of its own.
    pub fn screen_in_current_font(&self) -> Vec<String> {
        self.screen_in(&Font::of(&self.machine))
    }

    fn screen_in(&self, font: &Font) -> Vec<String> {
        if self.is_zx81() {
            let first = self.machine.peek_word(zx81::sysvar::D_FILE).wrapping_add(1);
            return self.zx81_rows(first, ROWS.into());
        }
        let cell = |row: u8, column: u8| {
            std::array::from_fn(|y| {
                self.machine.peek(display::cell_address(row, column) + y as u16 * 256)
            })
        };
        (0..ROWS).map(|row| font.read(&self.machine, |column| cell(row, column))).collect()
    }

    /// Everything that has gone to the printer.
    pub fn printed(&self) -> &str {
        &self.printer.text
    }
}
