//! The ways that BASIC is written as text, and the bytes a person would have typed for it.

mod escape;
mod keywords;
mod listing;
mod oddities;
mod zx81;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tsdev_model::text::plain_form_advice;
use tsdev_model::{Diagnostic, Dialect, Family, FileId, Span, charset, token};

use crate::Number;
pub(crate) use keywords::Keywords;
pub use listing::list_line;
pub(crate) use listing::{Style, list_as};
pub(crate) use oddities::{Oddities, stored_lines};

/// The longest label, escape or variable that is looked for.
const NAME_LIMIT: usize = 100;
/// A line with this many errors is not BASIC, and the rest of it is not read.
const LINE_ERROR_LIMIT: usize = 10;
/// The bytes of a whole program, before its numbers are added. That is far more than any machine
/// holds, so that one which is too big is still told by how much.
pub(crate) const TYPED_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// zmakebas 1.2 and 1.8, with the escapes of zmakebas-plus wherever they do not clash.
    #[default]
    Zmakebas,
    /// As that, but `\{010}` is ten, and labels in strings are left alone.
    ZmakebasPlus,
    Bas2tap,
    /// timexsinclair.com's listings: zmakebas's escapes, with no labels or joined lines.
    Archive,
    /// zxtext2p and the EightyOne emulator, for the ZX81.
    Zxtext2p,
}

impl Notation {
    pub const ALL: [Notation; 5] = [
        Notation::Zmakebas,
        Notation::ZmakebasPlus,
        Notation::Bas2tap,
        Notation::Archive,
        Notation::Zxtext2p,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Notation::Zmakebas => "zmakebas",
            Notation::ZmakebasPlus => "zmakebas-plus",
            Notation::Bas2tap => "bas2tap",
            Notation::Archive => "archive",
            Notation::Zxtext2p => "zxtext2p",
        }
    }

    pub fn named(name: &str) -> Option<Notation> {
        Notation::ALL.into_iter().find(|notation| notation.name().eq_ignore_ascii_case(name))
    }

    /// Whether it can describe a family's programs.
    pub fn suits(self, family: Family) -> bool {
        self != if family == Family::Zx81 { Notation::Bas2tap } else { Notation::Zxtext2p }
    }

    /// Whether it has `@labels` and lines joined by a backslash.
    pub(crate) fn has_labels(self) -> bool {
        matches!(self, Notation::Zmakebas | Notation::ZmakebasPlus | Notation::Zxtext2p)
    }
}

/// What `@name` and `\{name}` stand for, besides labels.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Assembler symbols, system variables and ROM routines.
    pub symbols: BTreeMap<String, i64>,
    /// Symbols that several sources define differently, with the places.
    pub ambiguous: BTreeMap<String, Vec<Span>>,
    /// Each sprite's rows of character codes.
    pub sprites: BTreeMap<String, Vec<Vec<u8>>>,
    /// A sheet failed to load, so an unknown sprite is no news.
    pub sprites_incomplete: bool,
}

/// A line as it would be typed into the machine.
#[derive(Clone, Debug, Default)]
pub struct Typed {
    pub bytes: Vec<u8>,
    /// For each byte, the source text that made it. Offsets are narrow since there are so many.
    pub(crate) origins: Vec<Range<u32>>,
    /// Hidden values that are not those of their digits, by the offset after the digits.
    pub(crate) overrides: Vec<(usize, Number)>,
    pub(crate) oddities: Oddities,
    pub errors: Vec<Diagnostic>,
}

impl Typed {
    /// The source text that made a byte, or none past the end.
    pub(crate) fn origin(&self, at: usize) -> Option<Range<usize>> {
        self.origins.get(at).map(|origin| origin.start as usize..origin.end as usize)
    }
}

/// Everything that decides what a line of text means.
pub(crate) struct Reader<'a> {
    pub notation: Notation,
    pub dialect: Dialect,
    pub keywords: &'a Keywords,
    pub names: &'a Names,
    pub labels: &'a BTreeMap<String, u16>,
    /// Variables such as `format2`, in lower case, that would otherwise start with a keyword.
    /// With none given, every such word is a variable.
    pub variables: Option<&'a BTreeSet<String>>,
    /// Outside strings and REMs, a ZX81's lower case is read as capitals rather than inverses.
    pub folds_case: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Code,
    Quoted { after_val: bool },
    Remark,
}

struct Scan<'a> {
    reader: &'a Reader<'a>,
    file: FileId,
    /// The file up to the end of this line.
    text: &'a str,
    at: usize,
    context: Context,
    typed: Typed,
}

/// Tokenises one line of zmakebas notation that uses no labels or names.
pub fn tokenise(text: &str, dialect: Dialect) -> Typed {
    let file = tsdev_model::Sources::default().add("", "");
    let reader = Reader {
        notation: Notation::Zmakebas,
        dialect,
        keywords: &Keywords::new(dialect, true),
        names: &Names::default(),
        labels: &BTreeMap::new(),
        variables: Some(&BTreeSet::new()),
        folds_case: false,
    };
    reader.read(text, Span::new(file, 0..text.len()))
}

impl Reader<'_> {
    /// Tokenises the part of a file's `text` that `span` covers.
    pub fn read(&self, text: &str, span: Span) -> Typed {
        let (text, room) = (&text[..span.end], span.end - span.start);
        let typed = Typed {
            bytes: Vec::with_capacity(room),
            origins: Vec::with_capacity(room),
            ..Typed::default()
        };
        let mut scan = Scan {
            reader: self,
            file: span.file,
            text,
            at: span.start,
            context: Context::Code,
            typed,
        };
        while let Some(character) = scan.rest().chars().next()
            && scan.typed.errors.len() < LINE_ERROR_LIMIT
            && scan.typed.bytes.len() <= TYPED_LIMIT
        {
            if !scan.plain_run() {
                scan.next(character);
            }
        }
        // Taking memory from the system is half the cost of a large program.
        scan.typed.origins.shrink_to_fit();
        scan.typed
    }
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves over `length` bytes of source, which stand for `bytes`.
    #[inline]
    fn put(&mut self, length: usize, bytes: &[u8]) {
        for byte in bytes {
            self.typed.bytes.push(*byte);
            self.typed.origins.push(self.at as u32..(self.at + length) as u32);
        }
        self.at += length;
    }

    /// As [`Scan::put`], given common codes.
    fn put_common(&mut self, length: usize, codes: &[u8]) {
        let start = self.typed.bytes.len();
        self.put(length, codes);
        self.typed.bytes[start..]
            .iter_mut()
            .for_each(|code| *code = self.reader.dialect.own(*code));
    }

    fn last_common(&self) -> Option<u8> {
        self.typed.bytes.last().map(|code| self.reader.dialect.common(*code))
    }

    /// Moves over `length` bytes of source, which are wrong.
    fn refuse(&mut self, length: usize, error: Diagnostic) {
        self.typed.errors.push(error.at(Span::new(self.file, self.at..self.at + length)));
        self.put_common(length, b"0");
    }

    /// Reads characters that stand for themselves in any notation, as most do. Says if there were any.
    fn plain_run(&mut self) -> bool {
        let (start, is_code) = (self.at, self.context == Context::Code);
        let is_plain = |byte: u8| match byte {
            b'#'..=b';' | b'=' => true,
            b' ' | b'A'..=b'Z' | b'a'..=b'z' => !is_code,
            _ => false,
        };
        if !self.reader.dialect.is_zx81() {
            let rest = &self.text.as_bytes()[start..];
            let run = &rest[..rest.iter().take(NAME_LIMIT).take_while(|it| is_plain(**it)).count()];
            self.at += run.len();
            self.typed.bytes.extend_from_slice(run);
            self.typed.origins.extend((start as u32..self.at as u32).map(|at| at..at + 1));
        }
        self.at > start
    }

    fn next(&mut self, character: char) {
        let Reader { notation, dialect, .. } = *self.reader;
        match (character, self.context) {
            _ if dialect.is_zx81() && self.zx81_spelling() => {}
            ('\\', _) if notation != Notation::Bas2tap => self.backslash_escape(),
            ('{', _) if notation == Notation::Bas2tap && self.brace_escape() => {}
            (' ' | '\t', Context::Code) => self.at += 1,
            ('\t', _) => self.put_common(
                1,
                &[if notation == Notation::Bas2tap { charset::COMMA_TAB } else { b' ' }],
            ),
            ('"', Context::Code) => {
                let after_val = matches!(self.last_common(), Some(token::VAL | token::VAL_STRING));
                self.context = Context::Quoted { after_val };
                self.put_common(1, b"\"");
            }
            ('"', Context::Quoted { .. }) => {
                self.context = Context::Code;
                self.put_common(1, b"\"");
            }
            ('@', Context::Code | Context::Quoted { .. })
                if notation.has_labels() && self.reference() => {}
            ('|', Context::Code) if notation.has_labels() && self.shown_and_stored() => {}
            ('a'..='z' | 'A'..='Z' | '<' | '>', Context::Code) => self.word(),
            _ => match dialect.encode(character) {
                Some(code) => self.put(character.len_utf8(), &[code]),
                None => self.refuse(character.len_utf8(), unknown_character(character, dialect)),
            },
        }
    }

    /// Reads a keyword, or else letters.
    fn word(&mut self) {
        let rest = self.rest().as_bytes();
        let letters = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let tail = rest[letters..].iter().take(NAME_LIMIT);
        let whole = letters + tail.take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let is_known = |known: &BTreeSet<String>| {
            !known.is_empty() && known.contains(&self.rest()[..whole].to_lowercase())
        };
        let is_variable = whole > letters && self.reader.variables.is_none_or(is_known);
        let keyword = self.reader.keywords.at_start_of(rest).filter(|_| !is_variable);
        let Some((code, length)) = keyword else {
            let length = if is_variable { whole } else { letters.max(1) };
            for byte in &rest[..length] {
                match self.reader.dialect.encode(char::from(*byte)) {
                    Some(code) if !self.reader.folds_case => self.put(1, &[code]),
                    _ => self.put_common(1, &[*byte]),
                }
            }
            return;
        };
        self.put_common(length, &[code]);
        if code == token::REM {
            self.context = Context::Remark;
            self.at += usize::from(self.rest().starts_with([' ', '\t']));
        } else if code == token::BIN {
            self.hexadecimal_bits();
        }
    }

    /// zmakebas's `BIN 0x1F`, which becomes the binary digits that the machine can read.
    fn hexadecimal_bits(&mut self) {
        let Some(digits) = self.rest().trim_start().strip_prefix("0x") else { return };
        let count = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
        if let Ok(value) = u32::from_str_radix(&digits[..count], 16) {
            self.put(self.rest().len() - digits.len() + count, format!("{value:b}").as_bytes());
        }
    }

    /// zmakebas 1.8's `1|2`, which lists as 1 and is 2.
    fn shown_and_stored(&mut self) -> bool {
        let value = &self.rest()[1..];
        let length =
            value.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
        self.last_common().is_some_and(|last| last.is_ascii_digit())
            && self.hide(length + 1, &value[..length])
    }

    /// Reads `@name`. Gives false where the at sign is only a character.
    fn reference(&mut self) -> bool {
        let Reader { labels, names, notation, .. } = self.reader;
        let is_text = self.context == Context::Quoted { after_val: false };
        if is_text && *notation == Notation::ZmakebasPlus {
            return false;
        }
        let rest = &self.rest()[1..];
        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        // Labels may hold punctuation, so the longest name that is defined wins.
        let widest = rest
            .bytes()
            .take(NAME_LIMIT)
            .take_while(|byte| byte.is_ascii_graphic() && *byte != b':')
            .count();
        let ends = (1..=widest)
            .rev()
            .filter(|end| !rest.as_bytes().get(*end).copied().is_some_and(is_name_byte));
        for name in ends.map(|end| &rest[..end]) {
            let symbol = names.symbols.get(name).copied().filter(|_| !is_text);
            let text = match (labels.get(name), symbol, names.ambiguous.get(name)) {
                (Some(number), ..) => number.to_string(),
                (_, Some(_), Some(places)) => {
                    let error =
                        Diagnostic::error(format!("`{name}` is defined in more than one source"));
                    let error =
                        places.iter().fold(error, |error, at| error.related(*at, "defined here"));
                    self.refuse(name.len() + 1, error.hint("rename one of them"));
                    return true;
                }
                (_, Some(value @ ..0), _) => format!("({value})"),
                (_, Some(value), _) => value.to_string(),
                _ => continue,
            };
            self.put_common(name.len() + 1, text.as_bytes());
            return true;
        }
        let name = &rest[..rest.bytes().take_while(|byte| is_name_byte(*byte)).count()];
        if is_text || name.is_empty() {
            return false;
        }
        let error = Diagnostic::error(format!("there is no label or symbol `{name}`"))
            .suggest(name, labels.keys().chain(names.symbols.keys()).map(String::as_str))
            .or_hint(format!("label a line by starting it with `@{name}:`"));
        self.refuse(name.len() + 1, error);
        true
    }
}

fn unknown_character(character: char, dialect: Dialect) -> Diagnostic {
    let error =
        Diagnostic::error(format!("the machine has no character `{}`", character.escape_debug()));
    error.hint(match plain_form_advice(character) {
        Some(advice) if !(dialect.is_zx81() && advice.ends_with('\'')) => advice,
        _ if dialect.is_zx81() => {
            r#"it has capitals, digits, graphics and " £ $ : ? ( ) > < = + - * / ; , ."#
        }
        _ => r"draw it as a UDG, or give a character code as `\{65}`",
    })
}
