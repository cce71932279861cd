//! The crashes that show only as time passes, which are looked for at the end of each frame.

use super::{Crash, CrashKind, DisplayFault};
use crate::Session;

/// A program may upset the display for this many frames, and then mend it.
const DISPLAY_PATIENCE: u32 = 25;
const DI: u8 = 0xF3;

impl Session {
    pub(crate) fn judge_frame(&mut self) -> Option<Crash> {
        if !self.guard.is_on || self.guard.is_aside || self.is_stuck {
            return None;
        }
        self.move_basic_fence();
        if let Some(crash) = self.underflow() {
            return Some(crash);
        } else if self.machine.is_halted_for_good() {
            return self.judge_halt();
        }
        let knows_file = self.guard.blueprint.as_ref().is_some_and(|it| !it.is_image);
        let is_lost = self.system.is_display_lost(&self.machine, knows_file);
        let frames = &mut self.guard.frames_without_display;
        *frames = if is_lost { *frames + 1 } else { 0 };
        if *frames < DISPLAY_PATIENCE {
            return None;
        }
        self.display_crash().or_else(|| {
            let by = self.machine.witness().last.alternate_af;
            let fault = by.map_or(DisplayFault::NoSync, |_| DisplayFault::Register("AF'"));
            Some(self.crash(CrashKind::DisplayLost(fault), by, self.call_stack()))
        })
    }

    fn judge_halt(&self) -> Option<Crash> {
        let witness = self.machine.witness();
        let halt = Some(witness.instruction()).filter(|halt| self.is_programs_code(*halt));
        let earlier = self.earlier_cause(false);
        let is_own = halt.is_some_and(|halt| self.is_own_instruction(halt));
        if earlier.is_some() && !is_own {
            return earlier;
        }
        // DI and HALT together are how a program on tape stops for good.
        let is_meant = halt.is_some_and(|halt| self.machine.peek_at(halt.wrapping_sub(1)) == DI);
        if is_meant && self.guard.blueprint.is_none() {
            return None;
        }
        let disabled_by = witness.last.interrupts_off;
        let kind = CrashKind::Halted { halt, disabled_by };
        Some(self.crash(kind, halt.or(disabled_by), self.call_stack()))
    }
}
