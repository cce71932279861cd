//! Taking out the jumps that nobody would write by hand.
//!
//! No written statement is moved or dropped, and no label or numbered line is passed over, so the
//! tools find the source's own order in the stored program.

use tsdev_model::token;

use super::clause::{ClauseKind, Reading};
use super::layout::{Form, Layout, Mark, Piece, Plan, Row};
use crate::grammar::STATEMENT_LIMIT;
use crate::structure::Provenance;

/// Each jump in a chain leaves a block, so only an empty endless loop makes one longer than this.
const LONGEST_CHAIN: usize = 200;
/// The stored bytes of the longest condition that is shorter to ask twice than two jumps are.
const LONGEST_SECOND_TEST: usize = 19;
/// What a number, or a name that may be a CONST, is taken to add to its one byte.
const VALUE_SIZE: usize = 6;

struct Tidier<'a> {
    reading: &'a Reading,
    /// With an empty one at the end, for the marks and labels there.
    rows: Vec<Row>,
    mark_count: usize,
}

pub(super) fn finish(mut layout: Layout) -> Plan {
    layout.keep_number();
    let Layout { reading, mut rows, next, mark_count } = layout;
    rows.push(next);
    let mut tidier = Tidier { reading, rows, mark_count };
    if !reading.dialect.has_colons {
        tidier.test_twice();
    }
    tidier.follow_chains();
    tidier.drop_unreached();
    tidier.copy_departures();
    tidier.drop_unreached();
    tidier.join_loose_ends();
    let marks = tidier.places();
    let end = tidier.rows.pop().unwrap_or_default().heading;
    Plan { rows: tidier.rows, marks, end }
}

impl Tidier<'_> {
    fn places(&self) -> Vec<usize> {
        let mut places = vec![self.rows.len() - 1; self.mark_count];
        for (index, row) in self.rows.iter().enumerate() {
            for Mark(mark) in &row.marks {
                places[*mark] = index;
            }
        }
        places
    }

    /// Where a jump leads, if the lowering has added it.
    fn added_target(&self, piece: Piece) -> Option<Mark> {
        match piece.form {
            Form::Jump(mark) if piece.provenance(self.reading) == Provenance::Added => Some(mark),
            _ => None,
        }
    }

    /// The same for a row that has nothing else.
    fn lone_jump(&self, row: &Row) -> Option<Mark> {
        let [only] = row.pieces[..] else { return None };
        self.added_target(only).filter(|_| row.heading.is_empty())
    }

    /// Where a line has one statement, `IF a THEN x` and `IF NOT a THEN y` need no jumps.
    fn test_twice(&mut self) {
        for index in 0..self.rows.len() {
            let Some([test, first, jump, second, after]) = self.rows[index..].first_chunk() else {
                break;
            };
            let (&[question, leave], &[statement]) = (&test.pieces[..], &first.pieces[..]) else {
                continue;
            };
            let is_if_else = question.form == (Form::Test { is_negated: true })
                && self.added_target(leave).is_some_and(|otherwise| second.marks == [otherwise])
                && self.lone_jump(jump).is_some_and(|end| after.marks.contains(&end))
                && !first.is_entry()
                && !jump.is_entry()
                && second.heading.is_empty();
            if is_if_else && self.keeps_its_answer(question.clause, statement) {
                let question = Piece { form: Form::Test { is_negated: false }, ..question };
                self.rows[index].pieces = vec![question, statement];
                self.rows[index + 1].pieces.clear();
                self.rows[index + 2].pieces.clear();
                let second = &mut self.rows[index + 3];
                second.pieces.insert(0, Piece { form: Form::SecondTest, ..question });
            }
        }
        let end = self.rows.pop();
        self.rows.retain(|row| !row.pieces.is_empty() || row.is_entry());
        self.rows.extend(end);
    }

    /// Whether a condition is short, and is sure to give the same after `statement` as before.
    fn keeps_its_answer(&self, condition: usize, statement: Piece) -> bool {
        use token::{CLS, INKEY, LET, PEEK, PLOT, PRINT, RND, SCROLL, UNPLOT, USR, VAL};
        let reading = self.reading;
        let (codes, words) = (reading.operand(condition), reading.words(condition));
        let is_other = |target: &crate::notation::Word| !words.iter().any(|it| it.is(&target.text));
        let is_harmless = match statement.keyword(reading) {
            Some(LET) => reading.words(statement.clause).first().is_some_and(is_other),
            Some(PRINT | PLOT | UNPLOT | CLS | SCROLL) => true,
            _ => false,
        };
        let values = codes.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
        let values = values.filter(|run| run[0].is_ascii_alphanumeric()).count();
        is_harmless
            && !reading.operand(statement.clause).iter().any(|code| matches!(*code, USR | VAL))
            && !codes.iter().any(|code| matches!(*code, RND | INKEY | PEEK | USR | VAL))
            && codes.len() + values * VALUE_SIZE <= LONGEST_SECOND_TEST
    }

    /// A jump to a jump goes straight to the end of the chain.
    fn follow_chains(&mut self) {
        let places = self.places();
        let last = |first: usize| {
            let next = |Mark(mark): &Mark| self.lone_jump(&self.rows[places[*mark]]);
            std::iter::successors(Some(Mark(first)), next).take(LONGEST_CHAIN).last()
        };
        let ends: Vec<Mark> = (0..self.mark_count).filter_map(last).collect();
        for piece in self.rows.iter_mut().flat_map(|row| &mut row.pieces) {
            if let Form::Jump(mark) = &mut piece.form {
                *mark = ends[mark.0];
            }
        }
    }

    /// Drops the marks that nothing jumps to, and the added rows that nothing reaches.
    fn drop_unreached(&mut self) {
        let mut is_used = vec![false; self.mark_count];
        for piece in self.rows.iter().flat_map(|row| &row.pieces) {
            if let Form::Jump(Mark(mark)) = piece.form {
                is_used[mark] = true;
            }
        }
        for mut row in std::mem::take(&mut self.rows) {
            row.marks.retain(|Mark(mark)| is_used[*mark]);
            let is_unreached = self.lone_jump(&row).is_some()
                && !row.is_entry()
                && self.rows.last().is_some_and(|above| above.is_dead_end(self.reading));
            if !is_unreached {
                self.rows.push(row);
            }
        }
    }

    /// A jump to RETURN is a RETURN, and one to `GO TO @label` is that.
    fn copy_departures(&mut self) {
        let reading = self.reading;
        let departure = |place: usize| {
            let first = self.rows[place].pieces.first()?;
            let is_short = match (first.keyword(reading)?, reading.operand(first.clause)) {
                (token::RETURN, _) => true,
                (token::GO_TO, [_, line @ ..]) => line.iter().all(u8::is_ascii_digit),
                _ => false,
            };
            // Otherwise the copies could leave nothing that leads to the original.
            let is_run_into = !self.rows[place.checked_sub(1)?].is_dead_end(reading);
            (is_short && is_run_into && self.rows[place].heading.is_empty()).then_some(first.clause)
        };
        let departures: Vec<Option<usize>> = self.places().into_iter().map(departure).collect();
        for index in 0..self.rows.len() {
            let Some(last) = self.rows[index].pieces.last().copied() else { continue };
            if let Some(clause) = self.added_target(last).and_then(|Mark(mark)| departures[mark])
                && reading.line_of(clause).file == reading.line_of(last.clause).file
            {
                self.rows[index].pieces.pop();
                self.rows[index].pieces.push(Piece { clause, form: Form::Copy });
            }
        }
    }

    /// What ends a body goes on the body's last line, since a colon is shorter than a line.
    fn join_loose_ends(&mut self) {
        let reading = self.reading;
        let file = |piece: &Piece| reading.line_of(piece.clause).file;
        let is_ending = |piece: &Piece| {
            matches!(piece.provenance(reading), Provenance::Added | Provenance::Copied)
                || reading.clauses[piece.clause].kind == ClauseKind::Until
        };
        for row in std::mem::take(&mut self.rows) {
            let first = row.pieces.first().filter(|first| is_ending(first) && !row.is_entry());
            let can_take = |above: &&mut Row| {
                above.is_open(reading)
                    && above.pieces.len() + row.pieces.len() <= STATEMENT_LIMIT
                    && first.is_some_and(|first| file(first) == file(&above.pieces[0]))
            };
            match self.rows.last_mut().filter(can_take) {
                Some(above) => above.pieces.extend(row.pieces),
                None => self.rows.push(row),
            }
        }
    }
}
