//! Range and type inference, by running the whole program on [facts](Fact) until nothing new is learnt.
//!
//! Numbers are followed from statement to statement. The elements and sizes of an array, and the
//! result of a function, each have one fact for the whole run. A subroutine is run once for all its
//! callers, and each keeps what it knew of the variables that the subroutine does not change.
//!
//! Statements that stay interpreted are followed too, so compiled code needs no checks on the way in.

mod condition;
mod expression;
mod fact;
mod flow;
mod start;
mod state;
mod statement;

use std::ops::Range;

use tsdev_basic::Analysis;

use crate::ir::{NodeId, Program, VariableId};
use crate::memory::Memory;
pub use condition::mirrored;
pub use fact::Fact;
pub use start::{Contents, Start};
pub use state::{BitSet, Origin, RANK_LIMIT, Shape, Slot, State};

/// How a statement can be run, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Treatment {
    #[default]
    Compiled,
    /// Only this statement is, for this reason. One of a kind that always is has none.
    Interpreted(&'static str),
    /// It can only give a report, which the interpreter does best.
    Fails,
    /// It and all that runs after it are interpreted, for this reason.
    Final(&'static str),
}

/// What is known of an expression, whenever it is worked out.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// Of a number's value or a string's length. For a target, of what it held before.
    pub fact: Fact,
    /// Of the variable that it names.
    pub shape: Shape,
    /// It may fail, or change something, so it must be worked out in its turn.
    pub is_active: bool,
    /// The Spectrum may lose this operator's left string.
    pub may_lose_left: bool,
}

/// What running an expression or a statement may do, besides giving values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects {
    pub treatment: Treatment,
    /// It may find that it must begin again in the interpreter.
    pub may_begin_again: bool,
    /// It calls machine code, so it cannot.
    pub calls_code: bool,
    /// That code may change any variable.
    pub changes_variables: bool,
    /// It may leave a stray value on the calculator's stack.
    pub leaves_stray: bool,
}

impl Effects {
    fn absorb(&mut self, other: Effects) {
        self.treatment = self.treatment.max(other.treatment);
        self.may_begin_again |= other.may_begin_again;
        self.calls_code |= other.calls_code;
        self.changes_variables |= other.changes_variables;
        self.leaves_stray |= other.leaves_stray;
    }
}

/// What is known of FOR or NEXT, as it tests its variable.
#[derive(Clone, Copy, Debug)]
pub struct LoopTest {
    /// Before NEXT.
    pub before: Slot,
    pub value: Fact,
    pub limit: Fact,
    pub step: Fact,
    pub may_end: bool,
}

/// What is known of a statement that can be reached.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub effects: Effects,
    /// The statements that it can lead straight to, and the one that a GO SUB returns to.
    pub successors: Vec<usize>,
    /// It may also go to the start of any line among these statements.
    pub reach: Range<usize>,
    pub assignments: Vec<(VariableId, Fact)>,
    pub loop_test: Option<LoopTest>,
    /// It is a POKE whose address must be checked as it runs.
    pub needs_poke_check: bool,
    /// Those that it may be part of.
    pub subroutines: BitSet,
    /// The lowest address of free memory that it uses for its own ends.
    pub lowest_address: Option<u16>,
    /// That address is the one after the RAMTOP that it sets.
    pub sets_ramtop: bool,
}

/// What an array can hold, and for each rank from 1 up, what its sizes can be.
#[derive(Clone, Debug)]
pub struct Array {
    pub elements: Slot,
    pub sizes: [Vec<Fact>; RANK_LIMIT],
}

#[derive(Clone, Debug)]
pub struct Inference {
    pub notes: Vec<Note>,
    pub outcomes: Vec<Option<Outcome>>,
    /// For each variable, though only arrays use theirs.
    pub arrays: Vec<Array>,
    /// As each statement starts that more than one can lead to.
    pub states: Vec<Option<State>>,
    /// For each GO SUB, which subroutine it calls.
    pub callees: Vec<Option<usize>>,
    /// As each subroutine returns.
    pub exits: Vec<Option<State>>,
    /// Of each function's result.
    pub results: Vec<Fact>,
}

impl Inference {
    pub fn note(&self, id: NodeId) -> Note {
        self.notes[id.0 as usize]
    }

    pub fn fact(&self, id: NodeId) -> Fact {
        self.note(id).fact
    }

    pub fn sizes(&self, array: VariableId, rank: usize) -> &[Fact] {
        &self.arrays[array.index()].sizes[rank - 1]
    }
}

pub fn infer(
    program: &Program,
    analysis: &Analysis,
    memory: &Memory,
    starts: &[Start],
) -> Inference {
    flow::Engine::new(program, analysis, memory).run(starts)
}
