//! Deciding whether a run has crashed: at a fresh address, at the end of a frame, and at a fault.

use std::sync::Arc;

use tsdev_emulator::Bank;
use tsdev_emulator::z80::WriteKind;
use tsdev_firmware::Fault;
use tsdev_project::map::Content;

use super::arrival::Arrival;
use super::{Blueprint, Crash, CrashKind, DisplayFault, Imbalance, Route, Suspect};
use crate::trace::code::operation::{Action, Condition};
use crate::{Frame, Location, Session};

/// No code starts with this many NOPs.
const BLANK: usize = 256;
/// Nor does a RET that has lost its way meet this many, and find code.
const SHORT_BLANK: usize = 8;
/// Long enough for the CPU to slide through all of memory, even in SLOW.
const SUSPECT_FRAMES: u64 = 25;
/// A program may upset the display for this long, and then mend it.
const DISPLAY_PATIENCE: u32 = 25;
/// Real code comes to a jump or a return within this many instructions.
const LONGEST_RUN: usize = 200;
const DI: u8 = 0xF3;

impl Session {
    pub(super) fn crash(&self, kind: CrashKind, blamed: Option<u16>, stack: Vec<Frame>) -> Crash {
        let innermost = match stack.first().map(|frame| frame.location) {
            Some(Location::Code(address)) => Some(address),
            _ => None,
        };
        Crash { kind, instruction: blamed.or(innermost), stack, has_reset: false }
    }

    /// For a PC that is fresh.
    pub(crate) fn judge_address(&mut self) -> Option<Crash> {
        let pc = self.machine.cpu.pc;
        let witness = self.machine.witness();
        let is_returned_to = witness.last.odd_return.is_some_and(|taken| taken.word == pc);
        if !self.guard.is_on || (self.is_own_instruction(pc) && !is_returned_to) {
            self.machine.witness_mut().accept(pc);
            return None;
        }
        let has_run = witness.has_run(pc);
        let crash =
            if self.is_own_instruction(pc) { None } else { self.judge_strange_code(has_run) };
        // What the program writes or returns to twice, it may a million times.
        if (has_run || is_returned_to) && pc != 0 {
            self.machine.witness_mut().trust(pc);
        } else if pc != 0 || crash.is_some() {
            self.machine.witness_mut().accept(pc);
        }
        crash
    }

    /// PC is at none of the build's instructions.
    fn judge_strange_code(&mut self, has_run: bool) -> Option<Crash> {
        let (pc, arrival) = (self.machine.cpu.pc, self.arrival());
        if pc == 0 && self.machine.bank(0) == Bank::Rom {
            return self.judge_reset(arrival);
        }
        let is_stray = self.is_stray_return(arrival.route);
        let Some(blueprint) = self.guard.blueprint.clone() else {
            return self.judge_without_map(arrival, has_run);
        };
        let is_from_own = arrival.from.is_some_and(|from| self.is_own_instruction(from));
        if blueprint.starts_instruction(pc) {
            let is_entered = is_from_own || arrival.from.is_none_or(|from| from == pc);
            let crash = self.overwriting(arrival.from).filter(|_| is_entered)?;
            if self.is_overwritten_by_mistake(&blueprint) {
                return Some(crash);
            }
            self.suspect(crash, false);
            return None;
        }
        if is_from_own {
            if let Some(crash) = self.underflow().or_else(|| self.lost_usr(arrival)) {
                return Some(crash);
            } else if is_stray && self.holds_no_code(&blueprint, has_run) {
                return Some(self.straying(arrival));
            }
            let may_be_code = !self.is_programs_code(pc)
                || blueprint.content_at(pc) == Some(Content::File)
                || self.is_written_by_program(pc);
            let is_meant = may_be_code && !is_stray && arrival.route != Route::RunOn;
            self.suspect(self.straying(arrival), is_meant);
        } else if let Some(crash) = self.lost_driver(arrival) {
            self.suspect(crash, true);
        }
        let is_lost = self.is_blank(BLANK) && !self.is_in_padding(&blueprint);
        is_lost.then(|| self.blame(arrival))
    }

    /// Some real programs slide through empty memory by mistake, come to code, and play on.
    fn judge_without_map(&mut self, arrival: Arrival, has_run: bool) -> Option<Crash> {
        let (machine, pc) = (&self.machine, self.machine.cpu.pc);
        let is_sliding = arrival.route == Route::RunOn && machine.peek(pc.wrapping_sub(1)) == 0;
        if let Some(crash) = self.overwriting(arrival.from).filter(|_| has_run) {
            self.suspect(crash, true);
        } else if !is_sliding && self.is_blank(BLANK) {
            let end = (pc..=u16::MAX).find(|address| machine.peek(*address) != 0);
            let is_untouched = |end: u16| {
                machine.bank(end) == Bank::Ram
                    && machine.witness().write_at(end).kind == WriteKind::Never
            };
            let crash = self.blame(arrival);
            if end.is_none_or(is_untouched) {
                return Some(crash);
            }
            self.suspect(crash, false);
        } else if !has_run && self.is_programs_code(pc) && self.is_stray_return(arrival.route) {
            self.suspect(self.straying(arrival), true);
        }
        None
    }

    fn suspect(&mut self, crash: Crash, is_meant: bool) {
        self.guard.suspect =
            Some(Suspect { crash: Arc::new(crash), is_meant, t_states: self.machine.t_states() });
    }

    fn recent_suspect(&self) -> Option<&Suspect> {
        let patience = SUSPECT_FRAMES * u64::from(self.machine.model().timing.frame());
        self.guard.suspect.as_ref().filter(|it| self.machine.t_states() - it.t_states <= patience)
    }

    fn is_written_by_program(&self, address: u16) -> bool {
        let by = self.machine.witness().write_at(address).by;
        by.is_some_and(|by| self.is_programs_code(by))
    }

    /// Whether PC is at `length` zeros, which are not a delay that the program has made of NOPs.
    fn is_blank(&self, length: usize) -> bool {
        let pc = self.machine.cpu.pc;
        let rest = &self.machine.memory()[pc.into()..];
        self.is_programs_code(pc)
            && rest.get(..length).is_some_and(|bytes| bytes.iter().all(|byte| *byte == 0))
            && (length < BLANK || !self.is_written_by_program(pc))
    }

    /// Whether PC is in a `ds` or `align` that leads up to an instruction.
    fn is_in_padding(&self, blueprint: &Blueprint) -> bool {
        let here = blueprint.map.placement_at(self.machine.cpu.pc);
        here.is_some_and(|at| u16::try_from(at.end()).is_ok_and(|end| self.is_own_instruction(end)))
    }

    /// Whether PC is somewhere that only a deliberate jump would have any reason to go.
    fn holds_no_code(&self, blueprint: &Blueprint, has_run: bool) -> bool {
        let (machine, pc) = (&self.machine, self.machine.cpu.pc);
        if !self.is_programs_code(pc) {
            let is_restored = machine.witness().dropped.iter().flatten().any(|it| it.word == pc);
            let entries = tsdev_firmware::entry_points(machine.model());
            let is_entry = entries.iter().any(|entry| entry.address == pc);
            return !(has_run || is_restored || is_entry || self.landmark().is_some());
        }
        // A routine that prints the text after its call may return to the zero that ends it.
        let ends_text = machine.peek(pc) == 0 && self.is_own_instruction(pc.wrapping_add(1));
        let is_data = match blueprint.content_at(pc) {
            None | Some(Content::File) => false,
            Some(_) => !ends_text && blueprint.layout.byte(pc) == Some(machine.peek(pc)),
        };
        (is_data && !self.is_written_by_program(pc) && !self.reads_as_code(blueprint))
            || self.is_blank(SHORT_BLANK)
    }

    /// Whether the data at PC comes to a jump or a return, as code that is written in `db` does.
    fn reads_as_code(&self, blueprint: &Blueprint) -> bool {
        let next = |at: &u16| at.checked_add(self.operation_at(*at).length.into());
        let starts = std::iter::successors(Some(self.machine.cpu.pc), next).take(LONGEST_RUN);
        let is_data =
            |at: &u16| blueprint.layout.is_built(*at) && !blueprint.layout.is_instruction(*at);
        starts.take_while(is_data).any(|at| match self.operation_at(at).action {
            Action::Jump(Condition::Always, target) => blueprint.layout.is_built(target),
            action => matches!(action, Action::Return(Condition::Always) | Action::JumpThrough(_)),
        })
    }

    /// If the display has come to PC through a register that the program has changed.
    fn lost_driver(&self, arrival: Arrival) -> Option<Crash> {
        let is_by_display = arrival.from.is_none() && self.machine.cpu.pc == self.machine.cpu.ix;
        self.display_crash().filter(|_| is_by_display)
    }

    fn display_crash(&self) -> Option<Crash> {
        let (fault, by) = self.system.display_fault(&self.machine)?;
        let stack = self.call_stack_from(None, self.machine.cpu.sp);
        Some(self.crash(CrashKind::DisplayLost(fault), Some(by), stack))
    }

    /// What lies behind a crash in bytes that are none of the build's instructions.
    fn earlier_cause(&self, may_be_meant: bool) -> Option<Crash> {
        let suspect = self.recent_suspect();
        // IX may lead to a driver of the program's own, which has then sent a picture since.
        let last_sync = self.machine.signals().map_or(0, |signals| signals.last_sync);
        let is_damage = |crash: &Crash| {
            crash.kind != CrashKind::DisplayLost(DisplayFault::Register("IX"))
                || suspect.is_some_and(|it| it.crash.kind == crash.kind && it.t_states > last_sync)
        };
        let of = |suspect: &Suspect| (*suspect.crash).clone();
        // The ROM routine that was last called is no more suspect than any other.
        let is_in_ram = |suspect: &&Suspect| match suspect.crash.kind {
            CrashKind::Strayed { route: Route::Call, to } => self.is_programs_code(to),
            _ => true,
        };
        (suspect.filter(|it| !it.is_meant).map(of))
            .or_else(|| self.display_crash().filter(is_damage))
            .or_else(|| suspect.filter(|_| may_be_meant).filter(is_in_ram).map(of))
    }

    /// The run has certainly crashed, on coming to PC.
    fn blame(&self, arrival: Arrival) -> Crash {
        let is_plain = matches!(arrival.route, Route::Interrupt { .. } | Route::SpoiltVector(_))
            || arrival.from.is_some_and(|from| self.is_own_instruction(from))
            || (self.guard.blueprint.is_none() && self.is_stray_return(arrival.route));
        let earlier = if is_plain { None } else { self.earlier_cause(true) };
        let underflow = self.underflow().or_else(|| self.lost_usr(arrival));
        underflow.or(earlier).unwrap_or_else(|| self.straying(arrival))
    }

    fn judge_reset(&self, arrival: Arrival) -> Option<Crash> {
        let is_meant = match arrival.route {
            _ if self.earlier_cause(false).is_some() => false,
            // BASIC's USR 0, or a program's answer to BREAK.
            Route::Unseen => arrival.from.is_none() && self.calls().all(|it| it.site.is_none()),
            _ if self.guard.blueprint.is_some() => false,
            // That is how a game on tape quits.
            Route::Jump | Route::Call => true,
            Route::Return(Imbalance::Pushed(push)) => self.is_push_of_constant(push),
            _ => false,
        };
        (!is_meant).then(|| Crash { has_reset: true, ..self.blame(arrival) })
    }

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
        let halt = Some(witness.instruction).filter(|halt| self.is_programs_code(*halt));
        let earlier = self.earlier_cause(false);
        let is_own = halt.is_some_and(|halt| self.is_own_instruction(halt));
        if earlier.is_some() && !is_own {
            return earlier;
        }
        // DI and HALT together are how a program on tape stops for good.
        let is_meant = halt.is_some_and(|halt| self.machine.peek(halt.wrapping_sub(1)) == DI);
        if is_meant && self.guard.blueprint.is_none() {
            return None;
        }
        let disabled_by = witness.last.interrupts_off;
        let kind = CrashKind::Halted { halt, disabled_by };
        Some(self.crash(kind, halt.or(disabled_by), self.call_stack()))
    }

    /// The crash that has led the built-in firmware to give up, if one has.
    pub(crate) fn crash_behind(&self, fault: Fault) -> Option<Crash> {
        let arrival = self.arrival();
        match fault {
            _ if !self.guard.is_on => None,
            _ if let Some(crash) = self.underflow() => Some(crash),
            Fault::StackLost => {
                let taken = self.machine.witness().last.odd_return?;
                let popped = self.drop_before(taken).map(|drop| Imbalance::Popped(drop.by));
                let route = Route::Return(popped.unwrap_or(Imbalance::Unknown));
                Some(self.straying(Arrival { from: Some(taken.by), route }))
            }
            Fault::NoRoutine { .. } | Fault::NoRamRoutine(_) => {
                let is_own = arrival.from.is_some_and(|from| self.is_own_instruction(from));
                match arrival.route {
                    Route::Return(Imbalance::Pushed(push)) if is_own => {
                        let is_meant =
                            self.is_push_of_constant(push) && self.is_push_to_return_to(push);
                        (!is_meant).then(|| self.straying(arrival))
                    }
                    Route::Return(Imbalance::Popped(_) | Imbalance::Overwritten(_)) => {
                        Some(self.straying(arrival))
                    }
                    _ if is_own => None,
                    _ => self.lost_driver(arrival).or_else(|| self.earlier_cause(false)),
                }
            }
            _ => None,
        }
    }

    /// The program's instruction that a fault of the built-in firmware comes from.
    pub(crate) fn faulty_instruction(&self) -> Option<u16> {
        self.arrival().from.or_else(|| self.calls().find_map(|call| call.site))
    }
}
