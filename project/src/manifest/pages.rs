//! Whether the model has the pages that a manifest asks for.

use std::ops::Range;

use tsdev_model::{Diagnostic, Diagnostics, Model, Page, Span};

use super::tape::CartridgeOptions;
use super::{At, Manifest, Wanted};

/// The addresses at which code for `page` is built.
fn addresses(page: Page) -> Range<usize> {
    match (page.twin(), page.ram_number()) {
        (Some(start), _) => start.into()..usize::from(start) + Page::WINDOW.len(),
        (None, Some(_)) => Page::WINDOW,
        // The first chunk is the machine's own.
        (None, None) if page == Page::EXROM => 0x2000..Page::WINDOW.end,
        (None, None) => 0..Page::WINDOW.end,
    }
}

fn fault(model: &Model, at: Option<(At, Span)>, (page, span): (Page, Span)) -> Option<Diagnostic> {
    let (has_it, owner) = match page.ram_number() {
        Some(_) => (model.board.has_paged_ram(), "the 128K has: try `model = \"128\"`"),
        None => (model.board.is_timex(), "the TS2068 has: try `model = \"2068\"`"),
    };
    let room = addresses(page);
    match at {
        _ if !has_it => {
            let error = Diagnostic::error(format!("the {} has no {page}", model.title));
            Some(error.at(span).hint(format!("only {owner}")))
        }
        Some((At::Rem, at)) => {
            Some(Diagnostic::error("a REM is in no page").at(at).related(span, "given one here"))
        }
        Some((At::Address(address), at)) if !room.contains(&address.into()) => {
            let message = format!("{page} is at {} to {}", room.start, room.end - 1);
            Some(Diagnostic::error(message).at(at).related(span, "put in that page here"))
        }
        _ => None,
    }
}

impl Manifest {
    fn wanted_mut(&mut self) -> impl Iterator<Item = &mut Wanted> {
        let graphics = &mut self.graphics;
        (self.code.iter_mut().map(|it| &mut it.wanted))
            .chain(graphics.fonts.iter_mut().map(|it| &mut it.wanted))
            .chain(graphics.sprites.iter_mut().map(|it| &mut it.wanted))
            .chain(graphics.packed.iter_mut().map(|it| &mut it.wanted))
    }

    /// Forgets each `page` that cannot be had. One of the TS2068's makes the project a cartridge.
    pub(super) fn check_pages(&mut self, errors: &mut Diagnostics) {
        let (model, mut first) = (self.model(), None);
        for wanted in self.wanted_mut() {
            if let Some(error) = wanted.page.and_then(|page| fault(model, wanted.at, page)) {
                errors.push(error);
                wanted.page = None;
            }
            first = first.or(wanted.page);
        }
        self.has_pages = first.is_some();
        if let Some((_, span)) = first.filter(|_| model.board.is_timex()) {
            let implied = CartridgeOptions { span, reserve: 0, banks: Vec::new() };
            self.tape.cartridge.get_or_insert(implied);
        }
    }
}
