//! Snapshots in and out of the commands.

use serde_json::Value;

use crate::command::Sandbox;

/// It spends its time in BASIC, in PAUSE, in machine code and in the ROM's routines.
const PROGRAM: &str = "DIM a(9): LET s=0\nFOR i=1 TO 9: READ a(i): GO SUB @add: PAUSE 2: NEXT i\n\
    CLS: PRINT s;\" \";a(9): STOP\n@add: LET n=USR @wait: LET s=s*3+a(i)+n: PRINT AT 5,0;SQR s: RETURN\n\
    DATA 3,1,4,1,5,9,2,6,5\n#asm\nwait: ld b,3\n.next: halt\n djnz .next\n ld bc,7\n ret\n#endasm\n";

fn answer() -> String {
    format!("{} 5", [3, 1, 4, 1, 5, 9, 2, 6, 5].iter().fold(0, |sum, digit| sum * 3 + digit + 7))
}

/// Stops a run at each of several frames, and goes on from the snapshot.
fn runs_go_on(model: &str, first_is_original: bool, second_is_original: bool) {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", PROGRAM);
    let formats = if model == "2068" { &["szx", "z80"][..] } else { &["szx", "z80", "sna"] };
    let (mut finished, mut tried) = (0, 0);
    for (frames, format) in
        (1..70).step_by(if first_is_original { 1 } else { 4 }).zip(formats.iter().cycle())
    {
        sandbox.play(
            first_is_original,
            &format!("a.bas --model {model} --frames {frames} --snapshot a.{format}"),
        );
        tried += 1;
        if first_is_original && !second_is_original {
            let ran = sandbox.run(&format!("run a.{format} --headless --frames 1"));
            if ran.err.contains("it needs the original ROM, since it stopped at") {
                continue;
            }
        }
        let end = sandbox.play(second_is_original, &format!("a.{format} --frames 500"));
        assert_eq!(end["screen"][0], answer(), "{model}, after {frames} frames: {end}");
        finished += 1;
    }
    assert!(finished * 4 >= tried * 3, "{finished} of {tried}");
}

#[test]
fn a_run_goes_on_from_its_snapshot() {
    for model in ["48", "128", "2068"] {
        runs_go_on(model, false, false);
    }
}

#[test]
#[ignore = "needs the 48K's ROM in TSDEV_ROM_DIR"]
fn a_snapshot_goes_on_with_the_other_firmware() {
    runs_go_on("48", false, true);
    runs_go_on("48", true, false);
}

#[test]
#[ignore = "needs the 128K's and the TS2068's ROMs in TSDEV_ROM_DIR"]
fn a_snapshot_goes_to_and_from_the_original_rom() {
    for model in ["128", "2068"] {
        runs_go_on(model, false, true);
        runs_go_on(model, true, false);
        runs_go_on(model, true, true);
    }
}

/// SkoolKit's simulator has the original ROMs.
#[test]
#[ignore = "needs SkoolKit"]
fn other_tools_run_a_snapshot_of_the_built_in_firmware() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.bas",
        "LET s=0\nFOR i=1 TO 20: LET s=s+i: PAUSE 1: NEXT i\nPOKE 40000,s: PAUSE 0",
    );
    for model in ["48", "128"] {
        sandbox.succeed(&format!("tape a.bas --model {model} -o first.z80"));
        sandbox.play(false, &format!("a.bas --model {model} --frames 9 --snapshot later.szx"));
        for name in ["first.z80", "later.szx"] {
            let mut trace = std::process::Command::new("trace.py");
            trace.current_dir(sandbox.path("")).args(["-M", "7000000", name, "end.z80"]);
            assert_eq!(Sandbox::finish(&mut trace).status, 0);
            let end = tsdev_tape::Media::read(&sandbox.read("end.z80")).unwrap().snapshot.unwrap();
            assert_eq!(end.peek(40000), Some(210), "{model} {name}");
        }
    }
}

#[test]
fn a_snapshot_is_listed_converted_and_imported() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "10 LET n=6*7\n20 PRINT n").succeed("tape a.bas --model 48 -o a.sna");
    assert_eq!(sandbox.read("a.sna").len(), 49179);
    sandbox.succeed("tape a.sna -o a.z80");
    let listed = sandbox.succeed("list a.z80 --message-format json").json();
    assert_eq!(
        [&listed["model"], &listed["files"][0]["listing"]],
        ["48", "10 LET n=6*7\n20 PRINT n\n"]
    );
    sandbox.succeed("import a.z80 copy");
    assert_eq!(sandbox.play(false, "copy")["screen"][0], "42");

    sandbox
        .write("b.asm", " org 40000\nagain: ld hl,count\n inc (hl)\n halt\n jr again\ncount: db 0");
    sandbox.play(false, "b.asm --model 48 --frames 30 --snapshot b.szx");
    sandbox.succeed("import b.szx code");
    for path in ["b.szx", "code"] {
        sandbox.play(false, &format!("{path} --frames 20 --dump memory"));
        assert!((45..=51).contains(&sandbox.read("memory")[40007]), "{path}");
    }
    sandbox.succeed("build code");
    assert_eq!(sandbox.entries("code/build"), ["code.szx"]);
}

#[test]
fn what_no_snapshot_can_be_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "10 GOTO 10");
    sandbox.fail(
        "run a.bas --model 1000 --headless --snapshot a.szx",
        "no snapshot can hold a TS1000",
    );
    sandbox.fail("run a.bas --model 2068 --headless --snapshot a.sna", "cannot write a.sna");
    assert_eq!(sandbox.run("run a.bas --snapshot a.png").status, 2);
    sandbox.succeed("tape a.bas --model 48 -o a.z80");
    sandbox
        .fail("run a.z80 --model 128 --headless", "this snapshot is not for the ZX Spectrum 128K");
    sandbox.fail("tape a.z80 -o a.tap", "cannot hold a snapshot");
    sandbox.write("cut.z80", &sandbox.read("a.z80")[..200]).fail("list cut.z80", "at byte");
    sandbox
        .write("source.z80", " org 40000\n ret\n")
        .fail("tape a.bas --model 48 -o source.z80", "could be a source");
}

const SAVING: &str = " device zxspectrum128\n org $8000\nstart: ld a,(answer)\n ld (23295),a\n ei\nstay: jr stay\n\
    \x20org $C000,3\nanswer: db 42\n savebin \"out/answer.bin\",answer,1\n savesna \"game.sna\",start\n savetap \"game.tap\",start\n";

fn last_attribute(sandbox: &Sandbox, arguments: &str) -> (u8, Value) {
    let end = sandbox.play(false, &format!("{arguments} --frames 50 --dump memory"));
    (sandbox.read("memory")[23295], end["crash"].clone())
}

#[test]
fn a_source_saves_its_own_snapshot_and_tape() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", SAVING).succeed("asm a.asm --symbols a.sym");
    assert_eq!(sandbox.entries(""), ["a.asm", "a.sld", "a.sym", "game.sna", "game.tap", "out"]);
    assert_eq!(sandbox.read("out/answer.bin"), [42]);
    sandbox.succeed("asm a.asm -o other.sna");
    assert!(sandbox.read("other.sna") == sandbox.read("game.sna"));
    sandbox.succeed("build a.asm");
    for path in ["a.asm", "game.sna", "game.tap", "build/game.sna", "build/game.tap"] {
        assert_eq!(last_attribute(&sandbox, path), (42, Value::Null), "{path}");
    }
}

#[test]
fn a_source_saves_nothing_outside_the_current_folder() {
    let sandbox = Sandbox::new();
    let outside = sandbox.path("outside.sna");
    for name in ["../a.sna", ".git/a.sna", outside.to_str().unwrap()] {
        sandbox.write("a.asm", SAVING.replace("game.sna", name));
        sandbox.fail("asm a.asm", "a source can save only within the current folder");
        assert_eq!(sandbox.entries(""), ["a.asm"]);
    }
    sandbox.write("a.asm", " nop").fail("asm a.asm", "a.asm names no file to save");
}
