//! What a manifest says about its tape.

use tsdev_model::{Diagnostics, Loader};

use super::table::Table;

/// The manifest's top-level keys that are read here.
pub const KEYS: &[&str] = &[];

#[derive(Clone, Debug, Default)]
pub struct Description {
    pub shrink: bool,
}

impl Description {
    pub(super) fn read(_top: &Table, _loader: &Loader, _errors: &mut Diagnostics) -> Description {
        Description::default()
    }

    /// Whether it makes a tape without any other source.
    pub fn has_contents(&self) -> bool {
        false
    }
}
