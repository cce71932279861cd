//! Something for each byte of the pages that the CPU cannot see just now.

use std::sync::Arc;

use tsdev_model::{Location, Page};

/// The least that any machine pages.
pub const CHUNK_SIZE: usize = 0x2000;
pub const CHUNKS: usize = 8;

#[inline(always)]
pub fn chunk_of(address: u16) -> usize {
    usize::from(address) / CHUNK_SIZE
}

/// Clones share each chunk until one of them changes it.
#[derive(Clone)]
pub struct Hidden<T> {
    /// By page and then by chunk, as far as the last that has been put away.
    chunks: Vec<Option<Arc<[T; CHUNK_SIZE]>>>,
    /// What fills the others.
    blank: T,
}

impl<T: Copy + PartialEq> Hidden<T> {
    pub fn new(blank: T) -> Hidden<T> {
        Hidden { chunks: Vec::new(), blank }
    }

    fn chunk(&self, page: Page, chunk: usize) -> Option<&[T; CHUNK_SIZE]> {
        self.chunks.get(page.index() * CHUNKS + chunk)?.as_deref()
    }

    fn slot(&mut self, page: Page, chunk: usize) -> &mut Option<Arc<[T; CHUNK_SIZE]>> {
        let index = page.index() * CHUNKS + chunk;
        self.chunks.resize(self.chunks.len().max(index + 1), None);
        &mut self.chunks[index]
    }

    fn chunk_mut(&mut self, page: Page, chunk: usize) -> &mut [T; CHUNK_SIZE] {
        let blank = self.blank;
        Arc::make_mut(self.slot(page, chunk).get_or_insert_with(|| Arc::new([blank; CHUNK_SIZE])))
    }

    pub fn get(&self, Location { page, address }: Location) -> T {
        let chunk = self.chunk(page, chunk_of(address));
        chunk.map_or(self.blank, |chunk| chunk[usize::from(address) % CHUNK_SIZE])
    }

    pub fn get_mut(&mut self, Location { page, address }: Location) -> &mut T {
        &mut self.chunk_mut(page, chunk_of(address))[usize::from(address) % CHUNK_SIZE]
    }

    /// Most pages are only read while they are in, so what has not changed stays shared.
    pub fn put_away(&mut self, page: Page, chunk: usize, contents: &[T; CHUNK_SIZE]) {
        if self.chunk(page, chunk) != Some(contents) {
            *self.chunk_mut(page, chunk) = *contents;
        }
    }

    pub fn copy_to(&self, page: Page, chunk: usize, place: &mut [T; CHUNK_SIZE]) {
        match self.chunk(page, chunk) {
            Some(contents) => *place = *contents,
            None => place.fill(self.blank),
        }
    }

    /// Puts a chunk of the 64K that is `visible` away as `old`'s, and brings in `new`'s. A page
    /// that is always elsewhere in the 64K too is never put away, and is copied from there.
    pub fn exchange(&mut self, visible: &mut [T; 0x10000], chunk: usize, old: Page, new: Page) {
        let chunks = visible.as_chunks_mut::<CHUNK_SIZE>().0;
        if old.twin().is_none() {
            self.put_away(old, chunk, &chunks[chunk]);
        }
        match new.twin() {
            Some(start) => chunks[chunk] = chunks[chunk_of(start) + chunk % 2],
            None => self.copy_to(new, chunk, &mut chunks[chunk]),
        }
    }

    /// Applies `change` to each value that it would alter.
    pub fn update(&mut self, change: impl Fn(T) -> T) {
        for chunk in self.chunks.iter_mut().flatten() {
            if chunk.iter().any(|value| change(*value) != *value) {
                Arc::make_mut(chunk).iter_mut().for_each(|value| *value = change(*value));
            }
        }
    }

    /// The bytes that it does not share with `other`.
    pub fn size_beside(&self, other: Option<&Hidden<T>>) -> usize {
        let is_own = |(index, chunk): &(usize, &Option<Arc<[T; CHUNK_SIZE]>>)| {
            let theirs = other.and_then(|other| other.chunks.get(*index)?.as_ref());
            chunk.as_ref().is_some_and(|own| theirs.is_none_or(|theirs| !Arc::ptr_eq(own, theirs)))
        };
        self.chunks.iter().enumerate().filter(is_own).count() * size_of::<[T; CHUNK_SIZE]>()
    }
}
