//! The compiler and both firmwares against records of what the original ROMs do.
//! `2068/README.md` and `1000/README.md` describe the records.

#[path = "../support/mod.rs"]
mod support;

mod programs;
mod tables;
mod zx81;

use std::path::{Path, PathBuf};

use support::Rig;
use tsdev_model::{Model, SPECTRUM_48, TS2068};

fn records(model: &Model) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(model.name)
}

/// Whether a TS2068 record can be expected to hold for the Spectrum, when that has none of its own.
fn is_portable(text: &str) -> bool {
    let timex_only = ["DELETE", "ON ERR", "STICK", "SOUND", "FREE", "RESET", "OUT 245", "IN 244"];
    !timex_only.iter().any(|word| text.contains(word))
}

macro_rules! on_each_firmware {
    ($($module:ident $model:ident $reason:literal,)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn compiled_numbers_and_syntax() {
                tables::compiled_numbers(&$model);
                tables::compiled_syntax(&$model);
            }

            on_each_firmware!(@each $model $reason: tables::expressions, tables::timing, tables::editor, programs::programs);
        }
    )*};
    (@each $model:ident $reason:literal: $($source:ident::$check:ident),*) => {
        mod builtin {
            use super::*;
            $(#[test] fn $check() { $source::$check(Rig::builtin(&$model)) })*
        }
        mod original {
            use super::*;
            $(#[test] #[ignore = $reason] fn $check() { $source::$check(Rig::original(&$model)) })*
        }
    };
}

on_each_firmware! {
    ts2068 TS2068 "needs the TS2068 ROM in TSDEV_ROM_DIR",
    spectrum SPECTRUM_48 "needs the 48K ROM in TSDEV_ROM_DIR",
}
