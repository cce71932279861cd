//! The tag that says a byte is some of an address, and what arithmetic makes of it.

use serde::{Deserialize, Serialize};
use tsdev_emulator::z80::{high, low, pair};
use tsdev_model::{Location, Page};

/// A value that has been through this many calculations is a hash, and no address.
const SPOILING_LIMIT: u8 = 12;

/// What an address is an offset from. It moves with that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Anchor {
    /// An index into the map's symbols, as the next is.
    Label(u16),
    /// It counts as an address only if it is used as one.
    Constant(u16),
    /// `$`, in this page.
    Here(Page),
    /// The call that returns to here.
    Call(Location),
    /// The instruction here, which an interrupt came before.
    Interrupt(Location),
    /// One of the pointers into BASIC's memory, such as D_FILE.
    Basic,
    /// BASIC's stack.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Low,
    High,
    /// Both halves added together, on the way to the high one.
    Sum,
    /// The carry out of the low half.
    Carry,
    /// Half of the distance to another address. Adding that back gives the address again.
    Distance,
    /// Worked out in some other way, so it cannot be moved.
    Spoiled {
        steps: u8,
        has_high: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    pub anchor: Anchor,
    /// The whole address.
    pub target: u16,
    pub part: Part,
}

/// The tags of a word's low and high bytes.
pub type Tags = [Option<Tag>; 2];

impl Tag {
    pub fn word(anchor: Anchor, target: u16) -> Tags {
        [Part::Low, Part::High].map(|part| Some(Tag { anchor, target, part }))
    }

    pub fn spoiled(self) -> Option<Tag> {
        let (steps, has_high) = match self.part {
            Part::Distance => return None,
            Part::Low | Part::Carry => (0, false),
            Part::High | Part::Sum => (0, true),
            Part::Spoiled { steps, has_high } => (steps + 1, has_high),
        };
        (steps < SPOILING_LIMIT).then_some(Tag { part: Part::Spoiled { steps, has_high }, ..self })
    }

    fn is_constant(self) -> bool {
        matches!(self.anchor, Anchor::Constant(_))
    }

    /// After INC or DEC of one byte.
    pub fn counted(self, by: i8) -> Option<Tag> {
        let distance = match self.part {
            Part::Low => i16::from(by),
            Part::High => i16::from(by) * 256,
            _ => return self.spoiled(),
        };
        Some(Tag { target: self.target.wrapping_add_signed(distance), ..self })
    }

    /// After some bits have been set or cleared. The ZX81 runs its display with the top one set.
    pub fn masked(self, result: u8) -> Option<Tag> {
        if self.part == Part::High && (result ^ high(self.target)) & 0x7F == 0 {
            Some(Tag { target: pair(result, low(self.target)), ..self })
        } else {
            self.spoiled()
        }
    }
}

/// What is left of two tags that have been mixed.
pub fn spoil(left: Option<Tag>, right: Option<Tag>) -> Option<Tag> {
    let [left, right] = [left, right].map(|tag| tag.and_then(Tag::spoiled));
    let Some((left, right)) = left.zip(right) else { return left.or(right) };
    Some(if left.is_constant() { right } else { left })
}

/// What a pair points from, if it is a pointer. Its low half may be an index into a page.
#[inline]
pub fn anchor_of([_, high]: Tags) -> Option<Anchor> {
    high.filter(|high| high.part == Part::High).map(|high| high.anchor)
}

/// The tags of a pair once some plain number has been added to make it `value`.
#[inline]
pub fn offset(tags: Tags, value: u16) -> Tags {
    let Some(anchor) = anchor_of(tags) else { return tags.map(|tag| tag?.spoiled()) };
    let [low, high] = Tag::word(anchor, value);
    let is_half = |tag: Tag| tag.part == Part::Low && tag.anchor == anchor;
    [tags[0].and_then(|old| if is_half(old) { low } else { Some(old) }), high]
}

/// An addition or a subtraction.
pub struct Sum<T> {
    pub left: T,
    pub right: T,
    pub subtracts: bool,
}

/// The tags of a sum of words.
pub fn add_words(Sum { left, right, subtracts }: Sum<Tags>, result: u16) -> Tags {
    let is_plain = |tags: Tags| {
        tags.iter().flatten().all(|tag| tag.part == Part::Distance || tag.is_constant())
    };
    let distance = left[1].filter(|tag| tag.part == Part::Distance);
    match (anchor_of(left), anchor_of(right)) {
        (Some(anchor), Some(_)) if subtracts && (!is_plain(right) || is_plain(left)) => {
            [Some(Tag { anchor, target: result, part: Part::Distance }); 2]
        }
        (None, Some(_)) if !subtracts && let Some(from) = distance => {
            Tag::word(from.anchor, result)
        }
        (Some(_), _) if is_plain(right) => offset(left, result),
        (_, Some(_)) if !subtracts && is_plain(left) => offset(right, result),
        _ => {
            let from_low = spoil(left[0], right[0]);
            [from_low, spoil(left[1], right[1]).or(from_low)]
        }
    }
}

/// The tags of a sum of bytes, and of the carry out of it.
pub fn add_bytes(sum: Sum<Option<Tag>>, carry: Option<Tag>, result: u8) -> [Option<Tag>; 2] {
    let [mut left, mut right] =
        [sum.left, sum.right].map(|tag| tag.filter(|tag| tag.part != Part::Distance));
    if let Some((first, second)) = left.zip(right) {
        left = left.filter(|_| !first.is_constant() || second.is_constant());
        right = right.filter(|_| !second.is_constant() || first.is_constant());
    }
    let spoiled = [spoil(spoil(left, right), carry), None];
    let high_of = |tag: Tag| {
        let low_half = carry.filter(|carry| carry.anchor == tag.anchor).unwrap_or(tag);
        [Some(Tag { target: pair(result, low(low_half.target)), part: Part::High, ..tag }), None]
    };
    match (left, right) {
        (Some(first), Some(second)) => match (first.part, second.part, sum.subtracts) {
            (Part::Low, Part::Low, true) | (Part::High, Part::High, true) => [None; 2],
            _ if first.anchor != second.anchor => spoiled,
            (Part::Low, Part::High, false) => [Some(Tag { part: Part::Sum, ..first }), None],
            (Part::Sum, Part::Low, true) => high_of(first),
            _ => spoiled,
        },
        (None, Some(_)) if sum.subtracts => spoiled,
        (Some(tag), None) | (None, Some(tag)) => match tag.part {
            Part::Low if carry.is_none() => {
                let target = if sum.subtracts {
                    tag.target.wrapping_sub(low(tag.target).wrapping_sub(result).into())
                } else {
                    tag.target.wrapping_add(result.wrapping_sub(low(tag.target)).into())
                };
                [Part::Low, Part::Carry].map(|part| Some(Tag { target, part, ..tag }))
            }
            Part::High => high_of(tag),
            _ => spoiled,
        },
        (None, None) => spoiled,
    }
}
