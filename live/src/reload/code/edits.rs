//! Which instructions and data a save has changed, and how the program had used them.

use tsdev_model::Location;
use tsdev_project::map::{Content, SymbolId, UnitKind};

use super::CodeMatch;
use crate::reload::changes::{Changes, Edit};
use crate::reload::mover::Mover;
use crate::reload::{Reason, Refusal};
use crate::trace::Usage;
use crate::trace::code::operation::{Action, BC, DE, Operand};
use crate::trace::code::{CodeTrace, State};
use crate::trace::table::Table;
use crate::version::Piece;

/// How far apart the loading of a stride and its adding to a pointer can be.
const STRIDE_REACH: usize = 4;

impl CodeMatch<'_> {
    /// For each new piece, how the program has used it, or would have if it had been there.
    pub fn usages(&self, trace: &CodeTrace) -> Vec<Usage> {
        let ((old, new), matching) = (self.pieces(), &self.matching);
        let used = |piece: usize| trace.uses.get(old.all[piece].location);
        let mut entries = vec![None; new.all.len()];
        for (from, to) in &matching.starts {
            entries[*to] = Some(*from).filter(|from| old.all[*from].action.is_some());
        }
        let mut usages: Vec<Usage> = Vec::with_capacity(new.all.len());
        for (index, entry) in entries.into_iter().enumerate() {
            let own = matching.pairs.backward[index].filter(|_| !matching.is_inserted(index));
            let previous = index.checked_sub(1).filter(|at| !new.sequence.items[*at].is_dead_end);
            // What used to follow a branch shows whether that was ever passed.
            let followed = previous
                .filter(|at| !matching.is_inserted(*at))
                .and_then(|at| matching.pairs.backward[at]);
            let follower =
                followed.and_then(|at| old.next(at)).filter(|at| old.labels(*at).next().is_none());
            let known = own.or(entry).or(follower).map(used);
            usages.push(known.or(previous.map(|at| usages[at])).unwrap_or_default());
        }
        usages
    }

    /// Notes the kinds of change in `changes`.
    pub fn edits(&self, trace: &CodeTrace, changes: &mut Changes) -> Vec<Edit> {
        let ((old, new), matching) = (self.pieces(), &self.matching);
        let mut edits = Vec::new();
        let mut add = |version: &crate::Version, piece: &Piece, span, usage| {
            let is_own = |unit: &&tsdev_project::map::Unit| {
                unit.runs.iter().any(|run| run.contains(&piece.location.index()))
            };
            match (
                version.build.map.units.iter().find(is_own).map(|unit| unit.kind),
                piece.placement.content,
            ) {
                (Some(UnitKind::Assembler), Content::File) => changes.data = true,
                (Some(UnitKind::Assembler), _) => changes.code = true,
                _ => changes.graphics = true,
            }
            edits.push(Edit { span, usage, statement: None });
        };
        let mut sources = Table::default();
        for (index, piece) in old.all.iter().enumerate() {
            let mut lost = Vec::new();
            for address in piece.locations() {
                match self.byte(address) {
                    Some(moved) => *sources.get_mut(moved) = Some(address),
                    None => lost.push(trace.uses.get(address)),
                }
            }
            if let Some(usage) = earliest(lost) {
                add(self.old, piece, self.span_near(index), usage);
            }
        }
        for ((index, piece), usage) in new.all.iter().enumerate().zip(self.usages(trace)) {
            let found = if piece.action.is_some() {
                (self.is_edited(index)
                    || matching.is_inserted(index)
                    || self.has_new_constant(index))
                .then_some(usage)
            } else {
                // What is put in takes after the byte before it, unless it has a label of its own.
                let is_labelled = new.labels(index).next().is_some();
                let mut before = piece
                    .range()
                    .start
                    .checked_sub(1)
                    .and_then(|at| sources.get(at))
                    .filter(|_| !is_labelled);
                earliest(piece.locations().filter_map(|address| {
                    before = sources.get(address).or(before);
                    let is_same =
                        sources.get(address).is_some_and(|from| self.means_the_same(from, address));
                    let is_padding =
                        sources.get(address).is_none() && piece.placement.content == Content::Space;
                    let neighbour = before
                        .or_else(|| piece.range().find_map(|at| sources.get(at)))
                        .filter(|_| !is_same && !is_padding);
                    (!is_same)
                        .then(|| neighbour.map(|from| trace.uses.get(from)).unwrap_or_default())
                }))
            };
            if let Some(usage) = found {
                add(self.new, piece, self.new_span(index), usage);
            }
        }
        edits
    }

    /// Whether a new instruction has changed, other than to follow the fields of a structure.
    fn is_edited(&self, piece: usize) -> bool {
        let follows_fields = |old: usize| self.has_moved_fields && self.has_same_text(old, piece);
        self.matching.is_changed(piece)
            && !self.matching.pairs.backward[piece].is_some_and(follows_fields)
    }

    fn has_same_text(&self, old: usize, new: usize) -> bool {
        let [was, is] = [(self.old, old), (self.new, new)].map(|(version, piece)| {
            let span = version.pieces().all[piece].placement.span;
            &version.sources.file(span.file).text[span.range()]
        });
        was == is
    }

    /// Whether a new piece is given a number that is large enough to be an address, and has changed.
    fn has_new_constant(&self, piece: usize) -> bool {
        let (old, new) = (&self.old.build.map, &self.new.build.map);
        let is_loaded = matches!(
            self.new.pieces().all[piece].action,
            Some(Action::Load { from: Operand::Immediate(_), .. })
        );
        self.matching.new.uses(piece).iter().filter(|_| is_loaded).any(|id| {
            let (symbol, was) = (new.symbol(SymbolId(*id)), self.matching.names.backward(*id));
            !symbol.is_address
                && was.is_some_and(|was| old.symbol(SymbolId(was)).value != symbol.value)
        })
    }

    /// A label whose data has been written must be known to be one of the new build's, or none.
    pub fn check_renames(&self, trace: &CodeTrace) -> Result<(), Refusal> {
        let mut labels =
            self.matching.names.ambiguous.iter().map(|id| self.old.build.map.symbol(SymbolId(*id)));
        let is_written = |at: Location| trace.marks.get(at.canonical()).state == State::Written;
        match labels.find(|label| {
            label.is_public && label.is_address && label.location().is_some_and(is_written)
        }) {
            Some(label) => Err(Reason::AmbiguousRename(label.name.clone()).into()),
            None => Ok(()),
        }
    }

    /// A program keeps a page's number where no trace can tell it from any other.
    pub fn check_pages(&self) -> Result<(), Refusal> {
        let (old, new) = self.pieces();
        let mut pairs = self.matching.pairs.iter();
        match pairs.find(|(from, to)| old.all[*from].location.page != new.all[*to].location.page) {
            Some((_, to)) => Err(Reason::PageChanged.at(self.new_span(to))),
            None => Ok(()),
        }
    }

    /// Records whose fields are mere constants cannot be laid out again.
    pub fn check_layout(&self, trace: &CodeTrace) -> Result<(), Refusal> {
        let (old, new) = self.pieces();
        let is_written = |address: usize| trace.marks.get(address).state == State::Written;
        let has_resized = self.resized.iter().flat_map(Clone::clone).any(is_written);
        let edited = self
            .matching
            .pairs
            .iter()
            .filter(|(_, to)| !self.has_moved_fields && self.matching.is_changed(*to));
        for (from, to) in edited {
            let (was, is) = (&old.all[from], &new.all[to]);
            if !trace.uses.get(was.location).is_used() || !self.has_same_text(from, to) {
                continue;
            }
            let is_stride = |pair| {
                let adds = |piece: &Piece| matches!(piece.action, Some(Action::Add { from, size: 2, .. }) if from == Operand::Register(pair));
                has_resized && new.all[to..].iter().take(STRIDE_REACH).any(adds)
            };
            let has_changed = match is.action {
                Some(Action::Load { to: Operand::Register(pair @ (BC | DE)), size: 2, .. }) => {
                    is_stride(pair)
                }
                _ => displacement(was) != displacement(is),
            };
            if has_changed {
                return Err(Reason::LayoutChanged.at(self.new_span(to)));
            }
        }
        Ok(())
    }
}

/// Of some uses, the one to go back to.
fn earliest(usages: impl IntoIterator<Item = Usage>) -> Option<Usage> {
    usages.into_iter().min_by_key(|usage| (!usage.is_used(), usage.job_began))
}

fn displacement(piece: &Piece) -> Option<i8> {
    let operands = match piece.action? {
        Action::Load { to, from, .. } => [to, from],
        Action::Count { operand, .. }
        | Action::Add { from: operand, .. }
        | Action::Logic { from: operand, .. }
        | Action::Alter { operand, .. }
        | Action::Compare(operand)
        | Action::TestBit(operand)
        | Action::ChangeBit(operand) => [operand; 2],
        _ => return None,
    };
    operands.into_iter().find_map(|operand| match operand {
        Operand::Indirect { displacement, .. } => Some(displacement),
        _ => None,
    })
}

impl Mover<'_> {
    /// A new instruction or byte takes after its neighbours, so that the next edit to it can be gone
    /// back to.
    pub(super) fn carried_uses(&self) -> Table<Usage> {
        let (mut uses, new) = (Table::default(), self.code.new.pieces());
        let mut is_old = Table::default();
        for (address, _) in self.code.old.layout.bytes() {
            if let Some(moved) = self.code.byte(address) {
                uses.set(moved, self.trace.uses.get(address));
                *is_old.get_mut(moved) = true;
            }
        }
        for ((index, piece), usage) in new.all.iter().enumerate().zip(self.code.usages(self.trace))
        {
            let skipped = usize::from(new.labels(index).next().is_some());
            if piece.action.is_some() {
                uses.set(piece.location, usage);
            } else if piece.placement.content != Content::Space {
                for address in piece.locations().skip(skipped).filter(|at| !is_old.get(*at)) {
                    uses.set(address, uses.get(address.wrapping_sub(1)));
                }
            }
        }
        uses
    }
}
