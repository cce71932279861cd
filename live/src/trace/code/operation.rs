//! What each Z80 instruction does with its data. A run and an analysis of code both read this.

use tsdev_emulator::z80::{Z80, flag, high, low, pair};

/// An index into the register file. A pair is named by its low half, which its high half follows.
pub type Register = u8;

pub const BC: Register = 0;
pub const B: Register = 1;
pub const DE: Register = 2;
pub const HL: Register = 4;
/// F stands for the carry.
pub const AF: Register = 6;
pub const A: Register = 7;
/// How far each of those above is from its alternate.
pub const ALTERNATE: Register = 8;
pub const IX: Register = 16;
pub const IY: Register = 18;
pub const SP: Register = 20;
pub const I: Register = 22;
pub const REGISTER_COUNT: usize = 23;

#[inline]
pub fn pair_value(cpu: &Z80, register: Register) -> u16 {
    match register / 2 {
        0 => cpu.bc,
        1 => cpu.de,
        2 => cpu.hl,
        3 => cpu.af(),
        4 => cpu.bc_alt,
        5 => cpu.de_alt,
        6 => cpu.hl_alt,
        7 => cpu.af_alt,
        8 => cpu.ix,
        9 => cpu.iy,
        10 => cpu.sp,
        _ => cpu.i.into(),
    }
}

#[inline]
pub fn register_value(cpu: &Z80, register: Register) -> u8 {
    pair_value(cpu, register).to_le_bytes()[usize::from(register % 2)]
}

pub fn set_register(cpu: &mut Z80, register: Register, byte: u8) {
    let old = pair_value(cpu, register);
    let value =
        if register.is_multiple_of(2) { pair(high(old), byte) } else { pair(byte, low(old)) };
    match register / 2 {
        0 => cpu.bc = value,
        1 => cpu.de = value,
        2 => cpu.hl = value,
        3 => cpu.set_af(value),
        4 => cpu.bc_alt = value,
        5 => cpu.de_alt = value,
        6 => cpu.hl_alt = value,
        7 => cpu.af_alt = value,
        8 => cpu.ix = value,
        9 => cpu.iy = value,
        10 => cpu.sp = value,
        _ => cpu.i = byte,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    Indirect {
        pair: Register,
        displacement: i8,
    },
    /// At the address that is this far into the instruction.
    Absolute(u8),
    /// This far into the instruction.
    Immediate(u8),
    /// Something that cannot hold an address, such as R.
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Always,
    /// One of the eight, by its number in an opcode.
    Flag(u8),
    /// DJNZ.
    Counter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Nothing,
    Load {
        to: Operand,
        from: Operand,
        size: u8,
    },
    /// INC or DEC.
    Count {
        operand: Operand,
        size: u8,
        by: i8,
    },
    Add {
        to: Register,
        from: Operand,
        size: u8,
        subtracts: bool,
        with_carry: bool,
    },
    /// AND, OR or XOR.
    Logic {
        from: Operand,
        is_xor: bool,
    },
    Compare(Operand),
    TestBit(Operand),
    /// SET or RES.
    ChangeBit(Operand),
    /// A shift, or anything else that changes one byte and the flags.
    Alter {
        operand: Operand,
        reads_carry: bool,
    },
    SetCarry {
        reads_carry: bool,
    },
    Push(Register),
    Pop(Register),
    Swap {
        first: Register,
        second: Register,
        size: u8,
    },
    /// EX (SP),HL.
    SwapTop(Register),
    /// LDI, CPI, INI, OUTI and their relatives.
    Block {
        from: Operand,
        to: Operand,
    },
    Input {
        to: Operand,
        port: Register,
    },
    Output {
        from: Operand,
        port: Register,
    },
    Jump(Condition, u16),
    JumpThrough(Register),
    Call(Condition, u16),
    Return(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub action: Action,
    pub length: u8,
}

impl Condition {
    pub fn holds(self, flags: u8) -> bool {
        let Condition::Flag(number) = self else { return true };
        let mask = [flag::ZERO, flag::CARRY, flag::PARITY, flag::SIGN][usize::from(number / 2)];
        (flags & mask != 0) == (number % 2 == 1)
    }
}

const fn through(pair: Register) -> Operand {
    Operand::Indirect { pair, displacement: 0 }
}

/// The bytes of one instruction, as far as they have been read.
struct Reader {
    /// As many as the longest instruction has.
    bytes: [u8; 4],
    start: u16,
    length: u8,
    /// What stands for HL.
    index: Register,
}

impl Operation {
    #[inline]
    pub fn at(memory: &[u8; 0x10000], address: u16) -> Operation {
        Operation::read(|address| memory[usize::from(address)], address)
    }

    #[inline]
    pub fn read(peek: impl Fn(u16) -> u8, address: u16) -> Operation {
        let bytes = std::array::from_fn(|offset| peek(address.wrapping_add(offset as u16)));
        Operation::decode(bytes, address)
    }

    fn decode(bytes: [u8; 4], address: u16) -> Operation {
        let mut reader = Reader { bytes, start: address, length: 0, index: HL };
        let mut opcode = reader.byte();
        if let 0xDD | 0xFD = opcode {
            reader.index = if opcode == 0xDD { IX } else { IY };
            opcode = reader.byte();
            if let 0xDD | 0xED | 0xFD = opcode {
                return Operation { action: Action::Nothing, length: 1 };
            }
        }
        let action = reader.plain(opcode);
        Operation { action, length: reader.length }
    }
}

impl Reader {
    fn byte(&mut self) -> u8 {
        self.length += 1;
        self.bytes[usize::from(self.length - 1)]
    }

    fn word(&mut self) -> u16 {
        u16::from_le_bytes([self.byte(), self.byte()])
    }

    fn relative(&mut self) -> u16 {
        let distance = self.byte() as i8;
        self.start.wrapping_add(self.length.into()).wrapping_add_signed(distance.into())
    }

    fn immediate(&mut self, size: u8) -> Operand {
        self.length += size;
        Operand::Immediate(self.length - size)
    }

    fn absolute(&mut self) -> Operand {
        self.length += 2;
        Operand::Absolute(self.length - 2)
    }

    /// B, C, D, E, H, L, (HL) or A, where `halves` stands for H and L.
    fn operand(&mut self, number: u8, halves: Register) -> Operand {
        match number {
            0..4 => Operand::Register(number ^ 1),
            4 | 5 => Operand::Register(halves + 5 - number),
            6 if self.index == HL => through(HL),
            6 => Operand::Indirect { pair: self.index, displacement: self.byte() as i8 },
            _ => Operand::Register(A),
        }
    }

    fn pair(&self, number: u8, last: Register) -> Register {
        [BC, DE, self.index, last][usize::from(number)]
    }

    #[inline]
    fn plain(&mut self, opcode: u8) -> Action {
        use Action::*;
        let (y, z) = (opcode >> 3 & 7, opcode & 7);
        let (index, a) = (self.index, Operand::Register(A));
        let wide = Operand::Register(self.pair(y / 2, SP));
        match (opcode >> 6, y, z) {
            (0, 1, 0) => Swap { first: AF, second: AF + ALTERNATE, size: 2 },
            (0, 2, 0) => Jump(Condition::Counter, self.relative()),
            (0, 3, 0) => Jump(Condition::Always, self.relative()),
            (0, 4.., 0) => Jump(Condition::Flag(y - 4), self.relative()),
            (0, 0 | 2 | 4 | 6, 1) => Load { to: wide, from: self.immediate(2), size: 2 },
            (0, _, 1) => {
                Add { to: index, from: wide, size: 2, subtracts: false, with_carry: false }
            }
            (0, 0..4, 2) => exchange(y % 2 == 1, a, through(self.pair(y / 2, SP)), 1),
            (0, 4 | 5, 2) => exchange(y == 5, Operand::Register(index), self.absolute(), 2),
            (0, _, 2) => exchange(y == 7, a, self.absolute(), 1),
            (0, _, 3) => Count { operand: wide, size: 2, by: if y % 2 == 0 { 1 } else { -1 } },
            (0, _, 4) => Count { operand: self.operand(y, index), size: 1, by: 1 },
            (0, _, 5) => Count { operand: self.operand(y, index), size: 1, by: -1 },
            (0, _, 6) => Load { to: self.operand(y, index), from: self.immediate(1), size: 1 },
            (0, 6 | 7, 7) => SetCarry { reads_carry: y == 7 },
            (0, _, 7) => Alter { operand: a, reads_carry: y >= 2 },
            (0, ..) | (1, 6, 6) => Nothing,
            (1, ..) => {
                let halves = if y == 6 || z == 6 { HL } else { index };
                Load { to: self.operand(y, halves), from: self.operand(z, halves), size: 1 }
            }
            (2, ..) => arithmetic(y, self.operand(z, index)),
            (_, _, 0) => Return(Condition::Flag(y)),
            (_, 1, 1) => Return(Condition::Always),
            (_, 3, 1) => Swap { first: BC, second: BC + ALTERNATE, size: 6 },
            (_, 5, 1) => JumpThrough(index),
            (_, 7, 1) => {
                Load { to: Operand::Register(SP), from: Operand::Register(index), size: 2 }
            }
            (_, _, 1) => Pop(self.pair(y / 2, AF)),
            (_, _, 2) => Jump(Condition::Flag(y), self.word()),
            (_, 0, 3) => Jump(Condition::Always, self.word()),
            (_, 1, 3) => self.bits(),
            (_, 2 | 3, 3) => {
                self.byte();
                if y == 2 { Output { from: a, port: A } } else { Input { to: a, port: A } }
            }
            (_, 4, 3) => SwapTop(index),
            (_, 5, 3) => Swap { first: DE, second: HL, size: 2 },
            (_, _, 3) => Nothing,
            (_, _, 4) => Call(Condition::Flag(y), self.word()),
            (_, 1, 5) => Call(Condition::Always, self.word()),
            (_, 5, 5) => self.extended(),
            (_, _, 5) => Push(self.pair(y / 2, AF)),
            (_, _, 6) => arithmetic(y, self.immediate(1)),
            _ => Call(Condition::Always, u16::from(y) * 8),
        }
    }

    fn bits(&mut self) -> Action {
        let indexed = (self.index != HL).then(|| self.operand(6, HL));
        let opcode = self.byte();
        let operand = indexed.unwrap_or_else(|| self.operand(opcode & 7, HL));
        match opcode >> 6 {
            0 => Action::Alter { operand, reads_carry: opcode >> 4 == 1 },
            1 => Action::TestBit(operand),
            _ => Action::ChangeBit(operand),
        }
    }

    fn extended(&mut self) -> Action {
        use Action::*;
        let opcode = self.byte();
        let (y, z) = (opcode >> 3 & 7, opcode & 7);
        let (a, wide) = (Operand::Register(A), Operand::Register(self.pair(y / 2, SP)));
        let register = if y == 6 { Operand::Outside } else { self.operand(y, HL) };
        match (opcode >> 6, y, z) {
            (1, _, 0) => Input { to: register, port: BC },
            (1, _, 1) => Output { from: register, port: BC },
            (1, _, 2) => {
                Add { to: HL, from: wide, size: 2, subtracts: y % 2 == 0, with_carry: true }
            }
            (1, _, 3) => exchange(y % 2 == 1, wide, self.absolute(), 2),
            (1, _, 4) => Alter { operand: a, reads_carry: false },
            (1, _, 5) => Return(Condition::Always),
            (1, 0 | 2, 7) => exchange(y == 2, a, Operand::Register(I), 1),
            (1, 1 | 3, 7) => exchange(y == 3, a, Operand::Outside, 1),
            (1, 4 | 5, 7) => Alter { operand: through(HL), reads_carry: true },
            (2, 4.., 0) => Block { from: through(HL), to: through(DE) },
            (2, 4.., 1 | 3) => Block { from: through(HL), to: Operand::Outside },
            (2, 4.., 2) => Block { from: Operand::Outside, to: through(HL) },
            _ => Nothing,
        }
    }
}

/// A load of `register` from `other`, or else the store that mirrors it.
fn exchange(is_load: bool, register: Operand, other: Operand, size: u8) -> Action {
    let (to, from) = if is_load { (register, other) } else { (other, register) };
    Action::Load { to, from, size }
}

fn arithmetic(number: u8, from: Operand) -> Action {
    match number {
        0..4 => Action::Add {
            to: A,
            from,
            size: 1,
            subtracts: number >= 2,
            with_carry: number % 2 == 1,
        },
        7 => Action::Compare(from),
        _ => Action::Logic { from, is_xor: number == 5 },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_is_as_long_as_the_assembler_says() {
        let prefixes: [&[u8]; 6] = [&[], &[0xCB], &[0xED], &[0xDD], &[0xFD], &[0xDD, 0xCB, 5]];
        let mut memory = Box::new([0; 0x10000]);
        let mut compared = 0;
        for prefix in prefixes {
            for opcode in 0..=u8::MAX {
                let bytes = [prefix, &[opcode, 1, 2, 3]].concat();
                memory[..bytes.len()].copy_from_slice(&bytes);
                let length_of = |bytes: &[u8]| Some(tsdev_assembler::decode(bytes, 0)?.length);
                let expected = match (&bytes[..2], length_of(&bytes)) {
                    // The assembler lists an idle prefix by itself, and the CPU runs on through it.
                    ([0xDD | 0xFD, next], Some(1)) if !matches!(next, 0xDD | 0xED | 0xFD) => {
                        length_of(&bytes[1..]).map(|length| 1 + length)
                    }
                    (_, length) => length,
                };
                if let Some(expected) = expected {
                    let length = usize::from(Operation::at(&memory, 0).length);
                    assert_eq!(length, expected, "{bytes:02X?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 900);
    }
}
