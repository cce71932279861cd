//! What a program has done that has another result on a real machine, because the built-in firmware
//! cannot have the original's bytes.

use std::mem::discriminant;

use tsdev_basic::variables::Position;
use tsdev_model::Page;
use tsdev_model::sysvar::SUBPPC;

use crate::interpreter::Basic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// It has read the noise at this address.
    RomByte(u16),
    /// The ZX81's picture has been drawn from the noise, as in pseudo hi-res.
    RomPixels,
    /// POINT has looked at this character of the font.
    LetterPixel(char),
}

impl Caveat {
    pub fn is_like(self, other: Caveat) -> bool {
        discriminant(&self) == discriminant(&other)
    }
}

impl Basic<'_> {
    /// Keeps the first of each kind, with the statement that is running.
    pub fn note(&mut self, caveat: Caveat) {
        if self.state.caveats.iter().any(|(known, _)| known.is_like(caveat)) {
            return;
        }
        let line = self.word(self.sys.ppc);
        let statement = if self.dialect.has_colons { self.byte(SUBPPC) } else { 1 };
        self.state.caveats.push((caveat, (line < 0x8000).then_some(Position { line, statement })));
    }

    /// For an address that the program has chosen, and that is read on its behalf.
    pub fn note_read(&mut self, address: u16) {
        let offset = usize::from(address) % self.model.rom_size.min(0x4000);
        if self.machine.system_rom(address) == Some(Page::HOME) && self.rom.is_stand_in[offset] {
            self.note(Caveat::RomByte(address));
        }
    }
}
