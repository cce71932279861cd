//! The pictures of `tsdev build --preview`, as PNG files.
//!
//! tiny-skia has no text, so each takes a [`Font`](crate::Font) to write in.

mod canvas;
mod memory;
mod sheets;

pub use memory::{Area, Region, RegionKind, memory_map};
pub use sheets::{Section, sheets};
