//! Compression in Einar Saukas's ZX0 format, version 2.
//!
//! The zx0 crate gives the same bytes, and the tests compare them. It is not used because it keeps
//! most of the parses that it tries, which on 16K of a few values takes over a gigabyte.

mod parse;
mod write;

/// Z80 source of the routine [`UNPACKER_ENTRY`], with no `org`. All its labels start with `zx0_`.
pub const UNPACKER: &str = include_str!("unpack.asm");
/// Unpacks from HL to DE.
pub const UNPACKER_ENTRY: &str = "zx0_unpack";

/// The unpacker counts in sixteen bits.
const SIZE_LIMIT: usize = 0xFFFF;
/// The best packing takes time in the square of the size. Past this, which is more than any screen,
/// matches are sought only in the last [`QUICK_REACH`] bytes.
const THOROUGH_LIMIT: usize = 0x4000;
const QUICK_REACH: usize = 2176;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    pub bytes: Vec<u8>,
    /// To unpack over themselves, the packed bytes must end this far past the unpacked ones.
    pub margin: usize,
}

pub fn pack(bytes: &[u8]) -> Result<Packed, String> {
    if !(1..=SIZE_LIMIT).contains(&bytes.len()) {
        return Err(format!("it is {} bytes, and ZX0 packs from 1 to {SIZE_LIMIT}", bytes.len()));
    }
    let reach = if bytes.len() > THOROUGH_LIMIT { QUICK_REACH } else { THOROUGH_LIMIT };
    Ok(write::write(bytes, &parse::shortest(bytes, reach)))
}
