//! What is learnt of variables from a condition's outcome, or from a check that has passed.
//!
//! Each of these gives none if what is assumed cannot be.

use tsdev_basic::grammar::Operator;
use tsdev_basic::number::Comparison;
use tsdev_model::token;

use super::flow::Engine;
use super::*;
use crate::ir::Node;

/// Bounds that are kept for each variable, to widen it towards.
const STOP_LIMIT: usize = 18;
/// Comparisons of numbers up to this size are exact, or nearly so if they have fractions.
const COMPARED_EXACTLY: f64 = 1e7;
const NO_BOUND: f64 = f64::MAX;

fn opposite(how: Comparison) -> Comparison {
    match how {
        Comparison::Equal => Comparison::Unequal,
        Comparison::Unequal => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::Less,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtMost => Comparison::Greater,
    }
}

/// The comparison that holds when the operands change places.
pub fn mirrored(how: Comparison) -> Comparison {
    match how {
        Comparison::Less => Comparison::Greater,
        Comparison::Greater => Comparison::Less,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::AtMost,
        Comparison::Equal | Comparison::Unequal => how,
    }
}

/// The range of a number, with this fact, for which a comparison with `other` can hold.
pub(super) fn bounds_for(own: Fact, how: Comparison, other: Fact) -> (f64, f64) {
    let is_whole = !own.may_have_fraction && !other.may_have_fraction;
    let margin = if is_whole { 0.0 } else { 0.01 };
    let gap = if is_whole { 1.0 } else { 0.0 };
    let (low, high) = (f64::from(other.low), f64::from(other.high));
    let low = if low.abs() < COMPARED_EXACTLY { low - margin } else { -NO_BOUND };
    let high = if high.abs() < COMPARED_EXACTLY { high + margin } else { NO_BOUND };
    let is_one_value = is_whole && low == high && !own.may_be_malformed;
    match how {
        Comparison::Less => (-NO_BOUND, high - gap),
        Comparison::AtMost => (-NO_BOUND, high),
        Comparison::Greater => (low + gap, NO_BOUND),
        Comparison::AtLeast => (low, NO_BOUND),
        Comparison::Equal => (low, high),
        Comparison::Unequal if is_one_value && own.low == other.low => (low + 1.0, NO_BOUND),
        Comparison::Unequal if is_one_value && own.high == other.high => (-NO_BOUND, high - 1.0),
        Comparison::Unequal => (-NO_BOUND, NO_BOUND),
    }
}

impl Engine<'_> {
    /// A condition that has just been worked out is other than zero, or is zero.
    pub fn assume(&mut self, id: NodeId, is_true: bool, state: &mut State) -> Option<()> {
        let fact = self.found.fact(id);
        if self.is_distorted {
            return Some(());
        } else if !(if is_true { fact.may_be_other_than_zero() } else { fact.may_be_zero() }) {
            return None;
        }
        match *self.program.node(id) {
            Node::Function(token::NOT, ref operands) => self.assume(operands[0], !is_true, state),
            Node::Binary(Operator::And, left, right) if is_true => {
                self.assume(left, true, state)?;
                self.assume(right, true, state)
            }
            Node::Binary(Operator::Or, left, right) if !is_true => {
                self.assume(left, false, state)?;
                self.assume(right, false, state)
            }
            Node::Binary(Operator::Compare(how), left, right) => {
                let how = if is_true { how } else { opposite(how) };
                self.assume_comparison(left, how, self.found.fact(right), state)?;
                self.assume_comparison(right, mirrored(how), self.found.fact(left), state)
            }
            Node::Variable(_) => {
                let how = if is_true { Comparison::Unequal } else { Comparison::Equal };
                self.assume_comparison(id, how, Fact::ZERO, state)
            }
            _ => Some(()),
        }
    }

    fn assume_comparison(
        &mut self,
        id: NodeId,
        how: Comparison,
        other: Fact,
        state: &mut State,
    ) -> Option<()> {
        if let Some((variable, offset)) = self.as_offset(id)
            && let Some(value) = other.constant()
        {
            self.add_stops(variable, (value - offset) as f32);
        }
        let (low, high) = bounds_for(self.found.fact(id), how, other);
        self.narrow(id, low, high, state)
    }

    /// An expression has been taken for a whole number from `low` to `high`.
    pub fn narrow_rounded(
        &mut self,
        id: NodeId,
        low: f64,
        high: f64,
        state: &mut State,
    ) -> Option<()> {
        if let Some((variable, offset)) = self.as_offset(id) {
            self.add_stops(variable, (high - f64::from(offset)) as f32);
        }
        self.narrow(id, low - 0.501, high + 0.501, state)
    }

    fn narrow(&mut self, id: NodeId, low: f64, high: f64, state: &mut State) -> Option<()> {
        if self.is_distorted {
            return Some(());
        } else if self.found.fact(id).between(low, high).is_none() {
            return None;
        }
        let Some((variable, offset)) = self.as_offset(id) else { return Some(()) };
        let fact = &mut state.slot_mut(variable).fact;
        *fact = fact.between(low - f64::from(offset), high - f64::from(offset));
        (!fact.is_none()).then_some(())
    }

    /// The variable and the constant whose exact sum an expression is.
    fn as_offset(&self, id: NodeId) -> Option<(VariableId, i32)> {
        match *self.program.node(id) {
            Node::Variable(variable) => Some((variable, 0)),
            Node::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) => {
                let Node::Variable(variable) = *self.program.node(left) else { return None };
                let offset = self.found.fact(right).constant()?;
                let sum = self.found.fact(id);
                let is_exact = !sum.may_have_fraction && !sum.may_be_malformed;
                is_exact
                    .then_some((variable, if operator == Operator::Add { offset } else { -offset }))
            }
            _ => None,
        }
    }

    fn add_stops(&mut self, variable: VariableId, bound: f32) {
        let stops = &mut self.stops[variable.index()];
        for stop in [bound - 1.0, bound, bound + 1.0] {
            if stops.len() < STOP_LIMIT && !stops.contains(&stop) {
                stops.push(stop);
            }
        }
    }
}
