//! `device`, `page`, `slot` and `mmu`, and the pages that `org` and `disp` can name.

use tsdev_model::{Diagnostic, Page, Span};

use super::slots::{Device, Guard, SLOT_COUNT, SLOT_SIZE, Slots, slot_of};
use crate::mnemonic::Mapping;
use crate::pass::{MEMORY_SIZE, Pass};
use crate::scanner::{Parsed, Scanner};
use crate::syntax::{SJASMPLUS, Syntax};
use crate::unsupported::OTHER_PAGES;

const LOWEST_RAMTOP: i64 = 0x5D00;
/// In place of RAMTOP, this asks sjasmplus to leave memory empty.
const NO_RAMTOP: i64 = -1;

impl Pass<'_, '_> {
    /// Says whether it is a device that we know.
    pub fn device(&mut self, line: &mut Scanner, head: Span) -> Parsed<bool> {
        let name = line.name()?.0.to_ascii_lowercase();
        let device = match name.as_str() {
            "zxspectrum48" => Some(Device::Spectrum48),
            "zxspectrum128" => Some(Device::Spectrum128),
            _ => None,
        };
        self.paging.device_count += 1;
        self.paging.has_other_device = device.is_none() && name != "none";
        self.paging.select(device, self.options, self.symbols.paged_source().is_some());
        self.begin_run();
        self.enter_slot();
        let Some(device) = device else { return Ok(!self.paging.has_other_device) };
        if self.output.device.is_none_or(|(first, _)| first.page_count() < device.page_count()) {
            self.output.device = Some((device, head));
        }
        if let Some(value) = self.further_expression(line)?
            && value.number != Some(NO_RAMTOP)
        {
            let ramtop = self.within(value, (LOWEST_RAMTOP, 0xFFFF), "RAMTOP") as u16;
            if let Some(slots) = &mut self.paging.slots {
                slots.ramtop.get_or_insert(ramtop);
            }
        }
        Ok(true)
    }

    /// The slots, for the paging at `span`. With none, it has been reported.
    pub fn slots_for(&mut self, span: Span) -> Option<Slots> {
        self.paging.first_use.get_or_insert(span);
        if self.paging.has_other_device {
            self.refuse(OTHER_PAGES, span);
            return None;
        } else if self.paging.slots.is_some() {
            return self.paging.slots;
        }
        let written = &self.loader.sources.file(span.file).text[span.range()];
        let written = written.lines().next().unwrap_or_default().to_owned();
        let error = match self.paging.whole {
            Page::HOME => {
                self.suspect(Syntax::Sjasmplus, span, || format!("it has `{written}`"));
                Diagnostic::error(format!("`{written}` needs a machine with pages"))
                    .hint("choose the model 128, or say `device zxspectrum128`")
            }
            page => Diagnostic::error(format!("`{written}` cannot be used in {page}"))
                .hint(format!("all of this source is assembled into {page}")),
        };
        self.report(error.at(span));
        None
    }

    pub fn mapping(&mut self, mapping: Mapping, line: &mut Scanner, head: Span) -> Parsed<()> {
        let Some(mut slots) = self.slots_for(head) else {
            line.rest_of_statement();
            return Ok(());
        };
        match mapping {
            Mapping::Page => slots.map(slots.current, self.page_number(line, slots.device, 1)?),
            Mapping::Slot => {
                slots.current = self.slot_number(line)?;
                self.paging.slots = Some(slots);
                return Ok(());
            }
            Mapping::Mmu => return self.mmu(slots, line),
        }
        self.change_slots(slots);
        Ok(())
    }

    fn change_slots(&mut self, slots: Slots) {
        self.paging.slots = Some(slots);
        self.begin_run();
        self.enter_slot();
    }

    /// Reads the first of `count` pages.
    pub fn page_number(&mut self, line: &mut Scanner, device: Device, count: u8) -> Parsed<u8> {
        let value = self.expression(line)?;
        let last = device.page_count() - 1;
        match value.number.unwrap_or(0) {
            first if (0..=i64::from(last + 1 - count)).contains(&first) => Ok(first as u8),
            first => {
                let missing = if first < 0 { first } else { first.max(i64::from(last) + 1) };
                let error = Diagnostic::error(format!("there is no page {missing}")).at(value.span);
                Err(error.hint(format!("the pages are 0 to {last}")).into())
            }
        }
    }

    /// Reads a slot's number, or its first address.
    fn slot_number(&mut self, line: &mut Scanner) -> Parsed<usize> {
        let value = self.expression(line)?;
        let number = value.number.unwrap_or(0);
        let is_named =
            |slot: &usize| [*slot, slot * SLOT_SIZE].map(|it| it as i64).contains(&number);
        (0..SLOT_COUNT).find(is_named).ok_or_else(|| {
            let error = Diagnostic::error(format!("there is no slot {number}")).at(value.span);
            error.hint("the slots are 0 to 3, or 0, $4000, $8000 and $C000").into()
        })
    }

    /// `mmu FIRST [LAST or GUARD],PAGE[,ADDRESS]`
    fn mmu(&mut self, mut slots: Slots, line: &mut Scanner) -> Parsed<()> {
        let start = line.mark();
        let first = self.slot_number(line)?;
        let guard = guard(line);
        let is_range = guard.is_none() && !line.at_operand_end();
        let last = if is_range { self.slot_number(line)? } else { first };
        if last < first {
            return Err(line.error(start, "the lower slot must come first"));
        }
        line.expect(b',')?;
        let page = self.page_number(line, slots.device, (last - first + 1) as u8)?;
        for (slot, page) in (first..=last).zip(page..) {
            slots.map(slot, page);
            slots.guards[slot] = guard;
        }
        // After a full last slot, this goes on from address 0.
        if self.address == MEMORY_SIZE {
            self.address = 0;
            if let Some((distance, _)) = &mut self.phase {
                *distance += MEMORY_SIZE as i64;
            }
        }
        self.change_slots(slots);
        if line.eat(b',') {
            let address = self.read_address(line)?;
            self.set_address(address, line.span_from(start));
            if !(first..=last).contains(&slot_of(address as usize)) {
                let text = format!("{address} is not in a slot that this `mmu` changes");
                self.note(line.span_from(start), text);
            }
        }
        Ok(())
    }

    /// Reads the comma before a page that an `org` or a `disp` names, if it has one.
    fn slots_for_operand(&mut self, line: &mut Scanner, start: usize) -> Option<Slots> {
        if !matches!(self.syntax, None | SJASMPLUS) || !line.eat(b',') {
            return None;
        }
        let mut end = *line;
        end.rest_of_statement();
        let slots = self.slots_for(end.span_from(start));
        if slots.is_none() {
            *line = end;
        }
        slots
    }

    /// The page goes in the slot that `slot` chose, wherever the address is.
    pub fn org_page(&mut self, line: &mut Scanner, start: usize) -> Parsed<()> {
        let Some(mut slots) = self.slots_for_operand(line, start) else { return Ok(()) };
        slots.map(slots.current, self.page_number(line, slots.device, 1)?);
        self.change_slots(slots);
        if slot_of(self.here() as usize) != slots.current {
            let text =
                format!("the page goes in slot {}, and this address is not there", slots.current);
            self.note(line.span_from(start), text);
        }
        Ok(())
    }

    pub fn phase_page(&mut self, line: &mut Scanner, start: usize) -> Parsed<()> {
        if let Some(slots) = self.slots_for_operand(line, start) {
            self.paging.phase_page = Some(self.page_number(line, slots.device, 1)?);
            self.enter_slot();
        }
        Ok(())
    }
}

fn guard(line: &mut Scanner) -> Option<Guard> {
    let mut ahead = *line;
    let guard = match ahead.word()? {
        "e" | "E" => Guard::Error,
        "w" | "W" => Guard::Warning,
        "n" | "N" => Guard::NextPage,
        _ => return None,
    };
    *line = ahead;
    Some(guard)
}
