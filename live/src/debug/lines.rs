//! From a line of source to what runs there, and from one version of a file to another.

use similar::{Algorithm, DiffOp};
use tsdev_basic::structure::Provenance;
use tsdev_model::{FileId, Span};
use tsdev_project::map::Placement;

use crate::{Place, Position, Version};

/// Where line `line` of `old`, counted from 1, is in `new`. One that has been edited is matched with
/// the most alike of those that took its place, and one that has gone with the line after.
pub fn follow_line(old: &str, new: &str, line: usize) -> usize {
    if old == new {
        return line;
    }
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<&str>>());
    let index = line.saturating_sub(1);
    let changes = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let Some(change) = changes.iter().find(|change| change.old_range().contains(&index)) else {
        return line + new.len() - old.len().min(line + new.len());
    };
    let same_place = change.new_range().start + index - change.old_range().start;
    let likeness = |at: &usize| {
        let [before, after] = [old[index], new[*at]].map(str::as_bytes);
        let prefix = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let suffix =
            before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a == b).count();
        (prefix + suffix, std::cmp::Reverse(at.abs_diff(same_place)))
    };
    1 + match change {
        DiffOp::Equal { .. } => same_place,
        _ => change.new_range().max_by_key(likeness).unwrap_or(change.new_range().start),
    }
}

impl Version {
    /// Every statement and instruction, with where it was written. An instruction in a macro comes
    /// again for the call, if it is the first that this makes.
    fn written_places(&self) -> impl Iterator<Item = (Span, Place)> {
        let lines = self.build.programs().flat_map(|program| &program.lines);
        let statements = lines.flat_map(|line| {
            let at = |statement| Place::Statement(Position { line: line.number, statement });
            let is_added = |number: u8| {
                line.provenance.get(usize::from(number) - 1) == Some(&Provenance::Added)
            };
            let own =
                (1..=u8::MAX).zip(&line.statements).filter(move |(number, _)| !is_added(*number));
            own.map(move |(number, span)| (*span, at(number)))
        });
        let mut last_call = None;
        let instructions = self.build.map.instructions().flat_map(move |at: &Placement| {
            let call = at.call.filter(|_| std::mem::replace(&mut last_call, at.call) != at.call);
            last_call = at.call;
            [Some(at.span), call]
                .into_iter()
                .flatten()
                .map(|span| (span, Place::Code(at.runs_in().canonical())))
        });
        instructions.chain(statements)
    }

    /// The first thing that runs at or after a line and column, both from 1. Inside a macro or a
    /// repeat, that is in more than one place.
    pub(super) fn places_at(
        &self,
        id: FileId,
        line: usize,
        column: Option<usize>,
    ) -> Vec<(Span, Place)> {
        let file = self.sources.file(id);
        if !(1..=file.line_index(file.text.len()) + 1).contains(&line) {
            return Vec::new();
        }
        let range = file.line_range(line - 1);
        let mut characters = file.text[range.clone()].char_indices();
        let offset = column.and_then(|column| characters.nth(column.saturating_sub(1)));
        let from = range.start + offset.map_or(0, |(offset, _)| offset);
        let is_after = |span: &Span| span.start >= from || (offset.is_some() && span.end > from);
        let mut places: Vec<(Span, Place)> =
            self.written_places().filter(|(span, _)| span.file == id && is_after(span)).collect();
        let first = places.iter().map(|(span, _)| span.start).min();
        places.retain(|(span, _)| Some(span.start) == first);
        // A line such as `ld hl,de` makes several instructions, of which only the first is wanted.
        let mut last_end = None;
        places.retain(|(_, place)| {
            let Place::Code(address) = *place else { return true };
            let placement = self.build.map.placement_at(address);
            let end = placement.map(|at| (at.range().end, at.call));
            let follows = placement
                .is_some_and(|at| last_end == Some((at.range().start, None)) && at.call.is_none());
            last_end = end;
            !follows
        });
        places
    }
}

#[cfg(test)]
mod tests {
    use super::follow_line;

    #[test]
    fn a_line_is_followed_through_an_edit() {
        let old = "a\nld a,1\nret\nz\n";
        assert_eq!(follow_line(old, "new\n\na\nld a,1\nret\nz\n", 2), 4);
        assert_eq!(follow_line(old, "a\nnop\nnop\nld a,2\nret\nz\n", 2), 4);
        assert_eq!(follow_line(old, "a\nret\nz\n", 2), 2);
        assert_eq!(follow_line(old, "\ta\r\n\tld a,1\r\n\tret\r\n", 3), 3);
        assert_eq!(follow_line(old, "", 3), 1);
    }
}
