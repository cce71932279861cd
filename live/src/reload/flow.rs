//! Which statements a running program can still reach.

use std::collections::{HashMap, HashSet};

use tsdev_model::token::*;

use super::listing::{Listing, Statement};
use super::positions::Whereabouts;

/// Subroutines within subroutines that are followed. Deeper ones are taken to return.
const DEPTH_LIMIT: usize = 200;

pub struct Reach {
    pub statements: Vec<bool>,
    /// A RETURN can be reached with no GO SUB to answer.
    pub has_stray_return: bool,
}

struct Search<'a> {
    listing: &'a Listing,
    whereabouts: &'a Whereabouts,
    /// The search reaches these and goes no further.
    stops_at: &'a dyn Fn(&Statement) -> bool,
    reached: Vec<bool>,
    /// Whether the subroutine at each statement can return.
    subroutines: HashMap<usize, bool>,
}

/// Where a jump lands, unless it is computed.
pub fn target(listing: &Listing, statement: &Statement) -> Option<usize> {
    statement.literal.map(|line| listing.first_of(listing.landing(line.to_f64() as u16)))
}

pub fn reach(
    listing: &Listing,
    whereabouts: &Whereabouts,
    stops_at: &dyn Fn(&Statement) -> bool,
) -> Reach {
    let (reached, subroutines) = (vec![false; listing.statements.len()], HashMap::new());
    let mut search = Search { listing, whereabouts, stops_at, reached, subroutines };
    let mut frames = std::iter::once(&whereabouts.resume).chain(&whereabouts.returns);
    let has_stray_return =
        frames.all(|spot| spot.is_some_and(|spot| search.explore(spot.next(listing), 0)));
    Reach { statements: search.reached, has_stray_return }
}

impl Search<'_> {
    /// Says whether a RETURN can be reached.
    fn explore(&mut self, start: usize, depth: usize) -> bool {
        let listing = self.listing;
        let (mut waiting, mut seen, mut returns) = (vec![start], HashSet::new(), false);
        let (mut has_gone_everywhere, mut everywhere) = (false, Vec::new());
        while let Some(index) = waiting.pop().or_else(|| everywhere.pop()) {
            let Some(statement) = listing.statements.get(index).filter(|_| seen.insert(index))
            else {
                continue;
            };
            self.reached[index] = true;
            let jumps = matches!(statement.keyword, GO_SUB | GO_TO | RUN | ON_ERR);
            let (next, target) = (index + 1, jumps.then(|| target(listing, statement)).flatten());
            match statement.keyword {
                _ if (self.stops_at)(statement) => {}
                STOP | NEW => {}
                RETURN => returns = true,
                IF => waiting.extend([next, listing.below(index)]),
                GO_SUB if let Some(target) = target => {
                    waiting.extend(self.call(target, depth).then_some(next))
                }
                GO_TO | RUN if target.is_some() => waiting.extend(target),
                GO_TO | RUN | GO_SUB | CONTINUE => {
                    if !std::mem::replace(&mut has_gone_everywhere, true) {
                        everywhere.extend(listing.lines.iter().map(|line| line.statements.start));
                    }
                    waiting.extend((statement.keyword == GO_SUB).then_some(next));
                }
                ON_ERR => waiting.extend(target.into_iter().chain([next])),
                NEXT => {
                    let again = statement
                        .needs
                        .first()
                        .and_then(|name| self.whereabouts.loops.get(&name.0));
                    waiting.extend(again.map(|spot| spot.next(listing)).into_iter().chain([next]));
                }
                _ => waiting.push(next),
            }
        }
        returns
    }

    fn call(&mut self, start: usize, depth: usize) -> bool {
        if !self.subroutines.contains_key(&start) && depth < DEPTH_LIMIT {
            self.subroutines.insert(start, true);
            let returns = self.explore(start, depth + 1);
            self.subroutines.insert(start, returns);
        }
        self.subroutines.get(&start).copied().unwrap_or(true)
    }
}
