//! Unusual names of files, and text that a terminal would obey.

use std::ffi::OsString;

use tsdev_tape::{Format, Header, Tape};

use crate::command::{Ran, Sandbox};

/// Sets a window's title, clears the screen in seven bits and in eight, and reverses what follows.
const CODES: &str = "\x1B]0;x\x07\x1B[2J\u{9B}2J\x7F\x08\u{202E}";

#[track_caller]
fn assert_inert(ran: &Ran) {
    let is_active = |it: char| (it.is_control() && it != '\n') || it == '\u{202E}';
    assert!(!ran.out.contains(is_active) && !ran.err.contains(is_active), "{ran:?}");
    assert!(ran.status <= 2 && ran.out.len() + ran.err.len() > 0, "{ran:?}");
}

/// Runs it in each message format. `NAME` stands for the name.
fn run_with_name(sandbox: &Sandbox, line: &str, name: &OsString) -> [Ran; 3] {
    ["human", "short", "json"].map(|format| {
        let mut command = sandbox.command(&format!("--message-format {format}"));
        for word in line.replace("FORMAT", format).split(' ') {
            let mut whole = if word.starts_with("NAME") { name.clone() } else { OsString::new() };
            whole.push(word.trim_start_matches("NAME"));
            command.arg(whole);
        }
        Sandbox::finish(&mut command)
    })
}

#[test]
fn every_command_takes_any_name_that_the_system_does() {
    let mut names: Vec<OsString> = vec!["my game's café 日本".into()];
    if cfg!(unix) {
        names.push(format!("a\"\\$\n{CODES}").into());
    }
    // Other systems have no such names.
    #[cfg(target_os = "linux")]
    names.push(std::os::unix::ffi::OsStringExt::from_vec(b"caf\xE9\xFF".to_vec()));
    for name in names {
        let sandbox = Sandbox::new();
        for line in [
            "new NAME-FORMAT --template blank",
            "check NAME-human",
            "build NAME-human --symbols",
            "test NAME-human --coverage --lcov NAME.lcov",
            "profile NAME-human",
            "run NAME-human/src/main.bas --headless --screenshot NAME.png",
            "watch NAME-human --headless --frames 2",
            "tape NAME-human -o NAME.tap",
            "list NAME.tap",
            "run NAME.tap --headless",
            "import NAME.tap NAME-back-FORMAT",
            "tape NAME-back-human",
        ] {
            for ran in run_with_name(&sandbox, line, &name) {
                assert_eq!(ran.status, 0, "{line}: {ran:?}");
                if !line.starts_with("check") {
                    assert_inert(&ran);
                }
            }
        }
        for line in ["check NAME.bas", "list NAME.lcov", "rom add NAME.png", "list a NAME"] {
            run_with_name(&sandbox, line, &name).iter().for_each(assert_inert);
        }
    }
}

#[test]
#[cfg(unix)]
fn json_keeps_a_name_exactly_and_a_short_message_keeps_to_one_line() {
    let (sandbox, name) = (Sandbox::new(), format!("a\n{CODES}.bas"));
    let [human, short, json] =
        run_with_name(sandbox.write(&name, "PRIMT"), "check NAME", &(&name).into());
    [&human, &short, &json].into_iter().for_each(assert_inert);
    assert_eq!(short.err.lines().count(), 1);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json.err).unwrap()["file"], name);
}

#[test]
fn control_codes_in_sources_stay_text() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.bas", format!("#include \"{CODES}\"\nPRINT {CODES}"))
        .write("a.asm", format!("twice: nop ; {CODES}\ntwice: nop\n display \"{CODES}\""))
        .write("b.asm", format!(" nop\n display \"{CODES}\""))
        .write("b.bas", "CLS")
        .write("tests/a.test", format!("test {CODES}\nexpect 1 = 2"))
        .write("tsdev.toml", "[project]\nname = \"\\u001b[2J\"\n[basic]\nmain = \"b.bas\"");
    for line in ["check a.bas", "check a.asm", "asm b.asm -o b", "test b.bas", "build"] {
        run_with_name(&sandbox, line, &OsString::new()).iter().for_each(assert_inert);
    }
    assert!(sandbox.succeed("check").err.starts_with(r"\u001b[2J builds"));
}

#[test]
fn a_projects_name_cannot_lead_out_of_build() {
    let sandbox = Sandbox::new();
    sandbox.write("in/tsdev.toml", "[project]\nname = '../../a'\n[basic]\nmain = 'a.bas'");
    sandbox.write("in/a.bas", "CLS").succeed("build in");
    assert_eq!([sandbox.entries(""), sandbox.entries("in/build")], [["in"], ["_.._a.tap"]]);
}

#[test]
fn a_tapes_names_stay_text_and_import_stays_in_its_folder() {
    let mut tape = Tape::default();
    let names: [&[u8]; 8] = [
        b"../../out",
        b"/out",
        b"..\\out",
        b"C:out",
        b"..",
        b"nul",
        b"\x1B[2J\x9B\x07",
        b"\"\n[x]\0",
    ];
    for name in names {
        tape.add_block(0, &Header::code(name, 1, 40_000).bytes());
        tape.add_block(255, &[1]);
    }
    let description = b"\x30\x06\x1B[2J\x9B\x07".to_vec();
    let sandbox = Sandbox::new();
    sandbox.write("a.tzx", [tape.write(Format::Tzx), description].concat());
    for line in ["list a.tzx", "tape a.tzx -o a.tap", "import a.tzx in/side/FORMAT"] {
        for ran in run_with_name(&sandbox, line, &OsString::new()) {
            assert_inert(&ran);
            assert_eq!(ran.status, 0, "{ran:?}");
        }
    }
    assert_eq!(sandbox.entries(""), ["a.tap", "a.tzx", "in"]);
    assert_eq!(sandbox.entries("in"), ["side"]);
    assert_eq!(sandbox.entries("in/side"), ["human", "json", "short"]);
    let manifest = String::from_utf8(sandbox.read("in/side/human/tsdev.toml")).unwrap();
    assert!(!manifest.contains(|it: char| it.is_control() && it != '\n'), "{manifest}");
    sandbox.succeed("tape in/side/human -o back.tap");
    assert_eq!(sandbox.read("back.tap"), tape.write(Format::Tap));
}

#[test]
#[cfg(unix)]
fn a_suggested_command_can_be_pasted_into_a_shell() {
    for name in ["plain", "two words", "it's $HOME!", "-dash"] {
        let sandbox = Sandbox::new();
        let made = Sandbox::finish(sandbox.command("new --template blank --").arg(name));
        let change = made.out.lines().find(|line| line.starts_with("    cd ")).unwrap();
        let ran = Sandbox::finish(&mut sandbox.command_after(change, "check"));
        assert!(ran.err.starts_with(&format!("{name} builds")), "{ran:?}");
    }
}
