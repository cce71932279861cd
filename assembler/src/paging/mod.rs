//! Paged memory: which page is at each address, and where bytes go when that is not the usual one.
//!
//! The directives are sjasmplus's. Unlike it, we keep one memory for all devices, and a source
//! that never pages keeps its bytes below $4000 at their own addresses.

mod directive;
mod number;
mod slots;

use std::ops::Range;

use tsdev_model::{Diagnostic, Location, Page, Span, Warning};

pub use number::SymbolPage;
pub use slots::{Device, SLOT_SIZE, Slots};
use slots::{Guard, SLOT_COUNT, slot_of};

use crate::pass::{MEMORY_SIZE, Pass};
use crate::{Content, Options, Placement};

/// The most that one statement can put in pages.
pub const PAGED_SIZE: usize = 8 * SLOT_SIZE;

/// What holds from the start of a source that names a device and pages, and so needs another pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PagedSource {
    /// A lone `device` also covers the lines before it.
    only_device: Option<Device>,
}

pub struct Paging {
    /// Whether every address is in [`Page::HOME`], which is all that most sources need to know.
    pub is_flat: bool,
    /// Those of the device in force.
    pub slots: Option<Slots>,
    /// Those of the other device, in case the source goes back to it.
    set_aside: Option<Slots>,
    /// The page at every address where there are no slots.
    whole: Page,
    /// Whether the last `device` is one whose pages we do not have.
    pub has_other_device: bool,
    device_count: usize,
    /// The page that `disp` has named.
    phase_page: Option<u8>,
    /// The slot of the last byte or `org`, whose guard the next byte must pass.
    last_slot: usize,
    first_use: Option<Span>,
    /// The bytes emitted and not yet placed, while memory is not flat.
    pending: Vec<u8>,
}

impl Paging {
    pub fn new(options: &Options, known: Option<PagedSource>) -> Paging {
        let mut paging = Paging {
            is_flat: true,
            slots: None,
            set_aside: None,
            whole: Page::HOME,
            has_other_device: false,
            device_count: 0,
            phase_page: None,
            last_slot: slot_of(options.origin.into()),
            first_use: None,
            pending: Vec::new(),
        };
        match options.page.ram_number() {
            None => paging.whole = options.page,
            Some(0) if !options.has_pages => {}
            Some(number) => {
                paging.slots.insert(Slots::new(Device::Spectrum128)).map(SLOT_COUNT - 1, number)
            }
        }
        if let Some(PagedSource { only_device: Some(device) }) = known {
            paging.select(Some(device), options, true);
        }
        paging.refresh();
        paging
    }

    /// Changes to the slots of `device`, unless the options have chosen a page.
    fn select(&mut self, device: Option<Device>, options: &Options, is_paged: bool) {
        if options.page == Page::HOME && self.slots.map(|slots| slots.device) != device {
            let earlier = self.set_aside.take_if(|slots| Some(slots.device) == device);
            self.set_aside = self.slots.or(self.set_aside);
            self.slots = earlier.or(device.map(Slots::new));
        }
        if let Some(slots) = &mut self.slots {
            slots.has_rom &= !(is_paged && device == Some(Device::Spectrum128));
        }
    }

    fn refresh(&mut self) {
        self.is_flat = self.whole == Page::HOME
            && self.phase_page.is_none()
            && self.slots.is_none_or(|slots| slots.is_flat());
    }

    #[cold]
    pub fn hold(&mut self, bytes: &[u8]) {
        self.pending.extend(bytes);
    }

    pub fn end_phase(&mut self) {
        self.phase_page = None;
        self.refresh();
    }

    /// Where a byte that is assembled at `address` is loaded.
    pub fn location(&self, address: u16) -> Location {
        self.slots.as_ref().map_or(self.whole.at(address), |slots| slots.location(address))
    }

    /// The page that is paged in while code runs here.
    pub fn running_page(&self) -> Page {
        match &self.slots {
            Some(Slots { device: Device::Spectrum128, pages: [.., window], .. }) => {
                Page::ram(self.phase_page.unwrap_or(*window))
            }
            _ => self.whole,
        }
    }
}

impl Pass<'_, '_> {
    /// What has been assembled at `address`, in the page that is there now.
    pub fn byte_at(&self, address: u16) -> u8 {
        let location = self.paging.location(address);
        self.output.memory.page(location.page)[usize::from(location.address)]
    }

    /// The same for many. There are none if they pass the end of memory.
    pub fn bytes_at(&self, addresses: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut address = addresses.start;
        while address < addresses.end && addresses.end <= MEMORY_SIZE {
            let length = (addresses.end - address).min(SLOT_SIZE - address % SLOT_SIZE);
            let range = self.paging.location(address as u16).range(length);
            bytes.extend(self.output.memory.get(range));
            address += length;
        }
        bytes
    }

    /// Writes and places the last `length` bytes emitted, in as many parts as their slots need.
    #[cold]
    pub fn place_in_pages(&mut self, length: usize, span: Span, content: Content) {
        let mut pending = std::mem::take(&mut self.paging.pending);
        let bytes = &pending[pending.len() - length..];
        self.address = self.address.saturating_sub(length);
        // A page may hold bytes that were assembled at any address.
        self.output.writes.highest = MEMORY_SIZE;
        let mut offset = 0;
        while offset < length && self.address <= MEMORY_SIZE {
            self.pass_guard(span);
            if self.address == MEMORY_SIZE {
                self.report_end_of_memory(span);
                break;
            }
            let part = self.part_in_page(length - offset, span, content);
            let room = &mut self.output.memory.page_mut(part.page)[part.address.into()..part.end()];
            if room.iter().any(|byte| *byte != 0) {
                self.output.writes.over_data.push(self.output.placements.len());
            }
            room.copy_from_slice(&bytes[offset..][..part.length]);
            self.address += part.length;
            self.paging.last_slot = slot_of(self.address - 1);
            if part.length == length {
                self.add_placement(part, offset);
            } else {
                let content = content.in_part();
                self.add_placement(Placement { content, target: None, ..part }, offset);
            }
            offset += part.length;
            self.turn_page();
        }
        self.address += length - offset;
        pending.clear();
        self.paging.pending = pending;
    }

    /// As many of the next `length` bytes as are loaded end to end, with no guard between them.
    fn part_in_page(&self, length: usize, span: Span, content: Content) -> Placement {
        let start = self.paging.location(self.address as u16);
        let goes_on = |boundary: usize| {
            self.paging.slots.is_none_or(|slots| slots.guards[slot_of(boundary - 1)].is_none())
                && self.paging.location(boundary as u16).index()
                    == start.index() + boundary - self.address
        };
        let mut boundaries = (slot_of(self.address) + 1..SLOT_COUNT).map(|slot| slot * SLOT_SIZE);
        let end = boundaries.find(|boundary| !goes_on(*boundary)).unwrap_or(MEMORY_SIZE);
        Placement {
            page: start.page,
            address: start.address,
            runs_at: self.here() as u16,
            runs_with: self.paging.running_page(),
            length: length.min(end - self.address),
            span,
            call: self.call.as_ref().map(|call| call.outermost),
            target: self.target,
            content,
        }
    }

    /// Complains if the next byte leaves a slot that `mmu` has guarded.
    fn pass_guard(&mut self, span: Span) {
        let slot = self.paging.last_slot;
        let Some(slots) = self.paging.slots.filter(|_| self.address / SLOT_SIZE != slot) else {
            return;
        };
        let message = format!("this goes past the end of slot {slot}");
        let complaint = match slots.guards[slot] {
            // The end of memory has an error of its own.
            _ if self.address == MEMORY_SIZE => return,
            None => return,
            Some(Guard::Error) => Diagnostic::error(message),
            Some(Guard::Warning) => Diagnostic::warning(Warning::SourceWarning, message),
            Some(Guard::NextPage) => Diagnostic::error(format!("{message}, in the last page")),
        };
        self.report(complaint.at(span).hint("an `mmu` has asked for this check"));
    }

    /// At the end of a slot that wraps, goes back to its start with the next page.
    fn turn_page(&mut self) {
        let slot = self.paging.last_slot;
        if let Some(slots) = &mut self.paging.slots
            && slots.guards[slot] == Some(Guard::NextPage)
            && self.address == (slot + 1) * SLOT_SIZE
            && slots.pages[slot] + 1 < slots.device.page_count()
        {
            slots.pages[slot] += 1;
            self.end_measures_from(0);
            self.address -= SLOT_SIZE;
            if let Some((distance, _)) = &mut self.phase {
                *distance += SLOT_SIZE as i64;
            }
        }
    }

    /// After an `org` or a change of page, the next byte has left no slot.
    pub fn enter_slot(&mut self) {
        self.paging.last_slot = slot_of(self.address);
        self.paging.refresh();
    }

    /// Hands what this pass has learnt to the next.
    pub fn end_paging(&mut self, source: Span) {
        let Paging { first_use, device_count, .. } = self.paging;
        let only_device = self.output.device.map(|it| it.0).filter(|_| device_count == 1);
        let known =
            (first_use.is_some() && device_count > 0).then_some(PagedSource { only_device });
        self.symbols.set_paged_source(known, first_use.unwrap_or(source));
    }
}
