//! Character sets: a font's own characters, and sprites in place of some of them.

use tsdev_graphics::{Drawing, Font, Store, Target, allocate, font, font_from_bytes, is_picture};
use tsdev_model::font::glyph;
use tsdev_model::{Diagnostic, Span, token};

use super::ArtBuilder;
use crate::code::{Data, PAGE};
use crate::manifest::{At, CharacterSheet, CharacterStore, FontSheet, Graphics, NamedFile, Wanted};
use crate::map::SymbolKind;

/// A set that is being filled.
struct Charset {
    name: String,
    font: Font,
    /// The codes that sprites have taken.
    taken: Vec<u8>,
    data: Data,
}

/// tsdev's own font.
pub fn built_in() -> Font {
    std::array::from_fn(|index| glyph(b' ' + index as u8))
}

impl ArtBuilder<'_, '_> {
    pub(super) fn fonts(&mut self, graphics: &Graphics) {
        let mut sets = Vec::new();
        for source in &graphics.fonts {
            let file = &source.sheet.file;
            let name = &source.sheet.name;
            let read = self.read_font(source);
            let font = self.report(read).unwrap_or_else(built_in);
            self.exhibit(file, "font", &[Drawing::from_bytes(name, 16, font.as_flattened())], &[]);
            sets.push(Charset { font, ..self.new_set(name, file, file.span, source.wanted) });
        }
        // Sheets that list their characters go first, so that the others take what is left.
        let mut sheets: Vec<&CharacterSheet> = graphics.characters.iter().collect();
        sheets.sort_by_key(|sheet| {
            !matches!(sheet.store, CharacterStore::Charset { codes: Some(_), .. })
        });
        for sheet in sheets {
            let CharacterStore::Charset { name, span, codes } = &sheet.store else { continue };
            let index = sets.iter().position(|set| set.name == *name).unwrap_or_else(|| {
                sets.push(self.new_set(name, &sheet.sheet.file, Some(*span), Wanted::default()));
                sets.len() - 1
            });
            let codes = match codes {
                Some((codes, span)) => self.listed_codes(codes, *span, &sets[index]),
                None => self.spare_codes(&sets[index]),
            };
            self.fill_set(&mut sets[index], sheet, codes);
        }
        let finish = |set: Charset| Data { bytes: set.font.as_flattened().to_vec(), ..set.data };
        self.art.data.extend(sets.into_iter().map(finish));
    }

    fn read_font(
        &mut self,
        FontSheet { sheet, codes, .. }: &FontSheet,
    ) -> Result<Font, Diagnostic> {
        let file = &sheet.file;
        let bytes = self.loader.bytes(&file.path, file.span)?;
        let has_font_size =
            bytes.len() == size_of::<Font>() && !file.has_extension(&["udg", "txt"]);
        if is_picture(&bytes) || !(has_font_size || file.has_extension(&["ch8", "bin"])) {
            let errors_before = self.diagnostics.error_count();
            let drawings = self.drawings(sheet, Target::Font);
            let is_sound = self.diagnostics.error_count() == errors_before;
            return font(&drawings, codes.as_deref(), &built_in())
                .or_else(|error| if is_sound { Err(error) } else { Ok(built_in()) });
        }
        let whole = font_from_bytes(&bytes).map_err(|cause| file.cannot_use(&cause))?;
        let mut font = built_in();
        for ((code, ours), theirs) in (b' '..).zip(&mut font).zip(whole) {
            if codes.as_ref().is_none_or(|codes| codes.contains(&code)) {
                *ours = theirs;
            }
        }
        Ok(font)
    }

    fn new_set(
        &mut self,
        name: &str,
        file: &NamedFile,
        span: Option<Span>,
        wanted: Wanted,
    ) -> Charset {
        self.claim(SymbolKind::Font, name, span);
        let is_on_page =
            |at| matches!(at, At::Address(address) if usize::from(address).is_multiple_of(PAGE));
        if let Some((_, span)) = wanted.at.filter(|(at, _)| *at != At::Top && !is_on_page(*at)) {
            let error = Diagnostic::error("a font goes at \"top\", or at a multiple of 256");
            self.diagnostics.push(error.at(span).hint("one POKE can then choose it"));
        }
        let mut data = Data::new(file, wanted);
        data.label(name);
        data.page_symbol = Some(format!("{name}_page"));
        Charset { name: name.to_owned(), font: built_in(), taken: Vec::new(), data }
    }

    /// The keyword that PRINT shows in place of this character, if it does.
    fn keyword(&self, code: u8) -> Option<&'static str> {
        token::spelling(code, self.memory.model.dialect).filter(|_| b"|~".contains(&code))
    }

    fn listed_codes(&mut self, codes: &[u8], span: Span, set: &Charset) -> Vec<u8> {
        let fault = |code: &u8| {
            let cause = match self.keyword(*code) {
                Some(keyword) => format!("the {} prints it as {keyword}", self.memory.model.title),
                None if *code == b'"' => "it would end a string".to_owned(),
                None if set.taken.contains(code) => "another sheet has it".to_owned(),
                None => return None,
            };
            Some(format!("a sprite cannot be the character `{}`: {cause}", char::from(*code)))
        };
        let fault = codes.iter().find_map(fault);
        if let Some(message) = fault {
            self.diagnostics.push(Diagnostic::error(message).at(span));
        }
        codes.to_vec()
    }

    /// Those that a game's text misses least come first.
    fn spare_codes(&self, set: &Charset) -> Vec<u8> {
        let is_spare =
            |code: &u8| *code != b'"' && self.keyword(*code).is_none() && !set.taken.contains(code);
        let mut codes: Vec<u8> = (b'!'..=127).filter(is_spare).collect();
        codes.sort_by_key(|code| (code.is_ascii_digit(), code.is_ascii_uppercase(), *code < b'a'));
        codes
    }

    fn fill_set(&mut self, set: &mut Charset, sheet: &CharacterSheet, codes: Vec<u8>) {
        let drawings = self.drawings(&sheet.sheet, Target::Cells);
        let mut allocation = allocate(&drawings, &Store::Characters(codes), sheet.sharing);
        let advice = "in tsdev.toml, list more `characters`, or give a sheet another `charset`";
        if let Some(error) = allocation.overflow.take() {
            self.diagnostics.push(error.hint(advice));
        }
        set.font = allocation.font(&set.font);
        set.taken.extend(&allocation.codes[..allocation.banks[0].len()]);
        for placed in &allocation.placed {
            self.name_characters(placed);
            set.data.labels.push((placed.name.clone(), placed.offset));
        }
        let role = format!("characters of {}", set.name);
        self.exhibit(&sheet.sheet.file, &role, &drawings, &allocation.placed);
    }
}
