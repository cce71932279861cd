//! `tsdev profile`.

use clap::Args;
use tsdev_model::Diagnostic;

use crate::arguments::SourceOptions;
use crate::console::{Console, Outcome};

#[derive(Args)]
pub struct ProfileOptions {
    #[command(flatten)]
    pub source: SourceOptions,
}

pub fn run(_: &ProfileOptions, _: Console) -> Outcome {
    Err(Diagnostic::error("`tsdev profile` is not written yet").into())
}
