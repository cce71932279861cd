//! What each machine is, and the vocabulary that every other crate shares.
//!
//! A [`Model`] is plain data. Code elsewhere asks it for an address or a trait of its BASIC and
//! never matches on which machine it is.

pub mod charset;
mod diagnostic;
pub mod display;
mod key;
mod machines;
mod report;
mod routine;
mod source;
pub mod sysvar;
pub mod token;
mod warning;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, nearest};
pub use key::{Chord, Key};
pub use machines::{Board, Dialect, Landmarks, MODELS, Model, SPECTRUM_48, TS2068, Timing};
pub use report::Report;
pub use routine::Routine;
pub use source::{FileId, Files, Loader, MemoryFiles, SourceFile, Sources, Span};
pub use warning::Warning;
