//! Giving each T-state of a run to whatever spent it. The probe stops at every instruction.
//!
//! An instruction of the project's own pays for itself, and for any ROM routine that it calls.
//! Otherwise an interrupt pays, or else the BASIC line in PPC. A jump's search for its line is over
//! before PPC changes, so it is the jump that pays.

use rustc_hash::FxHashMap;
use tsdev_emulator::{Bank, Machine};
use tsdev_live::{Event, Landmark, Session};
use tsdev_model::Span;
use tsdev_project::Build;

use crate::probe::{Listing, Site};

const NMI: u16 = 0x66;
const DI: u8 = 0xF3;
const HALT: u8 = 0x76;
/// As a line number's high byte, this ends the program.
const NO_LINE: u8 = 0xFF;
/// PPC is at least this for a typed command.
const TYPED: u16 = 0x8000;

#[derive(Clone, Copy, Default)]
pub struct Spent {
    /// Signed, since time is moved from a line before it has been spent there.
    pub t_states: i64,
    pub runs: u64,
}

/// A line's number, and its source, which tells a part's line from the main program's.
pub type LineKey = (u16, Option<Span>);

#[derive(Clone, Copy)]
struct Interrupt {
    /// PC and SP once it has returned.
    returns_to: (u16, u16),
    interrupted: Option<u16>,
}

pub struct Tally {
    pub lines: FxHashMap<LineKey, Spent>,
    /// By address.
    pub instructions: Vec<Spent>,
    pub interrupts: Spent,
    /// RUN itself, before the first line.
    pub start: Spent,
    /// For each byte of the project's machine code, the address of its statement.
    owners: Vec<Option<u16>>,
    /// The line in PPC, and what it has spent that is not yet in `lines`.
    line: (u16, Option<LineKey>, i64),
    instruction: Option<u16>,
    /// While the CPU is out of the project's code, whether that is in a call from it.
    rom_call: Option<bool>,
    interrupt: Option<Interrupt>,
    /// The CPU as it was last seen: PC, and whether it would take an interrupt.
    last: (u16, bool),
    /// The time since the program stopped, which counts only if ON ERR starts it again.
    pub stopped: Option<i64>,
}

/// How long the built-in firmware takes from `before` to reach a line. It works ahead of the clock,
/// so this is found by ending a copy's program at that line.
fn time_to_reach(before: &Session, site: &Site) -> i64 {
    let mut copy = before.clone();
    let machine = &mut copy.machine;
    machine.poke(before.program_range().start + site.offset, NO_LINE);
    machine.cpu.iff1 = false;
    let first_frame = copy.frames();
    while copy.frames() < first_frame + 50 {
        if matches!(copy.advance(), Event::At(Landmark::Stopped) | Event::Ended(_)) {
            return (copy.machine.t_states() - before.machine.t_states()) as i64;
        }
    }
    0
}

impl Tally {
    pub fn new(build: &Build, spent: u64) -> Tally {
        let mut owners = vec![None; 0x10000];
        for at in &build.placements {
            owners
                .iter_mut()
                .skip(at.address.into())
                .take(at.length)
                .for_each(|owner| *owner = Some(at.address));
        }
        Tally {
            lines: FxHashMap::default(),
            instructions: vec![Spent::default(); 0x10000],
            interrupts: Spent::default(),
            start: Spent { t_states: spent as i64, runs: 1 },
            owners,
            line: (TYPED, None, 0),
            instruction: None,
            rom_call: None,
            interrupt: None,
            last: (0, false),
            stopped: None,
        }
    }

    /// A statement is beginning.
    pub fn count(&mut self, site: &Site) {
        self.lines.entry((site.line, site.line_span)).or_default().runs +=
            u64::from(site.statement == 1);
    }

    pub fn stop(&mut self) {
        self.stopped.get_or_insert(0);
    }

    /// BASIC is between statements.
    pub fn resume(&mut self) {
        self.line.2 += self.stopped.take().unwrap_or(0);
        (self.instruction, self.interrupt) = (None, None);
    }

    fn spent_by(&mut self, line: Option<LineKey>) -> &mut i64 {
        &mut line.map_or(&mut self.start, |key| self.lines.entry(key).or_default()).t_states
    }

    /// Brings `lines` up to date.
    pub fn settle(&mut self) {
        *self.spent_by(self.line.1) += std::mem::take(&mut self.line.2);
    }

    /// `t_states` have passed: an instruction, and perhaps the start of an interrupt.
    pub fn pass(&mut self, t_states: u64, machine: &Machine, listing: &Listing) {
        let (mut own, cpu) = (t_states as i64, &machine.cpu);
        if let Some(stopped) = &mut self.stopped {
            return *stopped += own;
        }
        let acknowledge = self.acknowledge(own, machine).filter(|_| self.interrupt.is_none());
        own -= acknowledge.unwrap_or(0);
        match (self.instruction, self.interrupt) {
            (Some(address), _) => self.instructions[usize::from(address)].t_states += own,
            (None, Some(_)) => self.interrupts.t_states += own,
            (None, None) => self.line.2 += own,
        }
        if let Some(t_states) = acknowledge {
            self.interrupts = Spent {
                t_states: self.interrupts.t_states + t_states,
                runs: self.interrupts.runs + 1,
            };
            let returns_to = (machine.peek_word(cpu.sp), cpu.sp.wrapping_add(2));
            self.interrupt = Some(Interrupt { returns_to, interrupted: self.instruction.take() });
        }
        if own > 0 && self.owners[usize::from(self.last.0)] == Some(self.last.0) {
            self.instructions[usize::from(self.last.0)].runs += 1;
        }
        self.look(machine, listing);
    }

    /// If an interrupt has just been taken, its part of the last `t_states`.
    fn acknowledge(&self, t_states: i64, machine: &Machine) -> Option<i64> {
        let ((last_pc, was_enabled), cpu) = (self.last, &machine.cpu);
        if !machine.model().dialect.is_zx81() {
            let is_taken = was_enabled && !cpu.iff1 && machine.peek(last_pc) != DI && t_states > 0;
            return is_taken.then_some(t_states.min(if cpu.interrupt_mode == 2 { 19 } else { 13 }));
        } else if cpu.pc != NMI || last_pc == NMI {
            return None;
        }
        // The NMI waits for the line's end, but nothing delays an instruction.
        let last = tsdev_assembler::decode(&machine.peek_bytes(last_pc, 4), last_pc)?;
        let has_passed = machine.peek_word(cpu.sp) == last_pc.wrapping_add(last.length as u16);
        let own = if has_passed { last.timing.passed } else { last.timing.taken };
        Some(if machine.peek(last_pc) == HALT { 0 } else { (t_states - i64::from(own)).max(0) })
    }

    /// Decides who pays for what the CPU does next.
    fn look(&mut self, machine: &Machine, listing: &Listing) {
        let cpu = &machine.cpu;
        self.last = (cpu.pc, cpu.iff1);
        let returned = self.interrupt.take_if(|interrupt| interrupt.returns_to == (cpu.pc, cpu.sp));
        let owner = |address: u16| {
            self.owners[usize::from(address)].filter(|_| machine.bank(address) == Bank::Ram)
        };
        let owner = owner(cpu.pc);
        self.instruction = match (owner, self.instruction) {
            _ if cpu.halted => self.instruction,
            (Some(address), _) => Some(address),
            (None, _) if returned.is_some() => {
                let interrupted = returned.and_then(|interrupt| interrupt.interrupted);
                interrupted.filter(|_| self.is_in_rom_call(machine))
            }
            (None, Some(address)) => Some(address).filter(|_| self.is_in_rom_call(machine)),
            (None, None) => None,
        };
        if self.interrupt.is_none() && owner.is_some() {
            self.rom_call = None;
        }
        let number = machine.peek_word(machine.model().shared.ppc);
        if number != self.line.0 {
            self.settle();
            let site = listing.find(number, 1).map(|index| &listing.sites[index]);
            let key = site.filter(|site| site.line == number).map(|site| (number, site.line_span));
            self.line = (number, key.or((number < TYPED).then_some((number, None))), 0);
        }
    }

    /// The CPU has left the project's code. Gives whether it is to come back by a return.
    fn is_in_rom_call(&mut self, machine: &Machine) -> bool {
        let caller = machine.peek_word(machine.cpu.sp).wrapping_sub(1);
        let is_called = self.owners[usize::from(caller)].is_some();
        if self.interrupt.is_some() {
            return is_called;
        }
        *self.rom_call.get_or_insert(is_called)
    }

    /// The built-in firmware has done some work, which the CPU has yet to spend time on. If that
    /// took it into other lines, each is given its part.
    pub fn trapped(
        &mut self,
        before: Option<&Session>,
        first: Option<usize>,
        after: &Session,
        listing: &Listing,
    ) {
        let (from, mut payer, _) = self.line;
        self.look(&after.machine, listing);
        let (Some(before), Some(first)) =
            (before.filter(|_| !after.machine.model().dialect.is_zx81()), first)
        else {
            return;
        };
        let entered = listing.sites[first..].iter().take_while(|site| site.line <= self.line.0);
        let entered: Vec<&Site> = entered.filter(|site| site.line != from).collect();
        for site in entered.chunk_by(|a, b| a.line == b.line).map(|line| line[0]) {
            let (t_states, key) = (time_to_reach(before, site), Some((site.line, site.line_span)));
            *self.spent_by(payer) += t_states;
            *self.spent_by(key) -= t_states;
            payer = key;
        }
    }
}
