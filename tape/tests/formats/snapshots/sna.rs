//! SNA files, built by hand.

use super::*;

/// I, HL', DE', BC', AF', HL, DE, BC, IY, IX, IFF2, R, AF, SP, the interrupt mode and the border.
fn header(sp: u16) -> Vec<u8> {
    let pairs = crate::support::words(&[
        0x0F10, 0x0D0E, 0x0B0C, 0x090A, 0x0708, 0x0506, 0x0304, 0x1314, 0x1112,
    ]);
    [&[0x3F], &pairs[..], &[4, 0xA5, 2, 1], &sp.to_le_bytes(), &[2, 5]].concat()
}

fn of_48k(sp: u16) -> Vec<u8> {
    [header(sp), filled(&[1, 2, 3])].concat()
}

fn of_128k(paging: u8, others: &[u8]) -> Vec<u8> {
    [header(0x9000), filled(&[5, 2, paging & 7]), vec![0x23, 0x81, paging, 0], filled(others)]
        .concat()
}

#[test]
fn a_48k_has_its_pc_on_the_stack() {
    let file = changed(&of_48k(0x8FFE), &[(27 + 0x4FFE, 0x23), (27 + 0x4FFF, 0x81)]);
    let ram = file[27..].to_vec();
    let hardware = Hardware::Spectrum;
    let expected = Snapshot { registers: registers(), t_states: 69_664, border: 5, ram, hardware };
    assert_same(&snapshot(&file), &expected, "");
    assert!(expected.write(Format::Sna).unwrap() == file);

    let Registers { sp, pc, iff1, .. } = snapshot(&changed(&of_48k(0xFFFE), &[(19, 3)])).registers;
    assert_eq!((sp, pc, iff1), (0, 0x0303, false));
}

#[test]
fn a_128k_has_two_sizes() {
    for (paging, others, size) in
        [(0x13, &[0, 1, 4, 6, 7][..], 131_103), (0x05, &[0, 1, 3, 4, 6, 7], 147_487)]
    {
        let file = of_128k(paging, others);
        let ram = filled(&[0, 1, 2, 3, 4, 5, 6, 7]);
        let hardware = Hardware::Spectrum128 { paging, ay: Ay::default() };
        let expected =
            Snapshot { registers: registers(), t_states: 69_664, border: 5, ram, hardware };
        assert_same(&snapshot(&file), &expected, "");
        assert!(expected.write(Format::Sna).unwrap() == file && file.len() == size);
        let seen = [0x3FFF, 0x4000, 0x8000, 0xFFFF].map(|address| expected.peek(address));
        assert_eq!(seen, [None, Some(5), Some(2), Some(paging & 7)]);
    }
}

#[test]
fn damage_has_an_offset() {
    let small = of_48k(0x9000);
    let large = of_128k(2, &[0, 1, 3, 4, 6, 7]);
    for (file, expected) in [
        (
            small[..20].to_vec(),
            "at byte 0: the header needs 27 bytes, but the file ends at byte 20",
        ),
        (
            small[..6912].to_vec(),
            "at byte 27: the RAM needs 49152 bytes, but the file ends at byte 6912",
        ),
        (of_48k(0x3FFF), "at byte 23: SP is 16383, so the PC on the stack is not in RAM"),
        (of_48k(0xFFFF), "at byte 23: SP is 65535"),
        (changed(&small, &[(25, 3)]), "at byte 25: the interrupt mode is 3"),
        (large[..49_181].to_vec(), "at byte 49179: a 48K's file ends here"),
        (large[..131_103].to_vec(), "at byte 131103: the 128K's page 7 needs 16384 bytes"),
        (changed(&large, &[(40_000, 9)]), "at byte 40000: the two copies of page 2 differ"),
        (changed(&large, &[(49_181, 0)]), "at byte 131103: 16384 bytes follow the last page"),
        (changed(&large, &[(49_182, 1)]), "at byte 49182: the TR-DOS ROM of a Pentagon"),
    ] {
        let fault = fault(&file, Format::Sna);
        assert!(fault.starts_with(expected), "{fault}");
    }
}
