//! Sheets in text: a `name:` line, then rows of `.` and `#`. A `;` starts a comment.

use tsdev_model::{Diagnostic, Diagnostics, FileId, Span};

use crate::raster::Raster;
use crate::{Pixel, Sprite, cells};

/// The blank that stands for a sprite with mistakes is no more than this each way.
const BLANK_LIMIT: usize = 256;

/// What a machine allows in a sheet.
pub struct Rules {
    /// Each side of a sprite is a multiple of this.
    unit: usize,
    pixels: &'static str,
    pixel_hint: &'static str,
    size_hint: &'static str,
}

const CELLS: Rules = Rules {
    unit: 8,
    pixels: ".#",
    pixel_hint: "rows are `#` for ink and `.` for paper; a name ends with `:`",
    size_hint: "each must be 8, 16, 24 or another multiple of 8",
};

pub const BLOCKS: Rules = Rules {
    unit: 1,
    pixels: ".#+",
    pixel_hint: "rows are `#` for ink, `.` for paper and `+` for grey; a name ends with `:`",
    size_hint: "put rows of `#` and `.` under its name",
};

/// A sprite as it is written. It has at least one pixel.
pub struct Drawing {
    pub name: String,
    pub span: Span,
    pub pixels: Raster<Pixel>,
    rows: Vec<Span>,
}

impl Drawing {
    pub fn row_span(&self, y: usize) -> Span {
        self.rows.get(y).copied().unwrap_or(self.span)
    }
}

/// A sprite whose rows are still being read.
struct Draft<'a> {
    name: &'a str,
    span: Span,
    rows: Vec<(Vec<Pixel>, Span)>,
}

/// Reads every sprite. One with mistakes is still given, blank, so that its uses are not errors.
pub fn read_text(text: &str, file: FileId, diagnostics: &mut Diagnostics) -> Vec<Sprite> {
    let sprite = |Drawing { name, span, pixels, .. }| Sprite {
        name,
        span: Some(span),
        columns: pixels.width / 8,
        cells: cells(&pixels),
    };
    read(text, file, &CELLS, diagnostics).into_iter().map(sprite).collect()
}

pub fn read(
    text: &str,
    file: FileId,
    rules: &Rules,
    diagnostics: &mut Diagnostics,
) -> Vec<Drawing> {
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
        let is_allowed = |pixel| rules.pixels.contains(pixel) || " \t".contains(pixel);
        if let Some((at, wrong)) = line.char_indices().find(|(_, pixel)| !is_allowed(*pixel)) {
            let place = Span::new(file, start + at..start + at + wrong.len_utf8());
            let error =
                Diagnostic::error(format!("`{}` is not a pixel", wrong.escape_debug())).at(place);
            diagnostics.push(error.hint(rules.pixel_hint));
        }
        if drafts.is_empty() {
            let error = Diagnostic::error("these pixels have no name").at(span);
            diagnostics.push(error.hint("put a line such as `ship:` above them"));
            drafts.push(Draft { name: "", span, rows: Vec::new() });
        }
        let pixels = line.chars().filter(|pixel| !pixel.is_whitespace()).map(|pixel| match pixel {
            '#' => Pixel::Ink,
            '+' => Pixel::Grey,
            _ => Pixel::Paper,
        });
        if let Some(draft) = drafts.last_mut() {
            draft.rows.push((pixels.collect(), span));
        }
    }
    drafts.into_iter().map(|draft| draft.finish(rules, diagnostics)).collect()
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
    fn finish(self, rules: &Rules, diagnostics: &mut Diagnostics) -> Drawing {
        let (width, height) = (self.rows.first().map_or(0, |(row, _)| row.len()), self.rows.len());
        let (name, span, unit) = (self.name.to_owned(), self.span, rules.unit);
        let error = if let Some((row, place)) = self.rows.iter().find(|(row, _)| row.len() != width)
        {
            Diagnostic::error(format!(
                "this row has {} pixels, but the first has {width}",
                row.len()
            ))
            .at(*place)
            .hint("every row of a sprite is the same length")
        } else if height == 0 || width % unit != 0 || height % unit != 0 {
            Diagnostic::error(format!("`{name}` is {width} pixels wide and {height} high"))
                .at(span)
                .hint(rules.size_hint)
        } else {
            let (pixels, rows): (Vec<_>, _) = self.rows.into_iter().unzip();
            return Drawing {
                name,
                span,
                pixels: Raster { width, height, pixels: pixels.concat() },
                rows,
            };
        };
        // Pixels with no name have been reported already.
        diagnostics.extend(Some(error).filter(|_| !name.is_empty()));
        let side = |pixels: usize| (pixels.min(BLANK_LIMIT) / unit).max(1) * unit;
        let pixels = Raster::from_fn(side(width), side(height), |_, _| Pixel::Paper);
        Drawing { name, span, pixels, rows: Vec::new() }
    }
}
