//! Writing version 3.

use super::packing::pack;
use super::*;
use crate::damage::refuse;
use crate::snapshot::PAGE;
use crate::snapshot::fields::set_word;
use crate::{Chunk, Hardware, Refusal, Snapshot};

pub fn write(snapshot: &Snapshot) -> Result<Vec<u8>, Refusal> {
    let mut file = header(snapshot)?;
    for (page, bytes) in snapshot.pages() {
        let packed = pack(bytes);
        let (length, data) =
            if packed.len() < PAGE { (packed.len() as u16, &*packed) } else { (NOT_PACKED, bytes) };
        file.extend(length.to_le_bytes());
        file.push(block_number(snapshot.machine(), page));
        file.extend(data);
    }
    Ok(file)
}

fn header(snapshot: &Snapshot) -> Result<Vec<u8>, Refusal> {
    let registers = &snapshot.registers;
    let mut header = vec![0; VERSION_3_END];
    registers.clone().with_af_swapped().write_pairs(&mut header, PAIRS);
    header[I] = registers.i;
    header[R] = registers.r & 0x7F;
    header[FLAGS] = registers.r >> 7 | (snapshot.border & 7) << 1;
    header[IFF1] = registers.iff1.into();
    header[IFF2] = registers.iff2.into();
    header[MODE] = registers.interrupt_mode;
    set_word(&mut header, HEADER_SIZE, (VERSION_3_END - PC) as u16);
    set_word(&mut header, PC, registers.pc);

    let quarter = snapshot.frame() / 4;
    set_word(&mut header, COUNTDOWN, (quarter - 1 - snapshot.t_states % quarter) as u16);
    header[QUARTER] = ((snapshot.t_states / quarter + 3) % 4) as u8;
    header[IS_ROM..IS_ROM + 2].fill(YES);

    match &snapshot.hardware {
        Hardware::Spectrum => header[COMPUTER] = SPECTRUM_48K,
        Hardware::Spectrum128 { paging, ay } => {
            header[COMPUTER] = SPECTRUM_128K;
            header[PAGING] = *paging;
            header[AY..VERSION_2_END].copy_from_slice(&ay.bytes());
        }
        Hardware::Ts2068 { chunks, control, ay, cartridge } => {
            let banks = cartridge.iter().flat_map(|cartridge| &cartridge.banks);
            if banks.flat_map(|bank| &bank.chunks).any(|chunk| *chunk != Chunk::Absent) {
                return refuse("a Z80 file cannot hold a cartridge; use SZX");
            }
            header[COMPUTER] = TS2068;
            header[PAGING] = *chunks;
            header[CONTROL] = *control;
            header[AY..VERSION_2_END].copy_from_slice(&ay.bytes());
        }
    }
    Ok(header)
}
