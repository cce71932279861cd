//! Working out expressions in a session that stands still, and changing what they name.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use tsdev_emulator::Chip;
use tsdev_model::{Diagnostic, Location};
use tsdev_project::Map;

use super::{Target, VariablePart};
use crate::expression::{
    Assignment, Evaluated, EvaluationError, Evaluator, Expression, Function, Memo, Register, Term,
};
use crate::{Locator, Point, Session, Value};

/// A session, with all that can be known of it at a stop.
#[derive(Clone, Copy)]
pub struct Stopped<'a> {
    pub locator: Locator<'a>,
    /// Since the last stop.
    pub t_states: Option<i64>,
    pub report: Option<&'a str>,
}

/// A change that has been worked out, and is yet to be made.
pub(crate) enum Change {
    Register(Register, u16),
    Memory(Location, Vec<u8>),
    Variable(String, Value),
}

fn sentence(error: Diagnostic) -> String {
    [vec![error.message], error.hints].concat().join("; ")
}

impl<'a> Stopped<'a> {
    pub fn at(locator: Locator<'a>) -> Stopped<'a> {
        Stopped { locator, t_states: None, report: None }
    }

    pub(super) fn map(self) -> &'a Map {
        static NONE: LazyLock<Map> = LazyLock::new(Map::default);
        self.locator.project.map_or(&NONE, |(build, _)| &build.map)
    }

    /// The numbers for which a jump would lead to the statement that is about to run.
    fn lines_reached(self) -> Range<u32> {
        let session = self.locator.session;
        let is_at_line =
            |at: &crate::Position| at.statement == 1 && session.point() == Some(Point::Statement);
        let Some(at) = session.position().filter(is_at_line) else { return 0..0 };
        let before = session.lines().take_while(|line| line.number < at.line).last();
        before.map_or(0, |line| u32::from(line.number) + 1)..u32::from(at.line) + 1
    }

    /// An error is given as a sentence, since a lone expression has no file to point into.
    pub fn evaluate<T>(
        self,
        work: impl FnOnce(&mut Evaluator) -> Evaluated<T>,
    ) -> Result<T, String> {
        let session = self.locator.session;
        let cpu = &session.machine.cpu;
        let mut evaluator = Evaluator {
            session,
            map: self.map(),
            cpu,
            lines: self.lines_reached(),
            instruction: Some(session.pc()).filter(|_| session.point() == Some(Point::Instruction)),
            t_states: self.t_states.map(i64::unsigned_abs),
            report: self.report,
            values: &BTreeMap::new(),
            memo: &mut Memo::default(),
        };
        work(&mut evaluator).map_err(|error| match error {
            EvaluationError::Failed(error) => sentence(*error),
            EvaluationError::Missing(name, _) => sentence(evaluator.no_variable(&name)),
        })
    }

    /// What an expression names, if that can be set.
    pub fn target_of(self, expression: &Expression) -> Result<Option<Target>, String> {
        self.evaluate(|evaluator| {
            Ok(Some(match &expression.term {
                Term::Register(register) => Target::Register(*register),
                Term::Function(function @ (Function::Peek | Function::PeekWord), address) => {
                    let size = if *function == Function::Peek { 1 } else { 2 };
                    Target::Memory { address: evaluator.location(&address[0])?, size }
                }
                Term::Variable(name, subscripts) => {
                    let subscripts = subscripts.iter().map(|it| evaluator.word(it));
                    Target::Variable(VariablePart::named(
                        name,
                        subscripts.collect::<Evaluated<_>>()?,
                    ))
                }
                _ => return Ok(None),
            }))
        })
    }

    /// `text` may still end with the hex that followed the old value.
    pub(crate) fn change(self, target: &Target, text: &str) -> Result<Change, String> {
        let plain =
            text.rsplit_once(" ($").filter(|(number, _)| number.trim().parse::<i64>().is_ok());
        let value = Expression::parse(plain.map_or(text, |it| it.0)).map_err(|it| sentence(*it))?;
        self.evaluate(|evaluator| {
            Ok(match target {
                Target::Register(register) => Change::Register(
                    *register,
                    evaluator.bits(&value, register.largest().into())? as u16,
                ),
                Target::Memory { address, size } => {
                    let bits = evaluator.bits(&value, u32::MAX >> (32 - 8 * u32::from(*size)))?;
                    Change::Memory(*address, bits.to_le_bytes()[..usize::from(*size)].to_vec())
                }
                Target::Variable(VariablePart { name, subscripts, .. }) => {
                    let number = |it: &u16| Expression {
                        span: value.span,
                        term: Term::Number((*it).into()),
                    };
                    let subscripts: Vec<Expression> = subscripts.iter().map(number).collect();
                    match evaluator.assignment(name, &subscripts, &value, value.span)? {
                        Assignment::Poke(address, bytes) => Change::Memory(address.into(), bytes),
                        Assignment::Make(value) => Change::Variable(name.clone(), value),
                    }
                }
            })
        })
    }
}

impl Change {
    pub fn make(self, session: &mut Session) -> Result<(), String> {
        match self {
            Change::Register(register, value) => {
                let old = session.machine.cpu.pc;
                register.set(&mut session.machine.cpu, value);
                if session.machine.cpu.pc != old {
                    session.send_cpu();
                }
            }
            Change::Memory(address, bytes) => {
                let addresses = address.range(bytes.len()).map(Location::from_index);
                let is_ram = |at: &Location| session.machine.chip_at(*at) == Chip::Ram;
                if addresses.filter(is_ram).count() < bytes.len() {
                    return Err(format!("{} bytes from {address} are not all in RAM", bytes.len()));
                }
                if session.is_compiled() && session.variables_range().contains(&address.address) {
                    session.lend_to_interpreter();
                    if session.is_compiled() {
                        return Err(
                            "the program is compiled, so stop at a statement to set a variable"
                                .to_owned(),
                        );
                    }
                }
                session.machine.poke_bytes_at(address, &bytes);
            }
            Change::Variable(name, value) if session.point() == Some(Point::Statement) => {
                session.set_written_variable(&name, &value).map_err(|error| error.to_string())?
            }
            Change::Variable(name, _) => {
                return Err(format!(
                    "`{name}` would move BASIC's memory, so stop at a statement to set it"
                ));
            }
        }
        Ok(())
    }
}
