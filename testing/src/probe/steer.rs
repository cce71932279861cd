//! Changing a running program: its input, its memory and where it goes next.

use tsdev_emulator::z80::{high, low};
use tsdev_emulator::{Input, Machine};
use tsdev_model::sysvar::{DEFADD, NEWPPC, NSPPC};

use super::{Moment, Next, Probe};

impl Probe<'_> {
    pub fn machine(&self) -> &Machine {
        &self.now.session.machine
    }

    /// The machine, to be changed. A statement that the firmware has run ahead into starts again.
    pub fn machine_mut(&mut self) -> &mut Machine {
        if self.now.ahead.is_some() {
            self.reach_boundary();
        }
        &mut self.now.session.machine
    }

    pub fn set_input(&mut self, input: Input) {
        self.machine_mut().set_input(input);
        self.before_wait.iter_mut().for_each(|before| before.session.machine.set_input(input));
    }

    pub fn poke(&mut self, address: u16, bytes: &[u8]) {
        self.machine_mut().poke_bytes(address, bytes);
        for before in self.before_wait.iter_mut() {
            before.session.machine.poke_bytes(address, bytes);
        }
    }

    /// Goes on from another moment, and gives the one that it was at.
    pub fn swap(&mut self, moment: Moment) -> Moment {
        self.clock = moment.session.machine.t_states();
        std::mem::replace(&mut self.now, moment)
    }

    /// Puts the CPU at the between-statements address with no time passing, if a statement has yet
    /// to begin or is only waiting. There the stack and the variables can be changed.
    pub fn reach_boundary(&mut self) -> bool {
        if let Some(before) = self.before_wait.take().filter(|_| self.ending.is_none()) {
            self.swap(before);
        }
        let Some(index) = self.now.current.filter(|_| self.now.is_fresh) else { return false };
        let (machine, model) = (&mut self.now.session.machine, self.build.model);
        if machine.cpu.pc != model.landmarks.between_statements {
            machine.cpu.pc = model.landmarks.between_statements;
            machine.cpu.sp = machine.peek_word(model.shared.err_sp);
            machine.poke_word(DEFADD, 0);
        }
        self.jump(index);
        true
    }

    fn jump(&mut self, index: usize) {
        let (site, session) = (&self.now.listing.sites[index], &mut self.now.session);
        if self.build.model.dialect.is_zx81() {
            session.machine.poke_word(self.build.model.shared.nxtlin, site.address);
        } else {
            session.machine.poke_word(NEWPPC, site.line);
            session.machine.poke(NSPPC, site.statement);
        }
        let now = &mut self.now;
        (now.current, now.reached, now.ahead, now.next) = (Some(index), None, None, Next::Serve);
    }

    /// At the boundary. Gives false if the program ends before `line`.
    pub fn go_to(&mut self, line: u16) -> bool {
        self.now.listing.find(line, 1).map(|index| self.jump(index)).is_some()
    }

    /// The same, coming back to the statement that was about to run.
    pub fn go_sub(&mut self, line: u16) -> bool {
        let Some(back) = self.site().map(|site| [low(site.line), high(site.line), site.statement])
        else {
            return false;
        };
        let is_zx81 = self.build.model.dialect.is_zx81();
        let entry = if is_zx81 { &back[..2] } else { &back };
        let (machine, err_sp) = (&mut self.now.session.machine, self.build.model.shared.err_sp);
        // The entry goes under the address that errors return to, which a ZX81 has just popped.
        let top = machine.peek_word(err_sp);
        let moved = [&machine.peek_bytes(top, 2), entry].concat();
        let lowered = top.wrapping_sub(entry.len() as u16);
        machine.poke_bytes(lowered, &moved);
        machine.poke_word(err_sp, lowered);
        machine.cpu.sp = machine.cpu.sp.wrapping_sub(entry.len() as u16);
        self.go_to(line)
    }

    /// A copy of this moment in which BASIC stands aside, for machine code to be called in.
    pub fn aside(&self) -> Moment {
        Moment {
            current: None,
            reached: None,
            ahead: None,
            next: Next::Run,
            is_fresh: false,
            ..self.now.clone()
        }
    }
}
