//! What would go wrong if the new program simply carried on with the old one's variables.
//!
//! Each question is asked of the old program too, so that only what the edit has caused counts.

use std::collections::BTreeSet;

use tsdev_basic::grammar::Kind;
use tsdev_model::token::*;

use super::Refusal;
use super::flow::{reach, target};
use super::listing::{Listing, Name, Statement};
use super::matching::Matching;
use super::positions::{Spot, Whereabouts};
use crate::Variable;

pub struct Outlook<'a> {
    pub matching: &'a Matching<'a>,
    pub before: &'a Whereabouts,
    pub after: &'a Whereabouts,
    pub variables: &'a [Variable],
}

/// Whether `name` can be read before anything makes it.
fn is_needed(listing: &Listing, whereabouts: &Whereabouts, name: &Name) -> bool {
    let in_function =
        listing.statements.iter().any(|it| it.keyword == DEF_FN && it.needs.contains(name));
    let reached = reach(listing, whereabouts, &|it| {
        it.makes.contains(name) || matches!(it.keyword, RUN | CLEAR)
    });
    let needs = |it: &Statement| {
        (it.keyword != DEF_FN && it.needs.contains(name)) || (in_function && it.calls_function)
    };
    listing
        .statements
        .iter()
        .zip(reached.statements)
        .any(|(it, is_reached)| is_reached && needs(it))
}

/// Whether a NEXT can be reached whose own FOR has not run.
fn has_stray_next(listing: &Listing, whereabouts: &Whereabouts, name: &Name) -> bool {
    let is_for = |it: &Statement| it.keyword == FOR && it.makes.contains(name);
    let reached = reach(listing, whereabouts, &is_for).statements;
    let is_stray = |index: usize| {
        let statement = &listing.statements[index];
        let own = || listing.statements[..index].iter().rposition(is_for);
        statement.keyword == NEXT
            && statement.needs.contains(name)
            && own().is_some_and(|own| whereabouts.loops.get(&name.0) != Some(&Spot::After(own)))
    };
    (0..reached.len()).any(|index| reached[index] && is_stray(index))
}

impl Outlook<'_> {
    fn exists(&self, name: &Name) -> bool {
        self.variables.iter().any(|variable| variable.name == name.0 && variable.kind() == name.1)
    }

    fn is_new(&self, holds: impl Fn(&Listing, &Whereabouts) -> bool) -> bool {
        holds(self.matching.new, self.after) && !holds(self.matching.old, self.before)
    }

    /// Gives the statements that must be run first, to make new variables, in order.
    pub fn check(&self) -> Result<BTreeSet<usize>, Refusal> {
        let Matching { old, new, backward, .. } = self.matching;
        if self.is_new(|listing, at| reach(listing, at, &|_| false).has_stray_return) {
            return Err("the running statement is now in a subroutine that was never called".into());
        }
        for (index, statement) in
            new.statements.iter().enumerate().filter(|(_, it)| it.keyword == DIM)
        {
            let is_same =
                backward[index].is_some_and(|from| old.bytes_of(from) == new.bytes_of(index));
            if let Some(name) = statement.makes.first().filter(|name| !is_same && self.exists(name))
            {
                return Err(format!("the array `{}` has a new size", name.0));
            }
        }
        let mut names: Vec<&Name> = self.matching.touched().flat_map(Statement::names).collect();
        names.sort_by_key(|name| &name.0);
        names.dedup();
        let mut first = BTreeSet::new();
        for name in names {
            if self.is_new(|listing, at| has_stray_next(listing, at, name)) {
                return Err(format!(
                    "the running statement is now inside a FOR {} that has not run",
                    name.0
                ));
            } else if !self.exists(name) && self.is_new(|listing, at| is_needed(listing, at, name))
            {
                self.initialise(name, &mut first)?;
            }
        }
        Ok(first)
    }

    /// A plain LET or DIM can be run out of its turn. If nothing makes the variable, the program
    /// is at fault, and may find that out for itself.
    fn initialise(&self, name: &Name, first: &mut BTreeSet<usize>) -> Result<(), Refusal> {
        let new = self.matching.new;
        let Some(index) = new.statements.iter().position(|it| it.makes.contains(name)) else {
            return Ok(());
        };
        let maker = &new.statements[index];
        let is_filled_elsewhere = name.1 != Kind::Number && {
            let reached = reach(new, self.after, &|it| it.makes.contains(name)).statements;
            new.statements
                .iter()
                .zip(reached)
                .any(|(it, is_reached)| !is_reached && it.fills.contains(name))
        };
        if !matches!(maker.keyword, LET | DIM) || maker.is_guarded || is_filled_elsewhere {
            return Err(format!("`{}` is new, and is set up in code that has already run", name.0));
        }
        if first.insert(index) {
            for needed in maker.needs.iter().filter(|needed| !self.exists(needed)) {
                self.initialise(needed, first)?;
            }
        }
        Ok(())
    }

    /// The first edited statement that the program will not come to while it stays in its present
    /// loop. `read` is how far READ has got, as an offset.
    pub fn already_run(&self, read: usize, except: &BTreeSet<usize>) -> Option<&Statement> {
        let new = self.matching.new;
        let outermost = self.after.returns.last().unwrap_or(&self.after.resume).as_ref()?.next(new);
        let goes_to =
            |it: &Statement| matches!(it.keyword, GO_TO | RUN).then(|| target(new, it))?;
        let ahead = new
            .statements
            .iter()
            .zip(reach(new, self.after, &|_| false).statements)
            .skip(outermost);
        let heads = ahead.filter(|(_, is_reached)| *is_reached).filter_map(|(it, _)| goes_to(it));
        let head = heads.filter(|head| *head <= outermost).max().unwrap_or(0);
        let loop_ends = |it: &Statement| {
            goes_to(it).is_some_and(|to| to < head)
                && it.bytes.start >= new.statements[head].bytes.start
        };
        let (soon, ever) = (reach(new, self.after, &loop_ends), from_start(new));
        let is_passed = |index: usize| match new.statements[index].keyword {
            REM | DEF_FN | tsdev_model::charset::ENTER => false,
            DATA => self.matching.first_difference(index) < read,
            _ => !soon.statements[index] && ever[index] && !except.contains(&index),
        };
        let mut edited = (0..new.statements.len()).filter(|index| self.matching.is_changed(*index));
        edited.find(|index| is_passed(*index)).map(|index| &new.statements[index])
    }
}

/// What RUN can reach. The rest has not run, and never will.
fn from_start(listing: &Listing) -> Vec<bool> {
    let start = Whereabouts {
        resume: Some(Spot::Before(0)),
        returns: Vec::new(),
        loops: Default::default(),
    };
    reach(listing, &start, &|_| false).statements
}
