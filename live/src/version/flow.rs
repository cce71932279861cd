//! Which registers, and how much of the stack, machine code is going to use.

use std::collections::{BTreeSet, VecDeque};

use super::Pieces;
use crate::trace::code::operation::*;

/// A set of registers, by their indices. The flags besides the carry have two bits after those.
pub type Registers = u32;

const CARRY: Registers = 1 << AF;
const OTHER_FLAGS: Registers = 1 << REGISTER_COUNT;
const FLAGS: Registers = CARRY | OTHER_FLAGS;
const ALL: Registers = (1 << (REGISTER_COUNT + 2)) - 1;
/// What a routine that is not in the build is taken to read.
const ARGUMENTS: Registers = 0xFF & !CARRY;

pub fn name_of(registers: Registers) -> &'static str {
    const NAMES: [&str; REGISTER_COUNT] = [
        "C",
        "B",
        "E",
        "D",
        "L",
        "H",
        "the carry",
        "A",
        "C'",
        "B'",
        "E'",
        "D'",
        "L'",
        "H'",
        "F'",
        "A'",
        "IX",
        "IX",
        "IY",
        "IY",
        "SP",
        "SP",
        "I",
    ];
    NAMES.get(registers.trailing_zeros() as usize).unwrap_or(&"a flag")
}

fn set(first: Register, size: u8) -> Registers {
    let flags = if first == AF && size == 2 { OTHER_FLAGS } else { 0 };
    ((1 << size) - 1) << first | flags
}

/// Whether an instruction ends with a number of two bytes.
pub fn has_word(action: Action) -> bool {
    match action {
        Action::Load { from: Operand::Immediate(_), size, .. } => size == 2,
        Action::Load { to, from, .. } => {
            [to, from].iter().any(|it| matches!(it, Operand::Absolute(_)))
        }
        _ => false,
    }
}

/// The registers that an instruction reads, and those that it sets. Swaps and calls do neither.
pub fn accesses(action: Action) -> (Registers, Registers) {
    let own = |operand: Operand, size: u8| {
        if let Operand::Register(it) = operand { set(it, size) } else { 0 }
    };
    let pointer = |operand: Operand| {
        if let Operand::Indirect { pair, .. } = operand { set(pair, 2) } else { 0 }
    };
    let value = |operand: Operand, size: u8| own(operand, size) | pointer(operand);
    let carry = |is_read: bool| if is_read { CARRY } else { 0 };
    let (a, accumulator) = (set(A, 1), Operand::Register(A));
    match action {
        Action::Load { to, from, size } => (value(from, size) | pointer(to), own(to, size)),
        Action::Count { operand, size: 2, .. } => (value(operand, 2), own(operand, 2)),
        Action::Count { operand, .. } => (value(operand, 1), own(operand, 1) | OTHER_FLAGS),
        Action::Add { from, size: 1, subtracts: true, with_carry, .. } if from == accumulator => {
            (carry(with_carry), a | FLAGS)
        }
        Action::Add { to, from, size, with_carry, .. } => {
            let flags = if size == 1 || with_carry { FLAGS } else { CARRY };
            (set(to, size) | value(from, size) | carry(with_carry), set(to, size) | flags)
        }
        Action::Logic { from, is_xor: true } if from == accumulator => (0, a | FLAGS),
        Action::Logic { from, .. } if from == accumulator => (a, FLAGS),
        Action::Logic { from, .. } => (a | value(from, 1), a | FLAGS),
        Action::Compare(operand) => (a | value(operand, 1), FLAGS),
        Action::TestBit(operand) => (value(operand, 1), OTHER_FLAGS),
        Action::ChangeBit(operand) => (value(operand, 1), own(operand, 1)),
        Action::Alter { operand, reads_carry } => {
            (value(operand, 1) | carry(reads_carry), own(operand, 1) | FLAGS)
        }
        Action::SetCarry { reads_carry } => (carry(reads_carry), CARRY),
        Action::Push(pair) => (set(pair, 2), 0),
        Action::Pop(pair) => (0, set(pair, 2)),
        Action::SwapTop(pair) => (set(pair, 2), set(pair, 2)),
        Action::Block { from, to } => {
            let used = pointer(from) | pointer(to) | set(BC, 2);
            (used, used | OTHER_FLAGS)
        }
        Action::Input { to, port } => (set(port, if port == BC { 2 } else { 1 }), own(to, 1)),
        Action::Output { from, port } => (value(from, 1) | set(port, 1), 0),
        Action::Jump(Condition::Counter, _) => (set(B, 1), set(B, 1)),
        Action::Jump(Condition::Flag(number), _)
        | Action::Call(Condition::Flag(number), _)
        | Action::Return(Condition::Flag(number)) => {
            (if number / 2 == 1 { CARRY } else { OTHER_FLAGS }, 0)
        }
        Action::JumpThrough(pair) => (set(pair, 2), 0),
        Action::Nothing
        | Action::Swap { .. }
        | Action::Jump(..)
        | Action::Call(..)
        | Action::Return(_) => (0, 0),
    }
}

/// The same registers, under the names that they have on the other side of `action`.
fn across(action: Action, registers: Registers) -> Registers {
    let Action::Swap { first, second, size } = action else { return registers };
    let swap = |registers: Registers, first: u8, second: u8, size: u8| {
        let differences = (registers >> first ^ registers >> second) & ((1 << size) - 1);
        registers ^ differences << first ^ differences << second
    };
    let flags = REGISTER_COUNT as u8;
    swap(swap(registers, first, second, size), flags, flags + 1, (first == AF).into())
}

/// What the code from some place on does with the registers as they are there.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    reads: Registers,
    /// They may still be as they are when it returns.
    keeps: Registers,
}

impl Needs {
    /// Those that matter, if `afterwards` are those that matter once it has returned.
    pub fn live(self, afterwards: Registers) -> Registers {
        self.reads | self.keeps & afterwards
    }

    fn or(self, other: Needs) -> Needs {
        Needs { reads: self.reads | other.reads, keeps: self.keeps | other.keeps }
    }

    fn map(self, change: impl Fn(Registers) -> Registers) -> Needs {
        Needs { reads: change(self.reads), keeps: change(self.keeps) }
    }
}

/// What a routine does from some place on with what is on the stack already.
#[derive(Default)]
pub struct StackUse {
    /// Each pair that is popped, by how far above SP it is.
    pub pops: BTreeSet<(i32, Register)>,
    /// How far above SP each return finds its address.
    pub returns: BTreeSet<i32>,
    pub is_reached: Vec<bool>,
}

struct Node {
    action: Option<Action>,
    next: Option<usize>,
    /// Where a jump or a call goes, if that is in the build.
    target: Option<usize>,
    /// For a PUSH, the POP that gives the register back; for that POP, the PUSH.
    partner: Option<usize>,
}

/// Its places are a build's pieces.
pub struct Flow {
    nodes: Vec<Node>,
    needs: Vec<Needs>,
}

impl Flow {
    pub fn of(pieces: &Pieces) -> Flow {
        let mut nodes: Vec<Node> = Vec::with_capacity(pieces.all.len());
        let mut pushes = Vec::new();
        for (index, piece) in pieces.all.iter().enumerate() {
            let mut node = Node { action: piece.action, next: None, target: None, partner: None };
            if !pieces.sequence.items[index].is_dead_end {
                node.next = Some(index + 1);
            }
            match piece.action {
                Some(Action::Jump(..) | Action::Call(..)) => node.target = pieces.target_of(piece),
                Some(Action::Push(pair)) => pushes.push((pair, index)),
                Some(Action::Pop(pair))
                    if let Some((_, push)) = pushes.pop().filter(|(it, _)| *it == pair) =>
                {
                    node.partner = Some(push);
                    nodes[push].partner = Some(index);
                }
                Some(Action::Return(Condition::Always)) => pushes.clear(),
                _ => {}
            }
            nodes.push(node);
        }
        let mut flow = Flow { needs: vec![Needs::default(); nodes.len()], nodes };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in (0..flow.nodes.len()).rev() {
                let needs = flow.needs_before(index);
                has_changed |= std::mem::replace(&mut flow.needs[index], needs) != needs;
            }
        }
        flow
    }

    pub fn needs(&self, place: usize) -> Needs {
        self.needs.get(place).copied().unwrap_or_default()
    }

    fn needs_before(&self, index: usize) -> Needs {
        let node = &self.nodes[index];
        let at = |place: Option<usize>| place.map(|place| self.needs[place]);
        let next = at(node.next).unwrap_or_default();
        let Some(action) = node.action else { return next };
        let target =
            at(node.target).unwrap_or(Needs { reads: ARGUMENTS, keeps: ALL & !ARGUMENTS & !FLAGS });
        let (mut reads, writes) = accesses(action);
        let after = match action {
            Action::Jump(..) | Action::JumpThrough(_) => next.or(target),
            Action::Return(_) => next.or(Needs { reads: 0, keeps: ALL }),
            Action::Call(condition, _) => {
                let called =
                    Needs { reads: target.live(next.reads), keeps: target.keeps & next.keeps };
                if condition == Condition::Always { called } else { called.or(next) }
            }
            Action::Push(_) if let Some(pop) = node.partner => {
                let saved = std::mem::take(&mut reads);
                next.or(at(self.nodes[pop].next).unwrap_or_default().map(|it| it & saved))
            }
            _ => next.map(|registers| across(action, registers)),
        };
        after.map(|registers| registers & !writes).or(Needs { reads, keeps: 0 })
    }

    /// For each place, the registers that an instruction which `is_edit` may have been the last to set.
    /// If that `spreads`, so is whatever has been worked out from them.
    pub fn disturbed(&self, is_edit: impl Fn(usize) -> bool, spreads: bool) -> Vec<Registers> {
        let mut disturbed = vec![0; self.nodes.len() + 1];
        let mut waiting: Vec<usize> = (0..self.nodes.len()).filter(|at| is_edit(*at)).collect();
        while let Some(index) = waiting.pop() {
            let (node, before) = (&self.nodes[index], disturbed[index]);
            let Some(action) = node.action else { continue };
            let (reads, mut writes) = accesses(action);
            let mut others = [(node.target, before), (None, 0)];
            match action {
                Action::Call(..) => {
                    writes = node.target.map_or(ARGUMENTS | FLAGS, |it| ALL & !self.needs[it].keeps)
                }
                Action::Swap { first, second, size } if is_edit(index) => {
                    writes = set(first, size) | set(second, size)
                }
                Action::Push(_) => {
                    others[1] = (node.partner.and_then(|pop| self.nodes[pop].next), before & reads)
                }
                _ => {}
            }
            let is_restored = node.partner.is_some();
            let is_disturbed = is_edit(index) || (spreads && before & reads != 0);
            let after = if is_disturbed && !is_restored {
                before | writes
            } else {
                across(action, before) & !writes
            };
            if let Action::Jump(..) = action {
                others[0].1 = after;
            }
            for (place, registers) in others.into_iter().chain([(node.next, after)]) {
                if let Some(place) = place.filter(|place| registers & !disturbed[*place] != 0) {
                    disturbed[place] |= registers;
                    waiting.push(place);
                }
            }
        }
        disturbed
    }

    /// Each place that is called, with the call.
    pub fn calls(&self) -> impl Iterator<Item = (usize, usize)> {
        let calls = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| matches!(node.action, Some(Action::Call(..))));
        calls.filter_map(|(call, node)| Some((node.target?, call)))
    }

    /// Calls are taken to come back with the stack as they found it.
    pub fn stack_use(&self, start: usize) -> StackUse {
        let mut found =
            StackUse { is_reached: vec![false; self.nodes.len()], ..StackUse::default() };
        // How far SP has risen, until it is loaded afresh.
        let mut waiting = VecDeque::from([(start, Some(0))]);
        while let Some((index, rise)) = waiting.pop_front() {
            let Some(node) = self
                .nodes
                .get(index)
                .filter(|_| !std::mem::replace(&mut found.is_reached[index], true))
            else {
                continue;
            };
            let unstacked = rise.filter(|rise| *rise >= 0);
            let change = match node.action {
                Some(Action::Push(_)) => Some(-2),
                Some(action @ (Action::Pop(pair) | Action::SwapTop(pair))) => {
                    found.pops.extend(unstacked.map(|rise| (rise, pair)));
                    Some(if action == Action::Pop(pair) { 2 } else { 0 })
                }
                Some(Action::Return(_)) => {
                    found.returns.extend(unstacked);
                    Some(0)
                }
                Some(Action::Count { operand: Operand::Register(SP), by, .. }) => Some(by.into()),
                Some(Action::Load { to: Operand::Register(SP), .. }) => None,
                _ => Some(0),
            };
            let jump = node.target.filter(|_| matches!(node.action, Some(Action::Jump(..))));
            let rise = rise.zip(change).map(|(rise, change)| rise + change);
            waiting.extend(node.next.into_iter().chain(jump).map(|place| (place, rise)));
        }
        found
    }
}

/// Whether an instruction uses the stack other than to call.
pub fn uses_stack(action: Action) -> bool {
    matches!(action, Action::Push(_) | Action::Pop(_) | Action::SwapTop(_) | Action::Return(_))
        || accesses(action).1 & set(SP, 2) != 0
}
