//! The Z80 format's run lengths: ED ED, a count and the byte to repeat.

use crate::Refusal;
use crate::snapshot::fields::fault;

const MARK: u8 = 0xED;
/// Shorter runs gain nothing.
const SHORTEST_RUN: usize = 5;

pub fn pack(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut rest = bytes;
    while let Some(&byte) = rest.first() {
        let run = rest.iter().take(u8::MAX.into()).take_while(|next| **next == byte).count();
        let taken = if run >= SHORTEST_RUN || (byte == MARK && run > 1) {
            packed.extend([MARK, MARK, run as u8, byte]);
            run
        } else {
            // A run straight after a lone ED would be misread, so the next byte starts none.
            let plain = if byte == MARK { rest.len().min(2) } else { run };
            packed.extend(&rest[..plain]);
            plain
        };
        rest = &rest[taken..];
    }
    packed
}

/// The first `size` bytes that `packed` stands for, and the rest of it. It is at `offset` in the
/// file, and `what` names it.
pub fn unpack<'a>(
    packed: &'a [u8],
    offset: usize,
    size: usize,
    what: &str,
) -> Result<(Vec<u8>, &'a [u8]), Refusal> {
    let mut bytes = Vec::with_capacity(size);
    let mut rest = packed;
    while bytes.len() < size {
        let here = offset + packed.len() - rest.len();
        rest = match rest {
            [MARK, MARK, count @ 1..=u8::MAX, byte, rest @ ..] => {
                let end = bytes.len() + usize::from(*count);
                if end > size {
                    return fault(here, format!("a run takes {what} past its {size} bytes"));
                }
                bytes.resize(end, *byte);
                rest
            }
            // A run that is cut short, or one of no length, which is the end marker.
            [] | [MARK, MARK, ..] => {
                let count = bytes.len();
                return fault(here, format!("{what} ends after {count} of its {size} bytes"));
            }
            [byte, rest @ ..] => {
                bytes.push(*byte);
                rest
            }
        };
    }
    Ok((bytes, rest))
}
