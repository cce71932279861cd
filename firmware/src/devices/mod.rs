//! What BASIC talks to: channels, the screen, the keyboard, sound, the printer and the tape.

mod channels;
mod colour;
mod curves;
mod editor;
mod graphics;
mod keyboard;
mod listing;
mod load;
mod print;
mod printer;
mod screen;
mod second_display;
mod sound;
mod tape;

pub use curves::Arc;
pub use graphics::pixel;
pub use keyboard::{NO_KEY, Scan};
pub use listing::line_number_digits;
pub use screen::{Area, Position, row_address};
pub use sound::Note;
pub use tape::TapeRequest;
