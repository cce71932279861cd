//! Finding what each statement of the old program has become in the new.
//!
//! Line numbers play no part, since automatic ones shift. Statements that say the same are matched
//! first, then routines that were moved whole, and then what is left between those by likeness.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::listing::{Listing, Statement};

/// The pairs of equal items that a diff keeps.
pub fn common<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let equal = |operation: DiffOp| match operation {
        DiffOp::Equal { old_index, new_index, len } => {
            (old_index..old_index + len).zip(new_index..)
        }
        _ => (0..0).zip(0..),
    };
    capture_diff_slices(Algorithm::Patience, old, new).into_iter().flat_map(equal).collect()
}

pub struct Matching<'a> {
    pub old: &'a Listing,
    pub new: &'a Listing,
    /// For each old statement, its new self.
    pub forward: Vec<Option<usize>>,
    pub backward: Vec<Option<usize>>,
}

impl<'a> Matching<'a> {
    pub fn new(old: &'a Listing, new: &'a Listing) -> Matching<'a> {
        let (forward, backward) =
            (vec![None; old.statements.len()], vec![None; new.statements.len()]);
        let mut matching = Matching { old, new, forward, backward };
        matching.pair_up(0..old.statements.len(), 0..new.statements.len(), |it| &it.text);
        matching.find_moved_routines();
        for (old, new) in matching.gaps() {
            matching.pair_up(old, new, |it| {
                (it.keyword, it.makes.first().or(it.needs.first()).map(|name| &name.0))
            });
        }
        for (old, new) in matching.gaps() {
            matching.pair_up(old, new, |it| it.keyword);
        }
        matching
    }

    fn pair(&mut self, old: usize, new: usize) {
        (self.forward[old], self.backward[new]) = (Some(new), Some(old));
    }

    fn pair_up<K: Hash + Ord>(
        &mut self,
        old: Range<usize>,
        new: Range<usize>,
        key: fn(&'a Statement) -> K,
    ) {
        let keys = |listing: &'a Listing, range: &Range<usize>| -> Vec<K> {
            listing.statements[range.clone()].iter().map(key).collect()
        };
        for (from, to) in common(&keys(self.old, &old), &keys(self.new, &new)) {
            self.pair(old.start + from, new.start + to);
        }
    }

    /// Only a run that ends in a jump counts. The program would follow anything less to its new
    /// place, and out of the loop that it was in.
    fn find_moved_routines(&mut self) {
        let (old, new) = (&self.old.statements, &self.new.statements);
        for end in (0..old.len()).filter(|end| old[*end].is_dead_end()) {
            let is_pair = |(from, to): &(usize, usize)| {
                self.forward[*from].is_none()
                    && self.backward[*to].is_none()
                    && old[*from].text == new[*to].text
            };
            let run = |to: usize| (0..=end).rev().zip((0..=to).rev()).take_while(is_pair).count();
            let candidates = (0..new.len()).filter(|_| self.forward[end].is_none());
            if let Some((length @ 2.., to)) = candidates.map(|to| (run(to), to)).max() {
                (0..length).for_each(|back| self.pair(end - back, to - back));
            }
        }
    }

    /// Each run of unmatched old statements, with the unmatched new ones that are in its place.
    fn gaps(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let (mut gaps, mut start) = (Vec::new(), 0);
        for run in self.forward.chunk_by(|a, b| a.is_some() == b.is_some()) {
            if run[0].is_none() {
                let first = self.after_survivor(start);
                let length =
                    self.backward[first..].iter().take_while(|from| from.is_none()).count();
                gaps.push((start..start + run.len(), first..first + length));
            }
            start += run.len();
        }
        gaps
    }

    /// The new statement that follows the last survivor before an old one.
    pub fn after_survivor(&self, old: usize) -> usize {
        self.forward[..old].iter().rev().find_map(|to| *to).map_or(0, |to| to + 1)
    }

    /// Whether a new statement is other than it was. A label's number does not count.
    pub fn is_changed(&self, new: usize) -> bool {
        self.backward[new]
            .is_none_or(|old| self.old.statements[old].text != self.new.statements[new].text)
    }

    /// The offset at which a new statement's bytes begin to differ from its old self's.
    pub fn first_difference(&self, new: usize) -> usize {
        let old = self.backward[new].map_or(&[][..], |old| self.old.bytes_of(old));
        let same = old.iter().zip(self.new.bytes_of(new)).take_while(|(old, new)| old == new);
        self.new.statements[new].bytes.start + same.count()
    }

    /// Every statement, old or new, that an edit has touched.
    pub fn touched(&self) -> impl Iterator<Item = &'a Statement> {
        let old = self.old.statements.iter().zip(&self.forward);
        let old = old.filter(|(_, to)| to.is_none_or(|to| self.is_changed(to))).map(|pair| pair.0);
        let new = (0..self.backward.len()).filter(|new| self.is_changed(*new));
        old.chain(new.map(|new| &self.new.statements[new]))
    }
}
