//! Expressions that may be any number, worked out in five-byte arithmetic. DE gets the address.

use tsdev_basic::Number;
use tsdev_basic::grammar::Operator;
use tsdev_basic::number::Calculator;
use tsdev_model::token;

use super::Generator;
use crate::infer::Fact;
use crate::ir::{Node, NodeId};

/// The runtime's routines for an integer with this fact have names that start with this.
pub fn signedness(fact: Fact) -> &'static str {
    if fact.is_unsigned() { "unsigned" } else { "signed" }
}

impl Generator<'_> {
    /// The address of a number that needs no working out. A constant is lengthened if the
    /// operation would only do that itself.
    fn address_of(&mut self, id: NodeId, is_lengthened: bool) -> Option<String> {
        let constant = match (self.node(id), self.quiet_constant(id)) {
            _ if self.is_active(id) => return None,
            (Node::Number(number), _) => *number,
            (_, Some(value)) => Number::short(value.unsigned_abs() as u16, value < 0),
            (Node::Variable(variable), _) => return Some(self.value_of(*variable, 0)),
            _ => return None,
        };
        let is_sound = !self.fact(id).may_be_malformed;
        let long = Calculator::new(self.dialect).lengthen(constant);
        Some(self.constant_number(if is_lengthened && is_sound { long } else { constant }))
    }

    /// Whether its five bytes are in an array, where they stay for the statement.
    fn is_stored_element(&self, id: NodeId) -> bool {
        let has_its_form = self.dialect.has_short_numbers || !self.fact(id).is_short();
        matches!(self.node(id), Node::Element { .. }) && has_its_form
    }

    pub fn number(&mut self, id: NodeId) {
        let fact = self.fact(id);
        let is_stored = matches!(self.node(id), Node::Variable(_)) || self.is_stored_element(id);
        if let Some(address) = self.address_of(id, false) {
            emit!(self, "ld de,{address}");
        } else if fact.is_word() && !is_stored {
            self.integer(id);
            let signedness = signedness(fact);
            emit!(self, "call {signedness}_number");
        } else {
            self.calculate(id);
        }
    }

    /// Puts its five bytes at `place`.
    pub fn store_at(&mut self, place: &str, id: NodeId) {
        let fact = self.fact(id);
        if fact.is_word() {
            self.integer(id);
            let signedness = signedness(fact);
            emit!(self, "ld de,{place}", "call store_{signedness}");
        } else {
            self.number(id);
            emit!(self, "ld hl,{place}", "call store_number");
        }
    }

    /// Two numbers, with their addresses in DE and HL.
    pub fn number_pair(&mut self, left: NodeId, right: NodeId, are_lengthened: bool) {
        if let Some(right) = self.address_of(right, are_lengthened) {
            match self.address_of(left, are_lengthened) {
                Some(left) => emit!(self, "ld de,{left}"),
                None => self.number(left),
            }
            emit!(self, "ld hl,{right}");
        } else if let Some(left) = self.address_of(left, are_lengthened) {
            self.number(right);
            emit!(self, "ex de,hl", "ld de,{left}");
        } else if self.is_stored_element(left) {
            let kept = self.temporary(2);
            self.number(left);
            emit!(self, "ld ({kept}),de");
            self.number(right);
            emit!(self, "ex de,hl", "ld de,({kept})");
        } else {
            let kept = self.temporary(5);
            self.store_at(&kept, left);
            self.number(right);
            emit!(self, "ex de,hl", "ld de,{kept}");
        }
    }

    /// Does the outermost operation in five-byte arithmetic, whatever is known of its result.
    pub fn calculate(&mut self, id: NodeId) {
        match *self.node(id) {
            Node::Variable(variable) => {
                self.check_exists(id, variable);
                let value = self.value_of(variable, 0);
                emit!(self, "ld de,{value}");
            }
            Node::Element { .. } => {
                self.element_address(id);
                emit!(self, "dec hl", "dec hl", "dec hl", "ex de,hl");
            }
            Node::Negate(operand) => {
                self.number(operand);
                emit!(self, "call negate_number");
            }
            Node::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                self.number_choice(operator, left, right)
            }
            Node::Binary(operator, left, right) => {
                let routine = match operator {
                    Operator::Add => "add",
                    Operator::Subtract => "subtract",
                    Operator::Multiply => "multiply",
                    Operator::Divide => "divide",
                    Operator::Power => "power",
                    other => unreachable!("{other:?} gives an integer or a string"),
                };
                self.number_pair(left, right, operator == Operator::Divide);
                emit!(self, "call {routine}_numbers");
            }
            Node::Function(keyword, ref operands) => self.number_function(id, keyword, operands),
            Node::Call(function, ref arguments) => self.call(function, arguments),
            ref other => unreachable!("{other:?} is no five-byte operation"),
        }
    }

    fn number_choice(&mut self, operator: Operator, left: NodeId, right: NodeId) {
        let is_or = operator == Operator::Or;
        let done = self.new_label();
        let kept = self.is_active(left).then(|| self.temporary(5));
        if let Some(kept) = &kept {
            self.store_at(kept, left);
        }
        let flag = self.condition(right);
        let value = self.constant_number(is_or.into());
        emit!(self, "ld de,{value}");
        self.code.jump(Some(flag.when(is_or)), &done);
        match kept {
            Some(kept) => emit!(self, "ld de,{kept}"),
            None => self.number(left),
        }
        self.code.label(done);
    }

    fn number_function(&mut self, id: NodeId, keyword: u8, operands: &[NodeId]) {
        if let Some((dividend, divisor)) = self.program.as_quotient(id) {
            self.number_pair(dividend, divisor, false);
            return emit!(self, "call floor_quotient");
        }
        match keyword {
            token::RND => {}
            token::VAL => self.string(operands[0]),
            _ => self.number(operands[0]),
        }
        let routine = match keyword {
            token::RND => "random",
            token::VAL => "val",
            token::USR => "usr",
            token::INT => "floor",
            token::ABS => "abs",
            token::SIN => "sin",
            token::COS => "cos",
            token::TAN => "tan",
            token::ASN => "asn",
            token::ACS => "acs",
            token::ATN => "atn",
            token::LN => "ln",
            token::EXP => "exp",
            token::SQR => "sqr",
            other => unreachable!("function {other} gives an integer or a string"),
        };
        emit!(self, "call {routine}_number");
    }
}
