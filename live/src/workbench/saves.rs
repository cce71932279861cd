//! When a new build lands: now, a little later, a little earlier, or after a restart.

use std::sync::Arc;

use tsdev_emulator::Input;

use super::{Destination, News, Policy, Workbench};
use crate::reload::{
    Changes, Landed, Limits, Plan, Reason, Refusal, first_edited_line, time_before,
};
use crate::trace::{Moment, Tick};
use crate::{Event, Version};

/// The program is run this far ahead to land a build, in no time that anyone sees.
const LOOK_AHEAD_FRAMES: u32 = 3;
/// A point that is further off than this is not waited for.
const PATIENCE_FRAMES: u32 = 60;

/// A better point has been seen to come.
#[derive(Clone, Copy)]
pub struct Waiting {
    doubts: u32,
    frames_left: u32,
}

enum Progress {
    Landed(Box<Landed>),
    Waiting(Waiting),
}

fn within(frames: u32, doubts: u32) -> Limits {
    Limits { frames, until: None, doubts }
}

impl Workbench {
    /// Puts a new build in. If that has to wait, a later frame brings the news.
    pub fn save(&mut self, version: Arc<Version>) -> Option<News> {
        self.run_to_near_stop(LOOK_AHEAD_FRAMES);
        let builds = self.builds.as_mut()?;
        builds.newest = version;
        builds.waiting = None;
        let outcome = match builds.policy {
            Policy::Restart => Err(Reason::Asked.into()),
            Policy::Keep | Policy::Again => self.put_in(true),
        };
        self.conclude(outcome)
    }

    /// For a build that is waiting, once a frame.
    pub(super) fn try_again(&mut self) -> Option<News> {
        let builds = self.builds.as_mut()?;
        let Waiting { doubts, frames_left } = builds.waiting.take()?;
        // Looking ahead would move a program that is stopped, or that is on its way to a stop.
        let is_debugged = self.debugger.is_stopped() || self.debugger.is_moving();
        let look_ahead = if is_debugged { 0 } else { LOOK_AHEAD_FRAMES };
        let frames_left = if is_debugged { PATIENCE_FRAMES } else { frames_left };
        if frames_left == 0 || self.moment.has_ended {
            let outcome = self.put_in(false);
            return self.conclude(outcome);
        }
        let outcome = Plan::with(&self.moment, &builds.newest.clone(), |plan| {
            let found = plan.search(&self.moment, self.held, within(look_ahead, doubts + 1))?;
            let waiting = Progress::Waiting(Waiting { doubts, frames_left: frames_left - 1 });
            Ok((
                found.best.map_or(waiting, |(landed, _)| Progress::Landed(Box::new(landed))),
                destination(plan, &self.moment),
            ))
        });
        self.conclude(outcome)
    }

    fn newest(&self) -> Option<Arc<Version>> {
        Some(self.builds.as_ref()?.newest.clone())
    }

    fn put_in(&self, may_wait: bool) -> Result<(Progress, Option<Destination>), Refusal> {
        let (moment, newest) = (&self.moment, self.newest().ok_or(Reason::TapeChanged)?);
        let goes_again = self.builds.as_ref().is_some_and(|builds| builds.policy == Policy::Again);
        if moment.has_ended && !goes_again {
            return Err(Reason::Stopped.into());
        }
        Plan::with(moment, &newest, |plan| {
            let destination = destination(plan, moment);
            if goes_again {
                let passed = destination.as_ref().filter(|it| {
                    moment.has_ended || matches!(it, Destination::Edit { is_passed: true, .. })
                });
                let error =
                    self.destination.as_ref().filter(|it| moment.has_ended && it.is_error());
                if let Some(mut landed) =
                    passed.into_iter().chain(error).find_map(|it| self.land_at(it, &newest).ok())
                {
                    let Changes { retuned, initialised, frames_back, .. } = landed.changes;
                    landed.changes =
                        Changes { retuned, initialised, frames_back, ..plan.changes.clone() };
                    return Ok((Progress::Landed(Box::new(landed)), None));
                } else if moment.has_ended {
                    return Err(Reason::Stopped.into());
                }
            }
            Ok((self.find_point(plan, moment, may_wait)?, destination))
        })
    }

    /// Whether the debugger has it at a statement or an instruction, where it had best stay.
    fn is_at_point(&self) -> bool {
        self.is_stopped() && self.session().point().is_some()
    }

    fn find_point(
        &self,
        plan: &Plan,
        moment: &Moment,
        may_wait: bool,
    ) -> Result<Progress, Refusal> {
        if self.is_at_point()
            && let Some((landed, _)) = plan.search(moment, self.held, within(0, u32::MAX))?.best
        {
            return Ok(Progress::Landed(Box::new(landed)));
        }
        let near = plan.search(moment, self.held, within(LOOK_AHEAD_FRAMES, u32::MAX))?;
        let (mut best, mut refusal) = (near.best, near.refusal);
        // A long statement, such as INPUT, is run again. One that has called machine code is not,
        // since that would lose all that the code has done.
        let has_called = moment
            .trace
            .as_ref()
            .is_some_and(|trace| trace.code.last_ran >= moment.last_start.time);
        if best.is_none()
            && !near.has_passed_statement
            && !has_called
            && let Some(start) = self.history.statement(moment.last_start)
        {
            let search = |plan: &Plan| {
                plan.search(
                    &start,
                    self.held,
                    Limits { until: Some(start.now()), ..within(1, u32::MAX) },
                )
            };
            let is_same = start.trace.as_ref().is_some_and(|trace| plan.fits(trace));
            let back =
                if is_same { search(plan)? } else { Plan::with(&start, plan.version, search)? };
            best = back.best;
            refusal = back.refusal;
        }
        let doubts = best.as_ref().map_or(u32::MAX, |(_, doubts)| *doubts);
        if doubts > 0 && may_wait {
            let mut unseen = moment.clone();
            unseen.session.machine.disable_picture();
            let far = plan.search(&unseen, self.held, within(PATIENCE_FRAMES, doubts))?;
            if let Some((_, doubts)) = far.best {
                return Ok(Progress::Waiting(Waiting { doubts, frames_left: PATIENCE_FRAMES }));
            } else if far.refusal.reason != Reason::Busy {
                refusal = far.refusal;
            }
        }
        best.map(|(landed, _)| Progress::Landed(Box::new(landed))).ok_or(refusal)
    }

    fn conclude(
        &mut self,
        outcome: Result<(Progress, Option<Destination>), Refusal>,
    ) -> Option<News> {
        match outcome {
            Ok((Progress::Waiting(waiting), _)) => {
                self.builds.as_mut()?.waiting = Some(waiting);
                None
            }
            Ok((Progress::Landed(landed), destination)) => {
                let is_offered = |it: &Option<Destination>| {
                    matches!(
                        it,
                        Some(
                            Destination::Error(_)
                                | Destination::Crash(_)
                                | Destination::Edit { is_passed: true, .. }
                        )
                    )
                };
                if landed.changes.frames_back.is_some()
                    || is_offered(&destination)
                    || !is_offered(&self.destination)
                {
                    self.destination = destination;
                }
                // The frames that the search has run are part of the past too.
                self.history.skip(&self.moment, self.held, &landed.moment);
                let was_at_point = self.is_at_point();
                if self.ending.take().is_some() {
                    self.debugger.resume(None);
                }
                self.moment = landed.moment;
                self.history.note_change();
                self.settle(was_at_point);
                Some(News::Reloaded(landed.changes))
            }
            Err(refusal) => {
                let refusal = self.with_span(refusal);
                // The save that follows an error is the fix for it.
                let error = self.destination.take_if(|it| self.moment.has_ended && it.is_error());
                let restarted = self.restart();
                self.destination = error;
                Some(restarted.map_or_else(News::NotStarted, |()| News::Restarted(refusal)))
            }
        }
    }

    /// A reason that is about no line in particular points at the first edit.
    fn with_span(&self, refusal: Refusal) -> Refusal {
        let edit =
            || first_edited_line(&self.version()?.sources, &self.builds.as_ref()?.newest.sources);
        Refusal { span: refusal.span.or_else(edit), ..refusal }
    }

    /// The last point before `destination`, with `version` in it.
    fn land_at(
        &self,
        destination: &Destination,
        version: &Arc<Version>,
    ) -> Result<Landed, Refusal> {
        let (frames, until) = match destination {
            Destination::Error(moment) => (vec![((**moment).clone(), self.held)], moment.now()),
            Destination::Crash(approach) => {
                return approach.land(version).map(|it| self.gone_back(it));
            }
            Destination::Edit { time, .. } => {
                (self.history.frames_before(*time).into_iter().map(once_loaded).collect(), *time)
            }
        };
        let (mut best, mut refusal) = (None, Refusal::from(Reason::Forgotten));
        let mut doubts = u32::MAX;
        let is_alike = |(a, _): &(Moment, _), (b, _): &(Moment, _)| {
            a.trace.as_ref().zip(b.trace.as_ref()).is_some_and(|(a, b)| a.is_of_same_program(b))
        };
        for frames in frames.chunk_by(is_alike).rev() {
            let tried = Plan::with(&frames[frames.len() - 1].0, version, |plan| {
                for (moment, input) in frames.iter().rev() {
                    let found = plan.search(
                        moment,
                        *input,
                        Limits { frames: 1, until: Some(until), doubts },
                    )?;
                    match found.best {
                        Some((landed, fewer)) => (best, doubts) = (Some(landed), fewer),
                        None if found.refusal.reason != Reason::Busy => refusal = found.refusal,
                        None => {}
                    }
                    if doubts == 0 {
                        break;
                    }
                }
                Ok(())
            });
            refusal = tried.err().unwrap_or(refusal);
            if best.is_some() {
                break;
            }
        }
        best.map(|landed| self.gone_back(landed)).ok_or(refusal)
    }

    fn gone_back(&self, mut landed: Landed) -> Landed {
        let frames = self.session().frames().saturating_sub(landed.moment.session.frames());
        landed.changes.frames_back = Some(frames);
        landed
    }

    /// Goes to just before the last error, or to just before the last edit was used, and plays on from
    /// there with the newest build. Gives how many frames back that is; none if there is no such place.
    pub fn go_back(&mut self) -> Option<Result<u64, Refusal>> {
        let moment = match (self.destination.as_ref()?, self.newest()) {
            (destination, Some(newest)) => match self.land_at(destination, &newest) {
                Ok(landed) => landed.moment,
                Err(refusal) => return Some(Err(refusal)),
            },
            (Destination::Error(moment), None) => (**moment).clone(),
            (Destination::Crash(approach), None) => approach.run_up()?.clone(),
            (Destination::Edit { .. }, None) => return None,
        };
        let frames = self.session().frames().saturating_sub(moment.session.frames());
        self.run_from(moment);
        Some(Ok(frames))
    }

    /// After rewinding, which may have gone back to an older build. If the newest cannot be put in,
    /// that plays on.
    pub fn catch_up(&mut self) -> Result<(), Refusal> {
        if self.version().zip(self.newest()).is_none_or(|(own, newest)| Arc::ptr_eq(own, &newest)) {
            return Ok(());
        }
        let outcome = self.put_in(true)?;
        self.conclude(Ok(outcome));
        Ok(())
    }
}

/// For the frame in which the program begins, the moment at which it does.
pub(super) fn once_loaded((moment, input): (Moment, Input)) -> (Moment, Input) {
    let is_loaded =
        |moment: &Moment| moment.trace.as_ref().is_some_and(|trace| trace.basic.is_some());
    let mut later = moment.clone();
    later.session.hold(input);
    while !is_loaded(&later) {
        if later.advance() == Event::FrameEnd {
            return (moment, input);
        }
    }
    (later, input)
}

/// Where to go back to, for the program to use the edits afresh.
fn destination(plan: &Plan, moment: &Moment) -> Option<Destination> {
    let now: Tick = moment.now();
    let passed = time_before(plan.edits.iter().filter(|edit| edit.usage.is_passed(now)));
    let time = passed.or(time_before(plan.edits.iter()))?;
    Some(Destination::Edit { time, is_passed: passed.is_some() })
}
