//! Steering BASIC, and calling it and machine code.

use tsdev_live::expression::{Expression, Register, Term};
use tsdev_model::sysvar::BANKM;
use tsdev_model::{Diagnostic, Location};

use super::effort::Effort;
use super::{Runner, StepResult};
use crate::probe::Event;

/// A routine returns to here, which every ROM runs only as it is reset.
pub const RETURN_ADDRESS: u16 = 0x0005;

impl Runner<'_> {
    fn jump(&mut self, line: u16, comes_back: bool) -> StepResult {
        self.reach_boundary()?;
        let exists = if comes_back { self.probe.go_sub(line) } else { self.probe.go_to(line) };
        self.has_met_place = false;
        if exists {
            Ok(())
        } else {
            Err(Diagnostic::error(format!("the program ends before line {line}")).into())
        }
    }

    pub(super) fn go_to(&mut self, target: &Expression) -> StepResult {
        let line = match self.evaluate(|it| it.line_of(target))? {
            Some(line) => line,
            None if matches!(target.term, Term::Symbol(_)) => {
                self.word(target)?;
                return Err(Diagnostic::error("`goto` needs a line of BASIC")
                    .at(target.span)
                    .into());
            }
            None => self.word(target)?,
        };
        self.jump(line, false)
    }

    pub(super) fn call(
        &mut self,
        target: &Expression,
        registers: &[(Register, Expression)],
    ) -> StepResult {
        let has_met_place = self.has_met_place;
        match (self.evaluate(|it| it.line_of(target))?, registers.first()) {
            (Some(_), Some((_, value))) => {
                let error = Diagnostic::error("a BASIC subroutine takes no registers");
                return Err(error.at(value.span).hint("`set` its variables first").into());
            }
            (Some(line), None) => self.call_basic(line)?,
            (None, _) => self.call_code(target, registers)?,
        }
        self.has_met_place = has_met_place;
        Ok(())
    }

    fn call_basic(&mut self, line: u16) -> StepResult {
        self.reach_boundary()?;
        let depth = self.probe.now.session.go_subs().len();
        let start = self.probe.t_states;
        self.jump(line, true)?;
        let has_returned = self.run_until("RETURN", self.clock.limit, |runner, _| {
            Ok(runner.event == Event::Statement
                && runner.probe.now.session.go_subs().len() <= depth)
        })?;
        self.t_states_taken = Some(self.probe.t_states - start);
        if has_returned { Ok(()) } else { Err(self.stopped()) }
    }

    /// Runs it on a copy of the machine and takes back only the memory, so that the program can be
    /// at any point, even in the middle of drawing a ZX81's picture.
    fn call_code(
        &mut self,
        target: &Expression,
        registers: &[(Register, Expression)],
    ) -> StepResult {
        let routine = self.evaluate(|it| it.location(target))?;
        let mut aside = self.probe.aside();
        let usual_iy = aside.session.usual_iy();
        aside.session.page_in(routine);
        let machine = &mut aside.session.machine;
        let before = machine.all_memory();
        let stack = machine.cpu.sp;
        machine.push(RETURN_ADDRESS);
        let cpu = &mut machine.cpu;
        cpu.set_af(0);
        [cpu.bc, cpu.de, cpu.hl] = [0; 3];
        cpu.iy = usual_iy;
        cpu.pc = routine.address;
        for (register, value) in registers {
            let value = self.evaluate(|it| it.bits(value, register.largest().into()))?;
            register.set(cpu, value as u16);
        }

        let program = self.probe.swap(aside);
        let ending = self.probe.ending.take();
        let start = self.probe.t_states;
        let last_frame = self.probe.frames.saturating_add(self.clock.limit);
        loop {
            match self.probe.next_event() {
                Event::Instruction(Location { address: RETURN_ADDRESS, .. }) => break,
                Event::Ended => return Err(self.stopped()),
                _ if self.probe.frames > last_frame => {
                    return Err(self.clock.out_of_time("RET").into());
                }
                Event::FrameEnd => self.probe.now.session.machine.cpu.halted = false,
                _ => {}
            }
        }
        self.t_states_taken = Some(self.probe.t_states - start);
        self.effort = Effort::default();
        self.probe.ending = ending;
        let after = self.probe.swap(program).session.machine;
        let cpu = &after.cpu;
        if cpu.sp != stack {
            return Err(Diagnostic::error("the routine returned with the stack in disorder").into());
        }
        self.called_cpu = Some(cpu.clone());
        let mut changed = after.all_memory();
        // Its paging is not taken back, so neither is the 128K's note of that.
        if after.model().board.has_paged_ram() {
            changed[usize::from(BANKM)] = before[usize::from(BANKM)];
        }
        self.take_changes(&before, &changed);
        self.memo.forget();
        Ok(())
    }

    fn take_changes(&mut self, before: &[u8], after: &[u8]) {
        // Most blocks are as they were, and whole blocks are quick to compare.
        let blocks = (0..).step_by(256).zip(before.chunks(256).zip(after.chunks(256)));
        for (start, (old, new)) in blocks.filter(|(_, (old, new))| old != new) {
            let bytes = (start..).zip(old.iter().zip(new));
            for (index, (_, byte)) in bytes.filter(|(_, (old, new))| old != new) {
                self.probe.poke(Location::from_index(index), &[*byte]);
            }
        }
    }
}
