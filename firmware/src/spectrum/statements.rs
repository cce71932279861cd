//! The statements that only need their operands.

use tsdev_basic::Number;
use tsdev_basic::grammar::Type;
use tsdev_emulator::z80::{high, low};
use tsdev_model::sysvar::*;
use tsdev_model::token::*;
use tsdev_model::{Report, charset};

use super::Task;
use crate::cost::Cost;
use crate::interpreter::{Basic, BasicResult};

/// What CLEAR insists on between the calculator stack and RAMTOP.
const CLEAR_MARGIN: u16 = 50;
const PAGING_PORT: u16 = 0x7FFD;
/// The second ROM, the usual screen and page 0, locked until a reset.
const PAGING_OF_48K: u8 = 0x30;

impl Basic<'_> {
    pub(super) fn command(&mut self, keyword: u8) -> BasicResult {
        match keyword {
            GO_TO => self.go_to()?,
            GO_SUB => self.go_sub()?,
            RETURN => self.return_from_go_sub()?,
            CONTINUE => self.jump_to(self.word(OLDPPC), self.byte(OSPPC)),
            RUN => {
                self.go_to()?;
                self.restore(0);
                self.clear(0)?;
            }
            CLEAR => {
                let ramtop = self.pop_word()?;
                self.clear(ramtop)?;
            }
            NEW => self.new_program()?,
            RESTORE => {
                let line = self.pop_word()?;
                self.restore(line);
            }
            OUT => {
                let (port, value) = self.pop_address_and_byte()?;
                self.machine.write_port(port, value);
            }
            PAUSE => {
                let frames = self.pop_word()?;
                if self.dialect.pause_forgets_key {
                    self.set_flag(KEY_WAITING, false);
                }
                self.pause(frames);
            }
            CLS => self.cls()?,
            BORDER => {
                let colour = self.pop_byte()?;
                self.border(colour)?;
            }
            PLOT => self.plot_command()?,
            DRAW => self.draw_command()?,
            CIRCLE => self.circle()?,
            BEEP => self.beep()?,
            SOUND => self.sound()?,
            LIST => self.list()?,
            COPY => self.copy_screen(),
            OPEN => self.open_command()?,
            CLOSE => self.close_command()?,
            DELETE => self.delete_lines()?,
            RESET => {}
            SPECTRUM => {
                self.set_byte(BANKM, PAGING_OF_48K);
                self.machine.write_port(PAGING_PORT, PAGING_OF_48K);
                return Err(Report::OK);
            }
            // The Microdrive commands, with no Interface 1.
            _ => return Err(Report::INVALID_STREAM),
        }
        Ok(())
    }

    /// CLEAR, where 0 keeps RAMTOP as it is.
    pub(super) fn clear(&mut self, ramtop: u16) -> BasicResult {
        let ramtop = if ramtop == 0 { self.word(RAMTOP) } else { ramtop };
        self.reclaim(self.word(VARS), self.variables_end().wrapping_sub(self.word(VARS)));
        if self.dialect.clear_restores_data {
            let first = self.cartridge_program().unwrap_or(self.word(PROG));
            self.set_word(DATADD, first.wrapping_sub(1));
        }
        self.cls()?;
        if ramtop <= self.word(STKEND).wrapping_add(CLEAR_MARGIN) || ramtop > self.word(P_RAMT) {
            return Err(Report::RAMTOP_NO_GOOD);
        }
        self.set_word(RAMTOP, ramtop);
        let on_error = self.machine.pop();
        self.empty_go_sub_stack();
        self.push_error_return(on_error);
        Ok(())
    }

    fn delete_lines(&mut self) -> BasicResult {
        let last = self.pop_unchecked()?;
        let first = self.pop_unchecked()?;
        let (end, _) = self.find_line(last.saturating_add(1).min(0x4000));
        let (start, _) = self.find_line(first.min(0x4000));
        if end <= start {
            return Err(Report::NONSENSE);
        }
        self.reclaim(start, end - start);
        Ok(())
    }

    /// Waits for a key or for `frames` interrupts; with 0, for a key alone.
    pub fn pause(&mut self, frames: u16) {
        self.then([Task::Sleep, Task::Pause(frames)]);
    }

    pub fn after_pause_frame(&mut self, frames: u16) {
        if frames == 1 || self.flag(KEY_WAITING) {
            self.set_flag(KEY_WAITING, false);
        } else {
            self.pause(frames.saturating_sub(1));
        }
    }

    pub fn print_value(&mut self, of_type: Type) -> BasicResult {
        self.charge(Cost::PrintValue);
        match of_type {
            Type::Number => {
                let digits = self.pop_digits()?;
                self.print(digits.as_bytes());
            }
            Type::String => {
                let text = self.pop_text();
                self.print_memory(text.address, text.length);
            }
        }
        Ok(())
    }

    pub fn print_at(&mut self) -> BasicResult {
        self.charge(Cost::PrintPosition);
        let (row, column) = self.pop_coordinates()?;
        self.print(&[charset::AT, row, column]);
        Ok(())
    }

    pub fn print_tab(&mut self) -> BasicResult {
        self.charge(Cost::PrintPosition);
        let column = self.pop_word()?;
        self.print(&[charset::TAB, low(column), high(column)]);
        Ok(())
    }

    /// INK is 0, and the others follow in the order of their keywords.
    pub fn colour_item(&mut self, which: u8) -> BasicResult {
        self.charge(Cost::ColourItem);
        let value = self.pop_byte()?;
        self.print(&[charset::INK + which, value]);
        Ok(())
    }

    /// The TS2068's own statements round a number without checking its sign or size.
    pub(super) fn pop_unchecked(&mut self) -> BasicResult<u16> {
        let number = self.pop();
        self.calculator.nearest_whole(number).map(Number::magnitude)
    }
}
