//! A cartridge that the manifest lays out itself, bank by bank.

use tsdev_model::{Diagnostic, Page};
use tsdev_tape::{Bank, Cartridge, Chunk};

use super::contents::{PROGRAM_SIZE, TapeBuilder};
use crate::Build;
use crate::manifest::tape::{BankSource, lettered_chunk};
use crate::memory::ADDRESS_SPACE;

/// In a bank, the label where the BASIC goes.
pub const PROGRAM: &str = "program";

impl TapeBuilder<'_, '_> {
    /// The cartridge that the manifest lays out, with the BASIC at the label `program`.
    pub fn banks(&mut self, sources: &[BankSource], build: &Build) -> Option<Cartridge> {
        let lines = build.program.bytes();
        let mut banks = Vec::new();
        for BankSource { id, chunks, source } in sources {
            let page = match *id {
                Bank::DOCK => Some(Page::DOCK),
                Bank::EXROM => Some(Page::EXROM),
                _ => None,
            };
            let assembly = self.assemble_for(source, 0, &[(PROGRAM_SIZE, lines.len())], page)?;
            let mut memory = vec![0xFF; ADDRESS_SPACE];
            for at in &assembly.placements {
                let range = usize::from(at.address)..usize::from(at.address) + at.length;
                if range.clone().any(|it| !b"RW".contains(&chunks[it / Chunk::SIZE])) {
                    let error = Diagnostic::error("this is outside the bank's chunks of ROM");
                    return self.report(Err(error.at(at.span).hint("add one to `chunks`")));
                }
                memory[range].copy_from_slice(assembly.bytes_at(at.range()));
            }
            if let Some(address) = assembly.value_of(PROGRAM) {
                let room = memory.iter_mut().skip(address as usize);
                for (byte, line) in room.zip(&lines) {
                    *byte = *line;
                }
            }
            let chunk = |index: usize| lettered_chunk(chunks[index], &memory.as_chunks().0[index]);
            banks.push(Bank { id: *id, chunks: std::array::from_fn(chunk) });
        }
        (!banks.is_empty()).then_some(Cartridge { banks })
    }
}
