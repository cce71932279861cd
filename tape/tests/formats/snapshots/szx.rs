//! SZX files, built by hand.

use std::io::Write;

use super::*;
use crate::support::words;

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes()[..], body].concat()
}

fn packed(name: &[u8; 4], flags: u8, number: u8, bytes: &[u8]) -> Vec<u8> {
    let mut body = flate2::write::ZlibEncoder::new(vec![flags | 1, 0, number], Default::default());
    body.write_all(bytes).unwrap();
    chunk(name, &body.finish().unwrap())
}

/// After the pairs come I, R, IFF1, IFF2, the mode, 66,051 T-states, a count, the flags and MEMPTR.
fn cpu() -> Vec<u8> {
    let pairs = words(&[
        0x0102, 0x0304, 0x0506, 0x0708, 0x090A, 0x0B0C, 0x0D0E, 0x0F10, 0x1112, 0x1314, 0x9000,
        0x8123,
    ]);
    chunk(b"Z80R", &[pairs, vec![0x3F, 0xA5, 1, 1, 2, 3, 2, 1, 0, 0, 0, 0, 0]].concat())
}

/// Its chunks start at bytes 8, 53 and 69. Each page is full of its own number.
fn file(computer: u8, pages: &[u8], more: &[Vec<u8>]) -> Vec<u8> {
    let ports = chunk(b"SPCR", &[5, 0x13, 4, 0, 0, 0, 0, 0]);
    let pages = pages.iter().flat_map(|page| packed(b"RAMP", 0, *page, &filled(&[*page])));
    [b"ZXST\x01\x04".to_vec(), vec![computer, 0], cpu(), ports, more.concat(), pages.collect()]
        .concat()
}

fn of_48k(more: &[Vec<u8>]) -> Vec<u8> {
    file(1, &[0, 2, 5], more)
}

#[test]
fn each_machine_is_read_and_other_chunks_are_passed_over() {
    let more = [
        chunk(b"AY\0\0", &[&[0, 7][..], &[9; 16]].concat()),
        chunk(b"WHAT", &[1, 2, 3]),
        chunk(b"IF1\0", &[1, 0]),
        chunk(b"RAMP", &[vec![0, 0, 2], filled(&[2])].concat()),
    ];
    let ay = Ay { selected: 7, registers: [9; 16] };
    for (computers, pages, hardware) in [
        (&[1, 8, 15][..], &[5, 2, 0][..], Hardware::Spectrum),
        (
            &[2, 3, 4, 5, 6, 7, 16],
            &[0, 1, 2, 3, 4, 5, 6, 7],
            Hardware::Spectrum128 { paging: 0x13, ay },
        ),
    ] {
        let expected = Snapshot {
            registers: registers(),
            t_states: 66_051,
            border: 5,
            ram: filled(pages),
            hardware,
        };
        let others: Vec<u8> = pages.iter().copied().filter(|page| *page != 2).collect();
        for computer in computers {
            assert_same(
                &snapshot(&file(*computer, &others, &more)),
                &expected,
                &computer.to_string(),
            );
        }
    }
    assert!(snapshot(&file(0, &[5], &[])).ram == filled(&[5, 0xFF, 0xFF]));
    assert_eq!(notes(&of_48k(&[chunk(b"ROM\0", &[])])), "Passed over: a ROM that the file brings");
}

#[test]
fn a_ts2068_has_its_cartridge() {
    let more = [
        chunk(b"SCLD", &[0xF0, 0x86]),
        packed(b"DOCK", 4, 4, &[1; 8192]),
        packed(b"DOCK", 6, 5, &[2; 8192]),
        packed(b"DOCP", 2, 4, &[3; 8192]),
    ];
    let mut banks = [Bank::DOCK, Bank::EXROM].map(|id| Bank { id, chunks: Default::default() });
    banks[0].chunks[4] = Chunk::Rom(Box::new([1; 8192]));
    banks[0].chunks[5] = Chunk::Ram(Some(Box::new([2; 8192])));
    banks[1].chunks[4] = Chunk::Ram(Some(Box::new([3; 8192])));
    let cartridge = Some(Cartridge { banks: banks.into() });
    let read = snapshot(&file(12, &[5, 2, 0], &more));
    assert!(
        read.hardware
            == Hardware::Ts2068 { chunks: 0xF0, control: 0x86, ay: Ay::default(), cartridge }
    );
    assert_eq!([read.peek(0x7FFF), read.peek(0x8000)], [Some(5), None]);
}

#[test]
fn the_version_and_the_writer_say_what_the_registers_mean() {
    let file = changed(&of_48k(&[]), &[(50, 3), (51, 0x34), (52, 0x12)]);
    for (minor, expected) in
        [(0, (false, false, 0)), (3, (true, true, 0)), (5, (true, true, 0x1234))]
    {
        let read = snapshot(&changed(&file, &[(5, minor)])).registers;
        assert_eq!((read.is_halted, read.is_after_ei, read.memptr), expected);
    }
    for (version, af) in
        [("0.4.9", 0x0201), ("0.5.0", 0x0201), ("0.5.1", 0x0102), ("1.0.0", 0x0102)]
    {
        let creator = [&[0; 36], format!("libspectrum: {version}\n").as_bytes()].concat();
        assert_eq!(snapshot(&of_48k(&[chunk(b"CRTR", &creator)])).registers.af, af);
    }
}

#[test]
fn a_halted_pc_is_at_the_halt() {
    for (halt, state, pc) in [(0x122, 2, 0x8122), (0x123, 2, 0x8123), (0x122, 0, 0x8123)] {
        let page = packed(b"RAMP", 0, 2, &changed(&filled(&[0]), &[(halt, 0x76)]));
        assert_eq!(snapshot(&changed(&file(1, &[0, 5], &[page]), &[(50, state)])).registers.pc, pc);
    }
}

#[test]
fn damage_has_an_offset() {
    let whole = of_48k(&[]);
    let page = packed(b"RAMP", 0, 1, &filled(&[1]));
    let bad_sum = changed(&page, &[(page.len() - 1, !page[page.len() - 1])]);
    let dock = chunk(b"DOCK", &[0; 8195]);
    for (file, expected) in [
        (whole[..6].to_vec(), "0: the header needs 8 bytes"),
        (changed(&whole, &[(0, 0)]), "0: it does not start with ZXST"),
        (changed(&whole, &[(4, 2)]), "4: it is SZX version 2.4"),
        (changed(&whole, &[(6, 10)]), "6: it is a snapshot of a Scorpion"),
        (
            changed(&whole, &[(6, 5), (63, 1)]),
            "6: it is a snapshot of a Spectrum +3 with RAM in place",
        ),
        (changed(&whole, &[(44, 3)]), "44: the interrupt mode is 3"),
        (whole[..8].to_vec(), "8: the file ends without the registers' chunk"),
        (changed(&whole[..53], &[(6, 2)]), "53: the file ends without the paging's chunk"),
        (whole[..55].to_vec(), "53: a chunk's header needs 8 bytes"),
        (whole[..65].to_vec(), "61: the SPCR chunk needs 8 bytes, but the file ends at byte 65"),
        (whole[..69].to_vec(), "69: the file ends without the RAM at 16384"),
        (
            changed(&whole, &[(8, 0x1B), (15, 0xFF)]),
            "16: the \\x1b80R chunk needs 4278190117 bytes",
        ),
        (of_48k(&[cpu()]), "69: the Z80R chunk comes twice"),
        (of_48k(&[chunk(b"AY\0\0", &[0; 5])]), "69: the AY chunk needs 18 bytes, but has 5"),
        (of_48k(&[dock.clone(), dock]), "8272: the DOCK chunk repeats page 0"),
        (of_48k(&[packed(b"RAMP", 0, 8, &[])]), "69: the RAMP chunk is for page 8"),
        (of_48k(&[packed(b"RAMP", 0, 1, &[1; 9])]), "69: the RAMP chunk holds 9 bytes, not 16384"),
        (
            of_48k(&[packed(b"RAMP", 0, 1, &vec![0; 1 << 20])]),
            "69: the RAMP chunk holds over 16384",
        ),
        (of_48k(&[bad_sum]), "69: the RAMP chunk cannot be unpacked"),
        (of_48k(&[chunk(b"B128", &[5, 0, 0, 0])]), "77: the TR-DOS ROM"),
        (of_48k(&[chunk(b"IF2R", &[])]), "69: an Interface 2 cartridge is paged in"),
    ] {
        let fault = fault(&file, Format::Szx);
        assert!(fault.starts_with(&format!("at byte {expected}")), "{fault}");
    }
    assert!(fault(&file(1, &[0, 2, 5, 2], &[]), Format::Szx).ends_with("repeats page 2"));
}
