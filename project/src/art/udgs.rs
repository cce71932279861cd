//! Gives sprites their UDGs, in the machine's own 21 or in further banks.
//!
//! Each bank is one page below the last. The variable UDG then keeps its low byte, and one POKE
//! picks a bank.

use tsdev_graphics::{Allocation, Drawing, Sharing, Store, Target, allocate};
use tsdev_model::{Diagnostic, charset};

use super::ArtBuilder;
use crate::Region;
use crate::code::PAGE;
use crate::manifest::{CharacterSheet, CharacterStore};
use crate::map::RegionKind;

const CHARSET_KEY: &str = "`charset = \"tiles\"`";

impl ArtBuilder<'_, '_> {
    pub(super) fn udgs(&mut self, sheets: &[CharacterSheet]) {
        let plain: Vec<_> =
            sheets.iter().filter(|sheet| sheet.store == CharacterStore::Udgs).collect();
        let banked: Vec<_> =
            sheets.iter().filter(|it| matches!(it.store, CharacterStore::Banks(_))).collect();
        let has_banks = !banked.is_empty();
        let count = charset::udg_codes(self.memory.model.dialect).len();
        if !plain.is_empty() {
            self.fill_banks(&plain, Store::Udgs(count), has_banks);
        }
        for sheet in banked.chunks(1) {
            self.fill_banks(sheet, Store::Banks(count), has_banks);
        }
    }

    /// Puts `sheets` in the next bank, or banks.
    fn fill_banks(&mut self, sheets: &[&CharacterSheet], store: Store, has_banks: bool) {
        let drawings: Vec<Vec<Drawing>> =
            sheets.iter().map(|it| self.drawings(&it.sheet, Target::Cells)).collect();
        let stated = sheets.iter().map(|it| it.sharing).find(|it| *it != Sharing::WhenNeeded);
        let mut allocation = allocate(&drawings.concat(), &store, stated.unwrap_or_default());
        if let Some(error) = allocation.overflow.take() {
            self.diagnostics.push(error.hint(match store {
                Store::Udgs(_) => {
                    format!("add `banks = true` or {CHARSET_KEY} after its `sheet` in tsdev.toml")
                }
                _ => format!(
                    "for a character set, put {CHARSET_KEY} in place of `banks` in tsdev.toml"
                ),
            }));
        }

        let file = &sheets[0].sheet.file;
        let first = self.art.banks.blocks.len();
        let top = usize::from(self.memory.top());
        let address = |bank: usize| top.saturating_sub(bank * PAGE);
        let room = (top - usize::from(self.memory.program_start())) / PAGE;
        for (bank, bytes) in (first..).zip(allocation.bytes().chunks(Allocation::BANK_SIZE)) {
            if bank >= room {
                let message = format!("memory has no room for more than {room} banks of UDGs");
                self.diagnostics.push(Diagnostic::error(message).at(file.span));
                break;
            }
            let name = if has_banks { format!("UDG bank {bank}") } else { "UDGs".to_owned() };
            let start = address(bank) as u16;
            let size = bytes.len();
            let region = Region { kind: RegionKind::Graphics, name, start, size, span: file.span };
            self.art.banks.add(region, file.stem(), bytes);
        }
        let fullest = allocation.banks.iter().map(Vec::len).max();
        self.art.udg_count = self.art.udg_count.max(fullest);

        for placed in &mut allocation.placed {
            placed.bank += first;
            self.name_characters(placed);
            let at = address(placed.bank) + placed.offset % Allocation::BANK_SIZE;
            self.art.names.symbols.insert(placed.name.clone(), at as i64);
            if has_banks {
                self.measure(&placed.name, "bank", address(placed.bank) / PAGE);
            }
        }
        let mut rest = &allocation.placed[..];
        for (sheet, drawings) in sheets.iter().zip(&drawings) {
            let placed = rest.split_off(..drawings.len()).unwrap_or_default();
            self.exhibit(&sheet.sheet.file, "UDGs", drawings, placed);
        }
    }
}
