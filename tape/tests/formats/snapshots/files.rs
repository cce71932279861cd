//! What holds for all three formats: round trips, recognition and refusals.

use tsdev_tape::{Media, Tape, WavOptions, is_z80_snapshot};

use super::*;
use crate::support::{blocks, program, read, refusal, zip};

fn sample(format: Format) -> Vec<u8> {
    generated(Machine::Spectrum, format, 1).write(format).unwrap()
}

#[test]
fn what_is_written_is_recognised_and_read_back() {
    for (machine, format) in pairings() {
        for seed in 0..16 {
            let original = generated(machine, format, seed);
            let media = read(&original.write(format).unwrap());
            let hint = media.hint.unwrap();
            assert_eq!((media.format, hint.machine, hint.is_stated), (format, machine, true));
            let case = format!("{machine:?} {format:?} {seed}");
            assert_same(&media.snapshot.unwrap(), &kept(&original, format), &case);
        }
    }
}

#[test]
fn a_format_refuses_what_it_cannot_hold() {
    let why =
        |snapshot: &Snapshot, format| snapshot.write(format).map(|it| it.len()).unwrap_err().0;
    let mut timex = generated(Machine::Ts2068, Format::Szx, 1);
    assert_eq!(why(&timex, Format::Sna), "an SNA file cannot hold a TS2068; use SZX or Z80");
    assert_eq!(why(&timex, Format::Z80), "a Z80 file cannot hold a cartridge; use SZX");
    assert!(why(&timex, Format::Tap).starts_with("a TAP file cannot hold a snapshot"));
    if let Hardware::Ts2068 { cartridge: Some(cartridge), .. } = &mut timex.hardware {
        cartridge.banks[0].id = Bank::HOME;
    }
    assert!(why(&timex, Format::Szx).ends_with("not bank 255"));

    let mut spectrum = generated(Machine::Spectrum, Format::Sna, 1);
    for (sp, fits) in [(0, true), (1, false), (2, false), (0x4001, false), (0x4002, true)] {
        spectrum.registers.sp = sp;
        assert_eq!(spectrum.write(Format::Sna).is_ok(), fits, "{sp}");
    }
    spectrum.ram.pop();
    assert_eq!(why(&spectrum, Format::Szx), "the machine has 49152 bytes of RAM, not 49151");
    assert!(blocks(8).export(Format::Z80, Machine::Spectrum, &WavOptions::default()).is_err());
    assert_eq!(Tape::read(&sample(Format::Z80)).1.unwrap().cause, "it is a snapshot, not a tape");
}

#[test]
fn registers_that_look_like_a_tape_do_not_make_one() {
    // A TAP's first header, a TAP's data block, a DCK's bank, and a P file's pointer to MEMBOT.
    let starts: [&[(usize, u8)]; 4] = [
        &[(0, 19), (1, 0), (2, 0)],
        &[(2, 0xFF)],
        &[(0, 0), (1, 2), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0)],
        &[(22, 0x5D), (23, 0x40)],
    ];
    for format in [Format::Sna, Format::Z80] {
        for start in starts {
            assert_eq!(read(&changed(&sample(format), start)).format, format, "{start:?}");
        }
    }
}

#[test]
fn a_snapshots_size_does_not_make_one() {
    let mut tape = Tape::default();
    tape.add_file(tsdev_tape::Header::code(b"x", 49_154, 0), &[1; 49_154]);
    let bad_checksum = changed(&tape.write(Format::Tap), &[(999, 0)]);
    let mut bank = Bank { id: Bank::DOCK, chunks: Default::default() };
    bank.chunks[..2].fill(Chunk::Rom(Box::new([1; Chunk::SIZE])));
    let cartridge = Cartridge { banks: vec![bank; 3] }.write();
    let mut programs = program(16).write(Format::P81);
    programs.resize(49_179, 0);
    for (file, format) in
        [(bad_checksum, Format::Tap), (cartridge, Format::Dck), (programs, Format::P81)]
    {
        assert_eq!((file.len(), read(&file).format), (49_179, format));
    }
    assert!(refusal(&[0; 131_103]).contains("nothing but zeros"));
    assert!(refusal(&[b'a'; 49_179]).contains("a text file"));
}

#[test]
fn content_counts_for_more_than_a_name() {
    let tap = (Format::Tap, blocks(8).write(Format::Tap));
    for (format, file) in FORMATS.map(|format| (format, sample(format))).into_iter().chain([tap]) {
        for named in FORMATS {
            let media = Media::read_from(std::io::Cursor::new(&file), Some(named), &mut |_| {});
            assert_eq!(media.unwrap().format, format);
        }
    }
    assert!(fault(b"<html>Not found", Format::Sna).contains("a web page"));
}

#[test]
fn a_z80_file_is_told_from_a_source() {
    let file = sample(Format::Z80);
    assert!(is_z80_snapshot(&file) && is_z80_snapshot(&file[..20]));
    let sources: [&[u8]; 4] = [
        b"",
        b"\torg 32768\r\n\tret ; caf\xE9\r\n\x1A",
        b"\xFF\xFEr\0e\0t\0",
        "; Привет".as_bytes(),
    ];
    assert!(!sources.into_iter().any(is_z80_snapshot));
}

#[test]
fn an_archive_gives_its_tape_or_else_its_snapshot() {
    let [sna, z80, szx] = FORMATS.map(sample);
    let tap = blocks(8).write(Format::Tap);
    let member = |members: &[(&str, &[u8])]| read(&zip(members)).member.unwrap();
    assert_eq!(member(&[("a.sna", &sna), ("b.tap", &tap)]), "b.tap");
    assert_eq!(member(&[("a.sna", &sna), ("GAME", &tap)]), "GAME");
    assert_eq!(member(&[("a.sna", &sna), ("a.szx", &szx), ("a.z80", &z80)]), "a.szx");
    let photograph = b"\xFF\xD8\xFF\xE1\x00\x10Exif\0\0";
    assert_eq!(member(&[("a.jpg", photograph), ("main.z80", b" ret\n"), ("a.z80", &z80)]), "a.z80");
    assert!(refusal(&zip(&[("a.sna", &sna), ("b.sna", &sna)])).contains("holds 2 snapshots"));
    assert!(refusal(&zip(&[("a.sna", &sna[..99])])).starts_with("a.sna: at byte 27: "));
}

#[test]
fn a_spoilt_file_is_refused_with_an_offset_or_comes_back_the_same() {
    let mut read_back = 0;
    for (machine, format) in pairings() {
        let file = generated(machine, format, 3).write(format).unwrap();
        for seed in 0..60 {
            let spoilt = crate::robustness::spoil(&file, &mut Rng::with_seed(seed));
            match Snapshot::read(&spoilt, format) {
                Ok(snapshot) => {
                    let again = Snapshot::read(&snapshot.write(format).unwrap(), format).unwrap();
                    assert_same(&again, &snapshot, &format!("{machine:?} {format:?} {seed}"));
                    read_back += 1;
                }
                Err(refusal) => assert!(refusal.0.starts_with("at byte "), "{refusal}"),
            }
        }
    }
    assert!(read_back > 20);
}
