//! The command line's own limits, and files that are not ordinary ones.

use std::io::{Cursor, Write};

use crate::command::Sandbox;

/// The rest is a hole, which takes no room on most disks.
fn sized(sandbox: &Sandbox, name: &str, start: &[u8], size: u64) {
    let path = sandbox.write(name, start).path(name);
    std::fs::File::options().write(true).open(path).unwrap().set_len(size).unwrap();
}

#[test]
fn a_source_picture_or_rom_may_have_32_mb() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", " incbin big.bas,0,1").write("a.bas", "CLS");
    sized(&sandbox, "big.bas", b"", 32 << 20);
    sandbox.succeed("asm a.asm -o a.bin");
    sized(&sandbox, "big.bas", b"", (32 << 20) + 1);
    for line in
        ["asm a.asm -o a.bin", "check big.bas", "run a.bas --rom big.bas", "rom add big.bas"]
    {
        sandbox.fail(line, "cannot read big.bas: it is over 32 MB");
    }
}

#[test]
fn a_tape_may_have_64_mb_and_a_recording_2048() {
    let sandbox = Sandbox::new();
    sized(&sandbox, "a.tap", b"", (64 << 20) + 1);
    sandbox.fail("list a.tap", "it is over 64 MiB");
    sandbox.write("a.bas", "CLS").succeed("tape a.bas -o a.wav");
    sized(&sandbox, "a.wav", &sandbox.read("a.wav"), (64 << 20) + 1);
    assert!(sandbox.succeed("list a.wav").out.contains("CLS"));
    // Windows would fill the hole.
    if cfg!(unix) {
        sized(&sandbox, "a.wav", b"RIFF", (2 << 30) + 1);
        sandbox.fail("list a.wav", "cannot read a.wav: it is over 2048 MB");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_file_that_is_no_tape_is_refused_unread() {
    let sandbox = Sandbox::new();
    for (start, cause) in
        [(&b""[..], "over 64 MiB"), (b"PK\x03\x04", "512 MiB"), (b"fLaC", "convert")]
    {
        sized(&sandbox, "a", start, 2 << 30);
        let ran = Sandbox::finish(&mut sandbox.command_after("ulimit -v 400000", "list a"));
        assert!(ran.status == 1 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_source_line_of_over_1000_bytes_is_not_shown() {
    let sandbox = Sandbox::new();
    for (length, is_shown) in [(1000, true), (1001, false)] {
        let error = sandbox
            .write("a.bas", format!("{:x<length$}", "PRIMT 1: REM "))
            .fail("check a.bas", "`PRINT`");
        assert_eq!(error.err.contains("REM xxx"), is_shown, "{error:?}");
    }
}

#[test]
fn an_error_that_spans_over_100_lines_is_not_shown() {
    let sandbox = Sandbox::new();
    for (lines, is_shown) in [(100, true), (101, false)] {
        let source = format!("LET a$=1{}", "\\\n+1".repeat(lines - 1));
        let error = sandbox.write("a.bas", source).fail("check a.bas", "this is a number");
        assert_eq!(error.err.contains("LET a$"), is_shown, "{error:?}");
    }
}

#[test]
fn tests_are_found_eight_levels_down() {
    let sandbox = Sandbox::new();
    let file = |depth: usize| format!("tests/{}a.test", "d/".repeat(depth - 1));
    sandbox.write("a.bas", "CLS").write(&file(9), "test deep\nexpect 1 = 2");
    sandbox.write(&file(8), "test found\nexpect 1 = 1");
    assert!(sandbox.succeed("test a.bas").out.ends_with("1 passed, 0 failed, 0 skipped\n"));
}

#[test]
fn twenty_faults_of_a_tape_are_shown_and_the_rest_counted() {
    let bad_checksum = [3, 0, 255, 1, 0];
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "CLS").succeed("tape a.bas -o a.tap");
    let ran = sandbox
        .write("a.tap", [sandbox.read("a.tap"), bad_checksum.repeat(25)].concat())
        .succeed("list a.tap");
    assert!(ran.err.matches("checksum").count() == 20 && ran.err.contains("and 5 more"), "{ran:?}");
}

/// Zeros, and then the four bytes that give them the CRC-32 of the Spectrum's ROM.
fn stand_in_rom() -> Vec<u8> {
    const POLYNOMIAL: u32 = 0xEDB8_8320;
    let (size, checksum) = (0x4000, 0xDDEE_531F_u32);
    let forwards = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * POLYNOMIAL);
    let backwards = |crc: u32, _| ((crc ^ ((crc >> 31) * POLYNOMIAL)) << 1) | (crc >> 31);
    let last = (0..(size - 4) * 8).fold(!0, forwards) ^ (0..32).fold(!checksum, backwards);
    [vec![0; size - 4], last.to_le_bytes().into()].concat()
}

#[test]
fn roms_are_found_four_levels_down_in_files_of_up_to_128k() {
    let sandbox = Sandbox::new();
    sandbox.write("a/2/3/4/5/rom", stand_in_rom()).fail("rom add a", "no ROM was added");
    sandbox.succeed("rom add a/2");
    sized(&sandbox, "b/rom", &stand_in_rom(), 128 << 10);
    sandbox.succeed("rom add b");
    sized(&sandbox, "b/rom", &stand_in_rom(), 136 << 10);
    sandbox.fail("rom add b", "no ROM was added");
}

/// A ZIP of `count` empty images of 128K, and then a ROM.
fn rom_behind_blanks(count: usize) -> Vec<u8> {
    let options = zip::write::SimpleFileOptions::default();
    let [mut blank, mut zip] = [(); 2].map(|()| zip::ZipWriter::new(Cursor::new(Vec::new())));
    blank.start_file("blank", options).unwrap();
    blank.write_all(&[0; 128 << 10]).unwrap();
    let mut blank = blank.finish_into_readable().unwrap();
    for name in 0..count {
        zip.raw_copy_file_rename(blank.by_index(0).unwrap(), name.to_string()).unwrap();
    }
    zip.start_file("rom", options).unwrap();
    zip.write_all(&stand_in_rom()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_first_4096_images_of_an_archive_are_searched_one_at_a_time() {
    let sandbox = Sandbox::new();
    sandbox.write("a.zip", rom_behind_blanks(4096)).fail("rom add a.zip", "no ROM was added");
    sandbox.write("a.zip", rom_behind_blanks(4095));
    // Together they are 512 MB.
    #[cfg(target_os = "linux")]
    let mut command = sandbox.command_after("ulimit -v 400000", "rom add a.zip");
    #[cfg(not(target_os = "linux"))]
    let mut command = sandbox.command("rom add a.zip");
    let ran = Sandbox::finish(&mut command);
    assert!(ran.status == 0 && ran.out.starts_with("Added"), "{ran:?}");
}

#[test]
#[cfg(unix)]
fn pipes_devices_folders_and_loops_of_links_are_refused_at_once() {
    use std::os::unix::fs::symlink;
    use std::path::Path;

    let pipe = |path: &Path| {
        assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success())
    };
    let kinds = [
        (pipe as fn(&Path), "not an ordinary file"),
        (|path| symlink("/dev/zero", path).unwrap(), "not an ordinary file"),
        (|path| symlink(path, path).unwrap(), "symbolic links"),
        (|path| std::fs::create_dir(path).unwrap(), "folder"),
    ];
    for (make, cause) in kinds {
        let sandbox = Sandbox::new();
        sandbox
            .write("a.bas", "CLS")
            .write("a.asm", " incbin odd")
            .write("b.bas", "#include \"odd\"");
        sandbox.write("tests/a.test", "test a").write("project/src/main.bas", "CLS");
        for name in ["odd", "odd.bas", "tests/odd.test", "project/tsdev.toml"] {
            make(&sandbox.path(name));
        }
        for line in [
            "check odd.bas",
            "check b.bas",
            "build project",
            "asm odd -o out",
            "asm a.asm -o out",
            "list odd",
            "import odd out",
            "tape odd -o out.tap",
            "run odd --headless",
            "run a.bas --headless --tape odd",
            "run a.bas --headless --rom odd",
            "test a.bas",
        ] {
            sandbox.fail(line, cause);
        }
        sandbox.fail("rom add odd", "odd");
        sandbox.fail("rom add .", "no ROM was added");
    }
}
