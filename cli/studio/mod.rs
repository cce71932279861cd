//! Playing a program at real speed, with everything that a person can do to it meanwhile.

mod film;
mod inspection;
mod keys;
mod moments;
mod pausing;
mod saves;
mod stage;
mod summary;
mod view;

use std::path::{Path, PathBuf};
use std::time::Instant;

use tsdev_emulator::Input;
use tsdev_live::debug::Stop;
use tsdev_live::{Ending, News, Typist, WayBack};
use tsdev_model::{Diagnostic, Model};

use crate::arguments::{MessageFormat, RunOptions};
use crate::console::{CommandResult, Console, CrashReport, Failure, Place, WatchEvent};
use crate::player::Game;
use film::Film;
#[cfg(window)]
pub use inspection::{Body, Inspection, SourceLine};
use moments::Kept;
pub use saves::Saves;
pub use stage::Stage;
pub use view::Banner;
#[cfg(window)]
pub use view::{Command, Controls, Notice, Overlay, Tone, View};
#[cfg(not(window))]
use view::{Controls, Notice, Overlay, Tone};

/// Frames gone back for each one shown.
const REWIND_SPEED: usize = 2;

pub struct Studio<'a> {
    options: &'a RunOptions,
    build_folder: PathBuf,
    console: Console,
    stage: Stage,
    /// None until a build has succeeded.
    game: Option<Game>,
    /// Present under `watch`.
    saves: Option<Saves<'a>>,
    kept: Option<Kept>,
    is_rewinding: bool,
    typist: Typist,
    /// Present while an editor wants to hear of each stop.
    stops: Option<Vec<Stop>>,
    /// The picture is that of the place at which the program has stopped.
    has_still_picture: bool,
    film: Option<Film>,
    overlay: Overlay,
    /// Since the studio opened, whatever has been restarted or rewound.
    frames: u64,
}

/// Plays until the window is closed, and gives the game as it then is.
pub fn play(
    game: Game,
    stage: Stage,
    options: &RunOptions,
    build_folder: &Path,
    console: Console,
) -> Game {
    let mut studio = Studio::new(stage, options, build_folder, console);
    studio.play(game);
    studio.run().expect("only a watch can be without a game")
}

impl<'a> Studio<'a> {
    pub fn new(
        stage: Stage,
        options: &'a RunOptions,
        build_folder: &Path,
        console: Console,
    ) -> Studio<'a> {
        Studio {
            options,
            build_folder: build_folder.to_owned(),
            console,
            stage,
            game: None,
            saves: None,
            kept: None,
            is_rewinding: false,
            typist: Typist::default(),
            stops: None,
            has_still_picture: false,
            film: None,
            overlay: Overlay::default(),
            frames: 0,
        }
    }

    pub fn play(&mut self, game: Game) {
        self.game = Some(game);
    }

    pub fn game(&self) -> Option<&Game> {
        self.game.as_ref()
    }

    pub fn run(mut self) -> Option<Game> {
        while let Some(due) = self.turn() {
            // A save brings the next frame forward, and not those after it.
            match &mut self.saves {
                Some(saves) => saves.watcher.wait_until(due),
                None => std::thread::sleep(due.saturating_duration_since(Instant::now())),
            }
        }
        self.close()
    }

    /// Does all that one frame needs, and says when the next is due. None when it is time to close.
    pub fn turn(&mut self) -> Option<Instant> {
        let is_over = self.options.frames.is_some_and(|limit| self.frames >= limit);
        if is_over || (!self.stage.is_seen() && self.console.is_unread()) {
            return None;
        }
        let is_paused = self.is_paused();
        let Controls { input, commands, is_rewinding, is_hurrying } =
            self.stage.controls(self.game.as_ref().map(Game::session), is_paused)?;
        for command in commands {
            self.obey(command);
        }
        self.take_save();
        self.rewind(is_rewinding);
        if !is_rewinding {
            self.run_frame(input);
            while (is_hurrying || self.typist.is_busy() || self.is_stepping_unseen())
                && !self.is_paused()
                && self.stage.has_time_to_spare()
            {
                self.run_frame(input);
            }
        }
        self.show(is_hurrying);
        self.announce_save();
        if let Some(game) = self.game.as_mut().filter(|game| game.workbench.is_stopped()) {
            game.workbench.idle();
        }
        Some(self.stage.schedule())
    }

    pub fn close(mut self) -> Option<Game> {
        self.end_film();
        self.game
    }

    fn model(&self) -> &'static Model {
        self.game.as_ref().map_or(Model::DEFAULT, |game| game.session().machine.model())
    }

    fn run_frame(&mut self, held: Input) {
        // Since the last frame, the machine may have been taken back.
        self.keep_work();
        let mut input = held;
        if !self.is_paused() {
            input = held.with(self.typist.next_frame(self.model().keyboard));
            self.has_still_picture = false;
        }
        // `--frames` waits for a person to go on, and for nothing else.
        if !self.is_paused() || !self.stage.is_seen() || self.has_crashed() {
            self.frames += 1;
        }
        let Some(game) = &mut self.game else { return };
        if self.stage.is_seen() {
            let machine = &mut game.workbench.session_mut().machine;
            machine.enable_picture();
            machine.enable_sound();
        }
        let all_news = game.workbench.run_frame(input);
        game.note_caveats(self.console);
        self.keep_work();
        for news in all_news {
            self.take_news(news);
        }
    }

    fn keep_work(&mut self) {
        let outcome = self.game.as_mut().map_or(Ok(()), Game::keep_work);
        self.report_failure(outcome);
    }

    fn take_news(&mut self, news: News) {
        match news {
            News::Ended(ending) => self.ended(ending),
            News::Reloaded(changes) => self.conclude_save(Ok(changes)),
            News::Restarted(refusal) => self.conclude_save(Err(refusal)),
            News::NotStarted(error) => {
                self.report_failure(Err(Diagnostic::error(error.to_string()).into()))
            }
            News::Stopped(stop) => self.stopped(stop),
            News::Logged(message) => self.console.note(message),
        }
    }

    /// Such as "2.5 s back".
    fn time_back(&self, frames: u64) -> String {
        format!("{:.1} s back", frames as f64 / self.model().timing.frames_per_second())
    }

    fn rewind(&mut self, is_held: bool) {
        let was_held = std::mem::replace(&mut self.is_rewinding, is_held);
        let Some(game) = &mut self.game else { return };
        if is_held {
            for _ in 0..REWIND_SPEED {
                game.workbench.step_back();
            }
        } else if was_held {
            self.catch_up();
        }
    }

    /// After going back, which may have been into an older build.
    fn catch_up(&mut self) {
        if let Some(Err(refusal)) = self.game.as_mut().map(|game| game.workbench.catch_up()) {
            let text = format!("this is an older build, since {}; F5 restarts", refusal.reason);
            self.say(Tone::Caution, text);
        }
    }

    fn show(&mut self, is_hurrying: bool) {
        if self.game.as_ref().is_some_and(|game| game.workbench.ending().is_none()) {
            self.overlay.report = None;
        }
        self.overlay.badge = match &self.game {
            Some(game) if self.is_rewinding => {
                let seconds = game.workbench.frames_kept() as f64 / self.stage.frames_per_second();
                Some(format!("REWIND  {seconds:.0} s left"))
            }
            _ if self.is_paused() => Some("PAUSED  F3 plays, arrows step".to_owned()),
            _ if is_hurrying => Some("FULL SPEED".to_owned()),
            _ => self.film.as_ref().map(|_| "RECORDING  F10 stops".to_owned()),
        };
        self.overlay.notice.take_if(|notice| notice.has_expired());
        self.draw_still_picture();
        self.inspect();
        self.add_to_film();
        let is_loading = self.game.as_ref().is_some_and(|game| game.session().is_loading());
        let is_audible = !self.is_paused() && !self.is_rewinding && !is_hurrying && !is_loading;
        let machine = self.game.as_mut().map(|game| &mut game.workbench.session_mut().machine);
        self.stage.show(machine, &self.overlay, is_audible);
    }

    fn event(&self, event: WatchEvent) {
        if self.console.format == MessageFormat::Json && self.saves.is_some() {
            self.console.print(serde_json::json!(event));
        }
    }

    /// Says something in the terminal, and briefly over the picture.
    fn say(&mut self, tone: Tone, text: String) {
        self.console.note(&text);
        self.overlay.notice = Some(Notice::new(tone, text));
    }

    fn report_failure(&mut self, outcome: CommandResult) {
        if let Err(Failure::Error(error)) = outcome {
            self.console.diagnostic(&error, &Default::default());
            self.overlay.notice = Some(Notice::new(Tone::Bad, error.message));
        }
    }

    fn ended(&mut self, ending: Ending) {
        let Some(game) = &mut self.game else { return };
        let event = match ending.crash() {
            Some(crash) => WatchEvent::Crashed(CrashReport::of(crash, game.locator())),
            None => WatchEvent::Report {
                place: Place::of(ending.locate(game.locator()), game.sources()),
                report: ending.report(),
                screen: game.session().screen(),
                fault: ending.report().is_none().then(|| ending.explain(game.locator()).message),
            },
        };
        game.note_early_return(self.console);
        self.overlay.report = game.announce(&ending, self.console);
        if self.saves.is_some()
            && game.workbench.way_back() == Some(WayBack::Error)
            && let Some(banner) = &mut self.overlay.report
        {
            let what = if ending.crash().is_some() { "the crash" } else { "this statement" };
            banner.footer.push(format!("save a fix, then F6 goes on from just before {what}"));
        }
        self.event(event);
    }
}
