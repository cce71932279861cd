//! The printer's paper, read back as text.

use std::sync::Arc;

use tsdev_emulator::Machine;
use tsdev_model::display::COLUMNS;
use tsdev_model::sysvar::PRINTER_BUFFER;

use crate::Session;
use crate::screen::{row_text, zx81_row_text, zx81_rows_from};
use crate::shapes::{Font, Reader};

#[derive(Clone, Default)]
pub struct Printer {
    /// Pixel rows that do not yet make a line.
    rows: Vec<Vec<u8>>,
    /// Shared, since a session is copied every frame.
    text: Arc<String>,
}

impl Printer {
    /// Takes the pixel row at HL.
    pub fn add_row(&mut self, machine: &Machine) {
        // With no printer fitted, the original never moves on from its buffer's first row.
        let row = match machine.cpu.hl {
            PRINTER_BUFFER => PRINTER_BUFFER + self.rows.len() as u16 * 32,
            address => address,
        };
        self.rows.push(machine.peek_bytes(row, COLUMNS.into()));
        if self.rows.len() == 8 {
            let rows = std::mem::take(&mut self.rows);
            let reader = Reader::new(&[&Font::in_use(machine), &Font::udgs(machine)]);
            let cell = |column: u8| std::array::from_fn(|y| rows[y][usize::from(column)]);
            self.add_line(&row_text(&reader, cell));
        }
    }

    pub fn add_zx81_rows(&mut self, machine: &Machine, address: u16, count: u8) {
        let rows = zx81_rows_from(machine, address).take(count.into());
        rows.for_each(|codes| self.add_line(&zx81_row_text(codes)));
    }

    fn add_line(&mut self, line: &str) {
        Arc::make_mut(&mut self.text).extend([line, "\n"]);
    }
}

impl Session {
    /// Everything that has gone to the printer.
    pub fn printed(&self) -> &str {
        &self.printer.text
    }
}
