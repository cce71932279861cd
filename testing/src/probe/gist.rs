//! What a statement does, as far as can be told at a glance: whether it reads keys or the clock.

use std::collections::BTreeSet;

use tsdev_basic::Number;
use tsdev_basic::grammar::end_of_statement;
use tsdev_model::charset::{ENTER, NUMBER};
use tsdev_model::{Dialect, Model, sysvar, token, zx81};

/// How code learns what is pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// From the hardware, at once.
    Direct,
    /// From a system variable, which the next frame's scan sets.
    Scanned,
}

/// A statement's common codes without spaces, strings or hidden numbers, and those numbers.
#[derive(Default)]
pub struct Gist {
    pub codes: Vec<u8>,
    numbers: Vec<f64>,
}

impl Gist {
    /// `common` and `stored` are the same bytes, in common codes and in the machine's.
    fn of(common: &[u8], stored: &[u8]) -> Gist {
        let (mut gist, mut at, mut in_quotes) = (Gist::default(), 0, false);
        while let Some(code) = common.get(at).copied() {
            at += 1;
            match code {
                b'"' => in_quotes = !in_quotes,
                _ if in_quotes || code == b' ' => {}
                NUMBER => {
                    let hidden = stored[at..].first_chunk();
                    gist.numbers.extend(hidden.map(|bytes| Number(*bytes).to_f64()));
                    at += 5;
                }
                _ => gist.codes.push(code),
            }
        }
        gist
    }

    /// Each statement of a line's body.
    pub fn of_line(stored: &[u8], dialect: Dialect) -> Vec<Gist> {
        let common: Vec<u8> = stored.iter().map(|code| dialect.common(*code)).collect();
        let (mut gists, mut start) = (Vec::new(), 0);
        loop {
            let end = end_of_statement(&common, start).min(common.len());
            let mut gist = Gist::of(&common[start..end], &stored[start..end]);
            let is_remark = gist.keyword() == token::REM;
            if is_remark {
                gist = Gist { codes: vec![token::REM], numbers: Vec::new() };
            }
            gists.push(gist);
            if is_remark || common.get(end).is_none_or(|code| *code == ENTER) {
                return gists;
            }
            start = end + 1;
        }
    }

    pub fn keyword(&self) -> u8 {
        self.codes.first().copied().unwrap_or(ENTER)
    }

    fn peeks(&self, address: u16, length: u16) -> bool {
        let is_within =
            |number: &f64| (0.0..length.into()).contains(&(number - f64::from(address)));
        self.codes.contains(&token::PEEK) && self.numbers.iter().any(is_within)
    }

    /// `readers` are the letters of the user's functions that look.
    pub fn look(&self, model: &Model, readers: &BTreeSet<u8>) -> Option<Look> {
        let is_direct = |code: &u8| {
            matches!(*code, token::INKEY | token::IN)
                || (*code == token::STICK && model.dialect.timex_keywords)
        };
        let calls_reader =
            |pair: &[u8]| pair[0] == token::FN && readers.contains(&pair[1].to_ascii_lowercase());
        let (first, length) = scanned_keys(model);
        if self.peeks(first, length) {
            return Some(Look::Scanned);
        }
        (self.codes.iter().any(is_direct) || self.codes.windows(2).any(calls_reader))
            .then_some(Look::Direct)
    }

    pub fn may_read_clock(&self, model: &Model) -> bool {
        let is_zero = matches!(self.codes[..], [_] | [_, b'0'] | [_, token::NOT, token::PI]);
        self.keyword() == token::RANDOMIZE
            && (is_zero || self.codes.contains(&token::USR) || self.peeks(model.shared.frames, 2))
    }
}

/// The address and length of the system variables that the keyboard scan sets.
pub fn scanned_keys(model: &Model) -> (u16, u16) {
    match model.dialect.is_zx81() {
        true => (zx81::sysvar::LAST_K, 2),
        false => (sysvar::KSTATE, sysvar::LAST_K + 1 - sysvar::KSTATE),
    }
}
