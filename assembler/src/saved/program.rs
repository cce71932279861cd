//! `savesna` and `savetap FILE,START`. They need a firmware and a loader, so the caller makes the files.

use std::ops::Range;

use tsdev_model::{Location, Page, Span};

use super::{COUNT_LIMIT, SavedKind};
use crate::files::file_name;
use crate::mnemonic::Saving;
use crate::paging::{Device, SLOT_SIZE, Slots};
use crate::pass::Pass;
use crate::placement::stretches;
use crate::scanner::{Parsed, Scanner};

/// A whole program, as the source had made it by the line that saves it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedProgram {
    pub device: Device,
    pub entry: u16,
    /// The one that `device` gives.
    pub ramtop: Option<u16>,
    /// 0 on the 48K.
    pub page_in_window: u8,
    /// What has been written to RAM, in order of location.
    pub blocks: Vec<(Location, Vec<u8>)>,
}

/// A `savesna FILE[,START]` or `savetap FILE[,START]`, for a build that makes the file itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedName {
    pub name: String,
    pub is_snapshot: bool,
    pub page_in_window: Page,
}

impl Pass<'_, '_> {
    /// Takes the name and the entry from such a line, and says whether it is one.
    pub fn name_program(&mut self, saving: Saving, line: &mut Scanner) -> Parsed<bool> {
        let (name, _) = file_name(line)?;
        if line.eat(b',') {
            if line.clone().rest_of_statement().contains(',') {
                return Ok(false);
            }
            let entry = self.expression(line)?;
            self.output.entry = Some(self.word(entry));
        }
        if self.paging.has_other_device {
            return Ok(false);
        }
        let slots = self.paging.slots.filter(|slots| slots.device == Device::Spectrum128);
        let page_in_window = slots.map_or(self.options.page, |slots| Page::ram(slots.pages[3]));
        let programs = &mut self.output.saved_programs;
        programs.retain(|other| other.name != name);
        if programs.len() < COUNT_LIMIT {
            programs.push(SavedName {
                name,
                is_snapshot: saving == Saving::Snapshot,
                page_in_window,
            });
        }
        Ok(true)
    }

    /// Where the bytes that sjasmplus would have in page `number` are.
    pub(super) fn start_of_page(&self, slots: Slots, number: u8) -> Location {
        let is_at_zero = slots.has_rom && self.is_rom_a_page() && number == slots.pages[0];
        if is_at_zero { Location::home(0) } else { slots.device.start_of(number) }
    }

    /// Whether sjasmplus would take what is below $4000 for page 7.
    fn is_rom_a_page(&self) -> bool {
        matches!(self.output.device, Some((Device::Spectrum128, _)))
            && self.options.page == Page::HOME
    }

    /// Reads any `,START`, and makes the file at `index` the program.
    pub(super) fn save_program(
        &mut self,
        index: usize,
        kind: fn(SavedProgram) -> SavedKind,
        line: &mut Scanner,
        head: Span,
    ) -> Parsed<()> {
        let entry = self.further_expression(line)?.map(|value| self.word(value));
        self.output.entry = entry.or(self.output.entry);
        let slots = self.paging.slots.unwrap_or(Slots::new(Device::Spectrum48));
        let blocks = self.written_blocks(slots);
        let size = blocks.iter().map(|(_, bytes)| bytes.len()).sum();
        if !self.spend(self.output.placements.len(), head) || !self.allows_writing(size, head) {
            return Ok(());
        }
        let Slots { device, ramtop, pages: [.., window], .. } = slots;
        let page_in_window = if device == Device::Spectrum128 { window } else { 0 };
        let program =
            SavedProgram { device, entry: entry.unwrap_or(0), ramtop, page_in_window, blocks };
        self.output.saved.replace(index, kind(program), 0, Vec::new());
        self.output.saved.without_entry.extend(entry.is_none().then_some(index));
        Ok(())
    }

    fn written_blocks(&self, slots: Slots) -> Vec<(Location, Vec<u8>)> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for range in stretches(&self.output.placements) {
            match ranges.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        let is_128 = slots.device == Device::Spectrum128;
        let mut blocks = Vec::new();
        for range in ranges {
            let ram_start = SLOT_SIZE.clamp(range.start, range.end);
            let (in_rom, in_ram) = (range.start..ram_start, ram_start..range.end);
            if !in_rom.is_empty() && is_128 && self.is_rom_a_page() {
                let location = slots.device.start_of(slots.pages[0]) + in_rom.start as u16;
                blocks.push((location, self.output.memory.get(in_rom).to_vec()));
            }
            let location = Location::from_index(in_ram.start);
            if !in_ram.is_empty() && (is_128 || location.page == Page::HOME) {
                blocks.push((location, self.output.memory.get(in_ram).to_vec()));
            }
        }
        blocks.sort_by_key(|(location, _)| *location);
        blocks
    }

    /// Gives the address after `end` to the programs that were saved with none.
    pub(super) fn give_entries(&mut self) {
        let mut indices = std::mem::take(&mut self.output.saved.without_entry);
        indices.sort_unstable();
        for index in indices.into_iter().rev() {
            let list = &mut self.output.saved.list;
            match (self.output.entry, &mut list[index].kind) {
                (Some(entry), SavedKind::Snapshot(program) | SavedKind::LoadingTape(program)) => {
                    program.entry = entry;
                }
                _ => {
                    let span = list.remove(index).span;
                    let text = "this is not saved, since neither it nor `end` says where to start";
                    self.note(span, text.to_owned());
                }
            }
        }
    }
}
