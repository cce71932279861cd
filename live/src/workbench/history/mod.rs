//! The past of a run.
//!
//! A session is deterministic, so the past is kept as a copy every second and the input of each frame
//! since. The last minute is kept whole. So is any earlier second in which some part of the program
//! was last used, since an edit to that part can be gone back to.

mod instants;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tsdev_emulator::Input;

use crate::trace::{Moment, StatementStart, Tick};
use crate::{Ending, Event, Interest, Session};

const STRETCH_FRAMES: usize = 60;
/// A minute, at the highest frame rate.
const RECENT_FRAMES: usize = 61 * 60;
/// Bytes, with room left for the frames of one stretch while it is being rewound.
const BUDGET: usize = 56_000_000;

#[derive(Clone)]
struct Stretch {
    start: Moment,
    inputs: Vec<Input>,
    /// When its last frame ended.
    end: Tick,
    /// It is where the stretch before it leads.
    follows_on: bool,
    /// The stretches before it are of another run.
    is_first: bool,
    /// The starts of some of its frames, by their index, while it is one of the latest.
    waypoints: Vec<(usize, Moment)>,
    size: usize,
}

#[derive(Clone, Default)]
pub struct History {
    stretches: VecDeque<Stretch>,
    /// How many of them are from before the last minute.
    old: usize,
    /// While going back, the start of each frame of the last stretch.
    replayed: Vec<Moment>,
    /// The session has been changed other than by running, so no replay leads to it.
    is_broken: bool,
    /// It has been restarted, or sent back.
    is_new_run: bool,
    /// The last frame has been stopped part of the way through.
    is_mid_frame: bool,
    /// What was held in frames that a debugger has gone back over, so that they can happen again.
    undone: BTreeMap<u64, Input>,
    /// Nobody can go back, so it keeps only the way to the start of the running statement.
    pub is_brief: bool,
}

/// The start of each frame.
fn frames(mut moment: Moment, inputs: &[Input]) -> impl Iterator<Item = Moment> {
    inputs.iter().map(move |input| {
        let before = moment.clone();
        moment.replay_frame(*input);
        before
    })
}

fn without_picture(moment: &Moment) -> Moment {
    let mut copy = moment.clone();
    copy.session.machine.disable_picture();
    copy
}

impl History {
    /// What is to be down for the next run, if the player holds `held`. A frame has one input.
    pub fn input(&mut self, moment: &Moment, held: Input) -> Input {
        if self.is_mid_frame
            && let Some(input) = self.stretches.back().and_then(|last| last.inputs.last())
        {
            return *input;
        } else if held != Input::default() {
            self.undone.clear();
        }
        self.undone.remove(&moment.session.frames()).unwrap_or(held)
    }

    /// As [`Moment::run_until`] with an [input](History::input), and keeps what it takes to run that again.
    pub fn run_until(
        &mut self,
        moment: &mut Moment,
        input: Input,
        interest: &Interest,
        mut stops: impl FnMut(&Event, &Session) -> bool,
    ) -> Option<Ending> {
        self.begin_frame(moment, input);
        let ending = moment.run_until(input, interest, |event, session| {
            self.is_mid_frame = *event != Event::FrameEnd;
            stops(event, session)
        });
        if let Some(last) = self.stretches.back_mut() {
            last.end = moment.now();
        }
        ending
    }

    /// Keeps the frames from `moment` to `later`, which a copy has run with `input` held.
    pub fn skip(&mut self, moment: &Moment, input: Input, later: &Moment) {
        if later.session.instant() <= moment.session.instant() {
            return;
        }
        self.begin_frame(moment, input);
        if let Some(last) = self.stretches.back_mut() {
            last.inputs.extend((moment.session.frames()..later.session.frames()).map(|_| input));
            last.end = later.now();
        }
    }

    /// Does nothing for the rest of a frame that has begun.
    fn begin_frame(&mut self, moment: &Moment, input: Input) {
        self.replayed.clear();
        let follows_on = !std::mem::take(&mut self.is_broken);
        if follows_on && self.is_mid_frame {
            return;
        }
        if !follows_on
            || self.stretches.back().is_none_or(|last| last.inputs.len() >= STRETCH_FRAMES)
        {
            let start = without_picture(moment);
            let size = start.size_beside(self.stretches.back().map(|last| &last.start));
            self.stretches.push_back(Stretch {
                start,
                inputs: Vec::new(),
                end: moment.now(),
                follows_on,
                is_first: std::mem::take(&mut self.is_new_run),
                waypoints: Vec::new(),
                size,
            });
            self.trim(moment);
        }
        if let Some(last) = self.stretches.back_mut() {
            if !self.is_brief {
                last.mark_waypoint(last.inputs.len(), moment);
            }
            last.inputs.push(input);
        }
    }

    /// Call this when the session has been changed, as by a reload.
    pub fn note_change(&mut self) {
        self.is_broken = true;
    }

    /// Call this when it has been replaced by one that the past does not lead to.
    pub fn note_new_run(&mut self) {
        self.is_broken = true;
        self.is_new_run = true;
        self.is_mid_frame = false;
        self.undone.clear();
    }

    /// How many frames it can be rewound.
    pub fn frames(&self) -> usize {
        self.stretches.range(self.old..).map(|stretch| stretch.inputs.len()).sum()
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        self.stretches
            .iter()
            .map(|stretch| stretch.size + stretch.inputs.len() * size_of::<Input>())
            .sum()
    }

    /// The latest stretch that has `time`. An earlier one may have it too, in a run that was given up.
    fn index_at(&self, time: Tick) -> Option<usize> {
        self.stretches
            .iter()
            .rposition(|stretch| (stretch.start.now()..=stretch.end).contains(&time))
    }

    fn trim(&mut self, present: &Moment) {
        self.drop_old_waypoints();
        let recent_frames = if self.is_brief { 0 } else { RECENT_FRAMES };
        while self.old + 1 < self.stretches.len()
            && self.frames() - self.stretches[self.old].inputs.len() >= recent_frames
        {
            self.old += 1;
        }
        if self.old > 0 {
            let uses = if self.is_brief { Vec::new() } else { present.times_of_last_use() };
            let times = uses.into_iter().chain([present.last_start.time]);
            let mut unclaimed: BTreeSet<Tick> =
                times.flat_map(|time| [time.with_run_up(), time]).collect();
            for index in (0..self.stretches.len()).rev() {
                let span = self.stretches[index].start.now()..=self.stretches[index].end;
                let claimed = unclaimed.extract_if(span, |_| true).count();
                if claimed == 0 && index < self.old {
                    self.remove(index);
                }
            }
        }
        while self.size() > BUDGET && self.stretches.len() > 1 {
            // Joining two loses nothing, but makes the later slower to get to.
            let joined = |index: &usize| {
                self.stretches[index - 1].inputs.len() + self.stretches[*index].inputs.len()
            };
            match (1..self.old).filter(|index| self.stretches[*index].follows_on).min_by_key(joined)
            {
                Some(index) => {
                    let next_follows_on =
                        self.stretches.get(index + 1).is_some_and(|next| next.follows_on);
                    let (inputs, end) =
                        (self.stretches[index].inputs.clone(), self.stretches[index].end);
                    self.remove(index);
                    self.stretches[index].follows_on = next_follows_on;
                    self.stretches[index - 1].inputs.extend(inputs);
                    self.stretches[index - 1].end = end;
                }
                None => self.remove(0),
            }
        }
    }

    /// Not for the last.
    fn remove(&mut self, index: usize) {
        self.stretches.remove(index);
        if index < self.old {
            self.old -= 1;
        }
        let before = index.checked_sub(1).map(|before| &self.stretches[before].start);
        self.stretches[index].size = self.stretches[index].start.size_beside(before);
        self.stretches[index].follows_on = false;
    }

    /// The start of each frame in the second up to `time`, with its input. The latest is last.
    pub fn frames_before(&self, time: Tick) -> Vec<(Moment, Input)> {
        let Some(last) = self.index_at(time) else { return Vec::new() };
        let first = self.index_at(time.with_run_up()).filter(|first| *first < last);
        let mut frames = Vec::new();
        for stretch in first.into_iter().chain([last]).map(|index| &self.stretches[index]) {
            let mut moment = stretch.start.clone();
            frames.retain(|(earlier, _): &(Moment, Input)| earlier.now() < moment.now());
            for input in &stretch.inputs {
                if moment.now() > time {
                    break;
                } else if moment.now() >= time.with_run_up() {
                    frames.push((moment.clone(), *input));
                }
                moment.replay_frame(*input);
            }
        }
        frames
    }

    /// The moment at which a statement was about to run.
    pub fn statement(&self, start: StatementStart) -> Option<Moment> {
        let is_it = |moment: &Moment| moment.is_at_statement() && moment.last_start == start;
        self.frames_before(start.time).into_iter().rev().take(2).find_map(|(mut moment, input)| {
            moment.session.hold(input);
            while !is_it(&moment) {
                if moment.advance() == Event::FrameEnd {
                    return None;
                }
            }
            Some(moment)
        })
    }

    /// Takes off the last frame, and gives the moment before it.
    pub fn step_back(&mut self) -> Option<Moment> {
        if self.stretches.len() > self.old + 1 {
            self.stretches.pop_back_if(|last| last.inputs.is_empty());
        }
        if self.replayed.is_empty() {
            let earlier = self.stretches.len().checked_sub(2).map(|index| &self.stretches[index]);
            let last = self.stretches.back()?;
            // A picture is whole only after a frame, so the first comes from the stretch before.
            let mut start = last.start.clone();
            if let Some(earlier) = earlier.filter(|_| last.follows_on) {
                start = earlier.start.clone();
                for (index, input) in earlier.inputs.iter().enumerate() {
                    if index + 2 >= earlier.inputs.len() {
                        start.session.machine.enable_picture();
                    }
                    start.replay_frame(*input);
                }
            }
            start.session.machine.enable_picture();
            self.replayed = frames(start, &last.inputs).collect();
        }
        let (moment, last) = self.replayed.pop().zip(self.stretches.back_mut())?;
        last.inputs.pop();
        last.end = moment.now();
        last.waypoints.retain(|(frame, _)| *frame <= last.inputs.len());
        self.is_broken = false;
        self.is_new_run = false;
        self.is_mid_frame = false;
        self.undone.clear();
        Some(moment)
    }
}
