//! Carries states round the program until none grows.

use std::ops::Range;

use tsdev_basic::Analysis;

use super::start::{Contents, Start};
use super::*;
use crate::ir::{Destination, Instruction};

/// How often a range may grow before it is widened: round a loop, and by any other way. Only
/// recursion makes a circle of the other ways, and widening on them loses much.
const LOOP_PATIENCE: u8 = 1;
const CALL_PATIENCE: u8 = 10;
/// Elements grow with everything that is put in them, so they are given a little longer.
const ELEMENT_PATIENCE: u8 = 4;
/// Computed jumps that can reach more statements than this share one state.
const WIDE_REACH: usize = 100;

/// Something that is known for the whole run. Whatever has read it is run again when it grows.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    Array(VariableId),
    Result(usize),
    Exit(usize),
    Anywhere,
}

/// What is known of a function, for all its callers.
#[derive(Clone)]
pub(super) struct Summary {
    pub entry: Option<State>,
    pub result: Slot,
    pub effects: Effects,
    pub is_active: bool,
}

pub(super) struct Engine<'a> {
    pub program: &'a Program,
    pub analysis: &'a Analysis,
    pub memory: &'a Memory,
    pub found: Inference,
    pub functions: Vec<Summary>,
    /// All that any variable holds at any time, if ON ERR can jump from any statement.
    pub anywhere: Option<State>,
    /// For each variable, the bounds that it is compared with.
    pub stops: Vec<Vec<f32>>,
    /// Of the statement or the function in hand.
    pub outcome: Outcome,
    /// A stray value has taken an operand's place, so nothing is known of the results.
    pub is_distorted: bool,
    pub is_in_function: bool,
    /// What VAL of a string that is not written out may do.
    pub val_effects: Effects,
    /// The numbers that READ can give, and what working out an item may do.
    pub data: (Fact, Effects),
    /// The first statement of the run in hand, or after all the statements a function's index.
    block: usize,
    is_head: Vec<bool>,
    is_waiting: Vec<bool>,
    readers: Vec<BitSet>,
    wide_jumps: (Option<State>, Range<usize>),
    have_wide_jumps_grown: bool,
}

impl<'a> Engine<'a> {
    pub fn new(program: &'a Program, analysis: &'a Analysis, memory: &'a Memory) -> Engine<'a> {
        let count = program.statements.len();
        let note =
            Note { fact: Fact::NONE, shape: Shape::ABSENT, is_active: true, may_lose_left: false };
        let nothing = Slot::new(Fact::NONE, Shape::PLAIN);
        let array = Array { elements: nothing, sizes: Default::default() };
        let summary =
            Summary { entry: None, result: nothing, effects: Effects::default(), is_active: false };
        let val_effects = super::expression::val_effects(program, analysis.dialect);
        let callees = callees(program);
        let subroutines = callees.iter().flatten().max().map_or(0, |last| last + 1);
        let shared = program.variables.len() + program.functions.len() + subroutines + 1;
        Engine {
            program,
            analysis,
            memory,
            found: Inference {
                notes: vec![note; program.nodes.len()],
                outcomes: vec![None; count],
                arrays: vec![array; program.variables.len()],
                states: vec![None; count],
                callees,
                exits: vec![None; subroutines],
                results: Vec::new(),
            },
            functions: vec![summary; program.functions.len()],
            anywhere: None,
            stops: vec![Vec::new(); program.variables.len()],
            outcome: Outcome::default(),
            is_distorted: false,
            is_in_function: false,
            val_effects,
            data: super::statement::data_of(program, memory, val_effects),
            block: 0,
            is_head: heads(program),
            is_waiting: vec![false; count + program.functions.len()],
            readers: vec![BitSet::default(); shared],
            wide_jumps: (None, 0..0),
            have_wide_jumps_grown: false,
        }
    }

    pub fn run(mut self, starts: &[Start]) -> Inference {
        let mut instructions = self.program.statements.iter().map(|it| &it.instruction);
        let handles_errors = instructions
            .any(|it| matches!(it, Instruction::OnErrorGoTo(_) | Instruction::OnErrorContinue));
        for start in starts.iter().filter(|it| it.statement < self.program.statements.len()) {
            let (state, arrays) = State::of(start.variables, self.program, self.analysis.dialect)
                .expect("saved loops have been made counters");
            for Contents { array, elements, sizes } in arrays {
                self.give_array(array, elements, &sizes);
            }
            if handles_errors {
                State::merge(&mut self.anywhere, &state, u8::MAX, &self.stops);
            }
            self.is_head[start.statement] = true;
            self.enter(start.statement, &state, u8::MAX);
        }
        if let Some(anywhere) = &mut self.anywhere {
            (0..self.found.exits.len()).for_each(|index| anywhere.subroutines.insert(index));
        }
        while self.sweep() {}
        self.found.results = self.functions.iter().map(|it| it.result.fact).collect();
        self.found
    }

    /// Runs whatever is waiting, in order, and says if anything was.
    fn sweep(&mut self) -> bool {
        let mut has_run = false;
        for block in 0..self.is_waiting.len() {
            if std::mem::take(&mut self.is_waiting[block]) {
                has_run = true;
                self.block = block;
                match block.checked_sub(self.program.statements.len()) {
                    Some(function) => self.run_function(function),
                    None => self.run_block(block),
                }
            }
        }
        if std::mem::take(&mut self.have_wide_jumps_grown)
            && let (Some(state), reach) = self.wide_jumps.clone()
        {
            self.enter_lines(reach, &state, u8::MAX);
            has_run = true;
        }
        has_run
    }

    fn run_block(&mut self, first: usize) {
        let mut state = self.found.states[first].clone().expect("only a reached block waits");
        for index in first.. {
            self.outcome = Outcome { subroutines: state.subroutines.clone(), ..Outcome::default() };
            self.is_distorted = false;
            let goes_on = self.statement(index, &mut state);
            let is_within_block = self.is_head.get(index + 1) == Some(&false);
            if goes_on && is_within_block {
                self.outcome.successors.push(index + 1);
            } else if goes_on {
                self.go(index, index + 1, &state);
            }
            self.found.outcomes[index] = Some(std::mem::take(&mut self.outcome));
            if !(goes_on && is_within_block) {
                return;
            }
        }
    }

    fn run_function(&mut self, index: usize) {
        let mut state = self.functions[index].entry.clone().expect("only a called function waits");
        let body = self.program.functions[index].body;
        self.outcome = Outcome::default();
        self.is_distorted = false;
        self.is_in_function = true;
        let result = Slot::new(self.evaluate(body, &mut state, 0), Shape::PLAIN);
        self.is_in_function = false;
        let is_active = self.found.note(body).is_active;
        let summary = &mut self.functions[index];
        let old = (summary.effects, summary.is_active);
        summary.effects = self.outcome.effects;
        summary.is_active = is_active;
        if summary.result.absorb(result, CALL_PATIENCE, &[]) || old != (summary.effects, is_active)
        {
            self.wake_readers(Shared::Result(index));
        }
    }

    pub fn call_function(&mut self, index: usize, state: &State) {
        if State::merge(&mut self.functions[index].entry, state, CALL_PATIENCE, &self.stops) {
            self.is_waiting[self.program.statements.len() + index] = true;
        }
        self.read(Shared::Result(index));
    }

    pub fn enter(&mut self, statement: usize, state: &State, patience: u8) {
        if let Some(known) = self.found.states.get_mut(statement)
            && State::merge(known, state, patience, &self.stops)
        {
            debug_assert!(self.is_head[statement]);
            self.is_waiting[statement] = true;
        }
    }

    /// The statement at `from` leads to the one at `to`.
    pub fn go(&mut self, from: usize, to: usize, state: &State) {
        let is_call = matches!(self.program.statements[from].instruction, Instruction::GoSub(_));
        let patience = match (is_call, to <= from) {
            (true, _) => CALL_PATIENCE,
            (false, true) => LOOP_PATIENCE,
            (false, false) => u8::MAX,
        };
        self.outcome.successors.push(to);
        self.enter(to, state, patience);
    }

    /// The statement at `from` leads to any line that starts within `reach`.
    pub fn go_among(&mut self, from: usize, reach: Range<usize>, state: &State) {
        self.outcome.reach = reach.clone();
        if reach.len() <= WIDE_REACH {
            let patience = if reach.start <= from { LOOP_PATIENCE } else { u8::MAX };
            return self.enter_lines(reach, state, patience);
        }
        let (known, all) = &mut self.wide_jumps;
        let both = match known {
            Some(_) => all.start.min(reach.start)..all.end.max(reach.end),
            None => reach,
        };
        self.have_wide_jumps_grown |= State::merge(known, state, LOOP_PATIENCE, &self.stops);
        self.have_wide_jumps_grown |= std::mem::replace(all, both.clone()) != both;
    }

    fn enter_lines(&mut self, reach: Range<usize>, state: &State, patience: u8) {
        for index in reach {
            if self.program.statements.get(index).is_some_and(|it| it.position.statement == 1) {
                self.enter(index, state, patience);
            }
        }
    }

    pub fn leave_subroutines(&mut self, state: &State) {
        for index in state.subroutines.iter() {
            if State::merge(&mut self.found.exits[index], state, CALL_PATIENCE, &self.stops) {
                self.wake_readers(Shared::Exit(index));
            }
        }
    }

    /// An array may hold `elements`, and may have `sizes` if there are any.
    pub fn give_array(&mut self, id: VariableId, elements: Fact, sizes: &[Fact]) {
        let array = &mut self.found.arrays[id.index()];
        let elements = Slot::new(elements, Shape::PLAIN);
        let mut is_new = array.elements.absorb(elements, ELEMENT_PATIENCE, &[]);
        if let Some(known) = sizes.len().checked_sub(1).and_then(|at| array.sizes.get_mut(at)) {
            known.resize(sizes.len(), Fact::NONE);
            for (known, size) in known.iter_mut().zip(sizes) {
                is_new |= !known.covers(*size);
                *known = known.join(*size);
            }
        }
        if is_new {
            self.wake_readers(Shared::Array(id));
        }
    }

    /// Changes a variable.
    pub fn set(&mut self, state: &mut State, variable: VariableId, mut slot: Slot) {
        slot.is_changed = true;
        *state.slot_mut(variable) = slot;
        if let Some(anywhere) = &mut self.anywhere
            && anywhere.slot_mut(variable).absorb(
                slot,
                ELEMENT_PATIENCE,
                &self.stops[variable.index()],
            )
        {
            self.wake_readers(Shared::Anywhere);
        }
    }

    fn index_of(&self, shared: Shared) -> usize {
        let (variables, functions) = (self.program.variables.len(), self.functions.len());
        match shared {
            Shared::Anywhere => 0,
            Shared::Array(id) => 1 + id.index(),
            Shared::Result(index) => 1 + variables + index,
            Shared::Exit(index) => 1 + variables + functions + index,
        }
    }

    pub fn read(&mut self, shared: Shared) {
        let index = self.index_of(shared);
        self.readers[index].insert(self.block);
    }

    fn wake_readers(&mut self, shared: Shared) {
        for block in self.readers[self.index_of(shared)].iter() {
            self.is_waiting[block] = true;
        }
    }
}

/// Numbers the subroutines: one for each statement that is called, and for each computed GO SUB.
fn callees(program: &Program) -> Vec<Option<usize>> {
    let mut known = Vec::new();
    let number = |statement: &crate::ir::Statement| {
        let Instruction::GoSub(destination) = statement.instruction else { return None };
        known.iter().position(|it| *it == destination).or_else(|| {
            known.push(destination);
            Some(known.len() - 1)
        })
    };
    program.statements.iter().map(number).collect()
}

/// Which statements can be reached from any but the one before.
fn heads(program: &Program) -> Vec<bool> {
    let statements = &program.statements;
    let mut is_head = vec![false; statements.len() + 1];
    let mut can_reach_any_line = false;
    for (index, statement) in statements.iter().enumerate() {
        match statement.instruction {
            Instruction::If { otherwise, .. } => is_head[otherwise] = true,
            Instruction::For(ref parts) => {
                is_head[index + 1] = true;
                is_head[parts.exit.unwrap_or(index + 1)] = true;
            }
            Instruction::GoTo(to) | Instruction::GoSub(to) | Instruction::Run(to) => {
                is_head[index + 1] = true;
                match to {
                    Destination::Statement(target) => is_head[target] = true,
                    Destination::Line(_) => can_reach_any_line = true,
                }
            }
            Instruction::OnErrorGoTo(_) => can_reach_any_line = true,
            Instruction::OnErrorContinue => return vec![true; statements.len()],
            _ => {}
        }
    }
    is_head.pop();
    for (is_head, statement) in is_head.iter_mut().zip(statements) {
        *is_head |= can_reach_any_line && statement.position.statement == 1;
    }
    is_head
}
