//! `tsdev profile`.

mod json;
mod speedscope;
mod text;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tsdev_live::Script;
use tsdev_model::Diagnostic;
use tsdev_testing::{Entry, Profile, Verdict};

use super::started::StartedProject;
use crate::arguments::{FirmwareOptions, MessageFormat, SourceOptions, WritingOptions};
use crate::console::{CommandResult, Console, Failure};
use json::{branch_json, entry_json};
use text::{table, tree};

#[derive(Args)]
pub struct ProfileOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub firmware: FirmwareOptions,
    /// Stop after this many frames, unless the program stops first
    #[arg(long, value_name = "N", default_value = "3000")]
    pub frames: u64,
    /// Keys to type, such as 'yes\n{WAIT 50}{BREAK}'
    #[arg(long, value_name = "TEXT", value_parser = Script::typing, allow_hyphen_values = true)]
    pub keys: Option<Script>,
    /// Play the test with this in its name
    #[arg(long, value_name = "NAME", conflicts_with_all = ["frames", "keys"])]
    pub test: Option<String>,
    /// Show this many rows, and sum up the rest
    #[arg(long, value_name = "N", default_value = "20")]
    pub top: usize,
    /// Where the heat map goes [default: build/profile.png]
    #[arg(long, value_name = "FILE")]
    pub heat_map: Option<PathBuf>,
    /// Where the call tree goes, for speedscope [default: build/profile.speedscope.json]
    #[arg(long, value_name = "FILE")]
    pub speedscope: Option<PathBuf>,
    /// Print every row, every instruction and the call tree as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub writing: WritingOptions,
}

impl ProfileOptions {
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.heat_map.iter().chain(&self.speedscope)
    }
}

/// The profile, and whether the run went wrong.
fn measure(
    started: &mut StartedProject,
    options: &ProfileOptions,
    console: Console,
) -> CommandResult<(Profile, bool)> {
    if let Some(name) = &options.test {
        let suite = started.read_suite(console)?;
        let picked = started.choose(&suite, name)?;
        let exact = picked.iter().find(|test| test.name.eq_ignore_ascii_case(name));
        let Some(test) = exact.or(picked.first().filter(|_| picked.len() == 1)) else {
            let error =
                Diagnostic::error(format!("{} tests have `{name}` in their names", picked.len()));
            return Err(picked
                .iter()
                .fold(error, |error, test| error.hint(format!("try `--test \"{}\"`", test.name)))
                .into());
        };
        let (run, profile) = started.bench(&suite, false).profile(test);
        started.explain(&run, console)?;
        return Ok((profile, matches!(run.verdict, Verdict::Failed(_))));
    }
    let build = &started.built.build;
    let keys = options.keys.clone().unwrap_or_default();
    keys.check(build.model).map_err(Diagnostic::error)?;
    let profile = Profile::run(
        started.session.clone(),
        (build, &started.built.sources),
        options.frames,
        |frame| keys.input(frame, build.model.keyboard),
    );
    if let Some(error) = &profile.error {
        console.diagnostic(error, &started.built.sources);
    }
    let has_failed = profile.error.is_some();
    Ok((profile, has_failed))
}

pub fn run(options: &ProfileOptions, console: Console) -> CommandResult {
    let mut started =
        StartedProject::start(&options.source, &options.firmware, &options.writing, console)?;
    options.outputs().try_for_each(|path| started.writer.check(path))?;
    let (profile, has_failed) = measure(&mut started, options, console)?;
    let build = &started.built.build;
    let sources = &started.built.sources;
    let [path, speedscope] =
        [(&options.heat_map, "profile.png"), (&options.speedscope, "profile.speedscope.json")].map(
            |(chosen, usual)| chosen.clone().unwrap_or(started.project.build_folder.join(usual)),
        );
    let report = profile.ending.as_ref().and_then(|ending| ending.report());
    if options.json || console.format == MessageFormat::Json {
        let list = |entries: &[Entry]| {
            entries.iter().map(|entry| entry_json(entry, sources)).collect::<Value>()
        };
        console.print(json!({
            "t_states": profile.t_states, "frames": profile.frames, "report": report,
            "firmware": started.firmware, "heat_map": path.to_string_lossy(),
            "entries": list(&profile.entries), "instructions": list(&profile.instructions),
            "tree": profile.tree.iter().map(|branch| branch_json(branch, sources)).collect::<Value>(),
            "speedscope": speedscope.to_string_lossy(),
        }));
    } else {
        console.print(table(&profile, options.top, build, sources));
        if profile.tree.iter().any(|branch| branch.depth > 0) {
            console.print(tree(&profile, options.top, build, sources));
        }
    }
    let picture = profile.heat_map(&build.name, sources);
    let calls = speedscope::file(&profile, build, sources).to_string().into_bytes();
    for (chosen, path, bytes) in
        [(&options.heat_map, &path, picture), (&options.speedscope, &speedscope, calls)]
    {
        match chosen {
            Some(_) => started.writer.write(path, &bytes)?,
            None => started.writer.write_own(path, &bytes)?,
        }
    }
    console.note(format!(
        "the heat map is {}, and speedscope opens {}",
        path.display(),
        speedscope.display()
    ));
    if has_failed { Err(Failure::Reported) } else { Ok(()) }
}
