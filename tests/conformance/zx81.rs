//! The TS1000's records, which have columns of their own.

use serde_json::Value;
use tsdev_basic::grammar::{check_line, split_line_number};
use tsdev_basic::tokenise;
use tsdev_live::{Landmark, Script, Session};
use tsdev_model::zx81::{charset, sysvar};
use tsdev_model::{TS1000, ZX81};

use crate::programs::sources;
use crate::support::{FRAME_LIMIT, Rig, assert_none_failed, build_basic, hex, unhex, variables};
use crate::tables::{self, check, compiled, own_rows};

#[test]
fn compiled_numbers() {
    tables::compiled_numbers(&TS1000);
}

#[test]
fn compiled_syntax() {
    let compile = |row: &[String]| {
        let typed = tokenise(&row[0], TS1000.dialect).bytes;
        let error_at = match split_line_number(&typed, TS1000.dialect) {
            Ok((_, start)) => {
                check_line(&typed[start..], TS1000.dialect).error.map(|error| start + error.at)
            }
            Err(error) => Some(error.at),
        };
        // A marker at the end follows the cursor. Line 0 cannot be typed, but tsdev can store it.
        let marker = error_at.map(|at| (at + usize::from(at >= typed.len())).to_string());
        let stored = compiled(&row[0], &TS1000).filter(|line| line[..2] != [0, 0]);
        let stored = hex(&stored.unwrap_or_default());
        format!("{stored} {} {}", hex(&typed), marker.unwrap_or_default())
    };
    check(own_rows(&TS1000, "syntax.tsv"), |row| row[2..].join(" "), compile);
}

fn program(session: &Session) -> Vec<u8> {
    let range = session.program_range();
    session.machine.peek_bytes(range.start, range.len() as u16)
}

/// Enters each line of the syntax table at the machine's own prompt.
fn editor(rig: Rig) {
    let enter = |row: &[String]| {
        let mut session = rig.boot();
        session.enter(&unhex(&row[3]));
        session.run_to(Landmark::Editor).unwrap();
        let marker = session
            .machine
            .peek_word(sysvar::X_PTR)
            .checked_sub(session.machine.peek_word(sysvar::E_LINE));
        let marker = marker.filter(|at| *at < 0x100).map(|at| at.to_string());
        format!("{} {}", hex(&program(&session)), marker.unwrap_or_default())
    };
    check(own_rows(&TS1000, "syntax.tsv"), |row| format!("{} {}", row[2], row[4]), enter);
}

fn expressions(rig: Rig) {
    let evaluate = |row: &[String]| {
        let (name, skipped) = if row[1] == "string" { ("A$", 3) } else { ("A", 1) };
        let seed = if row[2].is_empty() { String::new() } else { format!("10 RAND {}\n", row[2]) };
        let source = format!("{seed}20 LET {name}={}\n30 PRINT {name}", row[0]);
        let mut session = rig.start_fast(&source);
        let ending = session.run(FRAME_LIMIT).unwrap();
        match ending.report().unwrap().split_once('/').unwrap().0 {
            "0" => format!("{} {} ", hex(&variables(&session)[skipped..]), session.screen()[0]),
            code => format!("  {code}"),
        }
    };
    check(own_rows(&TS1000, "expressions.tsv"), |row| row[3..].join(" "), evaluate);
}

/// In FAST the original must be exact. In SLOW the records depend on where in a frame they began.
fn timing(rig: Rig) {
    let time = |row: &[String]| {
        let source = row[1].replace(" | ", "\n");
        let columns = [(&TS1000, true), (&TS1000, false), (&ZX81, true), (&ZX81, false)];
        let mut problems = Vec::new();
        for ((model, is_fast), wanted) in columns.into_iter().zip(&row[2..]) {
            let rig = Rig { model, ..rig };
            let mut session = if is_fast { rig.start_fast(&source) } else { rig.start(&source) };
            let t_states = session.run(FRAME_LIMIT).unwrap().t_states;
            let ratio = t_states as f64 / wanted.parse::<f64>().unwrap();
            println!(
                "{} {} {} {ratio:.4}",
                row[0],
                model.name,
                if is_fast { "FAST" } else { "SLOW" }
            );
            let tolerance = if rig.is_original && is_fast { 0.001 } else { 0.05 };
            problems.extend(
                ((ratio - 1.0).abs() > tolerance).then(|| format!("{ratio:.3} times as long")),
            );
        }
        problems.join(", ")
    };
    check(own_rows(&TS1000, "timing.tsv"), |_| String::new(), time);
}

fn differences(rig: Rig, source: &str, record: &Value, from_tape: bool) -> Vec<String> {
    let model = TS1000.with_ram(record["ram"].as_u64().unwrap_or(16) as u16).unwrap();
    let (build, mut session) = (build_basic(source, model), Rig { model, ..rig }.boot());
    match from_tape {
        true => session.load(&build.tape(Default::default())).unwrap(),
        false => session.start(&build).unwrap(),
    }
    session.script = Script::typing(record["keys"].as_str().unwrap_or("")).unwrap();
    let Some(ending) = session.run(FRAME_LIMIT) else { return vec!["it does not end".to_owned()] };
    let rows: Vec<&str> =
        record["screen"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    let text = |key: &str| record[key].as_str().unwrap_or("").to_owned();
    let results = [
        ("report", ending.report().map_or(format!("{ending:?}"), str::to_owned), text("report")),
        ("program", hex(&build.program.bytes()), text("program")),
        ("screen", session.screen().join("|"), rows.join("|")),
        ("variables", hex(&variables(&session)), text("variables")),
    ];
    let mut found: Vec<String> = (results.iter())
        .filter(|(_, actual, wanted)| actual != wanted)
        .map(|(key, actual, wanted)| format!("{key} is {actual}, not {wanted}"))
        .collect();
    if let Some(wanted) = record["t_states"].as_f64().filter(|wanted| *wanted > 1e6 && !from_tape) {
        let ratio = ending.t_states as f64 / wanted;
        println!("{ratio:.4}");
        found.extend(
            ((ratio - 1.0).abs() > 0.10).then(|| format!("it takes {ratio:.3} times as long")),
        );
    }
    found
}

/// Each program is run as RUN would start it, and again from its tape.
fn programs(rig: Rig) {
    let (all, mut failures) = (sources(&TS1000), Vec::new());
    for (name, path) in &all {
        let record =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let source = std::fs::read_to_string(path).unwrap();
        let found = [false, true].map(|from_tape| differences(rig, &source, &record, from_tape));
        failures.extend(found.concat().first().map(|first| format!("{name}: {first}")));
    }
    assert_none_failed(&failures, all.len());
}

#[test]
fn every_code_lists_as_text_that_gives_it_back() {
    for code in (0..=255).filter(|code| ![charset::QUOTE, charset::NEWLINE].contains(code)) {
        for body in [vec![234, code, 27], vec![245, charset::QUOTE, code, 0, charset::QUOTE]] {
            let text = tsdev_basic::list_line(&body, TS1000.dialect);
            assert_eq!(tokenise(&text, TS1000.dialect).bytes, body, "{text}");
        }
    }
}

macro_rules! on_each_firmware {
    ($($check:ident),*) => {
        mod builtin {
            $(#[test] fn $check() { super::$check(super::Rig::builtin(&super::TS1000)) })*
        }
        mod original_rom {
            $(#[test] #[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"] fn $check() { super::$check(super::Rig::original(&super::TS1000)) })*
        }
    };
}

on_each_firmware!(editor, expressions, timing, programs);
