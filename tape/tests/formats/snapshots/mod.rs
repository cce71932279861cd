//! SNA, Z80 and SZX files, and what their tests share.

mod files;
mod sna;
mod szx;
mod tools;
mod z80;

use fastrand::Rng;
use tsdev_tape::{Ay, Bank, Cartridge, Chunk, Format, Hardware, Machine, Registers, Snapshot};

const PAGE: usize = 16_384;
const FORMATS: [Format; 3] = [Format::Sna, Format::Z80, Format::Szx];
const MACHINES: [Machine; 3] = [Machine::Spectrum, Machine::Spectrum128, Machine::Ts2068];

/// What the files that are built by hand hold.
fn registers() -> Registers {
    Registers {
        af: 0x0102,
        bc: 0x0304,
        de: 0x0506,
        hl: 0x0708,
        af_alt: 0x090A,
        bc_alt: 0x0B0C,
        de_alt: 0x0D0E,
        hl_alt: 0x0F10,
        ix: 0x1112,
        iy: 0x1314,
        sp: 0x9000,
        pc: 0x8123,
        i: 0x3F,
        r: 0xA5,
        iff1: true,
        iff2: true,
        interrupt_mode: 2,
        ..Registers::default()
    }
}

/// Pages that are each full of one value.
fn filled(values: &[u8]) -> Vec<u8> {
    values.iter().map(|value| vec![*value; PAGE]).collect::<Vec<_>>().concat()
}

fn changed(file: &[u8], changes: &[(usize, u8)]) -> Vec<u8> {
    let mut file = file.to_vec();
    for (offset, value) in changes {
        file[*offset] = *value;
    }
    file
}

fn snapshot(file: &[u8]) -> Snapshot {
    crate::support::read(file).snapshot.unwrap()
}

fn notes(file: &[u8]) -> String {
    let notes = crate::support::read(file).notes;
    notes.iter().map(|note| format!("{}: {}", note.label, note.text)).collect()
}

/// Why a file that is named as one of `format` cannot be read.
fn fault(file: &[u8], format: Format) -> String {
    let file = std::io::Cursor::new(file);
    tsdev_tape::Media::read_from(file, Some(format), &mut |_| {}).map(|it| it.format).unwrap_err().0
}

/// Runs and noise, with many of the EDs that the Z80 format's packing turns on.
fn memory(size: usize, random: &mut Rng) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        let byte = [0, 0xED, random.u8(..)][random.usize(..3)];
        match random.u16(..1000) {
            0 => bytes.extend(crate::support::noise(2 * PAGE, random.u64(..))),
            1..100 => bytes.extend(vec![byte; random.usize(250..520)]),
            _ => bytes.extend(vec![byte; random.usize(1..7)]),
        }
    }
    bytes.truncate(size);
    bytes
}

fn cartridge(random: &mut Rng) -> Cartridge {
    let bank = |id| {
        let always = random.usize(..8);
        let chunks = std::array::from_fn(|index| {
            let image = memory(Chunk::SIZE, random).into_boxed_slice().try_into().unwrap();
            match random.u8(..if index == always { 2 } else { 4 }) {
                0 => Chunk::Rom(image),
                1 => Chunk::Ram(Some(image)),
                _ => Chunk::Absent,
            }
        });
        Bank { id, chunks }
    };
    Cartridge { banks: [Bank::DOCK, Bank::EXROM].map(bank).into() }
}

/// A machine in any state that `format` can be written from.
fn generated(machine: Machine, format: Format, seed: u64) -> Snapshot {
    let random = &mut Rng::with_seed(seed);
    let [af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, memptr, pc] =
        std::array::from_fn(|_| random.u16(..));
    let registers = Registers {
        af,
        bc,
        de,
        hl,
        af_alt,
        bc_alt,
        de_alt,
        hl_alt,
        ix,
        iy,
        memptr,
        pc,
        sp: random.u16(0x4002..),
        i: random.u8(..),
        r: random.u8(..),
        iff1: random.bool(),
        iff2: random.bool(),
        interrupt_mode: random.u8(..3),
        is_halted: random.bool(),
        is_after_ei: random.bool(),
    };
    let ay = Ay { selected: random.u8(..16), registers: std::array::from_fn(|_| random.u8(..)) };
    let (pages, hardware) = match machine {
        Machine::Spectrum => (3, Hardware::Spectrum),
        // Each page in turn, since 2 and 5 change an SNA file's size.
        Machine::Spectrum128 => {
            (8, Hardware::Spectrum128 { paging: random.u8(..8) << 3 | seed as u8 & 7, ay })
        }
        _ => {
            let cartridge = (format == Format::Szx && seed % 2 == 1).then(|| cartridge(random));
            (3, Hardware::Ts2068 { chunks: random.u8(..), control: random.u8(..), ay, cartridge })
        }
    };
    let t_states = random.u32(..machine.model().timing.frame());
    Snapshot {
        registers,
        t_states,
        border: random.u8(..8),
        ram: memory(pages * PAGE, random),
        hardware,
    }
}

/// What is left of `snapshot` in a file of `format`.
fn kept(snapshot: &Snapshot, format: Format) -> Snapshot {
    let mut kept = snapshot.clone();
    let registers = &mut kept.registers;
    if format != Format::Szx {
        registers.memptr = 0;
        registers.is_halted = false;
        registers.is_after_ei = false;
    }
    if format == Format::Sna {
        registers.iff1 = registers.iff2;
        if let Hardware::Spectrum128 { ay, .. } = &mut kept.hardware {
            *ay = Ay::default();
        } else {
            let top = usize::from(registers.sp.wrapping_sub(2)) - PAGE;
            kept.ram[top..top + 2].copy_from_slice(&registers.pc.to_le_bytes());
        }
        kept.t_states = 69_664;
    }
    kept
}

/// Each machine with each format that has it.
fn pairings() -> impl Iterator<Item = (Machine, Format)> {
    let all = MACHINES.into_iter().flat_map(|machine| FORMATS.map(|format| (machine, format)));
    all.filter(|pairing| *pairing != (Machine::Ts2068, Format::Sna))
}

/// As `assert_eq`, without printing the memory.
#[track_caller]
fn assert_same(ours: &Snapshot, expected: &Snapshot, case: &str) {
    let state = |it: &Snapshot| (it.machine(), it.registers.clone(), it.t_states, it.border);
    assert_eq!(state(ours), state(expected), "{case}");
    assert!(ours.hardware == expected.hardware, "{case}: the hardware differs");
    assert!(ours.ram == expected.ram, "{case}: the RAM differs");
}
