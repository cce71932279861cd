//! Test files: read, then run on a small program.
#![no_main]

use std::path::Path;

use tsdev_fuzz::{ByEnding, build, check};
use tsdev_live::{Firmware, Session};
use tsdev_model::{Loader, Sources};
use tsdev_project::{Build, Overrides, Root};
use tsdev_testing::{Bench, Suite};

/// It ends at once, so that waiting for it takes no time.
const PROGRAM: &[u8] = b"LET y=9: LET a$=\"AB\": DIM b(2,2)\n@fly: PRINT y: STOP\n@catch: RETURN";

fn started() -> (Build, Sources, Session) {
    let root = Root::Basic("a.bas".into());
    let (build, sources) = build(&ByEnding(&[("", PROGRAM)]), root, Overrides::default()).unwrap();
    let mut session = Session::boot(build.model, &Firmware::Builtin).unwrap();
    session.start(&build).unwrap();
    (build, sources, session)
}

static STARTED: std::sync::LazyLock<(Build, Sources, Session)> = std::sync::LazyLock::new(started);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (build, sources, session) = &*STARTED;
    // A test may ask for hours, which is no hang.
    let text = String::from_utf8_lossy(input).to_lowercase();
    let may_be_long = ["limit", "minute", "second", "repeat"].iter().any(|it| text.contains(it));
    let limited = [b"setup\n limit 20 frames\n", input].concat();
    let files = ByEnding(&[(".test", if may_be_long { input } else { &limited })]);
    let mut loader = Loader::new(&files);
    loader.sources = sources.clone();
    let Ok(file) = loader.text(Path::new("a.test"), None) else { return };
    let (suite, diagnostics) = Suite::read(&[file], &loader.sources);
    check(&diagnostics, &loader.sources);
    if !diagnostics.has_errors() && !may_be_long {
        let sources = &loader.sources;
        let bench = Bench { session, build, suite: &suite, sources, files: &files, updates: false };
        suite.tests.iter().take(2).for_each(|test| _ = bench.run(test, None));
    }
});
