//! What the structured notation reads differently: whole words, blocks, literals and comments.

use tsdev_model::token::*;

use super::Reader;
use super::statements::Statement;
use crate::syntax::{BlockKind, Kind, is_name_part, run_of};

/// Stands for CONST where a statement's keyword is kept. No keyword has this code.
pub(super) const CONST: u8 = 0;
/// The same, for the notation's other words.
const OWN_WORD: u8 = b' ';

/// The name or keyword that `text` starts with.
pub(super) fn whole_word(text: &str) -> &str {
    let length = run_of(text, is_name_part);
    &text[..length + text[length..].starts_with('$') as usize]
}

impl Reader<'_> {
    /// Reads something that only this notation has, and says if there was one.
    pub(super) fn structured_spelling(&mut self) -> bool {
        let rest = self.cursor.rest();
        match rest.as_bytes() {
            [b'#', ..] if !self.is_at_stream() => self.cursor.take_rest(Kind::Comment),
            [b'$' | b'%', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..]
            | [b'0', b'x' | b'X', ..] => {
                self.cursor.take(1 + run_of(&rest[1..], is_name_part), Kind::Number);
            }
            _ => return self.own_word(),
        }
        true
    }

    fn is_at_stream(&self) -> bool {
        let may_follow = match self.cursor.last_kind() {
            Some(Kind::Keyword(code)) => {
                matches!(code, PRINT | LPRINT | INPUT | LIST | LLIST | INKEY | RESET)
            }
            Some(Kind::Sign) => matches!(self.cursor.last_text(), ";" | "," | "'" | "("),
            _ => false,
        };
        let after = &self.cursor.rest()[1..];
        let is_joined = after.starts_with(|next: char| !next.is_whitespace() && next != '#');
        may_follow && is_joined && self.vocabulary.dialect.has_control_codes
            || self.vocabulary.defines.contains(whole_word(after))
    }

    /// Reads a word such as WHILE or END IF, which but for ELSE is a name unless it starts a statement.
    fn own_word(&mut self) -> bool {
        let rest = self.cursor.rest();
        let first = whole_word(rest);
        if first.len() > "ENDREPEAT".len()
            || !self.statement.is_at_start() && !first.to_ascii_lowercase().starts_with("else")
        {
            return false;
        }
        let after = rest[first.len()..].trim_start_matches([' ', '\t']);
        let second = whole_word(after);
        let both = rest.len() - after.len() + second.len();
        let [one, two] = [first, second].map(str::to_ascii_lowercase);
        let (word, length) = match (&*one, &*two) {
            ("else" | "end", "if") | ("end" | "exit", "while" | "repeat") | ("exit", "for") => {
                (one + &two, both)
            }
            _ => (one, first.len()),
        };
        let is_unguarded = !self.is_guarded || self.cursor.has_just_opened();
        let mut statement = Statement::starting(OWN_WORD);
        match &*word {
            "const" => statement = Statement::starting(CONST),
            "else" | "elseif" => {
                if !self.is_guarded {
                    self.cursor.close(&[BlockKind::If]);
                    self.cursor.open(BlockKind::If);
                }
                if word == "else" {
                    statement = Statement::default();
                }
            }
            "while" => self.cursor.open(BlockKind::Loop),
            "repeat" => {
                self.cursor.open(BlockKind::Loop);
                statement = Statement::default();
            }
            "endif" if !self.is_guarded => self.cursor.close(&[BlockKind::If]),
            "until" | "endwhile" | "wend" | "endrepeat" if is_unguarded => {
                self.cursor.close(&[BlockKind::Loop])
            }
            "endif" | "until" | "endwhile" | "wend" | "endrepeat" => {}
            "exit" | "exitfor" | "exitwhile" | "exitrepeat" => {}
            _ => return false,
        }
        self.cursor.take(length, Kind::Word);
        self.statement = statement;
        true
    }

    /// THEN has just been read. Says whether the rest of the line depends on it alone.
    pub(super) fn structured_then(&mut self) -> bool {
        let rest = self.cursor.rest().trim_start_matches([' ', '\t', ':']);
        if self.statement.keyword != Some(IF) {
            return false;
        } else if rest.is_empty() || rest.starts_with('#') {
            self.cursor.open(BlockKind::If);
            return false;
        }
        true
    }
}
