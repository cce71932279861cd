//! Escapes for lines that no editor would store, which old tapes are full of.

use tsdev_model::{Dialect, SPECTRUM_48, Span};

const NEW_LINE: &str = "\\{LINE ";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Oddities {
    /// `\{RAW}`: the line is not checked, and has only the hidden numbers that are written out.
    pub is_raw: bool,
    /// `\{SPECTRUM}`: its numbers are worked out as the Spectrum's ROM does it.
    pub is_from_spectrum: bool,
    /// `\{LINE n}`, `\{LENGTH n}` and `\{END n}`: what is stored around the line's text.
    pub number: Option<u16>,
    pub length: Option<u16>,
    pub ending: Option<u8>,
}

impl Oddities {
    /// Takes in what is between an escape's braces. Gives false if it is none of these.
    pub fn note(&mut self, escape: &str) -> bool {
        let (word, operand) = escape.split_once(' ').unwrap_or((escape, ""));
        match (word, operand.trim().parse::<u16>()) {
            ("RAW", _) if operand.is_empty() => self.is_raw = true,
            ("SPECTRUM", _) if operand.is_empty() => self.is_from_spectrum = true,
            ("LINE", Ok(number)) => self.number = Some(number),
            ("LENGTH", Ok(length)) => self.length = Some(length),
            ("END", Ok(code @ ..=255)) => self.ending = Some(code as u8),
            _ => return false,
        }
        true
    }

    /// `dialect`, with the arithmetic that the line asks for.
    pub fn arithmetic(self, dialect: Dialect) -> Dialect {
        let source = if self.is_from_spectrum { SPECTRUM_48.dialect } else { dialect };
        Dialect { rounds_division: source.rounds_division, ..dialect }
    }
}

/// The parts of `body` that are each stored as a line. A joined line that starts with `\{LINE n}`
/// begins another, which is how one can have a number that is used twice or out of order.
pub(crate) fn stored_lines(text: &str, body: Span) -> impl Iterator<Item = Span> {
    let mut next = Some(body.start);
    std::iter::from_fn(move || {
        let start = next.take()?;
        let rest = &text[start..body.end];
        let joint = rest.match_indices('\n').find_map(|(at, _)| {
            let begins = rest[at + 1..].trim_start_matches([' ', '\t']).starts_with(NEW_LINE);
            Some((begins.then(|| rest[..at].trim_end().strip_suffix('\\'))??.len(), at + 1))
        });
        next = joint.map(|(_, after)| start + after);
        Some(Span::new(body.file, start..start + joint.map_or(rest.len(), |(length, _)| length)))
    })
}
