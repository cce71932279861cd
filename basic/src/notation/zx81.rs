//! The three ways of writing the ZX81's inverses, greys and quote image, which no keyboard has.

use tsdev_model::zx81::charset::{self, INVERSE, QUOTE_IMAGE};
use tsdev_model::{Diagnostic, charset as common};

use super::Notation;
use super::escape::block;
use super::scan::{Context, Scan};

const POUND: u8 = 12;
/// The whole cell, its lower half and its upper half, then their inverses.
const GREYS: [u8; 6] = [8, 9, 10, 136, 137, 138];
pub(super) const ZMAKEBAS_GREYS: [&str; 6] = ["!:", "!.", "!'", "|:", "|.", "|'"];
const ZXTEXT2P_GREYS: [&str; 6] = ["##", ",,", "~~", "@@", ";;", "!!"];
const ARCHIVE_GREYS: [&str; 6] = ["▒", ",,", "~~", "[▒]", "[,,]", "[~~]"];

/// The grey that `text` starts with, and its length.
fn grey(text: &str, spellings: [&str; 6]) -> Option<(usize, u8)> {
    let found = spellings.into_iter().zip(GREYS).find(|(spelling, _)| text.starts_with(spelling));
    found.map(|(spelling, code)| (spelling.len(), code))
}

/// The inverse of the character that `text` starts with, and its length.
fn inverse(text: &str) -> Option<(usize, u8)> {
    let character = text.chars().next()?;
    Some((character.len_utf8(), charset::encode(character.to_ascii_uppercase())? ^ INVERSE))
}

impl Scan<'_> {
    /// Reads anything but an escape that is special to the ZX81. Gives false if there is none.
    pub(super) fn zx81_spelling(&mut self) -> bool {
        let rest = self.rest();
        let notation = self.reader.notation;
        let is_text = self.context != Context::Code;
        let is_archive = notation == Notation::Archive;
        let is_zmakebas = notation.has_zmakebas_inverses();
        let after = rest.get(1..).unwrap_or_default();
        let found = match rest.as_bytes() {
            [b'*', b'*', ..] if !is_text => Some((2, self.reader.dialect.own(b'^'))),
            [b'^', ..] if !is_text => Some((1, self.reader.dialect.own(b'^'))),
            [b'`', ..] if is_zmakebas => Some((1, QUOTE_IMAGE)),
            [b'"', b'"', ..] if is_text && notation != Notation::Zmakebas => Some((2, QUOTE_IMAGE)),
            _ if is_zmakebas => None,
            _ if is_archive
                && is_text
                && let Some(found) = grey(rest, ARCHIVE_GREYS) =>
            {
                Some(found)
            }
            [b'%', ..] => inverse(after).map(|(length, code)| (length + 1, code)),
            [b'[', ..] if is_archive => inverse(after)
                .filter(|(length, _)| after[*length..].starts_with(']'))
                .map(|(length, code)| (length + 2, code)),
            [b'#', ..] if is_archive => {
                let error = Diagnostic::error("`#` stands for a byte that the listing lost");
                self.refuse(
                    1,
                    error.hint(r"find its code from the tape, and write that as `\{118}`"),
                );
                return true;
            }
            [b'#', ..] => Some((1, POUND)),
            [letter @ b'a'..=b'z', ..] if is_text => Some((1, self.reader.dialect.own(*letter))),
            _ => None,
        };
        found.map(|(length, code)| self.put(length, &[code])).is_some()
    }

    /// Reads what follows a backslash.
    pub(super) fn zx81_escape(&mut self) {
        let rest = &self.rest()[1..];
        let is_zmakebas = self.reader.notation.has_zmakebas_inverses();
        let drawn = |left: u8, right: u8| charset::encode(common::decode(block(left, right)?)?);
        let found = match *rest.as_bytes() {
            [left, right, ..] if let Some(code) = drawn(left, right) => Some((2, code)),
            _ if self.context == Context::Code && rest.trim().is_empty() => {
                return self.at = self.text.len();
            }
            [b'\\', ..] => Some((1, POUND)),
            [b'@', ..] if is_zmakebas => Some((1, POUND | INVERSE)),
            [b' ', ..] => None,
            _ if is_zmakebas => grey(rest, ZMAKEBAS_GREYS).or_else(|| inverse(rest)),
            [b'"', ..] => Some((1, QUOTE_IMAGE)),
            [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                u8::from_str_radix(&rest[..2], 16).ok().map(|code| (2, code))
            }
            _ => grey(rest, ZXTEXT2P_GREYS),
        };
        match found {
            Some((length, code)) => self.put(length + 1, &[code]),
            None if is_zmakebas => self.refuse_escape(r"`\1` is an inverse 1, and `\!:` a grey"),
            None => self.refuse_escape(r"`%1` is an inverse 1, and `\##` a grey"),
        }
    }
}
