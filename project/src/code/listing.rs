//! The listing and the symbol file of a build.

use tsdev_assembler::{Options, assemble_span, symbol_file};
use tsdev_model::{Files, Loader, Sources, Span};

use super::Code;
use crate::Build;

/// How to assemble a source again. A listing is slow and seldom wanted, so no build makes one.
#[derive(Debug)]
pub struct ListingInputs {
    text: Span,
    options: Options,
}

impl Code {
    pub fn take_recipe(&mut self) -> Option<ListingInputs> {
        Some(ListingInputs { text: self.text()?, options: self.options.take()? })
    }
}

impl Build {
    /// Each structured program as it is stored, and then every line of compiled BASIC and of assembler, with its address,
    /// bytes and T-states. `files` and `sources` are those of this build.
    pub fn listing(&self, files: &dyn Files, sources: &Sources) -> String {
        let mut loader = Loader::new(files);
        loader.sources = sources.clone();
        let list = |ListingInputs { text, options }: &ListingInputs| {
            assemble_span(
                &mut loader,
                *text,
                &Options { listing: true, records: false, ..options.clone() },
            )
            .listing
        };
        let lowered =
            self.programs().filter_map(|it| it.lowered_listing(sources, self.model.dialect));
        let compiled = self.compiled.iter().map(|it| it.listing(&self.analyses()[0]));
        lowered
            .chain(compiled)
            .chain(self.recipes.iter().filter_map(list))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// An `equ` for each symbol whose name an assembler can read.
    pub fn symbol_file(&self) -> String {
        let is_legal = |name: &str| {
            !name.contains(['-', ' ']) && !name.starts_with(|first: char| first.is_ascii_digit())
        };
        symbol_file(self.map.values().into_iter().filter(|(name, _)| is_legal(name)))
    }
}
