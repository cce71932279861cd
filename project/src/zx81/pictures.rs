//! Sheets as pictures in block graphics, for BASIC's strings and as data in a REM.

use std::fmt::Write;

use tsdev_basic::Names;
use tsdev_graphics::{BlockPicture, read_png_blocks, read_text_blocks};
use tsdev_model::{Diagnostic, Diagnostics, Loader};

use crate::manifest::Named;

/// Reads the sheets, and adds each picture's rows and size to `names`.
pub fn load(
    sheets: &[Named],
    loader: &mut Loader,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Vec<BlockPicture> {
    let mut pictures: Vec<BlockPicture> = Vec::new();
    for sheet in sheets {
        match read(sheet, loader, diagnostics) {
            Ok(found) => pictures.extend(found),
            Err(error) => {
                diagnostics.push(error);
                names.sprites_incomplete = true;
            }
        }
    }
    for (index, BlockPicture { name, span, rows }) in pictures.iter().enumerate() {
        if let Some(first) = pictures[..index].iter().find(|other| other.name == *name) {
            let error = Diagnostic::error(format!("there is already a picture `{name}`"));
            diagnostics.push(error.at(*span).related(first.span, "first named here"));
        }
        names.sprites.insert(name.clone(), rows.clone());
        names.symbols.insert(format!("{name}_width"), rows.first().map_or(0, Vec::len) as i64);
        names.symbols.insert(format!("{name}_height"), rows.len() as i64);
    }
    pictures
}

/// A PNG is one picture, named after its file.
fn read(
    sheet: &Named,
    loader: &mut Loader,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<BlockPicture>, Diagnostic> {
    if sheet.is_png() {
        let rows = read_png_blocks(&loader.bytes(&sheet.path, sheet.span)?);
        let rows = rows.map_err(|cause| sheet.cannot_use(&cause))?;
        return Ok(vec![BlockPicture { name: sheet.stem(), span: sheet.span, rows }]);
    }
    let file = loader.text(&sheet.path, sheet.span)?;
    Ok(read_text_blocks(&loader.sources.file(file).text, file, diagnostics))
}

/// Assembler source for the pictures whose address `is_wanted`. The rest take no memory.
pub fn as_data(pictures: &[BlockPicture], is_wanted: impl Fn(&str) -> bool) -> String {
    let mut source = String::new();
    for picture in pictures.iter().filter(|picture| is_wanted(&picture.name)) {
        let codes: Vec<String> = picture.rows.iter().flatten().map(u8::to_string).collect();
        // Writing to a string cannot fail.
        let _ = writeln!(source, "{}: db {}", picture.name, codes.join(","));
    }
    source
}
