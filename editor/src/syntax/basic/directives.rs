//! Lines of BASIC that start with `#`.

use tsdev_basic::Directive;

use super::Reader;
use crate::syntax::{Kind, Namespace, Role, is_name_part, run_of};

/// In a condition, any other word is a define.
const CONDITION_WORDS: [&str; 9] =
    ["if", "not", "and", "or", "defined", "true", "false", "line", "asm"];

impl Reader<'_> {
    pub(super) fn directive(&mut self, directive: Directive) {
        let cursor = &mut self.cursor;
        let rest = cursor.skip_blanks();
        cursor.take(1 + run_of(&rest[1..], |it| it.is_ascii_alphabetic()), Kind::Directive);
        match directive {
            Directive::If(_) => cursor.open_section(),
            Directive::Elif(_) | Directive::Else => cursor.next_branch(),
            Directive::EndIf => cursor.close_section(),
            Directive::Include(name) => {
                cursor.move_to(name);
                cursor.take(name.len(), Kind::Path);
                return;
            }
            Directive::Define { name, text, .. } => {
                cursor.move_to(name);
                cursor.take(name.len(), Kind::Name(Namespace::Define, Role::Definition));
                if let Some(text) = text {
                    let end = cursor.end;
                    cursor.move_to(text);
                    cursor.end = cursor.at + text.len();
                    self.statements();
                    self.cursor.end = self.cursor.end.max(end);
                }
                return self.cursor.take_rest(Kind::Comment);
            }
            Directive::Error(_) | Directive::Name(_) | Directive::Unsupported(_) => {
                return cursor.take_rest(Kind::Text);
            }
            _ => {}
        }
        self.directive_operands(matches!(directive, Directive::Autostart(_)));
    }

    fn directive_operands(&mut self, names_line: bool) {
        loop {
            let rest = self.cursor.skip_blanks();
            let word = &rest[..run_of(rest, is_name_part)];
            let is_comment = ["#", ";", "//", "/*", "'"].iter().any(|mark| rest.starts_with(mark));
            if rest.is_empty() || is_comment || word.eq_ignore_ascii_case("rem") {
                return self.cursor.take_rest(Kind::Comment);
            } else if rest.starts_with('@') && self.reference(false) {
                continue;
            }
            let is_known = CONDITION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
                || tsdev_model::Model::named(word).is_some();
            let kind = match word.chars().next() {
                None => Kind::Sign,
                Some('0'..='9') if names_line => Kind::Name(Namespace::Line, Role::Use),
                Some('0'..='9') => Kind::Number,
                Some(_) if is_known || names_line => Kind::Word,
                Some(_) => Kind::Name(Namespace::Define, Role::Use),
            };
            self.cursor.take(word.len().max(1), kind);
        }
    }
}
