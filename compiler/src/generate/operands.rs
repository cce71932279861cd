//! Getting two operands into DE and HL, in the interpreter's order wherever that can be told.

use super::Generator;
use crate::ir::{Node, NodeId};

/// How a value gets into a register pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The low 16 bits of a short number.
    Bits,
    /// Rounded, and checked to be from 0 to 65535.
    Word,
    /// Rounded, with its sign. Beyond 255 either way it stays so, for a later check.
    Offset,
    /// Rounded, and without its sign.
    Size,
    /// An element's address, as an accessor gives it.
    Address,
    /// As `Word`, but a negative integer is left for a later check to find.
    Index,
}

impl Generator<'_> {
    /// Whether its low 16 bits are already what `form` wants.
    fn is_in_form(&self, id: NodeId, form: Form) -> bool {
        let fact = self.fact(id);
        match form {
            Form::Bits => true,
            Form::Word | Form::Size => fact.is_unsigned(),
            Form::Offset => fact.is_integer_within(-32768, 65000) && fact.is_word(),
            Form::Index => fact.is_word(),
            Form::Address => false,
        }
    }

    /// What `ld` can take to get it.
    pub fn direct(&mut self, id: NodeId, form: Form) -> Option<String> {
        if self.is_active(id) || !self.is_in_form(id, form) {
            return None;
        }
        match (self.fact(id).constant(), self.node(id)) {
            (Some(value), _) => Some((value as u16).to_string()),
            (None, Node::Variable(variable)) => Some(format!("({})", self.value_of(*variable, 2))),
            _ => None,
        }
    }

    fn is_quiet(&self, id: NodeId, form: Form) -> bool {
        let can_convert = self.is_in_form(id, form) || matches!(form, Form::Offset | Form::Address);
        !self.is_active(id) && can_convert
    }

    /// Works it out into HL.
    pub fn operand(&mut self, id: NodeId, form: Form) {
        match form {
            Form::Address => self.element_address(id),
            _ if self.is_in_form(id, form) => self.integer(id),
            Form::Word if self.fact(id).is_signed() => {
                self.integer(id);
                emit!(self, "bit 7,h", "call nz,error_range");
            }
            _ => {
                self.number(id);
                self.convert(id, form);
            }
        }
    }

    /// From the number at DE.
    fn convert(&mut self, id: NodeId, form: Form) {
        match form {
            Form::Word | Form::Index => emit!(self, "call to_word"),
            Form::Offset => emit!(self, "call to_offset"),
            Form::Size if self.fact(id).size() <= 65000.0 => emit!(self, "call round_size"),
            Form::Size => emit!(self, "call round_size", "call c,begin_again"),
            Form::Bits | Form::Address => unreachable!("these are never converted"),
        }
    }

    /// Keeps HL while `second` is worked out into HL, and gives it back in DE.
    pub fn then_operand(&mut self, second: NodeId, form: Form) {
        if let Some(source) = self.direct(second, form) {
            emit!(self, "ex de,hl", "ld hl,{source}");
        } else if let Some((source, step)) = self.nearly_direct(second, form) {
            emit!(self, "ex de,hl", "ld hl,{source}");
            self.add_constant(step);
        } else if self.is_quiet(second, form) {
            emit!(self, "push hl");
            self.operand(second, form);
            emit!(self, "pop de");
        } else {
            let kept = self.temporary(2);
            emit!(self, "ld ({kept}),hl");
            self.operand(second, form);
            emit!(self, "ld de,({kept})");
        }
    }

    /// What is direct but for adding so little that DE is not needed.
    fn nearly_direct(&mut self, id: NodeId, form: Form) -> Option<(String, i32)> {
        let (left, step) = self.as_constant_sum(id).filter(|(_, step)| step.abs() <= 3)?;
        let is_plain = self.is_in_form(id, form) && self.fact(id).is_short();
        Some((is_plain.then(|| self.direct(left, Form::Bits))??, step))
    }

    /// The first into DE and the second into HL. The interpreter converts neither until it has both.
    pub fn pair(
        &mut self,
        (first, first_form): (NodeId, Form),
        (second, second_form): (NodeId, Form),
    ) {
        let can_fail_to_convert =
            matches!(first_form, Form::Word | Form::Size) && !self.is_in_form(first, first_form);
        if let Some(source) = self.direct(first, first_form) {
            self.operand(second, second_form);
            emit!(self, "ld de,{source}");
        } else if can_fail_to_convert && self.is_active(second) {
            let (number, word) = (self.temporary(5), self.temporary(2));
            self.store_at(&number, first);
            self.operand(second, second_form);
            emit!(self, "ld ({word}),hl", "ld de,{number}");
            self.convert(first, first_form);
            emit!(self, "ex de,hl", "ld hl,({word})");
        } else {
            self.operand(first, first_form);
            self.then_operand(second, second_form);
        }
    }

    /// Two integers into DE and HL, in whichever order is cheaper.
    pub fn either_pair(&mut self, one: NodeId, other: NodeId) {
        if let Some(source) = self.direct(other, Form::Bits) {
            self.integer(one);
            emit!(self, "ld de,{source}");
        } else {
            self.pair((one, Form::Bits), (other, Form::Bits));
        }
    }

    /// What `ld a` can take to get a byte.
    pub fn direct_byte(&mut self, id: NodeId) -> Option<String> {
        self.fact(id).is_byte().then(|| self.direct(id, Form::Bits))?
    }

    /// Two coordinates into B and C. Their signs are ignored.
    pub fn coordinates(&mut self, first: NodeId, second: NodeId) {
        if !self.fact(first).is_byte() || !self.fact(second).is_byte() {
            self.pair((first, Form::Offset), (second, Form::Offset));
            return emit!(self, "call to_coordinates");
        }
        match (self.direct_byte(first), self.direct_byte(second)) {
            (Some(b), Some(c)) if !b.starts_with('(') && !c.starts_with('(') => {
                emit!(self, "ld bc,{b}*256+{c}")
            }
            (Some(b), Some(c)) => {
                self.load_byte("b", &b);
                self.load_byte("c", &c);
            }
            (Some(b), None) => {
                self.integer(second);
                emit!(self, "ld c,l");
                self.load_byte("b", &b);
            }
            (None, Some(c)) => {
                self.integer(first);
                emit!(self, "ld b,l");
                self.load_byte("c", &c);
            }
            (None, None) => {
                self.pair((first, Form::Bits), (second, Form::Bits));
                emit!(self, "ld b,e", "ld c,l");
            }
        }
    }

    fn load_byte(&mut self, register: &str, source: &str) {
        if source.starts_with('(') {
            emit!(self, "ld a,{source}", "ld {register},a");
        } else {
            emit!(self, "ld {register},{source}");
        }
    }
}
