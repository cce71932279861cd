//! What a session does differently on the ZX81's family: its prompt, program, tape and frame.

use tsdev_basic::{Line, tokenise};
use tsdev_emulator::z80::high;
use tsdev_model::zx81::charset::{self, CURSOR, NEWLINE, NUMBER, QUOTE};
use tsdev_model::zx81::sysvar::*;
use tsdev_model::zx81::{PROGRAM_START, Routine, keys};
use tsdev_model::{Dialect, token};

use crate::prompt::END_MARKER;
use crate::{Event, Landmark, Session};

const FIRST_STATEMENT: u8 = 225;

/// More NMIs and frames than one frame has.
const EVENTS_IN_A_FRAME: usize = 400;

/// Spelt-out keywords as tokens. A statement that starts with no keyword is taken to start with
/// the one on its first letter's key, as on the machine.
fn tokenised(typed: &[u8], dialect: Dialect) -> Vec<u8> {
    let read = |codes: &[u8]| {
        let spell = |code: &u8| match charset::decode(*code) {
            _ if *code == token::REM => " REM ".to_owned(),
            Some(character) => character.to_string(),
            None => format!("\\{{{code}}}"),
        };
        tokenise(&codes.iter().map(spell).collect::<String>(), dialect).bytes
    };
    let first = |codes: &[u8]| {
        codes.iter().position(|code| !matches!(dialect.common(*code), b' ' | b'0'..=b'9'))
    };
    let statement = |codes: &[u8]| {
        let (spelt, mut keyed) = (read(codes), codes.to_vec());
        match first(codes).and_then(|at| Some((at, keys::keyword(codes[at])?))) {
            Some((at, keyword)) if first(&spelt).is_none_or(|at| spelt[at] < FIRST_STATEMENT) => {
                keyed[at] = keyword;
                read(&keyed)
            }
            _ => spelt,
        }
    };
    typed.split_inclusive(|code| *code == dialect.own(token::THEN)).flat_map(statement).collect()
}

impl Session {
    pub(crate) fn is_in_zx81_input(&self) -> bool {
        self.is_zx81() && self.machine.peek(FLAGX) & IN_INPUT.mask != 0
    }

    pub(crate) fn set_zx81_edit_line(&mut self, typed: &[u8]) {
        let start = self.machine.peek_word(E_LINE);
        self.machine.poke_bytes(start, &[typed, &[CURSOR, NEWLINE]].concat());
        for pointer in [STKBOT, STKEND] {
            self.machine.poke_word(pointer, start.wrapping_add((typed.len() + 2) as u16));
        }
    }

    pub(crate) fn tokenise_zx81_edit_line(&mut self) {
        let start = self.machine.peek_word(E_LINE);
        let length = self.machine.peek_word(STKBOT).saturating_sub(start).saturating_sub(1);
        let mut typed = self.machine.peek_bytes(start, length);
        typed.retain(|code| *code != CURSOR);
        self.set_zx81_edit_line(&tokenised(&typed, self.machine.model().dialect));
    }

    /// Which statement CH_ADD is in, counting each THEN as the end of one.
    pub(crate) fn zx81_statement(&self, line: u16) -> u8 {
        let Some(line) = self.line(line) else { return 1 };
        let read = usize::from(self.machine.peek_word(CH_ADD).wrapping_sub(line.address));
        let passed = line.bytes.get(Line::HEADER_SIZE..read).filter(|_| read < line.bytes.len());
        let mut codes = passed.unwrap_or_default().iter().copied();
        let (then, mut statement, mut in_quotes) =
            (self.machine.model().dialect.own(token::THEN), 1u8, false);
        while let Some(code) = codes.next() {
            match code {
                QUOTE => in_quotes = !in_quotes,
                NUMBER if !in_quotes => _ = codes.nth(4),
                _ => statement = statement.saturating_add((code == then && !in_quotes).into()),
            }
        }
        statement
    }

    /// At the prompt, replaces the program and forgets the variables.
    pub(crate) fn put_zx81_program(&mut self, program: &[u8]) {
        let machine = &mut self.machine;
        let (old, variables) = (machine.peek_word(D_FILE), machine.peek_word(VARS));
        let display = machine.peek_bytes(old, variables.saturating_sub(old));
        machine.poke_bytes(PROGRAM_START, &[program, &display, &[END_MARKER]].concat());
        let (start, end) = (program.len(), program.len() + display.len());
        for (pointer, offset) in
            [(D_FILE, start), (DF_CC, start + 1), (VARS, end), (E_LINE, end + 1)]
        {
            machine.poke_word(pointer, PROGRAM_START.wrapping_add(offset as u16));
        }
    }

    /// At the prompt, moves RAMTOP and the empty stack under it.
    pub(crate) fn lower_zx81_ramtop(&mut self, ramtop: u16) {
        let marker = self.machine.pop();
        self.machine.cpu.sp = ramtop;
        self.machine.push(marker);
        self.machine.poke_word(RAMTOP, ramtop);
        self.machine.poke_word(ERR_SP, ramtop.wrapping_sub(4));
    }

    /// In SLOW, keeps the CPU at its landmark until the margin that `before` ends has just begun.
    pub(crate) fn wait_for_margin(&mut self, before: Routine) {
        let (mut has_been_elsewhere, mut is_held) = (false, true);
        for _ in 0..EVENTS_IN_A_FRAME * 2 {
            if is_held {
                let is_there = self.machine.cpu.ix == before.address();
                let is_slow = self.machine.peek(CDFLAG) & DISPLAY_RUNNING.mask != 0;
                if !is_slow || (is_there && has_been_elsewhere) {
                    return;
                }
                has_been_elsewhere |= !is_there;
                (self.machine.cpu.halted, self.is_at_breakpoint) = (true, false);
            }
            is_held = matches!(self.advance(), Event::At(_));
        }
    }

    /// Moves a program between memory and the deck, if the CPU is at a tape routine.
    pub(crate) fn serve_zx81(&mut self, landmark: Option<Landmark>) -> bool {
        let (de, hl) = (self.machine.cpu.de, self.machine.cpu.hl);
        let has_moved = match landmark {
            Some(Landmark::LoadBlock) => self.machine.load_program((de < 0x8000).then_some(de)),
            Some(Landmark::SaveBlock) => {
                self.machine.save_program(hl);
                true
            }
            Some(Landmark::PrinterRow) => {
                self.printer.add_zx81_rows(&self.machine, hl, high(de));
                false
            }
            _ => false,
        };
        if has_moved {
            self.machine.cpu.pc = self.machine.model().landmarks.tape_exit;
        }
        has_moved
    }
}
