//! One module for each command, and `started` for what two of them share.

pub mod asm;
pub mod build;
mod compiled;
pub mod completions;
pub mod fmt;
pub mod import;
pub mod list;
pub mod man;
pub mod new;
pub mod profile;
pub mod rom;
pub mod run;
mod started;
pub mod tape;
pub mod test;
pub mod watch;
