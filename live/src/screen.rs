//! Reading the screen and the printer's paper back as text.

use std::sync::Arc;

use tsdev_emulator::Machine;
use tsdev_model::charset::{self, FIRST_BLOCK, FIRST_UDG};
use tsdev_model::display::{self, COLUMNS, ROWS};
use tsdev_model::{Model, sysvar};

use crate::Session;

type Shape = [u8; 8];

/// The ROM's characters, kept because the ROM can be paged out.
#[derive(Clone)]
pub struct Font(Arc<[Shape]>);

fn shapes(machine: &Machine, address: u16, count: usize) -> Vec<Shape> {
    machine.peek_bytes(address, count as u16 * 8).as_chunks().0.to_vec()
}

impl Font {
    pub fn of(machine: &Machine) -> Font {
        Font(shapes(machine, Model::FONT_START, 96).into())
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
    pub fn add_row(&mut self, machine: &Machine, font: &Font) {
        self.rows.push(machine.peek_bytes(machine.cpu.hl, COLUMNS.into()));
        if self.rows.len() == 8 {
            let rows = std::mem::take(&mut self.rows);
            self.text +=
                &font.read(machine, |column| std::array::from_fn(|y| rows[y][usize::from(column)]));
            self.text.push('\n');
        }
    }
}

impl Session {
    /// The 24 rows of the first display file, without trailing spaces.
    pub fn screen(&self) -> Vec<String> {
        let cell = |row: u8, column: u8| {
            std::array::from_fn(|y| {
                self.machine.peek(display::cell_address(row, column) + y as u16 * 256)
            })
        };
        (0..ROWS).map(|row| self.font.read(&self.machine, |column| cell(row, column))).collect()
    }

    /// Everything that has gone to the printer.
    pub fn printed(&self) -> &str {
        &self.printer.text
    }
}
