//! The ZX81's family.

use tsdev_basic::grammar::{check_line, significant, with_hidden};
use tsdev_basic::tokenise;
use tsdev_live::{Landmark, Session};
use tsdev_model::zx81::charset::{CURSOR, NEWLINE, NUMBER};
use tsdev_model::zx81::sysvar::*;
use tsdev_model::{TS1000, TS1500, ZX81};

use crate::generated::{compare, for_seeds, programs};
use crate::support::generator::Generator;
use crate::support::{Rig, between, hex};

/// The display file byte for byte, and all but the clock and the original's scratch variables.
pub fn observe(session: &Session, has_ended: bool) -> Vec<(String, String)> {
    let private = [
        (FLAGS, 1),
        (DEST, 2),
        (CH_ADD, 4),
        (BERG, 3),
        (LAST_K, 3),
        (FLAGX, 5),
        (FRAMES, 2),
        (CDFLAG, 1),
    ];
    let is_public = |address: &u16| {
        !private.iter().any(|(start, size)| (*start..start + size).contains(address))
    };
    let public = (ERR_NR..MEMBOT).filter(|address| has_ended && is_public(address));
    let mut parts = vec![
        ("screen".to_owned(), session.screen().join("|")),
        ("display file".to_owned(), hex(&between(session, D_FILE, VARS))),
        ("mode".to_owned(), (session.machine.peek(CDFLAG) & SLOW_WANTED.mask).to_string()),
    ];
    parts.extend(
        public
            .map(|address| (format!("PEEK {address}"), session.machine.peek(address).to_string())),
    );
    parts
}

#[test]
#[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"]
fn generated_programs_on_the_original_rom() {
    programs(&TS1000);
}

#[test]
#[ignore = "needs the ZX81 and TS1500 ROMs in TSDEV_ROM_DIR"]
fn generated_programs_on_the_original_rom_of_each_other_machine() {
    let models = [&ZX81, &TS1500, &TS1500, TS1000.with_ram(2).unwrap()];
    for_seeds(4000, |seed| {
        let (model, seed) = (models[seed as usize % 4], seed + 10_000);
        let source = Generator::new(model, seed).program();
        // In 2K, only those that leave room to run.
        let fits =
            crate::support::try_basic(&source, model).0.is_some_and(|build| build.free > 700);
        fits.then(|| compare(model, &source, "", 3000)).flatten()
    });
}

#[test]
#[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"]
fn typing_at_input_on_the_original_rom() {
    for_seeds(400, |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let model = TS1000.with_ram([2, 16][random.usize(..2)]).unwrap();
        let keys = [
            "1",
            "2",
            "A",
            "B",
            "+",
            "\"",
            " ",
            ".",
            "(",
            "\n",
            "\n",
            "{DELETE}",
            "{LEFT}",
            "{RIGHT}",
            "{EDIT}",
            "{STOP}",
            "{FUNCTION}",
            "{GRAPHICS}",
            "1234567890+1234567890",
        ];
        let [first, second] = [(); 2].map(|()| ["A", "A$", "B$(2 TO 3)"][random.usize(..3)]);
        let (mode, row) = (["FAST", "SLOW"][random.usize(..2)], random.u8(18..22));
        let source = format!(
            "{mode}\nLET A=1\nDIM B$(4)\nPRINT AT {row},5;\"X\";\nINPUT {first}\nPRINT A;\nINPUT {second}"
        );
        let typed: String =
            (0..random.usize(..16)).map(|_| keys[random.usize(..keys.len())]).collect();
        // In SLOW, with a collapsed display, the original misses keys while it redraws a long line.
        let pause = if mode == "SLOW" && model.ram_size < 0x4000 { 40 } else { 0 };
        let frames = typed.len() * (36 + pause) + typed.matches('\n').count() * 60 + 200;
        let paced = |key: char| match key {
            '\n' => "\n{WAIT 60}".to_owned(),
            '0'..='9' => format!("{key}{{WAIT {pause}}}"),
            _ => key.to_string(),
        };
        let keys: String = typed.chars().map(paced).collect();
        compare(model, &source, &format!("{{WAIT 60}}{keys}"), frames as u64)
    });
}

#[test]
#[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"]
fn saving_and_loading_on_the_original_rom() {
    let programs = [
        "10 LET A=1\n20 SAVE \"G\"\n30 PRINT A\n40 IF PEEK 16384<>255 OR PEEK 16392 THEN STOP",
        "10 SAVE \"ONE\"\n20 PRINT \"X\"\n30 SAVE \"TWO\"\n40 LOAD \"THREE\"",
        "10 POKE 16390,0\n20 LET A$=\"NAME\"\n30 SAVE A$\n40 PRINT A$",
    ];
    for_seeds(programs.len() as u64, |seed| {
        compare(&TS1000, programs[seed as usize % 3], "{WAIT 99} ", 400)
    });
}

/// Statements with a byte or two changed must be refused or stored just as the editor does.
#[test]
#[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"]
fn damaged_lines_on_the_original_rom() {
    let (model, dialect) = (&TS1000, TS1000.dialect);
    let mut prompt = Rig::original(model).start_fast("");
    prompt.run_to(Landmark::Editor).unwrap();
    for_seeds(20_000, |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut typed = tokenise(&Generator::new(model, seed).statement(), dialect).bytes;
        for _ in 0..random.usize(1..3) {
            let likely = dialect.own(random.choice(*b"(),;:\"$=. A1E\xCC").unwrap());
            let byte = if random.bool() { random.u8(..) } else { likely };
            let at = random.usize(1..=typed.len());
            typed.splice(
                at..(at + random.usize(..2)).min(typed.len()),
                random.bool().then_some(byte),
            );
        }
        // No key gives these. A long line would not fit, and a long exponent takes for ever.
        typed.retain(|code| ![NEWLINE, NUMBER, CURSOR].contains(code));
        if typed.len() > 200
            || typed.windows(4).any(|codes| {
                codes[0] == 42 && codes[1..].iter().all(|code| (28..38).contains(code))
            })
        {
            return None;
        }
        let checked = check_line(&typed, dialect);
        let mut ours = [with_hidden(&typed, &checked.hidden), vec![NEWLINE]].concat();
        ours.drain(
            ..if checked.error.is_none() { significant(&ours, 0, dialect) } else { ours.len() },
        );
        let mut session = prompt.clone();
        session.enter(&[&[dialect.own(b'1')], &typed[..]].concat());
        session.run_to(Landmark::Editor).unwrap();
        let stored = session.line_bytes(1).split_off(4.min(session.line_bytes(1).len()));
        let text = tsdev_basic::list_line(&typed, dialect);
        (ours != stored)
            .then(|| format!("{text} is stored as {}, not {}", hex(&ours), hex(&stored)))
    });
}

#[test]
#[ignore = "needs the ZX81 ROM in TSDEV_ROM_DIR"]
fn memory_runs_out_as_on_the_original_rom() {
    let model = TS1000.with_ram(1).unwrap();
    for statement in [
        "PRINT 1",
        "PRINT \"A\"",
        "LET A=RND",
        "LET A=SIN 1",
        "LET A=2**3",
        "LET A=ASN .5",
        "LET A=VAL \"1\"",
        "LET A=PEEK 0",
        "PRINT Z$(1)",
    ] {
        let [builtin, original] = [Rig::builtin(model), Rig::original(model)].map(|rig| {
            let sizes: Vec<u16> = (1..900).collect();
            sizes.partition_point(|size| {
                let mut session = rig.start_fast(&format!("10 DIM Z$({size})\n20 {statement}"));
                session.run(600).unwrap().report() == Some("0/20")
            })
        });
        assert!(
            original > 500 && builtin.abs_diff(original) <= 12,
            "{statement}: {builtin}, not {original}"
        );
    }
}
