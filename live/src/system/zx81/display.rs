//! What a program can do to the display, which in SLOW shares the CPU with it.

use tsdev_emulator::Machine;
use tsdev_model::Location;
use tsdev_model::display::{COLUMNS, ROWS};
use tsdev_model::zx81::Routine;
use tsdev_model::zx81::charset::{NEWLINE, is_shape};
use tsdev_model::zx81::sysvar::{CDFLAG, D_FILE, DISPLAY_RUNNING, ERR_NR, VARS};

use crate::crash::DisplayFault;

const ROW_SIZE: u16 = COLUMNS as u16 + 1;
const FULL_SIZE: u16 = 1 + ROWS as u16 * ROW_SIZE;
/// OUT (n),A, and the prefix of OUT (C),r.
const OUTPUTS: [u8; 2] = [0xD3, 0xED];

pub fn is_slow(machine: &Machine) -> bool {
    machine.peek(CDFLAG) & DISPLAY_RUNNING.mask != 0
}

fn has_roms_driver(machine: &Machine) -> bool {
    [Routine::DrawText, Routine::EndFrame].iter().any(|step| step.address() == machine.cpu.ix)
}

/// A byte of the display file that the program has made unfit to be run, and the instruction that did.
fn spoilt_byte(machine: &Machine) -> Option<(u16, Location)> {
    let start = machine.peek_word(D_FILE);
    let size = machine.peek_word(VARS).checked_sub(start).filter(|size| *size <= FULL_SIZE)?;
    let is_spoilt = |offset: &u16| match machine.peek(start + offset) {
        NEWLINE => false,
        code => !is_shape(code) || (size == FULL_SIZE && offset.is_multiple_of(ROW_SIZE)),
    };
    let mut spoilt = (0..size).filter(is_spoilt).map(|offset| start + offset);
    spoilt.find_map(|address| Some((address, machine.witness().write_at(address).by?)))
}

pub fn fault(machine: &Machine) -> Option<(DisplayFault, Location)> {
    let last = machine.witness().last;
    if !is_slow(machine) {
        None
    } else if !has_roms_driver(machine) {
        Some((DisplayFault::Register("IX"), last.ix?))
    } else if let Some(by) = last.iy.filter(|_| machine.cpu.iy != ERR_NR) {
        Some((DisplayFault::Register("IY"), by))
    } else {
        spoilt_byte(machine).map(|(address, by)| (DisplayFault::File(address), by))
    }
}

pub fn is_lost(machine: &Machine, knows_file: bool) -> bool {
    let Some(signals) = machine.signals().filter(|_| is_slow(machine)) else { return false };
    let is_turned_off = signals.nmi_stopped_by.is_some_and(|by| {
        usize::from(by) >= machine.model().ram_start() && OUTPUTS.contains(&machine.peek(by))
    });
    if is_turned_off {
        return false;
    }
    let two_frames = 2 * u64::from(machine.model().timing.frame());
    let is_overdue = |last: u64| machine.t_states().saturating_sub(last) > two_frames;
    // With no NMI the ROM's driver draws the margins itself, and the program never runs again.
    let is_stuck = is_overdue(signals.last_nmi) && machine.cpu.iy != ERR_NR;
    let is_spoilt = || knows_file && spoilt_byte(machine).is_some();
    is_overdue(signals.last_sync) || (has_roms_driver(machine) && (is_stuck || is_spoilt()))
}
