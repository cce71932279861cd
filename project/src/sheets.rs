//! Gives the sprites of every sheet their UDGs.

use tsdev_basic::Names;
use tsdev_graphics::{Sprite, read_png, read_text};
use tsdev_model::charset::FIRST_UDG;
use tsdev_model::{Diagnostic, Diagnostics, Loader, Model};

use crate::manifest::Named;

/// Reads the sheets, adds each sprite's codes and address to `names`, and gives the UDGs' bytes.
pub fn load(
    sheets: &[Named],
    loader: &mut Loader,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Vec<u8> {
    let mut sprites: Vec<Sprite> = Vec::new();
    for sheet in sheets {
        match read(sheet, loader, diagnostics) {
            Ok(found) => sprites.extend(found),
            Err(error) => {
                diagnostics.push(error);
                names.sprites_incomplete = true;
            }
        }
    }
    let needed: usize = sprites.iter().map(|sprite| sprite.cells.len()).sum();
    let mut used = 0;
    for (index, sprite) in sprites.iter().enumerate() {
        if used <= Model::UDG_COUNT && used + sprite.cells.len() > Model::UDG_COUNT {
            let message =
                format!("the sprites need {needed} UDGs, and the machine has {}", Model::UDG_COUNT);
            let hint = format!(
                "each 8 by 8 cell takes one; `{}` is the first sprite that does not fit",
                sprite.name
            );
            diagnostics.push(Diagnostic::error(message).at(sprite.span).hint(hint));
        }
        let udg = |cell: usize| (used + cell).min(Model::UDG_COUNT - 1) as u8;
        let codes: Vec<u8> = (0..sprite.cells.len()).map(|cell| FIRST_UDG + udg(cell)).collect();
        let rows = codes.chunks(sprite.columns).map(<[u8]>::to_vec).collect();
        if names.sprites.insert(sprite.name.clone(), rows).is_some() {
            let first = sprites[..index]
                .iter()
                .find(|other| other.name == sprite.name)
                .and_then(|other| other.span);
            let error = Diagnostic::error(format!("there is already a sprite `{}`", sprite.name));
            diagnostics.push(error.at(sprite.span).related(first, "first named here"));
        }
        names
            .symbols
            .insert(sprite.name.clone(), i64::from(Model::UDG_START) + i64::from(udg(0)) * 8);
        used += sprite.cells.len();
    }
    sprites
        .iter()
        .flat_map(|sprite| &sprite.cells)
        .take(Model::UDG_COUNT)
        .flatten()
        .copied()
        .collect()
}

/// A picture is one sprite, named after its file.
fn read(
    sheet: &Named,
    loader: &mut Loader,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Sprite>, Diagnostic> {
    if sheet.is_png() {
        let read = read_png(&loader.bytes(&sheet.path, sheet.span)?);
        let (columns, cells) = read.map_err(|cause| sheet.cannot_use(&cause))?;
        return Ok(vec![Sprite { name: sheet.stem(), span: sheet.span, columns, cells }]);
    }
    let file = loader.text(&sheet.path, sheet.span)?;
    Ok(read_text(&loader.sources.file(file).text, file, diagnostics))
}
