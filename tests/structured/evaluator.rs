//! Runs a generated program by walking its tree. It shares nothing with tsdev.

use std::collections::BTreeMap;

use super::generator::{Loop, Name, Number, Program, SIZE, Statement, Text};

/// A program that passes one of these is not used.
const LARGEST_NUMBER: i64 = 30_000;
const LONGEST_TEXT: usize = 300;
const MOST_STATEMENTS: usize = 1500;

#[derive(Default)]
pub struct Outcome {
    pub numbers: BTreeMap<Name, i64>,
    pub strings: BTreeMap<Name, String>,
    /// Row after row.
    pub arrays: BTreeMap<Name, Vec<i64>>,
    pub statements: usize,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Exit(Option<Loop>),
    Return,
}

struct Evaluator<'a> {
    program: &'a Program,
    state: Outcome,
}

type Arguments<'a> = &'a [(Name, i64)];

pub fn run(program: &Program) -> Option<Outcome> {
    let mut evaluator = Evaluator { program, state: Outcome::default() };
    evaluator.body(&program.set_up)?;
    evaluator.body(&program.main)?;
    Some(evaluator.state)
}

fn compare<T: Ord>(left: T, operator: &str, right: T) -> i64 {
    i64::from(match operator {
        "=" => left == right,
        "<>" => left != right,
        "<" => left < right,
        ">" => left > right,
        "<=" => left <= right,
        _ => left >= right,
    })
}

impl Evaluator<'_> {
    fn index(&self, [row, column]: &[Number; 2], arguments: Arguments) -> Option<usize> {
        Some(
            ((self.number(row, arguments)? - 1) * SIZE + self.number(column, arguments)? - 1)
                as usize,
        )
    }

    fn number(&self, number: &Number, arguments: Arguments) -> Option<i64> {
        let inner = |number: &Number| self.number(number, arguments);
        let value = match number {
            Number::Literal(value) | Number::Hexadecimal(value) => *value,
            Number::Named(name) => {
                let constant = self.program.constants.iter().find(|it| it.0 == *name);
                match (arguments.iter().find(|it| it.0 == *name), constant) {
                    (Some((_, value)), _) => *value,
                    (None, Some((_, value))) => self.number(value, &[])?,
                    (None, None) => self.state.numbers[name],
                }
            }
            Number::Element(name, at) => self.state.arrays[name][self.index(at, arguments)?],
            Number::Prefix("-", operand) => -inner(operand)?,
            Number::Prefix("NOT", operand) => i64::from(inner(operand)? == 0),
            Number::Prefix("ABS", operand) => inner(operand)?.abs(),
            Number::Prefix(_, operand) => inner(operand)?.signum(),
            Number::Infix(operator, operands) => {
                match (inner(&operands[0])?, *operator, inner(&operands[1])?) {
                    (left, "+", right) => left + right,
                    (left, "-", right) => left - right,
                    (left, "*", right) => left * right,
                    (_, "AND", 0) => 0,
                    (left, "AND", _) | (left, "OR", 0) => left,
                    (_, "OR", _) => 1,
                    (left, comparison, right) => compare(left, comparison, right),
                }
            }
            Number::Half(operand) => inner(operand)?.div_euclid(2),
            Number::Length(text) => self.text(text)?.len() as i64,
            Number::Compare(how, texts) => {
                compare(self.text(&texts[0])?, how, self.text(&texts[1])?)
            }
            Number::Call(name, values) => {
                let function = self.program.functions.iter().find(|it| it.name == *name).unwrap();
                let [first, second] = function.parameters;
                let arguments = [(first, inner(&values[0])?), (second, inner(&values[1])?)];
                self.number(&function.value, &arguments)?
            }
            Number::Bracketed(operand) => inner(operand)?,
        };
        (value.abs() <= LARGEST_NUMBER).then_some(value)
    }

    fn text(&self, text: &Text) -> Option<String> {
        let value = match text {
            Text::Literal(letters) => letters.clone(),
            Text::Named(name) => {
                match self.program.text_constants.iter().find(|it| it.0 == *name) {
                    Some((_, value)) => self.text(value)?,
                    None => self.state.strings[name].clone(),
                }
            }
            Text::Join(texts) => self.text(&texts[0])? + &self.text(&texts[1])?,
            Text::Initial(text) => self.text(text)?[..1].to_owned(),
        };
        (value.len() <= LONGEST_TEXT).then_some(value)
    }

    fn holds(&self, condition: &Number) -> Option<bool> {
        Some(self.number(condition, &[])? != 0)
    }

    fn body(&mut self, body: &[Statement]) -> Option<Flow> {
        for statement in body {
            self.state.statements += 1;
            let flow =
                self.statement(statement).filter(|_| self.state.statements < MOST_STATEMENTS)?;
            if flow != Flow::Next {
                return Some(flow);
            }
        }
        Some(Flow::Next)
    }

    /// Runs one turn of a loop. Gives what follows the loop, if the turn has left it.
    fn turn(&mut self, kind: Loop, body: &[Statement]) -> Option<Option<Flow>> {
        Some(match self.body(body)? {
            Flow::Next => None,
            Flow::Exit(named) if named.is_none_or(|named| named == kind) => Some(Flow::Next),
            other => Some(other),
        })
    }

    fn statement(&mut self, statement: &Statement) -> Option<Flow> {
        match statement {
            Statement::Let(name, value) => {
                self.state.numbers.insert(*name, self.number(value, &[])?);
            }
            Statement::LetElement(name, at, value) => {
                let (index, value) = (self.index(at, &[])?, self.number(value, &[])?);
                self.state.arrays.get_mut(name).unwrap()[index] = value;
            }
            Statement::LetText(name, value) => {
                self.state.strings.insert(*name, self.text(value)?);
            }
            Statement::Dim(name) => {
                self.state.arrays.insert(*name, vec![0; (SIZE * SIZE) as usize]);
            }
            Statement::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.holds(condition)? {
                        return self.body(body);
                    }
                }
                return self.body(otherwise.as_deref().unwrap_or_default());
            }
            Statement::While(condition, body) => {
                while self.holds(condition)? {
                    if let Some(flow) = self.turn(Loop::While, body)? {
                        return Some(flow);
                    }
                }
            }
            Statement::Repeat(body, condition) => loop {
                if let Some(flow) = self.turn(Loop::Repeat, body)? {
                    return Some(flow);
                } else if condition.as_ref().map_or(Some(false), |it| self.holds(it))? {
                    break;
                }
            },
            Statement::For { variable, first, last, step, body } => {
                let last = self.number(last, &[])?;
                self.state.numbers.insert(*variable, *first);
                while (last - self.state.numbers[variable]) * step >= 0 {
                    if let Some(flow) = self.turn(Loop::For, body)? {
                        return Some(flow);
                    }
                    *self.state.numbers.get_mut(variable).unwrap() += step;
                }
            }
            Statement::Exit(kind) => return Some(Flow::Exit(*kind)),
            Statement::GoSub(index) => {
                self.body(&self.program.routines[*index])?;
            }
            Statement::Return => return Some(Flow::Return),
        }
        Some(Flow::Next)
    }
}
