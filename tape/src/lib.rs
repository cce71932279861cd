//! Tapes as lists of blocks, and the file formats that hold them.

mod header;
mod reader;
mod tap;
mod tzx;

use std::fmt;

pub use header::{FileKind, Header};

pub const HEADER_FLAG: u8 = 0x00;
pub const DATA_FLAG: u8 = 0xFF;

/// Each block is as the ROM saves it: a flag, the data, and the XOR of both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    pub blocks: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tap,
    Tzx,
}

/// What is wrong with a tape file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// Counted from 1.
    pub block: usize,
    pub offset: usize,
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "block {}, at byte {}: {}", self.block, self.offset, self.cause)
    }
}

impl std::error::Error for Damage {}

impl Format {
    pub const ALL: [Format; 2] = [Format::Tap, Format::Tzx];

    pub fn extension(self) -> &'static str {
        match self {
            Format::Tap => "tap",
            Format::Tzx => "tzx",
        }
    }

    pub fn named(extension: &str) -> Option<Format> {
        Format::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }
}

impl Tape {
    /// Reads a file by its content, since many TZX files are named `.tap`. Damage ends the tape
    /// there; the blocks before it may be all that a program needs.
    pub fn read(bytes: &[u8]) -> (Tape, Option<Damage>) {
        let mut reader = reader::Reader::new(bytes);
        let outcome = if bytes.starts_with(tzx::SIGNATURE) {
            tzx::read(&mut reader)
        } else {
            tap::read(&mut reader)
        };
        (reader.tape, outcome.err())
    }

    pub fn write(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Tap => tap::write(self),
            Format::Tzx => tzx::write(self),
        }
    }

    /// Adds a header and its data.
    pub fn add_file(&mut self, header: Header, data: &[u8]) {
        self.add_block(HEADER_FLAG, &header.bytes());
        self.add_block(DATA_FLAG, data);
    }

    fn add_block(&mut self, flag: u8, data: &[u8]) {
        let checksum = data.iter().fold(flag, |sum, byte| sum ^ byte);
        self.blocks.push([&[flag], data, &[checksum]].concat());
    }

    pub fn headers(&self) -> impl Iterator<Item = Header> {
        self.blocks.iter().filter_map(|block| match block.as_slice() {
            [HEADER_FLAG, fields @ .., _] => Some(Header::from_bytes(fields.try_into().ok()?)),
            _ => None,
        })
    }
}
