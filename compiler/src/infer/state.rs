//! What is known of all the variables at one point of a program.

use std::ops::BitOr;

use super::Fact;
use crate::ir::VariableId;

/// The most dimensions that a compiled array has.
pub const RANK_LIMIT: usize = 8;

/// The things that a name may stand for, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape(u16);

impl Shape {
    pub const ABSENT: Shape = Shape(1);
    /// A number that is no loop's, or a string that is no array.
    pub const PLAIN: Shape = Shape(2);
    pub const COUNTER: Shape = Shape(4);
    /// An array of any rank at all.
    pub const UNKNOWN_ARRAY: Shape = Shape(8);

    pub fn array(rank: usize) -> Shape {
        if (1..=RANK_LIMIT).contains(&rank) { Shape(8 << rank) } else { Shape::UNKNOWN_ARRAY }
    }

    pub fn may_be(self, other: Shape) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Shape) -> Shape {
        Shape(self.0 & !other.0)
    }

    pub fn is_nothing(self) -> bool {
        self.0 == 0
    }

    pub fn covers(self, other: Shape) -> bool {
        other.without(self).is_nothing()
    }

    /// The rank that it has if it exists. A plain string is read as an array of rank 1 is.
    pub fn rank(self) -> Option<usize> {
        let present = self.without(Shape::ABSENT);
        if (Shape::PLAIN | Shape::array(1)).covers(present) {
            return Some(1);
        }
        (2..=RANK_LIMIT).find(|rank| present == Shape::array(*rank))
    }

    /// What it is once it has been given a whole value.
    pub fn made(self) -> Shape {
        if self.may_be(Shape::ABSENT) { self.without(Shape::ABSENT) | Shape::PLAIN } else { self }
    }
}

impl BitOr for Shape {
    type Output = Shape;

    fn bitor(self, other: Shape) -> Shape {
        Shape(self.0 | other.0)
    }
}

/// Which FOR a loop's variable goes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    None,
    Statement(u16),
    /// Any that has this variable.
    Several,
    /// It may be a saved variable that goes back to where no FOR is.
    Stray,
}

impl Origin {
    pub fn join(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::None, only) | (only, Origin::None) => only,
            (Origin::Stray, _) | (_, Origin::Stray) => Origin::Stray,
            _ if self == other => self,
            _ => Origin::Several,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    /// Of a number's value.
    pub fact: Fact,
    pub shape: Shape,
    pub origin: Origin,
    /// It may have been changed since the innermost GO SUB.
    pub is_changed: bool,
    /// How often its range has grown at this point.
    growths: u8,
}

impl Slot {
    pub const ABSENT: Slot = Slot::new(Fact::NONE, Shape::ABSENT);

    pub const fn new(fact: Fact, shape: Shape) -> Slot {
        Slot { fact, shape, origin: Origin::None, is_changed: true, growths: 0 }
    }

    pub fn join(self, other: Slot) -> Slot {
        Slot {
            fact: self.fact.join(other.fact),
            shape: self.shape | other.shape,
            origin: self.origin.join(other.origin),
            is_changed: self.is_changed | other.is_changed,
            growths: self.growths,
        }
    }

    /// Whether all that it says is true of `other`.
    pub fn covers(self, other: Slot) -> bool {
        self.join(Slot { is_changed: false, ..other }) == self
    }

    /// Takes in `other`, and says if that was anything new. Once the range has grown more than
    /// `patience` times, it is widened towards `stops`.
    #[inline]
    pub fn absorb(&mut self, other: Slot, patience: u8, stops: &[f32]) -> bool {
        let mut joined = self.join(other);
        if joined == *self {
            return false;
        }
        let has_grown = joined.fact.low < self.fact.low || joined.fact.high > self.fact.high;
        if has_grown && !self.fact.is_none() {
            joined.growths = joined.growths.saturating_add(1);
            if joined.growths > patience {
                joined.fact = joined.fact.widened(self.fact, stops);
            }
        }
        *self = joined;
        true
    }
}

/// A set of small numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitSet(Vec<u64>);

impl BitSet {
    pub fn insert(&mut self, index: usize) {
        if self.0.len() <= index / 64 {
            self.0.resize(index / 64 + 1, 0);
        }
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    /// Says if anything was new.
    pub fn absorb(&mut self, other: &BitSet) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let mut is_new = false;
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            is_new |= theirs & !*ours != 0;
            *ours |= theirs;
        }
        is_new
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, word)| {
            (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| at * 64 + bit)
        })
    }
}

#[derive(Clone, Debug)]
pub struct State {
    pub slots: Vec<Slot>,
    /// Those that the innermost GO SUB may have called.
    pub subroutines: BitSet,
}

impl State {
    pub fn slot(&self, variable: VariableId) -> Slot {
        self.slots[variable.index()]
    }

    pub fn slot_mut(&mut self, variable: VariableId) -> &mut Slot {
        &mut self.slots[variable.index()]
    }

    /// Makes `known` cover `incoming` too, and says if it did not.
    pub fn merge(
        known: &mut Option<State>,
        incoming: &State,
        patience: u8,
        stops: &[Vec<f32>],
    ) -> bool {
        let Some(known) = known else {
            let slots = incoming.slots.iter().map(|slot| Slot { growths: 0, ..*slot }).collect();
            *known = Some(State { slots, subroutines: incoming.subroutines.clone() });
            return true;
        };
        let mut is_new = known.subroutines.absorb(&incoming.subroutines);
        for ((slot, other), stops) in known.slots.iter_mut().zip(&incoming.slots).zip(stops) {
            is_new |= slot.absorb(*other, patience, stops);
        }
        is_new
    }
}
