//! The bytes that a pass has made, by location.

use std::ops::Range;

use tsdev_model::{Location, Page};

use crate::pass::MEMORY_SIZE;

static BLANK: [u8; MEMORY_SIZE] = [0; MEMORY_SIZE];

/// Each page has room for all 64K addresses, from when it is first written.
#[derive(Default)]
pub struct Memory {
    pages: [Vec<u8>; Page::COUNT],
}

impl Memory {
    pub fn new() -> Memory {
        let mut memory = Memory::default();
        memory.page_mut(Page::HOME);
        memory
    }

    #[inline(always)]
    pub fn home_mut(&mut self) -> &mut [u8] {
        &mut self.pages[Page::HOME.index()]
    }

    pub fn page_mut(&mut self, page: Page) -> &mut [u8] {
        let bytes = &mut self.pages[page.index()];
        if bytes.is_empty() {
            *bytes = vec![0; MEMORY_SIZE];
        }
        bytes
    }

    pub fn page(&self, page: Page) -> &[u8] {
        let bytes = &self.pages[page.index()];
        if bytes.is_empty() { &BLANK } else { bytes }
    }

    /// `range` is of location indices, in one page.
    pub fn get(&self, range: Range<usize>) -> &[u8] {
        let start = Location::from_index(range.start);
        &self.page(start.page)[start.address.into()..][..range.len()]
    }
}
