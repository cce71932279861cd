//! A compiled program, and what there is to say of it.

use std::collections::BTreeMap;
use std::ops::Range;

use tsdev_basic::grammar::Kind;
use tsdev_basic::variables::Position;
use tsdev_basic::{Analysis, Program as Basic};
use tsdev_model::Span;

use crate::generate::Generated;
use crate::infer::{Fact, Inference};
use crate::ir::{Program, VariableId};
use crate::link::{Carrier, Linked};
use crate::memory::Memory;
use crate::plan::{Mode, Plan};
use crate::running::StatementStart;

/// Statements, one after another, that stay interpreted for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub first: Position,
    pub last: Position,
    pub span: Option<Span>,
    pub cause: &'static str,
    /// All that runs after it is interpreted too.
    pub is_final: bool,
}

/// A variable or an array that is not always worked on as a 16-bit integer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloatingVariable {
    /// An array's ends with `()`.
    pub name: String,
    pub position: Position,
    pub cause: &'static str,
}

pub struct Compilation {
    /// Where the code runs. The runtime comes first.
    pub origin: u16,
    pub bytes: Vec<u8>,
    pub runtime_size: usize,
    /// Those of the [`ECONOMIES`](crate::ECONOMIES) that were made to keep the runtime within its limit.
    pub economies: &'static [&'static str],
    pub carrier: Carrier,
    /// Of the statements that do anything, how many have code, and how many there are.
    pub statement_counts: (usize, usize),
    pub remarks: Vec<Remark>,
    pub floating: Vec<FloatingVariable>,
    /// The statements with a PEEK or POKE that is checked as it runs.
    pub checked: Vec<Position>,
    /// Each `#pace` that no compiled statement follows.
    pub idle_paces: Vec<Span>,
    /// In order of their addresses.
    pub starts: Vec<StatementStart>,
    /// For each statement, the addresses of its code.
    pub(crate) code_of: Vec<Range<u16>>,
    pub(crate) fixed_text: Vec<(usize, Vec<u8>)>,
    pub(crate) symbols: BTreeMap<String, i64>,
    pub(crate) program: Program,
    pub(crate) inference: Inference,
    pub(crate) plan: Plan,
    pub(crate) generated: Generated,
    pub(crate) memory: Memory,
}

impl std::fmt::Debug for Compilation {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} bytes of compiled BASIC at {}", self.bytes.len(), self.origin)
    }
}

impl Compilation {
    pub(crate) fn new(
        analysis: &Analysis,
        program: Program,
        inference: Inference,
        plan: Plan,
        generated: Generated,
        Linked { origin, bytes, runtime_size, symbols, carrier }: Linked,
        memory: Memory,
    ) -> Compilation {
        let offsets = generated.code.offsets();
        let address = |line: usize| origin + (runtime_size + offsets[line]) as u16;
        let active =
            || (0..plan.modes.len()).filter(|index| analysis.statements[*index].is_active());
        let is_checked = |index: &usize| {
            let outcome = inference.outcomes[*index].as_ref();
            plan.is_compiled(*index) && outcome.is_some_and(|it| it.effects.may_begin_again)
        };
        Compilation {
            origin,
            bytes,
            runtime_size,
            carrier,
            statement_counts: (
                active().filter(|it| plan.is_compiled(*it)).count(),
                active().count(),
            ),
            remarks: remarks(analysis, &program, &plan),
            floating: floating(&program, &inference, &generated),
            checked: active()
                .filter(is_checked)
                .map(|it| program.statements[it].position)
                .collect(),
            code_of: generated
                .statements
                .iter()
                .map(|it| address(it.start)..address(it.end))
                .collect(),
            economies: &[],
            idle_paces: Vec::new(),
            starts: Vec::new(),
            fixed_text: Vec::new(),
            symbols,
            program,
            inference,
            plan,
            generated,
            memory,
        }
    }

    /// The bytes of the statements' code, with their tables and variables.
    pub fn code_size(&self) -> usize {
        self.bytes.len() - self.runtime_size
    }

    /// Whether its first run starts at another line than RUN would.
    pub fn starts_past_first_line(&self) -> bool {
        self.carrier.entry.len() > 1
    }

    /// Whether the statement with this index in the analysis has code.
    pub fn is_compiled(&self, statement: usize) -> bool {
        self.plan.is_compiled(statement)
    }
}

impl Carrier {
    /// `program` as it goes on tape.
    pub fn around(&self, program: &Basic) -> Basic {
        let mut carried = program.clone();
        let mut offset = 0;
        let before = program.lines.iter().take_while(|line| {
            offset += line.stored_size();
            offset <= self.offset
        });
        let place = before.count();
        carried.lines.splice(place..place, self.entry.iter().cloned());
        carried.lines.push(self.hidden.clone());
        carried.saved.start = None;
        carried
    }
}

fn remarks(analysis: &Analysis, program: &Program, plan: &Plan) -> Vec<Remark> {
    let mut remarks: Vec<Remark> = Vec::new();
    let mut is_in_run = false;
    for (index, statement) in analysis.statements.iter().enumerate() {
        let position = program.statements[index].position;
        let (cause, is_final) = match plan.modes[index] {
            Mode::Interpreted(Some(cause)) => (cause, false),
            Mode::Final(cause) => (cause, true),
            mode => {
                is_in_run &= mode != Mode::Compiled || !statement.is_active();
                continue;
            }
        };
        match remarks.last_mut() {
            Some(last) if is_in_run && last.cause == cause && !is_final => last.last = position,
            _ => {
                let span = analysis.span(statement);
                remarks.push(Remark { first: position, last: position, span, cause, is_final });
            }
        }
        is_in_run = true;
    }
    remarks
}

fn floating(
    program: &Program,
    inference: &Inference,
    generated: &Generated,
) -> Vec<FloatingVariable> {
    let cause_of = |fact: Fact| match fact {
        _ if fact.is_word() => None,
        _ if fact == Fact::ANY => Some((0, "it may be given any number")),
        _ if fact.may_have_fraction => Some((0, "it may have a fraction")),
        _ if fact.is_within(-32768, 32767) => Some((2, "it is given a floating-point value")),
        _ => Some((1, "nothing keeps it within 16 bits")),
    };
    // For each variable, the first of the assignments that say most of why.
    let mut worst: BTreeMap<VariableId, (u8, usize, &'static str)> = BTreeMap::new();
    for (index, outcome) in inference.outcomes.iter().enumerate() {
        for (variable, fact) in outcome.iter().flat_map(|it| &it.assignments) {
            if let Some((rank, cause)) = cause_of(*fact) {
                let known = worst.entry(*variable).or_insert((rank, index, cause));
                *known = (*known).min((rank, index, cause));
            }
        }
    }
    let describe = |(variable, (_, index, cause)): (VariableId, (u8, usize, &'static str))| {
        let name = &program.variable(variable).name;
        let brackets = if name.kind == Kind::NumberArray { "()" } else { "" };
        let position = program.statements[index].position;
        FloatingVariable { name: format!("{}{brackets}", name.text), position, cause }
    };
    worst
        .into_iter()
        .filter(|(variable, _)| generated.records.contains(variable))
        .map(describe)
        .collect()
}
