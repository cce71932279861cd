//! Putting the new build's bytes in memory, with all that the program has written among them.

use tsdev_emulator::z80::{high, low, pair};
use tsdev_model::{Location, Span};

use super::copies::Copies;
use crate::Session;
use crate::reload::mover::{Mover, has};
use crate::reload::{Reason, Refusal};
use crate::trace::code::operation::{REGISTER_COUNT, Register, SP, register_value, set_register};
use crate::trace::code::tag::{self, Part, Tag};
use crate::trace::code::{Cell, CodeTrace, Frame, Mark, State};
use crate::trace::table::Table;
use crate::version::flow::{self, Registers};

/// A byte, with what is known of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Held {
    pub value: u8,
    pub cell: Cell,
}

/// Why a byte cannot follow its address. It is given what to call the byte's holder.
type Stuck = fn(String) -> Reason;

impl Mover<'_> {
    /// Moves the address that a byte is some of. `around` are the bytes on either side.
    fn follow(&self, held: Held, around: [Option<Held>; 2]) -> Result<Held, Stuck> {
        let Some(tag) = held.cell.tag else { return Ok(held) };
        let halves = match (tag.part, around) {
            (Part::Low, [_, Some(after)]) => Some([held, after]),
            (Part::High, [Some(before), _]) => Some([before, held]),
            _ => None,
        };
        let word = halves.and_then(|[first, second]| {
            let (lower, upper) = first.cell.tag.zip(second.cell.tag)?;
            let is_word =
                lower.anchor == upper.anchor && (lower.part, upper.part) == (Part::Low, Part::High);
            let value = pair(second.value, first.value);
            is_word.then_some((value, lower.target == value || upper.target == value))
        });
        let target = word.filter(|(_, is_whole)| *is_whole).map_or(tag.target, |(value, _)| value);
        let moved = match self.pointer(tag.anchor, target) {
            Some(moved) => moved,
            None if tag.part == Part::Distance => target,
            None => return Err(Reason::PointsAtNothing),
        };
        let shift = moved.wrapping_sub(target);
        let value = match tag.part {
            // One half has been added to, and the other not yet.
            Part::Low | Part::High
                if word.is_some_and(|(_, is_whole)| !is_whole) && low(shift) != 0 =>
            {
                None
            }
            Part::Low => Some(held.value.wrapping_add(low(shift))),
            Part::High => Some(held.value.wrapping_add(high(moved).wrapping_sub(high(target)))),
            Part::Distance => Some(held.value),
            Part::Carry | Part::Spoiled { has_high: false, .. } => {
                (low(shift) == 0).then_some(held.value)
            }
            Part::Sum | Part::Spoiled { .. } => (shift == 0).then_some(held.value),
        };
        let tag = self.anchor(tag.anchor, target, moved).map(|anchor| Tag {
            anchor,
            target: moved,
            ..tag
        });
        Ok(Held {
            value: value.ok_or(Reason::WorkedOut as Stuck)?,
            cell: Cell { tag, ..held.cell },
        })
    }

    /// What a byte that is not in a block of copies becomes.
    fn revise(&self, held: Held, around: [Option<Held>; 2], is_shown: bool) -> Result<Held, Stuck> {
        if held.cell.tag.is_none()
            && let Some(renewed) = self.renewed_copy(held, around, is_shown)
        {
            return Ok(renewed);
        }
        let Held { value, cell } = self.follow(held, around)?;
        let source = cell.source.and_then(|source| self.code.byte(source));
        let source = source.filter(|source| self.code.new.layout.byte(*source) == Some(value));
        Ok(Held { value, cell: Cell { source, ..cell } })
    }

    fn held_at(&self, session: &Session, address: Location) -> Held {
        Held {
            value: session.machine.peek_at(address),
            cell: self.trace.cell(address, &self.code.old.layout),
        }
    }

    /// What to call the byte that has gone to `address`, and where it was written.
    fn holder(&self, address: Location, state: State) -> (String, Option<Span>) {
        let build = &self.code.new.build;
        match build.map.label_before(address).filter(|_| self.code.new.layout.is_built(address)) {
            _ if state == State::Pushed => ("something on the stack".to_owned(), None),
            Some(label) => (format!("`{}`", label.name), build.locate_code(address)),
            None => (format!("the byte at {address}"), None),
        }
    }

    /// Each byte that the program has written, and the other half of any word that it is in.
    fn written(&self) -> Vec<(Location, Mark)> {
        let marks = &self.trace.marks;
        let mut written: Vec<(Location, Mark)> =
            marks.iter().filter(|(_, it)| it.state != State::Popped).collect();
        let mut others = Vec::new();
        for (address, mark) in written.iter().filter(|(address, _)| self.is_built(*address)) {
            let is_untouched = |other: &Location| marks.get(*other).state == State::Untouched;
            if [address.wrapping_sub(1), address.wrapping_add(1)].iter().any(is_untouched)
                && let Some(other) = self.code.other_half(*address).filter(is_untouched)
            {
                others.push((
                    other,
                    Mark { cell: Cell::tagged(self.code.old.layout.cell(other).tag), ..*mark },
                ));
            }
        }
        written.append(&mut others);
        written
    }

    /// Clears what has moved away, as a cold start would find it.
    pub fn vacate(&self, memory: &mut [u8]) {
        for run in self.present_runs(self.code.old) {
            memory.get_mut(run).unwrap_or_default().fill(0);
        }
        for (address, _) in self.trace.marks.iter() {
            if self.content(address) != Some(address) {
                memory[usize::from(address)] = 0;
            }
        }
    }

    /// Gives the marks of the new memory.
    pub fn fill(&self, old: &Session, memory: &mut [u8]) -> Result<Table<Mark>, Refusal> {
        let layout = &self.code.new.layout;
        for run in self.present_runs(self.code.new) {
            // A page that is all ROM is not there.
            if let Some(room) = memory.get_mut(run.clone()) {
                room.copy_from_slice(layout.slice(run));
            }
        }
        let written = self.written();
        let copies = Copies::find(self, &written);
        copies.check(self)?;
        let mut marks = Table::default();
        for (address, mark) in written {
            let is_built = self.is_built(address);
            let is_systems = [&self.workspace, &self.program].iter().any(|it| has(it, address));
            let Some(to) = self.content(address).filter(|_| is_built || !is_systems) else {
                continue;
            };
            let has_moved_with_it = is_built || (mark.home.is_some() && !layout.is_instruction(to));
            let is_taken = layout.is_built(to)
                || (self.is_taken_by_basic(to) && to == address && !self.is_in_basic(address));
            if is_taken && !has_moved_with_it {
                continue;
            }
            let held = Held { value: old.machine.peek_at(address), cell: mark.cell };
            let revised = if held.cell == Cell::default() {
                Ok(held)
            } else {
                let around = [address.wrapping_sub(1), address.wrapping_add(1)]
                    .map(|at| Some(self.held_at(old, at)));
                let in_block = copies
                    .has(address, mark)
                    .then(|| self.renewed_copy(held, around, false))
                    .flatten();
                in_block.map_or_else(|| self.revise(held, around, self.is_display(address)), Ok)
            };
            let Held { value, cell } = match revised {
                Ok(revised) => revised,
                // The ROM leaves scraps of its work among its variables, and nothing points from the display.
                Err(_) if self.is_system(address) || self.is_display(address) => {
                    Held { cell: Cell::default(), ..held }
                }
                Err(stuck) => {
                    let (holder, span) = self.holder(to, mark.state);
                    return Err(stuck(holder).at(span));
                }
            };
            if let Some(byte) = memory.get_mut(to.index()) {
                *byte = value;
            }
            let home = mark.home.and_then(|home| self.anchor(home, address.address, to.address));
            marks.set(to, Mark { state: mark.state, cell, home });
        }
        Ok(marks)
    }

    /// Whether BASIC's memory or its stack will have grown or moved over `address`.
    fn is_taken_by_basic(&self, address: Location) -> bool {
        let end = self.in_basic(self.workspace.end).unwrap_or(self.workspace.end);
        has(&(self.workspace.end..end), address)
            || (self.stack_shift != 0
                && self.stack.contains(&address.wrapping_sub(self.stack_shift).into()))
    }

    /// Each register as it is to be. One that is not `live` may be left as it is.
    pub fn registers(
        &self,
        old: &Session,
        live: Registers,
    ) -> Result<[Held; REGISTER_COUNT], Refusal> {
        let cpu = &old.machine.cpu;
        let mut all: [Held; REGISTER_COUNT] = std::array::from_fn(|index| Held {
            value: register_value(cpu, index as Register),
            cell: self.trace.registers[index],
        });
        for (half, tag) in all[SP.into()..].iter_mut().zip(tag::offset(self.trace.tags(SP), cpu.sp))
        {
            half.cell.tag = tag;
        }
        let mut revised = all;
        for (index, held) in all.into_iter().enumerate() {
            let other = all.get(index ^ 1).copied();
            let around = if index % 2 == 0 { [None, other] } else { [other, None] };
            revised[index] = match self.revise(held, around, false) {
                Ok(revised) => revised,
                Err(stuck) if live & 1 << index != 0 => {
                    return Err(stuck(flow::name_of(1 << index).to_owned()).into());
                }
                Err(_) => Held { cell: Cell::default(), ..held },
            };
        }
        Ok(revised)
    }

    /// Checks the registers that the built-in firmware is keeping for the program.
    pub fn check_rom_calls(&self) -> Result<(), Refusal> {
        let words = self.trace.rom_calls.iter().flat_map(|call| call.registers);
        let mut tags = words.flat_map(|word| word.cells).filter_map(|cell| cell.tag);
        if tags.any(|tag| self.pointer(tag.anchor, tag.target) != Some(tag.target)) {
            return Err(Reason::Busy.into());
        }
        Ok(())
    }

    /// Gives the new session its registers, and gives its trace.
    pub fn carry_trace(
        &self,
        (old, session): (&Session, &mut Session),
        marks: Table<Mark>,
        registers: [Held; REGISTER_COUNT],
    ) -> CodeTrace {
        let mut trace = self.trace.clone();
        trace.marks = marks;
        trace.uses = self.carried_uses();
        trace.returned = [None; 2];
        for (register, held) in (0..).zip(registers) {
            set_register(&mut session.machine.cpu, register, held.value);
            trace.registers[usize::from(register)] = held.cell;
        }
        let moved = |frame: &Frame| {
            Some(Frame { slot: self.content(old.machine.locate(frame.slot))?.address, ..*frame })
        };
        trace.frames = self.trace.frames.iter().filter_map(moved).collect();
        for cell in trace
            .rom_calls
            .iter_mut()
            .flat_map(|call| &mut call.registers)
            .flat_map(|it| &mut it.cells)
        {
            let tag = cell.tag.and_then(|tag| {
                Some(Tag { anchor: self.anchor(tag.anchor, tag.target, tag.target)?, ..tag })
            });
            *cell = Cell::tagged(tag);
        }
        trace
    }
}
