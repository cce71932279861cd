//! Places and usage in a structured program, where a statement's neighbour in memory may be in
//! another branch.

use tsdev_basic::analysis::Flow;

use super::BasicMatch;
use crate::trace::Usage;
use crate::trace::basic::{Arrival, BasicTrace};

impl BasicMatch<'_> {
    pub(super) fn has_blocks(&self) -> bool {
        self.old.is_structured() || self.new.is_structured()
    }

    /// The places that could stand for an old one, the likeliest first, each with its doubts.
    ///
    /// What follows a plain statement is sure, whatever the layout. So is a label. Anywhere else, a
    /// statement that is new just before the place may or may not be on the way to it.
    pub(super) fn choices_in_blocks(&self, old: usize, arrival: Arrival) -> Vec<(usize, u32)> {
        let (matching, pairs) = (&self.matching, &self.matching.pairs);
        let sure = match arrival {
            Arrival::FromPrevious => {
                old.checked_sub(1).and_then(|at| Some(matching.anchor(at)? + 1))
            }
            Arrival::Jump => self.targets.get(&old).copied(),
            Arrival::PastIf | Arrival::ByBlock => None,
        };
        let written = self.old.written_from(old, arrival == Arrival::PastIf);
        let own = pairs.forward.get(written).copied().unwrap_or(Some(self.new.len())).map(|new| {
            let before = self.old.written_before(written).map(|at| pairs.forward[at]);
            let has_same_neighbour = before == self.new.written_before(new).map(Some);
            (new, if has_same_neighbour { 0 } else { 1 })
        });
        let mut choices: Vec<_> = sure.map(|new| (new, 0)).into_iter().chain(own).collect();
        choices.retain(|(new, _)| self.new.analysis.can_start_at(*new));
        choices
    }

    /// For each new statement, how it has been run. A new one takes after all that lead to it.
    pub(super) fn usages_in_blocks(&self, trace: &BasicTrace) -> Vec<Usage> {
        let (old, new, matching) = (self.old, self.new, &self.matching);
        let own = |at: usize| {
            let is_kept = !matching.is_inserted(at) && new.statement(at).is_written();
            matching.pairs.backward[at].filter(|_| is_kept)
        };
        let runs = |at: usize| trace.runs.get(at as u16);
        let mut usages = vec![Usage::default(); new.len() + 1];
        let lead_to = |usages: &mut Vec<Usage>, place: usize, usage: Usage| {
            if usage.last > usages[place].last {
                usages[place] = usage;
            }
        };
        usages[0] = trace.falls.get(0usize);
        for (from, to) in &self.targets {
            lead_to(&mut usages, *to, runs(*from));
        }
        // The second time, the loops' jumps back have been seen.
        for index in (0..new.len()).chain(0..new.len()) {
            let statement = new.statement(index);
            let usage = own(index).map_or(usages[index], runs);
            usages[index] = usage;
            match new.analysis.flow(statement) {
                Flow::Branches { otherwise } => {
                    let mut ways = [usage; 2];
                    if let Some(was) = own(index) {
                        ways = [runs(was + 1), trace.falls.get(old.analysis.next_line(was) as u16)];
                        if old.is_negated(was) != new.is_negated(index) {
                            ways.reverse();
                        }
                    }
                    lead_to(&mut usages, index + 1, ways[0]);
                    lead_to(&mut usages, otherwise, ways[1]);
                }
                _ if let Some(target) = new.analysis.chosen_target(statement) => {
                    lead_to(&mut usages, target, usage);
                }
                flow if flow.is_dead_end() => {}
                // A GO SUB may not have returned yet, and a NEXT may not have let the program by.
                Flow::Calls(_) | Flow::Loops(_) if let Some(was) = own(index) => {
                    lead_to(&mut usages, index + 1, trace.falls.get(was as u16 + 1));
                }
                _ => lead_to(&mut usages, index + 1, usage),
            }
        }
        (0..new.len()).map(|index| own(index).map_or(usages[index], runs)).collect()
    }

    /// The statement that has just run, once the program is to go on at `resume`. `old` is where it
    /// was. None stands for a jump.
    pub fn last_run(&self, trace: &BasicTrace, old: usize, resume: usize) -> Option<usize> {
        let previous = resume.checked_sub(1)?;
        if self.has_blocks() {
            return self.matching.anchor(trace.running?).filter(|last| *last == previous);
        }
        (!trace.arrival(self.old, old).is_jump()).then_some(previous)
    }
}
