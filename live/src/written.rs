//! A running program's variables and CONSTs, by the names that its source gives them.
//!
//! In any notation but the structured one, those are the machine's own names.

use tsdev_basic::analysis::{AnalysedLine, VariableName};
use tsdev_basic::grammar::{Action, After, Kind, Parser, Step};
use tsdev_basic::structure::{Meaning, Structure, WrittenName};
use tsdev_basic::{Analysis, Number};
use tsdev_model::{sysvar, token};

use crate::trace::basic::operand::Operand;
use crate::trace::basic::origin::Datum;
use crate::{Session, Value, Variable, VariableError};

/// The structured programs of a build. The one in memory comes first, since the others have the
/// same letters only if they are merged with it.
pub(crate) struct Vocabulary<'a>(Vec<&'a Structure>);

impl<'a> Vocabulary<'a> {
    fn written(&self, stored: &VariableName) -> Option<&'a WrittenName> {
        self.0.iter().find_map(|it| Some(&it.names[it.index_of_stored(stored)?]))
    }

    /// The variable or CONST that is written `text`.
    pub fn find(&self, text: &str, kind: Kind) -> Option<&'a WrittenName> {
        let found = self.0.iter().find_map(|structure| structure.find(text, kind))?;
        let owner = found.variable().and_then(|stored| self.written(&stored));
        owner.is_none_or(|owner| owner.text.eq_ignore_ascii_case(text)).then_some(found)
    }

    pub fn function(&self, text: &str) -> Option<&'a WrittenName> {
        let mut names = self.0.iter().flat_map(|structure| &structure.names);
        names.find(|name| {
            matches!(name.meaning, Meaning::Function { .. }) && name.text.eq_ignore_ascii_case(text)
        })
    }

    /// None for a CONST, and for a letter that has been given to another name.
    pub fn stored(&self, written: &VariableName) -> Option<VariableName> {
        match self.find(&written.text, written.kind) {
            Some(name) => name.variable(),
            None => self.written(written).is_none().then(|| written.clone()),
        }
    }

    /// The CONST that is written `text`, with its value as it would be typed.
    pub fn constant(&self, text: &str) -> Option<&'a [u8]> {
        let kind = if text.ends_with('$') { Kind::String } else { Kind::Number };
        match &self.find(text, kind)?.meaning {
            Meaning::Constant { value } => Some(value),
            _ => None,
        }
    }
}

impl Session {
    pub(crate) fn vocabulary(&self) -> Vocabulary<'_> {
        let units = self.names.iter().flat_map(|map| &map.units);
        let analyses = units.filter_map(|unit| unit.analysis.as_ref());
        let mut structured: Vec<&Analysis> = analyses.filter(|it| it.structure.is_some()).collect();
        if structured.len() > 1
            && let Some(loaded) = structured.iter().position(|analysis| self.holds(analysis))
        {
            structured[..=loaded].rotate_right(1);
        }
        Vocabulary(structured.iter().filter_map(|analysis| analysis.structure.as_deref()).collect())
    }

    /// Whether every line of a source is in memory, where it also has its hidden numbers.
    fn holds(&self, source: &Analysis) -> bool {
        let mut stored = self.lines();
        let is_stored = |line: &AnalysedLine| {
            stored.find(|it| it.number >= line.number).is_some_and(|it| {
                let mut body = it.body().iter();
                it.number == line.number && line.text.iter().all(|code| body.any(|own| own == code))
            })
        };
        source.lines.iter().all(is_stored)
    }

    /// As [`Session::variables`], with the source's names in lower case.
    pub fn written_variables(&self) -> Vec<Variable> {
        let (vocabulary, mut variables) = (self.vocabulary(), self.variables());
        for variable in variables.iter_mut().filter(|_| !vocabulary.0.is_empty()) {
            if let Some(name) = vocabulary.written(&variable.full_name()) {
                variable.name = name.text.to_ascii_lowercase();
            }
        }
        variables
    }

    /// As [`Session::set_variable`], by the source's name.
    pub fn set_written_variable(&mut self, name: &str, value: &Value) -> Result<(), VariableError> {
        let written = VariableName { text: name.to_owned(), kind: value.kind() };
        let stored = self.vocabulary().stored(&written);
        let stored = stored.ok_or_else(|| VariableError::Taken(name.to_owned()))?;
        self.set_variable(&stored.text, value).map_err(|error| match error {
            VariableError::NoRoom(_) => VariableError::NoRoom(name.to_owned()),
            other => other,
        })
    }

    /// What the machine makes of a CONST's value. None if that would stop it with a report.
    pub(crate) fn constant_value(&self, typed: &[u8]) -> Option<Datum> {
        let mut parser = Parser::typed(typed, 0, self.machine.model().dialect);
        parser.expression().ok()?;
        let mut stack = Vec::new();
        for step in &parser.steps {
            let result = self.constant_step(step, typed, &mut stack)?;
            stack.push(result);
        }
        stack.pop()?.value
    }

    fn constant_step(
        &self,
        step: &Step,
        typed: &[u8],
        stack: &mut Vec<Operand>,
    ) -> Option<Operand> {
        let dialect = self.machine.model().dialect;
        let known = |value: Datum| Operand { value: Some(value), ..Operand::default() };
        let slice = |string: Operand, first: u16, last: u16| {
            let length = (usize::from(last) + 1).saturating_sub(first.into());
            Some(string.slice(first.checked_sub(1)?.into(), length))
        };
        Some(match step.action {
            Action::Number(number) => Operand::plain(number),
            Action::Text => {
                let mut codes = typed[step.text.start + 1..step.text.end - 1].to_vec();
                let mut is_second = true;
                codes.retain(|code| {
                    is_second ^= *code == dialect.own(b'"');
                    *code != dialect.own(b'"') || is_second
                });
                known(Datum::Text(codes.into()))
            }
            Action::Negate => stack.pop()?.negate(),
            Action::Operator(operator) => {
                let right = stack.pop()?;
                stack.pop()?.operate(operator, right, dialect)
            }
            Action::Function(token::PI) => Operand::plain(Number::PI),
            Action::Function(token::VAL) => known(self.constant_value(stack.pop()?.text()?)?),
            Action::Function(keyword) => stack.pop()?.apply(keyword, dialect),
            Action::UsrOfString => stack.pop()?.udg_address(self.machine.peek_word(sysvar::UDG))?,
            Action::SliceFromStart => Operand::plain(1u16),
            Action::Subscript(After::Close) => {
                let place = stack.pop()?.whole()?;
                slice(stack.pop()?, place, place)?
            }
            Action::SliceTo { given } => {
                let last = if given { Some(stack.pop()?.whole()?) } else { None };
                let (first, string) = (stack.pop()?.whole()?, stack.pop()?);
                let last = last.unwrap_or(string.text()?.len() as u16);
                slice(string, first, last)?
            }
            // The other steps of a slice leave their operands for its last.
            _ => stack.pop()?,
        })
    }
}
