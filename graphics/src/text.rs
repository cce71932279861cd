//! Sheets in text: a `name:` line, then rows of `.` and `#`. A `;` starts a comment.

use tsdev_model::{Diagnostic, Diagnostics, FileId, Span};

use crate::{Sprite, cells};

/// A sprite whose rows are still being read.
struct Draft<'a> {
    name: &'a str,
    span: Span,
    rows: Vec<(Vec<bool>, Span)>,
}

/// Reads every sprite. One with mistakes is still given, blank, so that its uses are not errors.
pub fn read_text(text: &str, file: FileId, diagnostics: &mut Diagnostics) -> Vec<Sprite> {
    let (mut drafts, mut next) = (Vec::<Draft>::new(), 0);
    for whole in text.split('\n') {
        let line = whole.split(';').next().unwrap_or_default().trim();
        let start = next + whole.len() - whole.trim_start().len();
        let span = Span::new(file, start..start + line.len());
        next += whole.len() + 1;
        if line.is_empty() || is_remark(line) {
            continue;
        } else if let Some(name) = line.strip_suffix(':').map(str::trim_end) {
            if !is_name(name) {
                let error = Diagnostic::error(format!("`{name}` cannot name a sprite")).at(span);
                diagnostics.push(error.hint("use a letter, then letters, digits, `_` and `-`"));
            }
            drafts.push(Draft { name, span, rows: Vec::new() });
            continue;
        }
        if let Some((at, wrong)) = line.char_indices().find(|(_, pixel)| !".# \t".contains(*pixel))
        {
            let place = Span::new(file, start + at..start + at + wrong.len_utf8());
            let error =
                Diagnostic::error(format!("`{}` is not a pixel", wrong.escape_debug())).at(place);
            diagnostics
                .push(error.hint("rows are `#` for ink and `.` for paper; a name ends with `:`"));
        }
        if drafts.is_empty() {
            let error = Diagnostic::error("these pixels have no name").at(span);
            diagnostics.push(error.hint("put a line such as `ship:` above them"));
            drafts.push(Draft { name: "", span, rows: Vec::new() });
        }
        let pixels = line.chars().filter(|pixel| !pixel.is_whitespace()).map(|pixel| pixel == '#');
        if let Some(draft) = drafts.last_mut() {
            draft.rows.push((pixels.collect(), span));
        }
    }
    drafts.into_iter().map(|draft| draft.finish(diagnostics)).collect()
}

/// `# words`, the comment of BASIC files, which cannot be a row of pixels.
fn is_remark(line: &str) -> bool {
    line.starts_with("# ") && line.contains(char::is_alphanumeric)
}

fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(is_allowed)
}

impl Draft<'_> {
    fn finish(self, diagnostics: &mut Diagnostics) -> Sprite {
        let (width, height) = (self.rows.first().map_or(0, |(row, _)| row.len()), self.rows.len());
        let (name, span, columns) = (self.name.to_owned(), Some(self.span), (width / 8).max(1));
        let error = if let Some((row, place)) = self.rows.iter().find(|(row, _)| row.len() != width)
        {
            Diagnostic::error(format!(
                "this row has {} pixels, but the first has {width}",
                row.len()
            ))
            .at(*place)
            .hint("every row of a sprite is the same length")
        } else if height == 0 || width % 8 != 0 || height % 8 != 0 {
            Diagnostic::error(format!("`{name}` is {width} pixels wide and {height} high"))
                .at(span)
                .hint("each must be 8, 16, 24 or another multiple of 8")
        } else {
            let pixels: Vec<bool> = self.rows.into_iter().flat_map(|(row, _)| row).collect();
            return Sprite { name, span, columns, cells: cells(&pixels, width) };
        };
        // Pixels with no name have been reported already.
        diagnostics.extend(Some(error).filter(|_| !name.is_empty()));
        Sprite { name, span, columns, cells: vec![[0; 8]; columns * (height / 8).max(1)] }
    }
}
