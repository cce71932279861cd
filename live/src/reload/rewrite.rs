//! Putting the new program's lines in memory.

use tsdev_model::sysvar;

use super::matching::Matching;
use super::mover::Mover;
use super::{Refusal, Version};
use crate::Session;

/// What must stay free above the calculator stack for BASIC to go on.
const MARGIN: usize = 100;
const ZX81_MARGIN: usize = 64;

/// A program can POKE the system variables into any order, and then nothing can safely be moved.
pub fn check_layout(session: &Session) -> Result<(), Refusal> {
    let (machine, model) = (&session.machine, session.machine.model());
    let (range, shared) = (session.program_range(), model.shared);
    let [vars, e_line, stkend, err_sp] = [shared.vars, shared.e_line, shared.stkend, shared.err_sp]
        .map(|pointer| machine.peek_word(pointer));
    if machine.cpu.sp != err_sp.wrapping_add(if session.is_zx81() { 2 } else { 0 }) {
        // Only GO SUBs and the address that errors return to may be on it.
        Err("machine code has rearranged BASIC's stack".into())
    } else if ![shared.stkend, range.start, range.end, vars, e_line, stkend].is_sorted() {
        Err("the program has rearranged BASIC's memory".into())
    } else {
        Ok(())
    }
}

/// The new program, with what was POKEd into the statements that have kept their length.
fn with_pokes(stored: &[u8], matching: &Matching) -> Vec<u8> {
    let Matching { old, new, .. } = matching;
    let mut bytes = new.bytes.clone();
    for (from, to) in matching.survivors() {
        let offsets =
            from.bytes.clone().zip(to.bytes.clone()).filter(|_| from.bytes.len() == to.bytes.len());
        for (from, to) in offsets.filter(|(from, to)| old.bytes[*from] == new.bytes[*to]) {
            bytes[to] = stored[from];
        }
    }
    bytes
}

/// Puts the new lines in, and moves all that lies above them. Gives READ's offset in the program.
pub fn rewrite(
    session: &mut Session,
    mover: &Mover,
    old: &Version,
    new: &Version,
) -> Result<usize, Refusal> {
    let (range, is_zx81) = (session.program_range(), session.is_zx81());
    let program = with_pokes(session.program_bytes(), mover.matching);
    let machine = &mut session.machine;
    let (model, shared) = (machine.model(), machine.model().shared);

    let above =
        machine.peek_bytes(range.end, machine.peek_word(shared.stkend).saturating_sub(range.end));

    let (ramtop, built_for) = (machine.peek_word(shared.ramtop), new.build.clear);
    let top_of = |clear: Option<u16>| clear.map(|last| last + u16::from(is_zx81));
    let new_ramtop = match top_of(built_for) {
        _ if old.build.clear == built_for => ramtop,
        Some(wanted) if top_of(old.build.clear) == Some(ramtop) => wanted,
        wanted => wanted.unwrap_or(ramtop).min(ramtop),
    };
    let stack_move = if model.fixed_stack.is_some() { 0 } else { new_ramtop.wrapping_sub(ramtop) };
    let limit = if model.fixed_stack.is_some() {
        new_ramtop
    } else {
        machine.cpu.sp.wrapping_add(stack_move)
    };
    let margin = if is_zx81 { ZX81_MARGIN } else { MARGIN };
    if usize::from(range.start) + program.len() + above.len() + margin > limit.into() {
        return Err("there is no room for it beside the variables".into());
    }
    let stack_size = ramtop.saturating_sub(machine.cpu.sp).saturating_add((!is_zx81).into());
    let stack = machine.peek_bytes(machine.cpu.sp, if stack_move == 0 { 0 } else { stack_size });
    machine.poke_bytes(range.start, &[&program[..], &above].concat());
    machine.cpu.sp = machine.cpu.sp.wrapping_add(stack_move);
    machine.poke_bytes(machine.cpu.sp, &stack);
    machine.poke_word(shared.err_sp, machine.peek_word(shared.err_sp).wrapping_add(stack_move));
    machine.poke_word(shared.ramtop, new_ramtop);

    let growth = (program.len() as u16).wrapping_sub(range.len() as u16);
    let data = (!is_zx81).then(|| machine.peek_word(sysvar::DATADD).wrapping_sub(range.start - 1));
    for pointer in
        (shared.program_end..=shared.stkend).step_by(2).filter(|pointer| *pointer != sysvar::PROG)
    {
        if machine.peek_word(pointer) >= range.end {
            machine.poke_word(pointer, machine.peek_word(pointer).wrapping_add(growth));
        }
    }
    let Some(data) = data.filter(|data| usize::from(*data) <= range.len()) else { return Ok(0) };
    let read = mover.data_pointer(data.into());
    machine.poke_word(sysvar::DATADD, (range.start - 1).wrapping_add(read as u16));
    Ok(read)
}
