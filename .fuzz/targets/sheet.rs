//! Text, PNG and Aseprite sheets, as UDGs, as a font, as data and as TS1000 characters.
#![no_main]

#[path = "../../graphics/tests/graphics/aseprite_files.rs"]
#[allow(dead_code)]
mod aseprite_files;

use tsdev_fuzz::{ByEnding, build, choose};
use tsdev_project::{Overrides, Root};

const USES: [(&str, &str); 4] =
    [("2068", "udg"), ("48", "font"), ("48", "sprites"), ("1000", "udg")];

/// An input that starts with `ase` lists changes to an Aseprite file: two bytes of place, and a value.
fn sheet(input: &[u8]) -> Vec<u8> {
    let Some(changes) = input.strip_prefix(b"ase") else { return input.to_vec() };
    let mut file = aseprite_files::sample();
    for &[low, high, value] in changes.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % file.len();
        file[place] = value;
    }
    file
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (model, table) = choose(&USES, input);
    let manifest = format!(
        "project = {{ name = 'a', model = '{model}' }}\nbasic.main = 'a.bas'\n[[{table}]]\nsheet = 'sheet'"
    );
    let files = [(".toml", manifest.as_bytes()), (".bas", b"STOP"), ("sheet", &sheet(input))];
    build(&ByEnding(&files), Root::Manifest("tsdev.toml".into()), Overrides::default());
});
