//! Files that are too large, and names that are not safe to print. The limits on what a TZX file
//! plays are tested with its blocks.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use tsdev_tape::{Format, Machine, Media, Signal, Tape, WavOptions};

use crate::support::*;
use crate::tzx::csw;

/// The start of a mono file of bytes, whose length was never filled in.
fn wav_start(rate: u16) -> Vec<u8> {
    let format = words(&[1, 1, rate, 0, 0, 0, 1, 8]);
    [b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0", &format[..], b"data\0\0\0\0"].concat()
}

/// A file of `size` bytes, of which only the `start` can be read.
struct Huge {
    start: Cursor<Vec<u8>>,
    size: u64,
}

impl Read for Huge {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.start.read(buffer)
    }
}

impl Seek for Huge {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.start.seek(if place == SeekFrom::End(0) { SeekFrom::Start(self.size) } else { place })
    }
}

#[test]
fn a_huge_file_is_refused_by_its_start() {
    let tap = blocks(8).write(Format::Tap);
    for (start, largest, why) in [
        ([wav_start(8000), vec![0; 64]].concat(), 44 + 65 * 60 * 8000 - 1, "over 65 minutes"),
        (zip(&[("a.tap", &tap)]), 512 << 20, "over 512 MiB"),
        (tap, 64 << 20, "over 64 MiB"),
    ] {
        let refusal = |size| {
            let file = Huge { start: Cursor::new(start.clone()), size };
            Media::read_from(file, None, &mut |_| {}).unwrap_err().0
        };
        assert!(refusal(largest).starts_with("it cannot be read"), "{why}");
        assert!(refusal(largest + 1).contains(why), "{why}");
    }
    assert!(refusal(&[&wav_start(8000)[..12], &[0; 8008]].concat()).contains("over 1000 chunks"));
    assert!(Signal::default().unfiltered(b"RIFF", false).is_err());
}

#[test]
fn a_recording_has_at_most_forty_million_pulses() {
    let file = [wav_start(16_000), [0, 255].repeat(20_100_000)].concat();
    assert!(refusal(&file).contains("over 40000000 pulses"));
}

#[test]
fn a_wav_file_is_written_for_at_most_65_minutes_and_512_mib() {
    let tape = Tape { blocks: vec![vec![0; 2]; 700], ..Tape::default() };
    let refusal = tape.export(Format::Wav, Machine::Spectrum, &WavOptions::default()).unwrap_err();
    assert!(refusal.0.contains("over 65 minutes"));
    let shorter = Tape { blocks: tape.blocks[..240].into(), ..tape }.signal(Machine::Spectrum);
    let refusal = shorter.wav(&WavOptions { rate: 192_000, ..WavOptions::default() }).unwrap_err();
    assert!(refusal.0.contains("over 512 MiB"));
}

#[test]
fn past_a_limit_no_recording_is_searched() {
    let tape = Tape { blocks: vec![vec![0xFF, 1, 0xFE]], ..Tape::default() };
    let pulses = tape.signal(Machine::Spectrum).pulses(44_100);
    let runs: Vec<u8> = pulses.map(|pulse| pulse.length.min(255) as u8).collect();
    assert_eq!(read(&tzx(&[csw(44_100, 1, &runs)])).tape, tape);
    let media = read(&tzx(&[csw(44_100, 1, &runs), csw(1, 1, &[255; 16])]));
    assert!(media.tape.blocks.is_empty() && media.damage[0].cause.contains("over 65 minutes"));
}

#[test]
fn blocks_programs_banks_and_notes_are_counted() {
    let tap = |count: usize| [2, 0, 7, 7].repeat(count);
    assert_eq!(damage(&tap(65_536)), "");
    assert!(damage(&tap(65_537)).ends_with("at most 65536 blocks"));

    let programs = program(0).write(Format::P81).repeat(65_537);
    assert!(damage(&programs).ends_with("at most 65536 blocks"));
    let bits = (8 * programs.len() as u32).to_le_bytes();
    let symbols = [&[3][..], &words(&[1; 6])].concat().repeat(2);
    let body = [&[0; 8][..], &bits, &[6, 2], &symbols, &programs].concat();
    assert!(damage(&tzx(&[block(0x19, &[], 4, &body)])).ends_with("over 65536 programs"));

    let banks = |count: usize| [0, 1, 0, 0, 0, 0, 0, 0, 1].repeat(count);
    assert_eq!(read(&banks(256)).cartridge.unwrap().banks.len(), 256);
    assert!(damage(&banks(257)).ends_with("at most 256 banks"));

    assert_eq!(read(&tzx(&[block(0x30, &[], 1, b"a").repeat(1001)])).notes.len(), 1000);
}

#[test]
fn an_archives_directory_is_counted_before_it_is_read() {
    let archive = [b"PK\x03\x04".to_vec(), b"PK\x01\x02".repeat(70_000)].concat();
    assert!(refusal(&archive).contains("over 4096 files"));
}

#[test]
fn only_damage_to_the_tape_spoils_an_archive() {
    let tap = blocks(8).write(Format::Tap);
    let shrunk = |names: [&str; 2]| {
        let mut archive = zip(&[(names[0], &[b'a'; 9999]), (names[1], &tap)]);
        let size = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
        archive[size + 1] = 0;
        archive
    };
    assert_eq!(read(&shrunk(["read.me", "a.tap"])).tape, blocks(8));
    assert!(
        refusal(&shrunk(["b.tap", "a.tap"])).starts_with("the archive cannot be unpacked: b.tap")
    );
}

#[test]
fn a_members_name_cannot_drive_a_terminal() {
    let tap = blocks(8).write(Format::Tap);
    let name = "é\x1B[2J\n\0\u{9B}\u{202E}.tap";
    let shown = "é\u{FFFD}[2J\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}.tap";
    assert_eq!(read(&zip(&[(name, &tap)])).member.unwrap(), shown);
    for members in
        [&[(name, &tap[..]), ("b.tap", &tap)][..], &[(name, b"text")], &[(name, &wav_start(1))]]
    {
        assert!(refusal(&zip(members)).contains(shown));
    }
}
