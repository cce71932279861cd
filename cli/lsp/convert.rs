//! Places and kinds, in the protocol's terms.
//!
//! A build's text has other line endings and plain spaces for hard ones, but its lines and their
//! UTF-16 columns are the editor's. So that is the only encoding of positions that is offered.

use std::cell::Cell;

use lsp_types::{CompletionItemKind, Position, Range, SymbolKind};
use tsdev_editor::Colour;
use tsdev_model::SourceFile;

#[rustfmt::skip]
pub const TOKEN_TYPES: [&str; 13] = [
    "keyword", "function", "macro", "type", "variable", "enumMember", "parameter", "namespace",
    "struct", "property", "string", "number", "comment",
];
pub const TOKEN_MODIFIERS: [&str; 2] = ["definition", "defaultLibrary"];

/// The byte at a column, or the line's length if it is past that.
pub fn offset_in_line(line: &str, column: u32) -> usize {
    let mut passed = 0;
    let is_reached = |(_, character): &(usize, char)| {
        passed += character.len_utf16();
        passed > column as usize
    };
    line.char_indices().find(is_reached).map_or(line.len(), |(offset, _)| offset)
}

/// Converts the places in one file.
pub struct Positions<'a> {
    source: &'a SourceFile,
    /// The last offset and its position. A long line's columns are counted on from there.
    last: Cell<(usize, Position)>,
}

impl<'a> Positions<'a> {
    pub fn new(source: &'a SourceFile) -> Positions<'a> {
        Positions { source, last: Cell::default() }
    }

    pub fn offset(&self, position: Position) -> usize {
        let line = position.line as usize;
        self.source.line_range(line).start
            + offset_in_line(self.source.line(line), position.character)
    }

    pub fn offsets(&self, range: Range) -> std::ops::Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.source.text.floor_char_boundary(offset);
        let line = self.source.line_index(offset);
        let (from, column) = match self.last.get() {
            (last, at) if at.line as usize == line && last <= offset => (last, at.character),
            _ => (self.source.line_range(line).start, 0),
        };
        let passed = self.source.text[from..offset].encode_utf16().count();
        let position = Position { line: line as u32, character: column + passed as u32 };
        self.last.set((offset, position));
        position
    }

    pub fn range(&self, offsets: std::ops::Range<usize>) -> Range {
        Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }
}

/// Only the protocol's own types are used, since every theme has colours for those.
pub fn token_type(colour: Colour) -> u32 {
    let name = match colour {
        Colour::Keyword | Colour::Instruction => "keyword",
        Colour::Function | Colour::Label | Colour::RomRoutine => "function",
        Colour::Directive | Colour::Macro => "macro",
        Colour::Register => "type",
        Colour::Variable | Colour::Data | Colour::SystemVariable => "variable",
        Colour::Constant => "enumMember",
        Colour::Parameter => "parameter",
        Colour::Module => "namespace",
        Colour::Structure | Colour::Sprite => "struct",
        Colour::Field | Colour::Key => "property",
        Colour::Text => "string",
        Colour::Number | Colour::LineNumber => "number",
        Colour::Comment => "comment",
    };
    TOKEN_TYPES.iter().position(|known| *known == name).unwrap_or(0) as u32
}

/// A bit for each of [`TOKEN_MODIFIERS`].
pub fn token_modifiers(colour: Colour, is_definition: bool) -> u32 {
    let is_built_in = matches!(colour, Colour::SystemVariable | Colour::RomRoutine);
    u32::from(is_definition) | u32::from(is_built_in) << 1
}

pub fn symbol_kind(colour: Colour) -> SymbolKind {
    match colour {
        Colour::Label | Colour::LineNumber | Colour::Function => SymbolKind::Function,
        Colour::Constant => SymbolKind::Constant,
        Colour::Macro => SymbolKind::Operator,
        Colour::Module => SymbolKind::Module,
        Colour::Structure => SymbolKind::Struct,
        Colour::Field => SymbolKind::Field,
        Colour::Sprite => SymbolKind::Object,
        _ => SymbolKind::Variable,
    }
}

pub fn completion_kind(colour: Colour) -> CompletionItemKind {
    match colour {
        Colour::Keyword | Colour::Instruction | Colour::Directive => CompletionItemKind::Keyword,
        Colour::Label | Colour::Function | Colour::RomRoutine => CompletionItemKind::Function,
        Colour::Constant | Colour::Register => CompletionItemKind::Constant,
        Colour::Macro => CompletionItemKind::Operator,
        Colour::Module => CompletionItemKind::Module,
        Colour::Structure | Colour::Sprite => CompletionItemKind::Struct,
        Colour::Field | Colour::Key => CompletionItemKind::Property,
        _ => CompletionItemKind::Variable,
    }
}
