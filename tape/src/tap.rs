//! TAP: each block after its length, and nothing else.

use crate::reader::Reader;
use crate::{Damage, Tape};

pub fn starts_with_header(bytes: &[u8]) -> bool {
    bytes.starts_with(&[19, 0, crate::HEADER_FLAG])
}

pub fn read(reader: &mut Reader) -> Result<(), Damage> {
    while reader.next_block() {
        reader.data_block(2)?;
    }
    Ok(())
}

pub fn write_block(file: &mut Vec<u8>, block: &[u8]) {
    file.extend((block.len() as u16).to_le_bytes());
    file.extend(block);
}

pub fn write(tape: &Tape) -> Vec<u8> {
    let mut file = Vec::new();
    tape.blocks.iter().for_each(|block| write_block(&mut file, block));
    file
}
