//! When memory runs out, which must be when it does on the original.

use tsdev_model::Report;
use tsdev_model::sysvar::MSTBOT;
use tsdev_model::token::{ACS, ASN, EXP, PRINT, RND, SIN, SQR, STR, TAN, VAL};

use crate::interpreter::{Basic, Outcome};

/// What must stay free above the calculator stack.
const MARGIN: u32 = 80;
/// About how much of the Spectrum's machine stack the original is using when it checks for room,
/// and how much more while it calculates.
const STACK_IN_USE: u16 = 16;
const STACK_IN_CALCULATION: u16 = 22;

/// The ZX81's margin of 36 bytes, and about how much stack its ROM is using when it checks.
const ZX81_MARGIN: u32 = 36 + 16;

/// From the base of the TS2068's stack down to its system tables, less what an interrupt needs.
const TIMEX_STACK_SIZE: u16 = 0x2C0;

impl Basic<'_> {
    /// Checks that BASIC can grow by `size` bytes.
    pub fn test_room(&self, size: u16) -> Outcome {
        if self.dialect.is_zx81() {
            let needed = u32::from(self.word(self.sys.stkend)) + u32::from(size) + ZX81_MARGIN;
            return (needed < self.machine.cpu.sp.into())
                .then_some(())
                .ok_or(Report::OUT_OF_MEMORY);
        }
        let limit = match self.model.fixed_stack {
            Some(_) => self.word(self.sys.ramtop),
            None => self.machine.cpu.sp.wrapping_sub(STACK_IN_USE),
        };
        let fits = u32::from(self.word(self.sys.stkend)) + u32::from(size) + MARGIN < limit.into();
        if fits { Ok(()) } else { Err(Report::OUT_OF_MEMORY) }
    }

    /// Checks the machine stack. The TS2068's original never does, and crashes when it overflows.
    pub fn test_stack(&self) -> Outcome {
        match self.model.fixed_stack {
            Some(_) if self.word(MSTBOT).wrapping_sub(self.machine.cpu.sp) > TIMEX_STACK_SIZE => {
                Err(Report::OUT_OF_MEMORY)
            }
            _ => self.test_room(0),
        }
    }

    /// Checks for room to calculate with this many more values on the stack.
    pub fn test_room_to_calculate(&self, count: u16) -> Outcome {
        if self.dialect.is_zx81() {
            return Ok(());
        }
        self.test_room(
            count * 5 + if self.model.fixed_stack.is_some() { 0 } else { STACK_IN_CALCULATION },
        )
    }

    /// Checks for the room that the ZX81's ROM takes to work out a keyword or sign. With 1K, these
    /// few bytes decide whether a program runs. Each is measured, as the least that will do.
    pub fn test_zx81_room(&self, code: u8) -> Outcome {
        if !self.dialect.is_zx81() {
            return Ok(());
        }
        self.test_room(match code {
            ASN | ACS => 61,
            b'^' | SQR | STR | TAN | VAL => 47,
            SIN..=EXP => 41,
            RND => 30,
            PRINT => 25,
            b'(' => 17,
            _ => 8,
        })
    }
}
