//! Where one ROM's BASIC departs from another's.

use crate::{charset, zx81};

/// Machines of a family share a character set, a keyboard and a layout of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The ZX Spectrum and the TS2068.
    Spectrum,
    /// The ZX81, the TS1000 and the TS1500.
    Zx81,
}

/// The traits of a BASIC. Faults count: programs can see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub family: Family,
    /// DELETE, ON ERR, STICK, SOUND, FREE and RESET, and Timex's syntax for disk commands.
    pub timex_keywords: bool,
    /// Division works out a last bit for rounding.
    pub rounds_division: bool,
    /// Printing a number below one leaves a zero on the calculator stack.
    pub fraction_leaves_zero: bool,
    /// SCREEN$ stacks its result twice.
    pub screen_stacks_twice: bool,
    pub clear_restores_data: bool,
    /// CHR$ 9 moves right, and CHR$ 8 can reach the top row.
    pub cursor_codes_mended: bool,
    /// PAUSE ignores a key pressed before it began.
    pub pause_forgets_key: bool,
    pub american_spelling: bool,
    /// LPRINT gets only the first zero after the point right.
    pub printer_garbles_zeros: bool,
}

impl Dialect {
    #[inline]
    pub fn is_zx81(self) -> bool {
        self.family == Family::Zx81
    }

    /// What one of the machine's codes means, as a common code. Those are the Spectrum's, with
    /// four more keywords, so the grammar and the interpreter are written once for every family.
    #[inline]
    pub fn common(self, code: u8) -> u8 {
        if self.is_zx81() { zx81::charset::COMMON[usize::from(code)] } else { code }
    }

    /// The machine's own code for a common one. Its letters may have only one case.
    #[inline]
    pub fn own(self, common: u8) -> u8 {
        match self.family {
            Family::Spectrum => common,
            Family::Zx81 => zx81::charset::OWN[usize::from(common.to_ascii_uppercase())],
        }
    }

    pub fn own_codes(self, common: &[u8]) -> Vec<u8> {
        common.iter().map(|code| self.own(*code)).collect()
    }

    /// The machine's code that shows `character`, if it has one.
    #[inline]
    pub fn encode(self, character: char) -> Option<u8> {
        match self.family {
            Family::Spectrum => charset::encode(character),
            Family::Zx81 => zx81::charset::encode(character),
        }
    }
}
