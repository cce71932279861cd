//! Assembler is laid out in columns: labels, statements and comments.

use super::Layout;
use crate::syntax::{Kind, Line, Role, Token};

const STATEMENT_COLUMN: usize = 8;
const COMMENT_COLUMN: usize = 32;
/// A comment that is indented this far goes on with the one at the end of the line above.
const CONTINUATION_COLUMN: usize = 16;
/// A longer label or statement does not push its neighbours out.
const WIDEST_LABEL: usize = 32;
const WIDEST_CODE: usize = 56;
const TAB: usize = 8;

/// A line, in its parts.
struct Row<'a> {
    line: &'a Line,
    /// With its colon.
    label: &'a [Token],
    statement: &'a [Token],
    comment: Option<&'a Token>,
    /// Blanks in it may matter, or its first word may be a label.
    is_fixed: bool,
    /// Where its code ends, once that is laid out.
    width: usize,
}

/// The column after `text`, which starts at `column`.
fn advanced(column: usize, text: &str) -> usize {
    text.chars().fold(column, |column, character| match character {
        '\t' => (column + 1).next_multiple_of(TAB),
        _ => column + 1,
    })
}

fn column_after(widths: impl Iterator<Item = usize>, widest: usize, least: usize) -> usize {
    let width = widths.filter(|width| *width < widest).max().unwrap_or(0);
    least.max(width + 1)
}

impl<'a> Layout<'a> {
    pub(super) fn assembler(&mut self, lines: &'a [Line]) {
        let mut rows = Vec::new();
        let mut is_continued = false;
        for line in lines {
            let continues = self.text(&line.range).trim_end().ends_with('\\');
            let row = self.row(line);
            rows.push(Row { is_fixed: row.is_fixed || continues || is_continued, ..row });
            is_continued = continues;
        }
        let has_both = |row: &Row| !row.label.is_empty() && !row.statement.is_empty();
        for run in rows.chunk_by_mut(|one, next| has_both(one) && has_both(next)) {
            let widths = run.iter().map(|row| self.width(row.label));
            let column = column_after(widths, WIDEST_LABEL, STATEMENT_COLUMN);
            for row in run.iter_mut().filter(|row| !row.is_fixed) {
                row.width = self.code(row, column);
            }
        }
        let has_code = |row: &Row| !row.label.is_empty() || !row.statement.is_empty();
        let is_indented =
            |row: &Row| row.comment.is_some_and(|it| it.range.start > row.line.range.start);
        for run in rows.chunk_by(|one, next| {
            (has_code(one) || is_indented(one)) && (has_code(next) || is_indented(next))
        }) {
            let commented = run.iter().filter(|row| row.comment.is_some() && has_code(row));
            let column = column_after(commented.map(|row| row.width), WIDEST_CODE, COMMENT_COLUMN);
            self.comments(run, column);
        }
    }

    fn row(&self, line: &'a Line) -> Row<'a> {
        let mut tokens = self.tokens(line);
        // These are the comments that can lie inside a statement, or go on over lines.
        let is_enclosed = |token: &Token| token.kind == Kind::Comment && token.is_attached;
        let mut is_fixed = tokens.iter().any(is_enclosed);
        let comment = tokens.last().filter(|last| last.kind == Kind::Comment);
        tokens = &tokens[..tokens.len() - comment.iter().len()];
        let length = match tokens {
            [Token { kind: Kind::Name(_, Role::Definition | Role::Assignment), .. }, rest @ ..] => {
                1 + rest.iter().take_while(|token| token.is_attached).count()
            }
            _ => 0,
        };
        let (label, statement) = tokens.split_at(length);
        // The first column has a meaning, so a word crosses it only if the build knows what it is.
        if let Some(first) = tokens.first() {
            let places = &self.document.snapshot.index().places;
            let is_label = places.is_label(self.document.file, first.range.start);
            let is_in_margin = first.range.start == line.range.start;
            let has_colon = label.last().is_some_and(|it| self.text(&it.range).ends_with(':'));
            is_fixed |= match label {
                [] => {
                    is_in_margin
                        && (is_label != Some(false)
                            || first.kind == Kind::Directive
                                && self.text(&first.range).starts_with('#'))
                }
                _ => !is_in_margin && (is_label != Some(true) || !has_colon),
            };
            is_fixed |= statement
                .first()
                .is_some_and(|first| first.kind == Kind::Sign && self.text(&first.range) != "=");
        }
        let end = tokens.last().map_or(line.range.start, |last| last.range.end);
        Row { line, label, statement, comment, is_fixed, width: self.column_of(line, end) }
    }

    fn column_of(&self, line: &Line, offset: usize) -> usize {
        advanced(0, self.text(&(line.range.start..offset)))
    }

    fn width(&self, tokens: &[Token]) -> usize {
        let ends = tokens.first().zip(tokens.last());
        ends.map_or(0, |(first, last)| {
            self.text(&(first.range.start..last.range.end)).chars().count()
        })
    }

    /// Lays out a row's label and statement, and gives the column at which they end.
    fn code(&mut self, row: &Row, column: usize) -> usize {
        let mut end = row.line.range.start;
        let mut width = 0;
        if let Some((first, last)) = row.label.first().zip(row.label.last()) {
            self.space(end..first.range.start, 0);
            end = last.range.end;
            width = self.width(row.label);
        }
        let Some(first) = row.statement.first() else { return width };
        let gap = column.saturating_sub(width).max(1);
        self.space(end..first.range.start, gap);
        width += gap + self.width(&row.statement[..1]);

        let text = self.document.text();
        let is_comma = |token: &Token| &text[token.range.clone()] == ",";
        for (index, [one, next]) in row.statement.array_windows().enumerate() {
            let gap = one.range.end..next.range.start;
            // Other operands may be lined up as a table, or be a macro's text.
            if index == 0 && !gap.is_empty() {
                self.space(gap, 1);
                width += 1;
            } else if first.kind == Kind::Mnemonic && is_comma(one) != is_comma(next) {
                self.space(gap, 0);
            } else {
                width = advanced(width, &text[gap]);
            }
            width = advanced(width, &text[next.range.clone()]);
        }
        width
    }

    fn comments(&mut self, rows: &[Row], column: usize) {
        // The column of the comment after the last row's code.
        let mut above = None;
        for row in rows {
            let code_end = row.statement.last().or(row.label.last()).map(|last| last.range.end);
            let start = code_end.unwrap_or(row.line.range.start);
            let Some(comment) = row.comment.filter(|_| !row.is_fixed) else {
                above = None;
                if !row.is_fixed {
                    self.trim(row.line);
                }
                continue;
            };
            let gap = start..comment.range.start;
            let was_at = self.column_of(row.line, comment.range.start);
            match (code_end, above) {
                // `//` may be a part of something else.
                (Some(_), _) if gap.is_empty() && !self.text(&comment.range).starts_with(';') => {}
                (Some(_), _) => {
                    let width = column.saturating_sub(row.width).max(1);
                    self.space(gap, width);
                    above = Some(row.width + width);
                }
                (None, _) if gap.is_empty() => {}
                (None, Some(column)) if was_at >= CONTINUATION_COLUMN => self.space(gap, column),
                (None, _) => {
                    self.space(gap, STATEMENT_COLUMN);
                    above = None;
                }
            }
            self.trim(row.line);
        }
    }
}
