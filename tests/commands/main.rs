//! The `tsdev` binary, used as a person or a script would use it.

#[path = "../support/command.rs"]
mod command;
#[path = "../support/mod.rs"]
mod support;

mod building;
mod debugging;
mod keeping;
mod limits;
mod listings;
mod manual;
mod names;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod overwriting;
mod pictures;
mod roms;
mod running;
mod shells;
mod tutorial;
mod watching;
mod window;
