//! Full disks, killed processes and closed pipes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use crate::command::Sandbox;

/// No file can then be given a byte, as on a full disk.
const NO_ROOM: &str = "ulimit -f 0";

/// Each command that writes files, with a project to run it in.
const WRITERS: [&str; 12] = [
    "build --listing --symbols --preview",
    "tape -o a.tap",
    "tape -o a.wav",
    "tape a.tap -o a.tzx",
    "asm src/scroll.asm -o a.bin",
    "run --headless --frames 1 --screenshot a.png",
    "run --headless --frames 1 --dump a.dump",
    "run prints.bas --headless",
    "watch --headless --frames 1 --dump b.dump",
    "test -f gem --lcov a.lcov",
    "profile --frames 1",
    "man -o pages",
];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.succeed("new .");
    sandbox.write("prints.bas", "LPRINT 1").succeed("tape -o a.tap");
    sandbox
}

/// Every file and folder, hidden ones too.
fn contents(sandbox: &Sandbox) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(Result::unwrap);
    entries.map(|it| (it.path().to_owned(), std::fs::read(it.path()).ok())).collect()
}

#[test]
fn a_full_disk_is_named_and_changes_nothing() {
    let sandbox = project();
    WRITERS.iter().for_each(|line| drop(sandbox.succeed(line)));
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.write("saves.bas", "SAVE \"a\"");
    let before = contents(&sandbox);
    let others = [
        "new made",
        "new empty",
        "import a.tap made",
        "import a.tap empty",
        "run saves.bas --headless --keys a",
    ];
    for line in WRITERS.iter().chain(&others) {
        let ran = Sandbox::finish(&mut sandbox.command_after(NO_ROOM, line));
        assert!(ran.status == 1 && ran.err.contains("File too large"), "{line}: {ran:?}");
        assert!(contents(&sandbox) == before, "{line}");
    }
}

#[test]
fn a_tape_that_does_not_verify_leaves_the_last_one() {
    let sandbox = Sandbox::new();
    sandbox.write("tsdev.toml", "[project]\n[basic]\nmain='a.bas'\n[tape]\nloader='b.bas'");
    sandbox.write("a.bas", "CLS").write("b.bas", "LOAD \"\"").succeed("tape -o a.tap --verify");
    let good = sandbox.read("a.tap");
    sandbox.write("b.bas", "STOP").fail("tape -o a.tap --verify", "does not verify");
    assert_eq!(sandbox.read("a.tap"), good);
}

fn has_draft(sandbox: &Sandbox) -> bool {
    sandbox.entries("").iter().any(|name| name.starts_with(".tsdev"))
}

/// Kills a command as soon as it has a draft, until once that has been left behind.
fn kill_while_writing(sandbox: &Sandbox, line: &str, check: impl Fn()) {
    for _ in 0..200 {
        let mut command = sandbox.command(line);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !has_draft(sandbox) && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        check();
        if has_draft(sandbox) {
            return;
        }
    }
    panic!("`{line}` was never caught writing");
}

#[test]
fn a_killed_write_leaves_the_old_file_and_the_next_clears_up() {
    let (sandbox, line) = (project(), "tape -o a.wav --rate 192000");
    sandbox.succeed(line);
    let before = contents(&sandbox);
    let good = sandbox.read("a.wav");
    kill_while_writing(&sandbox, line, || assert!(sandbox.read("a.wav") == good));
    sandbox.succeed("tape -o a.tap");
    assert!(contents(&sandbox) == before);
}

#[test]
fn a_killed_import_leaves_no_half_project_and_can_be_run_again() {
    let (sandbox, mut tape) = (Sandbox::new(), tsdev_tape::Tape::default());
    (0..400).for_each(|number: u16| tape.add_block(255, &number.to_le_bytes()));
    sandbox.write("a.tap", tape.write(tsdev_tape::Format::Tap));
    kill_while_writing(&sandbox, "import a.tap made", || {
        if sandbox.path("made").exists() {
            sandbox.succeed("check made");
            std::fs::remove_dir_all(sandbox.path("made")).unwrap();
        }
    });
    sandbox.succeed("import a.tap made");
    assert_eq!(sandbox.entries(""), ["a.tap", "made"]);
}

#[test]
fn a_draft_that_was_abandoned_in_an_empty_folder_does_not_fill_it() {
    let sandbox = Sandbox::new();
    sandbox.write(".tsdev-draft-1", "").write(".tsdev-draft-1.d/src/half.bas", "").succeed("new .");
    assert_eq!(sandbox.entries(""), [".gitignore", "gfx", "src", "tests", "tsdev.toml"]);
    assert!(!sandbox.path("src/half.bas").exists());
}

#[test]
fn commands_that_write_in_one_folder_at_once_all_succeed() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for byte in 0..8 {
            let sandbox = sandbox.write(&format!("{byte}.asm"), format!(" ds 60000,{byte}"));
            scope.spawn(move || {
                for _ in 0..10 {
                    sandbox.succeed(&format!("asm {byte}.asm -o {byte}.bin"));
                    assert!(sandbox.read(&format!("{byte}.bin")) == [byte; 60_000]);
                }
            });
        }
    });
    assert!(!has_draft(&sandbox));
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let sandbox = project();
    sandbox.write("bad.bas", "PRIMT");
    let readers = [
        "--help",
        "run --help",
        "--version",
        "check",
        "list a.tap",
        "rom list",
        "completions zsh",
        "man",
    ];
    let makers = ["new FORMAT", "import a.tap back-FORMAT"];
    let good = WRITERS.into_iter().chain(readers).chain(makers).map(|line| (line, 0));
    for (line, status) in good.chain([("check bad.bas", 1), ("list none", 1), ("frobnicate", 2)]) {
        for format in ["human", "short", "json"] {
            let line = format!("--message-format {format} {}", line.replace("FORMAT", format));
            let ended = sandbox.command(&line).stdout(closed_pipe()).stderr(closed_pipe()).status();
            assert_eq!(ended.unwrap().code(), Some(status), "{line}");
        }
    }
    assert_eq!(Sandbox::finish(&mut sandbox.command_after("exec >&- 2>&-", "build")).status, 0);
}

#[test]
fn a_watch_with_no_window_ends_when_its_reader_has_gone() {
    let sandbox = project();
    let mut watch =
        sandbox.command("watch --headless --message-format json --frames 1800 --dump a");
    assert_eq!(Sandbox::finish(watch.stdout(closed_pipe())).status, 0);
    const FRAMES: usize = 23_672;
    assert!(sandbox.read("a")[FRAMES + 1] < 7, "it ran to the frame limit");
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_printed_is_an_error() {
    let sandbox = project();
    for line in ["--help", "list a.tap", "run --headless --frames 1 --json", "man", "build"] {
        let ran = Sandbox::finish(&mut sandbox.command_after("exec >/dev/full", line));
        assert!(ran.status == 1 && ran.err.contains("standard output: No space left"), "{ran:?}");
    }
    sandbox.fail("tape -o /dev/full", "cannot write /dev/full: No space left");
}
