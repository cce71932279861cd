//! `tsdev watch`.

use std::time::Instant;

use clap::Args;
use serde_json::{Value, json};
use tsdev_live::Ending;
use tsdev_model::{Diagnostic, Diagnostics, Sources};

use crate::arguments::{MessageFormat, RunOptions};
use crate::console::{Console, Failure, Outcome, place_json, to_json};
use crate::disk::Disk;
use crate::player::{Booted, Game, Program};
use crate::project::{Built, Project};
use crate::studio::{Banner, Stage};
use crate::watcher::Watcher;

#[derive(Args)]
pub struct WatchOptions {
    #[command(flatten)]
    pub run: RunOptions,
}

struct Watch<'a> {
    options: &'a RunOptions,
    console: Console,
    project: Project,
    watcher: Watcher,
    stage: Stage,
    booted: Option<Booted>,
    /// None until a build has succeeded.
    game: Option<Game>,
}

fn cannot_watch(error: notify::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot watch for saves: {error}"))
}

pub fn run(options: &WatchOptions, console: Console) -> Outcome {
    let options = &options.run;
    let project = Project::find(&options.source)?;
    let stage = match (!options.headless).then(|| Stage::window(&project.title(), console)) {
        Some(Ok(stage)) => stage,
        Some(Err(reason)) => {
            console.note(format!("no window, because {reason}; watching without one"));
            Stage::unseen()
        }
        None => Stage::unseen(),
    };
    let watcher = Watcher::new().map_err(cannot_watch)?;
    let mut watch = Watch { options, console, project, watcher, stage, booted: None, game: None };
    watch.rebuild()?;
    let mut frames = 0;
    while options.frames.is_none_or(|limit| frames < limit)
        && let Some(input) = watch.stage.input()
    {
        if watch.watcher.has_change()
            && let Err(Failure::Error(error)) = watch.rebuild()
        {
            watch.build_failed(&[*error].into_iter().collect(), &Sources::default());
        }
        if let Some(ending) = watch.game.as_mut().and_then(|game| game.play_frame(input)) {
            watch.ended(&ending);
        }
        watch.stage.present(watch.game.as_mut().map(|game| &mut game.session.machine));
        frames += 1;
    }
    let Some(game) = watch.game else { return Ok(()) };
    if options.json {
        console.print(game.to_json());
    }
    game.write_outputs(options, &watch.project.build_folder, console)
}

impl Watch<'_> {
    fn event(&self, event: Value) {
        if self.console.format == MessageFormat::Json {
            self.console.print(event);
        }
    }

    /// Builds and, if that works, restarts. Otherwise the old program plays on.
    fn rebuild(&mut self) -> Outcome {
        let (began, disk) = (Instant::now(), Disk::default());
        let tsdev_project::Outcome { build, diagnostics, sources, inputs } =
            self.project.build_from(&disk);
        let changed = self.watcher.changed_among(&disk.seen.borrow());
        self.watcher.follow(disk.seen.into_inner()).map_err(cannot_watch)?;
        let Some(build) = build else {
            self.build_failed(&diagnostics, &sources);
            return Ok(());
        };
        self.console.diagnostics(&diagnostics, &sources);
        let booted =
            match self.booted.take().filter(|booted| std::ptr::eq(booted.model(), build.model)) {
                Some(booted) => booted,
                None => Booted::new(build.model, self.options, self.console)?,
            };
        let booted = self.booted.insert(booted);
        let game = booted
            .start(Program::Built(Box::new(Built { build, sources, inputs })), self.options)?;
        let (model, firmware) = (booted.model().name, booted.firmware);
        self.stage.set_banner(None);
        if self.game.replace(game).is_none() {
            self.event(json!({"event": "started", "model": model, "firmware": firmware}));
            self.console.note("watching for saves; Ctrl-C stops");
        } else {
            let (reason, milliseconds) =
                (format!("{changed} changed"), began.elapsed().as_millis() as u64);
            self.event(
                json!({"event": "restarted", "reason": reason, "milliseconds": milliseconds}),
            );
            self.console.note(format!("{reason}: restarted in {milliseconds} ms"));
        }
        Ok(())
    }

    fn build_failed(&mut self, diagnostics: &Diagnostics, sources: &Sources) {
        self.console.diagnostics(diagnostics, sources);
        let listed: Vec<Value> =
            diagnostics.iter().map(|diagnostic| to_json(diagnostic, sources)).collect();
        self.event(json!({"event": "build-failed", "diagnostics": listed}));
        self.console.note(if self.game.is_some() {
            "the build failed, so the old program plays on"
        } else {
            "the build failed; save a fix to start"
        });
        let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        self.stage.set_banner(
            first.map(|error| Banner::of(error, sources, diagnostics.error_count() - 1)),
        );
    }

    fn ended(&mut self, ending: &Ending) {
        let Some(game) = &self.game else { return };
        let mut event = place_json(game.locate(ending), game.sources());
        (event["event"], event["report"], event["screen"]) =
            ("report".into(), ending.report().into(), game.session.screen().into());
        if ending.report().is_none() {
            event["fault"] = game.explain(ending).message.into();
        }
        self.event(event);
        self.stage.set_banner(game.announce(ending, self.console));
        if let Err(Failure::Error(error)) =
            game.write_printed(self.options, &self.project.build_folder, self.console)
        {
            self.console.diagnostic(&error, game.sources());
        }
    }
}
