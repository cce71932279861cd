//! Input that is written down beforehand.

use std::ops::Range;

use tsdev_emulator::{Input, Joystick};
use tsdev_model::Chord;

const IDLE_FRAMES: u64 = 30;
const HELD_FRAMES: u64 = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// In order of frame.
    presses: Vec<(Range<u64>, Chord)>,
    /// Held throughout.
    pub joysticks: [Joystick; 2],
}

impl Script {
    /// Reads keys such as `hello\n{WAIT 50}{BREAK}`. Each follows 30 idle frames and is held for 6.
    pub fn typing(text: &str) -> Result<Script, String> {
        let (mut presses, mut frame, text) =
            (Vec::new(), 0u64, text.replace("\\n", "\n").replace("\r\n", "\n"));
        let mut rest = text.as_str();
        while let Some(character) = rest.chars().next() {
            rest = &rest[character.len_utf8()..];
            let chord = if character != '{' {
                Chord::typing(character)
                    .ok_or_else(|| format!("no key types `{}`", character.escape_debug()))?
            } else {
                let name;
                (name, rest) = rest.split_once('}').ok_or("a `{` has no `}`")?;
                if let Some(frames) = name.to_ascii_uppercase().strip_prefix("WAIT") {
                    let frames: u32 = frames
                        .trim()
                        .parse()
                        .map_err(|_| format!("`{{{name}}}` needs a number of frames"))?;
                    frame += u64::from(frames);
                    continue;
                }
                let names =
                    "ENTER, SPACE, BREAK, STOP, EDIT, DELETE, LEFT, RIGHT, UP, DOWN and WAIT n";
                Chord::named(name.trim())
                    .ok_or_else(|| format!("there is no key `{{{name}}}`; the names are {names}"))?
            };
            frame += IDLE_FRAMES + HELD_FRAMES;
            presses.push((frame - HELD_FRAMES..frame, chord));
        }
        Ok(Script { presses, joysticks: Default::default() })
    }

    pub(crate) fn input(&self, frame: u64) -> Input {
        let mut input = Input::default();
        input.joysticks = self.joysticks;
        let next =
            self.presses.get(self.presses.partition_point(|(frames, _)| frames.end <= frame));
        if let Some((_, chord)) = next.filter(|(frames, _)| frames.contains(&frame)) {
            chord.keys().for_each(|key| input.press(key));
        }
        input
    }
}
