//! Tapes, snapshots and pages. The expected files are those that sjasmplus 1.23.1 wrote.

use std::path::Path;

use tsdev_assembler::{Assembly, Device, Options, SavedKind, SavedProgram};
use tsdev_model::{Location, Page};

use crate::{file, run_with};

#[track_caller]
fn saving(source: &str) -> Assembly {
    let (assembly, messages) =
        run_with(file(source), &Options { saves: true, ..Options::default() });
    assert_eq!(messages, [""; 0]);
    assembly
}

#[test]
fn tapes_and_pages_are_saved_as_sjasmplus_saves_them() {
    for case in include_str!("saving.txt").split("\n\n") {
        let (lines, expected) = case.split_once("\n=> ").unwrap();
        let start = " device zxspectrum128\n org $C000,1\n db 1,2\n org $C000,3\n db 3,4\n";
        let saved = &saving(&format!("{start}{lines}")).saved[0];
        let hex: String = saved.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hex, expected.trim_end(), "{lines}");
        assert_eq!(saved.kind == SavedKind::Tape, lines.contains("tap"));
    }
}

#[test]
fn a_snapshot_has_what_was_written_by_its_line() {
    let source = " device zxspectrum128,$7FFF\n org $8000\n di\n ei\n org $C000,4\n ret\n \
                  savesna \"a.sna\",$8001\n nop\n savetap \"a.tap\"\n end $8000";
    let assembly = saving(source);
    let mut program = SavedProgram {
        device: Device::Spectrum128,
        entry: 0x8001,
        ramtop: Some(0x7FFF),
        page_in_window: 4,
        blocks: vec![
            (Location::home(0x8000), vec![0xF3, 0xFB]),
            (Page::ram(4).at(0xC000), vec![0xC9]),
        ],
    };
    assert_eq!(assembly.saved[0].kind, SavedKind::Snapshot(program.clone()));
    program.entry = 0x8000;
    program.blocks[1].1.push(0);
    assert_eq!(assembly.saved[1].kind, SavedKind::LoadingTape(program));
}

#[test]
fn a_plain_output_is_never_a_snapshot_or_a_tape() {
    let start = " device zxspectrum48\n org $8000\n nop\n savesna \"a.sna\",$8000";
    let name =
        |source: &str, path| saving(source).saved_as(Path::new(path)).map(|it| it.name.clone());
    assert_eq!(name(start, "b.bin"), None);
    assert_eq!(name(start, "b.sna").unwrap(), "a.sna");
    assert_eq!(name(&format!("{start}\n savebin \"a.rom\",$8000,1"), "b.bin").unwrap(), "a.rom");
}

#[test]
fn a_block_must_fit_on_a_tape() {
    let options = Options { saves: true, ..Options::default() };
    let messages = run_with(file(" savetap \"a.tap\",headless,0"), &options).1;
    assert_eq!(messages, ["a.asm:1:2: error: 65536 bytes do not fit in a tape's block"]);
}
