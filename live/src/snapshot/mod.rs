//! Snapshots, which must run on either firmware and in other emulators.
//!
//! The built-in firmware keeps the rest of a statement outside the machine, and has none of the
//! original's code to go on in. So `take` finds a point that an original ROM can go on from, and
//! `resume` finds one that the built-in firmware can. Both work on the Spectrum's family.

mod basic;
mod opening;
mod resume;
mod system_code;
mod take;

pub(crate) use take::PATIENCE_FRAMES;
pub use take::Taken;
