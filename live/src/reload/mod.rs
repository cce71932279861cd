//! Putting a new build into a running program. `docs/reload.md` has the rules.
//!
//! A reload follows facts: those that the two builds' maps record, and those that the run's
//! [trace](crate::trace) has. It is a transaction, made on a copy of the session.
//!
//! [`Plan`] compares the builds. Its search runs a copy on to a point that has a counterpart in the
//! new one, and there moves everything that the program holds.

mod basic;
pub(crate) mod cartridge;
mod changes;
mod code;
mod landing;
mod matching;
mod mover;
mod plan;
mod refusal;
mod renames;
mod repaint;
mod search;
mod stretch;

pub use changes::Changes;
pub(crate) use changes::{first_edited_line, time_before};
pub(crate) use plan::{Landed, Plan};
pub use refusal::{Reason, Refusal};
pub(crate) use search::Limits;
