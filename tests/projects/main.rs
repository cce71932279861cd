//! Sources to builds, and builds to running programs, without the command line.

#[path = "../support/mod.rs"]
mod support;

mod linking;
mod machine;
mod notation;
mod pitfalls;
mod prompt;
mod robustness;
mod sheets;
mod warnings;

use tsdev_model::TS2068;
use tsdev_project::{Autostart, Build};

use support::{FRAME_LIMIT, Rig, build_basic, hex};

/// The bodies of a TS2068 program's lines, each with its ENTER.
#[track_caller]
fn bodies(source: &str) -> String {
    build_basic(source, &TS2068)
        .program
        .lines
        .iter()
        .map(|line| hex(&line.bytes()[4..]))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A program as it would be listed.
fn listed(build: &Build) -> Vec<String> {
    let line = |line: &tsdev_basic::Line| {
        format!("{} {}", line.number, tsdev_basic::list_line(&line.body, build.model.dialect))
    };
    build.program.lines.iter().map(line).collect()
}

/// The screen's last row of output and the report, which must be the same when started directly
/// and from its tape.
#[track_caller]
fn outcome(build: &Build) -> (String, String) {
    let (mut direct, mut loaded) =
        (Rig::builtin(build.model).boot(), Rig::builtin(build.model).boot());
    direct.start(build).unwrap();
    loaded.load(&build.tape(Autostart::FirstLine)).unwrap();
    let [direct, loaded] = [direct, loaded].map(|mut session| {
        let report = session.run(FRAME_LIMIT).unwrap().report().unwrap().to_owned();
        (
            session.screen()[..22].iter().rfind(|row| !row.is_empty()).cloned().unwrap_or_default(),
            report,
        )
    });
    assert_eq!(direct, loaded);
    direct
}

#[track_caller]
fn printed(source: &str) -> String {
    outcome(&build_basic(source, &TS2068)).0
}
