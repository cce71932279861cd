//! Showing a changed sprite or letter at once, where the screen has its old shape.

use std::collections::HashMap;

use tsdev_emulator::Machine;
use tsdev_model::display::{COLUMNS, ROWS, cell_address};
use tsdev_model::{Model, sysvar};

type Shape = [u8; 8];

/// The shapes that PRINT would draw now. A ZX81 keeps characters on its screen, not shapes.
pub fn in_use(machine: &Machine) -> Vec<Shape> {
    let font = machine.peek_word(sysvar::CHARS).wrapping_add(256);
    let tables = [(machine.peek_word(sysvar::UDG), Model::UDG_COUNT as u16), (font, 96)];
    let tables = tables.into_iter().filter(|_| !machine.model().dialect.is_zx81());
    tables
        .flat_map(|(address, count)| machine.peek_bytes(address, count * 8).as_chunks().0.to_vec())
        .collect()
}

/// A shape that some character still has is left alone, and so is a blank or a solid cell: there is
/// no telling which character drew those.
pub fn repaint(machine: &mut Machine, old: &[Shape]) {
    let new = in_use(machine);
    let is_gone = |shape: &Shape| !new.contains(shape) && ![[0; 8], [0xFF; 8]].contains(shape);
    let invert = |shape: Shape| shape.map(|row| !row);
    let changed = old.iter().copied().zip(new.iter().copied()).filter(|(old, _)| is_gone(old));
    let inverses = changed
        .clone()
        .map(|(old, new)| (invert(old), invert(new)))
        .filter(|(old, _)| is_gone(old));
    let replacements: HashMap<Shape, Shape> = inverses.chain(changed).collect();
    if replacements.is_empty() {
        return;
    }
    for top in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| cell_address(row, column))) {
        let rows: [u16; 8] = std::array::from_fn(|y| top + y as u16 * 256);
        if let Some(shape) = replacements.get(&rows.map(|address| machine.peek(address))) {
            rows.into_iter().zip(shape).for_each(|(address, row)| machine.poke(address, *row));
        }
    }
}

/// Changes a loading screen, if most of the old one is still showing.
pub fn renew_picture(
    machine: &mut Machine,
    old: &[tsdev_project::Block],
    new: &[tsdev_project::Block],
) {
    for (old, new) in
        old.iter().zip(new).filter(|(old, new)| old.address == new.address && old != new)
    {
        let shown = machine.peek_bytes(old.address, old.bytes.len() as u16);
        let intact: Vec<bool> =
            shown.iter().zip(&old.bytes).map(|(shown, old)| shown == old).collect();
        if intact.iter().filter(|is_intact| **is_intact).count() * 10 >= intact.len() * 9 {
            let bytes =
                (new.address..).zip(&new.bytes).zip(intact).filter(|(_, is_intact)| *is_intact);
            bytes.for_each(|((address, byte), _)| machine.poke(address, *byte));
        }
    }
}
