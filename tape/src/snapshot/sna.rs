//! SNA: 27 bytes of registers and the 48K in view. A 48K's PC is on its stack. A 128K's follows,
//! with the paging and the other pages.

use super::computer::paged_in;
use super::fields::{Layout, fault, interrupt_mode, part, set_word, word};
use super::{Ay, Hardware, PAGE, RAM_START, Registers, Snapshot, pages_in_view, usual_t_states};
use crate::damage::refuse;
use crate::{Machine, Refusal};

const PAIRS: Layout = [21, 13, 11, 9, 7, 5, 3, 1, 17, 15, SP];
const I: usize = 0;
const INTERRUPTS: usize = 19;
const R: usize = 20;
const SP: usize = 23;
const MODE: usize = 25;
const BORDER: usize = 26;
const HEADER_SIZE: usize = 27;
const IFF2: u8 = 4;

const SIZE_OF_48K: usize = HEADER_SIZE + 3 * PAGE;
const PC: usize = SIZE_OF_48K;
const PAGING: usize = PC + 2;
const TR_DOS: usize = PC + 3;
const OTHER_PAGES: usize = PC + 4;

/// A 128K with page 2 or 5 at 49152 has that page twice.
const SIZES: [usize; 3] = [SIZE_OF_48K, OTHER_PAGES + 5 * PAGE, OTHER_PAGES + 6 * PAGE];

pub fn has_size(file: &[u8]) -> bool {
    SIZES.contains(&file.len())
}

/// Nothing surer can be said of a format with no structure.
pub fn is_likely(file: &[u8]) -> bool {
    has_size(file) && file[MODE] <= 2 && file.iter().any(|byte| *byte != 0)
}

/// Where in a 48K's RAM the word at `sp` is, if both its bytes are in RAM.
fn place_on_stack(sp: u16) -> Option<usize> {
    usize::from(sp).checked_sub(RAM_START).filter(|_| sp != u16::MAX)
}

fn pages_out_of_view(paging: u8) -> impl Iterator<Item = usize> {
    (0..8).filter(move |number| !pages_in_view(paging).contains(number))
}

pub fn read(file: &[u8]) -> Result<Snapshot, Refusal> {
    let header = part(file, 0, HEADER_SIZE, "the header")?;
    let in_view = part(file, HEADER_SIZE, 3 * PAGE, "the RAM")?;
    // The program is resumed by RETN, which copies IFF2 to IFF1.
    let is_enabled = header[INTERRUPTS] & IFF2 != 0;
    let mut registers = Registers {
        i: header[I],
        r: header[R],
        iff1: is_enabled,
        iff2: is_enabled,
        interrupt_mode: interrupt_mode(header[MODE], MODE)?,
        ..Registers::from_pairs(header, PAIRS)
    };
    let (machine, hardware, ram) = if file.len() == SIZE_OF_48K {
        let sp = registers.sp;
        let Some(place) = place_on_stack(sp) else {
            return fault(SP, format!("SP is {sp}, so the PC on the stack is not in RAM"));
        };
        registers.pc = word(in_view, place);
        registers.sp = sp.wrapping_add(2);
        (Machine::Spectrum, Hardware::Spectrum, in_view.to_vec())
    } else {
        let ram = ram_of_128k(file)?;
        registers.pc = word(file, PC);
        let hardware = Hardware::Spectrum128 { paging: file[PAGING], ay: Ay::default() };
        (Machine::Spectrum128, hardware, ram)
    };
    let t_states = usual_t_states(machine);
    Ok(Snapshot { registers, t_states, border: header[BORDER] & 7, ram, hardware })
}

fn ram_of_128k(file: &[u8]) -> Result<Vec<u8>, Refusal> {
    part(file, PC, OTHER_PAGES - PC, "a 48K's file ends here, and a 128K's second header")?;
    let paging = file[PAGING];
    let in_view = pages_in_view(paging).into_iter().zip((HEADER_SIZE..).step_by(PAGE));
    let others = pages_out_of_view(paging).zip((OTHER_PAGES..).step_by(PAGE));
    let mut pages: [&[u8]; 8] = Default::default();
    let mut end = 0;
    for (number, offset) in in_view.chain(others) {
        let page = part(file, offset, PAGE, format_args!("the 128K's page {number}"))?;
        if let Some(index) = pages[number].iter().zip(page).position(|(old, new)| old != new) {
            return fault(offset + index, format!("the two copies of page {number} differ"));
        }
        pages[number] = page;
        end = offset + PAGE;
    }
    if file.len() > end {
        return fault(end, format!("{} bytes follow the last page", file.len() - end));
    } else if file[TR_DOS] != 0 {
        return paged_in(TR_DOS, "the TR-DOS ROM of a Pentagon or a Beta 128");
    }
    Ok(pages.concat())
}

pub fn write(snapshot: &Snapshot) -> Result<Vec<u8>, Refusal> {
    let Snapshot { registers, ram, .. } = snapshot;
    let mut file = vec![0; HEADER_SIZE];
    registers.clone().write_pairs(&mut file, PAIRS);
    file[I] = registers.i;
    file[INTERRUPTS] = if registers.iff2 { IFF2 } else { 0 };
    file[R] = registers.r;
    file[MODE] = registers.interrupt_mode;
    file[BORDER] = snapshot.border & 7;
    match snapshot.hardware {
        Hardware::Ts2068 { .. } => {
            return refuse("an SNA file cannot hold a TS2068; use SZX or Z80");
        }
        Hardware::Spectrum => {
            let sp = registers.sp.wrapping_sub(2);
            let Some(place) = place_on_stack(sp) else {
                return refuse(format!(
                    "a 48K SNA file keeps PC on the stack, and with SP at {} there is no RAM for \
                     it; use SZX or Z80",
                    registers.sp
                ));
            };
            set_word(&mut file, SP, sp);
            file.extend(ram);
            set_word(&mut file, HEADER_SIZE + place, registers.pc);
        }
        Hardware::Spectrum128 { paging, .. } => {
            let page = |number: usize| &ram[number * PAGE..][..PAGE];
            file.extend(pages_in_view(paging).map(page).concat());
            file.extend(registers.pc.to_le_bytes());
            file.extend([paging, 0]);
            file.extend(pages_out_of_view(paging).map(page).collect::<Vec<_>>().concat());
        }
    }
    Ok(file)
}
