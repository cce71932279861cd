//! BASIC itself: statements, expressions and variables.

mod arrays;
mod data;
mod flow;
mod functions;
mod input;
mod loops;
mod prompt;
mod start;
mod statements;
mod steps;
mod user_functions;
mod variables;

pub use flow::{DIRECT_COMMAND, STACK_MARKER};
pub use steps::Frame;
pub use user_functions::Call;
pub use variables::{Place, array_tag};
