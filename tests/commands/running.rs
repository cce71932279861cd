//! `run --headless`.

use serde_json::json;

use crate::command::Sandbox;

#[test]
fn json_has_the_screen_the_report_and_the_time() {
    let result = Sandbox::new()
        .write("a.bas", "10 PRINT \"£\": PAUSE 60")
        .succeed("run a.bas --headless --json --no-contention")
        .json();
    assert_eq!(
        (&result["screen"][0], &result["screen"][23], &result["report"]),
        (&json!("£"), &json!("0 OK, 10:2"), &json!("0 OK, 10:2"))
    );
    assert_eq!(
        (result["screen"].as_array().unwrap().len(), &result["firmware"]),
        (24, &json!("builtin"))
    );
    // RUN takes three frames, of 58,688 T-states.
    assert_eq!(result["t_states"].as_u64().unwrap() / 58_688, 63);
}

#[test]
fn a_run_stops_at_the_frame_limit() {
    let result = Sandbox::new()
        .write("a.bas", "10 GO TO 10")
        .succeed("run a.bas --headless --json --frames 7")
        .json();
    assert_eq!((&result["frames"], &result["report"]), (&json!(7), &json!(null)));
}

#[test]
fn an_error_report_is_status_one_and_points_at_its_statement() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "# a comment\nCLS: PRINT 1/0\n");
    sandbox.fail(
        "run a.bas --headless --message-format short",
        "a.bas:2:6: error: the program stopped: 6 Number too big, 10:2",
    );
    sandbox.write("a.bas", "STOP").succeed("run a.bas --headless");
}

#[test]
fn keys_and_joysticks_are_scripted() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "INPUT a$: PRINT a$;STICK (1,2);STICK (2,2)");
    let ran = sandbox
        .succeed(r"run a.bas --headless --keys {WAIT50}Hx{DELETE}i!\n --joystick 2:down+left+fire");
    assert!(ran.out.starts_with("Hi!61\n"), "{ran:?}");
}

#[test]
fn the_picture_memory_and_printer_go_to_files() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "BORDER 2: PLOT INK 1;0,175: POKE 40000,9: LPRINT \"total\";TAB 10;42");
    sandbox.succeed("run a.bas --headless --screenshot a.png --dump a.bin");
    assert_eq!((sandbox.read("a.bin").len(), sandbox.read("a.bin")[40_000]), (65_536, 9));
    assert_eq!(sandbox.read("build/printer.txt"), b"total     42\n");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(sandbox.read("a.png"))).read_info().unwrap();
    let mut rgb = vec![0; 320 * 240 * 3];
    reader.next_frame(&mut rgb).unwrap();
    let pixel = |x: usize, y: usize| &rgb[(y * 320 + x) * 3..][..3];
    assert_eq!(
        [pixel(31, 24), pixel(32, 24), pixel(33, 24)],
        [[0xD7, 0, 0], [0, 0, 0xD7], [0xD7; 3]]
    );
}

#[test]
fn with_no_display_the_screen_is_shown_as_text_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.succeed("new game");
    let ran = sandbox.succeed("run game");
    assert!(
        ran.out.contains("STAR RUN")
            && ran.err.contains("no window, because")
            && ran.err.contains("built-in firmware"),
        "{ran:?}"
    );
}

#[test]
fn a_rom_routine_that_is_not_built_in_stops_the_run_at_its_caller() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .write("a.asm", " nop\n call $1234\n ret")
        .fail("run a.asm --headless", "no routine at ROM address 4660 ($1234)");
    assert!(ran.err.contains("a.asm:2:2") && ran.err.contains("tsdev rom add"), "{ran:?}");
    sandbox
        .write("a.asm", " exx\n ld hl,0\n exx\n ret")
        .fail("run a.asm --headless", "changed HL'");
}

#[test]
fn a_program_can_be_given_a_tape_to_load() {
    let sandbox = Sandbox::new();
    sandbox.write("b.bas", "20 PRINT \"merged\"").succeed("tape b.bas -o b.tap");
    let ran = sandbox
        .write("a.bas", "10 MERGE \"b\": GO TO 20")
        .succeed("run a.bas --headless --tape b.tap");
    assert!(ran.out.contains("Program: b\nmerged"), "{ran:?}");
}

#[test]
fn a_damaged_tape_is_refused_with_its_block_and_offset() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "10 CLS").succeed("tape a.bas -o a.tap");
    let mut tape = sandbox.read("a.tap");
    sandbox.write("cut.tap", &tape[..25]).fail("run cut.tap --headless", "block 2, at byte 21");
    tape[26] ^= 1;
    sandbox.write("bad.tap", tape).fail("run bad.tap --headless", "R Tape loading error");
    sandbox.write("empty.tap", "").fail("run empty.tap --headless", "no BASIC program");
}
