//! Reading all three versions.

use super::packing::unpack;
use super::*;
use crate::snapshot::computer::{Computer, Pages, Ports, paged_in, unknown};
use crate::snapshot::fields::{fault, interrupt_mode, part, word};
use crate::snapshot::{PAGE, page_numbers, usual_t_states};
use crate::{Ay, Hardware, Note, Refusal, Registers, Snapshot};

/// Of version 2, version 3, and version 3 with port 1FFD.
const SECOND_HEADER_SIZES: [u16; 3] = [23, 54, 55];
/// In [`OPTIONS`]: a 48K is a 16K, a 128K a +2, and a +3 a +2A.
const MODIFIED: u8 = 0x80;
const END_MARKER: &[u8] = &[0, 0xED, 0xED, 0];
/// The blocks that are not the computer's RAM are ROMs, which are passed over.
const LAST_BLOCK: u8 = 11;
const BLOCK_HEADER_SIZE: usize = 3;

pub fn has_second_header(file: &[u8]) -> bool {
    file.len() >= PC
        && word(file, OLD_PC) == 0
        && SECOND_HEADER_SIZES.contains(&word(file, HEADER_SIZE))
}

/// Whether it has more of the format's structure than another file would have by chance.
pub fn is_certain(file: &[u8]) -> bool {
    if has_second_header(file) {
        let first = Block::at(file, PC + usize::from(word(file, HEADER_SIZE)));
        first.is_ok_and(|block| block.number <= LAST_BLOCK && block.unpack().is_ok())
    } else {
        is_version_1(file) && flags(file) & PACKED != 0 && ram_of_version_1(file).is_ok()
    }
}

/// Whether it has the size of a version 1 file that is not packed, or the end of one that is.
pub fn is_likely(file: &[u8]) -> bool {
    if !is_version_1(file) || file[MODE] & 3 == 3 {
        false
    } else if flags(file) & PACKED != 0 {
        file.ends_with(END_MARKER)
    } else {
        file.len() == HEADER_SIZE + 3 * PAGE
    }
}

fn is_version_1(file: &[u8]) -> bool {
    file.len() >= HEADER_SIZE && word(file, OLD_PC) != 0
}

/// The earliest files have 255 where they mean 1.
fn flags(header: &[u8]) -> u8 {
    if header[FLAGS] == u8::MAX { 1 } else { header[FLAGS] }
}

pub fn read(file: &[u8], notes: &mut Vec<Note>) -> Result<Snapshot, Refusal> {
    let header = part(file, 0, HEADER_SIZE, "the header")?;
    let mut snapshot = Snapshot {
        registers: Registers {
            pc: word(header, OLD_PC),
            i: header[I],
            r: header[R] & 0x7F | flags(header) << 7,
            iff1: header[IFF1] != 0,
            iff2: header[IFF2] != 0,
            interrupt_mode: interrupt_mode(header[MODE], MODE)?,
            ..Registers::from_pairs(header, PAIRS).with_af_swapped()
        },
        t_states: usual_t_states(Machine::Spectrum),
        border: flags(header) >> 1 & 7,
        ram: Vec::new(),
        hardware: Hardware::Spectrum,
    };
    let end;
    if is_version_1(file) {
        (snapshot.ram, end) = ram_of_version_1(file)?;
    } else {
        let header = both_headers(file)?;
        let computer = computer(header)?;
        let ports = Ports {
            paging: header[PAGING],
            plus3_paging: header.get(PLUS3_PAGING).copied(),
            chunks: header[PAGING],
            control: header[CONTROL],
            ay: Ay::from_bytes(&header[AY..]),
        };
        snapshot.registers.pc = word(header, PC);
        computer.check(&ports, snapshot.registers.pc, COMPUTER)?;
        snapshot.hardware = computer.hardware(ports, None);
        snapshot.t_states = match t_states(header, computer) {
            Some(t_states) => t_states % snapshot.frame(),
            None => usual_t_states(computer.machine()),
        };
        (snapshot.ram, end) = ram_in_blocks(file, header.len(), computer)?;
        notes.extend(computer.note());
    }
    if end < file.len() {
        let text = format!("the {} bytes from byte {end}, after the RAM", file.len() - end);
        notes.push(Note { label: "Passed over", text });
    }
    Ok(snapshot)
}

/// The RAM, and where it ends in the file.
fn ram_of_version_1(file: &[u8]) -> Result<(Vec<u8>, usize), Refusal> {
    let size = 3 * PAGE;
    if flags(file) & PACKED == 0 {
        return Ok((part(file, HEADER_SIZE, size, "the RAM")?.to_vec(), HEADER_SIZE + size));
    }
    let (ram, rest) = unpack(&file[HEADER_SIZE..], HEADER_SIZE, size, "the RAM")?;
    let end = file.len() - rest.len();
    if !rest.starts_with(END_MARKER) {
        return fault(end, "the end marker, 00 ED ED 00, does not follow the RAM");
    }
    Ok((ram, end + END_MARKER.len()))
}

fn both_headers(file: &[u8]) -> Result<&[u8], Refusal> {
    let size = word(part(file, HEADER_SIZE, 2, "the second header's length")?, 0);
    if !SECOND_HEADER_SIZES.contains(&size) {
        let cause = format!("the second header's length is {size}, not 23, 54 or 55");
        return fault(HEADER_SIZE, cause);
    }
    part(file, PC, size.into(), "the second header")?;
    Ok(&file[..PC + usize::from(size)])
}

fn computer(header: &[u8]) -> Result<Computer, Refusal> {
    let number = match header[COMPUTER] {
        // Version 3 put the 48K with an MGT interface before these two.
        old @ (3 | 4) if header.len() == VERSION_2_END => old + 1,
        number => number,
    };
    let is_modified = header[OPTIONS] & MODIFIED != 0;
    let computer = match number {
        SPECTRUM_48K | 1 | 3 if is_modified => Computer::Spectrum16,
        SPECTRUM_48K | 1 | 3 => Computer::Spectrum48,
        2 => return unknown(COMPUTER, "a Spectrum with SamRam"),
        SPECTRUM_128K..=6 if is_modified => Computer::Plus2,
        SPECTRUM_128K..=6 => Computer::Spectrum128,
        7 | 8 if is_modified => Computer::Plus2a,
        7 | 8 => Computer::Plus3,
        9 => Computer::Pentagon,
        10 => return unknown(COMPUTER, "a Scorpion"),
        11 => return unknown(COMPUTER, "a Didaktik Kompakt"),
        12 => Computer::Plus2,
        13 => Computer::Plus2a,
        14 => Computer::Tc2048,
        15 => return unknown(COMPUTER, "a TC2068"),
        TS2068 => Computer::Ts2068,
        _ => return fault(COMPUTER, format!("the machine's number, {number}, is unknown")),
    };
    // Emulators leave anything in the byte of an interface that is not fitted.
    let interfaces = [
        (matches!(number, 1 | 5), CONTROL, "Interface 1"),
        (matches!(number, 3 | 6), MGT_PAGED, "an MGT disk interface"),
        (true, MULTIFACE_PAGED, "a Multiface"),
    ];
    for (is_fitted, offset, name) in interfaces {
        if is_fitted && header.get(offset) == Some(&YES) {
            return paged_in(offset, name);
        }
    }
    Ok(computer)
}

/// None in version 2, and where a writer has left rubbish in the counter.
fn t_states(header: &[u8], computer: Computer) -> Option<u32> {
    let quarter = computer.frame() / 4;
    let quarters = (u32::from(*header.get(QUARTER)?) + 1) % 4;
    Some(quarters * quarter + (quarter - 1).checked_sub(word(header, COUNTDOWN).into())?)
}

struct Block<'a> {
    number: u8,
    is_packed: bool,
    data: &'a [u8],
    /// Of `data` in the file.
    offset: usize,
}

impl<'a> Block<'a> {
    fn at(file: &'a [u8], start: usize) -> Result<Block<'a>, Refusal> {
        let header = part(file, start, BLOCK_HEADER_SIZE, "a block's header")?;
        let number = header[2];
        let is_packed = word(header, 0) != NOT_PACKED;
        let size = if is_packed { word(header, 0).into() } else { PAGE };
        let offset = start + BLOCK_HEADER_SIZE;
        let data = part(file, offset, size, format_args!("block {number}"))?;
        Ok(Block { number, is_packed, data, offset })
    }

    fn end(&self) -> usize {
        self.offset + self.data.len()
    }

    fn unpack(&self) -> Result<Vec<u8>, Refusal> {
        if !self.is_packed {
            return Ok(self.data.to_vec());
        }
        let name = format!("block {}", self.number);
        match unpack(self.data, self.offset, PAGE, &name)? {
            (page, [] | END_MARKER) => Ok(page),
            (_, rest) => fault(self.end() - rest.len(), format!("{name} holds over {PAGE} bytes")),
        }
    }
}

/// The RAM, and where its blocks end in the file.
fn ram_in_blocks(
    file: &[u8],
    mut offset: usize,
    computer: Computer,
) -> Result<(Vec<u8>, usize), Refusal> {
    let machine = computer.machine();
    let mut pages = Pages::default();
    let mut numbers = Vec::new();
    while offset < file.len() {
        let block = Block::at(file, offset);
        // Padding may follow the RAM, or the levels of an SLT file.
        let is_page = |block: &Block| block.number <= LAST_BLOCK && block.unpack().is_ok();
        if computer.missing_page(&pages).is_none() && !block.as_ref().is_ok_and(is_page) {
            break;
        }
        let block = block?;
        let number = block.number;
        if number > LAST_BLOCK {
            return fault(
                offset + 2,
                format!("the block's number, {number}, is over {LAST_BLOCK}"),
            );
        } else if numbers.contains(&number) {
            return fault(offset + 2, format!("block {number} comes twice"));
        }
        numbers.push(number);
        let bytes = block.unpack()?;
        let mut all = page_numbers(machine).iter();
        if let Some(page) = all.find(|page| block_number(machine, **page) == number) {
            pages[*page] = Some(bytes);
        }
        offset = block.end();
    }
    Ok((computer.ram(&pages, offset)?, offset))
}
