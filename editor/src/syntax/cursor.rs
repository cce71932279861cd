//! What every language's reader builds its tokens, lines and blocks with.

use super::{Block, BlockKind, Kind, Line, Syntax, Token, line_end, run_of};
use crate::files::Language;

/// How many open blocks a closing word looks through for its own.
const CLOSING_REACH: usize = 16;

/// A place in a text, and all that has been read up to there.
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Of the line of text that is being read.
    pub end: usize,
    syntax: Syntax,
    line: Line,
    /// Each with the index of its first line, the innermost last.
    open: Vec<(BlockKind, usize)>,
    /// Each open section's first line, and the blocks that were open there.
    sections: Vec<(usize, usize)>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        let line = Line { range: 0..0, tokens: 0..0, language: Language::Basic, depth: 0 };
        let syntax = Syntax::default();
        Cursor { text, at: 0, end: 0, syntax, line, open: Vec::new(), sections: Vec::new() }
    }

    /// Moves to the start of the next line, and says if there is one.
    pub fn begin_line(&mut self, language: Language) -> bool {
        let start = self.syntax.lines.last().map_or(0, |line| line.range.end + 1);
        if start > self.text.len() {
            return false;
        }
        self.at = start;
        self.end = line_end(self.text, start);
        let first = self.syntax.tokens.len();
        let depth = self.open.len();
        self.line = Line { range: start..start, tokens: first..first, language, depth };
        true
    }

    /// Makes the next line of text a part of this one.
    pub fn join_line(&mut self) {
        self.at = self.end + 1;
        self.end = line_end(self.text, self.at);
    }

    pub fn end_line(&mut self) {
        self.line.range.end = self.end;
        self.line.tokens.end = self.syntax.tokens.len();
        self.syntax.lines.push(self.line.clone());
    }

    pub fn set_language(&mut self, language: Language) {
        self.line.language = language;
    }

    pub fn is_in_margin(&self) -> bool {
        self.at == self.line.range.start
    }

    /// What is left of the line of text.
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    /// Skips blanks, and gives what follows them.
    pub fn skip_blanks(&mut self) -> &'a str {
        self.at += run_of(self.rest(), |it| matches!(it, ' ' | '\t' | '\x0C'));
        self.rest()
    }

    /// Moves to `part`, which is a slice of the rest of the line.
    pub fn move_to(&mut self, part: &str) {
        self.at = part.as_ptr().addr() - self.text.as_ptr().addr();
    }

    fn push(&mut self, length: usize, kind: Kind, is_attached: bool) -> &'a str {
        let range = self.at..self.text.ceil_char_boundary(self.at + length).min(self.end);
        self.at = range.end;
        if !range.is_empty() {
            self.syntax.tokens.push(Token { range: range.clone(), kind, is_attached });
        }
        &self.text[range]
    }

    /// Makes a token of the next `length` bytes, with the rest of any character that they cut.
    pub fn take(&mut self, length: usize, kind: Kind) -> &'a str {
        self.push(length, kind, false)
    }

    /// The same, for one that [is attached](Token::is_attached).
    pub fn attach(&mut self, length: usize, kind: Kind) -> &'a str {
        self.push(length, kind, true)
    }

    /// Makes a token of the rest of the line, less its trailing blanks.
    pub fn take_rest(&mut self, kind: Kind) {
        let length = self.skip_blanks().trim_end().len();
        self.take(length, kind);
        self.at = self.end;
    }

    /// The tokens of this line so far.
    pub fn tokens(&self) -> &[Token] {
        &self.syntax.tokens[self.line.tokens.start..]
    }

    pub fn last_kind(&self) -> Option<Kind> {
        self.tokens().last().map(|token| token.kind)
    }

    pub fn last_text(&self) -> &'a str {
        self.tokens().last().map_or("", |token| &self.text[token.range.clone()])
    }

    /// Notes the whole key that the last token belongs to.
    pub fn note_key(&mut self, key: String) {
        let last = self.syntax.tokens.len().saturating_sub(1);
        if self.syntax.keys.last().is_none_or(|(noted, _)| *noted < last) {
            self.syntax.keys.push((last, key));
        }
    }

    pub fn open(&mut self, kind: BlockKind) {
        self.open.push((kind, self.syntax.lines.len()));
    }

    pub fn innermost(&self) -> Option<BlockKind> {
        self.open.last().map(|(kind, _)| *kind)
    }

    /// Whether the innermost block began on this line.
    pub fn has_just_opened(&self) -> bool {
        self.open.last().is_some_and(|(_, first)| *first == self.syntax.lines.len())
    }

    pub fn is_at_top(&self) -> bool {
        self.open.is_empty() && self.sections.is_empty()
    }

    /// Closes the innermost block that is one of `kinds`, and drops any that are open inside it.
    pub fn close(&mut self, kinds: &[BlockKind]) {
        let nearest = self.open.iter().enumerate().rev().take(CLOSING_REACH);
        let mut matching = nearest.filter(|(_, (kind, _))| kinds.contains(kind));
        if let Some((index, &(kind, first))) = matching.next() {
            self.open.truncate(index);
            self.add_block(kind, first);
        }
    }

    /// Puts this line at the depth that has been reached, as befits one that starts by closing.
    pub fn outdent(&mut self) {
        self.line.depth = self.line.depth.min(self.open.len());
    }

    /// Starts a block that lasts until the next such.
    pub fn head(&mut self) {
        self.close_headed();
        self.outdent();
        self.open(BlockKind::Headed);
    }

    fn close_headed(&mut self) {
        if let Some(&(BlockKind::Headed, first)) = self.open.first() {
            // Blank lines and comments before a heading belong to that heading.
            let Syntax { lines, .. } = &self.syntax;
            let is_filler = |line: &&Line| line.tokens.is_empty() || self.syntax.is_comment(line);
            let end = lines.len() - lines[first..].iter().rev().take_while(is_filler).count();
            self.syntax.blocks.push(Block { kind: BlockKind::Headed, lines: first..end });
            self.open.clear();
        }
    }

    pub fn open_section(&mut self) {
        self.sections.push((self.syntax.lines.len(), self.open.len()));
    }

    /// Each branch starts inside the same blocks, whatever the one before has opened.
    pub fn next_branch(&mut self) {
        if let Some((first, depth)) = self.sections.pop() {
            self.add_block(BlockKind::Section, first);
            self.open.truncate(depth);
            self.open_section();
        }
    }

    pub fn close_section(&mut self) {
        if let Some((first, _)) = self.sections.pop() {
            self.add_block(BlockKind::Section, first);
        }
    }

    fn add_block(&mut self, kind: BlockKind, first: usize) {
        self.syntax.blocks.push(Block { kind, lines: first..self.syntax.lines.len() });
    }

    pub fn finish(mut self) -> Syntax {
        self.close_headed();
        self.syntax.blocks.sort_by_key(|block| block.lines.start);
        self.syntax
    }
}
