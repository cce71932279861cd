//! LET and READ. The target is found first, then the value is worked out, and only then is a new
//! variable made.

use tsdev_basic::grammar::Operator;

use super::Generator;
use super::number::signedness;
use super::operands::Form;
use crate::infer::{Fact, Shape};
use crate::ir::{Node, NodeId, VariableId};

impl Generator<'_> {
    pub fn assignment(&mut self, target: NodeId, value: NodeId) {
        match *self.node(target) {
            Node::Variable(variable) => self.assign_variable(target, variable, value),
            Node::Element { array, .. } => self.assign_element(target, array, value),
            Node::String { variable, ref picks } if picks.is_empty() => {
                self.string(value);
                self.assign_string(variable);
            }
            _ if self.is_one_character(target)
                && let Some(code @ ..256) = self.constant_key(value) =>
            {
                self.string(target);
                emit!(self, "ld a,{code}", "ld (de),a");
            }
            _ => {
                self.two_strings(target, value, |generator| generator.string(value));
                emit!(self, "call fill_string");
            }
        }
    }

    fn assign_string(&mut self, variable: VariableId) {
        let record = self.record(variable);
        emit!(self, "ld hl,{record}", "call assign_string");
    }

    /// Makes a number exist, keeping DE and HL, and gives what it may then hold.
    pub fn make(&mut self, target: NodeId, variable: VariableId) -> Fact {
        let note = self.inference.note(target);
        if !note.shape.may_be(Shape::ABSENT) {
            return note.fact;
        }
        let record = self.record(variable);
        if self.is_hot {
            emit!(self, "ld bc,{record}", "ld a,(bc)", "or a", "call z,make_number");
        } else {
            emit!(self, "ld bc,{record}", "call make_number");
        }
        note.fact.join(Fact::ZERO)
    }

    /// Gives a variable the integer in HL, writing only the bytes that may change.
    pub fn store_integer(&mut self, variable: VariableId, old: Fact, new: Fact) {
        let (sign, word) = (self.value_of(variable, 1), self.value_of(variable, 2));
        if !old.is_short() {
            let (value, signedness) = (self.value_of(variable, 0), signedness(new));
            return emit!(self, "ld de,{value}", "call store_{signedness}");
        }
        emit!(self, "ld ({word}),hl");
        let both = old.join(new);
        let may_change_sign = both.low < 0.0 && both.high >= 0.0;
        if may_change_sign && new.low >= 0.0 {
            emit!(self, "xor a", "ld ({sign}),a");
        } else if may_change_sign {
            emit!(self, "ld a,h", "rla", "sbc a,a", "ld ({sign}),a");
        }
    }

    /// The word that a value adds to its own target, and whether that is taken away.
    fn as_increase(&self, target: NodeId, value: NodeId) -> Option<(NodeId, bool)> {
        let Node::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) =
            *self.node(value)
        else {
            return None;
        };
        let is_it = self.program.are_alike(target, left)
            && self.fact(right).is_integer_within(-32767, 32767);
        is_it.then_some((right, operator == Operator::Subtract))
    }

    fn increase_into_de(&mut self, (amount, is_taken): (NodeId, bool)) {
        if let Some(amount) = self.quiet_constant(amount) {
            let bits = (if is_taken { -amount } else { amount }) as u16;
            return emit!(self, "ld de,{bits}");
        }
        self.integer(amount);
        if is_taken {
            emit!(self, "call negate_word");
        }
        emit!(self, "ex de,hl");
    }

    pub fn assign_variable(&mut self, target: NodeId, variable: VariableId, value: NodeId) {
        let (note, new) = (self.inference.note(target), self.fact(value));
        let increase =
            self.as_increase(target, value).filter(|_| !note.shape.may_be(Shape::ABSENT));
        let step = increase.and_then(|(amount, is_taken)| {
            Some(self.quiet_constant(amount)? * if is_taken { -1 } else { 1 })
        });
        if let Some(step @ (-1 | 1)) = step
            && note.fact.join(new).is_byte()
        {
            let (low, change) = (self.value_of(variable, 2), if step > 0 { "inc" } else { "dec" });
            emit!(self, "ld hl,{low}", "{change} (hl)");
        } else if new.is_word() {
            self.integer(value);
            let old = self.make(target, variable);
            self.store_integer(variable, old, new);
        } else if let Some(increase) = increase.filter(|_| !new.may_have_fraction) {
            self.increase_into_de(increase);
            let place = self.value_of(variable, 0);
            emit!(self, "ld hl,{place}", "call add_to_variable");
        } else {
            self.number(value);
            self.store_variable(target, variable);
        }
    }

    /// From the number at DE.
    pub fn store_variable(&mut self, target: NodeId, variable: VariableId) {
        self.make(target, variable);
        let place = self.value_of(variable, 0);
        emit!(self, "ld hl,{place}", "call store_number");
    }

    fn assign_element(&mut self, target: NodeId, array: VariableId, value: NodeId) {
        let new = self.fact(value);
        let increase = self.as_increase(target, value).filter(|_| !new.may_have_fraction);
        if !self.dialect.has_short_numbers {
            self.store_element(target, self.is_active(value), |generator| generator.number(value));
        } else if new.is_word() {
            if let Some(source) = self.direct(value, Form::Bits) {
                self.element_address(target);
                emit!(self, "ld de,{source}");
            } else if !self.is_active(target) && self.is_active(value) {
                self.integer(value);
                self.then_operand(target, Form::Address);
            } else {
                self.pair((target, Form::Address), (value, Form::Bits));
                emit!(self, "ex de,hl");
            }
            if self.inference.arrays[array.index()].elements.fact.is_unsigned() {
                emit!(self, "ld (hl),d", "dec hl", "ld (hl),e");
            } else {
                let signedness = signedness(new);
                emit!(self, "call store_{signedness}_element");
            }
        } else if let Some(increase) = increase {
            self.element_address(target);
            if self.quiet_constant(increase.0).is_some() {
                self.increase_into_de(increase);
            } else {
                let kept = self.temporary(2);
                emit!(self, "ld ({kept}),hl");
                self.increase_into_de(increase);
                emit!(self, "ld hl,({kept})");
            }
            emit!(self, "dec hl", "dec hl", "dec hl", "call add_to_variable");
        } else {
            self.store_element(target, self.is_active(value), |generator| generator.number(value));
        }
    }

    /// `work_out` leaves a number's address in DE.
    fn store_element(&mut self, target: NodeId, is_active: bool, work_out: impl FnOnce(&mut Self)) {
        self.element_address(target);
        if is_active {
            let kept = self.temporary(2);
            emit!(self, "ld ({kept}),hl");
            work_out(self);
            emit!(self, "ld hl,({kept})");
        } else {
            emit!(self, "push hl");
            work_out(self);
            emit!(self, "pop hl");
        }
        emit!(self, "call store_element");
    }

    pub fn read(&mut self, target: NodeId) {
        match *self.node(target) {
            Node::Variable(variable) => {
                emit!(self, "call read_number");
                self.store_variable(target, variable);
            }
            Node::Element { .. } => {
                self.store_element(target, true, |generator| emit!(generator, "call read_number"))
            }
            Node::String { variable, ref picks } if picks.is_empty() => {
                emit!(self, "call read_string");
                self.assign_string(variable);
            }
            _ => {
                self.string(target);
                let kept = self.keep_string();
                emit!(
                    self,
                    "call read_string",
                    "ld hl,{kept}",
                    "call left_string",
                    "call fill_string"
                );
            }
        }
    }
}
