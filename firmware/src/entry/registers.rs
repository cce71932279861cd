//! Values for some of the registers, down to single flags.

use tsdev_emulator::z80::{Z80, flag, pair};

// The pairs, in the order of the leftovers' columns.
const AF: usize = 0;
const BC: usize = 1;
const DE: usize = 2;
const HL: usize = 3;
const IX: usize = 4;
const AF_ALT: usize = 6;
const HL_ALT: usize = 9;
pub const PAIRS: usize = 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    values: [u16; PAIRS],
    /// The bits that have a value.
    known: [u16; PAIRS],
}

impl Registers {
    /// Those that the interpreter itself may use while it does a routine's work.
    pub fn working(cpu: &Z80) -> Registers {
        let main = Registers::default().a(cpu.a).f(cpu.f).bc(cpu.bc).de(cpu.de).hl(cpu.hl);
        main.with(HL_ALT, 0xFFFF, cpu.hl_alt)
    }

    /// Gives the bits of `mask` in one pair the values that they have in `value`.
    pub fn with(mut self, index: usize, mask: u16, value: u16) -> Registers {
        self.values[index] = self.values[index] & !mask | value & mask;
        self.known[index] |= mask;
        self
    }

    /// `later` prevails.
    pub fn then(self, later: Registers) -> Registers {
        (0..PAIRS).fold(self, |all, index| all.with(index, later.known[index], later.values[index]))
    }

    /// The names of the main registers that have no value here.
    pub fn without_values(self) -> impl Iterator<Item = &'static str> {
        let main = [("A", AF, 0xFF00), ("BC", BC, !0), ("DE", DE, !0), ("HL", HL, !0)];
        main.into_iter().filter(move |(_, pair, mask)| self.known[*pair] & mask == 0).map(|it| it.0)
    }

    pub fn only_ix(self) -> Registers {
        Registers::default().with(IX, self.known[IX], self.values[IX])
    }

    /// Without IX and AF', which the ZX81's display keeps for itself.
    pub fn sparing_display(mut self) -> Registers {
        for index in [IX, AF_ALT] {
            self.values[index] = 0;
            self.known[index] = 0;
        }
        self
    }

    pub fn put_in(self, cpu: &mut Z80) {
        let mut af = cpu.af();
        let Z80 { bc, de, hl, ix, iy, af_alt, bc_alt, de_alt, hl_alt, .. } = cpu;
        let pairs = [&mut af, bc, de, hl, ix, iy, af_alt, bc_alt, de_alt, hl_alt];
        for (index, register) in pairs.into_iter().enumerate() {
            *register = *register & !self.known[index] | self.values[index];
        }
        cpu.set_af(af);
    }

    fn high(self, index: usize, value: u8) -> Registers {
        self.with(index, 0xFF00, pair(value, 0))
    }

    fn low(self, index: usize, value: u8) -> Registers {
        self.with(index, 0x00FF, value.into())
    }

    fn flag(self, mask: u8, is_set: bool) -> Registers {
        self.with(AF, mask.into(), if is_set { 0xFF } else { 0 })
    }

    pub fn a(self, value: u8) -> Registers {
        self.high(AF, value)
    }

    pub fn f(self, value: u8) -> Registers {
        self.low(AF, value)
    }

    pub fn carry(self, is_set: bool) -> Registers {
        self.flag(flag::CARRY, is_set)
    }

    pub fn zero(self, is_set: bool) -> Registers {
        self.flag(flag::ZERO, is_set)
    }

    pub fn b(self, value: u8) -> Registers {
        self.high(BC, value)
    }

    pub fn c(self, value: u8) -> Registers {
        self.low(BC, value)
    }

    pub fn d(self, value: u8) -> Registers {
        self.high(DE, value)
    }

    pub fn e(self, value: u8) -> Registers {
        self.low(DE, value)
    }

    pub fn bc(self, value: u16) -> Registers {
        self.with(BC, 0xFFFF, value)
    }

    pub fn de(self, value: u16) -> Registers {
        self.with(DE, 0xFFFF, value)
    }

    pub fn hl(self, value: u16) -> Registers {
        self.with(HL, 0xFFFF, value)
    }

    pub fn ix(self, value: u16) -> Registers {
        self.with(IX, 0xFFFF, value)
    }
}
