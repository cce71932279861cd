//! Building each save, putting it into the running game, and saying what came of it.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use tsdev_live::{Changes, Policy, Refusal, Version, WayBack};
use tsdev_model::{Diagnostic, Diagnostics, Sources};

use super::summary::describe;
use super::view::{Banner, Tone, excerpt};
use super::{Kept, Studio};
use crate::console::{CommandResult, Failure, Message, Place, WatchEvent};
use crate::disk::WatchedDisk;
use crate::player::{Booted, Program};
use crate::project::{Built, Project};
use crate::watcher::Watcher;

pub struct Saves<'a> {
    pub(super) project: Project,
    pub(super) watcher: Watcher,
    policy: Policy,
    pub(super) booted: Option<Booted<'a>>,
    /// The save that is being put in, until the first frame after it has been shown.
    current: Option<Save>,
}

struct Save {
    files: String,
    saved: Instant,
    /// None while it waits for a point to land at.
    outcome: Option<Result<Changes, Refusal>>,
}

fn cannot_watch(error: notify::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot watch for saves: {error}"))
        .hint("`--poll` needs no help from the system")
}

impl<'a> Saves<'a> {
    pub fn new(project: Project, policy: Policy, polls: bool) -> CommandResult<Saves<'a>> {
        let watcher = Watcher::new(polls).map_err(cannot_watch)?;
        Ok(Saves { project, watcher, policy, booted: None, current: None })
    }
}

impl<'a> Studio<'a> {
    /// Makes the first build. Only a fault that no save can mend is an error.
    pub fn watch(&mut self, saves: Saves<'a>, from: Option<&Path>) -> CommandResult {
        self.kept = from.map(|path| Kept::read(path, &saves.project)).transpose()?;
        self.saves = Some(saves);
        self.rebuild(Instant::now())
    }

    /// The first error of the last build, if that failed.
    pub fn build_error(&self) -> Option<String> {
        self.overlay.build_error.as_ref().map(|error| format!("{}: {}", error.place, error.message))
    }

    pub(super) fn take_save(&mut self) {
        if let Some(path) = self.saves.as_mut().and_then(|saves| saves.watcher.take_slow_file()) {
            let text = format!("waiting for {} to be closed", path.display());
            self.say(Tone::Caution, text);
        }
        if let Some(saved) = self.saves.as_mut().and_then(|saves| saves.watcher.take_change())
            && let Err(Failure::Error(error)) = self.rebuild(saved)
        {
            self.build_failed(&[*error].into_iter().collect(), &Sources::default());
        }
    }

    /// A build that fails changes nothing.
    fn rebuild(&mut self, saved: Instant) -> CommandResult {
        let (Some(saves), disk) = (&mut self.saves, WatchedDisk::default()) else { return Ok(()) };
        let tsdev_project::BuildReport { build, diagnostics, sources, inputs, .. } =
            saves.project.build_from(&disk);
        if saves.watcher.is_overtaken(&disk.seen.borrow()) {
            return Ok(());
        }
        let files = saves.watcher.changed_among(&disk.seen.borrow());
        let contents = disk.files();
        saves.watcher.follow(disk.seen.into_inner()).map_err(cannot_watch)?;
        let Some(build) = build else {
            self.build_failed(&diagnostics, &sources);
            return Ok(());
        };
        self.console.diagnostics(&diagnostics, &sources);
        let version = Arc::new(Version::new(build.clone(), sources.clone()).with_files(contents));
        let built = Box::new(Built { build, sources, inputs });
        built.print_notes(self.console);
        let model = built.build.model;
        self.overlay.build_error = None;
        let booted = match saves.booted.take_if(|booted| std::ptr::eq(booted.model(), model)) {
            Some(booted) => booted,
            None => Booted::new(model, self.options, &self.build_folder, self.console)?,
        };
        let booted = saves.booted.insert(booted);
        let Some(game) = &mut self.game else {
            let game = self.game.insert(booted.watch(built, version, saves.policy)?);
            if !self.stage.is_seen() && self.stops.is_none() {
                game.workbench.give_up_going_back();
            }
            let started = WatchEvent::Started { model: model.name, firmware: booted.firmware };
            self.event(started);
            let keys =
                if self.stage.is_seen() { "F1 in the window lists its keys, and " } else { "" };
            if self.stops.is_none() {
                self.console.note(format!("watching for saves; {keys}Ctrl-C stops"));
            }
            return if self.kept.is_some() { self.return_to_moment() } else { Ok(()) };
        };
        if !std::ptr::eq(game.session().machine.model(), model) {
            game.workbench.set_launcher(booted.launcher.clone());
            game.firmware = booted.firmware;
        }
        saves.current = Some(Save { files, saved, outcome: None });
        let news = game.workbench.save(version);
        game.set_program(Program::Built(built), self.options);
        if let Some(news) = news {
            self.take_news(news);
        }
        Ok(())
    }

    /// The save has landed, or has restarted the program.
    pub(super) fn conclude_save(&mut self, outcome: Result<Changes, Refusal>) {
        self.has_still_picture = false;
        if let Some(saves) = &mut self.saves {
            let late =
                || Save { files: "the last save".to_owned(), saved: Instant::now(), outcome: None };
            saves.current.get_or_insert_with(late).outcome = Some(outcome);
        }
    }

    /// Called once a frame has been shown, so that the time is that from the save to its picture.
    pub(super) fn announce_save(&mut self) {
        let save =
            self.saves.as_mut().and_then(|saves| saves.current.take_if(|it| it.outcome.is_some()));
        let Some((Save { files, saved, outcome: Some(outcome) }, game)) =
            save.zip(self.game.as_ref())
        else {
            return;
        };
        let (milliseconds, sources) = (saved.elapsed().as_millis() as u64, game.sources());
        let way_back = game.workbench.way_back().filter(|_| self.stage.is_seen());
        let (tone, mut text, quoted) = match &outcome {
            Ok(changes) => {
                let what = describe(changes);
                self.event(WatchEvent::Reloaded {
                    changes: &what,
                    already_run: changes.already_run.map(|span| Place::of(Some(span), sources)),
                    renamed: &changes.renamed,
                    retuned: &changes.retuned,
                    frames_back: changes.frames_back,
                    files: &files,
                    milliseconds,
                });
                let back =
                    changes.frames_back.map(|frames| format!(" from {}", self.time_back(frames)));
                let mut text = format!(
                    "{files}: {what}; state kept{}, {milliseconds} ms",
                    back.unwrap_or_default()
                );
                if let Some(span) = changes.already_run {
                    let remedy = if self.stage.is_seen() { "F6" } else { "`--reload again`" };
                    text += &format!(
                        "; {} has already run, and {remedy} goes back to it",
                        sources.place(span)
                    );
                }
                (
                    if changes.already_run.is_some() { Tone::Caution } else { Tone::Good },
                    text,
                    changes.first_edit,
                )
            }
            Err(Refusal { reason, span }) => {
                let (place, reason) = (Place::of(*span, sources), reason.to_string());
                self.event(WatchEvent::Restarted {
                    place,
                    reason: &reason,
                    files: &files,
                    milliseconds,
                });
                let place =
                    span.map(|span| format!(" ({})", sources.place(span))).unwrap_or_default();
                (
                    Tone::Caution,
                    format!("{files}: restarted in {milliseconds} ms, since {reason}{place}"),
                    *span,
                )
            }
        };
        if outcome.is_err() && way_back == Some(WayBack::Error) {
            text += "; F6 goes on from the error";
        }
        let source = quoted.map(|span| excerpt(span, sources).0.trim().to_owned());
        self.say(tone, text);
        if let Some(notice) = &mut self.overlay.notice {
            notice.source = source.filter(|line| !line.is_empty());
        }
    }

    fn build_failed(&mut self, diagnostics: &Diagnostics, sources: &Sources) {
        self.console.diagnostics(diagnostics, sources);
        let listed =
            diagnostics.iter().map(|diagnostic| Message::of(diagnostic, sources)).collect();
        self.event(WatchEvent::BuildFailed { diagnostics: listed });
        self.console.note(match self.game {
            Some(_) => "the build failed, so the old program plays on",
            None => "the build failed; save a fix to start",
        });
        let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        self.overlay.build_error =
            first.map(|error| Banner::of(error, sources, diagnostics.error_count() - 1));
    }
}
