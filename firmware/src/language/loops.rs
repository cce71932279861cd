//! FOR and NEXT. A loop variable holds its value, limit and step, then a line and, where lines
//! have several, a statement.

use tsdev_basic::grammar::{Name, Search};
use tsdev_model::sysvar::{CH_ADD, NEWPPC, PPC, SUBPPC};
use tsdev_model::{Report, token};

use crate::cost::Cost;
use crate::interpreter::{Basic, Outcome};
use crate::memory::Text;

const IS_LOOP_VARIABLE: u8 = 0x80;
const LIMIT: u16 = 5;
const STEP: u16 = 10;
const LINE: u16 = 15;
const STATEMENT: u16 = 17;

impl Basic<'_> {
    pub fn begin_loop(&mut self) -> Outcome {
        let (step, limit) = (self.pop(), self.pop());
        let value = self.assign_number()?;
        let name_at = value.wrapping_sub(1);
        let name = self.byte(name_at);
        if name & IS_LOOP_VARIABLE == 0 {
            self.charge(Cost::ForNew);
            self.set_byte(name_at, name | IS_LOOP_VARIABLE);
            let size = STATEMENT + u16::from(!self.dialect.is_zx81());
            self.make_room(value.wrapping_add(LIMIT), size - LIMIT)?;
        }
        self.set_number(value.wrapping_add(LIMIT), limit);
        self.set_number(value.wrapping_add(STEP), step);
        if self.dialect.is_zx81() {
            self.set_word(value.wrapping_add(LINE), self.word(self.sys.ppc).wrapping_add(1));
            if self.is_past_limit(value)? {
                self.zx81().skip_loop(name & 0x1F);
            }
            return Ok(());
        }
        self.set_word(value.wrapping_add(LINE), self.word(PPC));
        self.set_byte(value.wrapping_add(STATEMENT), self.byte(SUBPPC).wrapping_add(1));
        if self.is_past_limit(value)? { self.skip_loop(name & 0x1F) } else { Ok(()) }
    }

    /// Jumps to just after the first NEXT for this letter, wherever that is.
    fn skip_loop(&mut self, letter: u8) -> Outcome {
        let mut search = Search::new(self.word(CH_ADD).into(), self.byte(SUBPPC));
        self.set_word(NEWPPC, self.word(PPC));
        while self.search_for(&mut search, token::NEXT) {
            let name = self.significant((search.at + 1) as u16);
            search.at = self.significant(name.wrapping_add(1)).into();
            if self.byte(name) | 0x20 == letter | 0x60 {
                self.jump_to(self.word(NEWPPC), search.statement.wrapping_add(1));
                return Ok(());
            }
        }
        Err(Report::FOR_WITHOUT_NEXT)
    }

    pub fn next(&mut self, name: Name, text: Text) -> Outcome {
        let variable = self.look_up(name, text).ok_or(Report::VARIABLE_NOT_FOUND)?;
        if self.byte(variable) & IS_LOOP_VARIABLE == 0 {
            return Err(Report::NEXT_WITHOUT_FOR);
        }
        let value = variable.wrapping_add(1);
        let stepped =
            self.calculator.add(self.number(value), self.number(value.wrapping_add(STEP)))?;
        self.set_number(value, stepped);
        let line = self.word(value.wrapping_add(LINE));
        match self.is_past_limit(value)? {
            true => {}
            false if self.dialect.is_zx81() => self.zx81().go_to(line)?,
            false => self.jump_to(line, self.byte(value.wrapping_add(STATEMENT))),
        }
        Ok(())
    }

    fn is_past_limit(&mut self, value: u16) -> Outcome<bool> {
        self.test_room(3 * 5)?;
        let [value, limit, step] =
            [0, LIMIT, STEP].map(|offset| self.number(value.wrapping_add(offset)));
        let (from, taken) = if step.is_negative() { (limit, value) } else { (value, limit) };
        Ok(self.calculator.subtract(from, taken)?.is_positive())
    }
}
