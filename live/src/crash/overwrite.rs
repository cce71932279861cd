//! Telling code that changes itself from code that has been written over by mistake.

use std::ops::RangeInclusive;

use tsdev_emulator::z80::{WriteKind, high};
use tsdev_model::Location;
use tsdev_project::map::Placement;

use super::{Blueprint, Crash, CrashKind};
use crate::Session;
use crate::trace::code::operation::{A, Action, Operand};

/// A pointer may start this far past the byte that it is used to write.
const NEAR: u16 = 8;
/// More bytes than this, unless they are all alike, may be another program that is being moved in.
const LONGEST_OVERRUN: usize = 512;

impl Session {
    /// The crash that it would be, if the program has written the instruction at PC.
    pub(super) fn overwriting(&self, from: Option<Location>) -> Option<Crash> {
        let cpu = &self.machine.cpu;
        let write = self.machine.witness().write_at(cpu.pc);
        let by = write.by.filter(|by| self.is_programs_code(*by))?;
        let kind =
            CrashKind::Overwritten { address: self.pc(), by_stack: write.kind.grows_stack() };
        let top = if self.is_own_instruction(self.pc()) { from } else { Some(self.pc()) };
        Some(self.crash(kind, Some(by), self.call_stack_from(top, cpu.sp)))
    }

    /// Whether the write to the instruction at PC can only have been a mistake.
    pub(super) fn is_overwritten_by_mistake(&self, blueprint: &Blueprint) -> bool {
        let (witness, address) = (self.machine.witness(), self.machine.cpu.pc);
        let write = witness.write_at(address);
        let Some(by) = write.by.filter(|by| blueprint.starts_instruction(*by)) else {
            return false;
        };
        if matches!(write.kind, WriteKind::Call | WriteKind::Interrupt) {
            return true;
        }
        let is_written_with_it = |at: &u16| witness.write_at(*at) == write;
        let first = (0..=address).rev().take_while(is_written_with_it).last().unwrap_or(address);
        let last = (address..=u16::MAX).take_while(is_written_with_it).last().unwrap_or(address);
        let bytes = &self.machine.memory()[first.into()..=last.into()];
        if bytes.len() > LONGEST_OVERRUN && bytes.iter().any(|byte| *byte != bytes[1]) {
            return false;
        }
        let has_run_over = write.kind == WriteKind::Store
            && !blueprint.layout.is_instruction(self.machine.locate(first).canonical());
        let action = blueprint.layout.operation_at(by.canonical()).action;
        let names_its_place = matches!(action, Action::Load { to: Operand::Absolute(_), .. });
        let is_by_return_address =
            witness.dropped.iter().flatten().any(|drop| drop.word.abs_diff(address) <= NEAR);
        has_run_over || !(names_its_place || is_by_return_address || blueprint.points_at(self.pc()))
    }
}

impl Blueprint {
    /// From the start of the unbroken run of instructions that has `location`, to just past that.
    fn code_up_to(&self, location: Location) -> RangeInclusive<u16> {
        let (address, is_code) =
            (location.address, |at| self.layout.is_instruction(location.with(at).canonical()));
        let first = (0..=address).rev().take_while(|at| is_code(*at)).last();
        first.unwrap_or(address).saturating_sub(1)..=address.saturating_add(NEAR)
    }

    /// Whether anything but a jump or a call names an address from which `location` could be reached.
    fn points_at(&self, location: Location) -> bool {
        let reach = self.code_up_to(location);
        let action = |at: &Placement| self.layout.operation_at(at.location()).action;
        let is_branch = |at: &Placement| {
            at.is_instruction() && matches!(action(at), Action::Jump(..) | Action::Call(..))
        };
        let is_named = self.map.fields.iter().any(|field| {
            reach.contains(&field.target)
                && !self.map.placement_at(field.location).is_some_and(is_branch)
        });
        // A source that came from a disassembly has numbers where labels would be.
        let is_numbered = |at: &Placement| {
            let Action::Load { to: Operand::Register(to), from: Operand::Immediate(offset), size } =
                action(at)
            else {
                return false;
            };
            let byte = |index: u8| self.layout.byte(at.location() + index.into()).unwrap_or(0);
            match size {
                1 => to != A && byte(offset) == high(location.address),
                _ => reach.contains(&u16::from_le_bytes([byte(offset), byte(offset + 1)])),
            }
        };
        is_named || self.map.instructions().any(is_numbered)
    }
}
