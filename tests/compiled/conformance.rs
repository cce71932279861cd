//! The conformance programs, compiled and interpreted.

use std::path::Path;

use serde_json::Value;
use tsdev_live::Script;
use tsdev_model::{Model, SPECTRUM_48, TS1000, TS2068};
use tsdev_tape::Tape;

use crate::support::{FRAME_LIMIT, Rig, assert_none_failed, is_zx81, try_basic, unhex};
use crate::{difference, interpreted, try_compile};

/// These read the clock, the beam, how long a key is held, or how much memory there is.
const LEFT_OUT: [&str; 7] = [
    "on_err_break",
    "ports_2068",
    "rnd",
    "usr_rst10_codes_123_127",
    "error_4_gosub_depth",
    "error_4_out_of_memory",
    "report_4_out_of_memory",
];

fn compare(rig: Rig, name: &str, source: &str, record: &Value, is_own: bool) -> Option<String> {
    let model = rig.model.with_ram(record["ram"].as_u64().unwrap_or(0) as u16).unwrap_or(rig.model);
    let compiled = match try_compile(source, model) {
        Ok(build) => build,
        // A machine with 1K or 2K has no room for the runtime.
        Err(error) => {
            return (model.ram_size > 2048 || !error.contains("no room"))
                .then_some(format!("{name}: {error}"));
        }
    };
    let sessions = [interpreted(source, model), compiled].map(|build| {
        let mut session = Rig { model, ..rig }.boot();
        session.start(&build).unwrap();
        session.script = Script::typing(record["keys"].as_str().unwrap_or("")).unwrap();
        for (player, switches) in record["joysticks"].as_object().into_iter().flatten() {
            let joystick = &mut session.script.joysticks[player.parse::<usize>().unwrap() - 1];
            for name in switches.as_array().unwrap() {
                *joystick.switch(name.as_str().unwrap()).unwrap() = true;
            }
        }
        session
            .machine
            .deck
            .insert(Tape::read(&unhex(record["tape"].as_str().unwrap_or(""))).0.blocks);
        session
    });
    let limit = if is_own { FRAME_LIMIT } else { 500 };
    let found = difference(sessions, limit)
        .unwrap_or(is_own.then(|| "it does not end interpreted".to_owned()));
    found.map(|found| format!("{name}: {found}"))
}

/// The Spectrum is given those of the TS2068's that it can run, besides its own.
fn programs(rig: Rig) {
    let folders: &[&Model] = if is_zx81(rig.model) { &[&TS1000] } else { &[&TS2068, rig.model] };
    let mut paths = Vec::new();
    for model in folders {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(model.name);
        paths.extend(
            std::fs::read_dir(folder.join("programs")).unwrap().map(|it| it.unwrap().path()),
        );
    }
    paths.retain(|path| path.extension().unwrap() == "bas");
    paths.sort();
    paths.dedup();
    let (mut failures, mut tried) = (Vec::new(), 0);
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let source = std::fs::read_to_string(&path).unwrap();
        let record =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let is_own = path.ancestors().nth(2).unwrap().ends_with(rig.model.name);
        // Machine code that calls the TS2068's ROM is no use to a Spectrum.
        if (is_own || !name.starts_with("usr_"))
            && !LEFT_OUT.contains(&name)
            && try_basic(&source, rig.model).0.is_some()
        {
            failures.extend(compare(rig, name, &source, &record, is_own));
            tried += 1;
        }
    }
    println!("{}: {tried} programs\n{}", rig.model.name, failures.join("\n"));
    assert_none_failed(&failures, tried);
}

macro_rules! for_each_model {
    ($($module:ident $model:ident,)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn on_the_built_in_firmware() {
                programs(Rig::builtin(&$model));
            }

            #[test]
            #[ignore = "needs the model's ROM in TSDEV_ROM_DIR"]
            fn on_the_original_rom() {
                programs(Rig::original(&$model));
            }
        }
    )*};
}

for_each_model! {
    ts2068 TS2068,
    spectrum SPECTRUM_48,
    ts1000 TS1000,
}
