//! Which statements get code, and where the interpreter and that code hand over to each other.

use rustc_hash::FxHashMap;

use crate::infer::{Inference, Outcome, Treatment};
use crate::ir::{Instruction, Program};
use crate::memory::READS_STATE;

pub const NO_ROOM: &str = "there is no room for its code";
const DEEPEST_CALLS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Nothing leads to it while there is compiled code to come back to.
    Unreached,
    Compiled,
    /// For this reason, unless it is of a kind that always is or nobody asked for it.
    Interpreted(Option<&'static str>),
    /// From here on the program is interpreted, for this reason.
    Final(&'static str),
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub modes: Vec<Mode>,
    /// Compiled code leads to it.
    pub follows_code: Vec<bool>,
    /// It must be found by its position.
    pub is_entry: Vec<bool>,
    /// How many loops it is within, counting those round its callers.
    pub heat: Vec<u8>,
    starts: Vec<usize>,
}

/// Every statement that one can lead to, and whether that is by its position.
fn edges<'a>(
    program: &'a Program,
    outcome: &'a Outcome,
) -> impl Iterator<Item = (usize, bool)> + 'a {
    let is_line_start =
        |index: &usize| program.statements.get(*index).is_some_and(|it| it.position.statement == 1);
    let computed = outcome.reach.clone().filter(is_line_start).map(|index| (index, true));
    let direct = outcome.successors.iter().filter(|index| **index < program.statements.len());
    direct.map(|index| (*index, false)).chain(computed)
}

impl Plan {
    /// Only the statements that are `marked` are compiled. It is an error, at a statement, if the
    /// interpreter could not be told where to take over.
    pub fn new(
        program: &Program,
        inference: &Inference,
        marked: &[bool],
        starts: Vec<usize>,
    ) -> Result<Plan, (usize, &'static str)> {
        let mut line_counts: FxHashMap<u16, usize> = FxHashMap::default();
        for statement in program.statements.iter().filter(|it| it.position.statement == 1) {
            *line_counts.entry(statement.position.line).or_default() += 1;
        }
        let mut modes = Vec::new();
        for (index, statement) in program.statements.iter().enumerate() {
            let line = statement.position.line;
            let is_ambiguous = !statement.can_be_found || line_counts[&line] > 1;
            let is_idle = matches!(statement.instruction, Instruction::Nothing);
            let treatment = inference.outcomes[index].as_ref().map(|it| it.effects.treatment);
            if treatment == Some(Treatment::Interpreted(READS_STATE))
                && let Some(previous @ Mode::Compiled) = modes.last_mut()
            {
                // It may be reading what that statement left.
                *previous = Mode::Interpreted(None);
            }
            modes.push(match treatment {
                None => Mode::Unreached,
                Some(Treatment::Final(cause)) if is_ambiguous => return Err((index, cause)),
                Some(Treatment::Final(cause)) => Mode::Final(cause),
                _ if !marked[index] => Mode::Interpreted(None),
                _ if is_ambiguous => {
                    Mode::Interpreted((!is_idle).then_some("its line's number is out of order"))
                }
                Some(Treatment::Fails | Treatment::Interpreted("")) => Mode::Interpreted(None),
                Some(Treatment::Interpreted(cause)) => Mode::Interpreted(Some(cause)),
                Some(Treatment::Compiled) => Mode::Compiled,
            });
        }
        let heat = heat(program, inference);
        let mut plan = Plan { modes, follows_code: Vec::new(), is_entry: Vec::new(), heat, starts };
        plan.connect(program, inference);
        Ok(plan)
    }

    pub fn is_compiled(&self, statement: usize) -> bool {
        self.modes.get(statement) == Some(&Mode::Compiled)
    }

    fn connect(&mut self, program: &Program, inference: &Inference) {
        let count = program.statements.len();
        self.follows_code = vec![false; count];
        self.is_entry = vec![false; count];
        let is_all_compiled = !self.modes.iter().any(|mode| matches!(mode, Mode::Interpreted(_)));
        for start in self.starts.iter().filter(|start| **start < count) {
            self.is_entry[*start] = true;
        }
        for (from, outcome) in inference.outcomes.iter().enumerate() {
            let Some(outcome) = outcome else { continue };
            let is_compiled = self.is_compiled(from);
            let is_call = matches!(program.statements[from].instruction, Instruction::GoSub(_));
            for (to, is_by_position) in edges(program, outcome) {
                self.follows_code[to] |= is_compiled && !is_by_position;
                // The interpreter may be given a loop's last statement, or turn a return into a position.
                let may_be_needed =
                    if is_call { to == from + 1 && !is_all_compiled } else { to <= from };
                self.is_entry[to] |= is_by_position || !is_compiled || may_be_needed;
            }
        }
        for (is_entry, mode) in self.is_entry.iter_mut().zip(&self.modes) {
            *is_entry = match mode {
                Mode::Compiled => *is_entry,
                Mode::Final(_) => true,
                Mode::Unreached | Mode::Interpreted(_) => false,
            };
        }
    }

    /// Leaves the coldest lines to the interpreter, until those had at least `excess` bytes of code.
    /// Says whether there were any.
    pub fn shrink(
        &mut self,
        program: &Program,
        inference: &Inference,
        sizes: &[usize],
        excess: usize,
    ) -> bool {
        let mut candidates: Vec<usize> =
            (0..sizes.len()).filter(|it| self.is_compiled(*it)).collect();
        candidates.sort_by_key(|index| self.heat[*index]);
        let mut saved = 0;
        let mut last_line = None;
        for (done, index) in candidates.iter().enumerate() {
            let line = Some(program.statements[*index].line_address);
            // The runtime shrinks too, so no more than half are given up at a time.
            if (saved >= excess || done > candidates.len() / 2) && line != last_line {
                break;
            }
            self.modes[*index] = Mode::Interpreted(Some(NO_ROOM));
            saved += sizes[*index];
            last_line = line;
        }
        self.connect(program, inference);
        !candidates.is_empty()
    }
}

fn heat(program: &Program, inference: &Inference) -> Vec<u8> {
    let outcomes = || {
        let all = inference.outcomes.iter().enumerate();
        all.filter_map(|(index, outcome)| Some((index, outcome.as_ref()?)))
    };
    // For the head of each loop, the last statement that goes back to it.
    let mut ends: FxHashMap<usize, usize> = FxHashMap::default();
    for (from, outcome) in outcomes().filter(|(from, _)| inference.callees[*from].is_none()) {
        ends.extend(outcome.successors.iter().filter(|to| **to <= from).map(|to| (*to, from)));
    }
    let mut own = vec![0u8; program.statements.len()];
    for (head, end) in ends {
        for depth in &mut own[head..=end] {
            *depth = depth.saturating_add(1);
        }
    }
    let mut heat = own.clone();
    let mut of_callers = vec![0u8; inference.exits.len()];
    for _ in 0..DEEPEST_CALLS {
        for (index, callee) in inference.callees.iter().enumerate() {
            if let Some(callee) = callee {
                of_callers[*callee] = of_callers[*callee].max(heat[index]);
            }
        }
        for (index, outcome) in outcomes() {
            let outer = outcome.subroutines.iter().map(|it| of_callers[it]).max().unwrap_or(0);
            heat[index] = own[index].saturating_add(outer);
        }
    }
    heat
}
