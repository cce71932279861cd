//! Putting a new build into a running program.
//!
//! A reload is a transaction. It is planned from the old build, the new build and RAM, applied to
//! a copy of the session, and only then takes the session's place. Machine code that keeps its
//! shape can be patched at any moment. Everything else waits for the point between two statements,
//! at which both firmwares keep all of BASIC's state in RAM.

mod apply;
mod code;
mod flow;
mod hazards;
mod listing;
mod matching;
mod mover;
mod names;
mod positions;
mod repaint;
mod rewrite;
mod tracker;
mod version;

use tsdev_model::Span;

pub use tracker::{Happening, Tracker};
pub use version::Version;

/// What became of a save.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reload {
    Kept(Changes),
    /// The session is untouched. This is why the program must start again.
    Restart(String),
    /// Machine code is running. The answer comes from a later frame.
    Waiting,
}

/// What a reload changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// BASIC statements.
    pub edited: usize,
    pub added: usize,
    pub removed: usize,
    pub renumbered: bool,
    pub code: bool,
    pub graphics: bool,
    /// The first statement that is new or edited.
    pub first_edit: Option<Span>,
    /// New variables whose LET or DIM was run, because the program had already passed it.
    pub initialised: Vec<String>,
    /// The first edit that the program has passed and is not coming back to.
    pub already_run: Option<Span>,
    /// The change to BASIC lands only when machine code returns to it.
    pub is_deferred: bool,
}

/// Why state cannot be kept.
type Refusal = String;
