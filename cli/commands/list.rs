//! `tsdev list`.

use clap::Args;
use tsdev_model::Diagnostic;

use crate::console::{Console, Outcome};

#[derive(Args)]
pub struct ListOptions {}

pub fn run(_options: &ListOptions, _console: Console) -> Outcome {
    Err(Diagnostic::error("this command is not written yet").into())
}
