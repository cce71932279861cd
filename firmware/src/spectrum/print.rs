//! Printing one code on the screen or the printer: a character, a keyword or a control.

use tsdev_model::charset::{self, FIRST_BLOCK, FIRST_UDG, LAST_UDG};
use tsdev_model::display::COLUMNS;
use tsdev_model::sysvar::*;
use tsdev_model::{Report, token};

use super::Task;
use super::colour::{INVERSE, OVER};
use super::{Area, Position};
use crate::cost::Cost;
use crate::interpreter::{Basic, BasicResult};

const FLASHING: u8 = 0x80;
/// The last row that AT accepts, though the upper screen never reaches it.
const LAST_AT_ROW: u8 = 22;

impl Basic<'_> {
    pub(super) fn print_out(&mut self, code: u8) -> BasicResult {
        let area = self.area();
        let retry = Task::PrintOut(code);
        let position = self.position(area);
        match code {
            _ if let Some(spelling) = self.keyword_for(code) => self.print_keyword(code, spelling),
            b' '.. => {
                self.draw_character(code, self.temporary_colours(), retry)?;
            }
            charset::ENTER => self.new_line(area, position.line)?,
            charset::COMMA_TAB => self.fill_to(position.column.wrapping_sub(2) & 16),
            charset::LEFT => self.back_space(area, position),
            charset::RIGHT => {
                // A space in OVER 1 colours the cell. The Spectrum then forgets to move on.
                let [attribute, kept, _] = self.temporary_colours();
                let is_drawn = self.draw_character(b' ', [attribute, kept, OVER], retry)?;
                if is_drawn && !self.dialect.cursor_codes_mended {
                    self.back_space(area, self.position(area));
                }
            }
            charset::INK..=charset::TAB => {
                self.charge(Cost::Control);
                self.set_byte(TVDATA, code);
                self.await_operands(if code < charset::AT { 1 } else { 2 });
            }
            _ => {
                self.draw_character(b'?', self.temporary_colours(), retry)?;
            }
        }
        Ok(())
    }

    /// The keyword that `code` prints as. Four of the TS2068's depend on a flag, as do the 128K's two.
    fn keyword_for(&self, code: u8) -> Option<&'static str> {
        token::spelling(code, self.dialect).filter(|_| match code {
            token::DELETE | token::ON_ERR | token::SOUND | token::RESET => {
                !self.flag(SHARED_CODES_ARE_TEXT)
            }
            token::SPECTRUM | token::PLAY => self.flag(IN_128_BASIC),
            _ => true,
        })
    }

    /// Functions get a space after them; statements and worded operators get one on each side.
    fn print_keyword(&mut self, code: u8, spelling: &str) {
        self.charge(Cost::Token);
        self.charge_each(Cost::TokenPassed, code.checked_sub(token::RND).unwrap_or(91));
        let is_word = spelling.starts_with(char::is_alphabetic);
        let space_before =
            is_word && !(token::RND..token::OR).contains(&code) && !self.flag(AFTER_SPACE);
        let space_after =
            is_word && !spelling.ends_with('#') && !(token::RND..=token::PI).contains(&code);
        let space = |wanted: bool| if wanted { " " } else { "" };
        self.print([space(space_before), spelling, space(space_after)].concat().as_bytes());
    }

    /// Takes an operand of the control code in TVDATA.
    pub(super) fn take_operand(&mut self, operand: u8, awaited: u16) -> BasicResult {
        self.await_operands(awaited - 1);
        if awaited == 2 {
            self.set_byte(TVDATA + 1, operand);
            return Ok(());
        }
        self.obey_control(self.byte(TVDATA), self.byte(TVDATA + 1), operand)
    }

    /// `first` matters only for a control code that has two operands.
    pub(super) fn obey_control(&mut self, control: u8, first: u8, last: u8) -> BasicResult {
        match control {
            charset::AT => self.move_to(first, last)?,
            charset::TAB => self.fill_to(first),
            _ => self.set_colour(control, last)?,
        }
        Ok(())
    }

    pub(super) fn move_to(&mut self, row: u8, column: u8) -> BasicResult {
        let area = self.area();
        if column >= COLUMNS || (row > LAST_AT_ROW && area != Area::Printer) {
            return Err(Report::INTEGER_OUT_OF_RANGE);
        }
        let line = Position::TOP.wrapping_sub(row);
        match area {
            Area::Upper if line <= self.byte(DF_SZ) => return Err(Report::OUT_OF_SCREEN),
            Area::Lower => self.make_lower_line_available(line)?,
            _ => {}
        }
        self.set_position(area, Position { column: Position::LEFT - column, line });
        Ok(())
    }

    /// Prints spaces up to `column`, on this row or the next.
    fn fill_to(&mut self, column: u8) {
        self.charge(Cost::Fill);
        let spaces =
            column.wrapping_add(self.position(self.area()).column).wrapping_sub(1) % COLUMNS;
        self.print(&vec![b' '; spaces.into()]);
    }

    pub(super) fn new_line(&mut self, area: Area, line: u8) -> BasicResult {
        self.charge(Cost::NewLine);
        if area == Area::Printer {
            self.flush_printer();
        } else if let Some(line) =
            self.make_line_available(area, line, Task::PrintOut(charset::ENTER))?
        {
            self.set_position(area, Position::start_of(line.wrapping_sub(1)));
        }
        Ok(())
    }

    fn back_space(&mut self, area: Area, Position { column, line }: Position) {
        // The Spectrum tests for the wrong line, so it stops a row early and not at the top.
        let highest = Position::TOP - u8::from(!self.dialect.cursor_codes_mended);
        let position = match column {
            Position::LEFT if area == Area::Printer || line == highest => Position { column, line },
            Position::LEFT => Position { column: 2, line: line.wrapping_add(1) },
            _ => Position { column: column.wrapping_add(1), line },
        };
        self.set_position(area, position);
    }

    /// The editor's cursor and error marker.
    pub(super) fn print_flashing(&mut self, code: u8) -> BasicResult {
        let [attribute, kept, _] = self.temporary_colours();
        let colours = [attribute | FLASHING, kept & !FLASHING, 0];
        self.draw_character(code, colours, Task::PrintFlashing(code))?;
        Ok(())
    }

    fn shape(&mut self, code: u8) -> Vec<u8> {
        let address = match code {
            FIRST_BLOCK..FIRST_UDG => {
                self.charge(Cost::BlockShape);
                self.machine.poke_bytes(MEMBOT, &charset::block_shape(code));
                return charset::block_shape(code).to_vec();
            }
            FIRST_UDG..=LAST_UDG => self.word(UDG).wrapping_add(u16::from(code - FIRST_UDG) * 8),
            _ => self.word(CHARS).wrapping_add(u16::from(code) * 8),
        };
        self.set_flag(AFTER_SPACE, code == b' ');
        self.machine.peek_bytes(address, 8)
    }

    /// `address` is where its top row goes.
    pub(super) fn draw_shape(&mut self, shape: &[u8], address: u16, colours: [u8; 3]) {
        self.charge(Cost::Cell);
        let area = self.area();
        let flags = colours[2];
        // In 48 BASIC this is the printer's buffer, which starts blank.
        if area == Area::Printer
            && self.model.board.has_paged_ram()
            && !self.flag(PRINTER_BUFFER_USED)
        {
            self.set_byte(BANKM, 0);
        }
        let stride = if area == Area::Printer { COLUMNS.into() } else { 256 };
        for (y, row) in (0..).zip(shape) {
            let at = address.wrapping_add(y * stride);
            let under = if flags & OVER == 0 { 0 } else { self.byte(at) };
            let pixels = if flags & INVERSE == 0 { *row } else { !row };
            self.set_byte(at, under ^ pixels);
        }
        match area {
            Area::Printer => self.set_flag(PRINTER_BUFFER_USED, true),
            _ => self.colour_cell(address, colours),
        }
    }

    /// Gives false if the character must wait, in which case `retry` will be done.
    fn draw_character(&mut self, code: u8, colours: [u8; 3], retry: Task) -> BasicResult<bool> {
        let area = self.area();
        let mut position = self.position(area);
        if position.column == 1 && area == Area::Printer {
            self.then([retry]);
            self.flush_printer();
            return Ok(false);
        } else if position.column == 1 {
            position = Position::start_of(position.line.wrapping_sub(1));
        }
        if position.column == Position::LEFT && area != Area::Printer {
            let Some(line) = self.make_line_available(area, position.line, retry)? else {
                return Ok(false);
            };
            position.line = line;
            self.set_position(area, position);
        }

        let address = self.print_address(area);
        let shape = self.shape(code);
        self.draw_shape(&shape, address, colours);
        self.store_position(
            area,
            Position { column: position.column.wrapping_sub(1), ..position },
            address.wrapping_add(1),
        );
        Ok(true)
    }
}
