//! A text sheet's tokens.

use super::{Cursor, Kind, Namespace, Role, Syntax, run_of};
use crate::files::Language;

pub fn read(text: &str) -> Syntax {
    let mut cursor = Cursor::new(text);
    while cursor.begin_line(Language::Sheet) {
        let rest = cursor.skip_blanks();
        let code = rest.split(';').next().unwrap_or_default().trim_end();
        if code.starts_with("# ") && code.contains(char::is_alphanumeric) {
            cursor.take_rest(Kind::Comment);
        } else if let Some((name, recipe)) = code.rsplit_once(':') {
            cursor.head();
            cursor.take(name.trim_end().len(), Kind::Name(Namespace::Sprite, Role::Definition));
            cursor.skip_blanks();
            cursor.attach(1, Kind::Sign);
            read_recipe(&mut cursor, recipe);
        } else {
            cursor.take(code.len(), Kind::Pixels);
        }
        cursor.take_rest(Kind::Comment);
        cursor.end_line();
    }
    cursor.finish()
}

/// Reads `mirror flip ship`, which is the next text.
pub fn read_recipe(cursor: &mut Cursor, recipe: &str) {
    let mut words = recipe.split_whitespace().peekable();
    while let Some(word) = words.next() {
        cursor.at += run_of(cursor.rest(), char::is_whitespace);
        let is_last = words.peek().is_none();
        cursor.take(
            word.len(),
            if is_last { Kind::Name(Namespace::Sprite, Role::Use) } else { Kind::Word },
        );
    }
}
