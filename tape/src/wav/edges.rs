//! Pulses from samples, by a trigger whose thresholds follow the loudness.

use std::ops::Range;

use super::filter::{level_out, percentile, smooth};
use crate::Level;
use crate::signal::{Edge, Part, STANDARD_HZ};

const LOUDNESS_SECONDS: f64 = 0.008;
/// The share of the recording's loud parts below which nothing counts as an edge.
const FLOOR: f32 = 0.01;
/// No loader's pulse is this long.
const SILENCE_SECONDS: f64 = 0.02;
/// Longer than a ZX81's pulse, and shorter than the gap between its bits.
const ZX81_GAP_SECONDS: f64 = 0.0005;

/// Times are in seconds.
pub struct Trigger {
    /// Noise shorter than this is smoothed away.
    pub smoothing: f64,
    /// Drift longer than this is taken out.
    pub levelling: f64,
    /// The threshold, as a share of the mean level nearby.
    pub hysteresis: f32,
}

/// The time from one edge to the next, in seconds.
#[derive(Clone, Copy)]
pub struct Swing {
    pub start: f64,
    pub length: f64,
    pub peak: f32,
    pub is_high: bool,
}

impl Trigger {
    pub fn swings(&self, samples: &[f32], rate: f64) -> Vec<Swing> {
        let wave = smooth(&level_out(samples, self.levelling * rate), self.smoothing * rate);
        let sizes: Vec<f32> = wave.iter().map(|sample| sample.abs()).collect();
        let loudness = smooth(&sizes, LOUDNESS_SECONDS * rate);
        let floor = (FLOOR * percentile(loudness.iter().step_by(64).copied(), 0.99)).max(1e-7);
        let mut swings = Vec::new();
        let mut open = Swing { start: 0.0, length: 0.0, peak: 0.0, is_high: false };
        for at in 1..wave.len() {
            let threshold = (self.hysteresis * loudness[at]).max(floor);
            let toward = if open.is_high { -1.0 } else { 1.0 };
            let (before, now) = (wave[at - 1] * toward, wave[at] * toward);
            if now <= threshold {
                open.peak = open.peak.max(-now);
                continue;
            }
            let early = if before < threshold { (now - threshold) / (now - before) } else { 0.0 };
            let start = (at as f64 - f64::from(early)) / rate;
            swings.push(Swing { length: start - open.start, ..open });
            open = Swing { start, length: 0.0, peak: now, is_high: !open.is_high };
        }
        swings.push(Swing { length: wave.len() as f64 / rate - open.start, ..open });
        swings
    }
}

/// The swings that are heard during `time`, if only in part.
pub fn during<'a>(swings: &'a [Swing], time: &Range<f64>) -> &'a [Swing] {
    let rest = &swings[swings.partition_point(|swing| swing.start + swing.length <= time.start)..];
    &rest[..rest.partition_point(|swing| swing.start < time.end)]
}

pub fn ticks(seconds: f64) -> u64 {
    (seconds * f64::from(STANDARD_HZ)).round() as u64
}

/// The pulses during `time`, to be played again. A ZX81 must hear its gaps low, whichever way up
/// the recording is.
pub fn replay(swings: &[Swing], time: &Range<f64>, is_zx81: bool) -> Vec<Part> {
    let length = |swing: &Swing| {
        let (start, end) =
            (swing.start.max(time.start), (swing.start + swing.length).min(time.end));
        u32::try_from(ticks(end).saturating_sub(ticks(start))).unwrap_or(u32::MAX)
    };
    let is_rest =
        |swing: &Swing| swing.length > if is_zx81 { ZX81_GAP_SECONDS } else { SILENCE_SECONDS };
    let mut parts = Vec::new();
    for run in during(swings, time).chunk_by(|one, next| !is_rest(one) && !is_rest(next)) {
        let pulses: Vec<u32> = run.iter().map(length).collect();
        let edge = Edge::Force(Level::high_if(run[0].is_high));
        if is_rest(&run[0]) {
            // The edge into the silence ends a pulse, so it has to be heard.
            let closing = if is_zx81 { 0 } else { pulses[0].min(STANDARD_HZ / 1000) };
            parts.push(Part::once(edge, &[closing]));
            parts.push(Part::once(Edge::Force(Level::Silent), &[pulses[0] - closing]));
        } else {
            parts.push(Part::once(edge, &pulses));
        }
    }
    parts
}
