//! BASIC's prompt, at which commands are spelt out in letters on either firmware.
//!
//! The machine itself has a key for each keyword. To spare the user those, the keyboard is kept in
//! letter mode at the prompt, and the line is tokenised just before the ROM checks it.

use tsdev_basic::tokenise;
use tsdev_model::charset::ENTER;
use tsdev_model::sysvar::*;
use tsdev_model::{token, zx81};

use crate::Session;

pub const END_MARKER: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Closed,
    Open,
    /// The edit line was put there whole, and is tokenised already.
    Filled,
}

impl Session {
    /// Whether keys go to a line that is being typed, rather than to a program.
    pub fn is_editing(&self) -> bool {
        let flagx = self.machine.peek(self.machine.model().shared.flagx);
        self.prompt == Prompt::Open || flagx & IN_INPUT.mask != 0
    }

    /// At the prompt, puts `typed` in the edit line and presses ENTER.
    pub fn enter(&mut self, typed: &[u8]) {
        if self.is_zx81() {
            self.set_zx81_edit_line(typed);
            self.machine.cpu.pc = self.machine.model().landmarks.line_entered;
            self.prompt = Prompt::Closed;
            return;
        }
        self.set_edit_line(typed);
        self.prompt = Prompt::Filled;
        self.machine.poke(LAST_K, ENTER);
        // As the flags would be had the command been typed and shown.
        let flags = self.machine.peek(FLAGS) & !SHARED_CODES_ARE_TEXT.mask;
        self.machine.poke(FLAGS, flags | KEY_WAITING.mask | TYPING_LETTERS.mask);
    }

    fn set_edit_line(&mut self, typed: &[u8]) {
        let machine = &mut self.machine;
        let start = machine.peek_word(E_LINE);
        let end = start.wrapping_add(typed.len() as u16);
        machine.poke_bytes(start, &[typed, &[ENTER, END_MARKER]].concat());
        machine.poke_word(K_CUR, end);
        for pointer in [WORKSP, STKBOT, STKEND] {
            machine.poke_word(pointer, end.wrapping_add(2));
        }
    }

    /// Called as the keyboard is about to be read.
    pub(crate) fn keep_typing_letters(&mut self) {
        if self.prompt == Prompt::Open {
            let flag = if self.is_zx81() { zx81::sysvar::TYPING_LETTERS } else { TYPING_LETTERS };
            self.machine.poke(flag.address, self.machine.peek(flag.address) | flag.mask);
        }
    }

    /// Called when ENTER has been pressed.
    pub(crate) fn tokenise_edit_line(&mut self) {
        if std::mem::replace(&mut self.prompt, Prompt::Closed) != Prompt::Open {
            return;
        } else if self.is_zx81() {
            return self.tokenise_zx81_edit_line();
        }
        let start = self.machine.peek_word(E_LINE);
        let length = self.machine.peek_word(WORKSP).saturating_sub(start).saturating_sub(2);
        let spell = |code: u8| match code {
            token::REM => " REM ".to_owned(),
            b'\\' | b'@' | b'|' | ..b' ' | 0x7F.. => format!("\\{{{code}}}"),
            _ => char::from(code).to_string(),
        };
        let text: String = self.machine.peek_bytes(start, length).into_iter().map(spell).collect();
        let typed = tokenise(&text, self.machine.model().dialect).bytes;
        // A longer line might not fit. Only notation such as `BIN 0xFF` can make one.
        if typed.len() <= length.into() {
            self.set_edit_line(&typed);
        }
    }
}
