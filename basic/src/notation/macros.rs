//! Putting the text of a `#define` in place of its name.

use tsdev_model::{Diagnostic, Span};

use super::scan::{Context, Scan};
use super::{NameUse, Reader, Word};

#[derive(Clone, Debug)]
pub(crate) struct Macro {
    pub name: String,
    /// With none, the name stands for nothing from here on.
    pub text: Option<String>,
    /// It is written `#NAME` where it is used.
    pub needs_hash: bool,
}

impl Scan<'_> {
    /// Reads a macro's name outside strings and REMs, and says if there was one.
    pub(super) fn expand_macro(&mut self) -> bool {
        let is_name_part = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let (macros, before) = (self.reader.macros, &self.text[..self.at]);
        if self.context != Context::Code || before.ends_with(is_name_part) {
            return false;
        }
        let after_hash = self.rest().strip_prefix('#');
        let name = after_hash.unwrap_or(self.rest()).split(|it| !is_name_part(it)).next();
        let Some(index) = macros.iter().rposition(|it| Some(&*it.name) == name) else {
            return false;
        };
        let Macro { name, text: Some(text), needs_hash } = &macros[index] else { return false };
        if *needs_hash != after_hash.is_some() {
            return false;
        }
        let length = name.len() + if *needs_hash { 1 } else { 0 };
        let place = Span::new(self.file, self.at..self.at + length);
        // It sees only those before it, so none can lead back to itself.
        let reader = Reader { macros: &macros[..index], ..*self.reader };
        let typed = reader.read(text, Span::new(self.file, 0..text.len()));
        let first = self.typed.bytes.len();
        self.put(length, &typed.bytes);
        self.typed.errors.extend(typed.errors.into_iter().map(|it: Diagnostic| it.at(place)));
        for used in typed.names {
            let text = first + used.text.start..first + used.text.end;
            self.typed.names.push(NameUse { span: place, text, ..used });
        }
        let overrides = typed.overrides.into_iter().map(|(at, number)| (first + at, number));
        self.typed.overrides.extend(overrides);
        let words = typed.words.into_iter().map(|word| Word { at: first + word.at, ..word });
        self.typed.words.extend(words);
        true
    }
}
