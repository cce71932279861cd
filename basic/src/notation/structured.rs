//! What the structured notation reads differently: words, literals in other bases, and comments.

use tsdev_model::{Diagnostic, Span, token};

use super::scan::{Context, NAME_LIMIT, Scan};

/// A word that is not one of the machine's keywords. What it means is not known until the whole
/// program has been read, so one letter holds its place among the bytes.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// The offset of that letter.
    pub at: usize,
    /// With its `$` if it has one.
    pub text: String,
    /// It is in a string that VAL reads.
    pub is_quoted: bool,
}

impl Word {
    pub fn is(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

fn is_name_part(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn count_while(bytes: &[u8], is_wanted: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| is_wanted(byte)).count()
}

impl Scan<'_> {
    /// Reads something that only this notation has, and says if there was one.
    pub(super) fn structured_spelling(&mut self) -> bool {
        let rest = self.rest().as_bytes();
        let is_code = self.context == Context::Code;
        if !is_code && !self.is_in_expression_for_val() {
            return false;
        }
        match rest {
            [b'#', ..] if is_code && !self.is_at_stream() => self.comment(),
            [b'$', digit, ..] if is_code && digit.is_ascii_hexdigit() => self.in_base(1, 16),
            [b'0', b'x' | b'X', ..] if is_code => self.in_base(2, 16),
            [b'%', b'0' | b'1', ..] if is_code => self.in_base(1, 2),
            [b'0'..=b'9' | b'.', ..] => self.decimal(),
            [b'a'..=b'z' | b'A'..=b'Z', ..] => self.name_or_keyword(),
            [b'"', b'"', ..] if !is_code && self.reader.dialect.doubles_quotes => {
                self.put_common(1, b"\"");
                self.put_common(1, b"\"");
                self.is_in_inner_string ^= true;
            }
            _ => return false,
        }
        true
    }

    /// Follows the quotes of any string inside VAL's, whose text is not code.
    fn is_in_expression_for_val(&mut self) -> bool {
        if self.context != (Context::Quoted { after_val: true }) {
            return false;
        }
        let is_doubled = self.rest().starts_with("\"\"");
        if !self.reader.dialect.doubles_quotes && (is_doubled || self.rest().starts_with('`')) {
            self.is_in_inner_string ^= true;
        }
        !self.is_in_inner_string || is_doubled
    }

    /// Whether a stream's `#` could come next.
    fn may_have_stream(&self) -> bool {
        use token::{INKEY, INPUT, LIST, LLIST, LPRINT, PRINT, RESET};
        self.reader.dialect.has_control_codes
            && matches!(
                self.last_common(),
                Some(PRINT | LPRINT | INPUT | LIST | LLIST | INKEY | RESET)
                    | Some(b';' | b',' | b'\'' | b'(')
            )
    }

    fn is_at_stream(&self) -> bool {
        let is_joined = |next: char| !next.is_whitespace() && next != '#';
        self.may_have_stream() && self.rest()[1..].starts_with(is_joined)
    }

    fn comment(&mut self) {
        let rest = self.rest();
        let text = rest[1..].trim_start();
        let after_digits = text.trim_start_matches(|it: char| it.is_ascii_digit());
        let is_like_stream = after_digits.len() < text.len() && after_digits.starts_with(';');
        if let Some(length) = rest.find('\n') {
            let error = Diagnostic::error("this comment's backslash would take in the next line");
            self.refuse(length, error.hint("take the backslash out, or write something after it"));
        } else if is_like_stream && self.may_have_stream() {
            let error = Diagnostic::error("this could be a stream or a comment");
            self.refuse(
                1,
                error.hint("write a stream with no space, as `#1`, or a comment as `##`"),
            );
        } else {
            self.typed.comment = Some(Span::new(self.file, self.at..self.text.len()));
        }
        self.at = self.text.len();
    }

    /// A number after a prefix of `prefix` bytes, which is stored in decimal.
    fn in_base(&mut self, prefix: usize, radix: u32) {
        let length = prefix + count_while(&self.rest().as_bytes()[prefix..], is_name_part);
        let value = u32::from_str_radix(&self.rest()[prefix..length], radix).ok();
        let follows_digit = self.last_common().is_some_and(|last| last.is_ascii_digit());
        match value.filter(|_| !follows_digit) {
            Some(value) => self.put_common(length, value.to_string().as_bytes()),
            None => self.refuse(
                length,
                Diagnostic::error("this number cannot be read").hint(
                    "write hexadecimal as `$FF` or `0xFF` and binary as `%101`, up to 32 bits",
                ),
            ),
        }
    }

    /// Takes in any exponent, whose E would otherwise start a name.
    fn decimal(&mut self) {
        let rest = self.rest().as_bytes();
        let mut length = count_while(rest, |byte| byte.is_ascii_digit() || *byte == b'.');
        length += match rest[length..] {
            [b'e' | b'E', b'0'..=b'9', ..] => 1,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 2,
            _ => 0,
        };
        length += count_while(&rest[length..], u8::is_ascii_digit);
        for byte in &rest[..length] {
            self.put_common(1, &[*byte]);
        }
    }

    fn name_or_keyword(&mut self) {
        let rest = self.rest();
        let mut length = count_while(rest.as_bytes(), is_name_part);
        if rest[length..].starts_with('$') {
            length += 1;
        }
        let is_quoted = self.context != Context::Code;
        // A keyword of two words starts a statement, so `go` and `open` can be names elsewhere.
        let is_keyword = self.reader.keywords.at_start_of(rest.as_bytes()).is_some_and(|found| {
            found.1 == length || (found.1 > length && !is_quoted && self.is_at_statement())
        });
        if is_keyword && is_quoted {
            for letter in rest[..length].chars() {
                self.put(1, self.reader.dialect.encode(letter).as_slice());
            }
        } else if is_keyword {
            self.word();
        } else if length > NAME_LIMIT {
            let message = format!("a name can have at most {NAME_LIMIT} characters");
            self.refuse(length, Diagnostic::error(message));
        } else {
            let at = self.typed.bytes.len();
            self.typed.words.push(Word { at, text: rest[..length].to_owned(), is_quoted });
            self.put_common(length, b"a");
        }
    }

    fn is_at_statement(&self) -> bool {
        let last_word = self.typed.words.last().filter(|it| it.at + 1 == self.typed.bytes.len());
        matches!(self.last_common(), None | Some(b':' | token::THEN | token::ON_ERR))
            || last_word.is_some_and(|word| word.is("else") || word.is("repeat"))
    }
}
