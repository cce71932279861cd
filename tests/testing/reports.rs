//! What `tsdev test` says and writes: failures, mistakes in a file, pictures and coverage.

use serde_json::{Value, json};

use crate::Sandbox;

on_both_firmwares!(
    a_picture_stored_on_the_builtin_firmware_is_compared,
    coverage_lists_the_lines_that_never_ran
);

pub const GAME: &str =
    "LET score=5\nDIM a(3)\nPRINT \"HELLO\"\n@loop:\nIF INKEY$=\"x\" THEN PRINT 1/0\nGO TO @loop\n";

#[track_caller]
pub fn check_error(tests: &str, expected: &[&str]) {
    let sandbox = Sandbox::project(GAME, "data: db 1\nspin: jr spin\n");
    let ran = sandbox.write("tests/a.test", tests).run("test");
    assert!(ran.status == 1 && expected.iter().all(|text| ran.err.contains(text)), "{}", ran.err);
}

#[test]
fn a_failure_gives_its_line_its_values_and_the_screen() {
    let sandbox = Sandbox::project(GAME, "");
    sandbox.write(
        "tests/a.test",
        "test good\nwait for \"HELLO\"\ntest bad\nwait for @loop\n  expect score = 6\n",
    );
    let ran = sandbox.fail("test", "tests/a.test:5:3");
    assert_eq!(ran.out, "ok      good\nFAILED  bad\n1 passed, 1 failed, 0 skipped\n");
    assert!(
        ["`score` is 5", "│HELLO ", "a.bas:5:1"].iter().all(|text| ran.err.contains(text)),
        "{}",
        ran.err
    );

    let events = sandbox.run("test --message-format json").out;
    let events: Vec<Value> =
        events.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&events[1]["error"]["line"], &events[1]["screen"][0]),
        (&json!(5), &json!("HELLO"))
    );
    assert_eq!((&events[0]["result"], &events[2]["failed"]), (&json!("passed"), &json!(1)));
}

#[test]
fn tests_are_picked_by_name_or_file() {
    let sandbox = Sandbox::project(GAME, "");
    sandbox.fail("test", "there are no tests in tests");
    sandbox.write("tests/a.test", "test Good one\ndo look\ntest bad\nexpect 0\n");
    sandbox.write(
        "tests/more/b.test",
        "\u{FEFF}STEPS look\r\n\tWAIT FOR \"HELLO\" # it's there\r\nTest other\r\n",
    );
    assert_eq!(sandbox.succeed("test --filter GOOD").out.lines().next(), Some("ok      Good one"));
    for line in ["test --filter b.test", "test tests/more/b.test"] {
        assert_eq!(sandbox.succeed(line).out, "ok      other\n1 passed, 0 failed, 0 skipped\n");
    }
    sandbox.fail("test --filter nothing", "no test has `nothing` in its name");
}

#[test]
fn every_mistake_in_a_file_is_reported_at_its_place() {
    let lines = [
        ("wait for 1", "1:1: error: this step is in no test"),
        ("test a", ""),
        ("expcet 1", "3:1: error: there is no step `expcet`"),
        ("wait 5", "4:6: error: expected `frames`, `seconds` or `minutes` after this"),
        ("expect \"open", "5:8: error: this string has no closing quote"),
        ("press fire", "6:7: error: there is no key `fire`"),
        ("expect (1 + ) = 2", "7:13: error: expected a value, found `)`"),
        ("else", "8:1: error: this `else` has no `if`"),
        ("end", "9:1: error: this `end` has no `repeat`, `for` or `if`"),
        ("do nothing", "10:1: error: there are no steps called `nothing`"),
        ("call 1 with q = 2", "11:13: error: expected a register, found `q`"),
        (
            "expect picture \"../a\"",
            "12:16: error: a picture's name is letters, digits, `-`, `_` and spaces",
        ),
        ("expect 1 2", "13:10: error: expected the end of the line, found `2`"),
        ("repeat 2 times", "14:1: error: this has no `end`"),
        ("test a", "15:1: error: this name is used twice"),
    ];
    let sandbox = Sandbox::project(GAME, "");
    let ran = sandbox
        .write("tests/a.test", lines.map(|(line, _)| line).join("\n"))
        .run("test --message-format short");
    let found: Vec<&str> =
        ran.err.lines().filter_map(|line| line.strip_prefix("tests/a.test:")).collect();
    let expected: Vec<&str> =
        lines.iter().map(|(_, error)| *error).filter(|error| !error.is_empty()).collect();
    assert_eq!((ran.status, found), (1, expected));
}

#[test]
fn a_step_that_cannot_be_done_says_why() {
    for (steps, expected) in [
        ("limit 2 seconds\nwait for scoer = 1", &["after 2 seconds", "did you mean `score`?"][..]),
        ("wait for @lop", &["`@lop` is not defined", "did you mean `loop`?"]),
        ("wait for @data", &["`@data` is not a line of BASIC or an instruction"]),
        ("press x", &["the program stopped: 6 Number too big", "a.bas:5:"]),
        ("wait for @loop\nset a(4) = 1", &["expected a number from 1 to 3, found 4"]),
        ("wait for @loop\nexpect a = 1", &["an array needs subscripts"]),
        ("wait for @loop\nexpect score = \"5\"", &["expected a number, found \"5\""]),
        ("limit 1 seconds\ncall @spin", &["gave up waiting for RET"]),
        ("poke 65535, 1, 2", &["2 bytes from 65535 run past the end of memory"]),
        ("set var.1a = 1", &["BASIC cannot have a variable called `1a`"]),
        ("call $0D6B", &["no routine at ROM address 3435", "CLS there, so try `--model 48`"]),
        ("call $1603", &["tsdev rom add"]),
        ("poke 100, 1", &["address 100 is in the ROM"]),
        ("expect reg.a = 1", &["`reg.a` is "]),
    ] {
        check_error(&format!("test a\n{steps}\n"), expected);
    }
}

fn a_picture_stored_on_the_builtin_firmware_is_compared(firmware: &str) {
    let coloured =
        "PRINT INK 2; FLASH 1;\"Text\"; INVERSE 1;\"gQ&\": PLOT 8,80: DRAW 7,0\nPRINT AT 5,3;n\n";
    for (model, program) in [
        ("2068", coloured),
        ("48", coloured),
        ("1000", "PRINT \"TEXT inverse ▚▒\"\nPRINT AT 5,3;N\n"),
    ] {
        let sandbox = Sandbox::project(program, "");
        let tests = |n: u8, more: &str| {
            format!("test a\nset n = {n}\nwait for report\nexpect picture \"end\"{more}\n")
        };
        let test = format!("test --model {model}");
        sandbox
            .write("tests/a.test", tests(1, ""))
            .fail(&test, "there is no picture tests/pictures/end.png");
        assert!(
            sandbox
                .succeed(&format!("{test} --update"))
                .err
                .contains("stored tests/pictures/end.png")
        );
        sandbox.pass_all(firmware, &test);

        let stored = sandbox.read("tests/pictures/end.png");
        let ran = sandbox.write("tests/a.test", tests(2, "")).run_on(firmware, &test);
        assert!(
            ran.status == 1 && ran.err.contains("the cell at row 5, column 3 differs"),
            "{ran:?}"
        );
        assert!(
            sandbox.read("tests/pictures/end.png") == stored
                && sandbox.read("build/tests/end.png") != stored
        );

        sandbox
            .write("tests/a.test", tests(1, " rows 0 to 4"))
            .succeed(&format!("{test} --update"));
        sandbox.pass(firmware, &[model], &tests(2, " rows 0 to 4"));
        sandbox
            .write(&format!("tests/pictures/end.{model}.png"), "junk")
            .fail(&test, "is not a readable PNG");
    }
}

fn coverage_lists_the_lines_that_never_ran(firmware: &str) {
    let program = "LET A=USR @start\nIF A=1 THEN GOTO @skip\nREM NO\nPRINT 1\nPRINT 2\n@skip:\nIF A=2 THEN STOP\nREM\n@last:\nPRINT 3\n";
    let sandbox =
        Sandbox::project(program, "start: ld bc,1\n xor a\n ret z\n inc bc\n ret\n db 0\n");
    sandbox.write("tests/a.test", "test a\nwait for @last\n");
    for model in ["2068", "48", "1000"] {
        let ran =
            sandbox.run_on(firmware, &format!("test --coverage --lcov a.info --model {model}"));
        let expected =
            "a.asm: 3 of 5 lines ran (60%); not 4-5\na.bas: 3 of 6 lines ran (50%); not 4-5, 10\n";
        assert!(ran.out.contains(expected), "{ran:?}");
        let lcov = String::from_utf8(sandbox.read("a.info")).unwrap();
        assert!(lcov.starts_with(
            "SF:a.asm\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,0\nLF:5\nLH:3\nend_of_record\n"
        ));
    }
}

#[test]
fn junit_has_each_result_and_never_outlives_a_broken_build() {
    let sandbox = Sandbox::project(GAME, "");
    sandbox.write(
        "tests/a.test",
        "test <good> & \"so\"\nshow 7\ntest bad\nwait for @loop\nexpect score = 6\n",
    );
    sandbox.write("tests/b.test", "test elsewhere\nonly 48\n");
    let xml = |status: i32, line: &str| {
        assert_eq!(sandbox.run(line).status, status);
        String::from_utf8(sandbox.read("out/results.xml")).unwrap()
    };
    let has_all = |xml: String, parts: &[&str]| {
        assert!(parts.iter().all(|part| xml.contains(part)), "{xml}");
    };
    has_all(
        xml(1, "test --junit out/results.xml"),
        &[
            r#"<testsuite name="tests/a.test" tests="2""#,
            r#"errors="0" failures="1""#,
            r#"<testcase name="&lt;good&gt; &amp; &quot;so&quot;" classname="tests/a.test""#,
            r#"file="tests/a.test" line="3""#,
            "tests/a.test:5:1: error: ",
            "│HELLO ",
            "<skipped ",
            "7</system-out>",
        ],
    );
    has_all(xml(0, "test -f good --junit out/results.xml"), &[r#"tests="1""#, r#"failures="0""#]);
    sandbox.write("a.bas", "PRINT 1+");
    has_all(xml(1, "test --junit out/results.xml"), &[r#"errors="1""#, "<error message="]);
    sandbox.fail("test --junit a.bas", "will not be overwritten");
}
