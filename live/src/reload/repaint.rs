//! Showing a changed sprite, letter or picture at once, where the screen has its old self.

use std::collections::HashMap;

use tsdev_emulator::Machine;
use tsdev_model::charset::FIRST_UDG;
use tsdev_model::display::{COLUMNS, ROWS, cell_address};
use tsdev_model::font::Shape;
use tsdev_project::Block;
use tsdev_project::map::SymbolId;

use super::code::CodeMatch;
use crate::Session;
use crate::shapes::{Font, cell, inverse, rows_of_cell};

pub fn renew_screen(old: &Session, new: &mut Session, code: &CodeMatch) {
    // A ZX81 keeps characters on its screen, and not shapes.
    if !old.machine.model().board.has_pixels() {
        return;
    }
    let shapes =
        |machine: &Machine| [Font::udgs(machine).shapes, Font::in_use(machine).shapes].concat();
    let (was, is) = (shapes(&old.machine), shapes(&new.machine));
    let mut renewed = is.clone();
    let (old_map, new_map) = (&code.old.build.map, &code.new.build.map);
    // A sprite may have been given other UDGs.
    for (id, sprite) in
        (0..).map(SymbolId).zip(&old_map.symbols).filter(|(_, it)| !it.characters.is_empty())
    {
        let rows = code
            .symbol(id)
            .into_iter()
            .flat_map(|id| sprite.characters.iter().zip(&new_map.symbol(id).characters));
        for (from, to) in rows.flat_map(|(from, to)| from.iter().zip(to)) {
            let udg = |code: &u8| Some(usize::from(code.checked_sub(FIRST_UDG)?));
            if let Some((from, to)) =
                udg(from).zip(udg(to)).filter(|(from, to)| *from.max(to) < is.len())
            {
                renewed[from] = is[to];
            }
        }
    }
    renew_shapes(&mut new.machine, &was, &renewed, &is);
    if let Some((was, is)) = code.old.build.screen.as_ref().zip(code.new.build.screen.as_ref()) {
        renew_picture(&mut new.machine, &was.blocks, &is.blocks);
    }
}

/// A shape that some character still has is left alone, and so is a blank or a solid cell: there is
/// no telling which character drew those.
fn renew_shapes(machine: &mut Machine, old: &[Shape], renewed: &[Shape], in_use: &[Shape]) {
    let is_gone = |shape: &Shape| !in_use.contains(shape) && ![[0; 8], [0xFF; 8]].contains(shape);
    let changed = old.iter().copied().zip(renewed.iter().copied()).filter(|(old, _)| is_gone(old));
    let inverses = changed
        .clone()
        .map(|(old, new)| (inverse(old), inverse(new)))
        .filter(|(old, _)| is_gone(old));
    let replacements: HashMap<Shape, Shape> = inverses.chain(changed).collect();
    if replacements.is_empty() {
        return;
    }
    for top in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| cell_address(row, column))) {
        if let Some(shape) = replacements.get(&cell(machine, top)) {
            for (address, row) in rows_of_cell(top).into_iter().zip(shape) {
                machine.poke_at(machine.shown(address), *row);
            }
        }
    }
}

/// Changes a loading screen, if most of the old one is still showing.
fn renew_picture(machine: &mut Machine, old: &[Block], new: &[Block]) {
    for (old, new) in
        old.iter().zip(new).filter(|(old, new)| old.address == new.address && old != new)
    {
        let shown = machine.peek_bytes(old.address, old.bytes.len() as u16);
        let intact: Vec<bool> =
            shown.iter().zip(&old.bytes).map(|(shown, old)| shown == old).collect();
        if intact.iter().filter(|is_intact| **is_intact).count() * 10 >= intact.len() * 9 {
            let bytes = (new.address..=u16::MAX).zip(&new.bytes).zip(intact);
            for ((address, byte), _) in bytes.filter(|(_, is_intact)| *is_intact) {
                machine.poke(address, *byte);
            }
        }
    }
}
