//! The TS1000, ZX81 and TS1500, from sources to the picture.

/// Makes a test of each function for each firmware.
macro_rules! on_both_firmwares {
    ($($check:ident),*) => {
        mod builtin {
            $(#[test] fn $check() { super::$check(crate::Rig::builtin(&tsdev_model::TS1000)) })*
        }
        mod original_rom {
            $(#[test] #[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"] fn $check() {
                super::$check(crate::Rig::original(&tsdev_model::TS1000))
            })*
        }
    };
}

#[path = "../support/mod.rs"]
mod support;

mod building;
mod display;
mod published;
mod routines;

use support::{FRAME_LIMIT, Rig, try_project};
use tsdev_live::Session;
use tsdev_project::Build;

/// A TS1000 project of `a.bas` and `a.asm`, with more `keys` for the code.
fn with_code(basic: &str, code: &str, keys: &str) -> (Option<Build>, Vec<String>) {
    let manifest =
        format!("[project]\nmodel='1000'\n[basic]\nmain='a.bas'\n[[code]]\nsource='a.asm'\n{keys}");
    try_project(&manifest, &[("a.bas", basic), ("a.asm", code)])
}

#[track_caller]
fn built((build, messages): (Option<Build>, Vec<String>)) -> Build {
    build.unwrap_or_else(|| panic!("{messages:#?}"))
}

/// Loads a build from its tape.
fn loaded(rig: Rig, build: &Build) -> Session {
    let mut session = Rig { model: build.model, ..rig }.boot();
    session.load(&build.tape(Default::default())).unwrap();
    session
}

/// The top row and the report, which must be the same from the tape as from RUN.
#[track_caller]
fn outcome(rig: Rig, build: &Build) -> (String, String) {
    let mut started = Rig { model: build.model, ..rig }.boot();
    started.start(build).unwrap();
    let [first, second] = [started, loaded(rig, build)].map(|mut session| {
        let ending = session.run(FRAME_LIMIT).expect("the program ends");
        (session.screen()[0].clone(), ending.report().map_or(format!("{ending:?}"), str::to_owned))
    });
    assert_eq!(first, second);
    first
}
