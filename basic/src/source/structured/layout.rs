//! Putting clauses on rows, which are the stored lines before they have numbers.
//!
//! A line of source stays a line. A body joins its test's row if it can, since that needs no jump.

use tsdev_model::{Span, token};

use super::clause::{ClauseKind, Reading};
use crate::grammar::STATEMENT_LIMIT;
use crate::source::outline::SourceLine;
use crate::structure::Provenance;

/// NEXT finds its way back by reading its FOR's line from the start, so no FOR is moved further
/// along a line than this many statements.
const LATEST_FOR: usize = 4;

/// A place that is jumped to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Statement,
    /// The same, stored a second time.
    Copy,
    /// IF, with the clause's condition or its opposite.
    Test {
        is_negated: bool,
    },
    /// The opposite, asked again in place of two jumps.
    SecondTest,
    Jump(Mark),
}

/// One stored statement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub clause: usize,
    pub form: Form,
}

/// What the source says of a row, which must therefore start a line.
#[derive(Default)]
pub(super) struct Heading {
    pub given: Option<(u16, Span)>,
    pub step: Option<u16>,
    pub labels: Vec<(String, Span)>,
    pub is_start: bool,
}

#[derive(Default)]
pub(super) struct Row {
    pub heading: Heading,
    pub marks: Vec<Mark>,
    pub pieces: Vec<Piece>,
}

pub(super) struct Layout<'a> {
    pub reading: &'a Reading,
    pub rows: Vec<Row>,
    /// The heading and marks that wait for a statement.
    pub next: Row,
    pub mark_count: usize,
}

/// A finished layout.
pub(super) struct Plan {
    pub rows: Vec<Row>,
    /// The row that each mark is on, which may be one past the last.
    pub marks: Vec<usize>,
    /// What comes after the last row.
    pub end: Heading,
}

impl Piece {
    pub fn is_test(self) -> bool {
        matches!(self.form, Form::Test { .. } | Form::SecondTest)
    }

    /// That of a statement which is stored as it was written.
    pub fn keyword(self, reading: &Reading) -> Option<u8> {
        reading.keyword(self.clause).filter(|_| matches!(self.form, Form::Statement | Form::Copy))
    }

    pub fn provenance(self, reading: &Reading) -> Provenance {
        match (self.form, reading.clauses[self.clause].kind) {
            (Form::Statement | Form::Test { .. }, _) => Provenance::Written,
            (Form::Copy, _) => Provenance::Copied,
            (Form::Jump(_), ClauseKind::Exit(_)) => Provenance::Exit,
            (Form::Jump(_) | Form::SecondTest, _) => Provenance::Added,
        }
    }
}

impl Heading {
    pub fn is_empty(&self) -> bool {
        self.given.is_none() && self.labels.is_empty() && !self.is_start
    }
}

impl Row {
    /// Whether it can be reached other than from the row above.
    pub fn is_entry(&self) -> bool {
        !self.marks.is_empty() || !self.heading.is_empty()
    }

    /// Whether a statement after its last would run just as it would on the next row.
    pub fn is_open(&self, reading: &Reading) -> bool {
        let is_plain =
            |piece: &Piece| !piece.is_test() && piece.keyword(reading) != Some(token::REM);
        reading.dialect.has_colons && !self.pieces.is_empty() && self.pieces.iter().all(is_plain)
    }

    /// Whether the next row never follows it. It does follow STOP, by CONTINUE.
    pub fn is_dead_end(&self, reading: &Reading) -> bool {
        let leaves = |last: &Piece| {
            matches!(last.form, Form::Jump(_))
                || matches!(last.keyword(reading), Some(token::GO_TO | token::RETURN | token::RUN))
        };
        self.pieces.last().is_some_and(leaves) && !self.pieces.iter().any(|piece| piece.is_test())
    }
}

impl<'a> Layout<'a> {
    pub fn new(reading: &'a Reading) -> Layout<'a> {
        Layout { reading, rows: Vec::new(), next: Row::default(), mark_count: 0 }
    }

    /// Takes a line's number and labels. They go to the next statement, though that be on a later line.
    pub fn head(&mut self, line: &SourceLine, is_start: bool) {
        if line.given.is_some() {
            self.keep_number();
            self.next.heading.given = line.given;
            self.next.heading.step = line.step;
        }
        self.next.heading.labels.extend(line.labels.iter().cloned());
        self.next.heading.is_start |= is_start;
    }

    /// Gives an empty row to a number that has found no statement.
    pub fn keep_number(&mut self) {
        let Heading { given, step, .. } = &mut self.next.heading;
        if given.is_some() {
            let heading = Heading { given: given.take(), step: step.take(), ..Heading::default() };
            self.rows.push(Row { heading, ..Row::default() });
        }
    }

    pub fn new_mark(&mut self) -> Mark {
        self.mark_count += 1;
        Mark(self.mark_count - 1)
    }

    /// Puts a mark on the next statement.
    pub fn place(&mut self, mark: Mark) {
        self.next.marks.push(mark);
    }

    pub fn mark_here(&mut self) -> Mark {
        let mark = self.new_mark();
        self.place(mark);
        mark
    }

    /// Whether the next statement could be reached.
    pub fn can_run_on(&self) -> bool {
        self.next.is_entry() || !self.rows.last().is_some_and(|row| row.is_dead_end(self.reading))
    }

    pub fn put(&mut self, clause: usize, form: Form) {
        let reading = self.reading;
        let line = |clause: usize| reading.clauses[clause].line;
        // A test may yet need a jump after it.
        let has_room = |row: &&mut Row| {
            row.pieces.last().is_some_and(|last| line(last.clause) == line(clause))
                && row.pieces.len() + 2 <= STATEMENT_LIMIT
                && row.is_open(reading)
        };
        match self.rows.last_mut().filter(has_room) {
            Some(row) if !self.next.is_entry() => row.pieces.push(Piece { clause, form }),
            _ => self.put_on_new_row(clause, form),
        }
    }

    pub fn put_on_new_row(&mut self, clause: usize, form: Form) {
        let pieces = vec![Piece { clause, form }];
        self.rows.push(Row { pieces, ..std::mem::take(&mut self.next) });
    }

    /// Starts a body that runs if the clause's condition holds. Gives the row of its test.
    pub fn test(&mut self, clause: usize) -> usize {
        self.put(clause, Form::Test { is_negated: false });
        self.rows.len() - 1
    }

    /// Ends the body of the test on a row.
    pub fn close_test(&mut self, row: usize) {
        if self.fits_after_then(row) {
            let body = self.rows.split_off(row + 1);
            self.rows[row].pieces.extend(body.into_iter().flat_map(|row| row.pieces));
        } else {
            let otherwise = self.mark_here();
            self.turn_test_into_jump(row, otherwise);
        }
    }

    pub fn jump_unless(&mut self, clause: usize, target: Mark) {
        let row = self.test(clause);
        self.turn_test_into_jump(row, target);
    }

    fn turn_test_into_jump(&mut self, row: usize, target: Mark) {
        let pieces = &mut self.rows[row].pieces;
        if let Some(Piece { clause, .. }) = pieces.pop() {
            pieces.push(Piece { clause, form: Form::Test { is_negated: true } });
            pieces.push(Piece { clause, form: Form::Jump(target) });
        }
    }

    fn fits_after_then(&self, row: usize) -> bool {
        let reading = self.reading;
        let [own, earlier @ .., last] = &self.rows[row..] else { return false };
        let test = own.pieces[own.pieces.len() - 1].clause;
        let is_movable = |(place, piece): (usize, &Piece)| {
            let is_moved = reading.clauses[piece.clause].line != reading.clauses[test].line;
            let is_late_for = place > LATEST_FOR && piece.keyword(reading) == Some(token::FOR);
            place < STATEMENT_LIMIT
                && !(is_moved && is_late_for)
                && reading.line_of(piece.clause).file == reading.line_of(test).file
        };
        let body = self.rows[row + 1..].iter().flat_map(|row| &row.pieces);
        (own.pieces.len()..).zip(body).all(is_movable)
            && earlier.iter().all(|row| !row.is_entry() && row.is_open(reading))
            && !last.is_entry()
    }
}
