//! TZX 1.20. Blocks of bytes are read, whatever their speed; bare pulses and samples are not.

use crate::reader::Reader;
use crate::{Damage, Tape, Zx81Program, tap, zx81};

pub const SIGNATURE: &[u8] = b"ZXTape!\x1A";
const VERSION: [u8; 2] = [1, 20];
const STANDARD_DATA: u8 = 0x10;
const GENERALISED_DATA: u8 = 0x19;
const PAUSE_MS: u16 = 1000;
const ZX81_PAUSE_MS: u16 = 5000;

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
            GENERALISED_DATA => {
                read_program(reader)?;
                continue;
            }
            0x15 | 0x18 => {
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

fn read_program(reader: &mut Reader) -> Result<(), Damage> {
    let size = reader.number(4)?;
    let data = match reader.take(size)? {
        // The layout before 1.20.
        [0 | 1, 0, 0, 0, 0, 0, pulses @ 1..=255, 2, rest @ ..] => {
            rest.get(4 * usize::from(*pulses) + 3..)
        }
        [_, _, 0, 0, 0, 0, _, _, _, _, _, _, pulses, 2, rest @ ..] => {
            rest.get(4 * usize::from(*pulses) + 2..)
        }
        _ => None,
    };
    let data = data
        .filter(|data| zx81::is_named_image(data))
        .ok_or_else(|| reader.damage("it is a recorded signal, not bytes".into()))?;
    let (program, _) = Zx81Program::from_bytes(data).map_err(|cause| reader.damage(cause))?;
    reader.tape.programs.push(program);
    Ok(())
}

/// TZXDuino and MaxDuino do not parse this block: they skip 86 bytes and play the rest.
fn write_program(file: &mut Vec<u8>, program: &Zx81Program) {
    const PULSES: usize = 18;
    let data = program.bytes();
    let mut body = ZX81_PAUSE_MS.to_le_bytes().to_vec();
    body.extend([0; 6]);
    body.extend((8 * data.len() as u32).to_le_bytes());
    body.extend([PULSES as u8, 2]);
    for cycles in [4, 9] {
        let mut pulses = [530_u16, 520].repeat(cycles);
        pulses[2 * cycles - 1] = 4689;
        pulses.resize(PULSES, 0);
        body.push(3);
        body.extend(pulses.into_iter().flat_map(u16::to_le_bytes));
    }
    body.extend(data);
    file.push(GENERALISED_DATA);
    file.extend((body.len() as u32).to_le_bytes());
    file.extend(body);
}

pub fn write(tape: &Tape) -> Vec<u8> {
    let mut file = [SIGNATURE, &VERSION].concat();
    for block in &tape.blocks {
        file.push(STANDARD_DATA);
        file.extend(PAUSE_MS.to_le_bytes());
        tap::write_block(&mut file, block);
    }
    tape.programs.iter().for_each(|program| write_program(&mut file, program));
    file
}
