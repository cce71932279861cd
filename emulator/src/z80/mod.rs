//! The NMOS Z80.
//!
//! Every instruction is modelled, documented or not, with its machine cycles in order, the hidden
//! MEMPTR and Q registers, and flag bits 3 and 5. The judges are SingleStepTests, Fuse's bus
//! traces and zexall; see `tests/z80_vectors.rs`.
//!
//! The CPU keeps no clock. It asks the [`Bus`] for each cycle, and the bus decides how long that
//! takes, so contention and WAIT belong to the machine. Interrupt mode 0 understands only the
//! restart instructions, which is all that an idle bus can supply.

mod alu;
mod bits;
mod deed;
mod extended;
mod instructions;

pub use deed::{Deed, WriteKind};

/// The machine cycles of a Z80, with the T-states each takes when nothing makes it wait.
pub trait Bus {
    /// An opcode fetch (4), whose second half puts `refresh` on the address lines.
    fn fetch(&mut self, address: u16, refresh: u16) -> u8;
    /// A memory read (3).
    fn read(&mut self, address: u16) -> u8;
    /// The same, of a byte that is not part of the instruction. `pc` is just past some of that.
    #[inline(always)]
    fn read_data(&mut self, address: u16, _pc: u16) -> u8 {
        self.read(address)
    }
    /// A memory write (3).
    fn write(&mut self, address: u16, value: u8);
    /// The same, on the stack.
    #[inline(always)]
    fn write_stack(&mut self, address: u16, value: u8, _kind: WriteKind) {
        self.write(address, value);
    }
    /// Internal work, with `address` left on the bus.
    fn idle(&mut self, address: u16, t_states: u32);
    /// A port read (4).
    fn input(&mut self, port: u16) -> u8;
    /// A port write (4).
    fn output(&mut self, port: u16, value: u8);
    /// An interrupt acknowledge (7), giving the byte on the data lines.
    fn acknowledge(&mut self) -> u8;
    /// An instruction is about to be fetched.
    #[inline(always)]
    fn begin(&mut self, _pc: u16) {}
    #[inline(always)]
    fn note(&mut self, _deed: Deed) {}
}

/// The bits of F.
pub mod flag {
    pub const CARRY: u8 = 0x01;
    pub const SUBTRACT: u8 = 0x02;
    /// Also overflow.
    pub const PARITY: u8 = 0x04;
    pub const HALF: u8 = 0x10;
    pub const ZERO: u8 = 0x40;
    pub const SIGN: u8 = 0x80;
    /// Bits 3 and 5, which copy some value that the instruction had to hand.
    pub const XY: u8 = 0x28;
}

/// The register that stands where an opcode says HL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Index {
    #[default]
    Hl,
    Ix,
    Iy,
}

// In the order written, so that the flags which a step clears or tests together are neighbours.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Z80 {
    pub a: u8,
    pub f: u8,
    pub bc: u16,
    pub de: u16,
    pub hl: u16,
    pub ix: u16,
    pub iy: u16,
    pub sp: u16,
    pub pc: u16,
    pub memptr: u16,
    pub af_alt: u16,
    pub bc_alt: u16,
    pub de_alt: u16,
    pub hl_alt: u16,
    pub i: u8,
    pub r: u8,
    pub iff1: bool,
    pub iff2: bool,
    pub interrupt_mode: u8,
    /// F if the last instruction set flags, else 0. SCF and CCF reveal it.
    pub q: u8,
    /// The last instruction was EI, so an interrupt must wait for one more.
    pub after_ei: bool,
    /// The last instruction was LD A,I or LD A,R; an interrupt now clears the parity flag.
    pub after_iff_read: bool,
    /// PC is already past the HALT.
    pub halted: bool,
    /// A prefix fetched by the last step, when it followed another prefix.
    prefix: Index,
}

/// The high byte of a register pair.
pub const fn high(pair: u16) -> u8 {
    (pair >> 8) as u8
}

/// The low byte of a register pair.
pub const fn low(pair: u16) -> u8 {
    pair as u8
}

pub const fn pair(high: u8, low: u8) -> u16 {
    (high as u16) << 8 | low as u16
}

impl Z80 {
    /// The state after power-on.
    pub fn new() -> Z80 {
        Z80 { a: 0xFF, f: 0xFF, sp: 0xFFFF, ..Z80::default() }
    }

    pub fn af(&self) -> u16 {
        pair(self.a, self.f)
    }

    pub fn set_af(&mut self, value: u16) {
        self.a = high(value);
        self.f = low(value);
    }

    /// Swaps BC, DE and HL with their alternates, as EXX does.
    pub fn exchange(&mut self) {
        std::mem::swap(&mut self.bc, &mut self.bc_alt);
        std::mem::swap(&mut self.de, &mut self.de_alt);
        std::mem::swap(&mut self.hl, &mut self.hl_alt);
    }

    /// Runs one instruction, or one fetch of a halted CPU.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut impl Bus) {
        self.step_from(bus, self.pc);
    }

    /// Steps once, and then until it halts, for as long as `goes_on`, which is given PC.
    #[inline(always)]
    pub fn run<B: Bus>(&mut self, bus: &mut B, goes_on: impl Fn(&B, u16) -> bool) {
        let mut pc = self.pc;
        while let Some(next) = self.step_from(bus, pc) {
            pc = next;
            if !goes_on(bus, pc) {
                break;
            }
        }
    }

    /// PC comes in and goes out as a value, so that the host finds each opcode without first
    /// waiting for it to come back from memory. There is none for a CPU that is halted.
    #[inline(always)]
    fn step_from(&mut self, bus: &mut impl Bus, pc: u16) -> Option<u16> {
        let last_q = std::mem::take(&mut self.q);
        self.after_ei = false;
        self.after_iff_read = false;
        if u16::from_ne_bytes([self.halted.into(), self.prefix as u8]) != 0 {
            std::hint::cold_path();
            self.carry_on(bus, last_q);
            return (!self.halted).then_some(self.pc);
        }
        self.pc = pc;
        bus.begin(pc);
        let opcode = self.fetch(bus);
        Some(self.execute(bus, opcode, Index::Hl, last_q))
    }

    /// Does what so many fetches of a halted CPU do to it, and leaves their time to the caller.
    pub fn stay_halted(&mut self, fetches: u32) {
        self.r = self.r & 0x80 | self.r.wrapping_add(fetches as u8) & 0x7F;
    }

    /// A step that starts no instruction.
    #[inline(always)]
    fn carry_on(&mut self, bus: &mut impl Bus, last_q: u8) {
        if self.halted {
            bus.fetch(self.pc, self.refresh());
        } else {
            let index = std::mem::take(&mut self.prefix);
            self.execute_indexed(bus, index, last_q);
        }
    }

    pub fn accepts_interrupt(&self) -> bool {
        self.iff1 && !self.after_ei && self.prefix == Index::Hl
    }

    pub fn accepts_nmi(&self) -> bool {
        self.prefix == Index::Hl
    }

    /// Responds to NMI. Call it only when [`Z80::accepts_nmi`] holds.
    pub fn non_maskable_interrupt(&mut self, bus: &mut impl Bus) {
        self.iff1 = false;
        self.halted = false;
        self.q = 0;
        bus.fetch(self.pc, self.refresh());
        bus.idle(self.ir(), 1);
        self.push(bus, self.pc, WriteKind::Interrupt);
        self.jump(0x66);
    }

    /// Responds to INT. Call it only when [`Z80::accepts_interrupt`] holds.
    pub fn interrupt(&mut self, bus: &mut impl Bus) {
        if self.after_iff_read {
            self.f &= !flag::PARITY;
        }
        self.iff1 = false;
        self.iff2 = false;
        self.halted = false;
        self.q = 0;
        self.refresh();
        let data = bus.acknowledge();
        self.push(bus, self.pc, WriteKind::Interrupt);
        let handler = match self.interrupt_mode {
            0 => u16::from(data & 0x38),
            1 => 0x38,
            _ => self.read_word(bus, pair(self.i, data)),
        };
        self.jump(handler);
    }

    #[inline(always)]
    fn ir(&self) -> u16 {
        pair(self.i, self.r)
    }

    /// Gives the refresh address and steps R, whose top bit never changes.
    #[inline(always)]
    fn refresh(&mut self) -> u16 {
        let address = self.ir();
        self.r = self.r & 0x80 | self.r.wrapping_add(1) & 0x7F;
        address
    }

    #[inline(always)]
    fn advance(&mut self) -> u16 {
        let address = self.pc;
        self.pc = address.wrapping_add(1);
        address
    }

    #[inline(always)]
    fn fetch(&mut self, bus: &mut impl Bus) -> u8 {
        bus.fetch(self.advance(), self.refresh())
    }

    #[inline(always)]
    fn next_byte(&mut self, bus: &mut impl Bus) -> u8 {
        bus.read(self.advance())
    }

    #[inline(always)]
    fn next_word(&mut self, bus: &mut impl Bus) -> u16 {
        let low = self.next_byte(bus);
        pair(self.next_byte(bus), low)
    }

    #[inline(always)]
    fn read_word(&self, bus: &mut impl Bus, address: u16) -> u16 {
        let low = bus.read_data(address, self.pc);
        pair(bus.read_data(address.wrapping_add(1), self.pc), low)
    }

    #[inline(always)]
    fn push(&mut self, bus: &mut impl Bus, value: u16, kind: WriteKind) {
        bus.write_stack(self.sp.wrapping_sub(1), high(value), kind);
        self.sp = self.sp.wrapping_sub(2);
        bus.write_stack(self.sp, low(value), kind);
    }

    #[inline(always)]
    fn pop(&mut self, bus: &mut impl Bus) -> u16 {
        let (slot, word) = self.take_top(bus);
        bus.note(Deed::Pop { slot, word });
        word
    }

    /// Gives where the word was, too.
    #[inline(always)]
    fn take_top(&mut self, bus: &mut impl Bus) -> (u16, u16) {
        let slot = self.sp;
        self.sp = slot.wrapping_add(2);
        (slot, self.read_word(bus, slot))
    }

    #[inline(always)]
    fn jump(&mut self, address: u16) {
        self.pc = address;
        self.memptr = address;
    }

    #[inline(always)]
    fn index_mut(&mut self, index: Index) -> &mut u16 {
        match index {
            Index::Hl => &mut self.hl,
            Index::Ix => &mut self.ix,
            Index::Iy => &mut self.iy,
        }
    }

    /// BC, DE, HL or SP, by its number in an opcode.
    #[inline(always)]
    fn pair_mut(&mut self, number: u8, index: Index) -> &mut u16 {
        match number {
            0 => &mut self.bc,
            1 => &mut self.de,
            2 => self.index_mut(index),
            _ => &mut self.sp,
        }
    }

    /// B, C, D, E, H, L or A, by its number in an opcode. Callers deal with 6, which is (HL).
    #[inline(always)]
    fn register(&mut self, number: u8, index: Index) -> u8 {
        match number {
            0 | 2 | 4 => high(*self.pair_mut(number / 2, index)),
            1 | 3 | 5 => low(*self.pair_mut(number / 2, index)),
            _ => self.a,
        }
    }

    #[inline(always)]
    fn set_register(&mut self, number: u8, index: Index, value: u8) {
        if number > 5 {
            self.a = value;
            return;
        }
        // A real byte store. Rust 1.95 miscompiles the masking form of LD L,(HL), clearing H.
        let halves: &mut [u8; 2] = bytemuck::cast_mut(self.pair_mut(number / 2, index));
        halves[usize::from((number & 1 == 0) == cfg!(target_endian = "little"))] = value;
    }
}

/// Splits an opcode into its top two bits and its two three-bit fields.
#[inline(always)]
const fn fields(opcode: u8) -> (u8, u8, u8) {
    (opcode >> 6, opcode >> 3 & 7, opcode & 7)
}

/// The register number that means (HL).
const MEMORY: u8 = 6;
