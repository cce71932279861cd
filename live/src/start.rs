//! Getting from power-on to a running program, in no time that the user sees.

use std::fmt;

use tsdev_basic::tokenise;
use tsdev_model::sysvar::*;
use tsdev_model::{Model, token};
use tsdev_project::Build;
use tsdev_tape::{FileKind, Tape};

use crate::prompt::END_MARKER;
use crate::screen::Font;
use crate::{Ending, Event, Firmware, Landmark, Session};

/// Far longer than a ROM takes to boot, or to load a program from an instant tape.
const PATIENCE_FRAMES: u32 = 2000;
/// Programs start this long after an interrupt, so that their timing can be repeated.
const START_PHASE: u8 = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StartError {
    /// The ROM does not behave as the model's does.
    NoPrompt,
    NoProgram,
    LoadFailed(String),
}

impl fmt::Display for StartError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            StartError::NoPrompt => write!(out, "the ROM never reaches BASIC's prompt"),
            StartError::NoProgram => {
                write!(out, "the tape has no BASIC program for LOAD \"\" to load")
            }
            StartError::LoadFailed(report) => write!(out, "loading stops with {report}"),
        }
    }
}

impl std::error::Error for StartError {}

impl Session {
    /// A machine that has booted and is waiting for a command.
    pub fn boot(model: &'static Model, firmware: &Firmware) -> Result<Session, StartError> {
        let mut session = Session::power_on(model, firmware);
        session.run_to(Landmark::Editor)?;
        // However long the firmware took, a program finds the clock at zero.
        session.machine.poke_bytes(FRAMES, &[0; 3]);
        session.font = Font::of(&session.machine);
        Ok(session)
    }

    /// Runs to `landmark`, and gives the last report on the way.
    pub fn run_to(&mut self, landmark: Landmark) -> Result<Option<Ending>, StartError> {
        let (mut frames, mut ending) = (0, None);
        while frames < PATIENCE_FRAMES {
            match self.advance() {
                Event::At(reached) if reached == landmark => return Ok(ending),
                Event::FrameEnd => frames += 1,
                Event::Ended(ended) => ending = Some(ended),
                Event::At(_) => {}
            }
        }
        Err(StartError::NoPrompt)
    }

    /// At the prompt, starts a command. Frames and T-states count from here.
    pub fn command(&mut self, typed: &[u8]) -> Result<(), StartError> {
        self.enter(typed);
        self.run_to(Landmark::CommandStarts)?;
        self.start_counting();
        Ok(())
    }

    fn start_counting(&mut self) {
        self.machine.set_frame_phase(START_PHASE);
        (self.frames, self.origin) = (0, self.machine.t_states());
    }

    /// Line `number` as it is in memory, header and all; nothing if there is none.
    pub fn line_bytes(&self, number: u16) -> Vec<u8> {
        let (mut address, end) = (self.machine.peek_word(PROG), self.machine.peek_word(VARS));
        while address < end {
            let size = self.machine.peek_word(address.wrapping_add(2)).saturating_add(4);
            if self.machine.peek_word(address).swap_bytes() == number {
                return self.machine.peek_bytes(address, size);
            }
            address = address.saturating_add(size);
        }
        Vec::new()
    }

    /// At the prompt, replaces the program and forgets the variables.
    pub fn put_program(&mut self, program: &[u8]) {
        let start = self.machine.peek_word(PROG);
        let end = start + program.len() as u16;
        self.machine.poke_bytes(start, &[program, &[END_MARKER]].concat());
        self.machine.poke_word(VARS, end);
        self.machine.poke_word(E_LINE, end + 1);
    }

    /// At the prompt, puts a build in memory as its tape would, and runs it.
    pub fn start(&mut self, build: &Build) -> Result<(), StartError> {
        if let Some(address) = build.clear {
            self.command(&tokenise(&format!("CLEAR {address}"), build.model.dialect).bytes)?;
            self.run_to(Landmark::Editor)?;
        }
        self.put_program(&build.program.bytes());
        self.machine.deck.insert(build.parts_tape().blocks);
        self.command(&[token::RUN])?;
        if !build.blocks.is_empty() {
            // After RUN has cleared the screen, since a block may be part of it.
            self.run_to(Landmark::BetweenStatements)?;
            build
                .blocks
                .iter()
                .for_each(|block| self.machine.poke_bytes(block.address, &block.bytes));
        }
        Ok(())
    }

    /// At the prompt, does `LOAD ""`, and then RUN if the program does not start itself.
    pub fn load(&mut self, tape: &Tape) -> Result<(), StartError> {
        if !tape.headers().any(|header| header.kind == FileKind::PROGRAM) {
            return Err(StartError::NoProgram);
        }
        self.machine.deck.insert(tape.blocks.clone());
        self.command(&[token::LOAD, b'"', b'"'])?;
        loop {
            match self.advance() {
                Event::At(Landmark::BetweenStatements) => break,
                Event::Ended(ending) => {
                    return Err(StartError::LoadFailed(
                        ending.report().unwrap_or("a fault").to_owned(),
                    ));
                }
                _ if self.frames > PATIENCE_FRAMES.into() => {
                    return Err(StartError::LoadFailed("the tape at its end".to_owned()));
                }
                _ => {}
            }
        }
        if self.machine.peek(NSPPC) & 0x80 == 0 {
            self.start_counting();
            return Ok(());
        }
        self.run_to(Landmark::Editor)?;
        self.command(&[token::RUN])
    }
}
