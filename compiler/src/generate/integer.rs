//! Expressions that are sure to be short numbers, worked out into HL.
//!
//! HL has only the low 16 bits of the 17 that a short number has. Sums and products need no more,
//! and whatever does is only done here to a [word](crate::infer::Fact::is_word).

use tsdev_basic::grammar::Operator;
use tsdev_model::token;

use super::Generator;
use super::operands::Form;
use crate::assembly::Flag;
use crate::ir::{Node, NodeId};

/// Multiplying by a constant is done in line if it takes no more steps than this.
const MOST_STEPS: u32 = 9;

impl Generator<'_> {
    pub fn integer(&mut self, id: NodeId) {
        debug_assert!(self.fact(id).is_short(), "{:?} is no integer", self.node(id));
        if let Some(source) = self.direct(id, Form::Bits) {
            emit!(self, "ld hl,{source}");
        } else if !self.try_integer(id) {
            self.calculate(id);
            emit!(self, "call short_word");
        }
    }

    /// Says whether it can be done without five-byte arithmetic, and if so does it.
    fn try_integer(&mut self, id: NodeId) -> bool {
        if let Some((dividend, divisor)) = self.program.as_remainder(id)
            && self.fact(dividend).is_unsigned()
            && self.fact(divisor).is_unsigned()
        {
            self.remainder(dividend, divisor);
            return true;
        }
        match *self.node(id) {
            Node::Variable(variable) => {
                self.check_exists(id, variable);
                let value = self.value_of(variable, 2);
                emit!(self, "ld hl,({value})");
            }
            Node::Element { .. } => {
                self.element_address(id);
                if self.dialect.has_short_numbers {
                    emit!(self, "ld a,(hl)", "dec hl", "ld l,(hl)", "ld h,a");
                } else {
                    emit!(self, "call element_integer");
                }
            }
            Node::Negate(operand) => {
                self.integer(operand);
                emit!(self, "call negate_word");
            }
            Node::Binary(operator, left, right) => self.integer_operator(id, operator, left, right),
            Node::Function(keyword, ref operands) => {
                return self.integer_function(id, keyword, operands);
            }
            Node::UdgAddress(name) => {
                self.string(name);
                emit!(self, "call udg_address");
            }
            Node::Call(function, ref arguments) if self.inference.results[function].is_word() => {
                self.call(function, arguments)
            }
            _ => return false,
        }
        true
    }

    /// The other operand and the constant of a sum or a difference.
    pub fn as_constant_sum(&self, id: NodeId) -> Option<(NodeId, i32)> {
        let constant = |id: NodeId| self.quiet_constant(id);
        match *self.node(id) {
            Node::Binary(Operator::Add, left, right) => {
                constant(right).map(|it| (left, it)).or_else(|| Some((right, constant(left)?)))
            }
            Node::Binary(Operator::Subtract, left, right) => Some((left, -constant(right)?)),
            _ => None,
        }
    }

    /// Needs DE only beyond 3.
    pub fn add_constant(&mut self, value: i32) {
        match value {
            0..=3 => (0..value).for_each(|_| emit!(self, "inc hl")),
            -3..0 => (value..0).for_each(|_| emit!(self, "dec hl")),
            _ => {
                let bits = value as u16;
                emit!(self, "ld de,{bits}", "add hl,de");
            }
        }
    }

    pub fn multiply_by(&mut self, factor: u16) {
        let steps = (factor | 1).ilog2() + factor.count_ones().saturating_sub(1);
        if factor == 0 {
            return emit!(self, "ld hl,0");
        } else if factor.trailing_zeros() >= 8 {
            self.multiply_by(factor >> 8);
            return emit!(self, "ld h,l", "ld l,0");
        } else if steps > MOST_STEPS {
            return emit!(self, "ex de,hl", "ld hl,{factor}", "call multiply_words");
        } else if !factor.is_power_of_two() {
            emit!(self, "ld d,h", "ld e,l");
        }
        for bit in (0..factor.ilog2()).rev() {
            emit!(self, "add hl,hl");
            if factor >> bit & 1 != 0 {
                emit!(self, "add hl,de");
            }
        }
    }

    pub fn quiet_constant(&self, id: NodeId) -> Option<i32> {
        self.fact(id).constant().filter(|_| !self.is_active(id))
    }

    fn integer_operator(&mut self, id: NodeId, operator: Operator, left: NodeId, right: NodeId) {
        if let Some((other, value)) = self.as_constant_sum(id) {
            self.integer(other);
            return self.add_constant(value);
        }
        match operator {
            Operator::Add => {
                self.either_pair(left, right);
                emit!(self, "add hl,de");
            }
            Operator::Subtract => {
                if let Some(source) = self.direct(right, Form::Bits) {
                    self.integer(left);
                    emit!(self, "ld de,{source}");
                } else {
                    self.pair((left, Form::Bits), (right, Form::Bits));
                    emit!(self, "ex de,hl");
                }
                emit!(self, "or a", "sbc hl,de");
            }
            Operator::Multiply => self.product(left, right),
            Operator::And | Operator::Or => self.choice(operator, left, right),
            _ => {
                let flag = self.condition(id);
                self.truth_of(flag);
            }
        }
    }

    /// Makes HL 1 or 0.
    fn truth_of(&mut self, flag: Flag) {
        match flag {
            Flag::NoCarry => emit!(self, "sbc hl,hl", "inc hl"),
            Flag::Carry => emit!(self, "ccf", "sbc hl,hl", "inc hl"),
            Flag::Zero | Flag::NotZero => {
                let done = self.new_label();
                emit!(self, "ld hl,0");
                self.code.jump(Some(flag.opposite()), &done);
                emit!(self, "inc l");
                self.code.label(done);
            }
        }
    }

    fn product(&mut self, left: NodeId, right: NodeId) {
        let constant = self.quiet_constant(right).map(|factor| (left, factor));
        match constant.or_else(|| Some((right, self.quiet_constant(left)?))) {
            Some((other, factor)) => {
                self.integer(other);
                self.multiply_by(factor.unsigned_abs() as u16);
                if factor < 0 {
                    emit!(self, "call negate_word");
                }
            }
            None => {
                self.either_pair(left, right);
                emit!(self, "call multiply_words");
            }
        }
    }

    /// AND and OR give their left operand, unless the right says 0 or 1.
    fn choice(&mut self, operator: Operator, left: NodeId, right: NodeId) {
        let is_or = operator == Operator::Or;
        let done = self.new_label();
        let kept = self.is_active(left).then(|| self.temporary(2));
        if let Some(kept) = &kept {
            self.integer(left);
            emit!(self, "ld ({kept}),hl");
        }
        let flag = self.condition(right);
        let value = u8::from(is_or);
        emit!(self, "ld hl,{value}");
        self.code.jump(Some(flag.when(is_or)), &done);
        match kept {
            Some(kept) => emit!(self, "ld hl,({kept})"),
            None => self.integer(left),
        }
        self.code.label(done);
    }

    /// The power of two that an operand is sure to be.
    fn shift_of(&self, id: NodeId) -> Option<u32> {
        let value = u16::try_from(self.quiet_constant(id)?).ok()?;
        value.is_power_of_two().then(|| value.ilog2())
    }

    fn quotient(&mut self, dividend: NodeId, divisor: NodeId) {
        let Some(shift) = self.shift_of(divisor) else {
            self.pair((dividend, Form::Bits), (divisor, Form::Bits));
            return emit!(self, "call divide_words");
        };
        self.integer(dividend);
        if shift >= 8 {
            emit!(self, "ld l,h", "ld h,0");
        }
        for _ in 0..shift % 8 {
            if shift >= 8 || self.fact(dividend).is_byte() {
                emit!(self, "srl l");
            } else {
                emit!(self, "srl h", "rr l");
            }
        }
    }

    fn remainder(&mut self, dividend: NodeId, divisor: NodeId) {
        let Some(shift) = self.shift_of(divisor) else {
            self.pair((dividend, Form::Bits), (divisor, Form::Bits));
            return emit!(self, "call divide_words", "ex de,hl");
        };
        self.integer(dividend);
        let mask = (1 << (shift % 8)) - 1;
        match shift {
            ..8 => emit!(self, "ld a,l", "and {mask}", "ld l,a", "ld h,0"),
            _ => emit!(self, "ld a,h", "and {mask}", "ld h,a"),
        }
    }

    /// The `n` of `RND*n`, if that is a word.
    fn as_random_multiple(&self, id: NodeId) -> Option<NodeId> {
        let is_random = |id: NodeId| matches!(self.node(id), Node::Function(token::RND, _));
        let factor = match *self.node(id) {
            Node::Binary(Operator::Multiply, left, right) if is_random(right) => left,
            // RND must have been called before anything that can fail.
            Node::Binary(Operator::Multiply, left, right)
                if is_random(left) && !self.is_active(right) =>
            {
                right
            }
            _ => return None,
        };
        self.fact(factor).is_unsigned().then_some(factor)
    }

    /// INT of `operand`.
    fn floor(&mut self, id: NodeId, operand: NodeId) -> bool {
        // A product with RND has 16 binary places, so such a sum is exact.
        let sum = self.as_constant_sum(operand).filter(|_| self.fact(id).is_signed());
        let (product, offset) =
            sum.filter(|(_, offset)| offset.abs() < 32768).unwrap_or((operand, 0));
        if self.fact(operand).is_short() {
            self.integer(operand);
        } else if let Some(factor) = self.as_random_multiple(product) {
            self.integer(factor);
            emit!(self, "call random_below");
            self.add_constant(offset);
        } else if let Some((dividend, divisor)) = self.program.as_quotient(id)
            && self.fact(dividend).is_unsigned()
            && self.fact(divisor).is_unsigned()
        {
            self.quotient(dividend, divisor);
        } else {
            return false;
        }
        true
    }

    fn integer_function(&mut self, id: NodeId, keyword: u8, operands: &[NodeId]) -> bool {
        let operand = operands[0];
        match keyword {
            token::INT => return self.floor(id, operand),
            token::ABS if self.fact(operand).is_unsigned() => self.integer(operand),
            token::ABS if self.fact(operand).is_signed() => {
                self.integer(operand);
                emit!(self, "call abs_word");
            }
            token::ABS => return false,
            token::SGN if self.fact(operand).is_signed() => {
                self.integer(operand);
                emit!(self, "call sign_of_word");
            }
            token::SGN => {
                self.number(operand);
                emit!(self, "call sign_of_number");
            }
            token::NOT => {
                let flag = self.condition(id);
                self.truth_of(flag);
            }
            token::LEN => {
                self.string(operand);
                emit!(self, "ld h,b", "ld l,c");
            }
            token::CODE => self.code_of(operand),
            token::PEEK => {
                self.operand(operand, Form::Word);
                if self.memory.treatment(self.fact(operand), crate::memory::Access::Read).1 {
                    emit!(self, "call peek");
                } else {
                    emit!(self, "ld l,(hl)", "ld h,0");
                }
            }
            token::IN => {
                self.operand(operand, Form::Word);
                emit!(self, "ld b,h", "ld c,l", "in l,(c)", "ld h,0");
            }
            token::ATTR | token::POINT | token::STICK => {
                self.coordinates(operand, operands[1]);
                match keyword {
                    token::ATTR => emit!(self, "call attribute_at"),
                    token::POINT => emit!(self, "call point_at"),
                    _ => emit!(self, "call stick"),
                }
            }
            _ => return false,
        }
        true
    }

    fn code_of(&mut self, text: NodeId) {
        if self.has_key(text) {
            self.key(text);
            emit!(self, "ld h,0");
        } else if self.fact(text).low >= 1.0 {
            self.string(text);
            emit!(self, "ld a,(de)", "ld l,a", "ld h,0");
        } else {
            self.string(text);
            emit!(self, "call string_code");
        }
    }
}
