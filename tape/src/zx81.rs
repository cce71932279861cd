//! The ZX81 family's files: P is a memory image, and P81 is each image after its name, as on tape.

use crate::reader::Reader;
use crate::{Damage, Tape};

/// In a name's last character.
const END_BIT: u8 = 0x80;
const LONGEST_NAME: usize = 127;
/// "P", for a program without a name. `LOAD ""` takes any name, but there must be one.
const DEFAULT_NAME: &[u8] = &[0x35];

// Offsets in an image.
const D_FILE: usize = 3;
const VARS: usize = 7;
const E_LINE: usize = 11;
const MEM: usize = 22;
const DF_SZ: usize = 25;
const MARGIN: usize = 31;
const NXTLIN: usize = 32;
const PRBUFF_END: usize = 83;
const MEMBOT: usize = 84;
const PROGRAM: usize = 116;

/// What may follow an image that has been kept on a disk of whole sectors.
const PADDING: usize = 512;

const NEWLINE: u8 = 0x76;
const VARIABLES_END: u8 = 0x80;
const MARGIN_50_HZ: u8 = 55;
const MARGIN_60_HZ: u8 = 31;

/// What a ZX81, TS1000 or TS1500 saves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Zx81Program {
    /// In ZX81 codes, without the end bit. Empty when the file carries none.
    pub name: Vec<u8>,
    /// Memory from [`Zx81Program::ORIGIN`] up to the address in E_LINE.
    pub image: Vec<u8>,
}

impl Zx81Program {
    pub const ORIGIN: u16 = 0x4009;

    /// What goes on tape: the name, with its last character inverted, and the image.
    pub fn bytes(&self) -> Vec<u8> {
        let name = if self.name.is_empty() { DEFAULT_NAME } else { &self.name };
        let mut bytes: Vec<u8> =
            name.iter().take(LONGEST_NAME).map(|code| code & !END_BIT).collect();
        if let Some(last) = bytes.last_mut() {
            *last |= END_BIT;
        }
        bytes.extend(&self.image);
        bytes
    }

    /// Whether MARGIN is as a machine for American television sets it.
    pub(crate) fn is_60_hz(&self) -> bool {
        self.image.get(MARGIN) == Some(&MARGIN_60_HZ)
    }

    /// The program at the start of a tape's bytes, and how many of them it takes.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<(Zx81Program, usize), String> {
        let (name, rest) = split_name(bytes).ok_or("the program's name has no end")?;
        let image = image(rest)?.to_vec();
        let size = name.len() + image.len();
        Ok((Zx81Program { name: name.iter().map(|code| code & !END_BIT).collect(), image }, size))
    }
}

fn split_name(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let last = bytes.iter().take(LONGEST_NAME).position(|code| code & END_BIT != 0)?;
    Some(bytes.split_at(last + 1))
}

/// The offset in the image that the system variable at `at` points to.
fn pointer(image: &[u8], at: usize) -> Option<usize> {
    let address = u16::from_le_bytes([*image.get(at)?, *image.get(at + 1)?]);
    address.checked_sub(Zx81Program::ORIGIN).map(usize::from)
}

/// As much of `bytes` as the machine would load.
fn image(bytes: &[u8]) -> Result<&[u8], String> {
    let size = bytes.len();
    if size < E_LINE + 2 {
        return Err(format!("the program ends after {size} bytes, among its system variables"));
    }
    let end = pointer(bytes, E_LINE)
        .filter(|end| *end >= E_LINE + 2)
        .ok_or("E_LINE points below the program, so its length is unknown")?;
    bytes.get(..end).ok_or_else(|| {
        format!("E_LINE says that the program has {end} bytes, but it ends after {size}")
    })
}

/// There is no signature. LOAD needs only E_LINE, which says where the file ends, and NXTLIN, at
/// which it goes on; a program for 1K may use the room of every other system variable. So this
/// weighs those two, and the values that most programs leave alone.
pub fn is_image(bytes: &[u8]) -> bool {
    let [display, variables, end, next_line] =
        [D_FILE, VARS, E_LINE, NXTLIN].map(|at| pointer(bytes, at));
    let is_padded =
        end.and_then(|end| bytes.len().checked_sub(end)).is_some_and(|it| it <= PADDING);
    let holds = |at: Option<usize>, value: u8| at.and_then(|at| bytes.get(at)) == Some(&value);
    let signs = [
        (3, pointer(bytes, MEM) == Some(MEMBOT)),
        (2, [Some(PROGRAM), display, variables, end].is_sorted()),
        (1, holds(Some(DF_SZ), 2)),
        (1, holds(Some(MARGIN), MARGIN_50_HZ) || holds(Some(MARGIN), MARGIN_60_HZ)),
        (1, holds(Some(PRBUFF_END), NEWLINE)),
        (1, holds(display, NEWLINE)),
        (1, holds(end.and_then(|end| end.checked_sub(1)), VARIABLES_END)),
        (4, end == Some(bytes.len()) && bytes.len() > NXTLIN),
        (4, is_padded && next_line.zip(end).is_some_and(|(line, end)| line < end)),
    ];
    signs.iter().filter(|(_, is_seen)| *is_seen).map(|(weight, _)| weight).sum::<u32>() >= 4
}

pub fn is_named_image(bytes: &[u8]) -> bool {
    split_name(bytes).is_some_and(|(_, rest)| is_image(rest))
}

/// Whether it is an image, named or not, by signs that another file is most unlikely to show.
pub fn is_certain(bytes: &[u8]) -> bool {
    let is_usual = |image: &[u8]| {
        let [display, variables, end] = [D_FILE, VARS, E_LINE].map(|at| pointer(image, at));
        pointer(image, MEM) == Some(MEMBOT) && [Some(PROGRAM), display, variables, end].is_sorted()
    };
    is_usual(bytes) || split_name(bytes).is_some_and(|(_, image)| is_usual(image))
}

pub fn read_p(reader: &mut Reader, tape: &mut Tape) -> Result<(), Damage> {
    let image = image(reader.rest()).map_err(|cause| reader.damage(cause))?.to_vec();
    tape.programs.push(Zx81Program { name: Vec::new(), image });
    Ok(())
}

/// Whatever follows the last program is padding.
pub fn read_p81(reader: &mut Reader, tape: &mut Tape) -> Result<(), Damage> {
    while reader.next_block()? && is_named_image(reader.rest()) {
        let (program, size) =
            Zx81Program::from_bytes(reader.rest()).map_err(|cause| reader.damage(cause))?;
        reader.take(size)?;
        tape.programs.push(program);
    }
    Ok(())
}

pub fn write_p(tape: &Tape) -> Vec<u8> {
    tape.programs.first().map(|program| program.image.clone()).unwrap_or_default()
}

pub fn write_p81(tape: &Tape) -> Vec<u8> {
    tape.programs.iter().flat_map(Zx81Program::bytes).collect()
}
