//! Where a run's time went.

mod heat_map;
mod routines;
mod tally;
mod tree;

use std::cmp::Reverse;

use tsdev_emulator::Input;
use tsdev_live::{Ending, Locator, Session};
use tsdev_model::{Diagnostic, Sources, Span};
use tsdev_project::Build;
use tsdev_project::map::Placement;

use crate::probe::{Event, Probe};
use tally::Cost;
pub(crate) use tally::Tally;
use tree::{Callee, Total};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// Without the project's machine code that it calls.
    Line(u16),
    /// From its label to the next, with the ROM routines that it calls.
    Routine(String),
    Instruction(tsdev_model::Location),
    /// The ROM's keyboard scan; on a ZX81 in SLOW, its display.
    Interrupts,
    /// RUN itself, before the first line.
    Start,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub work: Work,
    pub span: Option<Span>,
    pub t_states: u64,
    /// How often its start was passed.
    pub runs: u64,
}

/// A line or a routine, as called by way of those above it in the tree.
#[derive(Clone, Debug)]
pub struct Branch {
    pub work: Work,
    pub span: Option<Span>,
    /// How many are above it.
    pub depth: usize,
    /// With all that it has called.
    pub t_states: u64,
    pub own_t_states: u64,
}

pub struct Profile {
    /// Hottest first. They add up to `t_states`.
    pub entries: Vec<Entry>,
    /// The routines' time again, by instruction, hottest first.
    pub instructions: Vec<Entry>,
    /// Each branch is followed by those that it calls, hottest first.
    pub tree: Vec<Branch>,
    /// From the start of RUN until the program stopped, by the machine's clock.
    pub t_states: u64,
    pub frames: u64,
    pub ending: Option<Ending>,
    /// The ending, if it is an error.
    pub error: Option<Diagnostic>,
}

fn entry(work: Work, span: Option<Span>, spent: Cost) -> Entry {
    Entry { work, span, t_states: spent.t_states.max(0) as u64, runs: spent.runs }
}

fn span_of(placement: &Placement) -> Span {
    placement.call.unwrap_or(placement.span)
}

fn branch(Total { callee, depth, own, all }: Total, tally: &Tally, build: &Build) -> Branch {
    let (work, span) = match callee {
        Callee::Line((number, span)) => (Work::Line(number), span),
        Callee::Routine(start) => {
            (Work::Routine(tally.routines.name(start)), build.map.placement_at(start).map(span_of))
        }
        Callee::Interrupts => (Work::Interrupts, None),
        Callee::Start => (Work::Start, None),
    };
    Branch { work, span, depth, t_states: all, own_t_states: own }
}

impl Profile {
    /// Runs a session that has just been started with `build`, until it stops or `frames` have
    /// passed. `input` gives what is held in each frame.
    pub fn run(
        session: Session,
        (build, sources): (&Build, &Sources),
        frames: u64,
        input: impl Fn(u64) -> Input,
    ) -> Profile {
        let mut probe = Probe::new(session, build);
        probe.start_tally();
        while probe.frames < frames && probe.ending.is_none() {
            probe.set_input(input(probe.frames));
            while !matches!(probe.next_event(), Event::FrameEnd | Event::Ended) {}
        }
        Profile::of(probe, sources)
    }

    pub(crate) fn of(mut probe: Probe, sources: &Sources) -> Profile {
        let build = probe.build;
        let mut tally = probe.take_tally().unwrap_or_else(|| Tally::new(build, probe.t_states));
        if probe.ending.is_none() {
            tally.resume();
        }
        tally.settle();
        let mut instructions = Vec::new();
        let mut entries = Vec::<Entry>::new();
        for at in &build.map.placements {
            let spent = tally.instructions[at.range().start];
            let own = entry(Work::Instruction(at.location()), Some(span_of(at)), spent);
            let starts_routine = tally.routines.routine_at(at.location()) == Some(at.location());
            match entries.last_mut().filter(|_| !starts_routine) {
                Some(routine) => routine.t_states += own.t_states,
                None => {
                    let work = Work::Routine(tally.routines.name(at.location()));
                    entries.push(Entry { work, ..own.clone() });
                }
            }
            instructions.push(own);
        }
        entries.extend(
            tally.lines.iter().map(|((line, span), spent)| entry(Work::Line(*line), *span, *spent)),
        );
        entries.extend([
            entry(Work::Interrupts, None, tally.interrupts),
            entry(Work::Start, None, tally.start),
        ]);
        for list in [&mut entries, &mut instructions] {
            list.retain(|entry| entry.t_states > 0);
            list.sort_by_key(|entry| (Reverse(entry.t_states), entry.span));
        }
        let t_states = probe.t_states - tally.stopped.unwrap_or(0) as u64;
        let error = probe.ending.as_ref().filter(|ending| ending.is_error());
        let locator = Locator { session: probe.session(), project: Some((build, sources)) };
        let error = error.map(|ending| ending.explain(locator));
        Profile {
            tree: tally.tree.totals().into_iter().map(|it| branch(it, &tally, build)).collect(),
            entries,
            instructions,
            t_states,
            frames: probe.frames,
            ending: probe.ending,
            error,
        }
    }
}
