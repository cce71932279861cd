//! Finding what each statement of the old program has become in the new.
//!
//! Line numbers play no part, since automatic ones shift. The surest evidence goes first: whole
//! routines that are unchanged, wherever they now are; statements that say the same under the same
//! label; those that say the same anywhere between; and last, what is left there by likeness.

use std::collections::BTreeMap;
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
    /// `labelled` gives the new number of each old line that has a label.
    pub fn new(old: &'a Listing, new: &'a Listing, labelled: &BTreeMap<u16, u16>) -> Matching<'a> {
        let (forward, backward) =
            (vec![None; old.statements.len()], vec![None; new.statements.len()]);
        let mut matching = Matching { old, new, forward, backward };
        matching.find_whole_routines();
        let starts = |listing: &Listing, lines: Vec<u16>| -> Vec<usize> {
            lines.into_iter().map(|line| listing.first_of(listing.landing(line))).collect()
        };
        let from = starts(old, labelled.keys().copied().collect());
        let to = starts(new, labelled.values().copied().collect());
        let section = |start: usize, all: &[usize], listing: &Listing| {
            let later = all.iter().copied().filter(|other| *other > start);
            start..later.min().unwrap_or(listing.statements.len())
        };
        for (first, second) in from.iter().zip(&to) {
            matching
                .pair_up(section(*first, &from, old), section(*second, &to, new), |it| &it.text);
        }
        for (old, new) in matching.gaps() {
            matching.pair_up(old, new, |it| &it.text);
        }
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
        let old: Vec<usize> = old.filter(|from| self.forward[*from].is_none()).collect();
        let new: Vec<usize> = new.filter(|to| self.backward[*to].is_none()).collect();
        let keys = |listing: &'a Listing, indices: &[usize]| -> Vec<K> {
            indices.iter().map(|index| key(&listing.statements[*index])).collect()
        };
        for (from, to) in common(&keys(self.old, &old), &keys(self.new, &new)) {
            self.pair(old[from], new[to]);
        }
    }

    /// A routine is a run of statements up to one that never goes on. Twins are left for later.
    fn find_whole_routines(&mut self) {
        let routines = |listing: &'a Listing| {
            let (mut found, mut start) = (BTreeMap::<Vec<&str>, Vec<usize>>::new(), 0);
            for routine in listing.statements.split_inclusive(Statement::is_dead_end) {
                found
                    .entry(routine.iter().map(|it| it.text.as_str()).collect())
                    .or_default()
                    .push(start);
                start += routine.len();
            }
            found
        };
        let new = routines(self.new);
        for (text, starts) in routines(self.old).into_iter().filter(|(text, _)| text.len() > 1) {
            if let (&[from], Some(&[to])) = (&starts[..], new.get(&text).map(Vec::as_slice)) {
                (0..text.len()).for_each(|offset| self.pair(from + offset, to + offset));
            }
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

    /// Each old statement that survives, with its new self.
    pub fn survivors(&self) -> impl Iterator<Item = (&'a Statement, &'a Statement)> {
        let pairs = self.old.statements.iter().zip(&self.forward);
        pairs.filter_map(|(from, to)| Some((from, &self.new.statements[(*to)?])))
    }

    /// Every statement, old or new, that an edit has touched.
    pub fn touched(&self) -> impl Iterator<Item = &'a Statement> {
        let old = self.old.statements.iter().zip(&self.forward);
        let old = old.filter(|(_, to)| to.is_none_or(|to| self.is_changed(to))).map(|pair| pair.0);
        let new = (0..self.backward.len()).filter(|new| self.is_changed(*new));
        old.chain(new.map(|new| &self.new.statements[new]))
    }
}
