//! A finished build.

use std::collections::BTreeMap;

use tsdev_assembler::Placement;
use tsdev_basic::Program;
use tsdev_model::{Model, Span};

use crate::cassette::Cassette;

/// Bytes that are loaded at an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: String,
    pub address: u16,
    pub bytes: Vec<u8>,
}

/// A BASIC program that follows the main one on the tape.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub program: Program,
}

/// A stretch of memory and what it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub name: String,
    pub start: u16,
    pub size: usize,
    /// The source that put it there.
    pub span: Option<Span>,
}

impl Region {
    /// The address after it.
    pub fn end(&self) -> usize {
        usize::from(self.start) + self.size
    }
}

#[derive(Clone, Debug)]
pub struct Build {
    pub name: String,
    pub model: &'static Model,
    /// With any machine code REMs as its first lines.
    pub program: Program,
    pub parts: Vec<Part>,
    /// Machine code and UDGs, in order of address.
    pub blocks: Vec<Block>,
    /// A ZX81's whole memory from $4009, where a source assembles that. There is then no program.
    pub image: Option<Vec<u8>>,
    /// The last address left to BASIC, if blocks need it kept away.
    pub clear: Option<u16>,
    /// In order of address.
    pub regions: Vec<Region>,
    /// Bytes between the program and RAMTOP.
    pub free: usize,
    /// Assembler symbols and sprite addresses.
    pub symbols: BTreeMap<String, i64>,
    pub labels: BTreeMap<String, u16>,
    /// Every assembler statement that made bytes.
    pub placements: Vec<Placement>,
    /// What the manifest says about the tape.
    pub cassette: Cassette,
}

impl Build {
    /// Where a statement was written. `stored` is its line as it is now in memory, which tells the
    /// main program's line from a part's of the same number.
    pub fn locate(&self, stored: &[u8], line: u16, statement: u8) -> Option<Span> {
        let mut parts = self.parts.iter().map(|part| &part.program);
        let loaded = parts.find(|part| part.lines.iter().any(|line| line.bytes() == stored));
        loaded.unwrap_or(&self.program).locate(line, statement)
    }

    /// The assembler statement that made the byte at `address`.
    pub fn locate_code(&self, address: u16) -> Option<Span> {
        let holds = |at: &&Placement| usize::from(address.wrapping_sub(at.address)) < at.length;
        self.placements.iter().find(holds).map(|placement| placement.span)
    }
}
