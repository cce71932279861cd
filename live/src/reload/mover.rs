//! Where each place in the old program is to point in the new.

use std::collections::BTreeMap;

use tsdev_model::{sysvar, token, zx81};

use super::matching::Matching;
use super::positions::{Spot, Whereabouts, store};
use crate::Session;

const ERRLN_LINE_BITS: u16 = 0x3FFF;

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
