//! What each word of a clause names, going by the bytes around it.

use std::ops::Range;

use tsdev_model::token;

use super::clause::{ClauseKind, ReadLine, Reading};
use super::precedence::outside_brackets;
use crate::grammar::Kind;
use crate::notation::Word;

/// All that tells one name from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub is_function: bool,
    pub kind: Kind,
    /// In lower case, with its `$` if it has one.
    pub text: String,
}

/// `name=value`, after CONST.
pub(super) struct Definition<'a> {
    pub clause: usize,
    pub name: &'a Word,
    /// In its line's bytes.
    pub value: Range<usize>,
}

impl ReadLine {
    /// The common code before a word.
    pub fn before(&self, word: &Word) -> Option<u8> {
        self.codes[..word.at].last().copied()
    }

    pub fn after(&self, word: &Word) -> Option<u8> {
        self.codes.get(word.at + 1).copied()
    }

    pub fn key(&self, word: &Word) -> Key {
        let is_function = matches!(self.before(word), Some(token::FN | token::DEF_FN));
        let kind = if word.text.ends_with('$') {
            Kind::String
        } else if !is_function && self.after(word) == Some(b'(') {
            Kind::NumberArray
        } else {
            Kind::Number
        };
        Key { is_function, kind, text: word.text.to_ascii_lowercase() }
    }
}

impl Reading {
    /// The words in the brackets of a DEF FN.
    pub fn parameters(&self, clause: usize) -> &[Word] {
        let codes = self.operand(clause);
        let end = codes.iter().position(|code| *code == b'=').unwrap_or(codes.len());
        if self.keyword(clause) != Some(token::DEF_FN) || end < 2 {
            return &[];
        }
        let start = self.clauses[clause].start;
        self.line_of(clause).words_within(start + 2..start + end)
    }

    /// Each part of a CONST between its commas: a definition, or else the bytes that are not one.
    pub fn definitions(&self, clause: usize) -> Vec<Result<Definition<'_>, Range<usize>>> {
        if self.clauses[clause].kind != ClauseKind::Const {
            return Vec::new();
        }
        let (line, operand) = (self.line_of(clause), self.clauses[clause].operand.clone());
        let commas = outside_brackets(self.operand(clause)).filter(|(_, code)| *code == b',');
        let mut start = operand.start;
        let mut parts = Vec::new();
        for end in commas.map(|(at, _)| operand.start + at).chain([operand.end]) {
            parts.push(match line.words_within(start..end).first() {
                Some(name) if name.at == start && line.codes[start + 1..end].starts_with(b"=") => {
                    Ok(Definition { clause, name, value: start + 2..end })
                }
                _ => Err(start..end),
            });
            start = end + 1;
        }
        parts
    }
}
