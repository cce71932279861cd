//! A program that is being worked on: it runs, takes new builds, restarts and goes back in time.

mod debugging;
mod history;
mod launcher;
mod recovery;
mod saves;

use std::sync::Arc;

use tsdev_emulator::Input;

use crate::debug::{Debugger, Stop};
use crate::reload::{Changes, Refusal};
use crate::saved::SavedMoment;
use crate::trace::{Moment, Tick};
use crate::{Ending, Event, Session, StartError, Version};
use history::History;
pub use launcher::Launcher;
use recovery::Approach;

/// What a save does to the running program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Keep,
    /// As `Keep`, and goes back to an edit that the program has passed.
    Again,
    Restart,
}

#[derive(Clone, Debug)]
pub enum News {
    Ended(Ending),
    Reloaded(Changes),
    Restarted(Refusal),
    /// A restart has failed, so the old program plays on.
    NotStarted(StartError),
    Stopped(Stop),
    /// By a breakpoint.
    Logged(String),
}

/// Where [`Workbench::go_back`] would go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayBack {
    Error,
    Edit,
}

#[derive(Clone)]
enum Destination {
    /// Just before the statement that failed.
    Error(Box<Moment>),
    Crash(Approach),
    /// When an edited part was last used, and whether the program had passed it.
    Edit {
        time: Tick,
        is_passed: bool,
    },
}

impl Destination {
    fn is_error(&self) -> bool {
        matches!(self, Destination::Error(_) | Destination::Crash(_))
    }
}

/// Present when builds are put in.
#[derive(Clone)]
struct Builds {
    launcher: Launcher,
    policy: Policy,
    newest: Arc<Version>,
    /// Present while the newest waits for a point to land at.
    waiting: Option<saves::Waiting>,
}

#[derive(Clone)]
pub struct Workbench {
    moment: Moment,
    /// Where it restarts from, if it takes no builds.
    beginning: Option<Session>,
    /// And what that was built from.
    source: Option<Arc<Version>>,
    builds: Option<Builds>,
    debugger: Debugger,
    /// How it has ended, unless it has since been run again or taken back.
    ending: Option<Ending>,
    history: History,
    destination: Option<Destination>,
    /// What was down in the last frame.
    held: Input,
}

impl Workbench {
    /// For a program that is not going to change.
    pub fn playing(session: Session, source: Option<Arc<Version>>) -> Workbench {
        let beginning = Some(session.clone());
        Workbench { beginning, source, ..Workbench::new(Moment::new(session, None)) }
    }

    /// Starts the first of a series of builds.
    pub fn watching(
        launcher: Launcher,
        policy: Policy,
        version: Arc<Version>,
    ) -> Result<Workbench, StartError> {
        let builds = Builds { launcher, policy, newest: version, waiting: None };
        let first = Workbench::new(builds.start()?);
        Ok(Workbench { builds: Some(builds), ..first })
    }

    fn new(moment: Moment) -> Workbench {
        let mut debugger = Debugger::default();
        debugger.start_afresh(&moment.session);
        Workbench {
            moment,
            beginning: None,
            source: None,
            debugger,
            ending: None,
            builds: None,
            history: History::default(),
            destination: None,
            held: Input::default(),
        }
    }

    /// For a run that has no keys to go back with. It then keeps only what its policy needs.
    pub fn give_up_going_back(&mut self) {
        self.history.is_brief = self.builds.as_ref().is_none_or(|it| it.policy != Policy::Again);
    }

    pub fn session(&self) -> &Session {
        &self.moment.session
    }

    /// For its picture and its sound. Any other change would be missing from its history.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.moment.session
    }

    /// The build that is in memory, if builds are put in.
    pub fn version(&self) -> Option<&Arc<Version>> {
        self.moment.trace.as_ref().map(|trace| &trace.version)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Runs up to frame `frames` or an ending, at full speed. It keeps no past, and heeds no breakpoint.
    pub fn hurry_to(&mut self, frames: u64) {
        self.history.note_new_run();
        self.ending = self.moment.session.run(frames);
    }

    /// For the starts to come, as when the machine has changed.
    pub fn set_launcher(&mut self, launcher: Launcher) {
        if let Some(builds) = &mut self.builds {
            builds.launcher = launcher;
        }
    }

    /// Runs the rest of the frame with `held` down, unless the debugger stops it or has stopped it.
    pub fn run_frame(&mut self, held: Input) -> Vec<News> {
        self.run_until(held, |_, _| false)
    }

    /// Runs the rest of the frame, or up to an event at which `stops`.
    pub fn run_until(
        &mut self,
        held: Input,
        mut stops: impl FnMut(&Event, &Session) -> bool,
    ) -> Vec<News> {
        let mut news = std::mem::take(&mut self.debugger.news);
        if self.is_stopped() {
            return news;
        }
        self.held = self.history.input(&self.moment, held);
        let (had_ended, source) = (self.moment.has_ended, self.source().cloned());
        let interest = self.debugger.prepare(&mut self.moment.session, source.as_ref());
        let stops = |event: &Event, session: &Session| {
            self.debugger.observe(event, session) | stops(event, session)
        };
        if let Some(ending) = self.history.run_until(&mut self.moment, self.held, &interest, stops)
        {
            self.destination = self.way_back_from(&ending).or(self.destination.take());
            self.ending = Some(ending.clone());
            news.push(News::Ended(ending));
        } else if had_ended && !self.moment.has_ended {
            // The user has run it again from the prompt.
            self.destination.take_if(|it| it.is_error());
            self.ending = None;
        }
        news.append(&mut self.debugger.news);
        news.extend(self.try_again());
        news
    }

    fn way_back_from(&self, ending: &Ending) -> Option<Destination> {
        match ending.crash() {
            Some(crash) => Approach::to(crash, self).map(Destination::Crash),
            None if ending.is_error() && ending.line > 0 => {
                Some(Destination::Error(Box::new(self.history.statement(self.moment.last_start)?)))
            }
            None => None,
        }
    }

    /// Starts the newest build from its beginning.
    pub fn restart(&mut self) -> Result<(), StartError> {
        let moment = match (&self.builds, &self.beginning) {
            (Some(builds), _) => builds.start()?,
            (None, beginning) => {
                Moment::new(beginning.clone().unwrap_or_else(|| self.session().clone()), None)
            }
        };
        self.run_from(moment);
        Ok(())
    }

    /// The present, or the next point that can be stored.
    pub fn save_moment(&self) -> Result<SavedMoment, String> {
        SavedMoment::of(&self.moment, || self.history.statement(self.moment.last_start))
    }

    /// Plays on from a saved moment, whose build was `version` if that is known, on a machine that `launcher` has.
    /// [`Workbench::catch_up`] then puts the newest build in.
    pub fn open_moment(
        &mut self,
        saved: &SavedMoment,
        version: Option<Arc<Version>>,
        launcher: &Launcher,
    ) -> Result<(), String> {
        let mut moment = saved.open(launcher.booted.clone(), version)?;
        moment.session = launcher.furnish(moment.session);
        self.ending = None;
        self.run_from(moment);
        Ok(())
    }

    /// Plays on from a moment that the present's past does not lead to.
    fn run_from(&mut self, moment: Moment) {
        self.take_back_to(moment);
        self.history.note_new_run();
        self.debugger.start_afresh(&self.moment.session);
        self.debugger.resume(None);
    }

    fn take_back_to(&mut self, moment: Moment) {
        self.moment = moment;
        self.ending
            .take_if(|it| !self.moment.has_ended || it.t_states > self.moment.session.t_states());
        self.destination = None;
        if let Some(builds) = &mut self.builds {
            builds.waiting = None;
        }
    }

    pub fn way_back(&self) -> Option<WayBack> {
        Some(match self.destination.as_ref()? {
            Destination::Error(_) | Destination::Crash(_) => WayBack::Error,
            Destination::Edit { .. } => WayBack::Edit,
        })
    }

    /// How many frames it can be rewound.
    pub fn frames_kept(&self) -> usize {
        self.history.frames()
    }

    /// Goes back a frame, into whichever build was running then. Says whether it could.
    pub fn step_back(&mut self) -> bool {
        let Some(moment) = self.history.step_back() else { return false };
        let has_crashed = self.ending.as_ref().is_some_and(|ending| ending.report().is_none());
        self.take_back_to(moment);
        self.debugger.trail.clear();
        self.debugger.look_again(&self.moment.session);
        if has_crashed {
            self.debugger.resume(None);
        }
        true
    }
}

impl Builds {
    fn start(&self) -> Result<Moment, StartError> {
        Ok(Moment::new(self.launcher.start(&self.newest.build)?, Some(self.newest.clone())))
    }
}
