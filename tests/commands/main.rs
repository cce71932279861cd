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
mod moments;
mod names;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod overwriting;
mod pages;
mod pictures;
mod published;
mod roms;
mod running;
mod shells;
mod snapshots;
mod tutorial;
mod watching;
mod window;
