//! Power-on and NEW.

use tsdev_emulator::z80::high;
use tsdev_model::zx81::charset::NEWLINE;
use tsdev_model::zx81::sysvar::*;
use tsdev_model::zx81::{EMPTY_DISPLAY_SIZE, FONT_START, PROGRAM_START, RAM_START};

use super::statements::RESTORE_MODE;
use super::{Task, Zx81};
use crate::language::STACK_MARKER;

impl Zx81<'_, '_> {
    pub fn power_on(&mut self) {
        self.machine.write_port(0xFD, 0);
        let ramtop = self.model.ram_end() as u16;
        self.set_word(RAMTOP, ramtop);
        self.new_program();
    }

    /// Clears everything below RAMTOP, with the display off.
    pub fn new_program(&mut self) {
        self.abandon();
        let ramtop = self.word(RAMTOP).min(self.model.ram_end() as u16);
        self.fill(RAM_START, ramtop.saturating_sub(RAM_START), 0);
        self.set_word(RAMTOP, ramtop);
        self.set_byte(ramtop.wrapping_sub(1), STACK_MARKER);
        self.set_word(ERR_SP, ramtop.wrapping_sub(4));
        let cpu = &mut self.machine.cpu;
        (cpu.sp, cpu.iy, cpu.i, cpu.interrupt_mode) =
            (ramtop.wrapping_sub(2), ERR_NR, high(FONT_START), 1);

        self.fill(PROGRAM_START, EMPTY_DISPLAY_SIZE as u16, NEWLINE);
        self.set_word(D_FILE, PROGRAM_START);
        self.set_word(VARS, PROGRAM_START + EMPTY_DISPLAY_SIZE as u16);
        self.set_byte(ERR_NR, 0xFF);
        self.set_word(LAST_K, 0xFFFF);
        self.set_flag(SLOW_WANTED, true);
        self.clear();
        self.empty_prompt();
        self.next([RESTORE_MODE, Task::Redraw]);
        let _ = self.clear_rows(24);
    }
}
