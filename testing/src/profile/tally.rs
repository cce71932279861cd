//! Giving each T-state of a run to whatever spent it. The session stops at every instruction.
//!
//! An instruction of the project's own pays for itself, and for any ROM routine that it calls.
//! Otherwise an interrupt pays, or else the BASIC line. A jump pays for the search for its line.

use rustc_hash::FxHashMap;
use tsdev_emulator::Machine;
use tsdev_live::{Event, Landmark, Session};
use tsdev_model::Location;
use tsdev_project::Build;

use super::routines::Routines;
use super::tree::{Callee, NodeId, Tree};
use crate::probe::{Account, LineKey};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Signed, since time can be taken from a line before it has been added to it.
    pub t_states: i64,
    pub runs: u64,
}

#[derive(Clone, Copy)]
struct Handler {
    /// PC and SP once it has returned.
    returns_to: (u16, u16),
    interrupted: Option<Location>,
    /// What the ROM may yet spend in it.
    allowance: i64,
}

pub struct Tally {
    pub lines: FxHashMap<LineKey, Cost>,
    /// By the index of a location.
    pub instructions: Vec<Cost>,
    pub interrupts: Cost,
    /// RUN itself, before the first line.
    pub start: Cost,
    /// All of the time again, by who called.
    pub tree: Tree,
    pub routines: Routines,
    /// The line that is running, and what it has spent that is not yet in `lines`.
    line: Option<LineKey>,
    unsettled: i64,
    line_node: NodeId,
    interrupts_node: NodeId,
    /// The routine that is running, with its node and its caller's.
    routine: Option<(Location, NodeId, Option<NodeId>)>,
    /// SP at the last of the project's instructions, unless an interrupt has come since.
    last_sp: Option<u16>,
    instruction: Option<Location>,
    /// While the CPU is out of the project's code, whether that is in a call from it.
    rom_call: Option<bool>,
    handler: Option<Handler>,
    /// The time since the program stopped, which counts only if ON ERR starts it again.
    pub stopped: Option<i64>,
}

impl Tally {
    pub fn new(build: &Build, spent: u64) -> Tally {
        let mut tree = Tree::default();
        let line_node = tree.child(None, Callee::Start);
        tree.add(line_node, spent as i64);
        let routines = Routines::of(build);
        Tally {
            lines: FxHashMap::default(),
            instructions: vec![Cost::default(); routines.size()],
            interrupts: Cost::default(),
            start: Cost { t_states: spent as i64, runs: 1 },
            line_node,
            interrupts_node: tree.child(None, Callee::Interrupts),
            routine: None,
            last_sp: None,
            tree,
            routines,
            line: None,
            unsettled: 0,
            instruction: None,
            rom_call: None,
            handler: None,
            stopped: None,
        }
    }

    /// A statement is about to run.
    pub fn count(&mut self, statement: &Account) {
        let cost = self.lines.entry(statement.line).or_default();
        if statement.is_first {
            cost.runs += 1;
        }
    }

    /// The ROM has found a statement, by way of `go_subs`, of which the outermost is first. The next
    /// `owed` T-states are for the work that led there.
    pub fn begin_statement<'a>(
        &mut self,
        statement: &Account,
        go_subs: impl Iterator<Item = &'a Account>,
        owed: u32,
    ) {
        let caller = self.tree.descend(None, go_subs.map(|go_sub| Callee::Line(go_sub.line)));
        let node = self.tree.child(caller, Callee::Line(statement.line));
        if self.line_node != node {
            self.unsettled += i64::from(owed);
            self.settle();
            self.line = Some(statement.line);
            self.line_node = node;
            self.unsettled = -i64::from(owed);
        }
    }

    /// BASIC is between statements.
    pub fn resume(&mut self) {
        self.unsettled += self.stopped.take().unwrap_or(0);
        self.instruction = None;
        self.handler = None;
    }

    /// Brings `lines` up to date.
    pub fn settle(&mut self) {
        let spent = self.line.map_or(&mut self.start, |key| self.lines.entry(key).or_default());
        spent.t_states += self.unsettled;
        self.tree.add(self.line_node, std::mem::take(&mut self.unsettled));
    }

    /// `t_states` have passed on the way to `event`.
    pub fn note(&mut self, event: &Event, t_states: u64, session: &Session) {
        let t_states = t_states as i64;
        let machine = &session.machine;
        if let Event::Interrupt(interrupt) = event
            && let Some(length) = session.interrupt_length(*interrupt)
            && self.stopped.is_none()
        {
            let own = i64::from(interrupt.t_states);
            self.pass(t_states - own);
            self.last_sp = None;
            // The last instruction may have left the project's code, or returned from a handler.
            let returns_to = (machine.peek_word(machine.cpu.sp), machine.cpu.sp.wrapping_add(2));
            if self.handler.is_none_or(|handler| handler.returns_to == returns_to) {
                let earlier = self.handler.and_then(|handler| handler.interrupted);
                let interrupted = self.instruction.take().or(earlier);
                self.handler = Some(Handler { returns_to, interrupted, allowance: length.into() });
                self.interrupts.runs += 1;
                self.interrupts.t_states += own;
                self.tree.add(self.interrupts_node, own);
            } else {
                self.pass(own);
            }
            return;
        }
        self.pass(t_states);
        match event {
            Event::At(Landmark::Stopped) => _ = self.stopped.get_or_insert(0),
            Event::At(Landmark::BetweenStatements) => self.resume(),
            Event::Step if self.stopped.is_none() => self.choose_payer(session),
            _ => {}
        }
    }

    fn pass(&mut self, t_states: i64) {
        match (&mut self.stopped, self.instruction, &mut self.handler) {
            (Some(stopped), ..) => *stopped += t_states,
            (None, Some(address), _) => {
                self.instructions[usize::from(address)].t_states += t_states;
                let node = self.routine.map_or(self.line_node, |(_, node, _)| node);
                self.tree.add(node, t_states);
            }
            (None, None, Some(handler)) => {
                let allowed = t_states.min(handler.allowance);
                handler.allowance -= allowed;
                self.interrupts.t_states += allowed;
                self.tree.add(self.interrupts_node, allowed);
                self.unsettled += t_states - allowed;
            }
            (None, None, None) => self.unsettled += t_states,
        }
    }

    /// Decides who pays for the instruction at PC.
    fn choose_payer(&mut self, session: &Session) {
        let machine = &session.machine;
        let (cpu, last) = (&machine.cpu, self.instruction);
        let returned = self.handler.take_if(|handler| handler.returns_to == (cpu.pc, cpu.sp));
        let pc = session.pc().canonical();
        let owner = self.routines.statement_at(pc);
        let caller = returned.map_or(self.instruction, |handler| handler.interrupted);
        self.instruction = owner.or_else(|| caller.filter(|_| self.is_in_rom_call(machine)));
        if owner == Some(pc) {
            self.instructions[pc.index()].runs += 1;
        }
        if self.handler.is_none() && owner.is_some() {
            self.rom_call = None;
        }
        if owner.is_some() || returned.is_some() {
            // Only a jump that moves SP can be a call or a return. While SP is a pointer to data, the
            // stack cannot be read, and need not be.
            let has_jumped = last.is_none_or(|last| !(1..=4).contains(&(pc - last)));
            let has_moved_sp = self.last_sp.replace(cpu.sp) != Some(cpu.sp);
            let is_called = machine.witness().write_at(cpu.sp).by == last;
            self.find_routine(
                session,
                last.is_none() || (has_moved_sp && (has_jumped || is_called)),
            );
        }
    }

    /// Finds the node for the instruction that pays.
    fn find_routine(&mut self, session: &Session, may_have_new_caller: bool) {
        let Some(routine) = self.instruction.and_then(|at| self.routines.routine_at(at)) else {
            return;
        };
        let is_in_rom_call = self.routines.statement_at(session.pc()).is_none();
        let caller = match self.routine {
            Some((same, ..)) if same == routine && !may_have_new_caller => return,
            Some((.., caller)) if !may_have_new_caller => caller,
            _ => {
                let (mut root, mut chain) = (self.line_node, Vec::new());
                for call in session.calls() {
                    if call.is_interrupt {
                        root = self.interrupts_node;
                        break;
                    }
                    chain.extend(call.site.and_then(|site| self.routines.routine_at(site)));
                }
                let callers = chain.into_iter().skip(is_in_rom_call.into()).rev();
                self.tree.descend(Some(root), callers.map(Callee::Routine))
            }
        };
        self.routine = Some((routine, self.tree.child(caller, Callee::Routine(routine)), caller));
    }

    /// The CPU has left the project's code. Gives whether it is to come back by a return.
    fn is_in_rom_call(&mut self, machine: &Machine) -> bool {
        let caller = machine.locate(machine.peek_word(machine.cpu.sp).wrapping_sub(1));
        let is_called = self.routines.statement_at(caller).is_some();
        if self.handler.is_some() {
            return is_called;
        }
        *self.rom_call.get_or_insert(is_called)
    }
}
