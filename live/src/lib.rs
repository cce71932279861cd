//! A program running on an emulated machine, under either firmware.
//!
//! Both firmwares pass the same ROM addresses with the same state in RAM, so everything here is
//! written once: starting a program, loading tape blocks, noticing reports, and changing the
//! program while it runs.

mod keyboard;
mod prompt;
pub mod recorder;
mod reload;
mod rewind;
mod roms;
mod screen;
mod script;
mod session;
mod start;
mod state;
mod typist;
mod zx81;

pub use keyboard::Keyboard;
pub use reload::{Changes, Happening, Reload, Tracker, Version};
pub use rewind::History;
pub use roms::{KNOWN_ROMS, KnownRom};
pub use script::Script;
pub use session::{Cause, Ending, Event, Firmware, Landmark, Session};
pub use start::{StartError, deck_blocks};
pub use state::{Position, Value, Variable};
pub use typist::Typist;
