//! The `tsdev` binary, used as a person or a script would use it.

#[path = "../support/command.rs"]
mod command;
#[path = "../support/mod.rs"]
mod support;

mod building;
mod listings;
mod pictures;
mod roms;
mod running;
mod watching;
mod window;
