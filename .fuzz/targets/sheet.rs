//! Text, PNG and Aseprite sheets, as UDGs, as a font, as data and as TS1000 characters.
#![no_main]

use tsdev_fuzz::{ByEnding, build, choose};
use tsdev_project::{Overrides, Root};

const USES: [(&str, &str); 4] =
    [("2068", "udg"), ("48", "font"), ("48", "sprites"), ("1000", "udg")];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (model, table) = choose(&USES, input);
    let manifest = format!(
        "project = {{ name = 'a', model = '{model}' }}\nbasic.main = 'a.bas'\n[[{table}]]\nsheet = 'sheet'"
    );
    let files = [(".toml", manifest.as_bytes()), (".bas", b"STOP"), ("sheet", input)];
    build(&ByEnding(&files), Root::Manifest("tsdev.toml".into()), Overrides::default());
});
