//! The emulated computers.
//!
//! A [`Machine`] is one plain value. It holds no callback, file or wall clock, equal inputs give
//! equal runs, and a clone continues exactly as the original does.

mod board;
mod breakpoints;
mod deck;
mod ear;
mod input;
mod machine;
mod memory;
mod picture;
mod sinclair;
mod sound;
pub mod z80;
mod zx81;

pub use board::Stop;
pub use breakpoints::Breakpoints;
pub use deck::{Deck, Transfer};
pub use input::{Input, Joystick};
pub use machine::Machine;
pub use memory::Bank;
pub use picture::{Image, Picture};
pub use sound::{Mixer, Sound};
