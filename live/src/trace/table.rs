//! Something for each location or statement, in blocks that copies share until one of them writes.

use std::rc::Rc;

use tsdev_model::Location;

const BLOCK_SIZE: usize = 256;

#[derive(Clone)]
pub struct Table<T> {
    /// None where nothing has been written, as is all beyond the last.
    blocks: Vec<Option<Rc<[T; BLOCK_SIZE]>>>,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { blocks: Vec::new() }
    }
}

impl<T: Copy + Default + PartialEq> Table<T> {
    #[inline]
    pub fn get(&self, index: impl Into<usize>) -> T {
        let index = index.into();
        let block = self.blocks.get(index / BLOCK_SIZE).and_then(Option::as_ref);
        block.map_or_else(T::default, |block| block[index % BLOCK_SIZE])
    }

    #[inline]
    pub fn get_mut(&mut self, index: impl Into<usize>) -> &mut T {
        let index = index.into();
        if index / BLOCK_SIZE >= self.blocks.len() {
            self.blocks.resize(index / BLOCK_SIZE + 1, None);
        }
        let blank = || Rc::new([T::default(); BLOCK_SIZE]);
        let block = self.blocks[index / BLOCK_SIZE].get_or_insert_with(blank);
        &mut Rc::make_mut(block)[index % BLOCK_SIZE]
    }

    /// Leaves the block shared if it has the value already.
    #[inline]
    pub fn set(&mut self, index: impl Into<usize>, value: T) {
        let index = index.into();
        if self.get(index) != value {
            *self.get_mut(index) = value;
        }
    }

    /// Each index that has something other than the default, in order.
    pub fn entries(&self) -> impl Iterator<Item = (usize, T)> {
        let starts = (0..).step_by(BLOCK_SIZE).zip(&self.blocks);
        let written = starts.filter_map(|(start, block)| Some((start, block.as_ref()?)));
        let all = written.flat_map(|(start, block)| (start..).zip(block.iter().copied()));
        all.filter(|(_, value)| *value != T::default())
    }

    /// The same, for a table of locations.
    pub fn iter(&self) -> impl Iterator<Item = (Location, T)> {
        self.entries().map(|(index, value)| (Location::from_index(index), value))
    }

    /// The bytes that it does not share with `other`.
    pub fn size_beside(&self, other: Option<&Table<T>>) -> usize {
        let is_own = |(index, block): &(usize, &Option<Rc<[T; BLOCK_SIZE]>>)| {
            let theirs = other.and_then(|other| other.blocks.get(*index)?.as_ref());
            block.as_ref().is_some_and(|own| theirs.is_none_or(|theirs| !Rc::ptr_eq(own, theirs)))
        };
        self.blocks.iter().enumerate().filter(is_own).count() * size_of::<[T; BLOCK_SIZE]>()
            + size_of_val(&self.blocks[..])
    }
}
