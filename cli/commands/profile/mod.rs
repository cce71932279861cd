//! `tsdev profile`.

mod speedscope;

use std::cmp::Reverse;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tsdev_live::Script;
use tsdev_model::{Diagnostic, Model, Sources, Span};
use tsdev_testing::{Branch, Entry, Profile, Verdict, Work};

use super::started::StartedProject;
use crate::arguments::{FirmwareOptions, MessageFormat, SourceOptions, WritingOptions};
use crate::console::{self, CommandResult, Console, Failure};

/// Characters of a source line in the table.
const QUOTED: usize = 56;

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
        console.print(table(&profile, options.top, build.model, sources));
        if profile.tree.iter().any(|branch| branch.depth > 0) {
            console.print(tree(&profile, options.top, build.model, sources));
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

fn work_json(work: &Work, span: Option<Span>, sources: &Sources) -> Value {
    let mut object = json!(console::Place::of(span, sources));
    object["kind"] = json!(match work {
        Work::Line(number) => {
            object["number"] = json!(number);
            "line"
        }
        Work::Routine(name) => {
            object["name"] = json!(name);
            "routine"
        }
        Work::Instruction(address) => {
            object["address"] = json!(address);
            "instruction"
        }
        Work::Interrupts => "interrupts",
        Work::Start => "start",
    });
    object
}

fn branch_json(branch: &Branch, sources: &Sources) -> Value {
    let mut object = work_json(&branch.work, branch.span, sources);
    object["depth"] = json!(branch.depth);
    object["t_states"] = json!(branch.t_states);
    object["own_t_states"] = json!(branch.own_t_states);
    object
}

fn entry_json(entry: &Entry, sources: &Sources) -> Value {
    let mut object = work_json(&entry.work, entry.span, sources);
    object["t_states"] = json!(entry.t_states);
    object["runs"] = json!(entry.runs);
    object
}

fn describe(work: &Work, span: Option<Span>, model: &Model, sources: &Sources) -> String {
    match work {
        Work::Line(number) => {
            let text = span.map_or("", |span| &sources.file(span.file).text[span.range()]);
            let text = text.lines().next().unwrap_or_default();
            let more = if text.chars().count() > QUOTED { "…" } else { "" };
            format!("{number} {text:.QUOTED$}{more}")
        }
        Work::Routine(name) => format!("{name}:"),
        Work::Instruction(address) => format!("${address:04X}"),
        Work::Interrupts if !model.board.has_pixels() => "(the display, in SLOW)".to_owned(),
        Work::Interrupts => "(interrupts)".to_owned(),
        Work::Start => "(RUN)".to_owned(),
    }
}

fn share(t_states: u64, profile: &Profile) -> String {
    format!("{:.1}%", t_states as f64 * 100.0 / profile.t_states.max(1) as f64)
}

/// The `top` hottest branches. None is hotter than its caller, so they make a tree too.
fn tree(profile: &Profile, top: usize, model: &Model, sources: &Sources) -> String {
    let mut shown: Vec<(usize, &Branch)> = profile.tree.iter().enumerate().collect();
    shown.sort_by_key(|(_, branch)| Reverse(branch.t_states));
    shown.truncate(top);
    shown.sort_by_key(|(index, _)| *index);
    let mut text = format!("\n{:>12} {:>6} {:>6}  call tree", "T-states", "share", "own");
    for (_, Branch { work, span, depth, t_states, own_t_states }) in shown {
        let [all, own] = [t_states, own_t_states].map(|it| share(*it, profile));
        let what = describe(work, *span, model, sources);
        text += &format!("\n{t_states:>12} {all:>6} {own:>6}  {}{what}", "  ".repeat(*depth));
    }
    text
}

fn table(profile: &Profile, top: usize, model: &Model, sources: &Sources) -> String {
    let (shown, rest) = profile.entries.split_at(top.min(profile.entries.len()));
    let place = |entry: &Entry| entry.span.map(|span| sources.place(span)).unwrap_or_default();
    let width =
        shown.iter().map(|entry| place(entry).chars().count()).fold("where".len(), usize::max);
    let row = |cells: [&str; 6]| {
        let [t_states, share, runs, each, place, what] = cells;
        format!("{t_states:>12} {share:>6} {runs:>8} {each:>9}  {place:width$}  {what}")
    };
    let share = |t_states: u64| share(t_states, profile);
    let sum = |t_states: u64, what: &str| {
        row([&t_states.to_string(), &share(t_states), "", "", "", what])
    };
    let mut rows = vec![row(["T-states", "share", "runs", "each", "where", "what"])];
    for entry in shown {
        let each =
            entry.t_states.checked_div(entry.runs).map(|each| each.to_string()).unwrap_or_default();
        let [t_states, runs] = [entry.t_states, entry.runs].map(|count| count.to_string());
        rows.push(row([
            &t_states,
            &share(entry.t_states),
            &runs,
            &each,
            &place(entry),
            &describe(&entry.work, entry.span, model, sources),
        ]));
    }
    if !rest.is_empty() {
        rows.push(sum(
            rest.iter().map(|entry| entry.t_states).sum(),
            &format!("({} more)", rest.len()),
        ));
    }
    let seconds = profile.t_states as f64 / f64::from(model.timing.clock_hz);
    rows.push(sum(
        profile.t_states,
        &format!("in all: {} frames, {seconds:.2} seconds", profile.frames),
    ));
    rows.join("\n")
}
