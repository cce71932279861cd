//! What a build needs on the ZX81's family, where a program is one image of memory.

pub mod hazards;
mod image;
pub mod layout;
pub mod pictures;
pub mod whole;
