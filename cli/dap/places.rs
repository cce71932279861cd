//! Files, lines, columns and addresses as the client counts them.

use serde_json::{Value, json};
use tsdev_live::debug::follow_line;
use tsdev_model::{Sources, Span};

use crate::player::{Game, Program};

#[derive(Clone, Copy)]
pub struct Numbering {
    pub first_line: usize,
    pub first_column: usize,
}

impl Numbering {
    /// From 1.
    pub fn own_line(self, line: usize) -> usize {
        line.saturating_add(1 - self.first_line)
    }

    /// From 1 and in characters, where the client counts UTF-16's units.
    pub fn own_column(self, column: usize, line: &str) -> usize {
        let mut units = 0;
        let is_before = |character: &char| {
            units += character.len_utf16();
            units + self.first_column <= column
        };
        1 + line.chars().take_while(is_before).count()
    }

    /// `source`, `line` and `column` for a span of the build that is in memory. If the program has
    /// gone back to before a save, the line is that of the file as it is now.
    pub fn place(self, span: Span, game: &Game) -> Value {
        let newest: &Sources = match &game.program {
            Program::Built(built) => &built.sources,
            Program::Tape(..) => game.sources(),
        };
        let file = game.sources().file(span.file);
        let index = file.line_index(span.start);
        let now = newest.iter().map(|(_, it)| it).find(|it| it.path == file.path).unwrap_or(file);
        let line = follow_line(&file.text, &now.text, index + 1) - 1 + self.first_line;
        let range = file.line_range(index);
        let column = |offset: usize| {
            let before =
                file.text[range.start..offset.min(range.end)].trim_end_matches(['\r', '\n']);
            before.encode_utf16().count() + self.first_column
        };
        let path = std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone());
        json!({
            "source": {"name": path.file_name().map(|it| it.to_string_lossy()), "path": path.to_string_lossy()},
            "line": line, "column": column(span.start), "endLine": line, "endColumn": column(span.end),
        })
    }
}

pub fn reference(location: tsdev_model::Location) -> String {
    format!("0x{:04X}", location.index())
}

/// Puts the fields of `more` into `object`.
pub fn with(mut object: Value, more: Option<Value>) -> Value {
    if let (Some(fields), Some(Value::Object(more))) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}
