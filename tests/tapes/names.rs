//! Whatever a tape's names hold, they are only ever text.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use tsdev_model::{SPECTRUM_48, TS2068, ZX81};
use tsdev_project::Autostart;
use tsdev_project::import::import;
use tsdev_tape::{Cartridge, Format, Header, Media, Tape, Zx81Program};

use crate::command::Sandbox;
use crate::support::build_basic;

const NAMES: &[u8] =
    b"../../up|/etc/x|..\\..\\up|C:\\x|a:stream|\"\nx = 1|'''|\x1B[2J\x07|\x9B2J|a\0b|\
    \r\n[tape]|CON|aux.txt|Nul |com1|LPT9.|CONIN$|dot.|.|..||  |Same|SAME|same_2|main|MAIN|loader|\
    tsdev.toml|main-state|-rf|*?<>|@quiet|\\{1}|#include|;\xF5\x7F\x60";

fn names<'a>() -> impl Iterator<Item = &'a [u8]> {
    NAMES.split(|byte| *byte == b'|')
}

/// Each name on a program and on code. Every code is in one of them, too.
fn named_tape() -> Tape {
    let (mut tape, codes) = (Tape::default(), Vec::from_iter(0..=255));
    for name in names().chain(codes.chunks(10)) {
        let size = name.len() as u8;
        let line = [&[0, 1, size + 4, 0, 0xF5, b'"'], name, b"\"\r"].concat();
        let program = [&line[..], &[b'A', size, 0], name].concat();
        let header = Header::program(name, program.len() as u16, None);
        tape.add_file(Header { program_length: line.len() as u16, ..header }, &program);
        tape.add_file(Header::code(name, 3 * u16::from(size), 40_000), &name.repeat(3));
    }
    tape
}

fn named_programs() -> Tape {
    let image = build_basic("10 STOP\n", &ZX81).tape(Autostart::FirstLine).programs.remove(0).image;
    let spelt = |name: &[u8]| {
        name.iter().filter_map(|it| ZX81.dialect.encode(it.to_ascii_uppercase().into())).collect()
    };
    let all = names().map(spelt).chain([(0..127).collect(), vec![127]]);
    let program = |name: Vec<u8>| Zx81Program { name, image: image.clone() };
    Tape { programs: all.map(program).collect(), ..Tape::default() }
}

fn named_cartridge() -> Cartridge {
    let line = [&[0, 1, NAMES.len() as u8 + 2, 0, 0xEA], NAMES, b"\r"].concat();
    Cartridge::basic(&line, true, &[(50_000, NAMES)]).unwrap()
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text:?}");
}

/// By the rules in Microsoft's "Naming Files, Paths, and Namespaces", which are the strictest.
fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap().to_uppercase();
    let is_port = stem.len() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT"));
    (1..=255).contains(&name.len())
        && name.chars().all(|it| it.is_ascii_graphic() && !"<>:\"/\\|?*".contains(it))
        && !name.ends_with('.')
        && !["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        && !(is_port && stem.ends_with(char::is_numeric))
}

#[test]
fn imported_files_have_portable_names_and_plain_text() {
    for (file, model, least) in [
        (named_tape().write(Format::Tap), &SPECTRUM_48, 3 * names().count()),
        (named_programs().write(Format::P81), &ZX81, names().count()),
        (named_cartridge().write(), &TS2068, 3),
    ] {
        // An import succeeds only if its project builds the same names again.
        let files = import(&Media::read(&file).unwrap(), model, "\"\n[x]\x1B").unwrap();
        let folded: BTreeSet<String> = files.keys().map(|path| path.to_lowercase()).collect();
        assert!(folded.len() == files.len() && files.len() >= least, "{folded:?}");
        for (path, bytes) in files {
            assert!(path.split('/').all(is_portable), "{path:?}");
            assert_inert(&String::from_utf8(bytes).unwrap());
        }
    }
}

#[test]
fn list_and_import_print_no_control_codes() {
    let tzx = [named_tape().write(Format::Tzx), vec![0x30, NAMES.len() as u8], NAMES.to_vec()];
    for file in [tzx.concat(), named_programs().write(Format::P81), named_cartridge().write()] {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("../../\x1B[2J\r", zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&file).unwrap();
        let sandbox = Sandbox::new();
        sandbox.write("a/b/c.zip", zip.finish().unwrap().into_inner());
        for line in ["list a/b/c.zip", "import a/b/c.zip a/b/new"] {
            let ran = sandbox.succeed(line);
            assert_inert(&(ran.out + &ran.err));
        }
        let count = |folder| std::fs::read_dir(sandbox.path(folder)).unwrap().count();
        assert_eq!(["", "a", "a/b"].map(count), [1, 1, 2]);
    }
}
