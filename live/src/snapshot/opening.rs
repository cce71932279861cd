//! Snapshots that start a program.

use tsdev_assembler::{Device, SavedProgram};
use tsdev_basic::tokenise;
use tsdev_model::sysvar::BANKM;
use tsdev_model::{Location, Model, SPECTRUM_48, SPECTRUM_128, display};
use tsdev_project::Build;
use tsdev_tape::{Hardware, Snapshot};

use super::Taken;
use crate::start::PATIENCE_FRAMES;
use crate::{Event, Firmware, Interest, Landmark, Session, deck_blocks};

/// Where sjasmplus has it, so that programs which are written for that keep clear of the stack.
const USUAL_RAMTOP: u16 = 0x5D5B;
/// Any address in RAM would do.
const CALLED: u16 = 0x8000;
const RET: u8 = 0xC9;
const BASIC_ROM: u8 = 0x10;

impl Session {
    /// At the prompt, gives `build` as it is about to run, once all that it needs has loaded.
    pub fn opening_of(mut self, build: &Build) -> Result<Taken, String> {
        if let Some(snapshot) = build.snapshot() {
            return Ok(Taken { snapshot, notes: Vec::new() });
        }
        self.start(build).map_err(|error| error.to_string())?;
        let unread = deck_blocks(&build.parts_tape()).len();
        self.run_to_program(unread)?;
        let mut taken = self.snapshot()?;
        if unread > 0 {
            taken.notes.push("a snapshot holds no tape, so what the program LOADs is not in it");
        }
        Ok(taken)
    }

    /// To the first statement or instruction that has no more than `unread` blocks left on its tape.
    fn run_to_program(&mut self, unread: usize) -> Result<(), String> {
        while self.frames() < PATIENCE_FRAMES.into() {
            let has_begun = match self.advance(&Interest::STEPS) {
                Event::At(Landmark::StatementStarts) => self.position().is_some(),
                Event::Step => self.is_programs_code(self.pc()),
                Event::Ended(ending) => return Err(format!("it stops: {}", ending.describe(self))),
                _ => false,
            };
            if has_begun && self.machine.deck.blocks_left() <= unread {
                return Ok(());
            }
        }
        Err("its loader does not come to the end of the tape".to_owned())
    }

    /// What `savesna` makes: a machine on which USR has just called `program`, with interrupts off.
    pub fn snapshot_of(program: &SavedProgram) -> Result<Snapshot, String> {
        let model: &Model = match program.device {
            Device::Spectrum48 => &SPECTRUM_48,
            Device::Spectrum128 => &SPECTRUM_128,
        };
        let ramtop = program.ramtop.unwrap_or(USUAL_RAMTOP).max(USUAL_RAMTOP);
        let mut session = Session::boot(model, &Firmware::Builtin).map_err(|it| it.to_string())?;
        session.obey(&format!("CLEAR {ramtop}")).map_err(|it| it.to_string())?;
        let call = tokenise(&format!("RANDOMIZE USR {CALLED}"), model.dialect).bytes;
        session.machine.poke(CALLED, RET);
        session.command(&call).map_err(|it| it.to_string())?;
        session.run_to_program(0)?;
        session.machine.poke(CALLED, 0);
        let mut snapshot = session.snapshot()?.snapshot;

        if let Hardware::Spectrum128 { paging, .. } = &mut snapshot.hardware {
            *paging = BASIC_ROM | program.page_in_window;
            snapshot.put(BANKM.into(), &[BASIC_ROM | program.page_in_window]);
        }
        program.blocks.iter().for_each(|(start, bytes)| snapshot.put(*start, bytes));
        let registers = &mut snapshot.registers;
        [registers.pc, registers.bc] = [program.entry; 2];
        [registers.iff1, registers.iff2] = [false; 2];
        // A 48K's SNA file keeps PC under SP, where it must not spoil the program.
        let slot = usize::from(registers.sp - 2)..usize::from(registers.sp);
        let covers = |(start, bytes): &(Location, Vec<u8>)| {
            start.index() < slot.end && slot.start < start.range(bytes.len()).end
        };
        if program.device == Device::Spectrum48 && program.blocks.iter().any(covers) {
            registers.sp = display::PIXELS + 2;
        }
        Ok(snapshot)
    }
}
