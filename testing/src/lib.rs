//! A project's own tests, and the profiler. `docs/tests.md` and `docs/profiling.md` are the manuals.
//!
//! Both stand on a probe, which follows a session from one statement to the next on either firmware.
//! A test acts only at those moments, or while the program waits, so it does not depend on how fast
//! the firmware is. Nothing here touches the disk or prints.

mod coverage;
mod image;
mod language;
mod limits;
mod probe;
mod profile;
mod runner;

pub use coverage::Coverage;
pub use language::{KEY_NAMES, Suite, Test};

pub use profile::{Branch, Entry, Profile, Work};
pub use runner::{Bench, Failure, TestRun, Verdict};
