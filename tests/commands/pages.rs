//! The 128K, and projects with code in pages.

use serde_json::json;

use crate::command::Sandbox;

const MANIFEST: &str = "[project]\nmodel='128'\n[basic]\nmain='a.bas'\n[[code]]\nsource='trunk.asm'\n\
    [[code]]\nsource='one.asm'\npage=1\nat=49152\n[[code]]\nsource='six.asm'\npage=6\nat=49152\n";
const TRUNK: &str = "both: ld a,16+$$one\n call page_in\n call one\n push hl\n ld a,16+$$six\n call page_in\n\
    \x20call six\n pop bc\n add hl,bc\n push hl\n ld a,16\n call page_in\n pop bc\n ret\n\
    page_in: ld (BANKM),a\n ld bc,$7FFD\n out (c),a\n ret\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("tsdev.toml", MANIFEST)
        .write("a.bas", "PRINT USR @both")
        .write("trunk.asm", TRUNK);
    sandbox.write("one.asm", "one: ld hl,100\n ret\n").write("six.asm", "six: ld hl,6000\n ret\n");
    sandbox
}

fn pages_load_by_every_route(is_original: bool) {
    let sandbox = project();
    assert_eq!(sandbox.play(is_original, ".")["screen"][0], "6100");
    for name in ["a.tap", "a.tzx", "a.sna", "a.z80", "a.szx"] {
        sandbox.succeed(&format!("tape -o {name} --verify"));
        let screen = &sandbox.play(is_original, name)["screen"];
        assert!(screen.as_array().unwrap().contains(&json!("6100")), "{name}: {screen}");
    }
}

#[test]
fn pages_load_directly_from_tape_and_from_a_snapshot() {
    pages_load_by_every_route(false);
}

#[test]
#[ignore = "needs the 128K's ROM in TSDEV_ROM_DIR"]
fn pages_load_on_the_original_rom() {
    pages_load_by_every_route(true);
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.bas",
        "PLAY \"a\": LET n=7: SAVE !\"f\" CODE 0,1: LOAD !\"f\" CODE 40000: PRINT PEEK 40000",
    );
    assert!(
        sandbox.play(true, "a.bas --model 128")["report"].as_str().unwrap().starts_with("0 OK")
    );
}

#[test]
fn a_build_tells_the_page_of_each_region_and_symbol() {
    let sandbox = project();
    let regions =
        sandbox.succeed("build --symbols --message-format json").json()["regions"].clone();
    let paged: Vec<_> =
        regions.as_array().unwrap().iter().filter(|it| it.get("page").is_some()).collect();
    let region = |name, page| json!({"name": name, "start": 49152, "size": 4, "page": page});
    assert_eq!(paged, [&region("one.asm", 1), &region("six.asm", 6)]);
    let sld = sandbox.entries("build").into_iter().find(|name| name.ends_with(".sld")).unwrap();
    let sld = String::from_utf8(sandbox.read(&format!("build/{sld}"))).unwrap();
    assert!(
        sld.contains("six.asm|1||0|6|49152|L|,six,") && sld.contains("one.asm|2||0|1|49155|T|"),
        "{sld}"
    );
}

#[test]
fn what_cannot_be_in_a_page_is_named() {
    let sandbox = project();
    sandbox.write("one.asm", "one: call six\n ret\n");
    let warning = "one.asm:1:6: warning: `six` is in page 6, which cannot be paged in while this runs in page 1";
    let said = sandbox.succeed("check --message-format short");
    assert!((said.out + &said.err).contains(warning));
    sandbox.fail("check --model 48", "the ZX Spectrum 48K has no page 1");
    sandbox.write("tsdev.toml", MANIFEST.replace("page=6", "page=1")).fail("check", "overlap");
}

#[test]
fn a_crash_and_a_breakpoint_know_their_page() {
    let sandbox = project();
    let stopped = sandbox.succeed("run --headless --break six --dump memory").err;
    assert!(stopped.contains("six.asm:1"), "{stopped}");
    assert_eq!(sandbox.read("memory")[49153..49155], 6000u16.to_le_bytes());
    sandbox.write("six.asm", "six: nop\n di\n halt\n");
    let crash = &sandbox.play(false, ".")["crash"];
    assert_eq!([&crash["page"], &crash["file"]], [&json!(6), &json!("./six.asm")]);
}

#[test]
fn the_built_in_firmware_says_what_needs_128_basic() {
    let sandbox = Sandbox::new();
    for (statement, name) in [("PLAY \"a\"", "PLAY"), ("CAT !", "CAT !")] {
        let message = format!("{name} needs the 128 BASIC of the original ROM");
        sandbox.write("a.bas", statement).fail("run a.bas --model +2 --headless", &message);
    }
    sandbox.fail("tape a.bas --model 128 -o a.szx", "CAT ! needs the");
    sandbox.succeed("tape a.bas --model 128 -o a.tap");
    assert!(sandbox.succeed("list a.tap").err.contains("128K, because it uses 128 BASIC"));
}

#[test]
fn paging_is_open_until_it_is_locked() {
    let sandbox = Sandbox::new();
    let paging = "CLEAR 49151: POKE 60000,1: OUT 32765,17: POKE 60000,2: PRINT PEEK 60000;: OUT 32765,16: PRINT PEEK 60000;";
    sandbox.write("a.bas", format!("{paging}: OUT 32765,48: OUT 32765,17: PRINT PEEK 60000"));
    assert_eq!(sandbox.play(false, "a.bas --model 128")["screen"][0], "211");
}

#[test]
fn the_128k_has_two_udgs_fewer() {
    let sandbox = Sandbox::new();
    let rows: String = (0..8)
        .map(|row| (0..20).map(|cell| format!("{:08b}", cell + row)).collect::<String>() + "\n")
        .collect();
    sandbox
        .write("a.udg", format!("wide:\n{}", rows.replace('0', ".").replace('1', "#")))
        .write("a.bas", "CLS");
    sandbox.write(
        "tsdev.toml",
        "[project]\nmodel='48'\n[basic]\nmain='a.bas'\n[[udg]]\nsheet='a.udg'",
    );
    sandbox.succeed("check");
    sandbox.fail("check --model 128", "the sprites need 20 UDGs, and the machine has 19");
}

#[test]
fn a_lone_source_is_for_the_spectrum_that_it_needs() {
    let sandbox = Sandbox::new();
    for (device, save, model) in
        [("128", "", "128"), ("48", "savesna", "48"), ("48", "savetap", "2068")]
    {
        let save = if save.is_empty() { String::new() } else { format!(" {save} \"out\",start") };
        sandbox
            .write("a.asm", format!(" device zxspectrum{device}\n org 40000\nstart: ret\n{save}"));
        assert_eq!(
            sandbox
                .succeed("build a.asm --message-format json")
                .out
                .lines()
                .filter(|it| it.contains(&format!("\"model\":\"{model}\"")))
                .count(),
            1
        );
    }
}

#[test]
fn a_cartridges_pages_cannot_go_on_a_tape() {
    let sandbox = project();
    sandbox.write(
        "tsdev.toml",
        "[project]\n[basic]\nmain='a.bas'\n[[code]]\nsource='one.asm'\npage='dock'",
    );
    sandbox.write("a.bas", "CLS").fail("tape -o a.tap", "a tape cannot put `one` in DOCK");
}
