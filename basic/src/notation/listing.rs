//! Stored lines back to text.

use std::fmt::Write;

use tsdev_model::charset::{self, ENTER, FIRST_BLOCK, FIRST_UDG, LAST_UDG, NUMBER};
use tsdev_model::{Dialect, token};

use super::escape::COLUMNS;

/// A stored line, without its number and length, in zmakebas notation. Building the text gives
/// the same bytes back, hidden numbers being worked out afresh from their digits.
pub fn list_line(body: &[u8], dialect: Dialect) -> String {
    let body = body.strip_suffix(&[ENTER]).unwrap_or(body);
    let (mut text, mut in_quotes, mut in_remark, mut at) = (String::new(), false, false, 0);
    while let Some(&code) = body.get(at) {
        at += 1;
        let is_text = in_quotes || in_remark;
        match token::spelling(code, dialect) {
            _ if code == NUMBER && !is_text => at += 5,
            Some(keyword) if !is_text => {
                let is_word = keyword.starts_with(char::is_alphabetic);
                if is_word
                    && text.ends_with(|last: char| last.is_alphanumeric() || "$:)\"".contains(last))
                {
                    text.push(' ');
                }
                text.push_str(keyword);
                in_remark = code == token::REM;
                let runs_on = body.get(at).is_some_and(|next| in_remark || *next != b':');
                if is_word && runs_on && !keyword.ends_with('#') {
                    text.push(' ');
                }
            }
            _ => {
                in_quotes ^= code == b'"' && !in_remark;
                // Spaces outside text, or at the end of a line, would not survive as they are.
                let is_fragile = code == b' ' && (!is_text || at == body.len());
                push_character(&mut text, code, is_fragile, dialect);
            }
        }
    }
    text
}

fn push_character(text: &mut String, code: u8, as_number: bool, dialect: Dialect) {
    let column = |bits: u8| char::from(COLUMNS[usize::from(bits & 1 | bits >> 1 & 2)]);
    // Writing to a string cannot fail.
    let _ = match (code, charset::decode(code)) {
        (b'\\' | b'@', _) => write!(text, "\\{}", char::from(code)),
        (FIRST_BLOCK..FIRST_UDG, _) => write!(text, "\\{}{}", column(code >> 1), column(code)),
        (FIRST_UDG..=LAST_UDG, _) => write!(text, "\\{}", charset::udg_letter(code)),
        (_, Some(character)) if !as_number => text.write_char(character),
        (token::RND.., _) => write!(text, "\\{{{}}}", token::spelling(code, dialect).unwrap_or("")),
        _ => write!(text, "\\{{{code}}}"),
    };
}
