//! Constant folding, in the machine's own arithmetic. What would give a report is left to run.

use tsdev_basic::Number;
use tsdev_basic::grammar::Operator;
use tsdev_basic::number::Calculator;
use tsdev_model::{Dialect, token};

use crate::ir::{Node, NodeId, Program};

/// A number as compiled code holds it. Where the machine has no short form, we still use one.
pub fn literal(number: Number, dialect: Dialect) -> Number {
    if dialect.has_short_numbers {
        number
    } else if number.is_short() {
        // An exponent of zero makes a ZX81's number zero, whatever follows it.
        Number::ZERO
    } else {
        shortened(number)
    }
}

fn shortened(number: Number) -> Number {
    let value = number.to_f64();
    if value.fract() == 0.0 && value.abs() <= 65535.0 {
        Number::short(value.abs() as u16, value < 0.0)
    } else {
        number
    }
}

/// The word that a statement would take a number for.
pub fn as_word(number: Number, dialect: Dialect) -> Option<u16> {
    match Calculator::new(dialect).round(number) {
        Ok(Some((size, false))) => Some(size),
        _ => None,
    }
}

pub fn fold(program: &Program, node: Node, dialect: Dialect) -> Node {
    match value_of(program, &node, &mut Calculator::new(dialect)) {
        Some(number) if dialect.has_short_numbers => Node::Number(number),
        Some(number) => Node::Number(shortened(number)),
        None => node,
    }
}

fn value_of(program: &Program, node: &Node, calculator: &mut Calculator) -> Option<Number> {
    let number = |id: NodeId| match program.node(id) {
        Node::Number(number) => Some(*number),
        _ => None,
    };
    match node {
        Node::Negate(operand) => Some(number(*operand)?.negated()),
        Node::Binary(operator, left, right) => {
            operate(calculator, number(*left)?, *operator, number(*right)?)
        }
        Node::Function(token::PI, _) => Some(Number::PI),
        Node::Function(keyword, operands) => match (*keyword, program.node(*operands.first()?)) {
            (token::LEN, Node::Text { bytes, .. }) => Some((bytes.len() as u16).into()),
            (token::CODE, Node::Text { bytes, .. }) => {
                Some(u16::from(bytes.first().copied().unwrap_or(0)).into())
            }
            (keyword, Node::Number(operand)) => apply(calculator, keyword, *operand),
            _ => None,
        },
        _ => None,
    }
}

fn operate(
    calculator: &mut Calculator,
    left: Number,
    operator: Operator,
    right: Number,
) -> Option<Number> {
    let result = match operator {
        Operator::Add => calculator.add(left, right),
        Operator::Subtract => calculator.subtract(left, right),
        Operator::Multiply => calculator.multiply(left, right),
        Operator::Divide => calculator.divide(left, right),
        Operator::Power => calculator.power(left, right),
        Operator::Compare(how) => calculator.compare(left, how, right).map(Number::from),
        Operator::Or => Ok(if right.is_zero() { left } else { Number::ONE }),
        Operator::And => Ok(if right.is_zero() { Number::ZERO } else { left }),
        Operator::Join | Operator::StringAnd | Operator::CompareStrings(_) => return None,
    };
    result.ok()
}

fn apply(calculator: &mut Calculator, keyword: u8, operand: Number) -> Option<Number> {
    let result = match keyword {
        token::SIN => calculator.sin(operand),
        token::COS => calculator.cos(operand),
        token::TAN => calculator.tan(operand),
        token::ASN => calculator.asn(operand),
        token::ACS => calculator.acs(operand),
        token::ATN => calculator.atn(operand),
        token::LN => calculator.ln(operand),
        token::EXP => calculator.exp(operand),
        token::INT => calculator.floor(operand),
        token::SQR => calculator.sqr(operand),
        token::SGN => Ok(operand.sign()),
        token::ABS => Ok(operand.abs()),
        token::NOT => Ok(operand.is_zero().into()),
        _ => return None,
    };
    result.ok()
}
