//! The expressions of test files and of the debugger. `docs/tests.md` is their manual.

mod evaluate;
mod grammar;
mod register;
mod screen;
pub mod text;
mod variables;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use tsdev_emulator::z80::Z80;
use tsdev_model::{Diagnostic, Location, Sources, Span};
use tsdev_project::Map;

use crate::{Session, Variable};
pub use evaluate::Value;
pub use grammar::{Expression, Function, Operator, Term};
pub use register::Register;
use screen::Screen;
pub use variables::Assignment;
pub use words::{Parsed, Word, Words};

pub enum EvaluationError {
    Failed(Box<Diagnostic>),
    /// A variable that does not exist, though the program may yet make it.
    Missing(String, Span),
}

pub type Evaluated<T> = Result<T, EvaluationError>;

impl From<Diagnostic> for EvaluationError {
    fn from(error: Diagnostic) -> EvaluationError {
        EvaluationError::Failed(error.into())
    }
}

/// All that an expression can ask about.
pub struct Evaluator<'a> {
    pub session: &'a Session,
    pub map: &'a Map,
    /// The session's own, unless a routine has been called aside from it.
    pub cpu: &'a Z80,
    /// The numbers for which a jump would lead to the statement that is about to run.
    pub lines: Range<u32>,
    /// The instruction that is about to run.
    pub instruction: Option<Location>,
    pub t_states: Option<u64>,
    pub report: Option<&'a str>,
    /// The user's own names, which hide BASIC's.
    pub values: &'a BTreeMap<String, Value>,
    pub memo: &'a mut Memo,
}

/// What has been read from a session, so that the next expression need not read it again.
#[derive(Default)]
pub struct Memo {
    screen: Option<Screen>,
    variables: Option<Rc<[Variable]>>,
    /// Working out one value is 1, and other work is priced by about how much longer it takes.
    pub work: usize,
}

impl Memo {
    pub const BYTES_AT_ONCE: usize = 8;
    const VARIABLE: usize = 4;
    const SYMBOL: usize = 20;
    const SCREEN: usize = 100;

    /// Call this whenever the session has run or been changed.
    pub fn forget(&mut self) {
        self.variables = None;
    }

    /// The screen, with a character for every column. Inverse video reads as plain.
    pub fn rows(&mut self, session: &Session) -> &[String] {
        self.work += Memo::SCREEN;
        self.screen.get_or_insert_with(|| Screen::new(session)).rows(session)
    }
}

impl Expression {
    /// One that stands alone, so that its spans are in no file.
    pub fn parse(text: &str) -> Parsed<Expression> {
        let file = Sources::default().add("", "");
        let mut words = Words::of(text, Span::new(file, 0..text.len()))?;
        if words.peek().is_none() {
            return Err(Diagnostic::error("expected a value").into());
        }
        let expression = words.expression()?;
        words.finish().map(|()| expression)
    }
}
