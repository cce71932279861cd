//! TZX 1.20. Blocks of bytes are read, whatever their speed; bare pulses and samples are not.

use crate::reader::Reader;
use crate::{Damage, Tape, tap};

pub const SIGNATURE: &[u8] = b"ZXTape!\x1A";
const VERSION: [u8; 2] = [1, 20];
const STANDARD_DATA: u8 = 0x10;
const PAUSE_MS: u16 = 1000;

pub fn read(reader: &mut Reader) -> Result<(), Damage> {
    reader.take(SIGNATURE.len() + VERSION.len())?;
    while reader.next_block() {
        // Fixed bytes, then the size of a count, then the bytes for each thing counted.
        let (fixed, count_size, each) = match reader.number(1)? as u8 {
            id @ (STANDARD_DATA | 0x11 | 0x14) => {
                let (timings, length_size) = if id == STANDARD_DATA {
                    (2, 2)
                } else if id == 0x11 {
                    (15, 3)
                } else {
                    (7, 3)
                };
                reader.take(timings)?;
                reader.data_block(length_size)?;
                continue;
            }
            0x15 | 0x18 | 0x19 => {
                return Err(reader.damage("it is a recorded signal, not bytes".into()));
            }
            0x12 => (4, 0, 0),
            0x13 => (0, 1, 2),
            0x20 | 0x23 | 0x24 => (2, 0, 0),
            0x21 | 0x30 => (0, 1, 1),
            0x22 | 0x25 | 0x27 => (0, 0, 0),
            0x26 => (0, 2, 2),
            0x28 | 0x32 => (0, 2, 1),
            0x31 => (1, 1, 1),
            0x33 => (0, 1, 3),
            0x34 => (8, 0, 0),
            0x35 => (16, 4, 1),
            0x40 => (1, 3, 1),
            0x5A => (9, 0, 0),
            _ => (0, 4, 1),
        };
        reader.take(fixed)?;
        let count = reader.number(count_size)?;
        reader.take(count * each)?;
    }
    Ok(())
}

pub fn write(tape: &Tape) -> Vec<u8> {
    let mut file = [SIGNATURE, &VERSION].concat();
    for block in &tape.blocks {
        file.push(STANDARD_DATA);
        file.extend(PAUSE_MS.to_le_bytes());
        tap::write_block(&mut file, block);
    }
    file
}
