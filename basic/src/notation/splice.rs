//! Making one typed line from parts of others, with all that is known of their bytes.

use std::ops::Range;

use super::{NameUse, Typed};

impl Typed {
    /// Adds `codes`, which all come from the source at `origin`.
    pub(crate) fn push(&mut self, codes: &[u8], origin: Range<u32>) {
        self.bytes.extend(codes);
        self.origins.resize(self.bytes.len(), origin);
    }

    /// Adds some of another line's bytes, with their origins, hidden values and `@names`.
    pub(crate) fn append(&mut self, other: &Typed, part: Range<usize>) {
        let first = self.bytes.len();
        let moved = |at: usize| first + at - part.start;
        let earlier = other.overrides.partition_point(|(end, _)| *end <= part.start);
        for (end, number) in other.overrides[earlier..].iter().take_while(|it| it.0 <= part.end) {
            self.overrides.push((moved(*end), *number));
        }
        for name in other.names_within(part.clone()) {
            let text = moved(name.text.start)..moved(name.text.end.min(part.end));
            self.names.push(NameUse { text, ..name.clone() });
        }
        self.bytes.extend(&other.bytes[part.clone()]);
        self.origins.extend_from_slice(&other.origins[part]);
    }

    /// The labels, symbols and sprites that start among some of its bytes.
    pub(crate) fn names_within(&self, part: Range<usize>) -> &[NameUse] {
        let before = |end: usize| self.names.partition_point(|name| name.text.start < end);
        &self.names[before(part.start)..before(part.end)]
    }

    /// The source of some of its bytes, of which there must be one at least.
    pub(crate) fn origin_of(&self, part: Range<usize>) -> Range<u32> {
        self.origins[part.start].start..self.origins[part.end - 1].end
    }
}
