//! Reads one line of source. There is no separate lexer, because `%`, `&` and `'` mean different
//! things before and after a value.

use tsdev_model::{Diagnostic, FileId, Span, charset};

/// Boxed so that the successful path stays small.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    /// The file's text up to the end of this line, so that offsets are spans.
    text: &'a str,
    pub at: usize,
    file: FileId,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'?' | b'@')
}

impl<'a> Scanner<'a> {
    pub fn new(file: FileId, text: &'a str, at: usize) -> Scanner<'a> {
        Scanner { text, at, file }
    }

    /// The byte `ahead` of the cursor, or a newline past the end.
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    /// Skips blanks and gives the next byte.
    pub fn peek(&mut self) -> u8 {
        while matches!(self.byte(0), b' ' | b'\t' | b'\x0C') {
            self.at += 1;
        }
        self.byte(0)
    }

    /// Skips blanks and gives the offset of what follows.
    pub fn mark(&mut self) -> usize {
        self.peek();
        self.at
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        match self.eat(byte) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{}`", char::from(byte)))),
        }
    }

    pub fn at_line_end(&mut self) -> bool {
        matches!((self.peek(), self.byte(1)), (b'\n' | b';', _) | (b'/', b'/'))
    }

    pub fn at_statement_end(&mut self) -> bool {
        self.at_line_end() || self.byte(0) == b':'
    }

    pub fn at_operand_end(&mut self) -> bool {
        self.at_statement_end() || self.byte(0) == b','
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while self.at < self.text.len() && wanted(self.byte(0)) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// A name, if one comes next.
    pub fn word(&mut self) -> Option<&'a str> {
        let first = self.peek();
        (is_word_byte(first) && !first.is_ascii_digit()).then(|| self.take_while(is_word_byte))
    }

    /// The text of a quoted string, with no escapes applied.
    pub fn quoted(&mut self) -> Parsed<&'a str> {
        let (quote, start) = (self.peek(), self.at);
        self.at += 1;
        let text = self.take_while(|byte| byte != quote);
        if self.byte(0) != quote {
            return Err(self.unclosed(start));
        }
        self.at += 1;
        Ok(text)
    }

    /// The bytes of a quoted string. Only double quotes allow backslash escapes.
    pub fn string(&mut self, charset: Option<fn(char) -> Option<u8>>) -> Parsed<Vec<u8>> {
        let (quote, start) = (self.peek(), self.at);
        self.at += 1;
        let mut bytes = Vec::new();
        loop {
            let at = self.at;
            let Some(character) = self.text[at..].chars().next() else {
                return Err(self.unclosed(start));
            };
            self.at += character.len_utf8();
            let character = match character {
                '\'' if quote == b'\'' && self.byte(0) == b'\'' => {
                    self.at += 1;
                    character
                }
                _ if character == char::from(quote) => return Ok(bytes),
                '\\' if quote == b'"' && matches!(self.byte(0), b'\\' | b'"' | b'\'') => {
                    self.at += 1;
                    char::from(self.text.as_bytes()[self.at - 1])
                }
                '\\' if quote == b'"' => {
                    bytes.push(self.escape(at)?);
                    continue;
                }
                _ => character,
            };
            let code = match (charset, character) {
                (Some(encode), _) => encode(character),
                (None, '\t') => Some(9),
                (None, _) => charset::encode(character),
            };
            bytes.push(code.ok_or_else(|| {
                self.error(at, format!("the machine has no character `{character}`"))
            })?);
        }
    }

    fn escape(&mut self, start: usize) -> Parsed<u8> {
        let simple = b"n\nr\rt\ta\x07b\x08e\x1Bf\x0Cv\x0B".as_chunks::<2>().0;
        if let Some([_, value]) = simple.iter().find(|[letter, _]| *letter == self.byte(0)) {
            self.at += 1;
            return Ok(*value);
        }
        let is_hex = self.byte(0).eq_ignore_ascii_case(&b'x');
        let (radix, most) = if is_hex { (16, 2) } else { (8, 3) };
        self.at += usize::from(is_hex);
        let count = (0..most).take_while(|at| char::from(self.byte(*at)).is_digit(radix)).count();
        self.at += count;
        u8::from_str_radix(&self.text[self.at - count..self.at], radix).map_err(|_| {
            let error = self.error(start, "this is not an escape");
            error.hint(r#"write `\\` for a backslash, or use single quotes"#).into()
        })
    }

    /// From `start` to the cursor, without trailing blanks.
    pub fn span_from(&self, start: usize) -> Span {
        let length = self.text[start..self.at].trim_ascii_end().len();
        Span::new(self.file, start..start + length)
    }

    pub fn error(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::error(message).at(self.span_from(start)).into()
    }

    fn unclosed(&self, start: usize) -> Box<Diagnostic> {
        self.error(start, "this string has no closing quote")
    }

    /// An error at the next word or character, which should have been `wanted`.
    pub fn expected(mut self, wanted: &str) -> Box<Diagnostic> {
        let start = self.mark();
        if self.at_line_end() {
            return self.error(start, format!("expected {wanted}, but the line ends"));
        }
        if self.take_while(is_word_byte).is_empty() {
            self.at = self.text.ceil_char_boundary(start + 1);
        }
        let found = self.text[start..self.at].escape_debug();
        self.error(start, format!("expected {wanted}, found `{found}`"))
    }
}

/// A short word in lower case, packed so that matching it is one comparison. Longer words give 0.
pub const fn key(word: &str) -> u64 {
    let (bytes, mut packed, mut at) = (word.as_bytes(), 0, 0);
    while at < bytes.len() && bytes.len() <= 8 {
        packed = packed << 8 | bytes[at].to_ascii_lowercase() as u64;
        at += 1;
    }
    packed
}
