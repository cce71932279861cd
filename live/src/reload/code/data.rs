//! Where each byte of assembled data has gone: by its label, its place under that, and its field.

use std::ops::Range;

use tsdev_model::Location;
use tsdev_project::map::{Content, Instance, Map, SymbolId, SymbolKind};

use super::CodeMatch;
use crate::reload::matching::Pairs;
use crate::trace::code::tag::{Anchor, Part};
use crate::version::Pieces;

/// What a byte says. One that is some of an address says which label it is from.
#[derive(PartialEq)]
enum Meaning {
    Plain(Option<u8>),
    Address(Option<SymbolId>, Part, u16),
}

/// The data that starts at piece `start`, up to an instruction, a gap or another section.
fn run_from(
    pieces: &Pieces,
    start: usize,
    is_section_start: impl Fn(usize) -> bool,
) -> Range<usize> {
    let is_data = |at: &usize| pieces.all[*at].action.is_none();
    let next =
        |at: &usize| pieces.next(*at).filter(|next| is_data(next) && !is_section_start(*next));
    start..start + std::iter::successors(Some(start).filter(is_data), next).count()
}

fn addresses(pieces: &Pieces, run: &Range<usize>) -> Range<usize> {
    match &pieces.all[run.clone()] {
        [] => 0..0,
        all => all[0].range().start..all[all.len() - 1].range().end,
    }
}

/// Each field's name within its structure, and its offsets. Of several at one offset, the innermost.
fn fields(map: &Map, structure: SymbolId) -> Vec<(&str, Range<usize>)> {
    let symbol = map.symbol(structure);
    let prefix = format!("{}.", symbol.name);
    let own = map.symbols_of(symbol.unit).filter(|(_, field)| field.kind == SymbolKind::Field);
    let mut starts: Vec<(&str, usize)> = own
        .filter_map(|(_, field)| Some((field.name.strip_prefix(&prefix)?, field.value? as usize)))
        .collect();
    starts.sort_by_key(|(name, offset)| (*offset, name.matches('.').count()));
    let ends = starts.iter().skip(1).map(|(_, offset)| *offset).chain([size(map, structure)]);
    let all = starts.iter().zip(ends).map(|((name, start), end)| (*name, *start..end));
    all.filter(|(_, offsets)| !offsets.is_empty()).collect()
}

fn size(map: &Map, structure: SymbolId) -> usize {
    map.symbol(structure).value.unwrap_or(0) as usize
}

fn extent(map: &Map, instance: &Instance) -> Range<usize> {
    instance.location.range(usize::from(instance.count) * size(map, instance.structure))
}

/// For each offset in an old structure, the one in the new.
type Offsets = Vec<Option<usize>>;

/// Each of `fields` that is not `paired`, with its size and how often it is used.
fn unpaired(
    (map, structure): (&Map, SymbolId),
    fields: &[(&str, Range<usize>)],
    paired: &[Option<usize>],
) -> Vec<(usize, [usize; 2])> {
    let symbol = map.symbol(structure);
    let likeness = |(name, offsets): &(&str, Range<usize>)| {
        let whole = format!("{}.{name}", symbol.name);
        let field = map.symbols_of(symbol.unit).find(|(_, field)| field.name == whole);
        [offsets.len(), field.map_or(0, |(id, _)| map.uses(id).len())]
    };
    (0..fields.len())
        .filter(|at| paired[*at].is_none())
        .map(|at| (at, likeness(&fields[at])))
        .collect()
}

fn moved_offsets(old: (&Map, SymbolId), new: (&Map, SymbolId)) -> Offsets {
    let (was, is) = (fields(old.0, old.1), fields(new.0, new.1));
    let mut pairs = Pairs::new(was.len(), is.len());
    for (from, (name, _)) in was.iter().enumerate() {
        if let Some(to) = is.iter().position(|(other, _)| other == name) {
            pairs.pair(from, to);
        }
    }
    // Where as many fields have come as have gone, they have been renamed.
    for (from, to) in pairs.gaps(|_| false).into_iter().filter(|(from, to)| from.len() == to.len())
    {
        from.zip(to).for_each(|(from, to)| pairs.pair(from, to));
    }
    // One that has moved as well is known by its size and its uses.
    let come = unpaired(new, &is, &pairs.backward);
    for (from, likeness) in unpaired(old, &was, &pairs.forward) {
        let is_like =
            |(to, other): &&(usize, _)| pairs.backward[*to].is_none() && *other == likeness;
        if let Some((to, _)) = come.iter().find(is_like) {
            pairs.pair(from, *to);
        }
    }
    let mut offsets = vec![None; size(old.0, old.1)];
    let unnamed =
        |fields: &[(&str, Range<usize>)]| 0..fields.first().map_or(0, |(_, first)| first.start);
    let named = pairs.iter().map(|(from, to)| (was[from].1.clone(), is[to].1.clone()));
    for (from, to) in
        named.chain([(unnamed(&was), unnamed(&is))]).flat_map(|(from, to)| from.zip(to))
    {
        offsets[from] = Some(to);
    }
    offsets
}

impl CodeMatch<'_> {
    pub(super) fn map_data(&mut self) {
        let (old, new) = self.pieces();
        let mut is_new_start = vec![false; new.all.len()];
        for (_, start) in &self.matching.starts {
            is_new_start[*start] = true;
        }
        let mut at = 0;
        while at < old.all.len() {
            let from = run_from(old, at, |at| self.matching.start_of(at).is_some());
            if from.is_empty() {
                at += 1;
                continue;
            }
            let after_instruction =
                at.checked_sub(1).and_then(|last| new.next(self.matching.anchor(last)?));
            let choices = [
                self.matching.start_of(at),
                after_instruction.filter(|next| !is_new_start[*next]),
                self.matching.pairs.forward[at],
            ];
            let runs = choices
                .into_iter()
                .flatten()
                .map(|start| run_from(new, start, |at| is_new_start[at]));
            at = from.end;
            if let Some(to) = runs.into_iter().find(|run| !run.is_empty()) {
                self.map_run(from, to);
            }
        }
        self.map_instances();
    }

    fn map_run(&mut self, mut from: Range<usize>, mut to: Range<usize>) {
        let ((old, new), names) = (self.pieces(), &self.matching.names);
        // A label that has gone or come is on another variable.
        let is_gone = |at: &usize| {
            old.labels(*at).next_back().is_some_and(|it| names.forward(it.0).is_none())
        };
        let has_come = |at: &usize| {
            new.labels(*at).next_back().is_some_and(|it| names.backward(it.0).is_none())
        };
        if is_gone(&from.start) && has_come(&to.start) {
            return;
        }
        let cuts = (from.clone().skip(1).find(is_gone), to.clone().skip(1).find(has_come));
        if addresses(old, &from).len() != addresses(new, &to).len()
            || (cuts.0.is_some() && cuts.1.is_some())
        {
            from.end = cuts.0.unwrap_or(from.end);
            to.end = cuts.1.unwrap_or(to.end);
        }
        let (was, is) = (addresses(old, &from), addresses(new, &to));
        self.ends.insert(Location::from_index(was.end), Location::from_index(is.end));
        if was.len() == is.len() {
            return self.map_bytes(was, is);
        }
        let mut statements = Pairs::new(from.len(), to.len());
        if from.len() != to.len() {
            let (old_keys, new_keys) =
                (&self.matching.old_keys[from.clone()], &self.matching.new_keys[to.clone()]);
            statements.diff(
                (0..from.len(), 0..to.len()),
                |at| Some(old_keys[at]),
                |at| Some(new_keys[at]),
            );
        }
        let singles = statements.iter().map(|(from, to)| (from..from + 1, to..to + 1));
        for (old_part, new_part) in singles.chain(statements.gaps(|_| false)) {
            let old_part = from.start + old_part.start..from.start + old_part.end;
            let new_part = to.start + new_part.start..to.start + new_part.end;
            if old_part.len() == new_part.len()
                || old.all[old_part.start].placement.content == Content::Structure
            {
                for (from, to) in old_part.zip(new_part) {
                    self.map_bytes(old.all[from].range(), new.all[to].range());
                }
            } else {
                self.map_bytes(addresses(old, &old_part), addresses(new, &new_part));
            }
        }
    }

    /// Whether two bytes say the same, though an address in them may have moved.
    pub(super) fn means_the_same(&self, old: Location, new: Location) -> bool {
        let meaning = |version: &crate::Version, address: Location, is_old: bool| {
            let Some(tag) = version.layout.cell(address).tag else {
                return Meaning::Plain(version.layout.byte(address));
            };
            let (Anchor::Label(id) | Anchor::Constant(id)) = tag.anchor else {
                return Meaning::Address(None, tag.part, tag.target.wrapping_sub(address.address));
            };
            let id = SymbolId(id.into());
            let base = version.build.map.symbol(id).value.unwrap_or(0) as u16;
            Meaning::Address(
                if is_old { self.symbol(id) } else { Some(id) },
                tag.part,
                tag.target.wrapping_sub(base),
            )
        };
        meaning(self.old, old, true) == meaning(self.new, new, false)
    }

    /// If the sizes differ, whatever the two end with alike stays at the end.
    fn map_bytes(&mut self, old: Range<usize>, new: Range<usize>) {
        let (shorter, mut tail) = (old.len().min(new.len()), 0);
        if old.len() != new.len() {
            let is_same = |(from, to): &(usize, usize)| {
                self.means_the_same(Location::from_index(*from), Location::from_index(*to))
            };
            let head = old.clone().zip(new.clone()).take_while(is_same).count();
            tail = old
                .clone()
                .rev()
                .zip(new.clone().rev())
                .take(shorter - head)
                .take_while(is_same)
                .count();
            self.resized.push(old.clone());
        }
        let from_start = old.clone().zip(new.clone()).take(shorter - tail);
        for (from, to) in from_start.chain(old.rev().zip(new.rev()).take(tail)) {
            *self.bytes.get_mut(from) = Some(Location::from_index(to));
        }
    }

    fn map_instances(&mut self) {
        let (old, new) = (&*self.old.build.map, &*self.new.build.map);
        let mut known: Option<((SymbolId, SymbolId), Offsets)> = None;
        for was in &old.instances {
            let from = extent(old, was);
            let Some(somewhere) = from.clone().find_map(|address| self.bytes.get(address)) else {
                continue;
            };
            let before =
                &new.instances[..new.instances.partition_point(|it| it.location <= somewhere)];
            let Some(is) = before.last().filter(|is| extent(new, is).contains(&somewhere.into()))
            else {
                continue;
            };
            let structures = (was.structure, is.structure);
            known.take_if(|(known, _)| *known != structures);
            let (_, offsets) = known.get_or_insert_with(|| {
                (structures, moved_offsets((old, was.structure), (new, is.structure)))
            });
            let (to, new_size) = (extent(new, is), size(new, is.structure));
            let is_same = offsets.iter().enumerate().all(|(from, to)| *to == Some(from));
            self.has_moved_fields |= !is_same || offsets.len() != new_size;
            self.resized.retain(|range| !(from.start < range.end && range.start < from.end));
            for (index, address) in from.clone().enumerate() {
                let element = to.start + index / offsets.len() * new_size;
                let moved = offsets[index % offsets.len()].map(|offset| element + offset);
                *self.bytes.get_mut(address) =
                    moved.filter(|moved| to.contains(moved)).map(Location::from_index);
                if index % offsets.len() == 0 {
                    self.instances.insert(
                        Location::from_index(address),
                        Location::from_index(element.min(to.end)),
                    );
                }
            }
            self.instances.insert(Location::from_index(from.end), Location::from_index(to.end));
        }
    }

    /// The other byte of the word that the old byte at `address` is half of.
    pub(super) fn other_half(&self, address: Location) -> Option<Location> {
        let (map, pieces) = (&*self.old.build.map, self.old.pieces());
        let piece = &pieces.all[pieces.index_of(address)?];
        let word_start = match piece.placement.content {
            Content::Values { size: 2 } => {
                address.wrapping_sub((address - piece.placement.location()) % 2)
            }
            Content::Instruction => {
                let start = piece.end().wrapping_sub(2);
                Some(start).filter(|start| {
                    address >= *start && piece.action.is_some_and(crate::version::flow::has_word)
                })?
            }
            Content::Structure => {
                let before =
                    &map.instances[..map.instances.partition_point(|it| it.location <= address)];
                let instance = before.last()?;
                let offset = usize::from(address - instance.location);
                let is_it =
                    |(_, field): &(&str, Range<usize>)| field.len() == 2 && field.contains(&offset);
                instance.location
                    + fields(map, instance.structure).into_iter().find(is_it)?.1.start as u16
            }
            _ => return None,
        };
        Some(if address == word_start { address.wrapping_add(1) } else { word_start })
    }
}
