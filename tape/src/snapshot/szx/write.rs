//! Writing only the chunks that the machine needs.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::*;
use crate::damage::refuse;
use crate::snapshot::fields::set_word;
use crate::{Ay, Bank, Cartridge, Chunk, Hardware, Machine, Refusal, Snapshot};

pub fn write(snapshot: &Snapshot) -> Result<Vec<u8>, Refusal> {
    let (computer, paging) = match snapshot.hardware {
        Hardware::Spectrum => (SPECTRUM_48K, 0),
        Hardware::Spectrum128 { paging, .. } => (SPECTRUM_128K, paging),
        Hardware::Ts2068 { .. } => (TS2068, 0),
    };
    let mut file = [SIGNATURE, &[1, 4, computer, 0]].concat();
    add_chunk(&mut file, REGISTERS, &registers(snapshot));
    // The fourth byte is the whole of port FE.
    let border = snapshot.border & 7;
    add_chunk(&mut file, SPECTRUM_PORTS, &[border, paging, 0, border, 0, 0, 0, 0]);
    for (page, bytes) in snapshot.pages() {
        add_memory(&mut file, RAM_PAGE, 0, page, bytes);
    }
    match &snapshot.hardware {
        Hardware::Spectrum => {}
        Hardware::Spectrum128 { ay, .. } => add_sound(&mut file, ay),
        Hardware::Ts2068 { chunks, control, ay, cartridge } => {
            add_sound(&mut file, ay);
            add_chunk(&mut file, TIMEX_PORTS, &[*chunks, *control]);
            if let Some(cartridge) = cartridge {
                add_cartridge(&mut file, cartridge)?;
            }
        }
    }
    Ok(file)
}

fn registers(snapshot: &Snapshot) -> [u8; REGISTERS_SIZE] {
    let registers = &snapshot.registers;
    let t_states = snapshot.t_states % snapshot.frame();
    let interrupt: u32 = if snapshot.machine() == Machine::Spectrum128 { 36 } else { 32 };
    let flag = |is_set, bit| if is_set { bit } else { 0 };
    let mut body = [0; REGISTERS_SIZE];
    registers.clone().write_pairs(&mut body, PAIRS);
    set_word(&mut body, PC, registers.pc);
    body[I] = registers.i;
    body[R] = registers.r;
    body[IFF1] = registers.iff1.into();
    body[IFF2] = registers.iff2.into();
    body[MODE] = registers.interrupt_mode;
    body[T_STATES..T_STATES + 4].copy_from_slice(&t_states.to_le_bytes());
    body[INTERRUPT_LEFT] = interrupt.saturating_sub(t_states) as u8;
    body[STATE] = flag(registers.is_after_ei, AFTER_EI) | flag(registers.is_halted, HALTED);
    set_word(&mut body, MEMPTR, registers.memptr);
    body
}

fn add_chunk(file: &mut Vec<u8>, name: &[u8], body: &[u8]) {
    file.extend(name);
    file.extend((body.len() as u32).to_le_bytes());
    file.extend(body);
}

/// The flags are for a chip that has been added to a 48K.
fn add_sound(file: &mut Vec<u8>, ay: &Ay) {
    add_chunk(file, SOUND, &[vec![0], ay.bytes()].concat());
}

fn add_memory(file: &mut Vec<u8>, name: &[u8], flags: u8, number: usize, bytes: &[u8]) {
    let mut body = ZlibEncoder::new(vec![flags | PACKED, 0, number as u8], Compression::default());
    let body = body.write_all(bytes).and_then(|()| body.finish());
    add_chunk(file, name, &body.expect("a vector takes any bytes"));
}

fn add_cartridge(file: &mut Vec<u8>, cartridge: &Cartridge) -> Result<(), Refusal> {
    let is_present = |chunk: &&Chunk| **chunk != Chunk::Absent;
    let used = cartridge.banks.iter().filter(|bank| bank.chunks.iter().any(|it| is_present(&it)));
    if let Some(Bank { id, .. }) =
        used.clone().find(|it| ![Bank::DOCK, Bank::EXROM].contains(&it.id))
    {
        return refuse(format!("an SZX file holds only the DOCK and EXROM banks, not bank {id}"));
    }
    for (id, bank_flag) in [(Bank::DOCK, IN_DOCK), (Bank::EXROM, 0)] {
        for index in 0..8 {
            // Of two banks with one number, the later lies over the earlier.
            let banks = used.clone().filter(|bank| bank.id == id);
            let Some(chunk) = banks.map(|bank| &bank.chunks[index]).rfind(is_present) else {
                continue;
            };
            let flags = if matches!(chunk, Chunk::Ram(_)) { bank_flag | IS_RAM } else { bank_flag };
            let image = chunk.image().unwrap_or(&[0; Chunk::SIZE]);
            add_memory(file, CARTRIDGE_CHUNK, flags, index, image);
        }
    }
    Ok(())
}
