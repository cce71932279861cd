//! TS2068 cartridges.

use tsdev_tape::{Language, Media};

use crate::command::Sandbox;
use crate::{BASIC, CODE, SCREEN, picture, project};

/// Counts in its own bytes, which only RAM allows, and prints the result.
const COUNTER: &str =
    "start: ld hl,digit\n inc (hl)\n ld a,(hl)\n rst $10\n ret\ndigit: db \"4\"\n";

fn first_row(sandbox: &Sandbox, is_original: bool) -> String {
    sandbox.succeed_on(is_original, "tape -o a.dck --verify");
    let ran =
        sandbox.succeed_on(is_original, "run a.dck --headless --frames 200 --json --dump memory");
    ran.json()["screen"][0].as_str().unwrap().to_owned()
}

fn cartridges_run(is_original: bool) {
    let plain = project("2068", BASIC, "FOR n=1 TO 2: READ a: PRINT a;: NEXT n\nDATA 3,4\n");
    assert_eq!(first_row(&plain, is_original), "34");
    // The header that the Technical Manual gives for such a cartridge.
    assert_eq!(
        plain.read("a.dck")[..17],
        [0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 2, 8, 0x80, 0xEF, 1, 0, 0]
    );

    let basic = "DEF FN a()=1+2: DEF FN b$()=\"xyz\"+STR$ FN A()\nPRINT 2*FN a();FN b$()(3 TO )\n";
    assert_eq!(first_row(&project("2068", BASIC, basic), is_original), "6z3");

    for at in ["\"top\"", "40000", "30000"] {
        let sandbox = project(
            "2068",
            &format!("{BASIC}{CODE}at = {at}\n"),
            "PRINT USR @answer;PEEK @answer\n",
        );
        assert_eq!(first_row(&sandbox, is_original), "421", "{at}");
    }
    let shown = project("2068", &format!("{BASIC}{SCREEN}"), "PAUSE 0\n");
    first_row(&shown, is_original);
    assert!(shown.read("memory")[16384..][..6912] == picture());

    for (at, expected) in [("\"top\"", "5"), ("32768", "5"), ("32776", "4")] {
        let sandbox = project("2068", &format!("{CODE}at = {at}\n"), "");
        let open = " ld a,2\n call CHAN_OPEN\n call start\nstay: jr stay\n";
        sandbox.write("answer.asm", [if expected == "4" { open } else { "" }, COUNTER].concat());
        assert_eq!(first_row(&sandbox, is_original), expected, "{at}");
        let aros = Media::read(&sandbox.read("a.dck")).unwrap().cartridge.unwrap().aros();
        assert_eq!(aros.unwrap().language, Language::MachineCode);
    }
}

#[test]
fn basic_and_machine_code_run_from_a_cartridge() {
    cartridges_run(false);
}

#[test]
#[ignore = "needs original ROMs"]
fn cartridges_start_on_the_original_rom() {
    cartridges_run(true);
    let sandbox = Sandbox::new();
    sandbox.succeed("new game");
    sandbox.succeed_on(true, "tape game -o a.dck --verify");
    let rows = |path: &str| {
        sandbox.succeed_on(true, &format!("run {path} --headless --frames 100 --json")).json()["screen"].clone()
    };
    assert_eq!(rows("a.dck")[0], rows("game")[0]);
    assert_ne!(rows("a.dck")[0], "");
}

#[test]
fn what_a_cartridge_cannot_do_is_an_error() {
    let part = "[[part]]\nsource = \"main.bas\"\n";
    for (model, more, basic, message) in [
        (
            "2068",
            "",
            "CLS\nCLS: DEF FN a(x)=x\n",
            "main.bas:2:6: error: a cartridge cannot use DEF FN",
        ),
        ("2068", "", "DEF FN a()=FN a()+FN a()\nPRINT FN a()\n", "cannot use DEF FN"),
        ("2068", SCREEN, "CLS\n", "cannot use the second display file"),
        ("2068", part, "CLS\n", "cannot hold further files"),
        ("2068", &format!("{CODE}at = \"rem\"\n"), "CLS\n", "cannot hold code in a REM"),
        ("2068", &format!("{CODE}at = 32780\n"), "CLS\n", "overlaps"),
        ("2068", "", &format!("REM {}\n", "x".repeat(33_000)), "too long for a cartridge"),
        ("48", "", "CLS\n", "takes no cartridges"),
    ] {
        let sandbox = project(model, &format!("{BASIC}{more}"), basic);
        sandbox
            .write("title.scr", [0; 12288])
            .fail("tape -o a.dck --message-format short", message);
        assert!(!sandbox.path("a.dck").exists());
    }
    project("2068", &format!("{BASIC}[cartridge]\n"), "DEF FN a(x)=x\n").fail("check", "DEF FN");
    project("2068", BASIC, "CLS\nCLS\n")
        .fail("tape -o a.dck --autostart 20", "after its first line");
}

#[test]
fn a_bank_of_ram_keeps_what_is_written_while_paged_out() {
    let bank = "[[cartridge.bank]]\nchunks = \"R.....w.\"\nsource = \"answer.asm\"\n";
    let sandbox = project("2068", bank, "");
    let page = |chunks: u8| format!(" ld a,{chunks}\n out ($F4),a\n");
    let (on, off) = (page(0x41), page(1));
    let code =
        format!("{on} ld ($C000),a\n{off} ld ($C000),a\n{on} ld a,($C000)\n ld ($7000),a\n jr $\n");
    sandbox.write("answer.asm", format!(" org 0\n db 0,1\n dw start\n db $FE\nstart: di\n{code}"));
    sandbox.succeed("run --headless --frames 5 --dump memory");
    assert_eq!(sandbox.read("memory")[0x7000], 0x41);
}

#[test]
fn an_imported_cartridge_is_the_same_and_can_grow() {
    let sandbox = project("2068", BASIC, "10 PRINT 1\n");
    sandbox.succeed("tape -o a.dck");
    assert!(sandbox.succeed("list a.dck").out.contains("10 PRINT 1"));
    sandbox.succeed("import a.dck back");
    sandbox.succeed("tape back");
    assert!(sandbox.read("back/build/back.dck") == sandbox.read("a.dck"));
    sandbox.write("back/src/main.bas", "10 PRINT \"longer\"\n");
    assert_eq!(sandbox.succeed("run back --headless --json").json()["screen"][0], "longer");
}
