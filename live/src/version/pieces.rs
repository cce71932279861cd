//! A build's instructions and data, cut at every label.

use std::ops::Range;

use tsdev_model::{Location, Page};
use tsdev_project::map::{Base, Content, Field, Map, Part, Placement, SymbolId, SymbolKind};

use super::{Item, Layout, Sequence, hash};
use crate::trace::code::operation::{Action, Condition, Operand};

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub location: Location,
    pub length: usize,
    /// The statement that it is some or all of.
    pub placement: Placement,
    /// None for data.
    pub action: Option<Action>,
    /// The page of the label that it names, or else its own.
    target_page: Page,
}

impl Piece {
    pub fn range(&self) -> Range<usize> {
        self.location.range(self.length)
    }

    pub fn locations(&self) -> impl DoubleEndedIterator<Item = Location> + use<> {
        self.range().map(Location::from_index)
    }

    /// The location after its last byte.
    pub fn end(&self) -> Location {
        Location::from_index(self.range().end)
    }
}

pub struct Pieces {
    /// In order of location.
    pub all: Vec<Piece>,
    /// Its names are the map's symbols.
    pub sequence: Sequence,
}

/// Each label that is on some of the build's bytes, by where those are loaded.
fn labels(map: &Map) -> Vec<(Location, u32)> {
    use SymbolKind::*;
    let phased: Vec<&Placement> =
        map.placements.iter().filter(|at| at.runs_at != at.address).collect();
    let mut labels = Vec::new();
    for (id, symbol) in (0..).zip(&map.symbols) {
        let unit = map.unit(symbol.unit);
        let is_label = matches!(symbol.kind, Code | Data | Sprite | Font | Packed);
        let Some(value) = symbol.location().filter(|_| is_label) else {
            continue;
        };
        let is_own = |at: Location| unit.runs.iter().any(|run| run.contains(&at.index()));
        let elsewhere = || phased.iter().find(|at| at.runs_in() == value && is_own(at.location()));
        if is_own(value.canonical()) {
            labels.push((value.canonical(), id));
        } else if let Some(placement) = elsewhere() {
            labels.push((placement.location(), id));
        }
    }
    labels.sort();
    labels
}

/// An instruction without its numbers.
fn opcode(action: Action) -> Action {
    let plain = |operand: Operand| match operand {
        Operand::Indirect { pair, .. } => Operand::Indirect { pair, displacement: 0 },
        other => other,
    };
    match action {
        Action::Jump(condition, _) => Action::Jump(condition, 0),
        Action::Call(condition, _) => Action::Call(condition, 0),
        Action::Load { to, from, size } => Action::Load { to: plain(to), from: plain(from), size },
        other => other,
    }
}

impl Pieces {
    pub fn of(map: &Map, layout: &Layout) -> Pieces {
        let labels = labels(map);
        let count = map.placements.len();
        let mut pieces =
            Pieces { all: Vec::with_capacity(count), sequence: Sequence::with_capacity(count) };
        pieces.sequence.is_own = vec![false; map.symbols.len()];
        let (mut labels, mut fields) = (&labels[..], &map.fields[..]);
        // Kept from piece to piece, since a large game has thousands.
        let (mut own, mut uses) = (Vec::new(), Vec::new());
        for (index, placement) in map.placements.iter().enumerate() {
            let Range { mut start, end } = placement.location().range(placement.length);
            while start < end {
                let passed = labels.iter().take_while(|(at, _)| usize::from(*at) <= start).count();
                let here = labels[..passed].iter().filter(|(at, _)| usize::from(*at) == start);
                own.clear();
                own.extend(here.map(|(_, id)| *id));
                labels = &labels[passed..];
                let next_label = labels.first().filter(|_| !placement.is_instruction());
                let stop = next_label.map_or(end, |(at, _)| end.min((*at).into()));
                let count = fields.iter().take_while(|it| it.location.index() < stop).count();
                let named = fields[..count].first().map(|field| map.page_of(field));
                let piece = Piece::new(start..stop, placement, named, layout);
                let is_last =
                    map.placements.get(index + 1).is_none_or(|next| end != next.range().start);
                pieces.push(piece, &own, &mut uses, &fields[..count], is_last, (map, layout));
                fields = &fields[count..];
                start = stop;
            }
        }
        pieces
    }

    fn push(
        &mut self,
        piece: Piece,
        labels: &[u32],
        uses: &mut Vec<u32>,
        fields: &[Field],
        is_last: bool,
        (map, layout): (&Map, &Layout),
    ) {
        let bytes = layout.slice(piece.range());
        uses.clear();
        // The bytes that hold addresses are left out.
        let (mut form, mut hashed) = (0, 0);
        for field in fields.iter().filter(|field| field.location >= piece.location) {
            let from = match field.base {
                Base::Symbol(id) => {
                    uses.push(id.0);
                    map.symbol(id).value.unwrap_or(0) as u16
                }
                Base::Here(here) => here.address,
            };
            let size = match field.part {
                Part::Word => 2,
                Part::Derived(size) => size.into(),
                Part::Low | Part::High | Part::Relative => 1,
            };
            let offset = usize::from(field.location - piece.location);
            form =
                hash((form, &bytes[hashed.min(offset)..offset], field.target.wrapping_sub(from)));
            hashed = bytes.len().min(offset + size);
        }
        let likeness = match piece.action {
            Some(action) => hash((opcode(action), bytes[0], piece.length)),
            None => hash(piece.placement.content),
        };
        let goes_on = match piece.action {
            None => self.awaits_argument(!labels.is_empty()),
            Some(
                Action::Jump(Condition::Always, _)
                | Action::Return(Condition::Always)
                | Action::JumpThrough(_),
            ) => false,
            Some(_) => true,
        };
        let item = Item {
            form: hash((form, &bytes[hashed..], bytes.len(), piece.action.is_some())),
            likeness: [likeness; 2],
            is_filler: piece.action.is_none(),
            is_dead_end: is_last || !goes_on,
        };
        for label in labels {
            self.sequence.is_own[*label as usize] = true;
        }
        self.sequence.push(item, labels, uses);
        self.all.push(piece);
    }

    /// Whether data that comes next is an argument of a call, whose routine returns to beyond it.
    fn awaits_argument(&self, is_labelled: bool) -> bool {
        let Some((last, item)) = self.all.last().zip(self.sequence.items.last()) else {
            return false;
        };
        match last.action {
            _ if item.is_dead_end => false,
            Some(action) => matches!(action, Action::Call(Condition::Always, _)),
            None => !is_labelled,
        }
    }

    /// The piece that has a byte.
    pub fn index_of(&self, location: Location) -> Option<usize> {
        let after = self.all.partition_point(|piece| piece.location <= location);
        after.checked_sub(1).filter(|index| self.all[*index].range().contains(&location.index()))
    }

    /// The instruction that starts there.
    pub fn instruction_at(&self, location: Location) -> Option<usize> {
        let is_it = |piece: &Piece| piece.location == location && piece.action.is_some();
        self.index_of(location).filter(|index| is_it(&self.all[*index]))
    }

    /// The instruction that a jump or a call leads to.
    pub fn target_of(&self, piece: &Piece) -> Option<usize> {
        let (Action::Jump(_, target) | Action::Call(_, target)) = piece.action? else {
            return None;
        };
        self.instruction_at(piece.target_page.at(target).canonical())
    }

    /// The piece that comes straight after one in memory.
    pub fn next(&self, index: usize) -> Option<usize> {
        let next = self.all.get(index + 1)?;
        (self.all[index].range().end == next.location.index()).then_some(index + 1)
    }

    pub fn labels(&self, index: usize) -> impl DoubleEndedIterator<Item = SymbolId> {
        self.sequence.labels(index).iter().map(|id| SymbolId(*id))
    }
}

impl Piece {
    fn new(
        range: Range<usize>,
        placement: &Placement,
        named: Option<Page>,
        layout: &Layout,
    ) -> Piece {
        let location = Location::from_index(range.start);
        let address = location.address;
        let action = (placement.content == Content::Instruction).then(|| {
            let action = layout.operation_at(location).action;
            // Inside `phase`, a jump's address is one at which the code runs.
            let loaded = |target: u16| target.wrapping_add(address).wrapping_sub(placement.runs_at);
            match (action, placement.target) {
                (Action::Jump(condition, _), Some(target)) => {
                    Action::Jump(condition, loaded(target))
                }
                (other, _) => other,
            }
        });
        let is_moved_jump =
            placement.runs_at != address && matches!(action, Some(Action::Jump(..)));
        let target_page = named.filter(|_| !is_moved_jump).unwrap_or(location.page);
        Piece { location, target_page, length: range.len(), placement: *placement, action }
    }
}
