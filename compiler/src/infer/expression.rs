//! What expressions can give, and what they may do on the way.
//!
//! `waiting` counts the values that are on the ROM's calculator stack under an expression. It
//! matters on the Spectrum, whose STR$ and SCREEN$ can leave one more there.

use tsdev_basic::grammar::{Operator, Type};
use tsdev_model::{Dialect, token};

use super::flow::{Engine, Shared, Summary};
use super::*;
use crate::ir::{Node, Pick, Role};
use crate::memory::Access;

/// A string that is no array has been in memory twice at once.
const STRING: Fact = Fact::integers(0, 24576);
const ANY_LENGTH: Fact = Fact::integers(0, 49152);
const DISTORTED: &str = "the Spectrum's STR$ or SCREEN$ can upset the rest of its expression";
const UNKNOWN_RANK: &str = "the dimensions of its array are not known";

/// The keywords in a program's strings say what VAL of any string may do.
pub(super) fn val_effects(program: &Program, dialect: Dialect) -> Effects {
    let mut effects = Effects::default();
    let texts = program.nodes.iter().filter_map(|node| match node {
        Node::Text { bytes, .. } => Some(bytes),
        _ => None,
    });
    for code in texts.flatten().map(|code| dialect.common(*code)) {
        if matches!(code, token::STR | token::SCREEN | token::FN) {
            effects.leaves_stray |= dialect.fraction_leaves_zero;
        }
        if matches!(code, token::USR | token::PEEK) {
            effects.treatment = Treatment::Interpreted("its VAL may be given PEEK or USR");
            effects.changes_variables |= code == token::USR;
        }
    }
    effects
}

impl Engine<'_> {
    pub fn treat(&mut self, treatment: Treatment) {
        let effects = &mut self.outcome.effects;
        effects.treatment = effects.treatment.max(treatment);
    }

    fn can_malform(&self) -> bool {
        self.analysis.dialect.has_short_numbers
    }

    pub fn sum(&self, left: Fact, right: Fact) -> Fact {
        left.add(right, self.can_malform())
    }

    fn note_mut(&mut self, id: NodeId) -> &mut Note {
        &mut self.found.notes[id.0 as usize]
    }

    /// The fact of a number or of a string's length, which is none if it is sure to fail.
    pub fn evaluate(&mut self, id: NodeId, state: &mut State, waiting: usize) -> Fact {
        let (mut fact, is_active) = self.value(id, state, waiting);
        if self.is_distorted && !fact.is_none() {
            fact = if self.program.type_of(id) == Type::Number { Fact::ANY } else { ANY_LENGTH };
        }
        let note = self.note_mut(id);
        note.fact = fact;
        note.is_active = is_active;
        fact
    }

    /// Works out operands that each wait for the next. None if one fails.
    pub fn evaluate_all(
        &mut self,
        operands: &[NodeId],
        state: &mut State,
        waiting: usize,
    ) -> Option<Vec<Fact>> {
        let evaluate = |(index, id): (usize, &NodeId)| {
            Some(self.evaluate(*id, state, waiting + index)).filter(|fact| !fact.is_none())
        };
        operands.iter().enumerate().map(evaluate).collect()
    }

    fn is_active(&self, id: NodeId) -> bool {
        self.found.note(id).is_active
    }

    /// Also says whether it is active.
    fn value(&mut self, id: NodeId, state: &mut State, waiting: usize) -> (Fact, bool) {
        let program = self.program;
        let value = match program.node(id) {
            Node::Number(number) => Some((Fact::of(*number), false)),
            Node::Text { bytes, .. } => Some((Fact::of((bytes.len() as u16).into()), false)),
            Node::Variable(variable) => self
                .find(id, *variable, state)
                .map(|may_fail| (state.slot(*variable).fact, may_fail)),
            Node::Element { array, subscripts } => {
                self.element(id, *array, subscripts, state, waiting)
            }
            Node::String { variable, picks } => self.string(id, *variable, picks, state, waiting),
            Node::Slice { of, picks } => {
                let length = self.evaluate(*of, state, waiting);
                let slice = self.slices(length, picks, state, waiting);
                slice.map(|(length, is_active)| (length, is_active || self.is_active(*of)))
            }
            Node::Binary(operator, left, right) => {
                self.binary(id, *operator, [*left, *right], state, waiting)
            }
            Node::Function(keyword, operands) => {
                self.evaluate_all(operands, state, waiting).map(|facts| {
                    let (fact, is_active) = self.function(*keyword, operands, &facts, waiting);
                    (fact, is_active || operands.iter().any(|it| self.is_active(*it)))
                })
            }
            Node::Negate(operand) => self
                .evaluate_all(&[*operand], state, waiting)
                .map(|facts| (facts[0].negated(), self.is_active(*operand))),
            Node::UdgAddress(name) => {
                self.evaluate_all(&[*name], state, waiting).map(|_| (Fact::WORD, true))
            }
            Node::KeyFrom(stream) => {
                self.treat(Treatment::Interpreted("it reads a stream"));
                self.evaluate_all(&[*stream], state, waiting).map(|_| (Fact::TRUTH, true))
            }
            Node::Call(function, arguments) => self.call(*function, arguments, state, waiting),
            Node::Failure(_, operands) => {
                self.evaluate_all(operands, state, waiting);
                None
            }
        };
        value.unwrap_or((Fact::NONE, true))
    }

    /// Looks for a variable, which from here on is known to exist. Says whether it may not have.
    pub fn find(&mut self, id: NodeId, variable: VariableId, state: &mut State) -> Option<bool> {
        let slot = state.slot_mut(variable);
        let shape = slot.shape;
        slot.shape = shape.without(Shape::ABSENT);
        self.note_mut(id).shape = shape;
        (!slot.shape.is_nothing()).then_some(shape.may_be(Shape::ABSENT))
    }

    /// Works out a subscript and checks it against `size`. Says whether either may fail.
    fn subscript(
        &mut self,
        id: NodeId,
        size: Fact,
        state: &mut State,
        waiting: usize,
    ) -> Option<bool> {
        let fact = self.evaluate_all(&[id], state, waiting)?[0];
        let is_safe = fact.is_integer_within(1, size.low as i32);
        self.narrow_rounded(id, 1.0, size.high.into(), state)?;
        Some(!is_safe || self.is_active(id))
    }

    /// The sizes that an array can have, if it is sure to have `rank` of them.
    fn sizes(&mut self, array: VariableId, shape: Shape, rank: usize) -> Option<Vec<Fact>> {
        self.read(Shared::Array(array));
        let sizes = self.found.arrays[array.index()].sizes.get(rank - 1);
        sizes.filter(|sizes| shape.rank() == Some(rank) && sizes.len() == rank).cloned()
    }

    /// Works out the subscripts or slices of a place that the interpreter is left to find.
    fn unknown_place(&mut self, id: NodeId, state: &mut State, waiting: usize) -> Option<()> {
        self.treat(Treatment::Interpreted(UNKNOWN_RANK));
        let operands = self.program.operands(id);
        operands.iter().try_for_each(|it| self.evaluate_all(&[*it], state, waiting).map(drop))
    }

    fn element(
        &mut self,
        id: NodeId,
        array: VariableId,
        subscripts: &[NodeId],
        state: &mut State,
        waiting: usize,
    ) -> Option<(Fact, bool)> {
        let mut is_active = self.find(id, array, state)?;
        match self.sizes(array, state.slot(array).shape, subscripts.len()) {
            Some(sizes) => {
                for (subscript, size) in subscripts.iter().zip(sizes) {
                    is_active |= self.subscript(*subscript, size, state, waiting)?;
                }
            }
            None => self.unknown_place(id, state, waiting)?,
        }
        let mut fact = self.found.arrays[array.index()].elements.fact;
        // A ZX81's elements are long, and only those that fit a word are shortened when read.
        fact.may_be_long |= !self.can_malform() && !fact.is_word();
        Some((fact, is_active))
    }

    fn string(
        &mut self,
        id: NodeId,
        variable: VariableId,
        picks: &[Pick],
        state: &mut State,
        waiting: usize,
    ) -> Option<(Fact, bool)> {
        let mut is_active = self.find(id, variable, state)?;
        let shape = state.slot(variable).shape;
        let split = shape.rank().and_then(|rank| picks.split_at_checked(rank - 1));
        let Some((subscripts, slices)) = split.filter(|(it, slices)| are_in_order(it, slices))
        else {
            return self.unknown_place(id, state, waiting).map(|()| (ANY_LENGTH, true));
        };
        let sizes = self.sizes(variable, shape, subscripts.len() + 1).unwrap_or_default();
        let mut length = sizes.last().copied().unwrap_or(Fact::NONE);
        if self.program.variable(variable).role == Role::Parameter {
            length = state.slot(variable).fact;
        } else if shape.may_be(Shape::PLAIN) {
            length = length.join(STRING);
        }
        for (subscript, size) in subscripts.iter().zip(sizes) {
            if let Pick::One { index, .. } = subscript {
                is_active |= self.subscript(*index, size, state, waiting)?;
            }
        }
        let (length, are_slices_active) = self.slices(length, slices, state, waiting)?;
        Some((length, is_active || are_slices_active))
    }

    fn slices(
        &mut self,
        mut length: Fact,
        picks: &[Pick],
        state: &mut State,
        waiting: usize,
    ) -> Option<(Fact, bool)> {
        if length.is_none() {
            return None;
        }
        let mut is_active = false;
        for pick in picks {
            match *pick {
                Pick::One { index, .. } => {
                    is_active |= self.subscript(index, length, state, waiting)?;
                    length = Fact::integers(1, 1);
                }
                Pick::Range(first, last) => {
                    for bound in [first, last].into_iter().flatten() {
                        self.evaluate_all(&[bound], state, waiting)?;
                        self.narrow_rounded(bound, 0.0, 65535.0, state)?;
                        is_active = true;
                        length.low = 0.0;
                    }
                }
            }
        }
        Some((length, is_active))
    }

    fn binary(
        &mut self,
        id: NodeId,
        operator: Operator,
        operands: [NodeId; 2],
        state: &mut State,
        waiting: usize,
    ) -> Option<(Fact, bool)> {
        let left = self.evaluate_all(&operands[..1], state, waiting)?[0];
        // The commonest case of a stray value is done as the Spectrum does it.
        let can_follow_stray = waiting == 0
            && matches!(operator, Operator::Join | Operator::CompareStrings(_))
            && matches!(
                self.program.node(operands[1]),
                Node::Function(token::STR | token::SCREEN, _)
            );
        let right = if let (true, Node::Function(keyword, inner)) =
            (can_follow_stray, self.program.node(operands[1]))
        {
            let facts = self.evaluate_all(inner, state, 1)?;
            self.note_mut(id).may_lose_left = self.may_leave_stray(*keyword, &facts);
            let (fact, _) = self.function(*keyword, inner, &facts, 0);
            let note = self.note_mut(operands[1]);
            note.fact = fact;
            note.is_active = true;
            fact
        } else {
            self.evaluate_all(&operands[1..], state, waiting + 1)?[0]
        };
        let are_both_huge = left.size().min(right.size()) > 1e27;
        let (fact, may_fail) = match operator {
            Operator::Add => (self.sum(left, right), are_both_huge),
            Operator::Subtract => (self.difference(id, left, right), are_both_huge),
            Operator::Multiply => (left.multiply(right), left.multiply(right).may_overflow()),
            Operator::Divide => {
                let quotient = left.divide(right);
                (quotient, right.may_be_zero() || quotient.may_overflow())
            }
            Operator::Power => (Fact::reals(0.0, f64::MAX), true),
            Operator::Or => (left.join(Fact::integers(1, 1)), false),
            Operator::And => (left.join(Fact::ZERO), false),
            Operator::Compare(_) => (Fact::TRUTH, are_both_huge),
            Operator::CompareStrings(_) => (Fact::TRUTH, false),
            Operator::StringAnd => (left.join(Fact::ZERO), false),
            Operator::Join => {
                let longest = (left.high.max(1.0) + right.high).min(ANY_LENGTH.high);
                (Fact::integers(0, longest as i32), true)
            }
        };
        Some((fact, may_fail || operands.iter().any(|it| self.is_active(*it))))
    }

    fn difference(&self, id: NodeId, left: Fact, right: Fact) -> Fact {
        let difference = self.sum(left, right.negated());
        let divisor = self.program.as_remainder(id).map(|(_, divisor)| self.found.fact(divisor));
        match divisor {
            Some(divisor) if left.is_unsigned() && divisor.is_unsigned() && !self.is_distorted => {
                Fact::integers(0, (divisor.high as i32 - 1).min(left.high as i32))
            }
            _ => difference,
        }
    }

    fn may_leave_stray(&self, keyword: u8, facts: &[Fact]) -> bool {
        let dialect = self.analysis.dialect;
        match keyword {
            token::SCREEN => dialect.screen_stacks_twice,
            token::STR => {
                let number = facts[0];
                let may_be_fraction =
                    number.may_have_fraction && number.low < 1.0 && number.high > -1.0;
                dialect.fraction_leaves_zero && (may_be_fraction || number.may_be_malformed)
            }
            _ => false,
        }
    }

    /// Takes in what something within an expression may do.
    pub fn suffer(&mut self, effects: Effects, waiting: usize) {
        self.outcome.effects.absorb(effects);
        if effects.leaves_stray && waiting > 0 {
            self.treat(Treatment::Interpreted(DISTORTED));
            self.is_distorted = true;
        }
        // The code may change variables that the rest of the statement reads.
        self.is_distorted |= effects.changes_variables;
    }

    /// Also says whether the function itself is active.
    fn function(
        &mut self,
        keyword: u8,
        operands: &[NodeId],
        facts: &[Fact],
        waiting: usize,
    ) -> (Fact, bool) {
        let leaves_stray = self.may_leave_stray(keyword, facts);
        self.suffer(Effects { leaves_stray, ..Effects::default() }, waiting);
        let operand = facts.first().copied().unwrap_or(Fact::NONE);
        let are_bytes = facts.iter().all(|it| it.is_byte());
        match keyword {
            token::RND => (Fact::reals(0.0, 65535.0 / 65536.0), true),
            token::INKEY => (Fact::TRUTH, true),
            token::INT => (self.floor(operands[0], operand), false),
            token::ABS => (operand.abs(), false),
            token::SGN => (operand.sign(), false),
            token::NOT => (Fact::TRUTH, false),
            token::LEN => (operand, false),
            token::CODE => (Fact::BYTE, false),
            token::SIN | token::COS => (Fact::reals(-1.001, 1.001), operand.size() > 1e4),
            token::ATN => (Fact::reals(-1.571, 1.571), false),
            token::ASN | token::ACS => (Fact::reals(-1.6, 3.2), true),
            token::LN => (Fact::reals(-89.0, 89.0), true),
            token::EXP => (Fact::reals(0.0, f64::from(operand.high).exp() * 1.001 + 1e-37), true),
            token::SQR => (Fact::reals(0.0, operand.size().sqrt() * 1.001), true),
            token::TAN => (Fact::reals(f64::MIN, f64::MAX), true),
            token::ATTR => (Fact::BYTE, !are_bytes),
            token::POINT => (Fact::TRUTH, true),
            token::STICK => (Fact::integers(0, 15), true),
            token::IN => (Fact::BYTE, true),
            token::SCREEN => (Fact::TRUTH, true),
            token::CHR => (Fact::integers(1, 1), true),
            token::STR => (Fact::integers(0, 14), true),
            token::PEEK => {
                (Fact::BYTE, self.reach(operand, Access::Read) || !operand.is_unsigned())
            }
            token::USR => {
                let mut effects = Effects { calls_code: true, ..Effects::default() };
                effects.treatment = self.memory.treatment_of_call(operand);
                effects.changes_variables = effects.treatment != Treatment::Compiled;
                self.suffer(effects, waiting);
                self.claim(operand);
                (Fact::ANY, true)
            }
            token::VAL | token::VAL_STRING => {
                self.suffer(self.val_effects, waiting);
                if self.is_in_function {
                    self.treat(Treatment::Interpreted("its function's VAL can name a parameter"));
                }
                (if keyword == token::VAL { Fact::ANY } else { ANY_LENGTH }, true)
            }
            _ => {
                self.treat(Treatment::Final(crate::memory::MEASURES_ROOM));
                (Fact::WORD, true)
            }
        }
    }

    /// No rounding moves INT of the quotient of two words.
    fn floor(&self, id: NodeId, operand: Fact) -> Fact {
        if let Node::Binary(Operator::Divide, dividend, divisor) = *self.program.node(id) {
            let (dividend, divisor) = (self.found.fact(dividend), self.found.fact(divisor));
            if dividend.is_unsigned() && divisor.is_unsigned() {
                let quotient = |a: f32, b: f32| a as i32 / (b as i32).max(1);
                let low = quotient(dividend.low, divisor.high);
                return Fact::integers(low, quotient(dividend.high, divisor.low));
            }
        }
        operand.floor(self.can_malform())
    }

    /// The program reads or writes at `address`. Says whether that needs a check as it runs.
    pub fn reach(&mut self, address: Fact, access: Access) -> bool {
        let (treatment, needs_check) = self.memory.treatment(address, access);
        self.treat(treatment);
        self.outcome.effects.may_begin_again |= needs_check;
        self.claim(address);
        needs_check
    }

    /// Keeps compiled code below memory that the program has plainly chosen for itself.
    pub fn claim(&mut self, address: Fact) {
        if let Some(lowest) = self.memory.claimed(address) {
            let known = self.outcome.lowest_address.unwrap_or(u16::MAX);
            self.outcome.lowest_address = Some(known.min(lowest));
        }
    }

    fn call(
        &mut self,
        index: usize,
        arguments: &[NodeId],
        state: &mut State,
        waiting: usize,
    ) -> Option<(Fact, bool)> {
        let mut facts = Vec::new();
        for argument in arguments {
            facts.push(self.evaluate_all(&[*argument], state, waiting)?[0]);
        }
        let mut entry = state.clone();
        for (parameter, fact) in self.program.functions[index].parameters.iter().zip(facts) {
            *entry.slot_mut(*parameter) = Slot::new(fact, Shape::PLAIN);
        }
        self.call_function(index, &entry);
        let Summary { result, effects, is_active, .. } = self.functions[index];
        self.suffer(effects, waiting);
        let is_active = is_active || arguments.iter().any(|it| self.is_active(*it));
        if self.anywhere.is_some() && is_active {
            self.treat(Treatment::Interpreted("ON ERR could catch an error inside its function"));
        }
        // A call changes its parameters, which another call's later arguments can tell.
        Some((result.fact, is_active || !arguments.is_empty()))
    }
}

/// Whether commas part the subscripts of a string array from each other, and nothing else.
fn are_in_order(subscripts: &[Pick], slices: &[Pick]) -> bool {
    let is_followed = |pick: &Pick| matches!(pick, Pick::One { is_last: false, .. });
    let are_subscripts_sound = subscripts.split_last().is_none_or(|(last, others)| {
        matches!(last, Pick::One { .. }) && others.iter().all(is_followed)
    });
    are_subscripts_sound && !slices.iter().any(is_followed)
}
