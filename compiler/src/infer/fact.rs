//! What is known of a number: its range, and which forms it can have.

use tsdev_basic::Number;

/// More than any five-byte number.
const LARGEST: f64 = 1.8e38_f32 as f64;
/// More than the error of one rounding, as a share of the operands.
const ROUNDING: f64 = 1e-9;
/// The sum of two short numbers that has a short form which cannot hold it. It then acts as 0 in
/// some operations and as itself in others.
const MALFORMED: f32 = -65536.0;
/// A range that keeps growing is taken to the next of these.
const RUNGS: [f32; 7] = [0.0, 31.0, 255.0, 2047.0, 16383.0, 32767.0, 65535.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    pub low: f32,
    pub high: f32,
    pub may_have_fraction: bool,
    /// Unless so, it is sure to have a sound short form.
    pub may_be_long: bool,
    pub may_be_malformed: bool,
}

fn rounded_down(value: f64) -> f32 {
    let value = value.clamp(-LARGEST, LARGEST);
    let near = value as f32;
    if f64::from(near) > value { near.next_down() } else { near }
}

fn rounded_up(value: f64) -> f32 {
    -rounded_down(-value)
}

impl Fact {
    /// No value at all: what would have given one has failed, or is yet to be reached.
    pub const NONE: Fact = Fact { low: f32::INFINITY, high: f32::NEG_INFINITY, ..Fact::ZERO };
    pub const ZERO: Fact = Fact::integers(0, 0);
    pub const TRUTH: Fact = Fact::integers(0, 1);
    pub const BYTE: Fact = Fact::integers(0, 255);
    pub const WORD: Fact = Fact::integers(0, 65535);
    pub const ANY: Fact = Fact {
        low: -LARGEST as f32,
        high: LARGEST as f32,
        may_have_fraction: true,
        may_be_long: true,
        may_be_malformed: true,
    };

    pub const fn integers(low: i32, high: i32) -> Fact {
        Fact {
            low: low as f32,
            high: high as f32,
            may_have_fraction: false,
            may_be_long: false,
            may_be_malformed: false,
        }
    }

    pub fn reals(low: f64, high: f64) -> Fact {
        Fact {
            low: rounded_down(low),
            high: rounded_up(high),
            may_be_malformed: false,
            ..Fact::ANY
        }
    }

    pub fn of(number: Number) -> Fact {
        let value = number.to_f64();
        if !number.is_short() {
            Fact { may_have_fraction: value.fract() != 0.0, ..Fact::reals(value, value) }
        } else if number == Number::short(value.abs() as u16, value < 0.0) {
            Fact::integers(value as i32, value as i32)
        } else {
            Fact::ANY
        }
    }

    pub fn is_none(self) -> bool {
        self.low > self.high
    }

    pub fn is_short(self) -> bool {
        !self.may_be_long
    }

    pub fn is_within(self, low: i32, high: i32) -> bool {
        self.low >= low as f32 && self.high <= high as f32
    }

    pub fn is_integer_within(self, low: i32, high: i32) -> bool {
        self.is_short() && self.is_within(low, high)
    }

    pub fn is_byte(self) -> bool {
        self.is_integer_within(0, 255)
    }

    pub fn is_signed(self) -> bool {
        self.is_integer_within(-32768, 32767)
    }

    pub fn is_unsigned(self) -> bool {
        self.is_integer_within(0, 65535)
    }

    /// Whether 16 bits say all there is to say of it.
    pub fn is_word(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    pub fn constant(self) -> Option<i32> {
        (self.is_short() && self.low == self.high).then_some(self.low as i32)
    }

    pub fn may_be_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    pub fn may_be_other_than_zero(self) -> bool {
        self.low < 0.0 || self.high > 0.0
    }

    /// The most that its size can be.
    pub fn size(self) -> f64 {
        (-self.low).max(self.high).into()
    }

    pub fn join(self, other: Fact) -> Fact {
        Fact {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_have_fraction: self.may_have_fraction | other.may_have_fraction,
            may_be_long: self.may_be_long | other.may_be_long,
            may_be_malformed: self.may_be_malformed | other.may_be_malformed,
        }
    }

    pub fn covers(self, other: Fact) -> bool {
        self.join(other) == self
    }

    /// What has grown from `old` grows on to the next of `stops`, or else the next rung.
    pub fn widened(mut self, old: Fact, stops: &[f32]) -> Fact {
        let beyond = |bound: f32, sign: f32| {
            let all = stops.iter().map(|stop| stop * sign).chain(RUNGS);
            all.filter(|stop| *stop >= bound * sign).fold(Fact::ANY.high, f32::min) * sign
        };
        if self.high > old.high {
            self.high = beyond(self.high, 1.0);
        }
        if self.low < old.low {
            self.low = beyond(self.low, -1.0);
        }
        if self.is_short() { self.between(-65535.0, 65535.0) } else { self }
    }

    /// What is left once it is known to be from `low` to `high`.
    pub fn between(mut self, mut low: f64, mut high: f64) -> Fact {
        if !self.may_have_fraction {
            low = low.ceil();
            high = high.floor();
        }
        self.low = self.low.max(rounded_down(low));
        self.high = self.high.min(rounded_up(high));
        if self.may_be_malformed {
            self.may_be_malformed = self.may_be_zero() || self.low <= MALFORMED;
            self = self.with_malformed(self.may_be_malformed);
        }
        if self.is_none() { Fact::NONE } else { self }
    }

    fn with_malformed(self, is_possible: bool) -> Fact {
        let malformed =
            Fact { low: MALFORMED, may_be_long: true, may_be_malformed: true, ..Fact::ZERO };
        if is_possible { self.join(malformed) } else { self }
    }

    /// The result of an operation that is exact for whole numbers, and keeps the short form while
    /// that fits. `scales` are the sizes to which the error at each bound is in proportion.
    fn result(self, other: Fact, low: f64, high: f64, scales: [f64; 2]) -> Fact {
        let is_whole = !self.may_have_fraction && !other.may_have_fraction;
        let scales = scales.map(|scale| if is_whole && scale < 2e9 { 0.0 } else { scale });
        let mut result = Fact::near(low, high, scales);
        result.may_have_fraction = !is_whole;
        result.may_be_long =
            self.may_be_long || other.may_be_long || !result.is_within(-65535, 65535);
        result
    }

    /// Rounding never changes a sign. It can take a tiny number to zero, or to the least there is.
    fn near(low: f64, high: f64, scales: [f64; 2]) -> Fact {
        let [below, above] = scales.map(|it| if it > 0.0 { it * ROUNDING + 1e-37 } else { 0.0 });
        Fact::reals(
            if low >= 0.0 { (low - below).max(0.0) } else { low - below },
            if high <= 0.0 { (high + above).min(0.0) } else { high + above },
        )
    }

    fn bounds(self) -> [f64; 2] {
        [self.low.into(), self.high.into()]
    }

    pub fn negated(self) -> Fact {
        Fact { low: -self.high, high: -self.low, may_be_malformed: false, ..self }
    }

    /// `can_malform` on a machine that has short numbers of its own.
    pub fn add(self, other: Fact, can_malform: bool) -> Fact {
        let ([a, b], [c, d]) = (self.bounds(), other.bounds());
        let sum = self.result(other, a + c, b + d, [a.abs() + c.abs(), b.abs() + d.abs()]);
        sum.with_malformed(can_malform && sum.low <= MALFORMED && sum.high >= MALFORMED)
    }

    fn corners(self, other: Fact, operation: fn(f64, f64) -> f64) -> (f64, f64) {
        let ([a, b], [c, d]) = (self.bounds(), other.bounds());
        let all = [operation(a, c), operation(a, d), operation(b, c), operation(b, d)];
        (all.into_iter().fold(f64::MAX, f64::min), all.into_iter().fold(f64::MIN, f64::max))
    }

    pub fn multiply(self, other: Fact) -> Fact {
        let (low, high) = self.corners(other, |a, b| a * b);
        self.result(other, low, high, [low.abs(), high.abs()])
    }

    pub fn divide(self, other: Fact) -> Fact {
        // A whole divisor that is not zero is at least one.
        let least = if other.may_have_fraction { 1e-39 } else { 1.0 };
        let sides = [other.between(least, LARGEST), other.between(-LARGEST, -least)];
        let mut quotient = Fact::NONE;
        for side in sides.into_iter().filter(|side| !side.is_none()) {
            if side.may_be_zero() {
                return Fact::reals(-LARGEST, LARGEST);
            }
            let (low, high) = self.corners(side, |a, b| a / b);
            quotient = quotient.join(Fact::near(low, high, [low.abs(), high.abs()]));
        }
        quotient
    }

    /// INT.
    pub fn floor(self, can_malform: bool) -> Fact {
        if self.is_short() {
            return self;
        }
        let [low, high] = self.bounds().map(f64::floor);
        let mut whole = Fact { may_have_fraction: false, ..Fact::reals(low, high) };
        whole.may_be_long = !whole.is_within(-65535, 65535);
        whole.with_malformed(can_malform && whole.low <= MALFORMED && whole.high >= MALFORMED - 1.0)
    }

    pub fn abs(self) -> Fact {
        let low = self.low.max(-self.high).max(0.0);
        Fact { low, high: self.size() as f32, may_be_malformed: false, ..self }
    }

    pub fn sign(self) -> Fact {
        let sign = |bound: f32| bound.partial_cmp(&0.0).map_or(0, |order| order as i32);
        Fact::integers(sign(self.low), sign(self.high))
    }

    /// The whole numbers that a statement can take it for.
    pub fn rounded(self) -> (f64, f64) {
        let margin = if self.may_have_fraction { 0.501 } else { 0.0 };
        let [low, high] = self.bounds();
        ((low - margin).ceil(), (high + margin).floor())
    }

    /// Whether a result so large may have been too big.
    pub fn may_overflow(self) -> bool {
        self.size() > 1e38
    }
}
