//! What a debugger needs to know of compiled code: where each statement starts, where each number
//! is kept, and whether the code is right for a program that the interpreter has been running.

use tsdev_basic::Analysis;
use tsdev_basic::grammar::{Kind, Type};
use tsdev_basic::variables::{Position, Variable};
use tsdev_model::token;

use crate::Compilation;
use crate::infer::{Contents, Slot, State};
use crate::ir::{Instruction, Program};
use crate::plan::Mode;

/// Places in the runtime, and the values that it gives to the system.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    /// The first line is about to be looked for.
    pub run_line: u16,
    /// The ROM is about to be given one statement.
    pub interpret: u16,
    /// The ROM is about to be given the whole program, or to give a report.
    pub exits: [u16; 2],
    /// Loads the records from VARS, and goes on at HL.
    pub enter: u16,
    /// What ERR_SP points at while the code runs, and otherwise.
    pub error_return: u16,
    pub rom_error_return: u16,
    /// The word that keeps what RAMTOP was.
    pub usual_ramtop: u16,
    pub our_ramtop: u16,
    /// With a lower RAMTOP, the program has another use for the code's memory.
    pub least_ramtop: u16,
}

/// A statement that has code. No register is in use there, and the stack holds only GO SUBs.
#[derive(Clone, Copy, Debug)]
pub struct StatementStart {
    pub address: u16,
    pub position: Position,
    /// What CH_ADD and NXTLIN would be.
    pub keyword: u16,
    pub next_line: u16,
    /// It may move variables within VARS, even if their size stays the same.
    pub may_move_variables: bool,
}

/// Where each statement starts and its bytes, but for those that a program may rightly change.
pub fn fixed_text(analysis: &Analysis, stored: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let fixed =
        analysis.statements.iter().filter(|it| !matches!(it.keyword, token::REM | token::DEF_FN));
    let placed = fixed.map(|statement| {
        let start = analysis.line_of(statement).text_offset() + statement.text.start;
        (start, stored[start..][..statement.text.len()].to_vec())
    });
    placed.collect()
}

impl Compilation {
    pub(crate) fn find_starts(&self, analysis: &Analysis, stored: &[u8]) -> Vec<StatementStart> {
        let has_code =
            |index: &usize| self.plan.is_compiled(*index) && !self.code_of[*index].is_empty();
        let start_of = |index: usize| {
            let (statement, first) = (&analysis.statements[index], self.memory.program.start);
            let line = analysis.line_of(statement);
            let text = line.text_offset() + statement.text.start;
            let keyword = analysis.dialect.own(statement.keyword);
            let before = stored[text..line.bytes.end].iter().position(|code| *code == keyword);
            StatementStart {
                address: self.code_of[index].start,
                position: self.program.statements[index].position,
                keyword: first + (text + before.unwrap_or(0)) as u16,
                next_line: first + line.bytes.end as u16,
                may_move_variables: may_move_variables(&self.program, index),
            }
        };
        (0..self.code_of.len()).filter(has_code).map(start_of).collect()
    }

    pub fn addresses(&self) -> Addresses {
        let symbol = |name: &str| self.symbols[name] as u16;
        Addresses {
            run_line: symbol("run_line"),
            interpret: symbol("interpret"),
            exits: [symbol("quit"), symbol("stop")],
            enter: symbol("enter"),
            error_return: symbol("on_error"),
            rom_error_return: symbol("ROM_ERROR_RETURN"),
            usual_ramtop: symbol("usual_ramtop"),
            our_ramtop: symbol("OUR_RAMTOP"),
            least_ramtop: symbol("LEAST_RAMTOP"),
        }
    }

    /// Where compiled code keeps the value of a number, followed by any loop's limit and step. A
    /// ZX81's may be in the Spectrum's short form there.
    pub fn place_of(&self, variable: &Variable) -> Option<u16> {
        let record = self.symbols.get(&format!("v_{}", variable.name));
        let record = record.filter(|_| variable.kind() == Kind::Number)?;
        Some(*record as u16 + 1 + variable.name.len() as u16)
    }

    /// Whether `program` is the one that was compiled.
    pub fn is_for(&self, program: &[u8]) -> bool {
        program.len() == self.memory.program.len()
            && self.fixed_text.iter().all(|(start, bytes)| program[*start..].starts_with(bytes))
    }

    /// Whether the program does something at `position` that the code could not follow.
    pub fn gives_up_at(&self, position: Position) -> bool {
        let index = self.program.statement_at(position);
        index.is_some_and(|index| matches!(self.plan.modes[index], Mode::Final(_)))
    }

    /// Whether [`Compilation::way_in`] could find one there.
    pub fn has_way_in(&self, position: Position) -> bool {
        let index = self.program.statement_at(position);
        index.is_some_and(|at| self.plan.is_compiled(at) && self.inference.states[at].is_some())
    }

    /// The code for `position`, if all that was inferred of that point is true of these variables
    /// and of the places to return to, of which the latest is first.
    pub fn way_in(
        &self,
        position: Position,
        variables: &[Variable],
        returns: &[Position],
    ) -> Option<u16> {
        let Compilation { program, inference, .. } = self;
        let dialect = self.memory.model.dialect;
        let index = program.statement_at(position).filter(|at| self.plan.is_compiled(*at))?;
        let (actual, arrays) = State::of(variables, program, dialect)?;
        let known = inference.states[index].as_ref()?;
        let is_true = |(known, actual): (&Slot, &Slot)| known.covers(*actual);
        if !known.slots.iter().zip(&actual.slots).all(is_true)
            || !arrays.iter().all(|it| self.allows(it))
        {
            return None;
        }
        let mut subroutines = &known.subroutines;
        for next in returns {
            let call = program.statement_before(*next, dialect)?;
            let callee = inference.callees[call].filter(|it| subroutines.contains(*it))?;
            subroutines = &inference.outcomes[call].as_ref()?.subroutines;
            let Some(exit) = &inference.exits[callee] else { continue };
            // A caller keeps what it knew of the variables that its subroutine does not change.
            let after = inference.states.get(call + 1)?.as_ref()?;
            let slots = after.slots.iter().zip(&actual.slots).zip(&exit.slots);
            if !slots.into_iter().all(|(pair, at_exit)| {
                is_true(pair) || (at_exit.is_changed && pair.0.covers(*at_exit))
            }) {
                return None;
            }
        }
        Some(self.code_of[index].start)
    }

    fn allows(&self, Contents { array, elements, sizes }: &Contents) -> bool {
        let known = &self.inference.arrays[array.index()];
        let known_sizes = sizes.len().checked_sub(1).and_then(|rank| known.sizes.get(rank));
        known.elements.fact.join(*elements) == known.elements.fact
            && known_sizes.is_some_and(|known| {
                known.len() == sizes.len() && known.iter().zip(sizes).all(|(a, b)| a.join(*b) == *a)
            })
    }
}

fn may_move_variables(program: &Program, statement: usize) -> bool {
    match &program.statements[statement].instruction {
        Instruction::Let { target, .. } => program.type_of(*target) == Type::String,
        Instruction::Dim { .. } | Instruction::Read(_) => true,
        _ => false,
    }
}
