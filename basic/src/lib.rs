//! Sinclair BASIC: text to stored lines and back, the grammar, five-byte numbers and lints.
//!
//! The stored bytes are those the model's own editor would store, and a line is refused exactly
//! when that editor would refuse it.

pub mod grammar;
mod notation;
pub mod number;
mod source;

pub use notation::{Names, Notation, Typed, list_line, tokenise};
pub use number::Number;
pub use source::{
    Line, Load, Options, Outline, Program, Surroundings, TapeFile, spectrum_address_warning,
};
