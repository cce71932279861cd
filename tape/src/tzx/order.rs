//! The order in which blocks play, given jumps, loops and calls.

use super::Block;
use crate::Damage;
use crate::signal::STANDARD_HZ;

const MOST_BLOCKS_PLAYED: usize = 1_000_000;
const MOST_PULSES_PLAYED: u64 = 250_000_000;
const MOST_HOURS: u64 = 4;

/// Distances are in blocks, from this one.
#[derive(Default)]
pub enum Flow {
    #[default]
    Next,
    Jump(i16),
    Loop(u32),
    Repeat,
    Call(Vec<i16>),
    Return,
}

/// The blocks that play, as far as any damage.
pub fn play(blocks: &[Block]) -> (Vec<usize>, Option<Damage>) {
    let mut order = Vec::new();
    let damage = follow(blocks, &mut order).err();
    (order, damage)
}

fn follow(blocks: &[Block], order: &mut Vec<usize>) -> Result<(), Damage> {
    // Each open loop's first block and passes left; each open call's block and calls left.
    let mut loops: Vec<(usize, u32)> = Vec::new();
    let mut calls: Vec<(usize, &[i16])> = Vec::new();
    let mut has_played_plainly = vec![false; blocks.len()];
    let (mut at, mut ticks, mut pulses) = (0, 0_u64, 0_u64);
    while let Some(block) = blocks.get(at) {
        // Some tapes end by jumping back, to play for ever. Once round is all there is to hear.
        if loops.is_empty()
            && calls.is_empty()
            && std::mem::replace(&mut has_played_plainly[at], true)
        {
            break;
        }
        ticks = ticks.saturating_add(block.sound.ticks);
        pulses = pulses.saturating_add(block.sound.steps);
        if ticks > MOST_HOURS * 3600 * u64::from(STANDARD_HZ) {
            return Err(block.place.damage(format!("the tape plays for over {MOST_HOURS} hours")));
        }
        if order.len() == MOST_BLOCKS_PLAYED || pulses > MOST_PULSES_PLAYED {
            return Err(block.place.damage(format!(
                "the tape plays over {MOST_BLOCKS_PLAYED} blocks or {MOST_PULSES_PLAYED} pulses"
            )));
        }
        order.push(at);
        at = match &block.flow {
            Flow::Next => at + 1,
            Flow::Jump(distance) => target(blocks, at, *distance)?,
            Flow::Loop(passes) => {
                loops.push((at + 1, *passes));
                at + 1
            }
            Flow::Repeat => match loops.pop() {
                Some((first, passes @ 2..)) => {
                    loops.push((first, passes - 1));
                    first
                }
                _ => at + 1,
            },
            Flow::Call(distances) => call(blocks, &mut calls, (at, distances))?,
            Flow::Return => match calls.pop() {
                Some(open) => call(blocks, &mut calls, open)?,
                None => at + 1,
            },
        };
    }
    Ok(())
}

/// Makes the next of a block's calls, or goes on after it.
fn call<'a>(
    blocks: &[Block],
    calls: &mut Vec<(usize, &'a [i16])>,
    (from, distances): (usize, &'a [i16]),
) -> Result<usize, Damage> {
    let Some((distance, rest)) = distances.split_first() else { return Ok(from + 1) };
    calls.push((from, rest));
    target(blocks, from, *distance)
}

fn target(blocks: &[Block], from: usize, distance: i16) -> Result<usize, Damage> {
    let place = blocks[from].place;
    match from.checked_add_signed(distance.into()) {
        Some(to) if to == from => Err(place.damage("it leads to itself")),
        Some(to) if to <= blocks.len() => Ok(to),
        _ => Err(place.damage(format!("it leads {distance} blocks on, which is outside the file"))),
    }
}
