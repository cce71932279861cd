//! `tsdev test`.

use clap::Args;
use tsdev_model::Diagnostic;

use crate::arguments::SourceOptions;
use crate::console::{Console, Outcome};

#[derive(Args)]
pub struct TestOptions {
    #[command(flatten)]
    pub source: SourceOptions,
}

pub fn run(_: &TestOptions, _: Console) -> Outcome {
    Err(Diagnostic::error("`tsdev test` is not written yet").into())
}
