//! The CPU's registers and flags, by the names that expressions give them.

use tsdev_emulator::z80::{Z80, high, low, pair};

/// Sixteen bits of the CPU's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pair {
    Af,
    Bc,
    De,
    Hl,
    Ix,
    Iy,
    Sp,
    Pc,
    OtherAf,
    OtherBc,
    OtherDe,
    OtherHl,
    Ir,
    /// The mode above the two flip-flops.
    Interrupts,
}

/// Some bits of one of the CPU's pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: &'static str,
    pair: Pair,
    mask: u16,
}

const fn bits(name: &'static str, pair: Pair, mask: u16) -> Register {
    Register { name, pair, mask }
}

impl Register {
    /// In the order in which a debugger shows them.
    #[rustfmt::skip]
    pub const ALL: [Register; 35] = {
        use Pair::*;
        const HIGH: u16 = 0xFF00;
        const LOW: u16 = 0x00FF;
        const BOTH: u16 = 0xFFFF;
        [
            bits("reg.a", Af, HIGH), bits("reg.f", Af, LOW), bits("reg.af", Af, BOTH),
            bits("reg.b", Bc, HIGH), bits("reg.c", Bc, LOW), bits("reg.bc", Bc, BOTH),
            bits("reg.d", De, HIGH), bits("reg.e", De, LOW), bits("reg.de", De, BOTH),
            bits("reg.h", Hl, HIGH), bits("reg.l", Hl, LOW), bits("reg.hl", Hl, BOTH),
            bits("reg.ix", Ix, BOTH), bits("reg.iy", Iy, BOTH),
            bits("reg.sp", Sp, BOTH), bits("reg.pc", Pc, BOTH),
            bits("reg.af'", OtherAf, BOTH), bits("reg.bc'", OtherBc, BOTH),
            bits("reg.de'", OtherDe, BOTH), bits("reg.hl'", OtherHl, BOTH),
            bits("reg.i", Ir, HIGH), bits("reg.r", Ir, LOW),
            bits("reg.im", Interrupts, 0x0C), bits("reg.iff1", Interrupts, 1), bits("reg.iff2", Interrupts, 2),
            bits("reg.ixh", Ix, HIGH), bits("reg.ixl", Ix, LOW), bits("reg.iyh", Iy, HIGH), bits("reg.iyl", Iy, LOW),
            bits("flag.s", Af, 0x80), bits("flag.z", Af, 0x40), bits("flag.h", Af, 0x10),
            bits("flag.p", Af, 0x04), bits("flag.n", Af, 0x02), bits("flag.c", Af, 0x01),
        ]
    };

    pub fn named(name: &str) -> Option<Register> {
        Register::ALL.into_iter().find(|known| known.name == name)
    }

    /// As a programmer writes it, such as `HL'`.
    pub fn title(self) -> String {
        self.name.split_once('.').map_or(self.name, |(_, own)| own).to_uppercase()
    }

    pub fn is_flag(self) -> bool {
        self.name.starts_with("flag.")
    }

    /// Whether a caller can choose what a routine finds in it.
    pub fn is_argument(self) -> bool {
        self.pair <= Pair::Iy
    }

    pub fn largest(self) -> u16 {
        if self.name == "reg.im" { 2 } else { self.mask >> self.mask.trailing_zeros() }
    }

    fn whole(self, cpu: &Z80) -> u16 {
        match self.pair {
            Pair::Af => cpu.af(),
            Pair::Bc => cpu.bc,
            Pair::De => cpu.de,
            Pair::Hl => cpu.hl,
            Pair::Ix => cpu.ix,
            Pair::Iy => cpu.iy,
            Pair::Sp => cpu.sp,
            Pair::Pc => cpu.pc,
            Pair::OtherAf => cpu.af_alt,
            Pair::OtherBc => cpu.bc_alt,
            Pair::OtherDe => cpu.de_alt,
            Pair::OtherHl => cpu.hl_alt,
            Pair::Ir => pair(cpu.i, cpu.r),
            Pair::Interrupts => {
                u16::from(cpu.interrupt_mode) << 2 | u16::from(cpu.iff2) << 1 | u16::from(cpu.iff1)
            }
        }
    }

    pub fn value(self, cpu: &Z80) -> u16 {
        (self.whole(cpu) & self.mask) >> self.mask.trailing_zeros()
    }

    /// Takes as many of the low bits of `value` as it has room for.
    pub fn set(self, cpu: &mut Z80, value: u16) {
        let whole = self.whole(cpu) & !self.mask | value << self.mask.trailing_zeros() & self.mask;
        match self.pair {
            Pair::Af => cpu.set_af(whole),
            Pair::Bc => cpu.bc = whole,
            Pair::De => cpu.de = whole,
            Pair::Hl => cpu.hl = whole,
            Pair::Ix => cpu.ix = whole,
            Pair::Iy => cpu.iy = whole,
            Pair::Sp => cpu.sp = whole,
            Pair::Pc => cpu.pc = whole,
            Pair::OtherAf => cpu.af_alt = whole,
            Pair::OtherBc => cpu.bc_alt = whole,
            Pair::OtherDe => cpu.de_alt = whole,
            Pair::OtherHl => cpu.hl_alt = whole,
            Pair::Ir => {
                cpu.i = high(whole);
                cpu.r = low(whole);
            }
            Pair::Interrupts => {
                cpu.iff1 = whole & 1 != 0;
                cpu.iff2 = whole & 2 != 0;
                cpu.interrupt_mode = low(whole >> 2).min(2);
            }
        }
    }
}
