//! The part of the display that comes once a frame: FRAMES, the keyboard and vertical sync.
//!
//! It runs with NMI off and must take the original's time to the T-state, so it stands apart from
//! the interpreter and its prices. The parts that come on every line are in `rom.asm`.

use tsdev_emulator::Machine;
use tsdev_emulator::z80::high;
use tsdev_model::zx81::Routine;
use tsdev_model::zx81::sysvar::*;

use super::keyboard;

// Measured on the original, in T-states.
const BEFORE_SYNC: u32 = 137;
const SYNC: u32 = 1232;
const AFTER_SYNC: u32 = 42;
const TO_KEEP_MODE: u32 = 43;
const TO_START_DISPLAY: u32 = 329;

/// What DEBOUNCE becomes while a key is down. It then takes four frames to shift down to zero.
const KEY_IS_DOWN: u8 = 0x0F;
const IS_COUNTING_FRAMES: u16 = 0x8000;

fn stall(machine: &mut Machine, t_states: u32) {
    (0..t_states / 255).for_each(|_| machine.stall(255));
    machine.stall((t_states % 255) as u8);
}

fn leave(machine: &mut Machine, t_states: u32) {
    stall(machine, t_states);
    machine.cpu.pc = machine.pop();
}

/// Does the display's work at PC. Gives false if that is not one of its addresses.
pub fn trap(machine: &mut Machine) -> bool {
    match machine.cpu.pc {
        pc if pc == Routine::Frame.address() => begin_frame(machine),
        pc if pc == Routine::RestoreMode.address() => restore_mode(machine),
        _ => return false,
    }
    true
}

/// Starts the display if it is wanted and is not running.
fn restore_mode(machine: &mut Machine) {
    let flags = machine.peek(CDFLAG);
    if (flags & SLOW_WANTED.mask == 0) == (flags & DISPLAY_RUNNING.mask == 0) {
        return leave(machine, TO_KEEP_MODE);
    }
    machine.write_port(0xFD, 0);
    machine.poke(CDFLAG, flags | DISPLAY_RUNNING.mask);
    stall(machine, TO_START_DISPLAY);
    machine.cpu.pc = Routine::SaveAndSync.address();
}

/// In FAST the display is a subroutine, which returns when a key is pressed or PAUSE is over.
fn begin_frame(machine: &mut Machine) {
    let frames = machine.peek_word(FRAMES).wrapping_sub(1);
    // Zero comes round to FFFF, so the bit stays set.
    machine.poke_word(FRAMES, if frames == IS_COUNTING_FRAMES { 0 } else { frames });
    if frames == 0 {
        return leave(machine, BEFORE_SYNC);
    }
    stall(machine, BEFORE_SYNC);
    let (last, keys) = (machine.peek_word(LAST_K), keyboard::scan(machine));
    let (was_down, debounce) = (high(last) < 0xFE, machine.peek(DEBOUNCE));
    let is_new = was_down && keys == last && debounce == 0;
    let flags = machine.peek(CDFLAG) & !KEY_WAITING.mask | u8::from(is_new);
    machine.poke_word(LAST_K, keys);
    machine.poke(CDFLAG, flags);
    if is_new && flags & DISPLAY_RUNNING.mask == 0 {
        return leave(machine, keyboard::SCAN_TIME);
    }
    machine.poke(DEBOUNCE, if was_down { KEY_IS_DOWN } else { debounce >> 1 & KEY_IS_DOWN });
    stall(machine, SYNC);
    machine.write_port(0xFF, 0);
    stall(machine, AFTER_SYNC);
    machine.cpu.hl = machine.peek_word(D_FILE) | 0x8000;
    machine.push(Routine::DrawText.address());
    machine.cpu.pc = Routine::Margin.address();
}
