//! `tsdev test`.

mod coverage;
mod junit;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use tsdev_model::Diagnostic;
use tsdev_project::MANIFEST_NAME;
use tsdev_testing::{Coverage, Verdict};

use super::started::{StartedProject, is_test_file};
use crate::arguments::{FirmwareOptions, SourceOptions, WritingOptions};
use crate::console::{CommandResult, Console, Failure, Message, Place, TestEvent, TestResult};
use crate::disk::{self, Disk};
use crate::project::Project;
use coverage::{lcov, print_coverage};
use junit::Junit;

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
    /// Write the results as JUnit XML, for a CI service
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub writing: WritingOptions,
}

/// The manifest in a folder that `file` names. Otherwise it is the nearest to the current folder.
fn project_of(file: &Path) -> Option<PathBuf> {
    file.ancestors().map(|folder| folder.join(MANIFEST_NAME)).find(|manifest| manifest.is_file())
}

pub fn run(options: &TestOptions, console: Console) -> CommandResult {
    let file = options.source.path.as_deref().filter(|path| is_test_file(path) && path.is_file());
    let path = file.map_or(options.source.path.clone(), project_of);
    let source = SourceOptions { path, ..options.source.clone() };
    let mut junit = Junit::default();
    let outcome = run_tests(options, &source, file, &mut junit, console);
    if let Some(path) = &options.junit {
        // Whatever went wrong, an earlier run's results must not be left to stand for this one's.
        match &outcome {
            Ok(_) => {}
            Err(Failure::Reported) => junit.add_stoppage(None),
            Err(Failure::Error(error)) => junit.add_stoppage(Some(error)),
        }
        let inputs = Project::find(&source).map(|project| project.build_from(&Disk).inputs);
        let writer = options.writing.writer(inputs.unwrap_or_default());
        writer.write(path, junit.into_xml()?.as_bytes())?;
    }
    if outcome? == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// Runs the tests of one `file`, or else all. Gives how many failed.
fn run_tests(
    options: &TestOptions,
    source: &SourceOptions,
    file: Option<&Path>,
    junit: &mut Junit,
    console: Console,
) -> CommandResult<usize> {
    let mut started = StartedProject::start(source, &options.firmware, &options.writing, console)?;
    let mut suite = started.read_suite(console)?;
    let sources = &started.built.sources;
    if let Some(file) = file {
        suite.tests.retain(|test| disk::is_same_file(&sources.file(test.span.file).path, file));
        if suite.tests.is_empty() {
            let error =
                Diagnostic::error(format!("{} has none of the project's tests", file.display()));
            return Err(error.hint("tests start with `test NAME`, in the folder `tests`").into());
        }
    }
    let mut coverage = (options.coverage || options.lcov.is_some()).then(Coverage::default);
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for test in started.choose(&suite, options.filter.as_deref().unwrap_or_default())? {
        let began = Instant::now();
        let run = started.bench(&suite, options.update).run(test, coverage.as_mut());
        junit.add(test, &run, began.elapsed(), sources);
        let (result, count, mark) = match &run.verdict {
            Verdict::Passed => (TestResult::Passed, &mut passed, "ok"),
            Verdict::Skipped => (TestResult::Skipped, &mut skipped, "skipped"),
            Verdict::Failed(failure) => {
                let error = Message::of(&failure.error, sources);
                (TestResult::Failed { error, screen: &failure.screen }, &mut failed, "FAILED")
            }
        };
        *count += 1;
        let place = Place::of(Some(test.span), sources);
        let event = TestEvent::Test { place, name: &test.name, frames: run.frames, result };
        console.result(format!("{mark:7} {}", test.name), event);
        started.explain(&run, console)?;
    }
    if let Some(coverage) = coverage {
        let files = coverage.lines(&started.built.build, sources);
        if options.coverage {
            for (path, lines) in &files {
                print_coverage(path, lines, console);
            }
        }
        if let Some(path) = &options.lcov {
            started.writer.write(path, lcov(&files).as_bytes())?;
        }
    }

    console.result(
        format!("{passed} passed, {failed} failed, {skipped} skipped"),
        TestEvent::Finished { passed, failed, skipped, firmware: started.firmware },
    );
    Ok(failed)
}
