//! What can go wrong.

use std::fmt;
use std::time::Duration;

/// What is wrong with a tape file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// Counted from 1.
    pub block: usize,
    /// Where the block starts in the file. In a recording, where the fault is in the block.
    pub offset: usize,
    /// Where the fault is in a recording.
    pub time: Option<Duration>,
    pub cause: String,
}

/// Why a file cannot be read or written at all, in words that can follow its name and a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Damage { block, offset, cause, .. } = self;
        match self.time {
            Some(time) => {
                write!(out, "block {block}, at {} (its byte {offset}): {cause}", minutes(time))
            }
            None => write!(out, "block {block}, at byte {offset}: {cause}"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Damage {}
impl std::error::Error for Refusal {}

pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(reason.into()))
}

/// A time as a sound editor shows it, such as `1:07.3`.
pub fn minutes(time: Duration) -> String {
    let tenths = (time.as_millis() + 50) / 100;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
