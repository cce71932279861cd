//! Tapes as lists of blocks, and the file formats that hold them.

mod header;
mod reader;
mod tap;
mod tzx;
mod zx81;

use std::fmt;

pub use header::{FileKind, Header};
pub use zx81::Zx81Program;

pub const HEADER_FLAG: u8 = 0x00;
pub const DATA_FLAG: u8 = 0xFF;

/// The bytes on a tape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    /// Each is as a Spectrum or TS2068 saves it: a flag, the data, and the XOR of both.
    pub blocks: Vec<Vec<u8>>,
    /// The files of the ZX81 family.
    pub programs: Vec<Zx81Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tap,
    Tzx,
    /// The first ZX81 program, without its name.
    P,
    /// Every ZX81 program, each after its name.
    P81,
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
    pub const ALL: [Format; 4] = [Format::Tap, Format::Tzx, Format::P, Format::P81];

    pub fn extension(self) -> &'static str {
        match self {
            Format::Tap => "tap",
            Format::Tzx => "tzx",
            Format::P => "p",
            Format::P81 => "p81",
        }
    }

    pub fn named(extension: &str) -> Option<Format> {
        let extension = if extension == "81" { "p" } else { extension };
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
        } else if tap::starts_with_header(bytes) {
            tap::read(&mut reader)
        } else if zx81::is_image(bytes) {
            zx81::read_p(&mut reader)
        } else if zx81::is_named_image(bytes) {
            zx81::read_p81(&mut reader)
        } else {
            tap::read(&mut reader)
        };
        (reader.tape, outcome.err())
    }

    pub fn write(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Tap => tap::write(self),
            Format::Tzx => tzx::write(self),
            Format::P => zx81::write_p(self),
            Format::P81 => zx81::write_p81(self),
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
