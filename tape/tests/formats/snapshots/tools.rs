//! Snapshots, as other people's tools read and write them.

use super::*;
use crate::support::Bench;

fn name(stem: &str, format: Format) -> String {
    format!("{stem}.{}", format.extension())
}

/// What `snapconv` makes of a file in another format.
fn converted(file: &[u8], from: Format, to: Format) -> Snapshot {
    let bench = Bench::with(&name("a", from), file);
    bench.run(&format!("snapconv {} {}", name("a", from), name("b", to)));
    let mut file = bench.file(&name("b", to));
    // It takes a 128K's SNA for a Pentagon, which we refuse if that has the editor's ROM in.
    match (from, to) {
        (Format::Sna, Format::Z80) if file[34] == 9 => file[34] = 4,
        (Format::Sna, Format::Szx) if file[6] == 7 => file[6] = 2,
        _ => {}
    }
    snapshot(&file)
}

#[test]
#[ignore = "needs snapconv, from fuse-emulator-utils"]
fn snapconv_converts_between_every_pair_of_formats() {
    for (machine, from) in pairings() {
        for (_, to) in pairings().filter(|(other, _)| *other == machine) {
            for seed in 0..8 {
                let original = generated(machine, if to == from { to } else { Format::Z80 }, seed);
                let theirs = converted(&original.write(from).unwrap(), from, to);
                let mut expected = kept(&kept(&original, from), to);
                if from == Format::Sna && machine == Machine::Spectrum128 {
                    // The file has neither, so it makes them up.
                    expected.t_states = theirs.t_states;
                    if let Hardware::Spectrum128 { ay, .. } = &mut expected.hardware
                        && to != from
                    {
                        ay.selected = 14;
                    }
                }
                assert_same(&theirs, &expected, &format!("{machine:?} {from:?} to {to:?}, {seed}"));
            }
        }
    }
}

/// Prints the state in the file that it is given, and writes that afresh as Z80 and SZX.
const SKOOLKIT: &str = r#"
import sys
from skoolkit.snapshot import Snapshot, write_snapshot
s = Snapshot.get(sys.argv[1])
ram = s.ram(-1)
open("ram", "wb").write(bytes(ram))
if s.type == "SNA" and s.machine == "48K":
    s.sp = (s.sp + 2) % 65536
names = "a f bc de hl a2 f2 bc2 de2 hl2 ix iy sp pc i r memptr".split()
print(*(getattr(s, it) for it in names + "iff1 iff2 im border out7ffd outfffd".split()), *s.ay)
print(s.tstates)
registers = [f"{'^' + it[:-1] if it[-1] == '2' else it}={getattr(s, it)}" for it in names]
state = [f"iff={s.iff2}", f"im={s.im}", f"border={s.border}", f"tstates={s.tstates}"]
if s.machine == "128K":
    ram = [ram[page * 16384:][:16384] for page in range(8)]
    state += [f"7ffd={s.out7ffd}", f"fffd={s.outfffd}"]
    state += [f"ay[{index}]={value}" for index, value in enumerate(s.ay)]
for name in "b.z80", "b.szx":
    write_snapshot(name, ram, registers, state, s.machine)
"#;

/// The first line that [`SKOOLKIT`] should print.
fn state(snapshot: &Snapshot) -> String {
    let it = &snapshot.registers;
    let (paging, ay) = match snapshot.hardware {
        Hardware::Spectrum128 { paging, ay } => (paging, ay),
        _ => Default::default(),
    };
    let main = [it.af >> 8, it.af & 255, it.bc, it.de, it.hl];
    let alternate = [it.af_alt >> 8, it.af_alt & 255, it.bc_alt, it.de_alt, it.hl_alt];
    let others = [it.ix, it.iy, it.sp, it.pc, it.i.into(), it.r.into(), it.memptr];
    let bytes =
        [it.iff1.into(), it.iff2.into(), it.interrupt_mode, snapshot.border, paging, ay.selected];
    let bytes = bytes.into_iter().chain(ay.registers).map(u16::from);
    let all = main.into_iter().chain(alternate).chain(others).chain(bytes);
    all.map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "needs python3 with SkoolKit"]
fn skoolkit_reads_our_files_and_we_read_its() {
    for (machine, format) in pairings().filter(|(machine, _)| *machine != Machine::Ts2068) {
        for seed in 0..8 {
            let case = format!("{machine:?} {format:?} {seed}");
            let original = generated(machine, format, seed);
            let bench = Bench::with(&name("a", format), &original.write(format).unwrap());
            bench.add("both.py", SKOOLKIT.as_bytes());
            let printed = bench.run(&format!("python3 both.py {}", name("a", format)));
            let (their_state, t_states) = printed.trim().split_once('\n').unwrap();
            let mut expected = kept(&original, format);
            if format == Format::Sna {
                expected.t_states = t_states.parse().unwrap();
            }
            assert_eq!(their_state, state(&expected), "{case}");
            assert!(bench.file("ram") == expected.ram, "{case}");

            // It sets both flip-flops together, and writes no flags.
            expected.registers.iff1 = expected.registers.iff2;
            expected.registers.is_halted = false;
            expected.registers.is_after_ei = false;
            for to in [Format::Z80, Format::Szx] {
                assert_same(&snapshot(&bench.file(&name("b", to))), &kept(&expected, to), &case);
            }
        }
    }
}
