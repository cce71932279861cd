//! Rewriting expressions with no more brackets than they need. All bytes here are common codes.

use std::ops::Range;

use tsdev_model::Dialect;
use tsdev_model::token::{AND, AT_LEAST, AT_MOST, NOT, OR, UNEQUAL};

use crate::Typed;
use crate::grammar::{infix_priority, prefix_priority};

/// What `NOT (` and `)` take.
const BRACKETED_NOT_SIZE: usize = 3;

/// Each code that is in no string and no brackets, with its offset. An exponent's sign is left out.
pub(super) fn outside_brackets(codes: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0;
    let mut in_quotes = false;
    codes.iter().copied().enumerate().filter(move |(at, code)| {
        match code {
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'+' | b'-' if ends_in_exponent(&codes[..*at]) => {}
            _ => return depth == 0,
        }
        false
    })
}

fn ends_in_exponent(codes: &[u8]) -> bool {
    let mut word = codes.rsplit(|code| !code.is_ascii_alphanumeric() && *code != b'.');
    matches!(word.next(), Some([b'0'..=b'9' | b'.', .., b'e' | b'E']))
}

fn is_operator(code: u8) -> bool {
    infix_priority(code).or(prefix_priority(code)).is_some()
}

/// Whether `inner` would lose an operand to what is `before` or `after` it.
pub(super) fn needs_brackets(before: Option<u8>, inner: &[u8], after: Option<u8>) -> bool {
    let mut loosest_infix = u8::MAX;
    let mut loosest = u8::MAX;
    for (at, code) in outside_brackets(inner) {
        let follows_value = at > 0 && !is_operator(inner[at - 1]);
        if let Some(priority) = infix_priority(code).filter(|_| follows_value) {
            loosest_infix = loosest_infix.min(priority);
            loosest = loosest.min(priority);
        } else if let Some(priority) = prefix_priority(code) {
            loosest = loosest.min(priority);
        }
    }
    // A minus is taken for a sign, which binds the tighter.
    let left = before.and_then(|code| prefix_priority(code).or(infix_priority(code)));
    let right = match after {
        Some(b'(') => Some(u8::MAX),
        _ => after.and_then(infix_priority),
    };
    left.is_some_and(|left| left >= loosest_infix) || right.is_some_and(|right| right > loosest)
}

/// The machine works each of a pair out as the other's opposite, so this is exact.
fn opposite(comparison: u8) -> Option<u8> {
    let pairs = [(b'=', UNEQUAL), (b'<', AT_LEAST), (b'>', AT_MOST)];
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|(one, _)| *one == comparison).map(|(_, other)| other)
}

/// Whether making a condition's opposite may add, drop or change this code.
pub(super) fn is_logic(code: u8) -> bool {
    matches!(code, NOT | AND | OR | b'(' | b')') || opposite(code).is_some()
}

/// How to make the opposite of a condition that has no AND or OR.
enum Reversal {
    /// Keeps only these bytes, which follow its NOT.
    Drop(Range<usize>),
    /// Puts this comparison at this offset.
    Compare(usize, u8),
    Prefix,
}

fn reversal(codes: &[u8], term: Range<usize>, is_alone: bool) -> Reversal {
    let text = &codes[term.clone()];
    match text {
        [NOT, b'(', inner @ .., b')'] if is_alone && is_balanced(inner) => {
            return Reversal::Drop(term.start + 2..term.end - 1);
        }
        [NOT, _, ..] => return Reversal::Drop(term.start + 1..term.end),
        _ if outside_brackets(text).any(|(_, code)| code == NOT) => return Reversal::Prefix,
        _ => {}
    }
    let comparisons = outside_brackets(text).filter_map(|(at, code)| Some((at, opposite(code)?)));
    comparisons
        .last()
        .map_or(Reversal::Prefix, |(at, code)| Reversal::Compare(term.start + at, code))
}

/// Whether no bracket closes that has not opened.
fn is_balanced(codes: &[u8]) -> bool {
    let outside_strings = codes.split(|code| *code == b'"').step_by(2).flatten();
    let mut depth = 0;
    for code in outside_strings {
        match code {
            b'(' => depth += 1,
            b')' if depth == 0 => return false,
            b')' => depth -= 1,
            _ => {}
        }
    }
    true
}

/// Adds to `line` the shortest opposite of the condition that is `part` of `typed`.
pub(super) fn append_opposite(
    line: &mut Typed,
    typed: &Typed,
    part: Range<usize>,
    dialect: Dialect,
) {
    let codes = dialect.common_codes(&typed.bytes);
    let joints = outside_brackets(&codes[part.clone()]).filter(|(_, it)| matches!(*it, AND | OR));
    let joints: Vec<usize> = joints.map(|(at, _)| part.start + at).collect();
    let starts = [part.start].into_iter().chain(joints.iter().map(|joint| joint + 1));
    let terms = starts.zip(joints.iter().copied().chain([part.end])).map(|(start, end)| start..end);
    let terms: Vec<(Range<usize>, Reversal)> =
        terms.map(|term| (term.clone(), reversal(&codes, term, joints.is_empty()))).collect();
    let put = |line: &mut Typed, code: u8, at: usize| {
        line.push(&[dialect.own(code)], typed.origins[at.min(part.end - 1)].clone());
    };

    let prefixes = terms.iter().filter(|(_, how)| matches!(how, Reversal::Prefix)).count();
    let is_mixed = joints.iter().any(|joint| codes[*joint] != codes[joints[0]]);
    if is_mixed || prefixes >= BRACKETED_NOT_SIZE {
        put(line, NOT, part.start);
        put(line, b'(', part.start);
        line.append(typed, part.clone());
        return put(line, b')', part.end);
    }
    for (term, how) in terms {
        match how {
            Reversal::Drop(rest) => line.append(typed, rest),
            Reversal::Compare(at, code) => {
                line.append(typed, term.start..at);
                put(line, code, at);
                line.append(typed, at + 1..term.end);
            }
            Reversal::Prefix => {
                put(line, NOT, term.start);
                line.append(typed, term.clone());
            }
        }
        if term.end < part.end {
            put(line, if codes[term.end] == AND { OR } else { AND }, term.end);
        }
    }
}
