//! The debugger's commands. A command that runs the program only sets it off: frames must then be
//! run as ever, and one of them brings [`News::Stopped`].

use std::sync::Arc;

use super::Workbench;
use crate::debug::reverse::{self, Hit};
use crate::debug::{Breakpoint, Change, Grain, Motion, Step, Stop, Stopped, StopsAt, Target};
use crate::{Ending, Event, Frame, Instant, Locator, News, Place, Version};

impl Workbench {
    /// The build that is in memory, unless that is a tape.
    pub fn source(&self) -> Option<&Arc<Version>> {
        self.version().or(self.source.as_ref())
    }

    pub fn locator(&self) -> Locator<'_> {
        let project = self.source().map(|version| (&version.build, &version.sources));
        Locator { session: self.session(), project }
    }

    /// For looking into the program, which need not be stopped.
    pub fn stopped(&self) -> Stopped<'_> {
        let t_states = self.is_stopped().then_some(self.debugger.t_states_taken);
        let report = self.ending.as_ref().and_then(|ending| ending.report());
        Stopped { locator: self.locator(), t_states, report }
    }

    /// The innermost first. At a crash it is as it was when things went wrong, under the instruction
    /// to blame.
    pub fn call_stack(&self) -> Vec<Frame> {
        let crash = self.ending.as_ref().filter(|it| it.t_states == self.session().t_states());
        let Some(crash) = crash.and_then(Ending::crash) else { return self.session().call_stack() };
        let is_missing =
            |blamed: &Place| crash.stack.first().is_none_or(|top| top.place != *blamed);
        let blamed = crash.place().filter(is_missing).map(Frame::at);
        blamed.into_iter().chain(crash.stack.iter().copied()).collect()
    }

    pub fn is_stopped(&self) -> bool {
        self.debugger.is_stopped()
    }

    /// Whether a step or a pause has yet to end.
    pub fn is_stepping(&self) -> bool {
        self.debugger.is_moving()
    }

    /// They replace the last. Hits are still counted for those that keep their ids.
    pub fn set_breakpoints(&mut self, breakpoints: Vec<Breakpoint>) {
        self.debugger.set_breakpoints(breakpoints);
    }

    pub fn set_stops_at(&mut self, stops_at: StopsAt) {
        self.debugger.stops_at = stops_at;
    }

    /// Stops where it is, with no news.
    pub fn hold(&mut self) {
        self.debugger.hold(&self.moment.session);
    }

    /// Stops at the program's next statement or instruction, if that comes soon.
    pub fn pause(&mut self) {
        if self.is_stopped() {
            self.debugger.stop(Stop::Pause, &self.moment.session);
        } else {
            self.debugger.resume(Some(Motion::to_rest(Stop::Pause)));
        }
    }

    pub fn stop_at_entry(&mut self) {
        self.debugger.resume(Some(Motion::to_next(Stop::Entry)));
    }

    /// If it has gone back into an older build, [`Workbench::catch_up`] comes next.
    pub fn resume(&mut self) {
        self.debugger.trail.clear();
        self.debugger.resume(None);
    }

    pub fn step(&mut self, step: Step, grain: Grain) {
        self.debugger.trail.push(self.session().instant());
        self.debugger.resume(Motion::of(step, grain, self.session()));
    }

    /// Uses a moment to spare, while it is stopped, to keep the next steps back quick.
    pub fn idle(&mut self) {
        self.history.add_waypoint();
    }

    fn legs(&self, until: Instant) -> Vec<reverse::Leg<'_>> {
        self.history.legs(until, self.source.as_ref())
    }

    /// Says whether that instant is still kept.
    fn go_to_instant(&mut self, instant: Option<Instant>) -> bool {
        let Some(moment) = instant.and_then(|instant| self.history.go_to(instant)) else {
            return false;
        };
        self.take_back_to(moment);
        true
    }

    /// Undoes the last step, or with none to undo goes to where one would last have ended.
    pub fn step_backwards(&mut self, grain: Grain) {
        let last = self.debugger.trail.pop();
        let has_gone = self.go_to_instant(last)
            || self.go_to_instant(reverse::last_step(&self.legs(self.session().instant()), grain));
        self.stop_in_the_past(if has_gone { Stop::Step } else { Stop::StartOfHistory });
    }

    /// Goes back to the last breakpoint that was hit. For data, that is just before the write.
    pub fn continue_backwards(&mut self) {
        let legs = self.legs(self.session().instant());
        let (instant, stop) = match reverse::last_hit(
            &legs,
            &self.debugger.breakpoints,
            (self.session(), self.source()),
        ) {
            Some(Hit::At(instant, stop)) => (Some(instant), stop),
            Some(Hit::After(instant, id)) => (
                reverse::last_point(&self.legs(instant)).or(Some(instant)),
                Stop::Written { id, by: None },
            ),
            None => (reverse::first_point(&legs), Stop::StartOfHistory),
        };
        self.go_to_instant(instant);
        let by = self.session().call_stack().first().map(|frame| frame.place);
        self.stop_in_the_past(match stop {
            Stop::Written { id, .. } => Stop::Written { id, by },
            other => other,
        });
    }

    fn stop_in_the_past(&mut self, stop: Stop) {
        self.debugger.stop(stop, &self.moment.session);
        self.debugger.look_again(&self.moment.session);
    }

    /// Gives a register, a variable or some memory the value of an expression.
    pub fn assign(&mut self, target: &Target, value: &str) -> Result<(), String> {
        self.make(self.stopped().change(target, value)?)
    }

    pub fn write_memory(
        &mut self,
        address: tsdev_model::Location,
        bytes: Vec<u8>,
    ) -> Result<(), String> {
        self.make(Change::Memory(address, bytes))
    }

    fn make(&mut self, change: Change) -> Result<(), String> {
        let old = self.session().machine.cpu.clone();
        change.make(&mut self.moment.session)?;
        self.moment.look_again(&old);
        self.history.note_change();
        self.debugger.look_again(&self.moment.session);
        Ok(())
    }

    /// A landing may run a few frames unseen. This first runs to any stop that would be in them.
    pub(super) fn run_to_near_stop(&mut self, frames: u32) {
        if self.is_stopped() || self.debugger.breakpoints.is_empty() {
            return;
        }
        let (mut debugger, mut session) = (self.debugger.clone(), self.session().clone());
        let interest = debugger.prepare(&mut session, self.source());
        let mut passed = 0;
        session.hold(self.held);
        while passed < frames && !debugger.is_stopped() {
            let event = session.advance(&interest);
            debugger.observe(&event, &session);
            if event == Event::FrameEnd {
                passed += 1;
                session.hold(self.held);
            }
        }
        if debugger.is_stopped() {
            let news: Vec<News> = (0..=passed).flat_map(|_| self.run_frame(self.held)).collect();
            self.debugger.news = news;
        }
    }

    /// After a landing, a program that was stopped at a statement or an instruction stays at one.
    pub(super) fn settle(&mut self, was_at_point: bool) {
        let session = &self.moment.session;
        self.debugger.look_again(session);
        self.debugger.trail.clear();
        if was_at_point && session.point().is_some() {
            self.debugger.stop(Stop::Reload, session);
        } else if was_at_point {
            self.debugger.resume(Some(Motion::to_rest(Stop::Reload)));
        }
    }
}
