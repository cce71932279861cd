//! The samples in a WAV file. hound is not used for this because it refuses what recorders really
//! leave: lengths never filled in, chunks of odd size, 64-bit floats and companded samples.

use super::MOST_MINUTES;
use crate::Refusal;
use crate::damage::refuse;

const PCM: u32 = 1;
const FLOAT: u32 = 3;
const A_LAW: u32 = 6;
const MU_LAW: u32 = 7;
const EXTENSIBLE: u32 = 0xFFFE;

const RATES: std::ops::RangeInclusive<usize> = 8000..=768_000;
const MOST_CHANNELS: usize = 8;
/// Faster recordings are averaged down to between this and twice it, which loses nothing of use.
const WORKING_RATE: usize = 44_100;

type Decoder = fn(&[u8]) -> f32;

pub struct Recording<'a> {
    data: &'a [u8],
    rate: usize,
    channels: usize,
    sample_size: usize,
    decode: Decoder,
}

pub fn is_wav(bytes: &[u8]) -> bool {
    matches!(bytes.get(..4), Some(b"RIFF" | b"RF64")) && bytes.get(8..12) == Some(b"WAVE")
}

fn number(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |sum, byte| sum << 8 | u32::from(*byte))
}

impl<'a> Recording<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Recording<'a>, Refusal> {
        let (mut rest, mut format) = (&bytes[12..], &[][..]);
        while let Some((head, after)) = rest.split_at_checked(8) {
            let size = (number(&head[4..]) as usize).min(after.len());
            match &head[..4] {
                b"fmt " => format = &after[..size],
                b"data" => {
                    return Recording::new(format, if size == 0 { after } else { &after[..size] });
                }
                _ => {}
            }
            rest = after.get(size + size % 2..).unwrap_or_default();
        }
        refuse("the WAV file ends before its sound starts")
    }

    fn new(format: &[u8], data: &'a [u8]) -> Result<Recording<'a>, Refusal> {
        if format.len() < 16 {
            return refuse("the WAV file does not say how its sound is stored");
        }
        let [channels, rate, frame_size] =
            [2..4, 4..8, 12..14].map(|at| number(&format[at]) as usize);
        if !(1..=MOST_CHANNELS).contains(&channels) {
            return refuse(format!(
                "the recording has {channels} channels, not 1 to {MOST_CHANNELS}"
            ));
        }
        if !RATES.contains(&rate) {
            return refuse(format!(
                "the recording has {rate} samples a second, not {} to {}",
                RATES.start(),
                RATES.end()
            ));
        }
        let encoding = match number(&format[..2]) {
            EXTENSIBLE => format.get(24..26).map_or(EXTENSIBLE, number),
            encoding => encoding,
        };
        let sample_size = frame_size / channels;
        let Some(decode) = decoder(encoding, sample_size) else {
            return refuse(
                "the recording is compressed or of an unknown kind; convert it to PCM first",
            );
        };
        if data.len() / (sample_size * channels) / rate >= MOST_MINUTES * 60 {
            return refuse(format!(
                "the recording lasts over {MOST_MINUTES} minutes; cut it into parts"
            ));
        }
        Ok(Recording { data, rate, channels, sample_size, decode })
    }

    fn frames_averaged(&self) -> usize {
        (self.rate / WORKING_RATE).max(1)
    }

    pub fn track_rate(&self) -> f64 {
        self.rate as f64 / self.frames_averaged() as f64
    }

    /// The ways to make it mono, likeliest first. A pair of channels that carry the same signal,
    /// either way up, are mixed to lessen the noise. Otherwise one may be dead, or hold speech.
    pub fn tracks(&self) -> impl Iterator<Item = Vec<f32>> {
        let mut mixes: Vec<Vec<(usize, f32)>> = vec![vec![(0, 1.0)]];
        if self.channels > 1 {
            let mut channels: Vec<_> =
                (0..self.channels).map(|it| (it, self.likeness(it, it))).collect();
            channels.sort_by(|a, b| b.1.total_cmp(&a.1));
            mixes = channels.iter().map(|(channel, _)| vec![(*channel, 1.0)]).collect();
            let [(first, loud), (second, quiet)] = [channels[0], channels[1]];
            let shared = self.likeness(first, second);
            if shared.abs() > 0.5 * (loud * quiet).sqrt() {
                mixes.insert(0, vec![(first, 1.0), (second, (shared / loud) as f32)]);
            }
        }
        mixes.into_iter().map(|mix| self.track(&mix))
    }

    fn sample(&self, frame: &[u8], channel: usize) -> f32 {
        (self.decode)(&frame[channel * self.sample_size..][..self.sample_size])
    }

    /// How two channels move together over a fifth of a millisecond, which leaves out hum.
    fn likeness(&self, one: usize, other: usize) -> f64 {
        let step = self.channels * self.sample_size * (self.rate / 5000);
        let frames = self.data.chunks_exact(step);
        let change =
            |from, to, channel| f64::from(self.sample(to, channel) - self.sample(from, channel));
        frames
            .clone()
            .zip(frames.skip(1))
            .map(|(from, to)| change(from, to, one) * change(from, to, other))
            .sum()
    }

    fn track(&self, mix: &[(usize, f32)]) -> Vec<f32> {
        let frame_size = self.channels * self.sample_size;
        let mixed = |frames: &[u8]| {
            let mut sum = 0.0;
            for frame in frames.chunks_exact(frame_size) {
                for (channel, weight) in mix {
                    sum += weight * self.sample(frame, *channel);
                }
            }
            sum
        };
        self.data.chunks_exact(frame_size * self.frames_averaged()).map(mixed).collect()
    }
}

/// Full scale is about 1.
fn decoder(encoding: u32, sample_size: usize) -> Option<Decoder> {
    Some(match (encoding, sample_size) {
        (PCM, 1) => |bytes| (f32::from(bytes[0]) - 128.0) / 128.0,
        (PCM, 2) => |bytes| f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32_768.0,
        (PCM, 3 | 4) => {
            |bytes| (number(bytes) << (32 - 8 * bytes.len())) as i32 as f32 / i32::MAX as f32
        }
        (FLOAT, 4) => |bytes| tame(f32::from_bits(number(bytes))),
        (FLOAT, 8) => |bytes| tame(bytes.try_into().map_or(0.0, f64::from_le_bytes) as f32),
        (A_LAW, 1) => |bytes| expand(bytes[0] ^ 0xD5),
        (MU_LAW, 1) => |bytes| expand(!bytes[0]),
        _ => return None,
    })
}

/// One wild value would swamp every running sum after it. Some editors scale floats to 16 bits.
fn tame(sample: f32) -> f32 {
    if sample.abs() <= 65_536.0 { sample } else { 0.0 }
}

/// A sign, three bits of exponent and four of fraction. The two laws are near enough for edges.
fn expand(code: u8) -> f32 {
    let size = f32::from(((16 + u16::from(code & 15)) << (code >> 4 & 7)) - 16) / 4096.0;
    if code < 0x80 { size } else { -size }
}
