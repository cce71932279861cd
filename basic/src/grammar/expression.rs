//! Expressions, variables and slices.

use tsdev_model::token::{self, *};

use super::{Action, After, Kind, Name, Operator, Parsed, Parser, Problem, Type};
use crate::number::Comparison;

/// Brackets within brackets. The machine's own stack runs out at about this depth on a TS2068.
const DEPTH_LIMIT: usize = 250;
const FUNCTION_PRIORITY: u8 = 16;

/// An operator waiting for its right operand.
pub(super) struct PendingOperator {
    action: Action,
    priority: u8,
    operand: Type,
    result: Type,
    /// Where the operand begins.
    start: usize,
}

/// The action, priority, operand and result of something written before its one operand.
fn prefix(code: u8) -> Option<(Action, u8, Type, Type)> {
    let (operand, result) = match code {
        b'-' => return Some((Action::Negate, 9, Type::Number, Type::Number)),
        NOT => return Some((Action::Function(NOT), 4, Type::Number, Type::Number)),
        VAL_STRING => (Type::String, Type::String),
        CODE | VAL | LEN => (Type::String, Type::Number),
        SIN..=USR => (Type::Number, Type::Number),
        STR | CHR => (Type::Number, Type::String),
        _ => return None,
    };
    Some((Action::Function(code), FUNCTION_PRIORITY, operand, result))
}

/// The numeric meaning and the priority of an operator written between its operands.
fn infix(code: u8) -> Option<(Operator, u8)> {
    Some(match code {
        OR => (Operator::Or, 2),
        AND => (Operator::And, 3),
        b'=' => (Operator::Compare(Comparison::Equal), 5),
        b'<' => (Operator::Compare(Comparison::Less), 5),
        b'>' => (Operator::Compare(Comparison::Greater), 5),
        AT_MOST => (Operator::Compare(Comparison::AtMost), 5),
        AT_LEAST => (Operator::Compare(Comparison::AtLeast), 5),
        UNEQUAL => (Operator::Compare(Comparison::Unequal), 5),
        b'+' => (Operator::Add, 6),
        b'-' => (Operator::Subtract, 6),
        b'*' => (Operator::Multiply, 8),
        b'/' => (Operator::Divide, 8),
        b'^' => (Operator::Power, 10),
        _ => return None,
    })
}

/// How tightly a common code binds, if it is written before one operand.
pub(crate) fn prefix_priority(code: u8) -> Option<u8> {
    prefix(code).map(|(_, priority, ..)| priority)
}

/// The same, if it is written between two.
pub(crate) fn infix_priority(code: u8) -> Option<u8> {
    infix(code).map(|(_, priority)| priority)
}

impl Parser<'_> {
    /// Reads an expression of either type.
    pub fn expression(&mut self) -> Parsed<Type> {
        if self.depth == DEPTH_LIMIT {
            return self.fail(Problem::TooDeep);
        }
        self.depth += 1;
        self.expressions += 1;
        let outer = self.pending.len();
        let result = self.operators_and_operands(outer);
        self.pending.truncate(outer);
        self.depth -= 1;
        result
    }

    /// Reads an expression of one type.
    pub fn expression_of(&mut self, wanted: Type) -> Parsed {
        self.peek();
        let start = self.at;
        if self.expression()? == wanted {
            Ok(())
        } else {
            self.fail(Problem::WrongType { wanted, start })
        }
    }

    /// Reads `count` numbers with commas between them.
    pub fn numbers(&mut self, count: usize) -> Parsed {
        self.expression_of(Type::Number)?;
        for _ in 1..count {
            self.expect(b',', "`,`")?;
            self.expression_of(Type::Number)?;
        }
        Ok(())
    }

    /// The first `outer` pending operators belong to the expressions around this one.
    fn operators_and_operands(&mut self, outer: usize) -> Parsed<Type> {
        loop {
            let mut last = self.operand()?;
            let next = infix(self.peek());
            let next_priority = next.map_or(0, |(_, priority)| priority);
            while self.pending.len() > outer
                && let Some(waiting) =
                    self.pending.pop_if(|waiting| waiting.priority >= next_priority)
            {
                if waiting.action == Action::Function(USR)
                    && last == Type::String
                    && self.dialect.has_udgs
                {
                    self.emit(Action::UsrOfString);
                } else if waiting.operand == last {
                    self.emit(waiting.action);
                } else {
                    return self.fail(Problem::WrongType {
                        wanted: waiting.operand,
                        start: waiting.start,
                    });
                }
                last = waiting.result;
            }
            let Some((operator, priority)) = next else { return Ok(last) };
            let (operator, operand, result) = match (last, operator) {
                (Type::Number, _) => (operator, Type::Number, Type::Number),
                (_, Operator::Add) => (Operator::Join, Type::String, Type::String),
                (_, Operator::And) => (Operator::StringAnd, Type::Number, Type::String),
                (_, Operator::Compare(how)) => {
                    (Operator::CompareStrings(how), Type::String, Type::Number)
                }
                _ => return self.fail(Problem::NotForStrings),
            };
            self.advance();
            let action = Action::Operator(operator);
            self.pending.push(PendingOperator {
                action,
                priority,
                operand,
                result,
                start: self.at,
            });
        }
    }

    /// Reads any prefixes as pending operators, then a value and any slices of it.
    fn operand(&mut self) -> Parsed<Type> {
        let value = loop {
            let code = self.peek();
            let waiting = match code {
                b'+' if self.dialect.has_unary_plus => None,
                INKEY if self.advance() == b'#' => {
                    Some((Action::InkeyFromStream, FUNCTION_PRIORITY, Type::Number, Type::String))
                }
                INKEY => {
                    self.emit(Action::Function(INKEY));
                    break Type::String;
                }
                _ if prefix(code).is_some() => prefix(code),
                _ => break self.value(code)?,
            };
            self.advance();
            if let Some((action, priority, operand, result)) = waiting {
                self.pending.push(PendingOperator {
                    action,
                    priority,
                    operand,
                    result,
                    start: self.at,
                });
            }
        };
        while value == Type::String && self.peek() == b'(' {
            self.emit(Action::Slice);
            self.subscripts(false)?;
            self.emit(Action::Fetch);
        }
        Ok(value)
    }

    fn value(&mut self, code: u8) -> Parsed<Type> {
        let is_keyword = || token::spelling(code, self.dialect).is_some();
        match code {
            b'0'..=b'9' | b'.' | BIN => self.number_literal().map(|()| Type::Number),
            b'"' => self.string_literal().map(|()| Type::String),
            b'(' => {
                self.advance();
                let inner = self.expression()?;
                self.expect(b')', "`)`").map(|()| inner)
            }
            b'a'..=b'z' | b'A'..=b'Z' => {
                let start = self.at;
                let name = self.variable(Action::Find)?;
                self.emit(Action::Fetch);
                if name.kind != Kind::String && self.peek() == b'(' {
                    // The editor mistakes the bracket for an operator, and stops only after it.
                    let problem = if name.is_long {
                        Problem::NameTooLong(start)
                    } else {
                        Problem::SecondSubscript(self.at)
                    };
                    self.advance();
                    self.expression()?;
                    return self.fail(problem);
                }
                Ok(name.value_type())
            }
            RND | PI | FREE if is_keyword() => {
                self.advance();
                self.emit(Action::Function(code));
                Ok(Type::Number)
            }
            POINT | SCREEN | ATTR | STICK if is_keyword() => {
                self.advance();
                self.expect(b'(', "`(`")?;
                self.numbers(2)?;
                self.expect(b')', "`)`")?;
                self.emit(Action::Function(code));
                Ok(if code == SCREEN { Type::String } else { Type::Number })
            }
            FN => self.function_call(),
            _ => self.fail(Problem::Expected("a value")),
        }
    }

    /// Reads a name, up to any bracket, and gives it with its text.
    pub fn name(&mut self) -> Parsed<(Name, std::ops::Range<usize>)> {
        let letter = self.peek().to_ascii_lowercase();
        let start = self.at;
        if !letter.is_ascii_lowercase() {
            return self.fail(Problem::Expected("a variable"));
        }
        let mut name = Name { letter, is_long: false, kind: Kind::Number };
        match self.advance() {
            b'(' => name.kind = Kind::NumberArray,
            b'$' => {
                name.kind = Kind::String;
                self.advance();
            }
            _ => {
                while self.raw().is_ascii_alphanumeric() {
                    name.is_long = true;
                    self.advance();
                }
            }
        }
        Ok((name, start..self.at))
    }

    /// Reads a variable with its subscripts and slices.
    pub(super) fn variable(&mut self, find: fn(Name) -> Action) -> Parsed<Name> {
        let (name, text) = self.name()?;
        self.emit_for(text, find(name));
        if name.kind == Kind::NumberArray {
            self.number_list(Action::Subscript)?;
        } else if name.kind == Kind::String {
            let mut first = true;
            while self.peek() == b'(' {
                self.subscripts(std::mem::take(&mut first))?;
            }
        }
        Ok(name)
    }

    /// Reads numbers in brackets, following each with a step.
    pub(super) fn number_list(&mut self, step: fn(After) -> Action) -> Parsed {
        self.expect(b'(', "`(`")?;
        loop {
            self.expression_of(Type::Number)?;
            let more = self.eat(b',');
            self.emit(step(if more { After::Comma } else { After::Close }));
            if !more {
                return self.expect(b')', "`,` or `)`");
            }
        }
    }

    /// Reads a string's brackets, which end in a slice and may first pick from an array.
    fn subscripts(&mut self, may_be_array: bool) -> Parsed {
        loop {
            if matches!(self.advance(), b')' | TO) {
                self.emit(Action::SliceFromStart);
                break;
            }
            self.expression_of(Type::Number)?;
            match self.peek() {
                b',' if may_be_array => self.emit(Action::Subscript(After::Comma)),
                TO => break self.emit(Action::Subscript(After::To)),
                _ => {
                    self.expect(b')', "`TO` or `)`")?;
                    self.emit(Action::Subscript(After::Close));
                    return Ok(());
                }
            }
        }
        let given = self.eat(TO) && self.peek() != b')';
        if given {
            self.expression_of(Type::Number)?;
        }
        self.expect(b')', "`)`")?;
        self.emit(Action::SliceTo { given });
        Ok(())
    }

    /// Reads the one letter, and perhaps `$`, that names a function or a parameter. Also gives the
    /// offset just after them.
    pub(super) fn short_name(&mut self, action: fn(Name) -> Action) -> Parsed<(Name, usize)> {
        let letter = self.peek().to_ascii_lowercase();
        let start = self.at;
        if !letter.is_ascii_lowercase() {
            return self.fail(Problem::Expected("a letter"));
        } else if self.advance().is_ascii_alphanumeric() {
            return self.fail(Problem::NameTooLong(start));
        }
        let (kind, end) = match self.raw() {
            b'$' => (Kind::String, self.at + 1),
            _ => (Kind::Number, start + 1),
        };
        self.eat(b'$');
        let name = Name { letter, is_long: false, kind };
        self.emit_from(start, action(name));
        Ok((name, end))
    }

    fn function_call(&mut self) -> Parsed<Type> {
        self.advance();
        let (name, _) = self.short_name(Action::FindFunction)?;
        self.expect(b'(', "`(`")?;
        let has_arguments = self.peek() != b')';
        let mut is_last = !has_arguments;
        while !is_last {
            let of_type = self.expression()?;
            is_last = !self.eat(b',');
            self.emit(Action::Argument { of_type, is_last });
        }
        self.expect(b')', "`,` or `)`")?;
        self.emit(Action::CallFunction { has_arguments });
        Ok(name.value_type())
    }
}
