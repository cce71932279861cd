//! A whole line, checked as the machine's editor checks it.

use std::ops::Range;

use tsdev_model::Dialect;
use tsdev_model::charset::ENTER;

use super::{Action, HiddenNumber, Parser, Problem, Step, SyntaxError, significant};

pub const LAST_LINE_NUMBER: u16 = 9999;
pub(crate) const STATEMENT_LIMIT: usize = 127;

#[derive(Clone, Debug, Default)]
pub struct CheckedLine {
    pub steps: Vec<Step>,
    /// Numbered as the machine numbers them: THEN ends one, and empty ones count.
    pub statements: Vec<CheckedStatement>,
    pub hidden: Vec<HiddenNumber>,
    /// With an error, the rest describes the line up to there.
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Debug)]
pub struct CheckedStatement {
    pub text: Range<usize>,
    /// Its part of [`CheckedLine::steps`].
    pub steps: Range<usize>,
}

/// Reads the line number that `typed` starts with, which is 0 if it has none, and gives the offset
/// of what follows.
pub fn split_line_number(typed: &[u8], dialect: Dialect) -> Result<(u16, usize), SyntaxError> {
    let mut at = significant(typed, 0, dialect).min(typed.len());
    let mut number = 0u16;
    while let Some(digit @ b'0'..=b'9') = typed.get(at).map(|byte| dialect.common(*byte)) {
        number = number.saturating_mul(10).saturating_add((digit - b'0').into());
        at = if dialect.has_lax_numbers { significant(typed, at + 1, dialect) } else { at + 1 };
    }
    match number {
        number @ ..=LAST_LINE_NUMBER => Ok((number, at)),
        _ => Err(SyntaxError { at, problem: Problem::LineNumberTooBig }),
    }
}

/// Checks the statements of a line as typed, without its number.
pub fn check_line(typed: &[u8], dialect: Dialect) -> CheckedLine {
    let mut parser = Parser::typed(typed, 0, dialect);
    let mut statements = Vec::new();
    // Giving back room at the end costs less than growing.
    parser.hidden.reserve(typed.len().min(200) / 3);
    parser.steps.reserve(typed.len().min(200));
    let error = loop {
        if statements.len() == STATEMENT_LIMIT && dialect.has_colons {
            break parser.fail::<()>(Problem::TooManyStatements).err();
        }
        let is_empty = parser.at_statement_end();
        let start = parser.at;
        let first_step = parser.steps.len();
        let outcome = if is_empty { Ok(()) } else { parser.statement() };
        let steps = first_step..parser.steps.len();
        let at_then = parser.steps[steps.clone()]
            .last()
            .is_some_and(|step| matches!(step.action, Action::If));
        statements.push(CheckedStatement { text: start..parser.at, steps });
        if outcome.is_err() || parser.peek() == ENTER {
            break outcome.err();
        } else if !at_then && !parser.at_statement_end() {
            let wanted = if dialect.has_colons {
                "`:` or the end of the line"
            } else {
                "the end of the line"
            };
            break parser.fail::<()>(Problem::Expected(wanted)).err();
        }
        parser.advance();
    };
    // An ENTER put in by an escape would end the line early.
    let is_remark = parser.steps.last().is_some_and(|step| step.action == Action::SkipLine);
    let stray = parser.fail::<()>(Problem::Expected("the end of the line")).err();
    let error = error.or(stray.filter(|_| parser.at < typed.len() && !is_remark));
    if parser.at > typed.len() {
        // A control code at the end has taken its operands from beyond the line.
        for Range { start, end } in parser.steps.iter_mut().map(|step| &mut step.text) {
            *start = typed.len().min(*start);
            *end = typed.len().min(*end);
        }
    }
    parser.steps.shrink_to_fit();
    parser.hidden.shrink_to_fit();
    statements.shrink_to_fit();
    CheckedLine { steps: parser.steps, statements, hidden: parser.hidden, error }
}
