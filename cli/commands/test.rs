//! `tsdev test`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tsdev_live::Session;
use tsdev_model::{Diagnostic, Loader};
use tsdev_project::MANIFEST_NAME;
use tsdev_testing::{Bench, Coverage, Suite, Test, Trial, Verdict};
use walkdir::WalkDir;

use crate::arguments::{FirmwareOptions, MessageFormat, SourceOptions};
use crate::console::{self, Console, Failure, Outcome};
use crate::disk::{self, Disk};
use crate::project::{Built, Project};
use crate::rom_store;

const FOLDER_DEPTH: usize = 8;

#[derive(Args)]
pub struct TestOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub firmware: FirmwareOptions,
    /// Run only tests with this in their name or their file's name
    #[arg(long, short, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Store the pictures that are missing or differ
    #[arg(long)]
    pub update: bool,
    /// List the lines that no test ran
    #[arg(long)]
    pub coverage: bool,
    /// Write the coverage as an LCOV file
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
}

/// A project that has been built and started, to be tested or timed.
pub struct Subject {
    pub project: Project,
    pub built: Built,
    pub session: Session,
    pub firmware: &'static str,
}

impl Subject {
    pub fn start(
        source: &SourceOptions,
        options: &FirmwareOptions,
        console: Console,
    ) -> Outcome<Subject> {
        let project = Project::find(source)?;
        let built = project.build(console)?;
        let model = built.build.model;
        let (firmware, description) = rom_store::choose(model, options)?;
        console.note(format!("{} with {description}", model.title));
        let started = Session::boot(model, &firmware)
            .and_then(|mut session| session.start(&built.build).map(|()| session));
        let session = started.map_err(|error| Diagnostic::error(error.to_string()))?;
        Ok(Subject { project, built, session, firmware: firmware.name() })
    }

    /// Reads the test files, which join the build's sources.
    pub fn read_suite(&mut self, console: Console) -> Outcome<Suite> {
        let (folder, disk) = (self.project.build_folder.with_file_name("tests"), Disk::default());
        let mut loader = Loader::new(&disk);
        loader.sources = std::mem::take(&mut self.built.sources);
        let entries = WalkDir::new(&folder).max_depth(FOLDER_DEPTH).sort_by_file_name();
        let mut files = Vec::new();
        for entry in entries.into_iter().filter_map(Result::ok) {
            if is_test_file(entry.path()) {
                files.push(loader.text(entry.path(), None)?);
            }
        }
        let (suite, diagnostics) = Suite::read(&files, &loader.sources);
        console.diagnostics(&diagnostics, &loader.sources);
        self.built.sources = loader.sources;
        self.built.inputs.extend(loader.requested);
        if diagnostics.has_errors() {
            return Err(Failure::Reported);
        } else if suite.tests.is_empty() {
            let error = Diagnostic::error(format!("there are no tests in {}", folder.display()));
            let hint = "make a file there whose name ends in .test, with the lines `test it starts` and `wait for \"SOME TEXT\"`";
            return Err(error.hint(hint).into());
        }
        Ok(suite)
    }

    pub fn bench<'a>(&'a self, suite: &'a Suite, disk: &'a Disk, updates: bool) -> Bench<'a> {
        let Built { build, sources, .. } = &self.built;
        Bench { session: &self.session, build, suite, sources, files: disk, updates }
    }

    /// The tests that `filter` picks, of which there must be some.
    pub fn choose<'a>(&self, suite: &'a Suite, filter: &str) -> Outcome<Vec<&'a Test>> {
        let is_picked = |test: &&Test| {
            let file = self.built.sources.file(test.span.file).path.file_name().unwrap_or_default();
            let names = [test.name.as_str(), &file.to_string_lossy()].map(str::to_lowercase);
            names.iter().any(|name| name.contains(&filter.to_lowercase()))
        };
        let picked: Vec<&Test> = suite.tests.iter().filter(is_picked).collect();
        if picked.is_empty() {
            let error = Diagnostic::error(format!("no test has `{filter}` in its name"));
            return Err(error.suggest(filter, suite.tests.iter().map(|test| &*test.name)).into());
        }
        Ok(picked)
    }

    /// Prints what a test showed and why it failed, and writes its pictures.
    pub fn explain(&self, trial: &Trial, console: Console) -> Outcome {
        trial.shown.iter().for_each(|shown| console.note(shown));
        for (path, png) in &trial.updated {
            disk::write(path, png, &self.built.inputs)?;
            console.note(format!("stored {}", path.display()));
        }
        let Verdict::Failed(failure) = &trial.verdict else { return Ok(()) };
        let mut error = failure.error.clone();
        if let Some((name, png)) = &failure.picture {
            let path = self.project.build_folder.join("tests").join(format!("{name}.png"));
            disk::write(&path, png, &self.built.inputs)?;
            error = error.hint(format!("the screen is in {}", path.display()));
        }
        console.diagnostic(&error, &self.built.sources);
        if console.format == MessageFormat::Human {
            let rows = failure
                .screen
                .iter()
                .enumerate()
                .map(|(row, text)| format!("{row:4} │{text:32}│\n"));
            let edge = "─".repeat(32);
            console.note(format!("     ┌{edge}┐\n{}     └{edge}┘\n", rows.collect::<String>()));
        }
        Ok(())
    }
}

/// Editors leave hidden copies, and links to nothing, beside a file that is open.
fn is_test_file(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    disk::has_extension(path, &["test"]) && !is_hidden
}

/// The manifest in a folder that `file` names. Otherwise it is the nearest to the current folder.
fn project_of(file: &Path) -> Option<PathBuf> {
    file.ancestors().map(|folder| folder.join(MANIFEST_NAME)).find(|manifest| manifest.is_file())
}

pub fn run(options: &TestOptions, console: Console) -> Outcome {
    let file = options.source.path.as_ref().filter(|path| is_test_file(path) && path.is_file());
    let path = file.map_or(options.source.path.clone(), |file| project_of(file));
    let mut subject =
        Subject::start(&SourceOptions { path, ..options.source }, &options.firmware, console)?;
    let mut suite = subject.read_suite(console)?;
    if let Some(file) = file {
        let path =
            |test: &Test| subject.built.sources.file(test.span.file).path.canonicalize().ok();
        suite.tests.retain(|test| path(test) == file.canonicalize().ok());
    }
    let sources = &subject.built.sources;
    let mut coverage = (options.coverage || options.lcov.is_some()).then(Coverage::default);
    let mut counts = BTreeMap::from([("passed", 0), ("failed", 0), ("skipped", 0)]);
    for test in subject.choose(&suite, options.filter.as_deref().unwrap_or_default())? {
        let trial =
            subject.bench(&suite, &Disk::default(), options.update).run(test, coverage.as_mut());
        let mut event = console::place_json(Some(test.span), sources);
        let (result, mark) = match &trial.verdict {
            Verdict::Passed => ("passed", "ok"),
            Verdict::Skipped => ("skipped", "skipped"),
            Verdict::Failed(failure) => {
                event["error"] = console::to_json(&failure.error, sources);
                event["screen"] = json!(failure.screen);
                ("failed", "FAILED")
            }
        };
        *counts.entry(result).or_default() += 1;
        (event["event"], event["name"]) = (json!("test"), json!(test.name));
        (event["result"], event["frames"]) = (json!(result), json!(trial.frames));
        console.result(format!("{mark:7} {}", test.name), event);
        subject.explain(&trial, console)?;
    }
    if let Some(coverage) = coverage {
        let files = coverage.lines(&subject.built.build, sources);
        files
            .iter()
            .filter(|_| options.coverage)
            .for_each(|(path, lines)| print_coverage(path, lines, console));
        options.lcov.iter().try_for_each(|path| {
            disk::write(path, lcov(&files).as_bytes(), &subject.built.inputs)
        })?;
    }
    let [passed, failed, skipped] = ["passed", "failed", "skipped"].map(|result| counts[result]);
    console.result(
        format!("{passed} passed, {failed} failed, {skipped} skipped"),
        json!({"event": "finished", "passed": passed, "failed": failed, "skipped": skipped, "firmware": subject.firmware}),
    );
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}

fn print_coverage(path: &Path, lines: &BTreeMap<usize, bool>, console: Console) {
    let lines: Vec<(usize, bool)> = lines.iter().map(|(line, has_run)| (*line, *has_run)).collect();
    let missed: Vec<usize> =
        lines.iter().filter(|(_, has_run)| !has_run).map(|(line, _)| *line).collect();
    let gaps = lines.chunk_by(|a, b| a.1 == b.1).filter(|stretch| !stretch[0].1);
    let spell = |gap: &[(usize, bool)]| match gap {
        [(first, _), .., (last, _)] => format!("{first}-{last}"),
        _ => gap[0].0.to_string(),
    };
    let (all, run) = (lines.len(), lines.len() - missed.len());
    let mut text = format!("{}: {run} of {all} lines ran ({}%)", path.display(), run * 100 / all);
    if !missed.is_empty() {
        text += &format!("; not {}", gaps.map(spell).collect::<Vec<_>>().join(", "));
    }
    let file = path.to_string_lossy();
    console.result(
        text,
        json!({"event": "coverage", "file": file, "lines": all, "run": run, "missed": missed}),
    );
}

fn lcov(files: &BTreeMap<&Path, BTreeMap<usize, bool>>) -> String {
    let mut text = String::new();
    for (path, lines) in files {
        let _ = writeln!(text, "SF:{}", path.display());
        lines
            .iter()
            .for_each(|(line, has_run)| _ = writeln!(text, "DA:{line},{}", u8::from(*has_run)));
        let run = lines.values().filter(|has_run| **has_run).count();
        let _ = writeln!(text, "LF:{}\nLH:{run}\nend_of_record", lines.len());
    }
    text
}
