//! Reading a file's bytes with an account of where they ran out.

use crate::{Damage, Tape};

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    block: usize,
    block_start: usize,
    pub tape: Tape,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { bytes, at: 0, block: 0, block_start: 0, tape: Tape::default() }
    }

    /// Begins a block, unless the file has ended.
    pub fn next_block(&mut self) -> bool {
        (self.block, self.block_start) = (self.block + 1, self.at);
        self.at < self.bytes.len()
    }

    pub fn damage(&self, cause: String) -> Damage {
        Damage { block: self.block.max(1), offset: self.block_start, cause }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Damage> {
        let rest = self.rest();
        let short =
            || self.damage(format!("it needs {count} more bytes, but the file has {}", rest.len()));
        let taken = rest.get(..count).ok_or_else(short)?;
        self.at += count;
        Ok(taken)
    }

    /// A little-endian number of `size` bytes.
    pub fn number(&mut self, size: usize) -> Result<usize, Damage> {
        Ok(self.take(size)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
    }

    /// Adds to the tape a block whose length, of `size` bytes, comes first.
    pub fn data_block(&mut self, size: usize) -> Result<(), Damage> {
        let length = self.number(size)?;
        let block = self.take(length)?.to_vec();
        self.tape.blocks.push(block);
        Ok(())
    }
}
