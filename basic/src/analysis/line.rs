//! One line's part of an analysis.

use std::ops::Range;

use tsdev_model::charset::ENTER;
use tsdev_model::{Dialect, Span, token};

use crate::grammar::{Action, CheckedStatement, Parser, Step, SyntaxError, end_of_statement};
use crate::structure::Provenance;
use crate::{Line, NameUse};

#[derive(Clone, Debug)]
pub struct AnalysedLine {
    pub number: u16,
    /// Lines can be out of order, and a jump lands on the first whose number is high enough.
    pub(crate) highest_so_far: u16,
    /// Where a stored line is, header and ENTER included, counted from the program's start.
    pub bytes: Range<usize>,
    /// What follows the number, in the machine's codes. Source has no hidden numbers yet.
    pub text: Vec<u8>,
    /// The same in common codes.
    pub codes: Vec<u8>,
    pub steps: Vec<Step>,
    /// Its part of [`Analysis::statements`](super::Analysis::statements).
    pub statements: Range<usize>,
    /// Its labels, symbols and sprites, by their place in `text`.
    pub names: Vec<NameUse>,
    /// Where it first makes no sense.
    pub error: Option<SyntaxError>,
    /// Whether the machine's editor would take it, and its source has no other fault.
    pub is_sound: bool,
    pub(crate) written: Written,
    /// Of each statement, if the source is structured.
    pub(crate) provenance: Vec<Provenance>,
}

/// How much is known of where a line was written.
#[derive(Clone, Debug)]
pub(crate) enum Written {
    Source(LineSource),
    Statements(Vec<Span>),
}

#[derive(Clone, Debug)]
pub(crate) struct LineSource {
    pub body: Span,
    /// For each byte of the text, the source that made it.
    pub origins: Vec<Range<u32>>,
}

impl LineSource {
    pub fn span(&self, bytes: &Range<usize>) -> Span {
        span_of(self.body, &self.origins, bytes)
    }
}

/// The source of some of a line's bytes; of the end of the line, for bytes past it.
pub(crate) fn span_of(body: Span, origins: &[Range<u32>], bytes: &Range<usize>) -> Span {
    let line_end = origins.last().map_or(body.end, |origin| origin.end as usize);
    let last = bytes.end.saturating_sub(1).max(bytes.start);
    let start = origins.get(bytes.start).map_or(line_end, |origin| origin.start as usize);
    let end = origins.get(last).map_or(line_end, |origin| origin.end as usize);
    Span::new(body.file, start..end.max(start))
}

/// The name of the variable that `step` names, in lower case and without spaces.
pub(crate) fn variable_letters(codes: &[u8], step: &Step) -> impl Iterator<Item = char> {
    let codes = codes.get(step.text.clone()).unwrap_or_default().iter();
    let letters = codes.filter(|code| code.is_ascii_alphanumeric() || **code == b'$');
    letters.map(|code| char::from(code.to_ascii_lowercase()))
}

/// The whole number that `steps` end with, as `100` or `VAL "100"`, and where its digits are.
pub(crate) fn last_literal(codes: &[u8], steps: &[Step]) -> Option<(u16, Range<usize>)> {
    match steps {
        [.., Step { action: Action::Number(number), text, .. }] => {
            let whole = number.to_f64() as u16;
            (f64::from(whole) == number.to_f64()).then(|| (whole, text.clone()))
        }
        [
            ..,
            Step { action: Action::Text, text, .. },
            Step { action: Action::Function(token::VAL), .. },
        ] => {
            let digits = text.start + 1..text.end - 1;
            let value = str::from_utf8(codes.get(digits.clone())?).ok()?.parse().ok()?;
            Some((value, digits))
        }
        _ => None,
    }
}

impl AnalysedLine {
    /// Reads a line that is `offset` bytes into its program, and gives its statements too.
    pub(super) fn of_stored(
        line: &Line,
        offset: usize,
        dialect: Dialect,
    ) -> (AnalysedLine, Vec<CheckedStatement>) {
        let text = &line.body;
        let mut parser = Parser::stored(text, 0, dialect).reading_definitions();
        let mut statements = Vec::new();
        let mut error = None;
        loop {
            let keyword = parser.peek();
            let start = parser.at.min(text.len());
            let first_step = parser.steps.len();
            let is_empty = keyword == ENTER || (keyword == b':' && dialect.has_colons);
            if !is_empty && let Err(found) = parser.statement() {
                error.get_or_insert(found);
                parser.at =
                    if dialect.has_colons { end_of_statement(text, start) } else { text.len() };
            }
            let is_last = keyword == token::REM || parser.peek() == ENTER;
            let end = if is_last { text.len() } else { parser.at };
            statements
                .push(CheckedStatement { text: start..end, steps: first_step..parser.steps.len() });
            if is_last {
                break;
            }
            parser.at += 1;
        }
        let analysed = AnalysedLine {
            number: line.number,
            highest_so_far: 0,
            bytes: offset..offset + line.stored_size(),
            text: text.clone(),
            codes: dialect.common_codes(text),
            steps: parser.steps,
            statements: 0..0,
            names: line.names.clone(),
            provenance: line.provenance.clone(),
            error,
            is_sound: error.is_none(),
            written: Written::Statements(line.statements.clone()),
        };
        (analysed, statements)
    }

    /// Where the text of a stored line starts, counted from the program's start.
    pub fn text_offset(&self) -> usize {
        self.bytes.start + Line::HEADER_SIZE
    }

    /// Where the whole line was written.
    pub fn whole_span(&self) -> Option<Span> {
        match &self.written {
            Written::Source(source) => Some(source.body),
            Written::Statements(spans) => Some(spans.first()?.to(*spans.last()?)),
        }
    }

    /// Where some of its text was written. For a stored line, that is the whole line.
    pub fn span(&self, text: &Range<usize>) -> Option<Span> {
        match &self.written {
            Written::Source(source) => Some(source.span(text)),
            Written::Statements(_) => self.whole_span(),
        }
    }

    /// The name of the variable that `step` names, in lower case and without spaces.
    pub fn name(&self, step: &Step) -> String {
        variable_letters(&self.codes, step).collect()
    }

    /// The whole number that `steps` end with, as `100` or `VAL "100"`, and where its digits are.
    pub fn last_literal(&self, steps: &[Step]) -> Option<(u16, Range<usize>)> {
        last_literal(&self.codes, steps)
    }

    /// The common codes between the quotes, if `step` is a string.
    pub fn string(&self, step: &Step) -> Option<&[u8]> {
        let quoted = self.codes.get(step.text.clone()).filter(|_| step.action == Action::Text)?;
        quoted.get(1..quoted.len().checked_sub(1)?)
    }
}
