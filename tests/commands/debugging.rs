//! Crashes and breakpoints, as `run`, `watch` and `test` give them.

use serde_json::json;

use crate::command::{Background, Sandbox};

const UNBALANCED: &str = include_str!("unbalanced.asm");

#[test]
fn a_crash_fails_a_run_and_is_in_its_json() {
    let sandbox = Sandbox::new();
    for model in ["2068", "48"] {
        let ran = sandbox
            .write("a.asm", UNBALANCED)
            .fail(&format!("run a.asm --headless --json --model {model}"), "a.asm:12:9");
        assert!(
            ran.err.contains("this word is still on the stack") && !ran.err.contains("rom add"),
            "{ran:?}"
        );
        let crash = &ran.json()["crash"];
        assert_eq!(
            [&crash["file"], &crash["line"], &crash["column"]],
            [&json!("a.asm"), &json!(12), &json!(9)]
        );
        assert_eq!(crash["related"]["line"], 9);
        let names: Vec<_> =
            crash["stack"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
        assert_eq!(names, ["draw", "start"]);
    }
    let ran = sandbox.succeed("run a.asm --headless --json --frames 40");
    assert_eq!(ran.json().get("crash"), Some(&json!(null)));
}

#[test]
fn a_return_to_basic_by_a_dropped_address_gets_a_note() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .write("a.asm", "start: call draw\n jr start\ndraw: pop hl\n ret")
        .succeed("run a.asm --headless");
    assert!(
        ran.err.contains("the RET at a.asm:4 went back to BASIC, since the POP at a.asm:3"),
        "{ran:?}"
    );
}

#[test]
fn a_crash_fails_a_test_that_waits_or_calls() {
    let sandbox = Sandbox::new();
    let tests = "test waits\nwait 3 seconds\ntest calls\nwait for @start\ncall @draw\n\
        test sees registers\nwait for @start.wait and reg.b = 20\nexpect reg.pc = @start.wait\nlet top = reg.sp\n\
        wait for @draw\nexpect reg.sp = top - 2 and reg.b = 0\n";
    let ran = sandbox.write("a.asm", UNBALANCED).write("tests/a.test", tests).run("test a.asm");
    assert_eq!(ran.err.matches("the RET at a.asm:12").count(), 2, "{ran:?}");
    assert!(ran.status == 1 && ran.out.contains("1 passed"), "{ran:?}");
}

#[test]
fn a_watch_tells_of_a_crash_and_the_next_save_restarts() {
    let sandbox = Sandbox::new();
    let watch = Background::start(
        &mut sandbox
            .write("a.asm", UNBALANCED)
            .command("watch a.asm --headless --message-format json"),
    );
    watch.event("started");
    let crashed = watch.event("crashed");
    assert_eq!(
        [&crashed["file"], &crashed["line"], &crashed["column"]],
        [&json!("a.asm"), &json!(12), &json!(9)]
    );
    assert!(crashed["message"].as_str().unwrap().contains("PUSH at a.asm:9"));
    sandbox.save_by_rename("a.asm", UNBALANCED.replace("jr start", "ret").replace("ret nz", "nop"));
    watch.event("restarted");
    assert_eq!(watch.event("report")["report"], "0 OK, 10:1");
}

#[test]
fn a_run_with_no_window_ends_at_a_breakpoint() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.bas", "PRINT 1\n@two: PRINT 2\n\nPRINT 3");
    for (place, screen) in
        [("two", "1"), ("@two", "1"), ("a.bas:3", "1\n2"), ("src/a.bas:4", "1\n2")]
    {
        let ran = sandbox.succeed(&format!("run src/a.bas --headless --break {place}"));
        assert!(ran.out.trim_end() == screen && ran.err.contains("at a breakpoint"), "{ran:?}");
    }
    for (place, cause) in [
        ("twp", "did you mean `two`"),
        ("b.bas:1", "no file b.bas"),
        ("a.bas:9", "no statement"),
        ("$FFFFF", "$FFFF"),
    ] {
        sandbox.fail(&format!("run src/a.bas --headless --break {place}"), cause);
    }
}
