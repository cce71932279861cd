//! The original 128K's first ROM, which has the menu, the editor and a statement loop of its own.
//!
//! It calls the second ROM for most of BASIC's work, and keeps BASIC's state where that does.

use tsdev_emulator::Machine;
use tsdev_model::sysvar::RAMTOP;
use tsdev_model::{Location, Page};

use crate::Landmark;

/// In page 7. It says which of the menu's choices is running.
const MENU_CHOICE: Location = Page::ram(7).at(0xEC0E);
const TAPE_LOADER: u8 = 0xFF;

// These are the same in the 128K and the +2.
/// A line in the edit area is about to be checked and run.
const LINE_ENTERED: u16 = 0x026B;
const COMMAND_STARTS: u16 = 0x031E;
const STOPPED: u16 = 0x0321;
const REPORT_PRINTED: u16 = 0x03EC;

/// The addresses that differ between them.
#[derive(Debug, PartialEq)]
pub struct EditorRom {
    statement_starts: u16,
    pub between_statements: u16,
    /// About to show the menu, and about to wait for the key that leads from a report to the editor.
    /// Page 0 is still in at both.
    menu: u16,
    after_report: u16,
}

pub static SINCLAIR: EditorRom = EditorRom {
    statement_starts: 0x17CA,
    between_statements: 0x1821,
    menu: 0x259F,
    after_report: 0x25CB,
};
pub static AMSTRAD: EditorRom = EditorRom {
    statement_starts: 0x17E9,
    between_statements: 0x1840,
    menu: 0x25BE,
    after_report: 0x25EA,
};

impl EditorRom {
    pub fn landmarks(&self) -> [(Landmark, u16); 8] {
        [
            (Landmark::BetweenStatements, self.between_statements),
            (Landmark::StatementStarts, self.statement_starts),
            (Landmark::Editor, self.menu),
            (Landmark::Editor, self.after_report),
            (Landmark::LineEntered, LINE_ENTERED),
            (Landmark::CommandStarts, COMMAND_STARTS),
            (Landmark::Stopped, STOPPED),
            (Landmark::ReportPrinted, REPORT_PRINTED),
        ]
    }

    /// At [`Landmark::Editor`], runs the edit line as the menu's Tape Loader runs its `LOAD ""`.
    pub fn run_edit_line(machine: &mut Machine) {
        machine.poke_at(MENU_CHOICE, TAPE_LOADER);
        machine.cpu.sp = machine.peek_word(RAMTOP).wrapping_sub(1);
        machine.cpu.pc = LINE_ENTERED;
    }
}
