//! Lowering the structured notation to the BASIC that one would write by hand.
//!
//! Machine code may use a line's number, and BASIC an address, so the source is read twice.
//! [`Lowering::plan`] knows no symbols, and settles the stored lines and the letters.
//! [`Lowering::emit`] knows them all, and makes the bytes.

mod blocks;
mod clause;
mod constants;
mod emit;
mod expand;
mod fold;
mod layout;
mod letters;
mod lint;
mod listing;
mod precedence;
mod tidy;
mod words;

use tsdev_model::{Diagnostic, Diagnostics, Sources, Span, token};

use super::Options;
use super::outline::SourceLine;
use super::splitter::{Split, Start};
use crate::Names;
use crate::structure::Block;
use clause::{ClauseKind, Reading};
use layout::{Piece, Plan};
pub(super) use letters::Letters;

#[derive(Clone, Debug)]
pub(super) struct Lowering {
    /// The lines as they were written.
    pub written: Vec<SourceLine>,
    pub letters: Letters,
    /// Whether the program has a MERGE.
    pub merges: bool,
    /// Of each clause that was planned for.
    kinds: Vec<ClauseKind>,
    blocks: Vec<Block>,
    /// What each stored line holds. One that only keeps a number from others holds nothing.
    rows: Vec<Vec<Piece>>,
    /// The row that each mark is on, which may be one past the last.
    marks: Vec<usize>,
    /// Of each row, and then of the end of the program.
    numbers: Vec<u16>,
}

impl Lowering {
    /// Puts the lines that are to be stored in place of those that were `found` in the source.
    pub fn plan(found: &mut Split, options: Options, sources: &Sources) -> Lowering {
        let mut written = std::mem::take(&mut found.lines);
        check_order(&mut written, &mut found.diagnostics);
        let names = Names { sprites_incomplete: true, symbols_pending: true, ..Names::default() };
        let labels = Default::default();
        let reading = Reading::of(&written, &found.macros, options, sources, &names, &labels);
        let reading = reading.unwrap_or_else(|errors| {
            found.diagnostics.extend(errors);
            Reading::empty(options.model.dialect)
        });
        let start = match found.start {
            Some((Start::Written(body), _)) => written.iter().position(|line| line.body == body),
            _ => None,
        };
        let (layout, blocks) = blocks::read(&reading, &written, start, &mut found.diagnostics);
        let Plan { rows, marks, end } = tidy::finish(layout);

        let mut pieces = Vec::with_capacity(rows.len());
        for (index, row) in rows.into_iter().enumerate() {
            let heading = row.heading;
            if let Some((start, _)) = found.start.as_mut().filter(|_| heading.is_start) {
                *start = Start::Stored(index);
            }
            let nothing = heading.given.map(|(_, span)| Span { end: span.start, ..span });
            let body = row.pieces.first().map(|first| reading.span(first.clause)).or(nothing);
            found.lines.push(SourceLine {
                given: heading.given,
                step: heading.step,
                number: 0,
                body: body.expect("a row is made for a statement or a number"),
                labels: heading.labels,
                macros: 0,
            });
            pieces.push(row.pieces);
        }
        found.labels.extend(end.labels);
        Lowering {
            written,
            letters: Letters::of(&reading),
            merges: reading.has_statement(token::MERGE),
            kinds: reading.clauses.iter().map(|clause| clause.kind).collect(),
            blocks,
            rows: pieces,
            marks,
            numbers: Vec::new(),
        }
    }

    /// Notes the numbers that the planned `lines` have been given.
    pub fn take_numbers(&mut self, lines: &[SourceLine], end: u16) {
        self.numbers = lines.iter().map(|line| line.number).collect();
        self.numbers.resize(self.rows.len() + 1, end);
    }
}

/// The machine would sort the lines, which would take blocks apart.
fn check_order(lines: &mut [SourceLine], diagnostics: &mut Diagnostics) {
    let mut last: Option<(u16, Span)> = None;
    for line in lines {
        match (last, line.given) {
            (Some((earlier, first)), Some((number, span))) if number <= earlier => {
                let message = format!("line {number} comes after line {earlier}");
                let error = Diagnostic::error(message).at(span);
                let error = error.related(first, "the earlier line");
                diagnostics.push(error.hint("in structured BASIC, numbers must go up"));
                line.given = None;
            }
            _ => last = line.given.or(last),
        }
    }
}
