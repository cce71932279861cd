//! Where running machine code can go on in a new build.
//!
//! A place must have a counterpart that expects the same of the stack, and whose registers no edit
//! has had a hand in.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tsdev_model::Location;

use super::CodeMatch;
use crate::reload::{Reason, Refusal};
use crate::trace::code::operation::Action;
use crate::version::Piece;
use crate::version::flow::{self, Flow, Needs, Registers};

/// A place in the old code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    /// The instruction here is about to run.
    Before(Location),
    /// A call returns to here.
    AfterCall(Location),
}

#[derive(Clone, Copy)]
pub struct Counterpart {
    pub location: Location,
    piece: usize,
    pub is_between_edits: bool,
    needs: Needs,
    disturbed: Registers,
    pub stale: Registers,
}

pub struct Places<'a> {
    code: &'a CodeMatch<'a>,
    flows: [&'a Flow; 2],
    disturbed: [Vec<Registers>; 2],
    /// For each new place, the registers that came from an operand that has changed since.
    stale: Vec<Registers>,
    has_stack_edits: bool,
    /// The new places that are called, and whose old selves were not.
    new_routines: Vec<usize>,
    known: RefCell<FxHashMap<Point, Result<Counterpart, Refusal>>>,
}

impl<'a> Places<'a> {
    pub fn of(code: &'a CodeMatch<'a>) -> Places<'a> {
        let ((old, new), matching) = (code.pieces(), &code.matching);
        let flows = [code.old.flow(), code.new.flow()];
        let is_removed = |at: usize| old.all[at].action.is_some() && !matching.is_anchor(at);
        let is_added = |at: usize| new.all[at].action.is_some() && matching.is_inserted(at);
        let has_new_operand = |at: usize| {
            !matching.is_inserted(at)
                && matching.is_changed(at)
                && !matches!(new.all[at].action, None | Some(Action::Call(..)))
        };
        let removed = (0..old.all.len()).filter(|at| is_removed(*at)).map(|at| old.all[at].action);
        let added = (0..new.all.len()).filter(|at| is_added(*at)).map(|at| new.all[at].action);
        let mut was_called = vec![false; new.all.len()];
        for (routine, _) in flows[0].calls() {
            if let Some(routine) = matching.start_of(routine).or(matching.anchor(routine)) {
                was_called[routine] = true;
            }
        }
        let called = flows[1]
            .calls()
            .filter(|(routine, call)| !was_called[*routine] && matching.is_changed(*call));
        Places {
            code,
            disturbed: [flows[0].disturbed(is_removed, false), flows[1].disturbed(is_added, false)],
            stale: flows[1].disturbed(has_new_operand, true),
            has_stack_edits: removed.chain(added).flatten().any(flow::uses_stack),
            new_routines: called.map(|(routine, _)| routine).collect(),
            known: RefCell::default(),
            flows,
        }
    }

    pub fn counterpart(&self, point: Point) -> Result<Counterpart, Refusal> {
        self.known.borrow_mut().entry(point).or_insert_with(|| self.find(point)).clone()
    }

    /// Where the call that returns to `address` now returns to.
    pub fn after_call(&self, address: Location) -> Option<Location> {
        let (old, new) = self.code.pieces();
        let call = self.code.matching.pairs.forward[old.index_of(address.wrapping_sub(1))?]?;
        Some(new.all[call].end())
    }

    fn find(&self, point: Point) -> Result<Counterpart, Refusal> {
        let ((old, new), matching) = (self.code.pieces(), &self.code.matching);
        let after = |at: usize| matching.anchor(at).map(|at| (at + 1, new.all[at].end()));
        let before = |at: usize| (at, new.all[at].location);
        let (place, choices) = match point {
            Point::AfterCall(address) => {
                let call = old.index_of(address.wrapping_sub(1)).ok_or(Reason::PlaceGone)?;
                (call + 1, [after(call), None, None])
            }
            Point::Before(address) => {
                let place = old.instruction_at(address).ok_or(Reason::PlaceGone)?;
                let is_labelled = old.labels(place).next().is_some();
                let previous = place
                    .checked_sub(1)
                    .filter(|at| !is_labelled && !old.sequence.items[*at].is_dead_end);
                let at_label = matching.start_of(place).filter(|at| new.all[*at].action.is_some());
                (
                    place,
                    [
                        at_label.map(before),
                        previous.and_then(after),
                        matching.anchor(place).map(before),
                    ],
                )
            }
        };
        let near =
            || self.code.span_near(place - usize::from(matches!(point, Point::AfterCall(_))));
        let mut found = Err(Reason::PlaceGone.at(near()));
        for (piece, address) in choices.into_iter().flatten() {
            found = self.check(place, piece, address);
            if found.is_ok() {
                break;
            }
        }
        found
    }

    fn check(&self, old: usize, new: usize, location: Location) -> Result<Counterpart, Refusal> {
        let (matching, span) = (&self.code.matching, self.code.new_span(new));
        let around = matching.surroundings(old, new);
        if let Some(crossed) = around.crossed {
            return Err(Reason::Reordered.at(self.code.new_span(crossed)));
        }
        let behind = matching.new.stretch(new).start..=new;
        if self.new_routines.iter().any(|routine| behind.contains(routine)) {
            return Err(Reason::NeverCalled.at(span));
        }
        if around.is_edited_ahead || self.has_stack_edits {
            let (was, is) = (self.flows[0].stack_use(old), self.flows[1].stack_use(new));
            let only_now_returns = was.returns.is_empty() && !is.returns.is_empty();
            if around.must_reach.is_some_and(|at| !is.is_reached[at])
                || (only_now_returns
                    && self
                        .new_routines
                        .iter()
                        .any(|at| self.flows[1].stack_use(*at).is_reached.get(new) == Some(&true)))
            {
                return Err(Reason::NeverCalled.at(span));
            }
            let both_return = !was.returns.is_empty() && !is.returns.is_empty();
            if was.pops != is.pops || (both_return && was.returns != is.returns) {
                return Err(Reason::StackDiffers.at(span));
            }
        }
        Ok(Counterpart {
            location,
            piece: new,
            is_between_edits: around.is_between_edits,
            needs: self.flows[1].needs(new),
            stale: self.stale[new],
            disturbed: self.disturbed[0][old] | self.disturbed[1][new],
        })
    }

    /// The registers that matter at a place, given those that do once its routine has returned.
    pub fn live(&self, place: &Counterpart, afterwards: Registers) -> Result<Registers, Refusal> {
        let live = place.needs.live(afterwards);
        match live & place.disturbed {
            0 => Ok(live),
            both => Err(Reason::RegisterInUse(flow::name_of(both)).at(self.setter(place.piece))),
        }
    }

    /// The nearest edit before a new place.
    fn setter(&self, place: usize) -> Option<tsdev_model::Span> {
        let edit = (0..place).rfind(|at| self.code.matching.is_inserted(*at));
        self.code.new_span(edit.unwrap_or(place))
    }

    /// The registers that a new instruction reads, with any routine that it calls, and those it sets.
    pub fn accesses(&self, piece: &Piece) -> (Registers, Registers) {
        match piece.action.unwrap_or(Action::Nothing) {
            Action::Call(..) if let Some(routine) = self.code.new.pieces().target_of(piece) => {
                (self.flows[1].needs(routine).live(0), 0)
            }
            action => flow::accesses(action),
        }
    }
}
