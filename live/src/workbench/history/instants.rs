//! Going back to any instant, and not just to the start of a frame.

use std::sync::Arc;

use tsdev_emulator::Input;

use super::{History, Stretch, frames, without_picture};
use crate::debug::reverse::Leg;
use crate::trace::Moment;
use crate::{Event, Instant, Interest, Version};

/// A step back replays at most this many frames, and not a whole stretch.
const WAYPOINT_FRAMES: usize = 6;
/// So many of the latest stretches have waypoints.
const STRETCHES_WITH_WAYPOINTS: usize = 2;

impl Stretch {
    /// Keeps `moment`, at which a frame starts, if a waypoint is due there.
    pub(super) fn mark_waypoint(&mut self, frame: usize, moment: &Moment) {
        if frame >= self.waypoints.last().map_or(0, |(last, _)| *last) + WAYPOINT_FRAMES {
            self.waypoints.push((frame, without_picture(moment)));
        }
    }

    /// Each moment that it can be replayed from, with the inputs from there. The latest is first.
    fn starts(&self) -> impl Iterator<Item = (&Moment, &[Input])> {
        let waypoints =
            self.waypoints.iter().rev().map(|(frame, moment)| (moment, &self.inputs[*frame..]));
        waypoints.chain([(&self.start, &self.inputs[..])])
    }
}

impl History {
    pub(super) fn drop_old_waypoints(&mut self) {
        for stretch in self.stretches.iter_mut().rev().skip(STRETCHES_WITH_WAYPOINTS) {
            stretch.waypoints = Vec::new();
        }
    }

    /// Makes one waypoint that is missing, as they are from a stretch that has been gone back to.
    pub fn add_waypoint(&mut self) {
        let latest = |stretch: &Stretch| stretch.waypoints.last().map_or(0, |(frame, _)| *frame);
        let is_short = |index: &usize| {
            latest(&self.stretches[*index]) + WAYPOINT_FRAMES < self.stretches[*index].inputs.len()
        };
        let Some(index) = self.this_run().take(STRETCHES_WITH_WAYPOINTS).find(is_short) else {
            return;
        };
        let stretch = &mut self.stretches[index];
        let Some((start, inputs)) = stretch.starts().next() else { return };
        let mut moment = start.clone();
        inputs[..WAYPOINT_FRAMES].iter().for_each(|input| moment.replay_frame(*input));
        stretch.mark_waypoint(latest(stretch) + WAYPOINT_FRAMES, &moment);
    }

    /// The indices of the stretches that lead to the present, the latest first.
    fn this_run(&self) -> impl Iterator<Item = usize> {
        let first = self.stretches.iter().rposition(|stretch| stretch.is_first).unwrap_or(0);
        let end = if self.is_new_run { 0 } else { self.stretches.len() };
        (first.max(self.old)..end).rev()
    }

    fn starts(&self) -> impl Iterator<Item = (&Moment, &[Input])> {
        self.this_run().flat_map(|index| self.stretches[index].starts())
    }

    /// All that is kept of the time before `until`, the latest first. A moment that has no trace is
    /// of `source`.
    pub fn legs<'a>(
        &'a self,
        mut until: Instant,
        source: Option<&'a Arc<Version>>,
    ) -> Vec<Leg<'a>> {
        let mut legs = Vec::new();
        for (moment, inputs) in self.starts() {
            if moment.session.instant() < until {
                let version = moment.trace.as_ref().map(|trace| &trace.version).or(source);
                legs.push(Leg { start: &moment.session, version, inputs, until });
                until = moment.session.instant();
            }
        }
        legs
    }

    /// The starts of the last two frames that are sound, and then of others that are ever further back.
    pub fn ever_earlier(&self, is_sound: impl Fn(&Moment) -> bool) -> Vec<(Moment, Input)> {
        let mut starts =
            self.starts().filter(|(moment, inputs)| !inputs.is_empty() && is_sound(moment));
        let Some((latest, inputs)) = starts.next() else { return Vec::new() };
        let mut moments: Vec<(Moment, Input)> = frames(latest.clone(), inputs)
            .take_while(&is_sound)
            .zip(inputs.iter().copied())
            .collect();
        moments.drain(..moments.len().saturating_sub(2));
        moments.reverse();
        let earlier: Vec<_> = [(latest, inputs)].into_iter().chain(starts).collect();
        let picked = (1usize..)
            .zip(&earlier)
            .filter(|(count, _)| count.is_power_of_two() || *count == earlier.len());
        moments.extend(picked.map(|(_, (moment, inputs))| ((*moment).clone(), inputs[0])));
        moments
    }

    /// Takes off all that is after `target`, and gives the moment then.
    pub fn go_to(&mut self, target: Instant) -> Option<Moment> {
        let is_before = |moment: &Moment| moment.session.instant() <= target;
        let index = self.this_run().find(|index| is_before(&self.stretches[*index].start))?;
        for stretch in self.stretches.range(index..) {
            let held = (stretch.start.session.frames()..).zip(stretch.inputs.iter().copied());
            self.undone.extend(held.filter(|(_, input)| *input != Input::default()));
        }
        self.stretches.truncate(index + 1);
        self.replayed.clear();
        self.is_broken = false;
        self.is_mid_frame = false;

        let stretch = &mut self.stretches[index];
        stretch.waypoints.retain(|(_, moment)| is_before(moment));
        let (mut frame, mut moment) =
            stretch.waypoints.last().cloned().unwrap_or_else(|| (0, stretch.start.clone()));
        let two_frames = 2 * u64::from(moment.session.machine.model().timing.frame());
        while moment.session.instant() < target
            && let Some(input) = stretch.inputs.get(frame).copied()
        {
            stretch.mark_waypoint(frame, &moment);
            frame += 1;
            let is_near = target.t_states - moment.session.instant().t_states < two_frames;
            let interest = if is_near || moment.session.is_loading() {
                Interest::STEPS
            } else {
                Interest::NONE
            };
            moment.run_until(input, &interest, |event, session| {
                self.is_mid_frame = *event != Event::FrameEnd;
                session.instant() >= target
            });
        }
        stretch.inputs.truncate(frame);
        stretch.end = moment.now();
        Some(moment)
    }
}
