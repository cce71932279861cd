//! Running a session from one statement to the next, and to chosen instructions.
//!
//! A ZX81 passes its between-statements address before every line. The Spectrum's family skips it
//! after REM and IF, so there the probe watches PPC and SUBPPC instead. An original ROM reads a
//! statement's keyword with RST 18h just after it has set them. The built-in firmware may be well
//! into the statement by then, so the probe shows a copy from just before, and goes on from the
//! real one unless something is changed. Left alone, a run is the same to the T-state as any other.

mod ending;
mod gist;
mod listing;
mod steer;

use std::rc::Rc;

use tsdev_emulator::{Bank, Breakpoints, Stop};
use tsdev_firmware::Fault;
use tsdev_live::{Landmark, Session};
use tsdev_model::sysvar::{NEWPPC, NSPPC, SUBPPC};
use tsdev_project::Build;

use crate::Coverage;
use crate::profile::Tally;
pub use ending::Ending;
pub(crate) use gist::{Gist, Look, scanned_keys};
pub(crate) use listing::{Listing, Site};

const GET_CHARACTER: u16 = 0x18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// [`Probe::site`] is about to run.
    Statement,
    /// A watched instruction is about to run.
    Instruction(u16),
    FrameEnd,
    Ended,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Run,
    /// Acts on the breakpoint at PC.
    Serve,
    /// Runs the instruction there.
    Pass,
}

/// A session, and where in its program it is.
#[derive(Clone)]
pub(crate) struct Moment {
    pub session: Session,
    listing: Rc<Listing>,
    /// The statement that is running, and the one that the firmware has reached.
    current: Option<usize>,
    reached: Option<usize>,
    /// The session as it really is, while `session` is the copy from before, and that copy's statement.
    ahead: Option<Box<(Session, Option<usize>)>>,
    next: Next,
    /// The current statement has yet to begin.
    is_fresh: bool,
}

pub(crate) struct Probe<'a> {
    pub build: &'a Build,
    pub now: Moment,
    /// The start of the PAUSE or INPUT that is running.
    before_wait: Option<Moment>,
    stops: Breakpoints,

    watched: Breakpoints,
    has_loaded: bool,
    /// How the program has stopped, until the report is on the screen.
    stopping: Option<Ending>,
    pub ending: Option<Ending>,
    /// These count from the start of RUN, and never go back.
    pub frames: u64,
    pub t_states: u64,
    /// The machine's clock when they were last brought up to date.
    clock: u64,
    pub coverage: Option<&'a mut Coverage>,
    tally: Option<Tally>,
}

impl<'a> Probe<'a> {
    /// `session` has just been started with `build`.
    pub fn new(session: Session, build: &'a Build) -> Probe<'a> {
        let mut stops = session.breakpoints().clone();
        if !build.model.dialect.is_zx81() {
            stops.add(Bank::Rom, GET_CHARACTER);
        }
        let listing = Rc::new(Listing::read(&session, build));
        Probe {
            build,
            frames: session.frames(),
            t_states: session.t_states(),
            clock: session.machine.t_states(),
            now: Moment {
                session,
                listing,
                current: None,
                reached: None,
                ahead: None,
                next: Next::Run,
                is_fresh: false,
            },
            before_wait: None,
            stops,
            watched: Breakpoints::default(),
            has_loaded: false,
            stopping: None,
            ending: None,
            coverage: None,
            tally: None,
        }
    }

    /// A copy that keeps no records, to see what would happen.
    pub fn scout(&self) -> Probe<'a> {
        Probe {
            now: self.now.clone(),
            before_wait: self.before_wait.clone(),
            stops: self.stops.clone(),
            watched: self.watched.clone(),
            stopping: self.stopping.clone(),
            ending: self.ending.clone(),
            coverage: None,
            tally: None,
            ..*self
        }
    }

    /// Asks for an [`Event::Instruction`] there.
    pub fn watch(&mut self, bank: Bank, address: u16) {
        self.stops.add(bank, address);
        self.watched.add(bank, address);
    }

    pub fn cover(&mut self, coverage: &'a mut Coverage) {
        let instructions = self.build.placements.iter().filter(|at| at.is_instruction);
        instructions.for_each(|at| self.stops.add(Bank::Ram, at.address));
        self.coverage = Some(coverage);
    }

    /// Times every instruction from here on.
    pub fn start_tally(&mut self) {
        for bank in [Bank::Rom, Bank::Ram, Bank::Exrom] {
            (0..=u16::MAX).for_each(|address| self.stops.add(bank, address));
        }
        self.tally = Some(Tally::new(self.build, self.t_states));
    }

    pub fn take_tally(&mut self) -> Option<Tally> {
        self.tally.take()
    }

    pub fn site(&self) -> Option<&Site> {
        self.now.current.map(|index| &self.now.listing.sites[index])
    }

    /// Whether the statement that a jump to `line` reaches is about to run.
    pub fn is_at_line(&self, line: u16) -> bool {
        self.now.is_fresh && self.now.current == self.now.listing.find(line, 1)
    }

    /// Runs to the next event.
    pub fn advance(&mut self) -> Event {
        if std::mem::take(&mut self.now.is_fresh) {
            self.begin_statement();
        }
        while self.ending.is_none() {
            if let Some((from, to)) =
                self.now.current.zip(self.now.reached).filter(|(from, to)| from < to)
            {
                return self.arrive(self.now.listing.towards(from, to));
            } else if let Some(ahead) = self.now.ahead.take() {
                let before = std::mem::replace(&mut self.now.session, ahead.0);
                self.note_trap(Some(&before), ahead.1);
            }
            let machine = &mut self.now.session.machine;
            let stop = match self.now.next {
                Next::Run => machine.run(&self.stops),
                Next::Pass => machine.run_past(&self.stops),
                Next::Serve => {
                    if let Err(fault) = self.serve() {
                        self.ending = Some(Ending::stuck(fault, &self.now.session, self.build));
                    }
                    continue;
                }
            };
            if let Some(event) = self.stopped_at(stop) {
                return event;
            }
        }
        Event::Ended
    }

    fn arrive(&mut self, index: usize) -> Event {
        (self.now.current, self.now.is_fresh) = (Some(index), true);
        self.before_wait = None;
        Event::Statement
    }

    fn begin_statement(&mut self) {
        let Some(site) = self.now.current.map(|index| &self.now.listing.sites[index]) else {
            return;
        };
        self.coverage.iter_mut().for_each(|coverage| coverage.statements.extend(site.span));
        self.tally.iter_mut().for_each(|tally| tally.count(site));
        if site.waits() {
            self.before_wait = Some(Moment { is_fresh: true, ..self.now.clone() });
        }
    }

    fn stopped_at(&mut self, stop: Stop) -> Option<Event> {
        let (session, sites) = (&self.now.session, &self.now.listing.sites);
        let machine = &session.machine;
        let passed = machine.t_states() - std::mem::replace(&mut self.clock, machine.t_states());
        self.t_states += passed;
        if let Some(tally) = &mut self.tally {
            tally.pass(passed, machine, self.now.current.map(|index| &sites[index]));
        }
        if stop == Stop::FrameEnd {
            (self.frames, self.now.next) = (self.frames + 1, Next::Run);
            return Some(Event::FrameEnd);
        }
        self.now.next = Next::Serve;
        let pc = machine.cpu.pc;
        if self.watched.contains(pc, || machine.bank(pc)) {
            return Some(Event::Instruction(pc));
        }
        match session.landmark() {
            Some(Landmark::BetweenStatements) => return self.between_statements(),
            Some(Landmark::Stopped) => {
                self.stopping = Some(Ending::stopped(session, self.build));
                self.tally.iter_mut().for_each(Tally::stop);
            }
            Some(Landmark::ReportPrinted) => {
                let ending = self.stopping.take();
                self.ending = ending.or_else(|| Some(Ending::stopped(session, self.build)));
            }
            Some(Landmark::LoadBlock) => self.has_loaded = true,
            None if pc == GET_CHARACTER
                && machine.bank(pc) == Bank::Rom
                && session.interpreter.is_none() =>
            {
                self.look_for_statement()
            }
            _ => {}
        }
        None
    }

    /// Works out which statement is next, as the ROM is about to.
    fn between_statements(&mut self) -> Option<Event> {
        let Moment { session, listing, .. } = &mut self.now;
        if std::mem::take(&mut self.has_loaded) || session.program_range() != listing.range {
            *listing = Rc::new(Listing::read(session, self.build));
        }
        self.tally.iter_mut().for_each(Tally::resume);
        let (machine, shared) = (&session.machine, &self.build.model.shared);
        let next = if self.build.model.dialect.is_zx81() {
            let line = machine.peek_word(machine.peek_word(shared.nxtlin)).swap_bytes();
            listing.find(line, 1).filter(|_| machine.peek(shared.err_nr) & 0x80 != 0)
        } else if machine.peek(NSPPC) & 0x80 == 0 {
            listing.find(machine.peek_word(NEWPPC), machine.peek(NSPPC))
        } else {
            listing.find(machine.peek_word(shared.ppc), machine.peek(SUBPPC).saturating_add(1))
        };
        (self.now.current, self.now.reached) = (None, None);
        next.map(|index| self.arrive(index))
    }

    fn falls_through(&self) -> bool {
        self.site().is_some_and(|site| site.falls_through)
    }

    fn look_for_statement(&mut self) {
        if self.falls_through() {
            let at = self.now.session.position();
            self.now.reached = at.and_then(|at| self.now.listing.find(at.line, at.statement));
        }
    }

    fn serve(&mut self) -> Result<(), Fault> {
        let session = &self.now.session;
        let pc = session.machine.cpu.pc;
        self.coverage.iter_mut().for_each(|coverage| coverage.addresses[usize::from(pc)] = true);
        self.now.next = Next::Pass;
        if !session.breakpoints().contains(pc, || session.machine.bank(pc)) {
            return Ok(());
        }
        let is_trap = session.interpreter.is_some();
        let is_timed_jump = self.tally.is_some()
            && pc == self.build.model.landmarks.between_statements
            && !self.build.model.dialect.is_zx81();
        let before = (is_trap && (self.falls_through() || is_timed_jump)).then(|| session.clone());
        if self.now.session.serve()? {
            self.now.next = Next::Run;
        }
        if !is_trap {
            return Ok(());
        }
        self.look_for_statement();
        match before {
            Some(before) if self.now.current < self.now.reached => {
                let real = std::mem::replace(&mut self.now.session, before);
                self.now.ahead = Some((real, self.now.current).into());
            }
            _ => self.note_trap(before.as_ref(), self.now.current),
        }
        Ok(())
    }

    fn note_trap(&mut self, before: Option<&Session>, first: Option<usize>) {
        let Moment { session, listing, current, .. } = &self.now;
        let sites =
            first.zip(*current).map_or(&[][..], |(first, last)| &listing.sites[first..=last]);
        self.tally.iter_mut().for_each(|tally| tally.trapped(before, &session.machine, sites));
    }
}
