//! The routines that the TS2068 copies from its EXROM to RAM at power-on. The built-in firmware leaves
//! their place blank, so its snapshots start with a few instructions that make the copy.

use tsdev_assembler::{Options, assemble};
use tsdev_emulator::Machine;
use tsdev_model::sysvar::VIDMOD;
use tsdev_model::{Loader, Location, MemoryFiles};
use tsdev_tape::Hardware;

const IN_EXROM: u16 = 0x1000;
const IN_RAM: u16 = 0x6200;
const SIZE: u16 = 0x0630;
/// The far end of the machine stack.
const INSTALLER: u16 = 0x6000;

/// It ends with EI or NOP, and a jump to where the machine had stopped.
fn installer(machine: &Machine, pc: u16, has_interrupts: bool) -> Option<Vec<u8>> {
    let Hardware::Ts2068 { chunks, control, .. } = machine.hardware()? else { return None };
    let cpu = &machine.cpu;
    let (af, bc, de, hl, sp) = (cpu.af(), cpu.bc, cpu.de, cpu.hl, cpu.sp);
    let last = if has_interrupts { "ei" } else { "nop" };
    let source = format!(
        " jr copy\nflags: dw {af}\ncopy: ld a,{control}|$80\n out ($FF),a\n ld a,1\n out ($F4),a\n \
         ld hl,{IN_EXROM}\n ld de,{IN_RAM}\n ld bc,{SIZE}\n ldir\n \
         ld a,{chunks}\n out ($F4),a\n ld a,{control}\n out ($FF),a\n \
         ld sp,flags\n pop af\n ld sp,{sp}\n ld bc,{bc}\n ld de,{de}\n ld hl,{hl}\n {last}\n jp {pc}"
    );
    let files = MemoryFiles::default();
    let mut loader = Loader::new(&files);
    let file = loader.sources.add("", &source);
    Some(assemble(&mut loader, file, &Options { origin: INSTALLER, ..Options::default() }).bytes)
}

/// Gives a note if the routines are going to be missing.
pub fn add_installer(machine: &mut Machine) -> Option<&'static str> {
    let stopped = machine.registers();
    let code = installer(machine, stopped.pc, stopped.iff1)?;
    let is_all = |start: u16, size: u16, byte: u8| {
        machine.peek_bytes(start, size).iter().all(|it| *it == byte)
    };
    let is_open = machine.peek(VIDMOD) != 0;
    if !is_open && !is_all(IN_RAM, SIZE, 0xFF) {
        return None;
    }
    let has_room = machine.locate(INSTALLER) == Location::home(INSTALLER)
        && is_all(INSTALLER, code.len() as u16, 0);
    if is_open || !has_room {
        return Some(
            "on an original ROM it has none of the TS2068's routines in RAM, so SAVE and LOAD will crash",
        );
    }
    machine.poke_bytes(INSTALLER, &code);
    let cpu = &mut machine.cpu;
    [cpu.iff1, cpu.iff2, cpu.halted] = [false; 3];
    cpu.pc = INSTALLER;
    None
}

pub fn remove_installer(machine: &mut Machine) {
    let size = installer(machine, 0, false)
        .filter(|_| machine.cpu.pc == INSTALLER)
        .map_or(0, |it| it.len());
    let code = machine.peek_bytes(INSTALLER, size as u16);
    let [.., last, _, low, high] = code[..] else { return };
    let (pc, has_interrupts) = (u16::from_le_bytes([low, high]), last != 0);
    if installer(machine, pc, has_interrupts) == Some(code) {
        machine.poke_bytes(INSTALLER, &vec![0; size]);
        [machine.cpu.iff1, machine.cpu.iff2] = [has_interrupts; 2];
        machine.cpu.pc = pc;
    }
}
