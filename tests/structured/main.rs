//! The structured notation: what it is lowered to, what that does, and how the tools speak of it.

#[path = "../support/mod.rs"]
mod support;

mod errors;
mod evaluator;
mod generated;
mod generator;
mod lowering;
mod names;
mod text;
mod variables;

use tsdev_basic::Notation;
use tsdev_model::{MemoryFiles, Model};
use tsdev_project::{Build, BuildReport, Overrides, Root};

fn report(source: &str, model: &'static Model) -> BuildReport {
    let notation = Some(Notation::Structured);
    let overrides = Overrides { model: Some(model), notation, ..Overrides::default() };
    let files = MemoryFiles::default().with("a.bas", source);
    tsdev_project::build(&files, &Root::Basic("a.bas".into()), overrides)
}

/// Each diagnostic in its short form.
fn messages(report: &BuildReport) -> Vec<String> {
    report.diagnostics.iter().map(|found| found.short(&report.sources)).collect()
}

#[track_caller]
fn build(source: &str, model: &'static Model) -> Build {
    let report = report(source, model);
    let messages = messages(&report);
    report.build.unwrap_or_else(|| panic!("{source}\n{messages:#?}"))
}

/// How many seeds a generated test tries.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    number("TSDEV_SEED").map_or(0..number("TSDEV_SEEDS").unwrap_or(usual), |seed| seed..seed + 1)
}
