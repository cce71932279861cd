//! Each kind of TZX block, spelt out from the specification.

use std::io::Write;

use tsdev_tape::{Content, Format, Level, Machine, Signal, Tape, WavOptions};

use crate::support::*;

/// The pulses between the silences that are added at each end, with the low ones negative.
fn heard(blocks: &[Vec<u8>]) -> Vec<i64> {
    let media = read(&tzx(blocks));
    assert_eq!(media.damage, []);
    let signed =
        |level, length| if level == Level::High { length as i64 } else { -(length as i64) };
    let pulses: Vec<i64> =
        media.signal.pulses(TZX_HZ).map(|it| signed(it.level, it.length)).collect();
    pulses[1..pulses.len() - 2].to_vec()
}

fn tone(length: u16) -> Vec<u8> {
    plain(0x12, &[length, 1])
}

pub fn csw(rate: u32, compression: u8, runs: &[u8]) -> Vec<u8> {
    block(
        0x18,
        &[],
        4,
        &[&[0, 0], &rate.to_le_bytes()[..3], &[compression, 0, 0, 0, 0], runs].concat(),
    )
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn generalised(codes: u8) -> Vec<u8> {
    let head = [0, 0, 1, 0, 0, 0, 1, 1, 4, 0, 0, 0, 2, 3];
    let pilot = [0, 9, 0, 0, 2, 0];
    let alphabet = [1, 10, 0, 0, 0, 2, 20, 0, 21, 0, 3, 30, 0, 0, 0];
    block(0x19, &[], 4, &[&head[..], &pilot, &alphabet, &[codes]].concat())
}

/// A file with a block of every kind that plays or steers.
pub fn medley() -> Vec<u8> {
    let direct = block(0x15, &[79, 0, 1, 0, 8], 3, &noise(20, 1));
    let call = [plain(0x26, &[1, 2]), plain(0x23, &[3]), tone(5), vec![0x27]].concat();
    let info = block(0x32, &[], 2, b"\x01\x00\x02Hi");
    let data =
        [turbo([2000, 500], &[1, 2, 3]), generalised(0), csw(44_100, 1, &[5, 6, 7])].concat();
    tzx(&[info, plain(0x24, &[2]), tone(9), vec![0x25], call, direct, data, plain(0x20, &[0])])
}

#[test]
fn tones_pulses_and_pure_data_turn_the_level_from_low() {
    let data = block(0x14, &[40, 0, 80, 0, 2, 0, 0], 3, &[0x80]);
    let pulses = block(0x13, &[2, 20, 0, 30, 0], 0, &[]);
    assert_eq!(
        heard(&[plain(0x12, &[10, 3]), pulses, data]),
        [-10, 10, -10, 20, -30, 80, -80, 40, -40]
    );
}

#[test]
fn a_pause_ends_the_last_pulse_and_a_level_can_be_set() {
    assert_eq!(heard(&[tone(10), plain(0x20, &[3]), tone(20)]), [-10, 3500, -7000, -20]);
    assert_eq!(
        heard(&[block(0x2B, &[], 4, &[1]), tone(10), block(0x2B, &[], 4, &[1]), tone(20)]),
        [10, 20]
    );
}

#[test]
fn recordings_play_as_they_are_and_keep_their_last_level() {
    assert_eq!(heard(&[block(0x15, &[79, 0, 0, 0, 3], 3, &[0x60]), tone(10)]), [-79, 79, 79, 10]);
    let runs = [2, 3, 0, 0, 1, 0, 0];
    assert_eq!(heard(&[csw(35_000, 1, &runs)]), [-200, 300, -25_600]);
    assert_eq!(heard(&[csw(35_000, 2, &zlib(&runs))]), [-200, 300, -25_600]);
}

#[test]
fn each_file_in_a_recording_is_a_section_that_holds_its_pulses() {
    let programs = [program(32).programs, program(8).programs].concat();
    for tape in [blocks(32), Tape { programs, ..Tape::default() }] {
        let data = sampled(&tape.signal(Machine::Spectrum));
        let media = read(&tzx(&[block(0x15, &[79, 0, 0, 0, 8], 3, &data)]));
        assert_eq!((files_played(&media), media.needs_pulses), (tape.clone(), false));
        let levels = media.signal.pulses(TZX_HZ).filter(|pulse| pulse.length == 79);
        let bits = (0..8 * data.len()).map(|at| data[at / 8] & 0x80 >> (at % 8) != 0);
        assert!(levels.map(|pulse| pulse.level == Level::High).eq(bits));

        let files = |signal: &Signal| -> Vec<f64> {
            let sections = signal.sections().iter().filter(|it| it.content != Content::Silence);
            sections.map(|section| section.start.as_secs_f64()).collect()
        };
        let lead_in = media.signal.sections()[0].duration.as_secs_f64();
        for (found, saved) in
            files(&media.signal).iter().zip(files(&tape.signal(Machine::Spectrum)))
        {
            assert!((found - lead_in - saved * 44_100.0 * 79.0 / 3.5e6).abs() < 0.005);
        }
    }
}

#[test]
fn each_program_in_a_generalised_block_is_a_section() {
    let tape =
        Tape { programs: [program(8).programs, program(16).programs].concat(), ..program(0) };
    let bytes = tape.write(Format::P81);
    let symbols = [&[3][..], &words(&[1; 6])].concat().repeat(2);
    let body = [&[0; 8][..], &words(&[8 * bytes.len() as u16, 0]), &[6, 2], &symbols, &bytes];
    assert_eq!(files_played(&read(&tzx(&[block(0x19, &[], 4, &body.concat())]))), tape);
}

#[test]
fn generalised_data_obeys_each_symbols_flag() {
    assert_eq!(heard(&[generalised(0b00_01_10_00)]), [-9, 9, 10, -20, 21, 30, 10]);
    assert_eq!(
        damage(&tzx(&[generalised(0xFF)])),
        "block 1, at byte 10: its data uses a symbol that it does not define"
    );
}

#[test]
fn a_zx81_program_is_written_as_hardware_players_expect() {
    let tape = program(8);
    let data = [&[0x26, 0xA7], &image(8)[..]].concat();
    let zero = [[530, 520].repeat(3), vec![530, 4689], vec![0; 10]].concat();
    let one = [[530, 520].repeat(8), vec![530, 4689]].concat();
    let head = [
        words(&[0, 0, 0, 8 * data.len() as u16, 0]),
        vec![18, 2, 3],
        words(&zero),
        vec![3],
        words(&one),
    ]
    .concat();
    assert_eq!(head.len(), 86);
    let file = tzx(&[block(0x19, &[], 4, &[&words(&[5000]), &head[..], &data].concat())]);
    assert_eq!(tape.export(Format::Tzx, Machine::Zx81, &WavOptions::default()).unwrap(), file);
    assert_eq!(Tape::read(&file), (tape.clone(), None));

    let early = |data: &[u8]| {
        let body = [&[1, 0, 0, 0, 0, 0, 18, 2], &words(&zero)[..], &words(&one), &[8, 0, 0], data];
        tzx(&[block(0x19, &[], 4, &body.concat())])
    };
    assert_eq!(Tape::read(&early(&data)), (tape, None));
    assert_eq!(
        damage(&early(&data[..100])),
        "block 1, at byte 10: E_LINE says that the program has 156 bytes, but it ends after 98"
    );
}

#[test]
fn loops_jumps_and_calls_set_the_order() {
    let order =
        |blocks: &[Vec<u8>]| heard(blocks).iter().map(|pulse| pulse.abs()).collect::<Vec<_>>();
    assert_eq!(order(&[plain(0x24, &[3]), tone(1), vec![0x25], tone(2)]), [1, 1, 1, 2]);
    let subroutines = [tone(2), vec![0x27], tone(3), vec![0x27]].concat();
    assert_eq!(
        order(&[plain(0x26, &[3, 5, 3, 5]), tone(1), plain(0x23, &[5]), subroutines, tone(4)]),
        [3, 2, 3, 1, 4]
    );
    assert_eq!(
        order(&[tone(1), tone(2), plain(0x23, &[-2_i16 as u16])]),
        [1, 2],
        "an endless tape plays once"
    );
    let skipping = tzx(&[plain(0x23, &[2]), standard(&[1, 1]), standard(&[2, 2])]);
    assert_eq!(read(&skipping).tape.blocks, [[2, 2], [1, 1]]);
}

#[test]
fn what_cannot_be_played_is_named() {
    let nested = |inner| [plain(0x24, &[65_535]).repeat(2), inner, vec![0x25; 2]].concat();
    let lone_symbol = [0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 0, 1, 0];
    let entries = [&[0, 0, 0, 0, 32, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0][..], &vec![0; 3 << 21]].concat();
    let alphabet = [&[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0][..], &[0; 257]].concat();
    for (blocks, cause) in [
        (plain(0x23, &[0]), "it leads to itself"),
        (plain(0x23, &[9]), "outside the file"),
        (nested(vec![]), "over 1000000 blocks"),
        (nested(plain(0x12, &[0, 65_535])), "250000000 pulses"),
        (nested(plain(0x20, &[60_000])), "over 4 hours"),
        (block(0x19, &[], 4, &lone_symbol), "250000000 pulses"),
        (block(0x19, &[], 4, &entries), "over 1250000 symbols"),
        ([tone(1), plain(0x26, &[1, u16::MAX])].concat(), "over 1000000 blocks"),
        (vec![0x22; 70_000], "at most 65536 blocks"),
        (csw(0, 1, &[1]), "sample rate is 0"),
        (csw(44_100, 2, &zlib(&vec![1; 40_000_001])), "over 40000000 pulses"),
        (csw(10, 1, &vec![1; 200_000]), "over 65 minutes"),
        (nested(block(0x14, &[1, 0, 1, 0, 8, 0, 0], 3, &[7])), "over 65536 blocks of bytes"),
        (block(0x19, &[], 4, &alphabet).repeat(4883), "over 1250000 symbols"),
        (
            block(0x15, &[0, 0, 0, 0, 8], 3, &vec![0; 16_000_000]).repeat(2),
            "recordings have over 250000000",
        ),
        (vec![0x77, 9, 9, 9, 9], "$77, is unknown"),
    ] {
        let damage = damage(&tzx(&[blocks]));
        assert!(damage.contains(cause), "{cause}: {damage}");
    }
}

#[test]
fn silent_blocks_give_notes_and_the_machine() {
    let media = read(&tzx(&[
        block(0x32, &[], 2, b"\x02\x00\x04Caf\xE9\x03\x041984"),
        block(0x30, &[], 1, b"a\x1Bb\rc"),
        block(0x31, &[5], 1, b"Wait"),
        block(0x21, &[], 1, b"Level"),
        vec![0x22],
        block(0x28, &[], 2, b"\x01\x01\x00\x03One"),
        vec![0x33, 3, 0, 13, 3, 0, 1, 0, 0, 7, 1],
        block(0x34, &[0; 8], 0, &[]),
        block(0x35, b"POKEs           ", 4, &[1, 2]),
        block(0x40, &[0], 3, &[1, 2]),
        block(0x4B, &[], 4, &[1, 2]),
        tzx(&[standard(&[7, 7])]),
    ]));
    let notes: Vec<String> =
        media.notes.iter().map(|note| format!("{}={}", note.label, note.text)).collect();
    assert_eq!(
        notes.join(";"),
        "Title=Café;Year=1984;Description=a b\nc;Message=Wait;Group=Level;Choice=One"
    );
    assert_eq!(media.hint.unwrap().machine, Machine::Ts2068);
    assert_eq!(
        (media.tape.blocks, media.damage.len(), media.oddities.len()),
        (vec![vec![7, 7]], 0, 1)
    );
    assert!(!media.needs_pulses && read(&tzx(&[turbo([2000, 500], &[1, 1])])).needs_pulses);
}

#[test]
fn a_tape_is_for_the_128k_only_if_it_needs_or_uses_one() {
    use Machine::{Spectrum, Spectrum128};
    let machine = |info: Vec<u8>| read(&tzx(&[info, standard(&[7, 7])])).hint.map(|it| it.machine);
    // Machine 1 is the 48K and 3 the 128K. Then 0 is "runs", 1 "uses its hardware", 2 "does not
    // use it" and 3 "does not run".
    for (entries, expected) in [
        ([3, 0, 1, 0], Spectrum),
        ([1, 0, 3, 0], Spectrum),
        ([3, 2, 1, 0], Spectrum),
        ([1, 0, 3, 1], Spectrum128),
        ([1, 1, 3, 1], Spectrum128),
        ([1, 3, 3, 0], Spectrum128),
    ] {
        let [first, its_use, second, other_use] = entries;
        assert_eq!(
            machine(vec![0x33, 2, 0, first, its_use, 0, second, other_use]),
            Some(expected),
            "{entries:?}"
        );
    }
    for (text, expected) in [
        ("Quest (128K)", Some(Spectrum128)),
        ("For the Spectrum 128", Some(Spectrum128)),
        ("Spectrum 48K and 128K", Some(Spectrum)),
        ("Quest 48/128K", None),
    ] {
        assert_eq!(machine(block(0x30, &[], 1, text.as_bytes())), expected, "{text}");
    }
    assert_eq!(machine(block(0x21, &[], 1, b"128K music")), None);
}

#[test]
fn a_128k_plays_through_a_stop_that_is_for_a_48k() {
    let stop = block(0x2A, &[], 4, &[]);
    let media = read(&tzx(&[standard(&[7, 7]), stop, standard(&[8, 8])]));
    for media in [read(&media.to_tzx(Machine::Spectrum)), media] {
        for (machine, stops) in [(Machine::Spectrum, true), (Machine::Spectrum128, false)] {
            let mut player = tsdev_tape::Player::for_machine(&media.signal, machine);
            player.advance(100_000_000);
            assert_eq!((player.is_stopped(), player.section().is_some()), (stops, stops));
        }
    }
}

#[test]
fn our_file_says_which_machine_it_is_for() {
    for machine in [Machine::Ts2068, Machine::Spectrum] {
        let file = blocks(8).export(Format::Tzx, machine, &WavOptions::default()).unwrap();
        assert_eq!(read(&file).hint.unwrap().machine, machine);
    }
}
