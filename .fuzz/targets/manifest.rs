//! Manifests, in a project that has a file of every kind under any name.
#![no_main]

use tsdev_fuzz::{ByEnding, build};
use tsdev_project::{Overrides, Root};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let sheet = include_bytes!("../../templates/game/gfx/sprites.udg");
    let files: [(&str, &[u8]); 8] = [
        ("tsdev.toml", input),
        (".bas", b"10 PRINT 1"),
        (".asm", b"start: ld hl,start\n ret"),
        (".udg", sheet),
        (".txt", include_bytes!("../../templates/game-1000/gfx/pictures.txt")),
        (".png", include_bytes!("../../examples/bridge-builder/gfx/sprites.png")),
        (".scr", &[0; 6912]),
        (".bin", &[1; 40]),
    ];
    build(&ByEnding(&files), Root::Manifest("tsdev.toml".into()), Overrides::default());
});
