//! Whole programs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tsdev_live::Script;
use tsdev_model::{Model, TS2068, display};
use tsdev_tape::{Format, Tape};

use crate::support::{FRAME_LIMIT, Rig, assert_none_failed, build_basic, hex, unhex, variables};
use crate::{is_portable, records};

/// Records of the TS2068's own reports, stack and character codes.
const TIMEX_ONLY: [&str; 4] = ["error_j_", "error_s_", "error_4_gosub_depth", "usr_rst10_codes"];

pub fn sources(model: &Model) -> BTreeMap<String, PathBuf> {
    let paths = std::fs::read_dir(records(model).join("programs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().unwrap() == "bas");
    sources.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path)).collect()
}

/// Splits a row into cells, some of which are a backslash and a letter.
fn cells(row: &str) -> Vec<String> {
    let mut characters = row.chars();
    let cell = || {
        characters.next().map(|first| {
            [first].into_iter().chain((first == '\\').then(|| characters.next().unwrap())).collect()
        })
    };
    std::iter::from_fn(cell).collect()
}

/// A cell that the record could not read may be anything, since it may resemble one of our glyphs.
fn rows_match(expected: &str, actual: &str) -> bool {
    let (expected, actual) = (cells(expected), cells(actual));
    expected.len() == actual.len()
        && expected.iter().zip(&actual).all(|(wanted, got)| wanted == got || wanted == "\u{FFFD}")
}

/// What differs from the record. One `inherited` from the TS2068 has that model's bytes and timing.
fn differences(rig: Rig, source: &str, record: &Value, inherited: bool) -> Vec<String> {
    let (build, mut session) = (build_basic(source, rig.model), rig.boot());
    session.start(&build).unwrap();
    session.script = Script::typing(record["keys"].as_str().unwrap_or("")).unwrap();
    for (player, switches) in record["joysticks"].as_object().into_iter().flatten() {
        let joystick = &mut session.script.joysticks[player.parse::<usize>().unwrap() - 1];
        switches
            .as_array()
            .unwrap()
            .iter()
            .for_each(|name| *joystick.switch(name.as_str().unwrap()).unwrap() = true);
    }
    session.machine.deck.insert(Tape::read(&unhex(record["tape"].as_str().unwrap_or(""))).0.blocks);
    let Some(ending) = session.run(FRAME_LIMIT) else { return vec!["it does not end".to_owned()] };

    let machine = &session.machine;
    let pixels: Vec<u8> =
        (0..176).flat_map(|y| machine.peek_bytes(display::pixel_address(y, 0), 32)).collect();
    let results = [
        ("report", ending.report().map_or(format!("{ending:?}"), str::to_owned)),
        ("program", hex(&build.program.bytes())),
        ("attributes", hex(&machine.peek_bytes(display::ATTRIBUTES, 768))),
        ("pixels_sha256", hex(&Sha256::digest(&pixels))),
        ("variables", hex(&variables(&session))),
        (
            "saved",
            hex(&Tape { blocks: machine.deck.recorded().to_vec(), ..Tape::default() }
                .write(Format::Tap)),
        ),
    ];
    let mut found = Vec::new();
    for (key, actual) in results.iter().filter(|(key, _)| !(inherited && *key == "program")) {
        found.extend(
            record[key]
                .as_str()
                .filter(|wanted| wanted != actual)
                .map(|wanted| format!("{key} is {actual}, not {wanted}")),
        );
    }
    for (wanted, actual) in record["screen"].as_array().unwrap().iter().zip(session.screen()) {
        found.extend(
            (!rows_match(wanted.as_str().unwrap(), &actual))
                .then(|| format!("a row is {actual:?}, not {wanted}")),
        );
    }
    if let Some(wanted) = record["t_states"]
        .as_f64()
        .filter(|wanted| !inherited && (rig.is_original || *wanted > 1e6))
    {
        let ratio = ending.t_states as f64 / wanted;
        println!("{ratio:.4}");
        found.extend(
            ((ratio - 1.0).abs() > if rig.is_original { 0.005 } else { 0.10 })
                .then(|| format!("it takes {ratio:.3} times as long")),
        );
    }
    found
}

pub fn programs(rig: Rig) {
    let (own, mut all) = (sources(rig.model), sources(&TS2068));
    all.retain(|name, path| {
        is_portable(&std::fs::read_to_string(path).unwrap())
            && !TIMEX_ONLY.iter().any(|start| name.starts_with(start))
    });
    all.extend(own.clone());
    let mut failures = Vec::new();
    for (name, path) in &all {
        let record =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let found = differences(
            rig,
            &std::fs::read_to_string(path).unwrap(),
            &record,
            !own.contains_key(name),
        );
        failures
            .extend(found.first().map(|first| format!("{name}: {first} ({} in all)", found.len())));
    }
    assert_none_failed(&failures, all.len());
}
