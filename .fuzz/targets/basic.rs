//! BASIC in every notation, for every model.
#![no_main]

use tsdev_basic::{Notation, Program};
use tsdev_fuzz::{ByEnding, any_model, build, choose};
use tsdev_project::{Overrides, Root};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let model = any_model(input);
    let choices = input.len() / 5;
    let notation = choose(&Notation::ALL, &input[..choices / 2]);
    let overrides = Overrides {
        model: Some(model),
        notation: Some(notation).filter(|it| choices % 2 == 0 && it.suits(model.dialect.family)),
        shrink: choices % 3 == 0,
        unchecked: choices % 7 == 0,
        compile: Some(choices % 5 == 0),
        ..Overrides::default()
    };
    let files = ByEnding(&[("main.bas", input), (".bas", b"@other: RETURN")]);
    if let Some((build, _)) = build(&files, Root::Basic("main.bas".into()), overrides) {
        Program::read(&build.program.bytes(), model.dialect).source(model.dialect);
    }
});
