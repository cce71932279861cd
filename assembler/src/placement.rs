//! Which statement made which bytes.

use std::ops::Range;

use tsdev_model::{Location, Page, Span};

/// What a statement's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Exactly one.
    Instruction,
    /// Characters or numbers, each of `size` bytes.
    Values {
        size: u8,
    },
    /// From `ds` or `align`.
    Space,
    Structure,
    /// From `incbin`, or made of a file in some other way.
    File,
}

/// The bytes made by one statement, or as many of them as lie together in one page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// With `address`, where they are loaded. Inside `phase` that is not where they run.
    pub page: Page,
    pub address: u16,
    /// The address that the source sees, and the page that is then paged in.
    pub runs_at: u16,
    pub runs_with: Page,
    pub length: usize,
    pub span: Span,
    /// The outermost call, if the statement is in a macro.
    pub call: Option<Span>,
    /// Where a `call` or `jp` goes.
    pub target: Option<u16>,
    pub content: Content,
}

impl Placement {
    pub fn is_instruction(&self) -> bool {
        self.content == Content::Instruction
    }

    /// Where it is loaded. The 128K's pages 5, 2 and 0 are always given as [`Page::HOME`].
    #[inline]
    pub fn location(&self) -> Location {
        Location { page: self.page, address: self.address }
    }

    /// Where the CPU finds it.
    pub fn runs_in(&self) -> Location {
        self.runs_with.at(self.runs_at)
    }

    /// The indices of the locations at which it is loaded.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        let start = self.location().index();
        start..start + self.length
    }

    /// The address after its last byte.
    pub fn end(&self) -> usize {
        usize::from(self.address) + self.length
    }
}

impl Content {
    /// What some of the bytes are, without the rest.
    pub(crate) fn in_part(self) -> Content {
        match self {
            Content::Space | Content::File => self,
            _ => Content::Values { size: 1 },
        }
    }
}

/// The ranges that `placements` cover, in order, with those that were made end to end as one.
pub fn stretches(placements: &[Placement]) -> Vec<Range<usize>> {
    let runs = placements.chunk_by(|one, next| one.range().end == next.range().start);
    let mut ranges: Vec<_> =
        runs.map(|run| run[0].range().start..run[run.len() - 1].range().end).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}
