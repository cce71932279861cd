//! What a run can stop for, and how a caller chooses.

use std::ops::Range;
use std::sync::Arc;

use tsdev_emulator::{Breakpoints, Interrupt};
use tsdev_model::Location;

use crate::{Ending, Landmark, Session};

/// At one address, those from `Interrupt` to `Trapped` come in the order that they have here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    FrameEnd,
    Ended(Ending),
    /// With steps: the CPU is about to begin an interrupt's handler.
    Interrupt(Interrupt),
    /// With steps: it is about to run the instruction at PC, unless that is a trap.
    Step,
    /// It is at one of the caller's breakpoints.
    Breakpoint(Location),
    /// It is at a landmark, and has not yet acted on it.
    At(Landmark),
    /// With steps: work has been done for the CPU, in place of an instruction.
    Trapped,
    /// A byte that the machine's witness watches has just been written.
    Written(Location),
}

/// What a session is about to do, at an event that a debugger can stop at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Instruction,
    Statement,
}

/// A time in a run, which puts even the events of one T-state in order. It is the same whatever
/// the run's [`Interest`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant {
    /// Since power-on.
    pub t_states: u64,
    /// Frames, landmarks and endings so far.
    pub(crate) events: u64,
    pub(crate) is_at_instruction: bool,
}

/// The events that a caller wants, besides frames, landmarks and endings. They never change a run.
#[derive(Clone, Default)]
pub struct Interest {
    pub steps: bool,
    breakpoints: Option<Arc<ChosenBreakpoints>>,
}

#[derive(Clone)]
struct ChosenBreakpoints {
    chosen: Breakpoints,
    /// With the session's own.
    all: Breakpoints,
}

impl Interest {
    pub const NONE: Interest = Interest { steps: false, breakpoints: None };
    pub const STEPS: Interest = Interest { steps: true, breakpoints: None };

    /// It then serves `session` and its copies.
    pub fn add_breakpoint(&mut self, session: &Session, location: Location) {
        self.add_breakpoints(session, location.range(1));
    }

    pub(crate) fn add_breakpoints(&mut self, session: &Session, locations: Range<usize>) {
        let first = || ChosenBreakpoints {
            chosen: Breakpoints::default(),
            all: (*session.breakpoints).clone(),
        };
        let breakpoints = Arc::make_mut(self.breakpoints.get_or_insert_with(|| Arc::new(first())));
        for location in locations.map(Location::from_index) {
            breakpoints.chosen.add(location);
            breakpoints.all.add(location);
        }
    }

    pub(crate) fn chosen(&self) -> Option<&Breakpoints> {
        self.breakpoints.as_ref().map(|breakpoints| &breakpoints.chosen)
    }

    pub(crate) fn with_sessions(&self) -> Option<&Breakpoints> {
        self.breakpoints.as_ref().map(|breakpoints| &breakpoints.all)
    }
}
