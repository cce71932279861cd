//! Each limit of the test language, the profiler and `--keys` is refused by name.

use crate::Sandbox;
use crate::reports::{GAME, check_error};

const LONG_STRING: &str = "test a\nlet a = \"x\"\nrepeat 18 times\nlet a = a + a\nend\n";

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn the_size_of_the_files() {
    let (sandbox, comments) = (Sandbox::project(GAME, ""), "# a comment\n".repeat(200_000));
    sandbox.write("tests/a.test", format!("test a\n{comments}")).succeed("test");
    sandbox.write("tests/b.test", comments).fail("test", "over the limit of 4000000 bytes");
}

#[test]
fn the_number_of_tests_and_steps() {
    for heading in ["test", "steps"] {
        check_error(&numbered(10_001, |n| format!("{heading} t{n}\n")), &["may have 10000 tests"]);
    }
}

#[test]
fn the_length_of_a_line() {
    check_error(&format!("test {}", "a".repeat(65_536)), &["a line may have 65536 bytes"]);
    check_error(&format!("test a\nexpect {}", "(".repeat(300)), &["a line may have 300 words"]);
}

#[test]
fn the_depth_of_steps() {
    check_error(&format!("test a\n{}", "if 1\n".repeat(51)), &["steps may be 50 deep"]);
    check_error("steps a\ndo a\ntest a\ndo a\n", &["more than 100 deep"]);
}

#[test]
fn the_number_of_steps_taken() {
    check_error("test a\nrepeat until 0\nend\n", &["has taken 1000000 steps"]);
    check_error("test a\nrepeat 4000000000 times\nend\n", &["has taken 1000000 steps"]);
}

#[test]
fn work_while_the_program_stands_still() {
    let busy = format!("{LONG_STRING}repeat until len a = 0\nend\n");
    check_error(&busy, &["too much without letting the program run"]);
}

#[test]
fn the_length_of_a_string() {
    check_error(
        &format!("{LONG_STRING}let a = \"x\" + a\n"),
        &["the limit is 262144 bytes", ":6:"],
    );
}

#[test]
fn the_number_of_values_kept() {
    let lets = numbered(1001, |n| format!("let a{n} = 1\n"));
    check_error(&format!("test a\n{lets}"), &["may keep 1000 values", ":1002:"]);
}

#[test]
fn what_is_shown() {
    check_error(
        &format!("{LONG_STRING}repeat 99 times\nshow a\nend\n"),
        &["`show` 16000000 bytes"],
    );
}

#[test]
fn the_length_of_a_wait() {
    check_error("test a\nwait 11 minutes\n", &["longer than the limit"]);
    check_error("test a\nlimit 1440 minutes\nlimit 1441 minutes\n", &["1440 minutes", ":3:"]);
}

#[test]
fn the_size_of_a_picture() {
    let (sandbox, mut file) = (Sandbox::project(GAME, ""), Vec::new());
    let mut encoder = png::Encoder::new(&mut file, 4096, 4104);
    encoder.set_depth(png::BitDepth::One);
    encoder.write_header().unwrap().write_image_data(&vec![0; 512 * 4104]).unwrap();
    sandbox.write("tests/a.test", "test a\nexpect picture \"a\"\n");
    sandbox.write("tests/pictures/a.png", file).fail("test", "it is far larger than a screen");
}

#[test]
fn the_height_of_a_heat_map() {
    let sandbox =
        Sandbox::project("LET a=USR @start\n", &format!("start:\n{} ret\n", " nop\n".repeat(4100)));
    sandbox.succeed("profile");
    let file = std::io::Cursor::new(sandbox.read("build/profile.png"));
    let height = png::Decoder::new(file).read_info().unwrap().info().height;
    assert_eq!(height, 4000 * 12 + 2 * 16);
}

#[test]
fn the_number_of_keys() {
    // Windows cannot pass so long an argument.
    let check = |count: usize| {
        tsdev_live::Script::typing(&"a".repeat(count)).unwrap().check(&tsdev_model::TS2068)
    };
    assert_eq!(check(100_000), Ok(()));
    assert_eq!(check(100_001), Err("there are 100001 keys to type; the limit is 100000".into()));
    let refusal = tsdev_live::Script::typing("{WAIT 4294967296}").unwrap_err();
    assert!(refusal.ends_with("up to 4294967295"));
}
