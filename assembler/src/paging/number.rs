//! The page that a symbol is in, and the number that `$$` gives for it.

use tsdev_model::{Page, Span};

use super::slots::{Device, slot_of};
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner};
use crate::syntax::SJASMPLUS;

/// The TS2068's numbers for its banks.
const DOCK_BANK: i64 = 0;
const EXROM_BANK: i64 = 254;
const HOME_BANK: i64 = 255;
/// sjasmplus's page for a value that is no address.
const OUT_OF_BOUNDS: i64 = 0x7F80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SymbolPage {
    pub page: Page,
    /// What `$$` gives, where the page and the symbol's value do not tell.
    number: Option<i16>,
}

impl From<Page> for SymbolPage {
    fn from(page: Page) -> SymbolPage {
        SymbolPage { page, number: None }
    }
}

/// `page`, if it covers `address`. The label after a full page is still in it.
fn covering(page: Page, address: i64) -> Page {
    page.at(address.clamp(0, 0xFFFF) as u16).page
}

fn usual_number(device: Device, page: Page, address: i64) -> i64 {
    u16::try_from(address)
        .map_or(OUT_OF_BOUNDS, |address| device.number_of(page.at(address)).into())
}

impl Pass<'_, '_> {
    /// That of a label which is given `address` here.
    #[inline]
    pub fn page_at(&self, address: Option<i64>) -> SymbolPage {
        match address {
            Some(address) if !self.paging.is_flat => self.mapped_page(address),
            _ => SymbolPage::default(),
        }
    }

    fn mapped_page(&self, address: i64) -> SymbolPage {
        let page = covering(self.paging.running_page(), address);
        SymbolPage { page, number: self.unusual_number(page, address) }
    }

    /// The number of the page that is at `address` now, unless `page` implies it.
    fn unusual_number(&self, page: Page, address: i64) -> Option<i16> {
        let slots = self.paging.slots.as_ref()?;
        let mapped = u16::try_from(address).ok().map(|at| slots.pages[slot_of(at.into())]);
        let number = self.paging.phase_page.or(mapped)?;
        (i64::from(number) != usual_number(slots.device, page, address)).then_some(number.into())
    }

    /// That of a constant whose expression has just been read.
    #[inline]
    pub fn derived_page(&self, value: Option<i64>) -> SymbolPage {
        let Some(address) = value else { return SymbolPage::default() };
        let page = self.reading.base().map_or(Page::HOME, |base| covering(base.page, address));
        // To sjasmplus, `$$` of a constant is whatever page was at that address.
        let number =
            if self.syntax == SJASMPLUS { self.unusual_number(page, address) } else { None };
        SymbolPage { page, number }
    }

    /// Reads the page of `equ VALUE,PAGE`, which may be any number.
    pub fn given_page(&mut self, line: &mut Scanner) -> Parsed<Option<SymbolPage>> {
        let device = self.paging.slots.as_ref().map(|slots| slots.device);
        if self.syntax != SJASMPLUS && device.is_none() || !line.eat(b',') {
            return Ok(None);
        }
        let value = self.expression(line)?;
        let number = self.within(value, (i16::MIN.into(), i16::MAX.into()), "a page's number");
        let is_ram = device == Some(Device::Spectrum128) && (0..8).contains(&number);
        let page = if is_ram { Page::ram(number as u8) } else { Page::HOME };
        Ok(Some(SymbolPage { page, number: Some(number as i16) }))
    }

    /// The TS2068's number for `page`, if the program has banks.
    fn bank_number(&self, page: Page) -> Option<i64> {
        let others = self.options.external_pages.values().next().into_iter();
        let has_banks = others.chain([&self.options.page]).any(|it| it.ram_number().is_none());
        match page {
            Page::DOCK => Some(DOCK_BANK),
            Page::EXROM => Some(EXROM_BANK),
            _ => has_banks.then_some(HOME_BANK),
        }
    }

    /// What `$$` gives for a symbol.
    pub fn symbol_page_number(&self, symbol: SymbolPage, value: i64) -> i64 {
        let usual = || Some(usual_number(self.paging.slots?.device, symbol.page, value));
        self.bank_number(symbol.page).or(symbol.number.map(i64::from)).or_else(usual).unwrap_or(0)
    }

    /// What `$$` gives alone or, if `is_loaded`, `$$$$`. With no pages, the one at `span` is an error.
    pub fn present_page_number(&mut self, is_loaded: bool, span: Span) -> i64 {
        if self.bank_number(self.paging.whole).is_none() {
            self.slots_for(span);
        }
        let named = self.paging.phase_page.filter(|_| !is_loaded);
        named.map_or(self.loaded_page_number(), i64::from)
    }

    /// That of the page which the next byte goes in.
    pub fn loaded_page_number(&self) -> i64 {
        let slot = slot_of(self.loaded_address());
        let mapped = self.paging.slots.as_ref().map(|slots| slots.pages[slot].into());
        self.bank_number(self.paging.whole).or(mapped).unwrap_or(0)
    }
}
