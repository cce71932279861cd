//! Our files and pulses, as other people's tools see them.

use tsdev_tape::{Format, Header, Machine, Tape, WavOptions};

use crate::support::*;

fn export(tape: &Tape, format: Format, machine: Machine) -> Vec<u8> {
    tape.export(format, machine, &WavOptions::default()).unwrap()
}

#[test]
#[ignore = "needs tzxlist, from fuse-emulator-utils"]
fn tzxlist_reads_both_families() {
    let listing = |tape, machine| {
        Bench::with("a.tzx", &export(&tape, Format::Tzx, machine)).run("tzxlist a.tzx")
    };
    let text = listing(blocks(512), Machine::Ts2068);
    assert_eq!((text.matches("(PASS)").count(), text.matches("FAIL").count()), (4, 0), "{text}");
    let text = listing(program(64), Machine::Zx81);
    assert_eq!(text.matches("Block type").count(), 1, "{text}");
    assert!(text.contains("0x19 (Generalised Data)"), "{text}");
}

#[test]
#[ignore = "needs tape2pulses, from fuse-emulator-utils"]
fn tape2pulses_hears_the_same_pulses() {
    let direct = block(0x15, &[79, 0, 0, 0, 5], 3, &[0xAA, 0xA8]);
    let pure_data =
        block(0x14, &[words(&[400, 800]), vec![3], words(&[0])].concat(), 3, &[0xC5, 0xA0]);
    let looped = [
        plain(0x24, &[3]),
        plain(0x12, &[700, 5]),
        block(0x13, &[2, 100, 0, 200, 0], 0, &[]),
        vec![0x25],
    ];
    let jump = [plain(0x23, &[2]), plain(0x12, &[999, 9]), plain(0x12, &[555, 4])];
    for file in [
        blocks(64).write(Format::Tzx),
        program(64).write(Format::Tzx),
        tzx(&[
            turbo([1900, 500], &noise(40, 1)),
            looped.concat(),
            pure_data,
            jump.concat(),
            direct,
        ]),
    ] {
        let bench = Bench::with("a.tzx", &file);
        bench.run("tape2pulses a.tzx a.txt");
        let text = String::from_utf8(bench.file("a.txt")).unwrap();
        let theirs =
            text.lines().map(|line| line.split(':').next().unwrap().trim().parse().unwrap());
        // It does not split a pause into the edge that ends the last pulse and the silence after.
        let is_pulse = |length: &u64| (1..100_000).contains(length) && *length != 3500;
        let ours: Vec<u64> =
            lengths(&read(&file).signal, TZX_HZ).into_iter().filter(is_pulse).collect();
        assert!(ours.len() > 3000);
        assert_eq!(ours, theirs.filter(is_pulse).collect::<Vec<u64>>());
    }
}

#[test]
#[ignore = "needs tape2wav, from fuse-emulator-utils"]
fn what_tape2wav_records_is_read() {
    for tape in [blocks(512), program(256)] {
        let bench = Bench::with("a.tzx", &tape.write(Format::Tzx));
        bench.run("tape2wav a.tzx a.wav");
        assert_eq!(Tape::read(&bench.file("a.wav")), (tape, None));
    }
}

#[test]
#[ignore = "needs tzxwav and tzxtap, from tzxtools"]
fn tzxwav_reads_our_sound() {
    let tape = blocks(512);
    for (machine, rate, inverted) in
        [(Machine::Ts2068, 44_100, false), (Machine::Spectrum, 48_000, true)]
    {
        let options = WavOptions { rate, inverted, ..WavOptions::default() };
        let bench = Bench::with("a.wav", &tape.export(Format::Wav, machine, &options).unwrap());
        bench.run("tzxwav -o a.tzx a.wav");
        bench.run("tzxtap -o a.tap a.tzx");
        assert_eq!(bench.file("a.tap"), tape.write(Format::Tap));
    }
}

#[test]
#[ignore = "needs tap2sna.py and tapinfo.py, from SkoolKit"]
fn skoolkit_loads_our_files_through_the_spectrum_rom() {
    // 10 LOAD ""CODE: RANDOMIZE USR VAL "40000"
    let line = b"\x00\x0A\x10\x00\xEF\"\"\xAF:\xF9\xC0\xB0\"40000\"\r";
    let mut tape = Tape::default();
    let code = payload(256);
    tape.add_file(Header::program(b"loader", line.len() as u16, Some(10)), line);
    tape.add_file(Header::code(b"code", 256, 40_000), &code);
    for format in [Format::Tap, Format::Tzx] {
        let name = format!("a.{}", format.extension());
        let bench = Bench::with(&name, &export(&tape, format, Machine::Spectrum));
        assert!(bench.run(&format!("tapinfo.py {name}")).contains("CODE: 40000,256"));
        let log = bench
            .run(&format!("tap2sna.py -c fast-load=0 -c timeout=60 --start 40000 {name} a.z80"));
        assert!(log.contains("PC at start address"), "{log}");
        let peeked = bench.run("snapinfo.py -p 40000-40255 a.z80");
        let byte = |line: &str| line.split_whitespace().nth(2).unwrap().parse().unwrap();
        assert_eq!(peeked.lines().map(byte).collect::<Vec<u8>>(), code);
        assert_eq!(
            read(&bench.file("a.z80")).snapshot.unwrap().ram[40_000 - 16_384..][..256],
            code
        );
    }
}
