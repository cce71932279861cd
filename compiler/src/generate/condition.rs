//! Conditions, as flags and jumps.

use tsdev_basic::grammar::Operator;
use tsdev_basic::number::Comparison;
use tsdev_model::token;

use super::Generator;
use super::operands::Form;
use crate::assembly::Flag;
use crate::infer::{Fact, mirrored};
use crate::ir::{Node, NodeId};

/// Whether one reading of 16 bits, with or without a sign, suits both.
pub fn are_comparable(one: Fact, other: Fact) -> bool {
    one.join(other).is_word()
}

impl Generator<'_> {
    /// Jumps to `label` if an expression is other than zero, or if it is zero.
    pub fn branch(&mut self, id: NodeId, is_true: bool, label: &str) {
        match *self.node(id) {
            Node::Function(token::NOT, ref operands) => self.branch(operands[0], !is_true, label),
            // The interpreter works out both operands, but nothing can tell that of a quiet one.
            Node::Binary(operator @ (Operator::And | Operator::Or), left, right)
                if !self.is_active(right) =>
            {
                let settling = operator == Operator::Or;
                if is_true == settling {
                    self.branch(left, is_true, label);
                    self.branch(right, is_true, label);
                } else {
                    let settled = self.new_label();
                    self.branch(left, settling, &settled);
                    self.branch(right, is_true, label);
                    self.code.label(settled);
                }
            }
            _ => {
                let flag = self.condition(id);
                self.code.jump(Some(flag.when(is_true)), label);
            }
        }
    }

    /// Gives the flag that is set if an expression is other than zero.
    pub fn condition(&mut self, id: NodeId) -> Flag {
        let fact = self.fact(id);
        match *self.node(id) {
            Node::Function(token::NOT, ref operands) => {
                return self.condition(operands[0]).opposite();
            }
            Node::Binary(Operator::Compare(how), left, right) => {
                return self.comparison(left, how, right);
            }
            Node::Binary(Operator::CompareStrings(how), left, right) => {
                return self.string_comparison(id, left, how, right);
            }
            Node::Element { .. } if fact.is_word() && self.dialect.has_short_numbers => {
                self.element_address(id);
                emit!(self, "ld a,(hl)", "dec hl", "or (hl)");
            }
            _ if let Some(source) = self.direct_byte(id) => emit!(self, "ld a,{source}", "or a"),
            _ if fact.is_short() => {
                self.integer(id);
                emit!(self, "ld a,h", "or l");
            }
            _ => {
                self.number(id);
                emit!(self, "call test_number");
            }
        }
        Flag::NotZero
    }

    /// The `a` and `b` of `a/b` and `INT (a/b)`, if neither can be negative.
    fn as_divisibility(&self, quotient: NodeId, whole: NodeId) -> Option<(NodeId, NodeId)> {
        let Node::Function(token::INT, operands) = self.node(whole) else { return None };
        let (dividend, divisor) = self.program.as_quotient(whole)?;
        let is_plain = |id: NodeId| !self.is_active(id) && self.fact(id).low >= 0.0;
        let is_repeated = self.program.are_alike(quotient, operands[0]);
        (is_repeated && is_plain(dividend) && is_plain(divisor)).then_some((dividend, divisor))
    }

    fn comparison(&mut self, left: NodeId, how: Comparison, right: NodeId) -> Flag {
        if let Comparison::Equal | Comparison::Unequal = how
            && let Some((dividend, divisor)) =
                self.as_divisibility(left, right).or(self.as_divisibility(right, left))
        {
            self.number_pair(dividend, divisor, false);
            emit!(self, "call is_quotient_whole");
            return Flag::Zero.when(how == Comparison::Equal);
        }
        let (left_fact, right_fact) = (self.fact(left), self.fact(right));
        if !are_comparable(left_fact, right_fact) {
            let are_lengthened = left_fact.may_have_fraction || right_fact.may_have_fraction;
            self.number_pair(left, right, are_lengthened);
            return self.compare_numbers(how);
        }
        if let Some(value) = self.quiet_constant(right) {
            return self.compare_with_constant(left, how, value);
        } else if let Some(value) = self.quiet_constant(left) {
            return self.compare_with_constant(right, mirrored(how), value);
        }
        if let Some(source) = self.direct(right, Form::Bits) {
            self.integer(left);
            emit!(self, "ld de,{source}");
            self.compare_words(left_fact, how, right_fact)
        } else {
            self.pair((left, Form::Bits), (right, Form::Bits));
            self.compare_words(right_fact, mirrored(how), left_fact)
        }
    }

    /// The ROM subtracts, in an order that rounding can show.
    fn compare_numbers(&mut self, how: Comparison) -> Flag {
        if matches!(how, Comparison::Less | Comparison::AtLeast) {
            emit!(self, "ex de,hl");
        }
        emit!(self, "call compare_numbers");
        match how {
            Comparison::Equal => Flag::Zero,
            Comparison::Unequal => Flag::NotZero,
            Comparison::Greater | Comparison::Less => Flag::Carry,
            Comparison::AtMost | Comparison::AtLeast => Flag::NoCarry,
        }
    }

    /// Compares HL, which has the fact `left`, with DE.
    pub fn compare_words(&mut self, left: Fact, how: Comparison, right: Fact) -> Flag {
        match how {
            // One more is taken away, to make these two "less" and "at least".
            Comparison::AtMost | Comparison::Greater => emit!(self, "scf"),
            _ => emit!(self, "or a"),
        }
        emit!(self, "sbc hl,de");
        if let Comparison::Equal | Comparison::Unequal = how {
            return Flag::Zero.when(how == Comparison::Equal);
        } else if left.add(right.negated(), false).is_within(-32767, 32767)
            && !left.join(right).is_unsigned()
        {
            emit!(self, "add hl,hl");
        } else if !left.join(right).is_unsigned() {
            emit!(self, "ld a,h", "jp po,$+4", "cpl", "rla");
        }
        Flag::Carry.when(matches!(how, Comparison::Less | Comparison::AtMost))
    }

    fn compare_with_constant(&mut self, id: NodeId, how: Comparison, value: i32) -> Flag {
        let fact = self.fact(id);
        if value == 0 && matches!(how, Comparison::Equal | Comparison::Unequal) {
            return self.condition(id).when(how == Comparison::Unequal);
        }
        match self.direct_byte(id) {
            Some(source) if (0..255).contains(&value) => {
                emit!(self, "ld a,{source}");
                self.compare_byte(how, value)
            }
            _ => {
                self.integer(id);
                self.compare_word(fact, how, value)
            }
        }
    }

    /// Compares A with a value below 255.
    pub fn compare_byte(&mut self, how: Comparison, value: i32) -> Flag {
        let (bound, flag) = match how {
            Comparison::Equal => (value, Flag::Zero),
            Comparison::Unequal => (value, Flag::NotZero),
            Comparison::Less => (value, Flag::Carry),
            Comparison::AtLeast => (value, Flag::NoCarry),
            Comparison::AtMost => (value + 1, Flag::Carry),
            Comparison::Greater => (value + 1, Flag::NoCarry),
        };
        emit!(self, "cp {bound}");
        flag
    }

    /// Compares HL, which has this fact, with a value.
    pub fn compare_word(&mut self, fact: Fact, how: Comparison, value: i32) -> Flag {
        if fact.is_byte() && (0..255).contains(&value) {
            emit!(self, "ld a,l");
            return self.compare_byte(how, value);
        }
        let bits = value as u16;
        emit!(self, "ld de,{bits}");
        self.compare_words(fact, how, Fact::integers(value, value))
    }

    fn string_comparison(
        &mut self,
        id: NodeId,
        left: NodeId,
        how: Comparison,
        right: NodeId,
    ) -> Flag {
        let is_equality = matches!(how, Comparison::Equal | Comparison::Unequal);
        if is_equality && !self.inference.note(id).may_lose_left {
            let key = self.constant_key(right).map(|key| (left, key));
            if let Some((other, key)) = key.or_else(|| Some((right, self.constant_key(left)?))) {
                self.compare_key(other, key);
                return Flag::Zero.when(how == Comparison::Equal);
            }
        }
        self.string_pair(id, left, right);
        if matches!(how, Comparison::Greater | Comparison::AtMost) {
            emit!(self, "exx");
        }
        emit!(self, "call compare_strings");
        match how {
            Comparison::Equal => Flag::Zero,
            Comparison::Unequal => Flag::NotZero,
            Comparison::Less | Comparison::Greater => Flag::Carry,
            Comparison::AtLeast | Comparison::AtMost => Flag::NoCarry,
        }
    }

    /// Sets the zero flag if a string is the one with this key.
    fn compare_key(&mut self, id: NodeId, key: u16) {
        if self.has_key(id) {
            self.key(id);
        } else if key == super::NO_CHARACTER {
            self.string(id);
            return emit!(self, "ld a,b", "or c");
        } else if self.is_one_character(id) {
            self.string(id);
            return emit!(self, "ld a,(de)", "cp {key}");
        } else {
            self.string(id);
            emit!(self, "call string_key");
        }
        if key == super::NO_CHARACTER {
            emit!(self, "dec h");
        } else {
            emit!(self, "ld a,l", "xor {key}", "or h");
        }
    }
}
