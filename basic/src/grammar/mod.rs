//! The grammar, over tokenised bytes.
//!
//! One parser serves the compiler, the lints and the built-in firmware, so they cannot disagree.
//! It turns a statement into postfix [`Step`]s. Like the ROM, it stops at the first byte that makes
//! no sense, and the steps before that still count: a running program carries them out first.
//!
//! The text is in the machine's own codes. Everything that the parser says of it is in
//! [common codes](Dialect::common).

mod cursor;
mod expression;
mod line;
mod literal;
mod search;
mod statement;
mod step;

use tsdev_model::{Dialect, Report};

use crate::number::Calculator;
pub use cursor::{end_of_statement, significant};
pub(crate) use expression::{infix_priority, prefix_priority};
pub(crate) use line::STATEMENT_LIMIT;
pub use line::{CheckedLine, CheckedStatement, LAST_LINE_NUMBER, check_line, split_line_number};
pub use search::{Passed, Search};
pub(crate) use statement::VOICE_LIMIT;
pub use step::{Action, After, Kind, Name, Operator, Payload, Step, Type};

/// Where and why a line was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where the machine's editor would put its `?`.
    pub at: usize,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    /// No keyword starts the statement that begins at this offset.
    NotAStatement(usize),
    /// The value that begins at `start` is not of the `wanted` type.
    WrongType {
        wanted: Type,
        start: usize,
    },
    /// This operator does not work on strings.
    NotForStrings,
    /// The name that begins at this offset may have only one letter.
    NameTooLong(usize),
    /// The bracket at this offset follows an element of a number array.
    SecondSubscript(usize),
    UnclosedString(usize),
    /// The literal that begins at this offset is beyond the machine.
    NumberTooBig(usize),
    /// PLAY has a ninth string, which begins at this offset.
    TooManyVoices(usize),
    TooManyStatements,
    TooDeep,
    LineNumberTooBig,
}

impl SyntaxError {
    /// The report that a running program gets.
    pub fn report(self) -> Report {
        match self.problem {
            Problem::NumberTooBig(_) => Report::NUMBER_TOO_BIG,
            Problem::TooDeep => Report::OUT_OF_MEMORY,
            _ => Report::NONSENSE,
        }
    }
}

type Parsed<T = ()> = Result<T, SyntaxError>;

/// Six bytes that the editor adds to a line, and the offset they go before.
pub type HiddenNumber = (usize, [u8; 6]);

pub struct Parser<'a> {
    text: &'a [u8],
    /// How far reading has got.
    pub at: usize,
    dialect: Dialect,
    /// Present for text as typed, whose literals have yet to be worked out.
    pub calculator: Option<Calculator>,
    pub steps: Vec<Step>,
    pub hidden: Vec<HiddenNumber>,
    /// How many expressions have been begun, counting those in brackets.
    pub expressions: u32,
    /// Whether DATA and DEF FN are read, as they are not when a program runs into them.
    reads_definitions: bool,
    depth: usize,
    pending: Vec<expression::PendingOperator>,
}

impl<'a> Parser<'a> {
    /// Reads text as it was typed, checking all of it and working out its numbers.
    pub fn typed(text: &'a [u8], at: usize, dialect: Dialect) -> Parser<'a> {
        Parser {
            calculator: Some(Calculator::new(dialect)),
            ..Parser::stored(text, at, dialect).reading_definitions()
        }
    }

    /// Reads text as it is stored, trusting its hidden numbers and passing over DATA.
    pub fn stored(text: &'a [u8], at: usize, dialect: Dialect) -> Parser<'a> {
        Parser {
            text,
            at,
            dialect,
            calculator: None,
            steps: Vec::new(),
            hidden: Vec::new(),
            expressions: 0,
            reads_definitions: false,
            depth: 0,
            pending: Vec::new(),
        }
    }

    pub fn reading_definitions(self) -> Parser<'a> {
        Parser { reads_definitions: true, ..self }
    }

    fn is_checking(&self) -> bool {
        self.calculator.is_some()
    }

    fn emit(&mut self, action: Action) {
        self.emit_from(self.at, action);
    }

    fn emit_from(&mut self, start: usize, action: Action) {
        self.emit_for(start..self.at, action);
    }

    fn emit_for(&mut self, text: std::ops::Range<usize>, action: Action) {
        let waiting = self.pending.len().min(u8::MAX.into()) as u8;
        self.steps.push(Step { action, text, waiting, depth: self.depth as u8 });
    }

    fn fail<T>(&self, problem: Problem) -> Parsed<T> {
        Err(SyntaxError { at: self.at, problem })
    }
}

/// `text` with the hidden bytes put in.
pub fn with_hidden(text: &[u8], hidden: &[HiddenNumber]) -> Vec<u8> {
    let mut stored = Vec::with_capacity(text.len() + hidden.len() * 6 + 1);
    let mut copied = 0;
    for (at, bytes) in hidden {
        let at = text.len().min(*at);
        stored.extend_from_slice(&text[copied..at]);
        stored.extend_from_slice(bytes);
        copied = at;
    }
    stored.extend_from_slice(&text[copied..]);
    stored
}
