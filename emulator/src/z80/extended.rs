//! The ED instructions, including the block moves, searches and transfers.

use super::alu::{logic_flags, parity, value_flags, when};
use super::flag::{CARRY, HALF, PARITY, SIGN, SUBTRACT, XY, ZERO};
use super::{Bus, Deed, Index, MEMORY, Z80, fields, high, low};

impl Z80 {
    #[inline(never)]
    pub(super) fn execute_extended(&mut self, bus: &mut impl Bus) {
        match fields(self.fetch(bus)) {
            (1, y, 0) => {
                let value = bus.input(self.bc);
                self.memptr = self.bc.wrapping_add(1);
                self.set_flags(logic_flags(value) | self.f & CARRY);
                if y != MEMORY {
                    self.set_register(y, Index::Hl, value);
                }
            }
            (1, y, 1) => {
                let value = if y == MEMORY { 0 } else { self.register(y, Index::Hl) };
                bus.output(self.bc, value);
                self.memptr = self.bc.wrapping_add(1);
            }
            (1, y, 2) => {
                bus.idle(self.ir(), 7);
                let value = *self.pair_mut(y / 2, Index::Hl);
                self.add_to_hl_with_carry(value, y & 1 == 0);
            }
            (1, y, 3) => self.transfer_pair(bus, y / 2, Index::Hl, y & 1 == 1),
            (1, _, 4) => self.a = self.subtract(0, self.a, 0),
            (1, _, 5) => {
                self.iff1 = self.iff2;
                self.return_from_call(bus);
            }
            (1, y, 6) => {
                self.interrupt_mode = (y & 3).saturating_sub(1);
                bus.note(Deed::SetInterruptMode);
            }
            (1, y @ 0..=3, 7) => self.move_special_register(bus, y),
            (1, y @ (4 | 5), 7) => self.rotate_digits(bus, y == 5),
            (2, y @ 4..=7, z @ 0..=3) => {
                let step = if y & 1 == 0 { 1 } else { -1 };
                let repeats = y >= 6;
                match z {
                    0 => self.block_move(bus, step, repeats),
                    1 => self.block_compare(bus, step, repeats),
                    2 => self.block_input(bus, step, repeats),
                    _ => self.block_output(bus, step, repeats),
                }
            }
            _ => {}
        }
    }

    /// LD I,A, LD R,A, LD A,I or LD A,R.
    fn move_special_register(&mut self, bus: &mut impl Bus, y: u8) {
        bus.idle(self.ir(), 1);
        match y {
            0 => {
                self.i = self.a;
                bus.note(Deed::SetInterruptMode);
            }
            1 => self.r = self.a,
            _ => {
                self.a = if y == 2 { self.i } else { self.r };
                self.after_iff_read = true;
                self.set_flags(value_flags(self.a) | when(self.iff2, PARITY) | self.f & CARRY);
            }
        }
    }

    /// RLD when `left`, else RRD.
    fn rotate_digits(&mut self, bus: &mut impl Bus, left: bool) {
        let value = bus.read_data(self.hl, self.pc);
        bus.idle(self.hl, 4);
        let (stored, digit) = if left {
            (value << 4 | self.a & 15, value >> 4)
        } else {
            (self.a << 4 | value >> 4, value & 15)
        };
        bus.write(self.hl, stored);
        self.a = self.a & 0xF0 | digit;
        self.memptr = self.hl.wrapping_add(1);
        self.set_flags(logic_flags(self.a) | self.f & CARRY);
    }

    fn block_move(&mut self, bus: &mut impl Bus, step: i16, repeats: bool) {
        let value = bus.read_data(self.hl, self.pc);
        bus.write(self.de, value);
        bus.idle(self.de, 2);
        self.bc = self.bc.wrapping_sub(1);
        let kept = self.f & (SIGN | ZERO | CARRY);
        self.set_flags(kept | block_xy(value.wrapping_add(self.a)) | when(self.bc != 0, PARITY));
        if repeats && self.bc != 0 {
            self.repeat(bus, self.de);
        }
        self.hl = self.hl.wrapping_add_signed(step);
        self.de = self.de.wrapping_add_signed(step);
    }

    fn block_compare(&mut self, bus: &mut impl Bus, step: i16, repeats: bool) {
        let value = bus.read_data(self.hl, self.pc);
        bus.idle(self.hl, 5);
        let carry = self.f & CARRY;
        let rest = self.subtract(self.a, value, 0);
        self.bc = self.bc.wrapping_sub(1);
        self.memptr = self.memptr.wrapping_add_signed(step);
        let kept = self.f & (SIGN | ZERO | HALF | SUBTRACT) | carry;
        let copied = block_xy(rest.wrapping_sub(u8::from(self.f & HALF != 0)));
        self.set_flags(kept | copied | when(self.bc != 0, PARITY));
        if repeats && self.bc != 0 && rest != 0 {
            self.repeat(bus, self.hl);
        }
        self.hl = self.hl.wrapping_add_signed(step);
    }

    fn block_input(&mut self, bus: &mut impl Bus, step: i16, repeats: bool) {
        bus.idle(self.ir(), 1);
        let value = bus.input(self.bc);
        let address = self.hl;
        bus.write(address, value);
        self.memptr = self.bc.wrapping_add_signed(step);
        self.bc = self.bc.wrapping_sub(0x100);
        self.hl = address.wrapping_add_signed(step);
        self.finish_transfer(bus, value, low(self.memptr), repeats.then_some(address));
    }

    fn block_output(&mut self, bus: &mut impl Bus, step: i16, repeats: bool) {
        bus.idle(self.ir(), 1);
        let value = bus.read_data(self.hl, self.pc);
        self.bc = self.bc.wrapping_sub(0x100);
        bus.output(self.bc, value);
        self.memptr = self.bc.wrapping_add_signed(step);
        self.hl = self.hl.wrapping_add_signed(step);
        self.finish_transfer(bus, value, low(self.hl), repeats.then_some(self.bc));
    }

    /// Sets the flags of a block transfer. One that repeats leaves `held` on the bus meanwhile.
    fn finish_transfer(&mut self, bus: &mut impl Bus, value: u8, addend: u8, held: Option<u16>) {
        let count = high(self.bc);
        let (sum, carry) = value.overflowing_add(addend);
        let negative = value & 0x80 != 0;
        let rest = when(negative, SUBTRACT) | when(carry, HALF | CARRY) | parity(sum & 7 ^ count);
        self.set_flags(value_flags(count) | rest);
        let Some(held) = held.filter(|_| count != 0) else { return };
        self.repeat(bus, held);
        // The extra cycles count B once more, and the flags see part of that.
        let recounted = match (carry, negative) {
            (false, _) => count,
            (true, true) => count.wrapping_sub(1),
            (true, false) => count.wrapping_add(1),
        };
        let toggled = parity(recounted & 7) ^ PARITY;
        self.set_flags((self.f & !HALF | (recounted ^ count) & HALF) ^ toggled);
    }

    /// Steps back to run a block instruction again, which shows PC in flag bits 3 and 5.
    fn repeat(&mut self, bus: &mut impl Bus, held: u16) {
        bus.idle(held, 5);
        self.pc = self.pc.wrapping_sub(2);
        self.memptr = self.pc.wrapping_add(1);
        self.set_flags(self.f & !XY | high(self.pc) & XY);
    }
}

/// Block moves and searches copy bits 3 and 1 of a sum into flag bits 3 and 5.
fn block_xy(sum: u8) -> u8 {
    sum & 0x08 | sum << 4 & 0x20
}
