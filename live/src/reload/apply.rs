//! Changing the program of a session that is between two statements.

use std::collections::{BTreeMap, BTreeSet};

use tsdev_basic::Number;
use tsdev_basic::number::Calculator;
use tsdev_model::charset::ENTER;
use tsdev_model::{sysvar, token};

use super::code::{self, Replacement};
use super::hazards::Outlook;
use super::listing::Listing;
use super::matching::Matching;
use super::positions::{Mover, Spot, Whereabouts, go_on_at};
use super::{Changes, Refusal, Version};
use crate::{Event, Landmark, Session, Value, Variable};

/// What must stay free above the calculator stack for BASIC to go on.
const MARGIN: usize = 100;
const ZX81_MARGIN: usize = 64;
/// How long a new variable's LET or DIM may take.
const PATIENCE_FRAMES: usize = 300;

/// `basic` and `code` are the builds that those two in memory came from.
pub fn between_statements(
    session: &mut Session,
    basic: &Version,
    code: &Version,
    new: &Version,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    let replacement = match code::has_same_shape(code, new) {
        true => None,
        false => Some(Replacement::plan(&session.machine, code, new)?),
    };
    replacement.iter().try_for_each(|replacement| replacement.check_hooks(session))?;
    check_stack(session)?;
    let (old_listing, new_listing) = running_listings(session, basic, new)?;
    let is_main = std::ptr::eq(old_listing, &basic.listings[0]);
    let labels = basic.build.labels.iter().filter(|_| is_main);
    let labelled =
        labels.filter_map(|(name, old)| Some((*old, *new.build.labels.get(name)?))).collect();
    let matching = Matching::new(old_listing, new_listing, &labelled);
    count(&matching, changes)?;
    let mover = Mover { matching: &matching, labelled };

    let variables = session.variables();
    let before = Whereabouts::read(session, old_listing, &variables);
    let after = mover.whereabouts(&before);
    let outlook =
        Outlook { matching: &matching, before: &before, after: &after, variables: &variables };
    let first = outlook.check()?;
    let followers = follow_names(&variables, &mover, replacement.as_ref())?;

    if replacement.is_none() {
        code::patch(&mut session.machine, code, new);
    }
    for (address, value) in followers {
        let value = Calculator::new(old_listing.dialect).storable(value);
        session.machine.poke_bytes(address, &value.0);
    }
    mover.renumber_system(session);
    let read = rewrite(session, &mover, code, new)?;
    after.write(session, new_listing);
    replacement.iter().for_each(|replacement| replacement.write(&mut session.machine));
    changes.already_run = outlook.already_run(read, &first).and_then(|statement| statement.span);
    run_first(session, new_listing, &first, after.resume, changes)
}

/// Only GO SUBs and the address that errors return to may be on the machine stack.
fn check_stack(session: &Session) -> Result<(), Refusal> {
    let err_sp = session.machine.peek_word(session.machine.model().shared.err_sp);
    match session.machine.cpu.sp == err_sp.wrapping_add(if session.is_zx81() { 2 } else { 0 }) {
        true => Ok(()),
        false => Err("machine code has rearranged BASIC's stack".into()),
    }
}

/// The main program or the part that is in memory, as it was and as it is to be.
fn running_listings<'a>(
    session: &Session,
    old: &'a Version,
    new: &'a Version,
) -> Result<(&'a Listing, &'a Listing), Refusal> {
    let range = session.program_range();
    let stored = session.machine.peek_bytes(range.start, range.len() as u16);
    let has_its_lines = |listing: &&Listing| {
        let lengths = |line: &super::listing::LineEntry| line.bytes.start + 2..line.bytes.start + 4;
        listing.bytes.len() == stored.len()
            && listing
                .lines
                .iter()
                .all(|line| listing.bytes[lengths(line)] == stored[lengths(line)])
    };
    let likeness = |listing: &Listing| {
        listing.bytes.iter().zip(&stored).filter(|(built, stored)| built == stored).count()
    };
    let candidates = old.listings.iter().zip(&new.listings).filter(|(old, _)| has_its_lines(old));
    candidates
        .rev()
        .max_by_key(|(old, _)| likeness(old))
        .ok_or_else(|| "the program's lines have changed while it ran".into())
}

fn count(matching: &Matching, changes: &mut Changes) -> Result<(), Refusal> {
    let Matching { old, new, forward, backward } = matching;
    let is_real = |listing: &Listing, index: usize| {
        listing.statements[index].keyword != ENTER && !listing.statements[index].is_code
    };
    let pairs = || forward.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)));
    let removed =
        (0..forward.len()).filter(|from| forward[*from].is_none() && is_real(old, *from)).count();
    let added =
        (0..backward.len()).filter(|to| backward[*to].is_none() && is_real(new, *to)).count();
    let edited = pairs().filter(|(_, to)| matching.is_changed(*to)).count();
    let first_edit = (0..backward.len()).find(|to| matching.is_changed(*to) && is_real(new, *to));
    changes.first_edit = first_edit.and_then(|to| new.statements[to].span);
    let replaced = added.min(removed);
    (changes.edited, changes.added, changes.removed) =
        (edited + replaced, added - replaced, removed - replaced);
    let number =
        |listing: &Listing, index: usize| listing.lines[listing.statements[index].line].number;
    changes.renumbered = pairs().any(|(from, to)| number(old, from) != number(new, to));
    // On a ZX81 a picture is part of the statement that prints it.
    changes.graphics |= pairs().any(|(from, to)| {
        !matching.is_changed(to)
            && new.statements[to].text.contains("\\{")
            && old.bytes_of(from) != new.bytes_of(to)
    });
    match pairs().count() == edited && (replaced > 0 || edited > 3 || new.lines.is_empty()) {
        true => Err("nothing is left of the old program".into()),
        false => Ok(()),
    }
}

/// A variable that was given a label or an address by name, and still holds it, follows the name.
/// Gives each such variable's address and new value.
fn follow_names(
    variables: &[Variable],
    mover: &Mover,
    replacement: Option<&Replacement>,
) -> Result<Vec<(u16, Number)>, Refusal> {
    let Matching { old, new, forward, .. } = mover.matching;
    let mut renamed: BTreeMap<(&str, u16), Number> = BTreeMap::new();
    for (from, to) in old
        .statements
        .iter()
        .zip(forward)
        .filter_map(|(from, to)| Some((from, &new.statements[(*to)?])))
    {
        if let (token::LET, Some(name), Some(was), Some(is)) =
            (from.keyword, from.names().last(), from.literal, to.literal)
            && from.text == to.text
            && was != is
        {
            renamed.insert((&name.0, was.to_f64() as u16), is);
        }
    }
    let is_jump =
        |keyword: u8| matches!(keyword, token::GO_TO | token::GO_SUB | token::RESTORE | token::RUN);
    let jumpers: BTreeSet<&str> = (old.statements.iter().filter(|it| is_jump(it.keyword)))
        .flat_map(|it| it.needs.iter().map(|name| name.0.as_str()))
        .collect();
    let mut followers = Vec::new();
    for variable in variables {
        for (index, number) in (0..).zip(variable.numbers()) {
            let (name, value) = (variable.name.as_str(), number.to_f64() as u16);
            if f64::from(value) != number.to_f64() || matches!(variable.value, Value::Loop { .. }) {
                continue;
            } else if let Some(new) = renamed.get(&(name, value)) {
                followers.push((variable.address + index * 5, *new));
            } else if jumpers.contains(name)
                && mover.labelled.get(&value).is_some_and(|new| *new != value)
            {
                return Err(format!("`{name}` holds the number of a line that has moved"));
            } else if replacement.is_some_and(|replacement| replacement.is_stale(value)) {
                return Err(format!("the code has moved, and `{name}` holds an address in it"));
            }
        }
    }
    Ok(followers)
}

/// The new program, with what was POKEd into the statements that have kept their length.
fn with_pokes(stored: &[u8], matching: &Matching) -> Vec<u8> {
    let Matching { old, new, forward, .. } = matching;
    let mut bytes = new.bytes.clone();
    for (from, to) in old
        .statements
        .iter()
        .zip(forward)
        .filter_map(|(from, to)| Some((from, &new.statements[(*to)?])))
    {
        let offsets =
            from.bytes.clone().zip(to.bytes.clone()).filter(|_| from.bytes.len() == to.bytes.len());
        for (from, to) in offsets.filter(|(from, to)| old.bytes[*from] == new.bytes[*to]) {
            bytes[to] = stored[from];
        }
    }
    bytes
}

/// Puts the new lines in, and moves all that lies above them. Gives READ's offset in the program.
fn rewrite(
    session: &mut Session,
    mover: &Mover,
    old: &Version,
    new: &Version,
) -> Result<usize, Refusal> {
    let (range, is_zx81) = (session.program_range(), session.is_zx81());
    let machine = &mut session.machine;
    let (model, shared) = (machine.model(), machine.model().shared);
    let program = with_pokes(&machine.peek_bytes(range.start, range.len() as u16), mover.matching);
    let above =
        machine.peek_bytes(range.end, machine.peek_word(shared.stkend).saturating_sub(range.end));

    let (ramtop, built_for) = (machine.peek_word(shared.ramtop), new.build.clear);
    let top_of = |clear: Option<u16>| clear.map(|last| last + u16::from(is_zx81));
    let new_ramtop = match top_of(built_for) {
        _ if old.build.clear == built_for => ramtop,
        Some(wanted) if top_of(old.build.clear) == Some(ramtop) => wanted,
        wanted => wanted.unwrap_or(ramtop).min(ramtop),
    };
    let stack_move = if model.fixed_stack.is_some() { 0 } else { new_ramtop.wrapping_sub(ramtop) };
    let limit = if model.fixed_stack.is_some() {
        new_ramtop
    } else {
        machine.cpu.sp.wrapping_add(stack_move)
    };
    if usize::from(range.start)
        + program.len()
        + above.len()
        + if is_zx81 { ZX81_MARGIN } else { MARGIN }
        > limit.into()
    {
        return Err("there is no room for it beside the variables".into());
    }
    let stack = machine.peek_bytes(
        machine.cpu.sp,
        if stack_move == 0 { 0 } else { ramtop.wrapping_sub(machine.cpu.sp) + u16::from(!is_zx81) },
    );
    machine.poke_bytes(range.start, &[&program[..], &above].concat());
    machine.cpu.sp = machine.cpu.sp.wrapping_add(stack_move);
    machine.poke_bytes(machine.cpu.sp, &stack);
    machine.poke_word(shared.err_sp, machine.peek_word(shared.err_sp).wrapping_add(stack_move));
    machine.poke_word(shared.ramtop, new_ramtop);

    let growth = (program.len() as u16).wrapping_sub(range.len() as u16);
    let data = (!is_zx81).then(|| machine.peek_word(sysvar::DATADD).wrapping_sub(range.start - 1));
    for pointer in
        (shared.program_end..=shared.stkend).step_by(2).filter(|pointer| *pointer != sysvar::PROG)
    {
        if machine.peek_word(pointer) >= range.end {
            machine.poke_word(pointer, machine.peek_word(pointer).wrapping_add(growth));
        }
    }
    let Some(data) = data.filter(|data| usize::from(*data) <= range.len()) else { return Ok(0) };
    let read = mover.data_pointer(data.into());
    machine.poke_word(sysvar::DATADD, range.start - 1 + read as u16);
    Ok(read)
}

/// Runs single statements out of their turn, and then points the program at `resume` again.
fn run_first(
    session: &mut Session,
    listing: &Listing,
    statements: &BTreeSet<usize>,
    resume: Option<Spot>,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    for statement in statements {
        let name = listing.statements[*statement].makes[0].0.clone();
        go_on_at(session, listing, Spot::Before(*statement));
        let mut events = std::iter::repeat_with(|| session.advance()).take(PATIENCE_FRAMES);
        let end = events.find(|event| {
            matches!(event, Event::At(Landmark::BetweenStatements) | Event::Ended(_))
        });
        match resume.filter(|_| end.is_some() && session.is_between_statements()) {
            Some(spot) => go_on_at(session, listing, spot),
            None => return Err(format!("`{name}` is new, and cannot be set from here")),
        }
        changes.initialised.push(name);
    }
    Ok(())
}
