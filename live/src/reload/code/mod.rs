//! What each instruction, label and byte of one build has become in another.

mod copies;
mod data;
mod edits;
pub mod memory;
pub mod places;
pub mod set_up;

use rustc_hash::FxHashMap;
use tsdev_model::{Location, Span};
use tsdev_project::map::{Map, Symbol, SymbolId, SymbolKind, UnitId};

use super::matching::Matching;
use super::renames::Names;
use crate::Version;
use crate::trace::table::Table;
use crate::version::Pieces;

pub struct CodeMatch<'a> {
    pub old: &'a Version,
    pub new: &'a Version,
    pub matching: Matching<'a>,
    /// Where each old byte is now.
    bytes: Table<Option<Location>>,
    /// The same for the addresses at which sections start.
    starts: FxHashMap<Location, Location>,
    /// The same for the addresses after their last bytes.
    ends: FxHashMap<Location, Location>,
    /// The same for the edges of each instance of a structure.
    instances: FxHashMap<Location, Location>,
    /// An instance's fields have been moved one by one.
    has_moved_fields: bool,
    /// The old addresses of data that has changed its size, and is no structure.
    resized: Vec<std::ops::Range<usize>>,
}

/// For each unit, the one that is made from the same file.
fn same_units(old: &Map, new: &Map) -> Vec<Option<UnitId>> {
    let mut is_taken = vec![false; new.units.len()];
    let mut find = |was: &tsdev_project::map::Unit| {
        let is_it = |index: &usize| {
            let unit = &new.units[*index];
            !is_taken[*index]
                && (unit.kind, unit.scope, &unit.path) == (was.kind, was.scope, &was.path)
        };
        let index = (0..new.units.len()).find(is_it)?;
        is_taken[index] = true;
        Some(UnitId(index as u32))
    };
    old.units.iter().map(&mut find).collect()
}

/// Pairs the symbols that are spelt as they were, in the same unit if they can be.
fn same_names(old: &Map, new: &Map, units: &[Option<UnitId>]) -> Names {
    let mut names = Names::new(old.symbols.len(), new.symbols.len());
    let mut next = 0;
    for must_stay in [true, false] {
        for (id, was) in (0..).zip(&old.symbols).filter(|(_, symbol)| symbol.is_public) {
            if names.forward(id).is_some() {
                continue;
            }
            let is_it = |(to, is): &(SymbolId, &Symbol)| {
                names.are_free(id, to.0)
                    && (was.kind == SymbolKind::Line) == (is.kind == SymbolKind::Line)
                    && (!must_stay || units[was.unit.0 as usize] == Some(is.unit))
            };
            // Names mostly keep their order, which saves a search.
            let expected =
                new.symbols.get(next as usize).filter(|is| is.is_public && is.name == was.name);
            let expected = expected.map(|is| (SymbolId(next), is)).filter(is_it);
            if let Some((to, _)) = expected.or_else(|| new.named(&was.name).find(is_it)) {
                names.pair(id, to.0);
                next = to.0 + 1;
            }
        }
    }
    names
}

impl<'a> CodeMatch<'a> {
    pub fn of(old: &'a Version, new: &'a Version) -> CodeMatch<'a> {
        let (old_map, new_map) = (&*old.build.map, &*new.build.map);
        let units = same_units(old_map, new_map);
        let mut run_starts = Vec::new();
        for (was, is) in old_map.units.iter().zip(&units) {
            let runs = is.iter().flat_map(|is| was.runs.iter().zip(&new_map.unit(*is).runs));
            run_starts.extend(runs.filter_map(|(from, to)| {
                let [from, to] = [from.start, to.start].map(Location::from_index);
                old.pieces().index_of(from).zip(new.pieces().index_of(to))
            }));
        }
        let names = same_names(old_map, new_map, &units);
        let mut code = CodeMatch {
            old,
            new,
            matching: Matching::of(
                &old.pieces().sequence,
                &new.pieces().sequence,
                names,
                &run_starts,
            ),
            bytes: Table::default(),
            starts: FxHashMap::default(),
            ends: FxHashMap::default(),
            instances: FxHashMap::default(),
            has_moved_fields: false,
            resized: Vec::new(),
        };
        code.map_instructions();
        code.map_data();
        code
    }

    pub fn pieces(&self) -> (&'a Pieces, &'a Pieces) {
        (self.old.pieces(), self.new.pieces())
    }

    fn map_instructions(&mut self) {
        let (old, new) = self.pieces();
        for (from, to) in self.matching.pairs.iter() {
            let (from, to) = (&old.all[from], &new.all[to]);
            if from.action.is_some() {
                for (from, to) in from.range().zip(to.locations()) {
                    *self.bytes.get_mut(from) = Some(to);
                }
            }
        }
        for (from, to) in self.matching.sections() {
            let end = |pieces: &Pieces, section: std::ops::Range<usize>| {
                let last = section.clone().find(|at| pieces.next(*at).is_none());
                pieces.all[last.unwrap_or(section.end - 1)].end()
            };
            self.starts.insert(old.all[from.start].location, new.all[to.start].location);
            self.ends.insert(end(old, from), end(new, to));
        }
    }

    /// Where the byte at `address` is now.
    pub fn byte(&self, address: Location) -> Option<Location> {
        self.bytes.get(address)
    }

    pub fn symbol(&self, old: SymbolId) -> Option<SymbolId> {
        self.matching.names.forward(old.0).map(SymbolId)
    }

    /// What a pointer that has been moved along to `address` is to be. One that has reached the end
    /// of something is still at its end, whatever now follows.
    pub fn reached(&self, address: Location) -> Option<Location> {
        let edge = self.instances.get(&address).or(self.ends.get(&address)).copied();
        edge.or(self.byte(address)).or_else(|| self.after_survivor(address))
    }

    /// The same for one that points at the start of something.
    pub fn start(&self, address: Location) -> Option<Location> {
        self.starts.get(&address).copied().or(self.byte(address)).or_else(|| self.reached(address))
    }

    /// In data that has shrunk, whatever follows the last byte that is left takes over.
    fn after_survivor(&self, address: Location) -> Option<Location> {
        let pieces = self.old.pieces();
        for earlier in (0..=address.address).rev().map(|earlier| address.with(earlier)) {
            if let Some(survivor) = self.byte(earlier) {
                return Some(survivor.wrapping_add(1));
            }
            let index = pieces.index_of(earlier).filter(|at| pieces.all[*at].action.is_none())?;
            if pieces.all[index].location == earlier && pieces.labels(index).next().is_some() {
                return self.starts.get(&earlier).copied();
            }
        }
        None
    }

    /// Whether anything is at another address, has come or has gone.
    pub fn has_moves(&self) -> bool {
        self.old.layout.bytes().count() != self.new.layout.bytes().count()
            || self.old.layout.bytes().any(|(address, _)| self.byte(address) != Some(address))
    }

    /// Where a new piece was written. For one in a macro, that is where the macro is used.
    pub fn new_span(&self, piece: usize) -> Option<Span> {
        let all = &self.new.pieces().all;
        let placement = all.get(piece).or(all.last())?.placement;
        Some(placement.call.unwrap_or(placement.span))
    }

    /// Where the old piece is in the new sources, or where it would be.
    pub fn span_near(&self, piece: usize) -> Option<Span> {
        let matching = &self.matching;
        if let Some(Some(new)) = matching.pairs.forward.get(piece) {
            return self.new_span(*new);
        }
        let earlier = |at: usize| matching.anchor(at).map(|new| new + 1).or(matching.start_of(at));
        self.new_span((0..=piece).rev().find_map(earlier)?)
    }

    /// Each public name that has been changed, with its new one.
    pub fn renamed(&self) -> Vec<(String, String)> {
        let (old, new) = (&self.old.build.map, &self.new.build.map);
        let pairs = (0..)
            .zip(&old.symbols)
            .filter_map(|(id, was)| Some((was, new.symbol(self.symbol(SymbolId(id))?))));
        // A local label is renamed with the one that owns it.
        let last = |name: &'a str| name.rsplit('.').next();
        let changed = pairs.filter(|(was, is)| was.is_public && was.name != is.name);
        let renamed = changed.filter(|(was, is)| last(&was.name) != last(&is.name));
        renamed.map(|(was, is)| (was.name.clone(), is.name.clone())).collect()
    }
}
