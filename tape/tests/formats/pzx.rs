//! Each kind of PZX block, spelt out from the specification, and CSW files.

use tsdev_tape::{Content, Format, Level, Machine, Media, Tape, WavOptions};

use crate::support::*;

const HIGH: u32 = 1 << 31;

fn tagged(tag: &str, body: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

fn pzx(blocks: &[Vec<u8>]) -> Vec<u8> {
    [tagged("PZXT", &[1, 0]), blocks.concat()].concat()
}

fn puls(entries: &[u16]) -> Vec<u8> {
    tagged("PULS", &words(entries))
}

fn data(count: u32, tail: u16, [zero, one]: [&[u16]; 2], bytes: &[u8]) -> Vec<u8> {
    let sizes = [zero.len() as u8, one.len() as u8];
    let fields = [&count.to_le_bytes(), &tail.to_le_bytes()[..], &sizes, &words(zero), &words(one)];
    tagged("DATA", &[&fields.concat(), bytes].concat())
}

fn paus(length: u32) -> Vec<u8> {
    tagged("PAUS", &length.to_le_bytes())
}

fn of_rom_blocks(tape: &Tape) -> Vec<u8> {
    let saved = |block: &Vec<u8>| {
        let pilot = puls(&[0x8000 + if block[0] < 128 { 8063 } else { 3223 }, 2168, 667, 735]);
        let bits = data(HIGH | (8 * block.len() as u32), 945, [&[855; 2], &[1710; 2]], block);
        [pilot, bits, paus(3_500_000 - 945)].concat()
    };
    pzx(&tape.blocks.iter().map(saved).collect::<Vec<_>>())
}

/// A file with a block of every kind.
pub fn medley() -> Vec<u8> {
    let samples = data(160, 0, [&[79, 0], &[0, 79]], &noise(20, 1));
    let lopsided = data(HIGH | 13, 500, [&[300], &[200, 400, 600]], &[0xA5, 0xC8]);
    let pulses = puls(&[0, 0x8003, 700, 0x8100, 900, 0x8000, 0x9000]);
    pzx(&[pulses, lopsided, paus(35_000), samples, tagged("STOP", &[0, 0]), puls(&[9, 8])])
}

/// The pulses after the silence that leads in, with the low ones negative.
fn heard(blocks: &[Vec<u8>], count: usize) -> Vec<i64> {
    let media = read(&pzx(blocks));
    assert_eq!(media.damage, []);
    let pulses = media.signal.pulses(TZX_HZ).skip(1).take(count);
    pulses.map(|it| it.length as i64 * if it.level == Level::High { 1 } else { -1 }).collect()
}

#[test]
fn pulses_start_low_and_may_be_repeated_or_long() {
    assert_eq!(heard(&[puls(&[10]), puls(&[20, 0x8003, 30])], 5), [-10, -20, 30, -30, 30]);
    assert_eq!(heard(&[puls(&[0, 10, 0x8002, 0, 20, 0x8065, 0, 30])], 3), [10, -20, -30]);
    let long = puls(&[0x8000, 0x9000, 0x8002, 0x8001, 2]);
    assert_eq!(heard(&[long], 3), [-0x9000, 0x10002, -0x10002]);
}

#[test]
fn data_and_pauses_start_at_their_own_level() {
    let bits = |level| data(level | 3, 7, [&[10], &[20, 30]], &[0b0100_0000]);
    assert_eq!(heard(&[bits(0)], 5), [-10, 20, -30, 10, -7]);
    assert_eq!(heard(&[bits(HIGH), paus(HIGH | 99), paus(5)], 7), [10, -20, 30, -10, 7, 99, -5]);
}

#[test]
fn the_roms_blocks_are_bytes_and_copy_as_standard_blocks() {
    let tape = blocks(16);
    let media = read(&of_rom_blocks(&tape));
    assert_eq!((media.format, &media.tape, media.needs_pulses), (Format::Pzx, &tape, false));
    let usual = tape.export(Format::Tzx, Machine::Spectrum, &WavOptions::default()).unwrap();
    assert_eq!(media.to_tzx(Machine::Spectrum), usual);
}

#[test]
fn a_zx81_program_is_known_by_its_bursts() {
    let burst = |cycles| [[530, 520].repeat(cycles), vec![530, 4689]].concat();
    let bytes = program(8).write(Format::P81);
    let bits = data(HIGH | (8 * bytes.len() as u32), 0, [&burst(3), &burst(8)], &bytes);
    assert_eq!(Tape::read(&pzx(&[bits])), (program(8), None));
}

#[test]
fn bytes_are_found_in_recordings_of_pulses_and_of_samples() {
    let tape = blocks(16);
    let signal = tape.signal(Machine::Spectrum);
    let entry = |length: u64| [0x8001, 0x8000 | (length >> 16) as u16, length as u16];
    let entries: Vec<u16> = lengths(&signal, TZX_HZ).into_iter().flat_map(entry).collect();
    let samples = sampled(&signal);
    let sampled = data(8 * samples.len() as u32, 0, [&[79, 0], &[0, 79]], &samples);
    for recording in [puls(&entries), sampled] {
        let media = read(&pzx(&[recording]));
        assert_eq!((files_played(&media), media.needs_pulses), (tape.clone(), false));
    }
}

#[test]
fn other_blocks_give_notes_stop_the_tape_or_are_passed_over() {
    let media = read(&pzx(&[
        tagged("PZXT", "\x01\x07Café\0Year\x001984\0Mood\0a\x1Bb\0Author".as_bytes()),
        tagged("mine", &[1, 2, 3]),
        tagged("BRWS", b"Level 2"),
        tagged("STOP", &[1, 0]),
    ]));
    let notes: Vec<_> = media.notes.iter().map(|it| format!("{}={}", it.label, it.text)).collect();
    assert_eq!(
        notes.join(";"),
        "Title=Café;Year=1984;Comment=Mood: a b;Author=;Description=Level 2"
    );
    assert_eq!((media.signal.sections()[1].content, media.damage), (Content::StopIf48k, vec![]));
}

#[test]
fn what_cannot_be_played_is_named() {
    for (block, cause) in [
        (tagged("PZXT", &[2, 0]), "block 2, at byte 10: it is PZX version 2"),
        (data(9, 0, [&[1], &[2]], &[0]), "it needs 2 more bytes, but the block has 1"),
        (puls(&[0x8002]), "it needs 2 more bytes"),
        (puls(&[0x803F, 1].repeat(640_000)), "over 40000000 pulses"),
        (puls(&[0x8040, 1].repeat(640_000)), "over 1250000 symbols"),
        (paus(u32::MAX).repeat(24), "over 4 hours"),
    ] {
        let damage = damage(&pzx(&[block]));
        assert!(damage.contains(cause), "{cause}: {damage}");
    }
}

#[test]
fn a_csw_file_of_either_version_is_read() {
    let tape = blocks(16);
    let run = |length: u64| match u8::try_from(length) {
        Ok(short) => vec![short],
        Err(_) => [&[0][..], &(length as u32).to_le_bytes()].concat(),
    };
    let runs: Vec<u8> =
        lengths(&tape.signal(Machine::Spectrum), 44_100).into_iter().flat_map(run).collect();
    let old = [&[1, 1][..], &words(&[44_100]), &[1, 1, 0, 0, 0]].concat();
    let new = [&[2, 0][..], &words(&[44_100, 0, 0, 0]), &[1, 1, 2], &[0; 18]].concat();
    for header in [old, new] {
        let media = read(&[b"Compressed Square Wave\x1A", &header[..], &runs].concat());
        assert_eq!((media.format, files_played(&media)), (Format::Csw, tape.clone()));
        assert_eq!(media.signal.pulses(TZX_HZ).nth(1).unwrap().level, Level::High);
    }
}

#[test]
#[ignore = "needs tape2pulses and tapeconv, from fuse-emulator-utils"]
fn libspectrum_agrees() {
    let tape = blocks(64);
    let file = of_rom_blocks(&tape);
    let bench = Bench::with("a.pzx", &file);
    bench.run("tape2pulses a.pzx a.txt");
    let text = String::from_utf8(bench.file("a.txt")).unwrap();
    let pulse = |line: &str| {
        let (length, level) = line.split_once(':').unwrap();
        (length.trim().parse().unwrap(), level.trim() == "1")
    };
    let theirs: Vec<(u64, bool)> = text.lines().map(pulse).filter(|it| it.0 > 0).collect();
    let Media { signal, .. } = read(&file);
    let ours = signal.pulses(TZX_HZ).skip(1).map(|it| (it.length, it.level == Level::High));
    assert!(ours.eq(theirs));

    let bench = Bench::with("a.tzx", &tape.write(Format::Tzx));
    bench.run("tapeconv a.tzx a.csw");
    assert_eq!(files_played(&read(&bench.file("a.csw"))), tape);
}
