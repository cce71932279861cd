//! Power-on and NEW.

use tsdev_model::font::glyph;
use tsdev_model::sysvar::*;
use tsdev_model::{Model, Page, display};

use super::Task;

use super::{Area, Position};
use crate::interpreter::{Basic, BasicResult};
use crate::language::STACK_MARKER;
use crate::memory::END_MARKER;

const BLACK_ON_WHITE: u8 = 0x38;
const PAGING_PORT: u16 = 0x7FFD;
/// The 128K's second ROM, with page 0.
const BASIC_PAGING: u8 = 0x10;

impl Basic<'_> {
    pub(super) fn power_on(&mut self) -> BasicResult {
        if self.machine.system_rom(0) == Some(Page::EXROM) {
            self.machine.write_port(PAGING_PORT, BASIC_PAGING);
        }
        self.fill(display::PIXELS, display::PIXELS.wrapping_neg(), 0);
        let capitals: Vec<u8> = (b'A'..).take(Model::UDG_COUNT).flat_map(glyph).collect();
        self.machine.poke_bytes(Model::UDG_START, &capitals);
        self.set_word(UDG, Model::UDG_START);
        self.set_word(RAMTOP, Model::UDG_START - 1);
        self.set_word(P_RAMT, 0xFFFF);
        self.set_byte(RASP, 64);
        self.new_program()
    }

    /// Clears everything up to RAMTOP, and keeps only the settings that say what lies above it.
    pub(super) fn new_program(&mut self) -> BasicResult {
        self.abandon();
        let kept = [UDG, RAMTOP, P_RAMT, RASP].map(|address| (address, self.word(address)));
        self.fill(display::PIXELS, self.word(RAMTOP).saturating_sub(display::PIXELS - 1), 0);
        for (address, value) in kept {
            self.set_word(address, value);
        }
        let cpu = &mut self.machine.cpu;
        cpu.iy = ERR_NR;
        cpu.i = 0x3F;
        cpu.interrupt_mode = 1;
        cpu.iff1 = true;
        cpu.iff2 = true;
        if let Some(stack) = self.model.fixed_stack {
            self.set_up_timex(stack);
        }
        // Programs that were loaded from the 128K's menu find the paging here.
        if self.model.board.has_paged_ram() {
            self.set_byte(BANKM, BASIC_PAGING);
        }
        self.empty_go_sub_stack();
        self.set_word(ERR_SP, self.machine.cpu.sp.wrapping_sub(2));

        self.set_up_program(self.model.program_start());
        self.set_word(CHARS, Model::FONT_START - 32 * 8);
        self.greet()
    }

    /// The last of the start, which leaves the program as it is.
    pub(super) fn greet(&mut self) -> BasicResult {
        self.machine.poke_bytes(KSTATE, &[0xFF, 0, 0, 0, 0xFF, 0, 0, 0, 0, 35, 5]);
        self.set_byte(ATTR_P, BLACK_ON_WHITE);
        self.set_byte(DF_SZ, 2);
        self.set_up_channels();
        self.set_position(Area::Printer, Position::start_of(0));
        self.border(7)?;
        self.cls()?;
        if self.model.board.is_timex() && self.start_cartridge()? {
            return Ok(());
        }
        self.then([Task::SetFlag(CLEAR_LOWER_ON_KEY, true), Task::Prompt]);
        self.print(b"tsdev built-in firmware");
        Ok(())
    }

    /// An empty program, with no variables.
    pub(super) fn set_up_program(&mut self, address: u16) {
        self.set_byte(address, END_MARKER);
        self.set_word(PROG, address);
        self.set_word(VARS, address);
        self.set_word(DATADD, address.wrapping_sub(1));
        self.set_word(E_LINE, address.wrapping_add(1));
        self.empty_edit_line();
    }

    fn set_up_timex(&mut self, stack: u16) {
        // No bank is paged in, and the video mode is the usual one.
        self.machine.write_port(0xF4, 0);
        self.machine.write_port(0xFF, 0);
        self.set_word(MSTBOT, stack);
        self.blank_system_code();
        self.set_flag(SHARED_CODES_ARE_TEXT, true);
        self.set_up_sound_chip();
    }

    pub(super) fn empty_go_sub_stack(&mut self) {
        let top = match self.model.fixed_stack {
            Some(_) => self.word(MSTBOT).wrapping_sub(1),
            None => self.word(RAMTOP),
        };
        self.set_byte(top, STACK_MARKER);
        self.machine.cpu.sp = top.wrapping_sub(1);
    }
}
