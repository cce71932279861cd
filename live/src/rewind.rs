//! Running backwards.
//!
//! A session is deterministic, so the past is kept as a copy every half second and the input of
//! each frame since. Going back replays one such stretch, and then hands its frames out last first.

use std::collections::VecDeque;

use tsdev_emulator::Input;

use crate::{Session, Tracker};

const STRETCH_FRAMES: usize = 30;
/// A minute at 60 frames a second takes 120. The rest are for the short ones that reloads leave.
const STRETCH_LIMIT: usize = 170;

pub type Moment = (Session, Tracker);

struct Stretch {
    start: Moment,
    inputs: Vec<Input>,
}

#[derive(Default)]
pub struct History {
    stretches: VecDeque<Stretch>,
    /// While going back, the start of each frame of the last stretch.
    replayed: Vec<Moment>,
    /// The session has been changed other than by running, so no replay leads to it.
    is_broken: bool,
}

impl History {
    /// Call this just before running a frame with `input`.
    pub fn record(&mut self, session: &Session, tracker: &Tracker, input: Input) {
        self.replayed.clear();
        let is_full = self.stretches.back().is_none_or(|last| last.inputs.len() >= STRETCH_FRAMES);
        if std::mem::take(&mut self.is_broken) || is_full {
            self.stretches.push_back(Stretch {
                start: (session.clone(), tracker.clone()),
                inputs: Vec::new(),
            });
            self.stretches.drain(..self.stretches.len().saturating_sub(STRETCH_LIMIT));
        }
        self.stretches.back_mut().into_iter().for_each(|last| last.inputs.push(input));
    }

    /// Call this after a reload or a restart.
    pub fn note_change(&mut self) {
        self.is_broken = true;
    }

    /// How many frames back it can go.
    pub fn frames(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.inputs.len()).sum()
    }

    /// Takes off the last frame, and gives the moment before it.
    pub fn step_back(&mut self) -> Option<Moment> {
        self.stretches.pop_back_if(|last| last.inputs.is_empty());
        let last = self.stretches.back_mut()?;
        last.inputs.pop();
        if self.replayed.is_empty() {
            let (mut session, mut tracker) = last.start.clone();
            self.replayed.push(last.start.clone());
            for input in &last.inputs {
                tracker.run_frame(&mut session, *input);
                if session.machine.is_heard() {
                    session.machine.take_sounds();
                }
                self.replayed.push((session.clone(), tracker.clone()));
            }
        }
        self.is_broken = false;
        self.replayed.pop()
    }
}
