//! Assembles every source where it belongs.
//!
//! A source's address can depend on its own size and on the others', and it can use their symbols.
//! So all are assembled in rounds, each using what the last one found, until nothing moves.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use tsdev_assembler::{Assembly, Options};
use tsdev_basic::Line;
use tsdev_graphics::zx0::UNPACKER_ENTRY;
use tsdev_model::{Diagnostic, Loader, Location, Page};

use super::{Code, Content, Place};
use crate::memory::{ADDRESS_SPACE, Memory};

const ROUND_LIMIT: usize = 16;
/// Each source is handed the symbols of all the others, so this grows with the square of a project.
const SHARING_LIMIT: usize = 2_000_000;
/// Symbols and their uses. The map takes up to a quarter of a kilobyte for each.
const RECORD_LIMIT: usize = 1_000_000;
/// A REM line's number, length and keyword, which come before its code.
const REM_PREFIX: usize = Line::HEADER_SIZE + 1;

/// `taken` are the locations that have a use already, and `known` are the symbols that come from none of `all`.
pub fn assemble_all(
    all: &mut [Code],
    memory: Memory,
    taken: &[Range<usize>],
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
) -> Vec<Diagnostic> {
    for code in all.iter_mut() {
        code.ceiling = u16::MAX;
    }
    let mut diagnostics = Vec::new();
    let mut is_settled = false;
    for _ in 0..ROUND_LIMIT {
        match assemble_round(all, memory, taken, known, loader) {
            Ok(has_changed) => is_settled = !has_changed,
            Err(limit) => return vec![limit],
        }
        if is_settled {
            break;
        }
    }
    for code in all.iter() {
        if let Some(conflict) = code.conflict() {
            diagnostics.push(conflict);
        }
        diagnostics.extend(code.assembly.diagnostics.iter().cloned());
    }
    if !is_settled && !diagnostics.iter().any(Diagnostic::is_error) {
        let first = all.iter().find(|code| code.text().is_some());
        diagnostics.push(
            Diagnostic::error("the addresses of the machine code never settle")
                .at(first.and_then(|code| code.source.file.span))
                .hint("give each source an address with `at`"),
        );
    }
    diagnostics
}

/// Assembles whatever has a new address or new symbols, and says if anything had.
fn assemble_round(
    all: &mut [Code],
    memory: Memory,
    taken: &[Range<usize>],
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
) -> Result<bool, Diagnostic> {
    let mut shared = 0;
    let mut recorded = 0;
    let mut next_rem = usize::from(memory.program_start());
    let mut changed = false;
    let mut tops = BTreeMap::new();
    let obstacles = obstacles(all, taken);
    for index in 0..all.len() {
        let (external, external_pages) = external(all, index, known);
        let code = &mut all[index];
        let highest = memory.top_of(code.source.wanted.page.map(|(page, _)| page));
        let top = tops.entry((code.page(), highest)).or_insert(highest);
        shared += external.len();
        if shared > SHARING_LIMIT {
            let message = format!(
                "the sources can see at most {SHARING_LIMIT} of each other's symbols in all"
            );
            let error = Diagnostic::error(message).at(code.source.file.span);
            return Err(error.hint("join some of the sources into one, with `include`"));
        }
        let origin = match code.place {
            Place::Address(address) => address,
            Place::Rem => (next_rem + REM_PREFIX).min(0xFFFF) as u16,
            Place::Own | Place::Image => code.lowest(),
            Place::Top => code.origin_under(*top, &obstacles),
        };
        let is_same = |last: &Options| {
            last.origin == origin
                && last.external == external
                && last.external_pages == external_pages
        };
        if !code.options.as_ref().is_some_and(is_same) {
            code.assemble(
                Options { origin, external, external_pages, ..Options::default() },
                memory,
                loader,
            );
            changed = true;
        }
        recorded += code.assembly.symbols.len() + code.assembly.records.references.len();
        if recorded > RECORD_LIMIT {
            code.assembly = Assembly::default();
            code.options = None;
            let message =
                format!("the sources can have at most {RECORD_LIMIT} symbols and uses of them");
            return Err(Diagnostic::error(message).at(code.source.file.span));
        }
        if code.is_in_rem() {
            next_rem += REM_PREFIX + code.size() + 1;
        } else if code.place == Place::Top && origin > code.lowest() {
            *top = origin.into();
        }
    }
    Ok(changed)
}

/// The symbols that the piece at `index` may use, and the pages of those that are in one. The map
/// reports a use of a name that two have.
fn external(
    all: &[Code],
    index: usize,
    known: &BTreeMap<String, i64>,
) -> (BTreeMap<String, i64>, BTreeMap<String, Page>) {
    let others = all[..index].iter().chain(&all[index + 1..]);
    let symbols = others.clone().flat_map(|code| code.assembly.public_symbols());
    let owned = |(name, value): (&str, i64)| (name.to_owned(), value);
    if let Content::Data(_) = all[index].content {
        let unpacker = symbols.filter(|(name, _)| *name == UNPACKER_ENTRY);
        return (unpacker.map(owned).collect(), BTreeMap::new());
    }
    let paged = others.flat_map(|code| &code.assembly.symbols);
    let paged = paged.filter(|symbol| symbol.is_public && symbol.page != Page::HOME);
    (
        known.clone().into_iter().chain(symbols.map(owned)).collect(),
        paged.map(|symbol| (symbol.name.clone(), symbol.page)).collect(),
    )
}

/// What code at the top must keep clear of, highest first.
fn obstacles(all: &[Code], taken: &[Range<usize>]) -> Vec<Range<usize>> {
    let fixed = all.iter().filter(|code| matches!(code.place, Place::Address(_) | Place::Own));
    let mut obstacles: Vec<_> = fixed.flat_map(Code::runs).map(|(run, _)| run).collect();
    obstacles.extend_from_slice(taken);
    obstacles.sort_by_key(|range| Reverse(range.end));
    obstacles
}

impl Code {
    /// The first address of its page.
    fn lowest(&self) -> u16 {
        if self.page().at(0).page == self.page() { 0 } else { Page::WINDOW.start as u16 }
    }

    fn origin_under(&mut self, top: usize, obstacles: &[Range<usize>]) -> u16 {
        let (lowest, base) = (self.lowest(), Location { page: self.page(), address: 0 }.index());
        let under = |size: usize, alignment: usize| {
            let below = |end: usize| end.saturating_sub(size).max(base) / alignment * alignment;
            let start = obstacles.iter().fold(below(base + top), |start, obstacle| {
                let overlaps = obstacle.start < start + size && start < obstacle.end;
                if overlaps { below(obstacle.start) } else { start }
            });
            // What is too large for its page then runs past the end, or into something else.
            (start - base).clamp(lowest.into(), 0xFFFF) as u16
        };
        // A label after the last byte of memory would have no address.
        let spare = if top == ADDRESS_SPACE && self.size() < Page::WINDOW.len() { 1 } else { 0 };
        match &self.content {
            Content::Data(data) => under(data.size(), data.alignment()),
            // The first round only finds the size.
            _ if self.options.is_none() => lowest,
            _ => {
                // `align` makes the size depend on the address. Code only ever moves down, so the rounds end.
                let size = self.size() + spare;
                self.ceiling = self.ceiling.min(under(size, 1));
                self.ceiling
            }
        }
    }
}
