//! Z80 files, built by hand.

use super::*;
use crate::support::words;

const END_MARKER: [u8; 4] = [0, 0xED, 0xED, 0];
const ALL_PAGES: [u8; 8] = [3, 4, 5, 6, 7, 8, 9, 10];

/// A, F, BC, HL, PC, SP, I, R, the flags, DE, BC', DE', HL', A', F', IY, IX, IFF1, IFF2 and the mode.
fn header(pc: u16, flags: u8) -> Vec<u8> {
    [
        vec![1, 2],
        words(&[0x0304, 0x0708, pc, 0x9000]),
        vec![0x3F, 0x25, flags],
        words(&[0x0506, 0x0B0C, 0x0D0E, 0x0F10]),
        vec![9, 10],
        words(&[0x1314, 0x1112]),
        vec![0xFF, 1, 0x42],
    ]
    .concat()
}

/// 16K of `value`.
fn runs(value: u8) -> Vec<u8> {
    [0xED, 0xED, 128, value].repeat(128)
}

fn block(number: u8, data: &[u8]) -> Vec<u8> {
    [&words(&[data.len() as u16])[..], &[number], data].concat()
}

/// With a second header of `size`, and each block full of its own number.
fn file(size: usize, computer: u8, blocks: &[u8]) -> Vec<u8> {
    let mut file =
        [header(0, 0x0B), words(&[size as u16, 0x8123]), vec![computer, 0x13, 0, 0, 7]].concat();
    file.extend(100..116);
    file.resize(32 + size, 0);
    file.extend(blocks.iter().flat_map(|number| block(*number, &runs(*number))));
    file
}

fn version_1() -> Vec<u8> {
    [header(0x8123, 0x2B), runs(1), runs(2), runs(3), END_MARKER.into()].concat()
}

fn ay() -> Ay {
    Ay { selected: 7, registers: std::array::from_fn(|index| 100 + index as u8) }
}

#[test]
fn version_1_is_packed_or_not() {
    let ram = filled(&[1, 2, 3]);
    let hardware = Hardware::Spectrum;
    let expected = Snapshot { registers: registers(), t_states: 69_664, border: 5, ram, hardware };
    assert_same(&snapshot(&version_1()), &expected, "packed");
    let plain = [header(0x8123, 0x0B), expected.ram.clone()].concat();
    assert_same(&snapshot(&plain), &expected, "plain");
    assert_same(
        &snapshot(&changed(&plain, &[(12, 255)])),
        &Snapshot { border: 0, ..expected },
        "255",
    );
    assert_eq!(snapshot(&changed(&plain, &[(11, 0xA5), (12, 0)])).registers.r, 0x25);
}

#[test]
fn each_version_numbers_the_machines_and_pages() {
    let of_128k = Hardware::Spectrum128 { paging: 0x13, ay: ay() };
    let timex = Hardware::Ts2068 { chunks: 0x13, control: 0, ay: ay(), cartridge: None };
    for (size, computers, hardware) in [
        (23, &[0, 1, 14][..], Hardware::Spectrum),
        (54, &[0, 1, 3, 14], Hardware::Spectrum),
        (23, &[3, 4, 12], of_128k.clone()),
        (54, &[4, 5, 6, 7, 8, 9, 12, 13], of_128k),
        (55, &[128], timex),
    ] {
        let is_128k = matches!(hardware, Hardware::Spectrum128 { .. });
        let pages = if is_128k { &ALL_PAGES[..] } else { &[8, 4, 5] };
        // In another order, among ROMs.
        let blocks: Vec<u8> = [0, 11].iter().chain(pages).rev().copied().collect();
        for computer in computers {
            let read = snapshot(&file(size, *computer, &blocks));
            assert_eq!((&read.registers, &read.hardware), (&registers(), &hardware), "{computer}");
            assert!(read.ram == filled(pages), "{computer}");
        }
    }
    let small = changed(&file(54, 0, &[8]), &[(37, 0x80)]);
    assert!(snapshot(&small).ram == filled(&[8, 0xFF, 0xFF]));
    assert_eq!(notes(&small), "Saved on: a Spectrum 16K, read as a Spectrum 48K");
    assert_eq!(
        notes(&file(54, 13, &ALL_PAGES)),
        "Saved on: a Spectrum +2A, read as a Spectrum 128K"
    );
    assert_eq!(notes(&file(54, 4, &ALL_PAGES)), "");
}

#[test]
fn the_counter_runs_down_through_each_quarter() {
    for (computer, low, high, t_states) in [
        (0, 17_471_u16, 3, 0),
        (0, 0, 3, 17_471),
        (0, 17_471, 0, 17_472),
        (0, 0, 2, 69_887),
        (4, 17_726, 0, 17_727),
        (128, 0, 0, 29_343),
        (9, 17_919, 0, 17_920),
        (0, 17_472, 3, 69_664),
    ] {
        let [first, second] = low.to_le_bytes();
        let file =
            changed(&file(54, computer, &ALL_PAGES), &[(55, first), (56, second), (57, high)]);
        assert_eq!(snapshot(&file).t_states, t_states);
    }
}

#[test]
fn runs_are_packed_as_the_format_says() {
    let mut ram = vec![9; 3 * PAGE];
    let start = [0xED, 0, 0, 0, 0, 0, 0, 0xED, 0xED, 1, 1, 1, 1, 2, 2, 2, 2, 2];
    ram[..start.len()].copy_from_slice(&start);
    let file = Snapshot { ram, ..snapshot(&version_1()) }.write(Format::Z80).unwrap();
    let packed = [
        0xED, 0, 0xED, 0xED, 5, 0, 0xED, 0xED, 2, 0xED, 1, 1, 1, 1, 0xED, 0xED, 5, 2, 0xED, 0xED,
        255, 9,
    ];
    assert_eq!((file[88], &file[89..][..packed.len()]), (8, &packed[..]));
}

#[test]
fn a_page_may_be_plain_and_padding_may_follow() {
    let plain = [file(54, 0, &[4, 5]), vec![0xFF, 0xFF, 8], filled(&[0xED])].concat();
    assert!(snapshot(&plain).ram == filled(&[0xED, 4, 5]));
    for tail in [&b"\0\0\0SLT"[..], &[0x1A; 6], &[2, 0, 4, 1, 1, 1]] {
        let padded = [&file(54, 0, &[4, 5, 8]), tail].concat();
        assert_eq!(notes(&padded), "Passed over: the 6 bytes from byte 1631, after the RAM");
    }
}

#[test]
fn a_state_that_our_machines_cannot_have_is_refused() {
    for (computer, changes, expected) in [
        (7, &[(86, 5)][..], "34: it is a snapshot of a Spectrum +3 with RAM in place of its ROM"),
        (7, &[(37, 0x80)], "34: it is a snapshot of a Spectrum +2A with a ROM other than 48 BASIC"),
        (13, &[(35, 0), (86, 4)], "34: it is a snapshot of a Spectrum +2A with a ROM other"),
        (9, &[(35, 0)], "34: it is a snapshot of a Pentagon with a ROM other"),
        (9, &[(33, 0x3D)], "34: it is a snapshot of a Pentagon that is entering TR-DOS"),
        (14, &[(36, 6)], "34: it is a snapshot of a TC2048 in a Timex mode"),
        (10, &[], "34: it is a snapshot of a Scorpion"),
        (99, &[], "34: the machine's number, 99, is unknown"),
        (1, &[(36, 0xFF)], "36: Interface 1 is paged in"),
        (3, &[(59, 0xFF)], "59: an MGT disk interface is paged in"),
        (0, &[(60, 0xFF)], "60: a Multiface is paged in"),
    ] {
        let fault = crate::support::refusal(&changed(&file(55, computer, &ALL_PAGES), changes));
        assert!(fault.starts_with(&format!("at byte {expected}")), "{fault}");
    }
    let unfitted = changed(&file(55, 0, &ALL_PAGES), &[(36, 0xFF), (59, 0xFF)]);
    assert_eq!(snapshot(&unfitted).hardware, Hardware::Spectrum);
}

#[test]
fn damage_has_an_offset() {
    let old = version_1();
    let new = file(54, 0, &[4, 5, 8]);
    let with_block = |data: &[u8]| [file(54, 0, &[4, 5]), block(8, data)].concat();
    for (file, expected) in [
        (old[..29].to_vec(), "0: the header needs 30 bytes, but the file ends at byte 29"),
        (changed(&old, &[(29, 3)]), "29: the interrupt mode is 3"),
        (old[..40].to_vec(), "38: the RAM ends after 256 of its 49152 bytes"),
        (old[..1568].to_vec(), "1566: the end marker, 00 ED ED 00, does not follow the RAM"),
        (changed(&old, &[(32, 129)]), "1562: a run takes the RAM past its 49152 bytes"),
        (changed(&old, &[(32, 100)]), "1567: the RAM ends after 49125 of its 49152 bytes"),
        (changed(&old, &[(12, 0)]), "30: the RAM needs 49152 bytes"),
        (changed(&new, &[(30, 56)]), "30: the second header's length is 56, not 23, 54 or 55"),
        (new[..60].to_vec(), "32: the second header needs 54 bytes"),
        (new[..602].to_vec(), "601: a block's header needs 3 bytes"),
        (new[..700].to_vec(), "604: block 5 needs 512 bytes, but the file ends at byte 700"),
        (new[..1116].to_vec(), "1116: the file ends without the RAM at 16384"),
        (file(54, 4, &[3, 4, 5, 6, 8, 9, 10]), "3691: the file ends without RAM page 4"),
        (file(54, 0, &[4, 5, 8, 5]), "1633: block 5 comes twice"),
        (file(54, 0, &[4, 12]), "603: the block's number, 12, is over 11"),
        (with_block(&[1, 2]), "1121: block 8 ends after 2 of its 16384 bytes"),
        (with_block(&[runs(1), vec![1]].concat()), "1631: block 8 holds over 16384 bytes"),
    ] {
        let fault = fault(&file, Format::Z80);
        assert!(fault.starts_with(&format!("at byte {expected}")), "{fault}");
    }
}
