//! `tsdev watch`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tsdev_live::Policy;

use crate::arguments::RunOptions;
use crate::console::{CommandResult, Console};
use crate::project::Project;
use crate::studio::{Saves, Stage, Studio};

#[derive(Clone, Copy, ValueEnum)]
pub enum ReloadChoice {
    /// Keep the program's state whenever that is safe
    Keep,
    /// The same, and go back to any edit that the program has passed
    Again,
    /// Start the program again on every save
    Restart,
}

#[derive(Args)]
pub struct WatchOptions {
    #[command(flatten)]
    pub run: RunOptions,
    /// What a save does to the running program
    #[arg(long, value_enum, ignore_case = true, value_name = "POLICY", default_value = "keep")]
    pub reload: ReloadChoice,
    /// Start from this saved moment, with the newest build put in
    #[arg(long, value_name = "FILE", conflicts_with = "start")]
    pub from: Option<PathBuf>,
    /// Look at the files four times a second, where the system does not tell of saves
    #[arg(long)]
    pub poll: bool,
}

pub fn run(
    WatchOptions { run: options, reload, from, poll }: &WatchOptions,
    console: Console,
) -> CommandResult {
    let project = Project::find(&options.source)?;
    let stage = Stage::for_watching(&project.title(), options.headless, console);
    let build_folder = project.build_folder.clone();
    let mut studio = Studio::new(stage, options, &build_folder, console);
    let policy = match reload {
        ReloadChoice::Keep => Policy::Keep,
        ReloadChoice::Again => Policy::Again,
        ReloadChoice::Restart => Policy::Restart,
    };
    studio.watch(Saves::new(project, policy, *poll)?, from.as_deref())?;
    let Some(mut game) = studio.run() else { return Ok(()) };
    if options.json {
        console.print(game.to_json());
    }
    game.write_outputs(options, console)
}
