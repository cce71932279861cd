//! Reading the chunks that describe our machines, and passing over the rest.

use std::fmt::Display;
use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::*;
use crate::reader::number;
use crate::snapshot::PAGE;
use crate::snapshot::computer::{Computer, Pages, Ports, paged_in, unknown};
use crate::snapshot::fields::{fault, interrupt_mode, part, word};
use crate::{Ay, Bank, Cartridge, Chunk, Machine, Note, Refusal, Registers, Snapshot};

const CREATOR: &[u8] = b"CRTR";
const OWN_ROM: &[u8] = b"ROM\0";
const INTERFACE_2_ROM: &[u8] = b"IF2R";
/// Taken as [`CARTRIDGE_CHUNK`].
const CARTRIDGE_PAGE: &[u8] = b"DOCP";
/// Those that a file may have only one of.
const SINGLE: [&[u8]; 5] = [REGISTERS, SPECTRUM_PORTS, TIMEX_PORTS, SOUND, CREATOR];
const CHUNK_HEADER_SIZE: usize = 8;
/// Flags and a number.
const MEMORY_HEADER_SIZE: usize = 3;
const HALT: u8 = 0x76;

/// Each interface's chunk, the byte and bit in it that say that it is paged in, and its name.
const INTERFACES: [(&[u8], usize, u8, &str); 8] = [
    (b"IF1\0", 0, 4, "Interface 1"),
    (b"B128", 0, 4, "the TR-DOS ROM of a Pentagon or a Beta 128"),
    (b"PLSD", 0, 1, "a +D"),
    (b"OPUS", 0, 1, "an Opus Discovery"),
    (b"DIDE", 0, 2, "a DivIDE"),
    (b"DMMC", 0, 2, "a DivMMC"),
    (b"SNET", 0, 1, "a Spectranet"),
    (b"MFCE", 1, 1, "a Multiface"),
];

/// What the format calls a chunk. Here that word is taken by a cartridge's 8K.
#[derive(Clone, Copy)]
struct Record<'a> {
    name: &'a [u8],
    body: &'a [u8],
    /// Of its name in the file.
    start: usize,
}

#[derive(Default)]
struct Contents<'a> {
    singles: Vec<Record<'a>>,
    pages: Pages,
    dock: [Chunk; 8],
    exrom: [Chunk; 8],
    has_own_rom: bool,
}

pub fn read(file: &[u8], notes: &mut Vec<Note>) -> Result<Snapshot, Refusal> {
    let header = part(file, 0, HEADER_SIZE, "the header")?;
    let [major, minor] = [header[VERSION], header[VERSION + 1]];
    if !header.starts_with(SIGNATURE) {
        return fault(0, "it does not start with ZXST, as an SZX file does");
    } else if major != 1 {
        return fault(VERSION, format!("it is SZX version {major}.{minor}, and only 1 is known"));
    }
    let computer = computer(header[COMPUTER])?;
    let mut contents = Contents::default();
    let mut offset = HEADER_SIZE;
    while offset < file.len() {
        let record = Record::at(file, offset)?;
        contents.add(record)?;
        offset = record.offset() + record.body.len();
    }

    let Some(cpu) = contents.single(REGISTERS) else {
        return fault(offset, "the file ends without the registers' chunk, Z80R");
    };
    let mut registers = registers(cpu, minor)?;
    if contents.single(CREATOR).is_some_and(puts_a_first) {
        registers = registers.with_af_swapped();
    }
    if computer.machine() == Machine::Spectrum128 && contents.single(SPECTRUM_PORTS).is_none() {
        return fault(offset, "the file ends without the paging's chunk, SPCR");
    }
    let [border, paging, plus3_paging] = contents.fields(SPECTRUM_PORTS)?;
    let [chunks, control] = contents.fields(TIMEX_PORTS)?;
    let ay = Ay::from_bytes(&contents.fields::<18>(SOUND)?[1..]);
    let ports = Ports { paging, plus3_paging: Some(plus3_paging), chunks, control, ay };
    computer.check(&ports, registers.pc, COMPUTER)?;

    notes.extend(computer.note());
    if contents.has_own_rom {
        notes.push(Note { label: "Passed over", text: "a ROM that the file brings".into() });
    }
    let mut snapshot = Snapshot {
        registers,
        t_states: number(&cpu.body[T_STATES..T_STATES + 4]),
        border: border & 7,
        ram: computer.ram(&contents.pages, offset)?,
        hardware: computer.hardware(ports, contents.into_cartridge()),
    };
    snapshot.t_states %= snapshot.frame();
    move_back_to_halt(&mut snapshot);
    Ok(snapshot)
}

fn computer(number: u8) -> Result<Computer, Refusal> {
    Ok(match number {
        0 => Computer::Spectrum16,
        SPECTRUM_48K => Computer::Spectrum48,
        SPECTRUM_128K => Computer::Spectrum128,
        3 => Computer::Plus2,
        4 => Computer::Plus2a,
        5 | 6 => Computer::Plus3,
        7 => Computer::Pentagon,
        8 => Computer::Tc2048,
        9 => return unknown(COMPUTER, "a TC2068"),
        10 => return unknown(COMPUTER, "a Scorpion"),
        11 => return unknown(COMPUTER, "a Spectrum SE"),
        TS2068 => Computer::Ts2068,
        13 => return unknown(COMPUTER, "a Pentagon 512"),
        14 => return unknown(COMPUTER, "a Pentagon 1024"),
        15 => Computer::Ntsc48,
        16 => Computer::Spectrum128e,
        _ => return fault(COMPUTER, format!("the machine's number, {number}, is unknown")),
    })
}

fn registers(record: Record, minor_version: u8) -> Result<Registers, Refusal> {
    let body = record.first(REGISTERS_SIZE)?;
    let state = if minor_version >= 1 { body[STATE] } else { 0 };
    Ok(Registers {
        pc: word(body, PC),
        memptr: if minor_version >= 4 { word(body, MEMPTR) } else { 0 },
        i: body[I],
        r: body[R],
        iff1: body[IFF1] != 0,
        iff2: body[IFF2] != 0,
        interrupt_mode: interrupt_mode(body[MODE], record.offset() + MODE)?,
        is_halted: state & HALTED != 0,
        is_after_ei: state & AFTER_EI != 0,
        ..Registers::from_pairs(body, PAIRS)
    })
}

/// Whether the file is from libspectrum 0.5.0 or earlier, which had A and F the wrong way round.
fn puts_a_first(creator: Record) -> bool {
    let text = String::from_utf8_lossy(creator.body);
    let Some((_, version)) = text.split_once("libspectrum: ") else { return false };
    let numbers = version.split(|it: char| !it.is_ascii_digit()).take(3).map(str::parse);
    let numbers: Result<Vec<u32>, _> = numbers.collect();
    matches!(numbers.as_deref(), Ok([0, 0..5, _] | [0, 5, 0]))
}

/// The format does not say whether a halted CPU's PC is at the HALT, or after it as on the chip.
fn move_back_to_halt(snapshot: &mut Snapshot) {
    let pc = snapshot.registers.pc;
    if snapshot.registers.is_halted
        && snapshot.peek(pc).is_some_and(|byte| byte != HALT)
        && snapshot.peek(pc - 1) == Some(HALT)
    {
        snapshot.registers.pc -= 1;
    }
}

impl<'a> Contents<'a> {
    fn add(&mut self, record: Record<'a>) -> Result<(), Refusal> {
        match record.name {
            RAM_PAGE => {
                let (_, number) = record.memory_header()?;
                if self.pages[number].is_some() {
                    return record.fault(format!("repeats page {number}"));
                }
                self.pages[number] = Some(record.memory::<PAGE>()?.to_vec());
            }
            CARTRIDGE_CHUNK | CARTRIDGE_PAGE => {
                let (flags, number) = record.memory_header()?;
                let bank = if flags & IN_DOCK != 0 { &mut self.dock } else { &mut self.exrom };
                if bank[number] != Chunk::Absent {
                    return record.fault(format!("repeats page {number}"));
                }
                let image = record.memory()?;
                bank[number] =
                    if flags & IS_RAM != 0 { Chunk::Ram(Some(image)) } else { Chunk::Rom(image) };
            }
            OWN_ROM => self.has_own_rom = true,
            INTERFACE_2_ROM => return paged_in(record.start, "an Interface 2 cartridge"),
            name if self.single(name).is_some() => return record.fault("comes twice"),
            name if SINGLE.contains(&name) => self.singles.push(record),
            name => {
                for (interface, offset, bit, device) in INTERFACES {
                    if name == interface && record.body.get(offset).is_some_and(|it| it & bit != 0)
                    {
                        return paged_in(record.offset() + offset, device);
                    }
                }
            }
        }
        Ok(())
    }

    fn single(&self, name: &[u8]) -> Option<Record<'a>> {
        self.singles.iter().find(|record| record.name == name).copied()
    }

    /// The first bytes of a chunk, or zeros if the file has none of that name.
    fn fields<const N: usize>(&self, name: &[u8]) -> Result<[u8; N], Refusal> {
        let mut fields = [0; N];
        if let Some(record) = self.single(name) {
            fields.copy_from_slice(record.first(N)?);
        }
        Ok(fields)
    }

    fn into_cartridge(self) -> Option<Cartridge> {
        let mut banks = vec![
            Bank { id: Bank::DOCK, chunks: self.dock },
            Bank { id: Bank::EXROM, chunks: self.exrom },
        ];
        banks.retain(|bank| bank.chunks.iter().any(|chunk| *chunk != Chunk::Absent));
        (!banks.is_empty()).then_some(Cartridge { banks })
    }
}

impl Display for Record<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let length = self.name.iter().rposition(|byte| *byte != 0).map_or(1, |last| last + 1);
        write!(out, "the {} chunk", self.name[..length].escape_ascii())
    }
}

impl<'a> Record<'a> {
    fn at(file: &'a [u8], start: usize) -> Result<Record<'a>, Refusal> {
        let (name, size) = part(file, start, CHUNK_HEADER_SIZE, "a chunk's header")?.split_at(4);
        let empty = Record { name, body: &[], start };
        Ok(Record { body: part(file, empty.offset(), number(size) as usize, empty)?, ..empty })
    }

    /// Of its body in the file.
    fn offset(&self) -> usize {
        self.start + CHUNK_HEADER_SIZE
    }

    fn fault<T>(&self, cause: impl Display) -> Result<T, Refusal> {
        fault(self.start, format!("{self} {cause}"))
    }

    /// A later version may add more.
    fn first(&self, size: usize) -> Result<&'a [u8], Refusal> {
        match self.body.get(..size) {
            Some(bytes) => Ok(bytes),
            None => self.fault(format!("needs {size} bytes, but has {}", self.body.len())),
        }
    }

    /// The flags and the page's number.
    fn memory_header(&self) -> Result<(u8, usize), Refusal> {
        let header = self.first(MEMORY_HEADER_SIZE)?;
        match header[2] {
            number @ 0..8 => Ok((header[0], number.into())),
            number => self.fault(format!("is for page {number}, and the last is 7")),
        }
    }

    fn memory<const SIZE: usize>(&self) -> Result<Box<[u8; SIZE]>, Refusal> {
        let (flags, _) = self.memory_header()?;
        let data = &self.body[MEMORY_HEADER_SIZE..];
        // One byte more reaches the checksum, and shows up a page that is too long.
        let most = SIZE as u64 + 1;
        let mut bytes = Vec::new();
        let outcome = if flags & PACKED != 0 {
            ZlibDecoder::new(data).take(most).read_to_end(&mut bytes)
        } else {
            data.take(most).read_to_end(&mut bytes)
        };
        if let Err(error) = outcome {
            return self.fault(format!("cannot be unpacked: {error}"));
        }
        match bytes.into_boxed_slice().try_into() {
            Ok(page) => Ok(page),
            Err(bytes) if bytes.len() > SIZE => self.fault(format!("holds over {SIZE} bytes")),
            Err(bytes) => self.fault(format!("holds {} bytes, not {SIZE}", bytes.len())),
        }
    }
}
