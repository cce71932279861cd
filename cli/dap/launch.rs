//! Starting the program as `watch` would, and ending it.

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::{Policy, Workbench};

use super::Adapter;
use super::wire::{self, Answer};
use crate::arguments::RunOptions;
use crate::commands::run::prepare;
use crate::console::{CommandResult, Console, Failure};
use crate::player::Booted;
use crate::project::{self, Project};
use crate::studio::{Saves, Stage, Studio};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchArguments {
    program: Option<PathBuf>,
    cwd: Option<PathBuf>,
    /// A name, which may have been written as a number.
    model: Option<Value>,
    firmware: Option<String>,
    keys: Option<String>,
    headless: Option<bool>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
    /// Any other options of `run`.
    args: Option<Vec<String>>,
}

#[derive(Default)]
pub struct Progress {
    options: Option<&'static RunOptions>,
    pub is_configured: bool,
    stops_on_entry: bool,
    pub ignores_breakpoints: bool,
    /// There is no window to type in, so a program that has ended is done with.
    is_unseen: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct CommandLine {
    #[command(flatten)]
    run: RunOptions,
}

impl LaunchArguments {
    fn options(&self) -> Result<RunOptions, String> {
        let model =
            self.model.as_ref().map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        let named = [("model", &model), ("firmware", &self.firmware), ("keys", &self.keys)];
        let given = named
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        let parsed = CommandLine::try_parse_from(given.chain(self.args.iter().flatten().cloned()));
        let mut options = parsed.map(|line| line.run).map_err(|error| {
            let text = error.render().to_string();
            text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        options.headless |= self.headless == Some(true);
        options.source.path = self.program.clone().or(options.source.path);
        Ok(options)
    }
}

/// A tape is only played, since no save could change it.
fn open(options: &'static RunOptions, console: Console) -> CommandResult<(Studio<'static>, bool)> {
    let studio = |title: &str, folder: &PathBuf| {
        let stage = Stage::for_watching(title, options.headless, console);
        let is_unseen = !stage.is_seen();
        let mut studio = Studio::new(stage, options, folder, console);
        studio.take_stops();
        (studio, is_unseen)
    };
    if project::tape_path(&options.source).is_some() {
        let (program, model, folder) = prepare(options, console)?;
        let game = Booted::new(model, options, &folder, console)?.start(program)?;
        let (mut studio, is_unseen) = studio(&game.program.name(), &folder);
        studio.play(game);
        return Ok((studio, is_unseen));
    }
    let project = Project::find(&options.source)?;
    let (mut studio, is_unseen) = studio(&project.title(), &project.build_folder);
    studio.watch(Saves::new(project, Policy::Keep, false)?, None)?;
    Ok((studio, is_unseen))
}

impl Adapter {
    pub(super) fn launch(&mut self, arguments: LaunchArguments) -> Answer {
        if self.launch.options.is_some() {
            return Err("a program has been launched already".to_owned());
        } else if let Some(folder) = &arguments.cwd {
            std::env::set_current_dir(folder)
                .map_err(|it| format!("cannot use {}: {it}", folder.display()))?;
        }
        // The studio borrows them for the life of the process.
        let options = &*Box::leak(Box::new(arguments.options()?));
        let (studio, is_unseen) = open(options, self.console).map_err(|failure| match failure {
            Failure::Error(error) => [vec![error.message], error.hints].concat().join("; "),
            Failure::Reported => "the program cannot be started".to_owned(),
        })?;
        if let Some(error) = studio.build_error() {
            return Err(format!("the build failed: {error}"));
        }
        self.studio = Some(studio);
        let ignores_breakpoints = arguments.no_debug == Some(true);
        self.launch = Progress {
            options: Some(options),
            stops_on_entry: arguments.stop_on_entry == Some(true) && !ignores_breakpoints,
            ignores_breakpoints,
            is_unseen,
            ..self.launch
        };
        self.initialized_due = self.initialized_due.map(|_| Instant::now());
        self.debug(Workbench::hold)?;
        self.apply_breakpoints();
        self.begin()
    }

    pub(super) fn finish_configuration(&mut self) -> Answer {
        let was_configured = std::mem::replace(&mut self.launch.is_configured, true);
        if was_configured || self.studio.is_none() { Ok(Value::Null) } else { self.begin() }
    }

    /// Lets the program run, once the client has given its breakpoints.
    fn begin(&mut self) -> Answer {
        self.told_stop = None;
        if self.launch.is_configured {
            self.debug(if self.launch.stops_on_entry {
                Workbench::stop_at_entry
            } else {
                Workbench::resume
            })?;
        }
        Ok(Value::Null)
    }

    pub(super) fn restart(&mut self) -> Answer {
        self.debug(Workbench::restart)?.map_err(|error| error.to_string())?;
        self.begin()
    }

    pub(super) fn resume(&mut self) -> Answer {
        let ending = self.game()?.workbench.ending();
        if self.launch.is_unseen && ending.is_some_and(|ending| !ending.is_error()) {
            self.terminate();
        } else if let Some(studio) = &mut self.studio {
            self.told_stop = None;
            studio.resume();
        }
        Ok(json!({"allThreadsContinued": true}))
    }

    /// Closes the window, and writes what the program has saved or printed. Gives the exit status
    /// that `run` would have.
    pub(super) fn close(&mut self) -> Option<u8> {
        let (mut game, options) = self.studio.take()?.close().zip(self.launch.options)?;
        if let Err(Failure::Error(error)) = game.write_outputs(options, self.console) {
            self.console.diagnostic(&error, &Default::default());
        }
        Some(game.workbench.ending().is_some_and(|ending| ending.is_error()).into())
    }

    pub(super) fn terminate(&mut self) {
        if let Some(status) = self.close() {
            wire::event("exited", json!({"exitCode": status}));
        }
        wire::event("terminated", Value::Null);
    }
}
