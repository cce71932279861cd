//! What the linker does for code in pages, besides placing it.

use tsdev_assembler::{Named, SymbolKind};
use tsdev_model::{Diagnostic, Location, Page, Warning};
use tsdev_tape::Chunk;

use crate::code::Code;
use crate::map::{Base, Field, Part};
use crate::{Build, Map};

/// A machine-code cartridge that starts just after its header runs where it is. Its sources were
/// built for no page, since a tape of it loads them into RAM, so they are told now.
pub(super) fn move_to_cartridge(code: &mut [Code], build: &Build, is_cartridge: bool) {
    if !build.runs_in_cartridge(is_cartridge) {
        return;
    }
    let moved = |page: &mut Page| *page = if *page == Page::HOME { Page::DOCK } else { *page };
    for Code { assembly, .. } in code.iter_mut().filter(|code| code.page() == Page::HOME) {
        let bytes = std::mem::take(&mut assembly.bytes);
        assembly
            .paged
            .push(tsdev_assembler::PageBytes { start: Page::DOCK.at(assembly.start), bytes });
        for at in &mut assembly.placements {
            moved(&mut at.page);
            // What is built to be copied runs in RAM.
            if at.runs_at == at.address {
                moved(&mut at.runs_with);
            }
        }
        let labels = assembly.symbols.iter_mut().filter(|it| it.kind == SymbolKind::Label);
        labels.for_each(|label| moved(&mut label.page));
        assembly.records.instances.iter_mut().for_each(|it| moved(&mut it.location.page));
        for field in &mut assembly.records.fields {
            moved(&mut field.location.page);
            if let Named::Here(here) = &mut field.origin.base {
                moved(&mut here.page);
            }
        }
    }
}

/// Whether the CPU cannot see one while it runs at the other.
fn are_rivals(one: Location, other: Location) -> bool {
    let chunk = |location: Location| usize::from(location.address) / Chunk::SIZE;
    match (one.page.ram_number(), other.page.ram_number()) {
        _ if one.page == other.page => false,
        (Some(_), Some(_)) => {
            [one, other].iter().all(|it| Page::WINDOW.contains(&it.address.into()))
        }
        // One bit chooses between DOCK and EXROM for every chunk.
        (None, None) => true,
        _ => chunk(one) == chunk(other),
    }
}

/// A warning for each call or jump to a label that the page it is made from hides.
pub(super) fn unmapped_calls(map: &Map) -> Vec<Diagnostic> {
    let warning = |field: &Field| {
        let Base::Symbol(id) = field.base else { return None };
        let (label, at) = (map.symbol(id), map.placement_at(field.location)?);
        let (from, to) = (at.runs_in(), label.page.at(field.target));
        let is_branch = at.target.is_some() || field.part == Part::Relative;
        // Sources may have the same code at the same address in several pages, to change between them.
        let is_shared = map.placement_at(from.with(to.address)).is_some_and(|own| {
            own.address == to.address && map.placement_at(to).is_some_and(|it| it.span == own.span)
        });
        if !is_branch || !label.is_address || !are_rivals(from, to) || is_shared {
            return None;
        }
        let name = |location: Location| match location.page {
            Page::HOME if from.page.max(to.page) >= Page::EXROM => {
                "the machine's own memory".to_owned()
            }
            page => page.to_string(),
        };
        let message = format!(
            "`{}` is in {}, which cannot be paged in while this runs in {}",
            label.name,
            name(to),
            name(from)
        );
        let warning = Diagnostic::warning(Warning::UnmappedPage, message).at(at.span);
        let hint = "go by way of a routine that is in neither, and that changes the page";
        Some(warning.related(label.span, "defined here").hint(hint))
    };
    let has_pages = map.placements.last().is_some_and(|last| last.page != Page::HOME);
    map.fields.iter().filter(|_| has_pages).filter_map(warning).collect()
}
