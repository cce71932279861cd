//! A limit on the work that a test does while the program is not running, when the machine's clock
//! cannot limit it.

use tsdev_live::expression::Memo;
use tsdev_model::Diagnostic;

use super::StepResult;
use crate::limits;

pub const STANDING_STILL: &str = "the program runs only in `wait`, `press`, `type` and `call`";

/// In the units of [`Memo::work`].
#[derive(Default)]
pub struct Effort(usize);

impl Effort {
    pub const KEY: usize = 20;
    pub const PICTURE: usize = 100_000;

    pub fn add(&mut self, effort: usize) {
        self.0 += effort;
    }

    pub fn add_bytes(&mut self, bytes: usize) {
        self.add(bytes / Memo::BYTES_AT_ONCE);
    }

    pub fn check(&self) -> StepResult {
        if self.0 <= limits::EFFORT {
            return Ok(());
        }
        let error = Diagnostic::error("the test has done too much without letting the program run");
        Err(error.hint(STANDING_STILL).into())
    }
}
