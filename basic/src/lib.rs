//! Sinclair BASIC: text to stored lines and back, the grammar, five-byte numbers, the layout of
//! variables, and the one analysis of a program.
//!
//! The stored bytes are those the model's own editor would store, and a line is refused exactly
//! when that editor would refuse it.

pub mod analysis;
pub mod grammar;
mod notation;
pub mod number;
mod source;
pub mod structure;
pub mod variables;

pub use analysis::Analysis;
pub use notation::{Keywords, NameUsage, NameUse, Names, Notation, Typed, list_line, tokenise};
pub use number::Number;
pub use source::{
    Compiled, CompilerMarks, Defines, Directive, KEYBOARD_PORT, Label, Line, LintContext, Options,
    Outline, Pace, Program, SaveOptions, TapeFile, Unshrunk, spectrum_address_warning,
    whole_byte_warning,
};
