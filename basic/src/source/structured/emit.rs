//! Making the stored lines that were planned, now that every symbol is known.

use std::collections::BTreeMap;
use std::ops::Range;

use tsdev_model::{Diagnostic, Dialect, Sources, Span, token};

use super::Lowering;
use super::clause::Reading;
use super::expand::Expander;
use super::layout::{Form, Mark, Piece};
use super::precedence::{append_opposite, is_logic};
use crate::source::compile::ReadLines;
use crate::source::typed_line::TypedLine;
use crate::structure::Condition;
use crate::variables::Position;
use crate::{Names, Outline, Typed};

impl Lowering {
    pub fn emit(&self, outline: &Outline, sources: &Sources, names: &Names) -> ReadLines {
        let Outline { macros, labels, options, .. } = outline;
        let reading = Reading::of(&self.written, macros, *options, sources, names, labels);
        let reading = match reading.and_then(|reading| self.check_plan(reading)) {
            Ok(reading) => reading,
            Err(errors) => return ReadLines { errors, ..ReadLines::default() },
        };
        let mut expander = Expander::new(&reading, &self.letters, options.model, sources);
        expander.define_constants();
        let statements: Vec<Typed> =
            (0..reading.clauses.len()).map(|clause| expander.statement(clause)).collect();
        let rows = self.rows.iter().zip(&self.numbers).filter(|(row, _)| !row.is_empty());
        let lines = rows.map(|(row, number)| self.line(*number, row, &reading, &statements));

        let Expander { mut structure, errors, .. } = expander;
        structure.blocks.clone_from(&self.blocks);
        structure.conditions = self.conditions(&statements, reading.dialect);
        let filled = reading.lines.iter().filter(|line| !line.codes.is_empty());
        structure.lines = filled.map(|line| line.span(0..line.codes.len())).collect();
        structure.lines.sort();
        structure.comments = reading.lines.iter().filter_map(|line| line.typed.comment).collect();
        // After an error in a block or a statement, the lines are not those that were meant.
        let is_whole = errors.is_empty() && !outline.diagnostics.has_errors();
        ReadLines { lines: lines.collect(), is_whole, errors, structure: Some(structure) }
    }

    fn conditions(&self, statements: &[Typed], dialect: Dialect) -> BTreeMap<Position, Condition> {
        let mut conditions = BTreeMap::new();
        for (row, line) in self.rows.iter().zip(&self.numbers) {
            for (piece, statement) in row.iter().zip(1..) {
                if let Form::Test { is_negated } = piece.form {
                    let mut logic = dialect.common_codes(&statements[piece.clause].bytes);
                    logic.retain(|code| is_logic(*code));
                    conditions.insert(
                        Position { line: *line, statement },
                        Condition { is_negated, logic },
                    );
                }
            }
        }
        conditions
    }

    /// A symbol with punctuation in it, or a sprite with a quote, can end a statement elsewhere than
    /// the plan had it.
    fn check_plan(&self, reading: Reading) -> Result<Reading, Vec<Diagnostic>> {
        let kinds = reading.clauses.iter().map(|clause| clause.kind);
        if kinds.clone().eq(self.kinds.iter().copied()) {
            return Ok(reading);
        }
        let alike = kinds.zip(&self.kinds).take_while(|(is, was)| is == *was).count();
        let span = reading.clauses.len().checked_sub(1).map(|last| reading.span(alike.min(last)));
        let error =
            Diagnostic::error("a symbol or a sprite near here changes where a statement ends");
        let errors: Vec<Diagnostic> = reading.errors().collect();
        Err(if errors.is_empty() { vec![error.at(span)] } else { errors })
    }

    fn line(
        &self,
        number: u16,
        row: &[Piece],
        reading: &Reading,
        statements: &[Typed],
    ) -> TypedLine {
        let dialect = reading.dialect;
        let mut line = Typed::default();
        let mut body = reading.span(row[0].clause);
        let mut separator = None;
        for piece in row {
            let (statement, span) = (&statements[piece.clause], reading.span(piece.clause));
            let origin: Range<u32> = span.start as u32..span.end as u32;
            if let Some(code) = separator {
                let end = line.origins.last().map_or(origin.start, |last| last.end);
                line.push(&[dialect.own(code)], end..end);
            }
            let length = statement.bytes.len();
            match piece.form {
                Form::Test { is_negated: true } | Form::SecondTest if length > 1 => {
                    line.append(statement, 0..1);
                    append_opposite(&mut line, statement, 1..length, dialect);
                }
                Form::Jump(Mark(mark)) => {
                    let digits = self.numbers[self.marks[mark]].to_string();
                    line.push(
                        &dialect.own_codes(&[&[token::GO_TO], digits.as_bytes()].concat()),
                        origin,
                    );
                }
                _ => line.append(statement, 0..length),
            }
            line.provenance.push(piece.provenance(reading));
            separator = Some(if piece.is_test() { token::THEN } else { b':' });
            if piece.form != Form::Copy {
                body = Span::to(body, span);
            }
        }
        TypedLine::new(number, body, line, dialect)
    }
}
