//! A stored program as a flat list of statements, with what each reads, writes and jumps to.

use std::ops::Range;

use tsdev_basic::grammar::{Action, Kind, Parser, Payload, Step};
use tsdev_basic::{Line, Number, Program};
use tsdev_model::charset::{ENTER, NUMBER};
use tsdev_model::{Dialect, Sources, Span, token};

/// A variable: its name in lower case, and which of those that share the name it is.
pub type Name = (String, Kind);

#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// An index into [`Listing::lines`].
    pub line: usize,
    /// Counted from 1 in its line.
    pub number: u8,
    /// In the program, up to the colon, THEN or ENTER that ends it.
    pub bytes: Range<usize>,
    pub span: Option<Span>,
    /// What it says: its source without case or spacing, so that a label's number does not count.
    pub text: String,
    /// A common code; ENTER if it is empty.
    pub keyword: u8,
    /// An IF comes before it in its line.
    pub is_guarded: bool,
    /// It is a REM that holds machine code.
    pub is_code: bool,
    /// The variables that must exist for it to run.
    pub needs: Vec<Name>,
    /// Those that it makes.
    pub makes: Vec<Name>,
    /// Those that it changes a part of.
    pub fills: Vec<Name>,
    pub calls_function: bool,
    pub calls_code: bool,
    /// Its last operand, if that is a plain number: a jump's line, or all of a LET's value.
    pub literal: Option<Number>,
}

#[derive(Clone, Debug)]
pub struct LineEntry {
    pub number: u16,
    /// In the program, header and ENTER included.
    pub bytes: Range<usize>,
    pub statements: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub bytes: Vec<u8>,
    pub lines: Vec<LineEntry>,
    pub statements: Vec<Statement>,
    pub dialect: Dialect,
}

impl Statement {
    /// Whether the next statement can never follow it.
    pub fn is_dead_end(&self) -> bool {
        use token::{GO_TO, NEW, RETURN, RUN, STOP};
        matches!(self.keyword, GO_TO | NEW | RETURN | RUN | STOP) && !self.is_guarded
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.needs.iter().chain(&self.makes)
    }

    fn learn(&mut self, steps: &[Step], text: &[u8], dialect: Dialect) {
        let name = |step: &Step, kind: Kind| {
            let codes = text[step.text.clone()].iter().map(|code| dialect.common(*code));
            let letters = codes.filter(|code| code.is_ascii_alphanumeric() || *code == b'$');
            (letters.map(|code| char::from(code.to_ascii_lowercase())).collect(), kind)
        };
        for (index, step) in steps.iter().enumerate() {
            let is_whole = steps.get(index + 1).is_some_and(|next| next.action == Action::Target);
            match step.action {
                Action::Find(found) | Action::Next(found) => {
                    self.needs.push(name(step, found.kind))
                }
                Action::FindTarget(found) if !is_whole => {
                    self.needs.push(name(step, found.kind));
                    self.fills.push(name(step, found.kind));
                }
                Action::FindTarget(found)
                | Action::BeginDim(found)
                | Action::Tape(token::LOAD, Payload::Array(found)) => {
                    self.makes.push(name(step, found.kind))
                }
                Action::FindFunction(_) => self.calls_function = true,
                Action::Function(token::USR) => self.calls_code = true,
                _ => {}
            }
        }
        self.literal = match steps {
            [.., Step { action: Action::Number(number), .. }, _] => Some(*number),
            [.., Step { action: Action::Default(value), .. }, _] => Some((*value).into()),
            _ => None,
        };
    }

    /// A stored DEF FN is passed over when it is run, so its expression is read apart.
    fn learn_function(&mut self, text: &[u8], dialect: Dialect) {
        let (mut at, mut parameters) = (self.bytes.start, Vec::new());
        while at < self.bytes.end && text[at] != b'=' {
            parameters.push(text[at].to_ascii_lowercase());
            at += if text[at] == NUMBER { 6 } else { 1 };
        }
        let mut parser = Parser::stored(text, at + 1, dialect);
        let _ = parser.expression();
        self.learn(&parser.steps, text, dialect);
        let parameters = parameters.split(|code| *code == b'(').nth(1).unwrap_or_default();
        let is_parameter = |name: &str| match name.trim_end_matches('$').as_bytes() {
            [letter] => parameters.contains(letter),
            _ => false,
        };
        self.needs.retain(|(name, kind)| *kind == Kind::NumberArray || !is_parameter(name));
    }
}

impl Listing {
    /// `code` are the parts of the program that were assembled, in order.
    pub fn new(
        program: &Program,
        dialect: Dialect,
        sources: &Sources,
        code: &[Range<usize>],
    ) -> Listing {
        let (lines, statements) = (Vec::new(), Vec::new());
        let mut listing = Listing { bytes: program.bytes(), lines, statements, dialect };
        for line in &program.lines {
            let start = listing.lines.last().map_or(0, |last| last.bytes.end);
            let (bytes, first) = (start..start + line.stored_size(), listing.statements.len());
            let is_code = code.iter().any(|piece| bytes.contains(&piece.start));
            listing.add_statements(line, &bytes, is_code, sources);
            let statements = first..listing.statements.len();
            listing.lines.push(LineEntry { number: line.number, bytes, statements });
        }
        listing
    }

    fn add_statements(
        &mut self,
        line: &Line,
        bytes: &Range<usize>,
        is_code: bool,
        sources: &Sources,
    ) {
        let (text, end) = (&self.bytes[..bytes.end], bytes.end - 1);
        let (mut at, mut is_guarded) = (bytes.start + Line::HEADER_SIZE, false);
        for number in 1..=u8::MAX {
            let mut parser = Parser::stored(text, at, self.dialect);
            let keyword = if parser.peek() == b':' { ENTER } else { parser.peek() };
            let is_read = keyword == ENTER || parser.statement().is_ok();
            let goes_on =
                is_read && keyword != token::REM && matches!(parser.peek(), b':' | token::THEN);
            let span = line.statements.get(usize::from(number) - 1).copied();
            let mut statement = Statement {
                line: self.lines.len(),
                bytes: at..if goes_on { parser.at } else { end },
                number,
                span,
                keyword,
                is_guarded,
                is_code,
                ..Statement::default()
            };
            statement.text = match span {
                _ if is_code => String::new(),
                Some(span) => plain(&sources.file(span.file).text[span.range()]),
                None => String::from_utf8_lossy(&text[statement.bytes.clone()]).into_owned(),
            };
            match keyword {
                token::DEF_FN => statement.learn_function(text, self.dialect),
                _ => statement.learn(&parser.steps, text, self.dialect),
            }
            self.statements.push(statement);
            if !goes_on {
                break;
            }
            (at, is_guarded) = (parser.at + 1, is_guarded || keyword == token::IF);
        }
    }

    /// The index of the line at which a jump to `number` lands, which may be one past the last.
    pub fn landing(&self, number: u16) -> usize {
        self.lines.iter().position(|line| line.number >= number).unwrap_or(self.lines.len())
    }

    /// The first statement of a line, or one past the last statement.
    pub fn first_of(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.statements.len(), |line| line.statements.start)
    }

    /// The first statement of the line after a statement's.
    pub fn below(&self, statement: usize) -> usize {
        self.first_of(self.statements[statement].line + 1)
    }

    pub fn bytes_of(&self, statement: usize) -> &[u8] {
        &self.bytes[self.statements[statement].bytes.clone()]
    }

    /// Where each item of a DATA statement ends.
    pub fn item_ends(&self, statement: usize) -> Vec<usize> {
        let range = &self.statements[statement].bytes;
        let (mut parser, mut ends) =
            (Parser::stored(&self.bytes, range.start, self.dialect), Vec::new());
        while matches!(parser.peek(), token::DATA | b',') && parser.at < range.end {
            parser.at += 1;
            let _ = parser.expression();
            parser.peek();
            ends.push(parser.at);
        }
        ends
    }
}

/// Source text without the case and the spaces that mean nothing.
fn plain(source: &str) -> String {
    let mut plain = String::with_capacity(source.len());
    for (index, piece) in source.split('"').enumerate() {
        match index % 2 {
            0 => plain.extend(
                piece.chars().filter(|it| !it.is_whitespace()).map(|it| it.to_ascii_lowercase()),
            ),
            _ => plain.extend(["\"", piece, "\""]),
        }
    }
    plain
}
