//! What the command writes, judged by other people's tools. Some of them exit 0 on failure.

use std::process::Command;

use crate::command::Sandbox;
use crate::{BASIC, CODE, SCREEN, project};

/// All that a tool prints. `line` is split at spaces.
fn tool(sandbox: &Sandbox, line: &str) -> String {
    let (name, arguments) = line.split_once(' ').unwrap();
    let output =
        Command::new(name).args(arguments.split(' ')).current_dir(sandbox.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("{name}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{line}: {text}");
    text
}

#[test]
#[ignore = "needs fuse-emulator-utils, tzxtools and SkoolKit"]
fn a_game_with_a_screen_passes_three_independent_checks() {
    let sandbox =
        project("48", &format!("{BASIC}{CODE}at = 40000\n{SCREEN}"), "PRINT USR @answer\n");
    ["tap", "tzx", "wav"]
        .iter()
        .for_each(|format| drop(sandbox.succeed(&format!("tape -o a.{format}"))));
    for file in ["a.tap", "a.tzx"] {
        assert_eq!(tool(&sandbox, &format!("tzxlist {file}")).matches("PASS").count(), 8);
        let said = tool(
            &sandbox,
            &format!("tap2sna.py -c fast-load=0 -c timeout=200 --start 40000 {file} a.z80"),
        );
        assert!(said.contains("PC at start address"), "{said}");
    }
    tool(&sandbox, "tzxwav -o heard.tzx a.wav");
    tool(&sandbox, "tzxtap -o heard.tap heard.tzx");
    assert!(sandbox.read("heard.tap") == sandbox.read("a.tap"));
}

#[test]
#[ignore = "needs sox"]
fn a_degraded_recording_imports_as_the_same_bytes() {
    let changes = [
        "-r 22050 -b 8 b.wav",
        "-r 96000 -b 24 b.wav",
        "-c 2 b.wav",
        "b.wav vol -1",
        "b.wav vol 0.02",
        "b.wav vol 0.4 dcshift 0.5",
        "b.wav vol 0.7 speed 0.9",
        "b.wav vol 0.7 speed 1.1",
        "-m noise.wav b.wav",
    ];
    for (model, format) in [("2068", "tap"), ("1000", "p")] {
        let sandbox = project(model, &format!("{BASIC}{CODE}"), "10 PRINT USR @answer\n");
        sandbox.succeed("tape -o a.wav");
        sandbox.succeed(&format!("tape -o a.{format}"));
        tool(&sandbox, "sox -R a.wav noise.wav synth whitenoise vol 0.4");
        for (index, change) in changes.iter().enumerate() {
            tool(&sandbox, &format!("sox -R a.wav {change}"));
            sandbox.succeed(&format!("import b.wav {index}"));
            sandbox.succeed(&format!("tape {index} -o b.{format}"));
            assert!(
                sandbox.read(&format!("b.{format}")) == sandbox.read(&format!("a.{format}")),
                "{change}"
            );
        }
    }
}
