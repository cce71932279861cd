//! One module for each command.

pub mod asm;
pub mod build;
pub mod import;
pub mod list;
pub mod new;
pub mod profile;
pub mod rom;
pub mod run;
pub mod tape;
pub mod test;
pub mod watch;
