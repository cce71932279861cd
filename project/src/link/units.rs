//! Putting machine code, data and sprites on the map.

use std::collections::BTreeMap;
use std::path::Path;

use tsdev_model::Page;

use super::Linker;
use crate::code::Code;
use crate::map::{Content, Placement, Scope, Symbol, SymbolKind, UnitKind};

impl Linker<'_, '_> {
    /// `of_art` are the values of the sheets' names that did not have to wait for the linker.
    pub(super) fn add_units(&mut self, code: &mut [Code], of_art: &BTreeMap<String, i64>) {
        let mut named = std::mem::take(&mut self.art.named);
        let characters = |name: &str| self.names.sprites.get(name).cloned().unwrap_or_default();
        for code in code {
            let kind = if code.text().is_some() { UnitKind::Assembler } else { UnitKind::Data };
            let unit = (kind, Scope::Project, code.source.file.path.as_path());
            let unit = self.map.add_assembly(unit, &mut code.assembly, true);
            if kind == UnitKind::Data {
                for symbol in self.map.symbols_mut(unit).iter_mut() {
                    if let Some((kind, span)) = named.remove(&symbol.name) {
                        symbol.kind = kind;
                        symbol.span = span.or(symbol.span);
                        symbol.characters = characters(&symbol.name);
                    }
                }
            }
        }

        // What is left are UDGs, pictures that take no memory, and measures.
        let sprites = named.iter().map(|(name, (kind, span))| Symbol {
            characters: characters(name),
            ..Symbol::new(name, *kind, *span, of_art.get(name).copied())
        });
        let measures =
            of_art.iter().filter(|(name, _)| !named.contains_key(*name)).map(|(name, value)| {
                Symbol::new(
                    name,
                    SymbolKind::Measure,
                    self.art.measured.get(name).copied().flatten(),
                    Some(*value),
                )
            });
        let unit = self.map.add_unit(
            UnitKind::Data,
            Scope::Project,
            Path::new(""),
            sprites.chain(measures),
        );
        let banks = &self.art.banks.regions;
        unit.runs = banks.iter().map(|bank| bank.start.into()..bank.end()).collect();
        for bank in banks {
            let address = bank.start;
            let length = bank.size;
            let placement = |span| Placement {
                page: Page::HOME,
                address,
                runs_at: address,
                length,
                span,
                call: None,
                target: None,
                runs_with: Page::HOME,
                content: Content::File,
            };
            if let Some(span) = bank.span {
                self.map.map.placements.push(placement(span));
            }
        }
    }
}
