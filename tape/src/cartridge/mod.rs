//! The TS2068's cartridges, and the DCK files that hold them.

mod build;
mod headers;

pub(crate) use headers::lines_end;
pub use headers::{Aros, Language, Lros};

use crate::damage::refuse;
use crate::reader::Reader;
use crate::{Damage, Refusal};

const ABSENT: u8 = 0;
const BLANK_RAM: u8 = 1;
const ROM: u8 = 2;
const FILLED_RAM: u8 = 3;
/// What an erased EPROM holds.
const BLANK: u8 = 0xFF;
/// As many as there are numbers for.
const MOST_BANKS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cartridge {
    pub banks: Vec<Bank>,
}

/// 64K of addresses, of which the machine pages in any chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bank {
    pub id: u8,
    pub chunks: [Chunk; 8],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Chunk {
    #[default]
    Absent,
    Rom(Box<[u8; Chunk::SIZE]>),
    /// With what it holds at power-on, if the file says.
    Ram(Option<Box<[u8; Chunk::SIZE]>>),
}

impl Bank {
    pub const DOCK: u8 = 0;
    pub const EXROM: u8 = 254;
    pub const HOME: u8 = 255;
}

impl Chunk {
    pub const SIZE: usize = 0x2000;

    pub fn image(&self) -> Option<&[u8; Chunk::SIZE]> {
        match self {
            Chunk::Rom(image) | Chunk::Ram(Some(image)) => Some(image),
            Chunk::Absent | Chunk::Ram(None) => None,
        }
    }

    fn kind(&self) -> u8 {
        match self {
            Chunk::Absent => ABSENT,
            Chunk::Ram(None) => BLANK_RAM,
            Chunk::Rom(_) => ROM,
            Chunk::Ram(Some(_)) => FILLED_RAM,
        }
    }
}

impl Cartridge {
    /// The DCK file.
    pub fn write(&self) -> Vec<u8> {
        let mut file = Vec::new();
        for bank in &self.banks {
            file.push(bank.id);
            file.extend(bank.chunks.iter().map(Chunk::kind));
            file.extend(bank.chunks.iter().filter_map(Chunk::image).flatten());
        }
        file
    }

    /// What to burn into an EPROM, and the address of its first byte: the DOCK bank from its first
    /// chunk of ROM to its last, with those between them blank.
    pub fn eprom(&self) -> Result<(u16, Vec<u8>), Refusal> {
        let mut images = [None; 8];
        for bank in &self.banks {
            for (index, chunk) in bank.chunks.iter().enumerate() {
                match chunk {
                    Chunk::Absent | Chunk::Ram(None) => {}
                    _ if bank.id != Bank::DOCK => {
                        let id = bank.id;
                        return refuse(format!("an EPROM holds only the DOCK bank, not bank {id}"));
                    }
                    Chunk::Ram(Some(_)) => {
                        return refuse(format!("an EPROM cannot fill the RAM of chunk {index}"));
                    }
                    Chunk::Rom(image) => images[index] = Some(&**image),
                }
            }
        }
        let ends =
            (images.iter().position(Option::is_some), images.iter().rposition(Option::is_some));
        let (Some(first), Some(last)) = ends else { return refuse("the cartridge has no ROM") };
        let chunks = images[first..=last].iter().map(|it| it.unwrap_or(&[BLANK; Chunk::SIZE]));
        Ok(((first * Chunk::SIZE) as u16, chunks.flatten().copied().collect()))
    }

    /// The bytes of the DOCK bank from `address` up to the first chunk that has no image.
    pub fn dock_from(&self, address: u16) -> Vec<u8> {
        let first = usize::from(address) / Chunk::SIZE;
        let offset = usize::from(address) % Chunk::SIZE;
        let image = |index: usize| {
            let mut docks = self.banks.iter().rev().filter(|bank| bank.id == Bank::DOCK);
            docks.find_map(|bank| bank.chunks[index].image())
        };
        (first..8).map_while(image).flatten().skip(offset).copied().collect()
    }
}

pub fn is_dck(bytes: &[u8]) -> bool {
    let Some([Bank::DOCK | Bank::EXROM | Bank::HOME, kinds @ ..]) = bytes.get(..9) else {
        return false;
    };
    kinds.iter().all(|kind| *kind <= FILLED_RAM) && kinds.iter().any(|kind| *kind != ABSENT)
}

pub fn is_whole(bytes: &[u8]) -> bool {
    is_dck(bytes) && read(&mut Reader::new(bytes), &mut Cartridge::default()).is_ok()
}

/// Each bank counts as a block. The whole chunks of a bank that is cut short are kept.
pub fn read(reader: &mut Reader, cartridge: &mut Cartridge) -> Result<(), Damage> {
    while reader.next_block()? {
        if cartridge.banks.len() == MOST_BANKS {
            return Err(reader.damage(format!("a cartridge can have at most {MOST_BANKS} banks")));
        }
        let id = reader.byte()?;
        let kinds = reader.take(8)?;
        let mut bank = Bank { id, chunks: Default::default() };
        for (index, kind) in kinds.iter().enumerate() {
            match read_chunk(reader, *kind) {
                Ok(chunk) => bank.chunks[index] = chunk,
                Err(damage) => {
                    // The chunks before the damage are still worth listing.
                    cartridge.banks.push(bank);
                    return Err(reader.damage(format!("in chunk {index}, {}", damage.cause)));
                }
            }
        }
        cartridge.banks.push(bank);
    }
    Ok(())
}

fn read_chunk(reader: &mut Reader, kind: u8) -> Result<Chunk, Damage> {
    let mut image = || reader.take(Chunk::SIZE).map(boxed);
    match kind {
        ABSENT => Ok(Chunk::Absent),
        BLANK_RAM => Ok(Chunk::Ram(None)),
        ROM => image().map(Chunk::Rom),
        FILLED_RAM => image().map(Some).map(Chunk::Ram),
        _ => Err(reader.damage(format!("the type, {kind}, is not one of 0 to 3"))),
    }
}

fn boxed(image: &[u8]) -> Box<[u8; Chunk::SIZE]> {
    Box::new(std::array::from_fn(|at| image[at]))
}
