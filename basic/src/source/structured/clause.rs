//! Cutting structured lines into clauses: ordinary statements, and the words that make blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tsdev_model::{Diagnostic, Diagnostics, Dialect, FileId, Sources, Span, nearest, token};

use crate::notation::{Keywords, Macro, Reader, TYPED_LIMIT, Word};
use crate::source::compile::too_big;
use crate::source::outline::SourceLine;
use crate::structure::BlockKind;
use crate::{Label, Names, Options, Typed};

const OWN_WORDS: [&str; 6] = ["CONST", "ELSE", "WHILE", "REPEAT", "UNTIL", "EXIT"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClauseKind {
    Plain,
    Const,
    /// Up to its THEN, as ELSE IF is.
    If,
    ElseIf,
    Else,
    While,
    Repeat,
    Until,
    End(BlockKind),
    /// With the kind of loop, if it names one.
    Exit(Option<BlockKind>),
    /// It has been reported, and means nothing.
    Faulty,
}

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub kind: ClauseKind,
    /// An index into [`Reading::lines`].
    pub line: usize,
    /// In its line's bytes.
    pub start: usize,
    /// What follows its own words, up to its end. For a plain statement, all of it.
    pub operand: Range<usize>,
}

pub(super) struct ReadLine {
    pub file: FileId,
    pub typed: Typed,
    /// The typed bytes as common codes.
    pub codes: Vec<u8>,
    has_open_string: bool,
    /// Its part of [`Reading::clauses`].
    pub clauses: Range<usize>,
}

/// A whole program. Other things name a clause by its index here.
pub(super) struct Reading {
    pub dialect: Dialect,
    pub lines: Vec<ReadLine>,
    pub clauses: Vec<Clause>,
}

impl ClauseKind {
    pub fn has_condition(self) -> bool {
        matches!(self, ClauseKind::If | ClauseKind::ElseIf | ClauseKind::While | ClauseKind::Until)
    }
}

impl Reading {
    pub fn empty(dialect: Dialect) -> Reading {
        Reading { dialect, lines: Vec::new(), clauses: Vec::new() }
    }

    /// Gives up once the lines are too big, or have more errors than would be shown.
    pub fn of(
        written: &[SourceLine],
        macros: &[Macro],
        Options { model, notation, .. }: Options,
        sources: &Sources,
        names: &Names,
        labels: &BTreeMap<String, Label>,
    ) -> Result<Reading, Vec<Diagnostic>> {
        let dialect = model.dialect;
        let keywords = Keywords::new(dialect, true);
        let mut reading = Reading::empty(dialect);
        let mut size = 0;
        let mut errors = 0;
        for SourceLine { body, macros: defined, .. } in written {
            let reader = Reader {
                notation,
                dialect,
                keywords: &keywords,
                names,
                labels,
                macros: &macros[..*defined],
                variables: Some(&BTreeSet::new()),
                folds_case: !dialect.has_lower_case,
            };
            let typed = reading.add(reader.read(&sources.file(body.file).text, *body), body.file);
            size += crate::Line::HEADER_SIZE + typed.bytes.len();
            errors += typed.errors.len();
            if size > TYPED_LIMIT {
                return Err(vec![too_big(*body)]);
            } else if errors > Diagnostics::LIMIT {
                return Err(reading.errors().collect());
            }
        }
        Ok(reading)
    }

    fn add(&mut self, typed: Typed, file: FileId) -> &Typed {
        let codes = self.dialect.common_codes(&typed.bytes);
        let has_open_string = codes.iter().filter(|code| **code == b'"').count() % 2 == 1;
        let mut line = ReadLine { file, typed, codes, has_open_string, clauses: 0..0 };
        let first = self.clauses.len();
        let mut at = 0;
        while at < line.codes.len() {
            if line.codes[at] == b':' {
                at += 1;
                continue;
            }
            let (kind, operand) = line.clause_at(at);
            let end = operand.end;
            self.clauses.push(Clause { kind, line: self.lines.len(), start: at, operand });
            at = if line.codes.get(end) == Some(&token::THEN) { end + 1 } else { end };
        }
        line.clauses = first..self.clauses.len();
        &self.lines.push_mut(line).typed
    }

    /// What could not be tokenised or cut into clauses.
    pub fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.lines.iter().flat_map(|line| line.typed.errors.iter().cloned())
    }

    pub fn line_of(&self, clause: usize) -> &ReadLine {
        &self.lines[self.clauses[clause].line]
    }

    pub fn span(&self, clause: usize) -> Span {
        let Clause { start, operand, .. } = &self.clauses[clause];
        self.line_of(clause).span(*start..operand.end)
    }

    /// In common codes.
    pub fn operand(&self, clause: usize) -> &[u8] {
        &self.line_of(clause).codes[self.clauses[clause].operand.clone()]
    }

    /// The words in its operand.
    pub fn words(&self, clause: usize) -> &[Word] {
        self.line_of(clause).words_within(self.clauses[clause].operand.clone())
    }

    /// What a plain statement starts with.
    pub fn keyword(&self, clause: usize) -> Option<u8> {
        (self.clauses[clause].kind == ClauseKind::Plain).then(|| self.operand(clause)[0])
    }

    pub fn has_statement(&self, keyword: u8) -> bool {
        (0..self.clauses.len()).any(|clause| self.keyword(clause) == Some(keyword))
    }

    /// Whether a condition is written as just this digit.
    pub fn is_digit(&self, clause: usize, digit: u8) -> bool {
        let typed = &self.line_of(clause).typed;
        self.operand(clause) == [digit]
            && typed.names_within(self.clauses[clause].operand.clone()).is_empty()
            && typed.overrides.is_empty()
    }
}

impl ReadLine {
    pub fn span(&self, bytes: Range<usize>) -> Span {
        let origin = self.typed.origin_of(bytes);
        Span::new(self.file, origin.start as usize..origin.end as usize)
    }

    pub fn span_of(&self, word: &Word) -> Span {
        self.span(word.at..word.at + 1)
    }

    pub fn words_within(&self, bytes: Range<usize>) -> &[Word] {
        let before = |end: usize| self.typed.words.partition_point(|word| word.at < end);
        &self.typed.words[before(bytes.start)..before(bytes.end)]
    }

    fn is_word(&self, at: usize, keyword: &str) -> bool {
        self.words_within(at..at + 1).first().is_some_and(|word| word.is(keyword))
    }

    /// The kind of block that the keyword at an offset opens.
    fn block_at(&self, at: usize) -> Option<BlockKind> {
        match *self.codes.get(at)? {
            token::IF => Some(BlockKind::If),
            token::FOR => Some(BlockKind::For),
            _ if self.is_word(at, "while") => Some(BlockKind::While),
            _ if self.is_word(at, "repeat") => Some(BlockKind::Repeat),
            _ => None,
        }
    }

    /// The offset of the first colon, THEN or ELSE from `start` on, or else of the line's end.
    fn end_from(&self, start: usize) -> usize {
        let mut in_quotes = false;
        for (at, code) in self.codes.iter().enumerate().skip(start) {
            match *code {
                b'"' => in_quotes = !in_quotes,
                _ if in_quotes => {}
                b':' | token::THEN => return at,
                b'a' | b'A' if self.is_word(at, "else") || self.is_word(at, "elseif") => return at,
                _ => {}
            }
        }
        self.codes.len()
    }

    /// The kind of the clause at an offset, and how many bytes its own words are.
    fn opening_at(&self, at: usize) -> (ClauseKind, usize) {
        let word = self.words_within(at..at + 1).first().map(|word| word.text.to_ascii_lowercase());
        match (word.as_deref(), self.block_at(at + 1)) {
            (None, _) if self.codes[at] == token::IF => (ClauseKind::If, 1),
            (Some("const"), _) => (ClauseKind::Const, 1),
            (Some("else"), Some(BlockKind::If)) => (ClauseKind::ElseIf, 2),
            (Some("elseif"), _) => (ClauseKind::ElseIf, 1),
            (Some("else"), _) => (ClauseKind::Else, 1),
            (Some("while"), _) => (ClauseKind::While, 1),
            (Some("repeat"), _) => (ClauseKind::Repeat, 1),
            (Some("until"), _) => (ClauseKind::Until, 1),
            (Some("end"), Some(kind)) if kind != BlockKind::For => (ClauseKind::End(kind), 2),
            (Some("endif"), _) => (ClauseKind::End(BlockKind::If), 1),
            (Some("endwhile" | "wend"), _) => (ClauseKind::End(BlockKind::While), 1),
            (Some("endrepeat"), _) => (ClauseKind::End(BlockKind::Repeat), 1),
            (Some("exit"), Some(kind)) if kind != BlockKind::If => {
                (ClauseKind::Exit(Some(kind)), 2)
            }
            (Some("exit"), _) => (ClauseKind::Exit(None), 1),
            _ => (ClauseKind::Plain, 0),
        }
    }

    /// The kind and the operand of the clause at an offset. Notes what is wrong with its shape.
    fn clause_at(&mut self, at: usize) -> (ClauseKind, Range<usize>) {
        let (kind, length) = self.opening_at(at);
        let start = at + length;
        if matches!(kind, ClauseKind::Else | ClauseKind::Repeat) {
            return (kind, start..start);
        } else if self.codes[at] == token::REM {
            return (kind, at..self.codes.len());
        }
        let end = self.end_from(start.max(at + 1));
        let has_then = self.codes.get(end) == Some(&token::THEN);
        let needs_then = matches!(kind, ClauseKind::If | ClauseKind::ElseIf);
        let error =
            |message: &str, bytes: Range<usize>| Diagnostic::error(message).at(self.span(bytes));
        let (kind, error) = match kind {
            ClauseKind::Plain if let Some(error) = self.misspelling(at) => {
                (ClauseKind::Faulty, error)
            }
            // An open string has hidden any THEN, and is reported with the condition.
            _ if needs_then && !has_then && !self.has_open_string => {
                (kind, error("this condition needs a THEN after it", at..end))
            }
            _ if has_then && !needs_then => (kind, error("this THEN has no IF", end..end + 1)),
            ClauseKind::End(_) | ClauseKind::Exit(_) if start < end => {
                let error = error("expected `:` or the end of the line", start..end);
                (kind, error.hint("a comment starts with `#`"))
            }
            _ => return (kind, start..end),
        };
        self.typed.errors.push(error);
        (kind, start..end)
    }

    /// The error for a statement that starts nearly as one of this notation's does.
    fn misspelling(&self, at: usize) -> Option<Diagnostic> {
        let word = self.words_within(at..at + 1).first()?;
        let hint = if matches!(self.codes.get(at + 1), Some(b'=')) {
            return None;
        } else if word.is("end") {
            "the forms are END IF, END WHILE and END REPEAT. NEXT ends a FOR, and STOP the program"
                .to_owned()
        } else if word.is("do") || word.is("loop") {
            "the loops are FOR … NEXT, WHILE … END WHILE and REPEAT … UNTIL".to_owned()
        } else if word.is("elif") || word.is("elsif") {
            "write ELSE IF".to_owned()
        } else {
            // CONT is another model's keyword, which gets advice of its own.
            let meant = nearest(&word.text, OWN_WORDS).filter(|_| !word.is("cont"))?;
            format!("did you mean `{meant}`?")
        };
        let error = Diagnostic::error(format!("a statement cannot start with `{}`", word.text));
        Some(error.at(self.span_of(word)).hint(hint))
    }
}
