//! `tsdev import`.

use clap::Args;
use tsdev_model::Diagnostic;

use crate::console::{Console, Outcome};

#[derive(Args)]
pub struct ImportOptions {}

pub fn run(_options: &ImportOptions, _console: Console) -> Outcome {
    Err(Diagnostic::error("this command is not written yet").into())
}
