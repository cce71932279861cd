//! Where a BASIC program is, and where that is in the new one.

use std::collections::BTreeMap;

use tsdev_basic::analysis::{Flow, Target, VariableId};
use tsdev_basic::variables::Position;
use tsdev_model::token;

use super::BasicMatch;
use super::flow::{reach, stray_next};
use crate::reload::{Reason, Refusal};
use crate::trace::basic::Arrival;
use crate::version::Listing;
use crate::{Session, Value};

/// A line number from here up is a typed command's.
const NOT_A_LINE: u16 = 0x8000;
/// The doubts of a place that goes by a statement's neighbours, which may be in another branch.
const GUESS_IN_BLOCKS: u32 = 3;

/// Where a program is, as far as its future depends on that. Each place is the statement that
/// runs next there, which may be one past the last.
#[derive(Clone, Debug, Default)]
pub struct ControlState {
    pub resume: usize,
    /// The latest first. None leads to a typed command.
    pub returns: Vec<Option<usize>>,
    /// Where each loop variable goes back to.
    pub loops: BTreeMap<VariableId, usize>,
}

/// The same in the new program.
#[derive(Clone)]
pub struct MovedState {
    pub state: ControlState,
    /// How many of its places are less than sure.
    pub doubts: u32,
}

impl Listing<'_> {
    /// The place that FOR or GO SUB has stored.
    pub fn stored_place(self, position: Position) -> Option<usize> {
        let analysis = self.analysis;
        let line = analysis.line_at_or_after(position.line);
        let passed =
            analysis.lines.get(line).filter(|line| line.number == position.line).map(|line| {
                usize::from(position.statement.saturating_sub(1)).min(line.statements.len())
            });
        (position.line < NOT_A_LINE).then(|| analysis.first_of(line) + passed.unwrap_or(0))
    }

    /// How FOR or GO SUB would store a place.
    pub fn position_after(self, place: usize) -> Position {
        let is_storer =
            |at: &usize| matches!(self.statement(*at).keyword, token::FOR | token::GO_SUB);
        match place
            .checked_sub(1)
            .filter(|at| place == self.len() || is_storer(at))
            .map(|at| self.position(at))
        {
            Some(at) if self.analysis.dialect.has_colons => {
                Position { statement: at.statement.saturating_add(1), ..at }
            }
            Some(at) => Position { line: at.line + 1, statement: 1 },
            None => self.position_before(place),
        }
    }

    /// Where to jump to, so as to go on at a place.
    pub fn position_before(self, place: usize) -> Position {
        if place < self.len() {
            return self.position(place);
        }
        let last = self.analysis.lines.last().map_or(0, |line| line.number);
        Position { line: last + 1, statement: 0 }
    }

    pub fn control_state(self, session: &Session, resume: usize) -> ControlState {
        let entries = session.go_sub_entries().into_iter();
        let mut loops = BTreeMap::new();
        for variable in session.variables() {
            if let Value::Loop { next, .. } = variable.value {
                loops.extend(
                    self.analysis.find_variable(&variable.full_name()).zip(self.stored_place(next)),
                );
            }
        }
        ControlState {
            resume,
            returns: entries.map(|at| self.stored_place(session.position_at(at))).collect(),
            loops,
        }
    }
}

impl BasicMatch<'_> {
    /// The place after the last statement before `old` that is still there, or the label that is
    /// nearer. With `old`'s own label too, if the program has jumped there.
    fn after_survivor(&self, old: usize, arrival: Arrival) -> usize {
        let own_label = self.targets.get(&old).filter(|_| arrival == Arrival::Jump).copied();
        let nearest = |at: usize| {
            self.matching.anchor(at).map(|new| new + 1).or(self.targets.get(&at).copied())
        };
        let place = own_label.or_else(|| (0..old).rev().find_map(nearest)).unwrap_or(0);
        let is_skipped = arrival == Arrival::PastIf
            && place < self.new.len()
            && self.new.statement(place).is_guarded;
        if is_skipped { self.new.analysis.next_line(place) } else { place }
    }

    /// The statement's own place. If the edit has put an IF before it, that is the IF's.
    fn own_place(&self, old: usize) -> Option<usize> {
        let mut place = self
            .matching
            .pairs
            .forward
            .get(old)
            .copied()?
            .filter(|new| !self.matching.is_inserted(*new))?;
        while place > 0
            && self.new.statement(place - 1).keyword == token::IF
            && self.matching.is_inserted(place - 1)
        {
            place -= 1;
        }
        Some(place)
    }

    /// The places that could stand for an old one, the likeliest first, each with its doubts.
    fn choices(&self, old: usize, arrival: Arrival) -> Vec<(usize, u32)> {
        let mut choices = vec![self.after_survivor(old, arrival)];
        let is_first = arrival == Arrival::Jump && !self.targets.contains_key(&old) && old > 0;
        if let Some(own) = self.own_place(old) {
            choices.insert(usize::from(!is_first), own);
        }
        for place in &mut choices {
            while !self.new.analysis.can_start_at(*place) {
                *place -= 1;
            }
        }
        if !self.has_blocks() {
            return choices.into_iter().map(|place| (place, 0)).collect();
        }
        let guesses = choices.into_iter().map(|place| (place, GUESS_IN_BLOCKS));
        self.choices_in_blocks(old, arrival).into_iter().chain(guesses).collect()
    }

    /// Where a jump to an old statement is to lead.
    pub fn jump_target(&self, old: usize) -> usize {
        self.choices(old, Arrival::Jump)[0].0
    }

    /// The new number for an old line.
    pub fn line(&self, number: u16) -> u16 {
        self.new.position_before(self.jump_target(self.old.analysis.jump_to(number))).line
    }

    /// Where the loop that goes back to an old place is to go back to.
    pub fn loop_start(&self, old: usize) -> usize {
        let own_for = old.checked_sub(1).and_then(|at| self.matching.pairs.forward[at]);
        own_for.map_or_else(|| self.after_survivor(old, Arrival::FromPrevious), |at| at + 1)
    }

    /// A place that the program can go on from with nothing left out or done twice, and how much
    /// doubt there is of that.
    fn checked_place(&self, old: usize, arrival: Arrival) -> Result<(usize, u32), Refusal> {
        let mut found = Err(Reason::PlaceGone.into());
        for (new, doubts) in self.choices(old, arrival) {
            let around = self.matching.surroundings(old, new);
            let state = ControlState { resume: new, ..ControlState::default() };
            let is_unreached = |at: usize| !reach(self.new, &state, &|_| false).statements[at];
            let behind = self.matching.new.stretch(new).start..=new;
            found = if let Some(crossed) = around.crossed {
                Err(Reason::Reordered.at(self.new.span(crossed)))
            } else if self.new_routines().any(|it| behind.contains(&it))
                || around.must_reach.is_some_and(is_unreached)
            {
                Err(Reason::NeverCalled.at(self.new.span(new)))
            } else {
                let is_beside_survivor =
                    (old.saturating_sub(1)..=old).any(|at| self.matching.anchor(at).is_some());
                let is_in_doubt = around.is_between_edits || !is_beside_survivor;
                return Ok((new, if is_in_doubt { doubts + 1 } else { doubts }));
            };
        }
        found
    }

    /// The new statements that are called, and whose old selves were not.
    fn new_routines(&self) -> impl Iterator<Item = usize> {
        let called =
            |listing: Listing, at: usize| match listing.analysis.flow(listing.statement(at)) {
                Flow::Calls(Target::Statement(target)) => Some(target),
                _ => None,
            };
        let was_called = move |routine: usize| {
            (0..self.old.len())
                .any(|at| called(self.old, at).is_some_and(|it| self.jump_target(it) == routine))
        };
        let calls = (0..self.new.len())
            .filter(|at| self.new.statement(*at).keyword == token::GO_SUB && self.is_changed(*at));
        calls
            .filter_map(move |at| called(self.new, at))
            .filter(move |routine| !was_called(*routine))
    }

    fn is_in_deleted_routine(&self, place: usize) -> bool {
        let stretch = self.matching.old.stretch(place);
        stretch.clone().all(|at| !self.matching.is_anchor(at))
            && !self.targets.contains_key(&stretch.start)
            && stretch.last().is_some_and(|last| self.old.statement(last).keyword == token::RETURN)
    }

    /// A subroutine that has been deleted is returned from, if the program `can_jump`.
    pub fn moved_state(
        &self,
        old: &ControlState,
        mut arrival: Arrival,
        can_jump: bool,
    ) -> Result<MovedState, Refusal> {
        let (mut resume, mut returns) = (old.resume, &old.returns[..]);
        let mut doubts = 0;
        while let [Some(caller), outer @ ..] = returns
            && can_jump
            && self.is_in_deleted_routine(resume)
        {
            resume = *caller;
            returns = outer;
            arrival = Arrival::FromPrevious;
        }
        let mut place = |old: usize, arrival: Arrival| {
            let (new, own_doubts) = self.checked_place(old, arrival)?;
            doubts += own_doubts;
            Ok::<usize, Refusal>(new)
        };
        let resume = self.new.written_from(place(resume, arrival)?, false);
        let mut state = ControlState { resume, ..ControlState::default() };
        for frame in returns {
            state.returns.push(frame.map(|old| place(old, Arrival::FromPrevious)).transpose()?);
        }
        for (variable, start) in &old.loops {
            state.loops.extend(
                self.variable(*variable).map(|variable| (variable, self.loop_start(*start))),
            );
        }
        self.check_strays(old, &state)?;
        Ok(MovedState { state, doubts })
    }

    /// Each question is asked of the old program too, so that only what the edit has caused counts.
    fn check_strays(&self, old: &ControlState, new: &ControlState) -> Result<(), Refusal> {
        let changed: Vec<usize> = (0..self.new.len())
            .filter(|at| self.matching.is_inserted(*at) || self.is_changed(*at))
            .collect();
        let returns = |listing: Listing, state: &ControlState| {
            reach(listing, state, &|_| false).has_stray_return
        };
        if !changed.is_empty() && returns(self.new, new) && !returns(self.old, old) {
            return Err(Reason::NeverCalled.at(self.new.span(new.resume)));
        }
        for statement in changed.into_iter().map(|at| self.new.statement(at)) {
            if !matches!(statement.keyword, token::FOR | token::NEXT) {
                continue;
            }
            let Some(variable) =
                self.new.analysis.uses(statement).first().map(|used| used.variable)
            else {
                continue;
            };
            let was_stray = || {
                self.old_variable(variable).and_then(|it| stray_next(self.old, old, it)).is_some()
            };
            if let Some(next) = stray_next(self.new, new, variable).filter(|_| !was_stray()) {
                let name = self.new.spelling(variable);
                return Err(Reason::StrayNext(name).at(self.new.span(next)));
            }
        }
        Ok(())
    }
}
