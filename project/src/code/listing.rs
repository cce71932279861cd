//! The listing and the symbol files of a build.

use std::path::Path;

use tsdev_assembler::{Assembly, Device, Options, assemble_span, sld, symbol_file};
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
        let assemblies = self.reassembled(files, sources, true).0;
        let lowered =
            self.programs().filter_map(|it| it.lowered_listing(sources, self.model.dialect));
        let compiled = self.compiled.iter().map(|it| it.listing(&self.analyses()[0]));
        lowered
            .chain(compiled)
            .chain(assemblies.into_iter().filter_map(|assembly| assembly.listing))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Each source with its listing, or else with its records, and the files that their spans are in.
    fn reassembled(
        &self,
        files: &dyn Files,
        sources: &Sources,
        listing: bool,
    ) -> (Vec<Assembly>, Sources) {
        let mut loader = Loader::new(files);
        loader.sources = sources.clone();
        let assemble = |ListingInputs { text, options }: &ListingInputs| {
            assemble_span(
                &mut loader,
                *text,
                &Options { listing, records: !listing, ..options.clone() },
            )
        };
        (self.recipes.iter().map(assemble).collect(), loader.sources)
    }

    /// Its assembler's lines and symbols for other debuggers, if it has any. Paths are from `root`.
    pub fn sld(&self, files: &dyn Files, sources: &Sources, root: &Path) -> Option<String> {
        let first = self.recipes.first()?.text;
        let (assemblies, sources) = self.reassembled(files, sources, false);
        let writer = sld::Writer { sources: &sources, root, device: Device::of(self.model) };
        let keywords = assemblies.iter().flat_map(|it| it.records.comment_keywords.clone());
        let lines =
            assemblies.iter().map(|it| writer.lines(&it.placements, &it.symbols, &it.records));
        Some(writer.header(&keywords.collect::<Vec<_>>(), first) + &lines.collect::<String>())
    }

    /// An `equ` for each symbol whose name an assembler can read.
    pub fn symbol_file(&self) -> String {
        let is_legal = |name: &str| {
            !name.contains(['-', ' ']) && !name.starts_with(|first: char| first.is_ascii_digit())
        };
        symbol_file(self.map.values().into_iter().filter(|(name, _)| is_legal(name)))
    }
}
