//! Everything in memory that holds a place in the program, and where each is to point afterwards.

use std::collections::BTreeMap;

use tsdev_model::{sysvar, token, zx81};

use super::listing::Listing;
use super::matching::Matching;
use crate::{Position, Session, Value, Variable};

const ERRLN_LINE_BITS: u16 = 0x3FFF;

/// A place at which a program goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// Whatever follows this statement, so that what is put in just after it runs.
    After(usize),
    /// This statement, or the end of the program.
    Before(usize),
}

impl Spot {
    /// The statement that runs next. A ZX81 can go on only at the start of a line.
    pub fn next(self, listing: &Listing) -> usize {
        match self {
            Spot::After(statement) if listing.dialect.is_zx81() => listing.below(statement),
            Spot::After(statement) => statement + 1,
            Spot::Before(statement) if listing.dialect.is_zx81() => {
                listing.statements.get(statement).map_or(statement, |it| listing.first_of(it.line))
            }
            Spot::Before(statement) => statement,
        }
    }

    /// What FOR or GO SUB has stored. None is in a typed command.
    pub fn stored(position: Position, listing: &Listing) -> Option<Spot> {
        let (line, before) = match listing.dialect.is_zx81() {
            true => (position.line.checked_sub(1)?, usize::MAX),
            false => (position.line, usize::from(position.statement.saturating_sub(1))),
        };
        let index = listing.landing(line);
        (line < 0x8000).then(|| match listing.lines.get(index) {
            Some(entry) if entry.number == line && before > 0 => {
                Spot::After(entry.statements.start + before.min(entry.statements.len()) - 1)
            }
            _ => Spot::Before(listing.first_of(index)),
        })
    }

    /// The reverse of [`Spot::stored`].
    fn position(self, listing: &Listing) -> Position {
        let last = listing.statements.len().saturating_sub(1);
        let (index, past) = match self {
            Spot::After(statement) => (statement, 1),
            Spot::Before(statement) => (statement.min(last), u8::from(statement > last)),
        };
        let Some(statement) = listing.statements.get(index) else {
            return Position { line: 0, statement: 0 };
        };
        let line = listing.lines[statement.line].number;
        match listing.dialect.is_zx81() {
            true => Position { line: line + u16::from(past), statement: 1 },
            false => Position { line, statement: statement.number.saturating_add(past) },
        }
    }
}

/// Where a program is, as far as its future depends on that.
#[derive(Clone, Debug)]
pub struct Whereabouts {
    /// None while a typed command has more to do.
    pub resume: Option<Spot>,
    /// The latest first.
    pub returns: Vec<Option<Spot>>,
    /// Where each loop variable goes back to.
    pub loops: BTreeMap<String, Spot>,
}

impl Whereabouts {
    /// Between two statements of `listing`.
    pub fn read(session: &Session, listing: &Listing, variables: &[Variable]) -> Whereabouts {
        let machine = &session.machine;
        let resume = if session.is_zx81() {
            let offset =
                machine.peek_word(zx81::sysvar::NXTLIN).wrapping_sub(session.program_range().start);
            let next = listing.lines.partition_point(|line| line.bytes.start < offset.into());
            let has_just_run = |line: &usize| {
                Some(listing.lines[*line].number) == session.position().map(|at| at.line)
            };
            let last = next.checked_sub(1).filter(has_just_run).map(|_| listing.first_of(next) - 1);
            let jumps = |last: &usize| {
                matches!(listing.statements[*last].keyword, token::GO_TO | token::GO_SUB)
            };
            Some(
                last.filter(|last| !jumps(last))
                    .map_or(Spot::Before(listing.first_of(next)), Spot::After),
            )
        } else if machine.peek(sysvar::NSPPC) & 0x80 == 0 {
            Spot::stored(session.position_at(sysvar::NEWPPC), listing)
        } else {
            let next = |at: Position| Position { statement: at.statement.saturating_add(1), ..at };
            session.position().and_then(|at| Spot::stored(next(at), listing))
        };
        let entries = session.go_sub_entries().into_iter();
        let looping = |variable: &Variable| match variable.value {
            Value::Loop { next, .. } => Some((variable.name.clone(), Spot::stored(next, listing)?)),
            _ => None,
        };
        Whereabouts {
            resume,
            returns: entries
                .map(|entry| Spot::stored(session.position_at(entry), listing))
                .collect(),
            loops: variables.iter().filter_map(looping).collect(),
        }
    }
}

/// Turns places in the old program into places in the new.
pub struct Mover<'a> {
    pub matching: &'a Matching<'a>,
    /// The new number of each old line that has a label.
    pub labelled: BTreeMap<u16, u16>,
}

impl Mover<'_> {
    pub fn spot(&self, spot: Spot) -> Spot {
        let Matching { old, new, forward, backward } = self.matching;
        let mut next = match spot {
            // Nothing can come after these without a test or a search for colons.
            Spot::After(from) => match forward[from] {
                Some(to) if new.statements[to].keyword == token::REM => to + 1,
                Some(to) if new.statements[to].keyword == token::IF => to,
                Some(to) => return Spot::After(to),
                None => self.matching.after_survivor(from),
            },
            Spot::Before(from) => match old.statements.get(from) {
                Some(it) if let Some(line) = self.labelled.get(&old.lines[it.line].number) => {
                    new.first_of(new.landing(*line))
                }
                Some(_) if from == 0 => 0,
                Some(_) => forward[from].unwrap_or_else(|| self.matching.after_survivor(from)),
                None => new.statements.len(),
            },
        };
        // An IF that has been put before the statement must have its say.
        while next > 0
            && new.statements[next - 1].keyword == token::IF
            && backward[next - 1].is_none()
        {
            next -= 1;
        }
        Spot::Before(next)
    }

    /// A subroutine that has been deleted is returned from.
    pub fn whereabouts(&self, old: &Whereabouts) -> Whereabouts {
        let (mut resume, mut returns) = (old.resume, &old.returns[..]);
        while let Some((caller, outer)) =
            returns.split_first().filter(|_| self.is_deleted_routine(resume))
        {
            (resume, returns) = (*caller, outer);
        }
        Whereabouts {
            resume: resume.map(|spot| self.spot(spot)),
            returns: returns.iter().map(|spot| spot.map(|spot| self.spot(spot))).collect(),
            loops: old.loops.iter().map(|(name, spot)| (name.clone(), self.spot(*spot))).collect(),
        }
    }

    fn is_deleted_routine(&self, spot: Option<Spot>) -> bool {
        let Matching { old, forward, .. } = self.matching;
        let Some(Spot::After(first) | Spot::Before(first)) = spot else { return false };
        let mut deleted = (first..forward.len()).take_while(|index| forward[*index].is_none());
        deleted
            .find(|index| old.statements[*index].is_dead_end())
            .is_some_and(|end| old.statements[end].keyword == token::RETURN)
    }

    pub fn line(&self, number: u16) -> u16 {
        let Matching { old, new, .. } = self.matching;
        self.spot(Spot::Before(old.first_of(old.landing(number)))).position(new).line
    }

    /// DATADD, as an offset from the byte before the program. It rests on the comma after an item,
    /// or else on the end of the statement from which READ is to search.
    pub fn data_pointer(&self, offset: usize) -> usize {
        let Matching { old, new, forward, .. } = self.matching;
        let Some(from) = old.statements.iter().rposition(|it| it.bytes.start < offset) else {
            return 0;
        };
        let within = old
            .item_ends(from)
            .iter()
            .position(|end| end + 1 == offset && *end < old.statements[from].bytes.end);
        if let Some((item, to)) = within.zip(forward[from]) {
            return new.item_ends(to).get(item).copied().unwrap_or(new.statements[to].bytes.end)
                + 1;
        }
        let is_restore_target = old.statements.iter().any(|it| {
            let line = it
                .literal
                .filter(|_| it.keyword == token::RESTORE)
                .map(|line| line.to_f64() as u16);
            line.is_some_and(|line| old.first_of(old.landing(line)) == from + 1)
        });
        let next = self
            .spot(if is_restore_target { Spot::Before(from + 1) } else { Spot::After(from) })
            .next(new);
        // The search cannot start from a THEN.
        let last = (next.max(1) - 1..new.statements.len())
            .find(|last| new.statements[*last].keyword != token::IF);
        last.filter(|_| next > 0).map_or(0, |last| new.statements[last].bytes.end + 1)
    }

    /// Rewrites the line numbers that the system keeps, other than those in [`Whereabouts`].
    pub fn renumber_system(&self, session: &mut Session) {
        let Matching { old, new, .. } = self.matching;
        let (shared, dialect) = (session.machine.model().shared, old.dialect);
        let s_top = if dialect.is_zx81() { zx81::sysvar::S_TOP } else { sysvar::S_TOP };
        let timex = |address: u16| Some(address).filter(|_| dialect.timex_keywords);
        let zx81_continue = Some(shared.oldppc).filter(|_| dialect.is_zx81());
        for address in [Some(shared.e_ppc), Some(s_top), zx81_continue, timex(sysvar::ERRLN)]
            .into_iter()
            .flatten()
        {
            let word = session.machine.peek_word(address);
            if let line @ 1..ERRLN_LINE_BITS = word & ERRLN_LINE_BITS {
                session.machine.poke_word(address, word & !ERRLN_LINE_BITS | self.line(line));
            }
        }
        let spectrum_continue = Some(shared.oldppc).filter(|_| !dialect.is_zx81());
        for address in [spectrum_continue, timex(sysvar::ERRC)].into_iter().flatten() {
            let position = session.position_at(address);
            if let Some(spot) = Spot::stored(position, old).filter(|_| position.line > 0) {
                store(session, address, self.spot(spot).position(new));
            }
        }
        if let Some(at) = session.position() {
            session.machine.poke_word(shared.ppc, self.line(at.line));
        }
    }
}

fn store(session: &mut Session, address: u16, position: Position) {
    session.machine.poke_word(address, position.line);
    if !session.is_zx81() {
        session.machine.poke(address + 2, position.statement);
    }
}

impl Whereabouts {
    /// Writes it to a session whose program is now `listing`.
    pub fn write(&self, session: &mut Session, listing: &Listing) {
        let entries = session.go_sub_entries();
        let (dropped, kept) = entries.split_at(entries.len() - self.returns.len());
        for (entry, spot) in kept.iter().zip(&self.returns) {
            spot.iter().for_each(|spot| store(session, *entry, spot.position(listing)));
        }
        if !dropped.is_empty() {
            let (machine, size) =
                (&mut session.machine, if listing.dialect.is_zx81() { 2 } else { 3 });
            let (err_sp, freed) = (machine.model().shared.err_sp, dropped.len() as u16 * size);
            let on_error = machine.peek_word(err_sp);
            machine.poke_word(on_error + freed, machine.peek_word(on_error));
            machine.poke_word(err_sp, on_error + freed);
            machine.cpu.sp += freed;
        }
        for variable in session.variables() {
            if let (Value::Loop { .. }, Some(spot)) =
                (&variable.value, self.loops.get(&variable.name))
            {
                store(session, variable.address + Variable::LOOP_LINE, spot.position(listing));
            }
        }
        self.resume.iter().for_each(|spot| go_on_at(session, listing, *spot));
    }
}

/// On the Spectrum this is a pending jump, from which the ROM finds its own pointers again.
pub fn go_on_at(session: &mut Session, listing: &Listing, spot: Spot) {
    if !session.is_zx81() {
        return store(session, sysvar::NEWPPC, spot.position(listing));
    }
    let next = listing.statements.get(spot.next(listing));
    let offset = next.map_or(listing.bytes.len(), |it| listing.lines[it.line].bytes.start);
    let address = session.program_range().start + offset as u16;
    session.machine.poke_word(zx81::sysvar::NXTLIN, address);
}
