//! Where a run's time went.

mod heat_map;
mod tally;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tsdev_emulator::Input;
use tsdev_live::Session;
use tsdev_model::Span;
use tsdev_project::Build;

use crate::Ending;
use crate::probe::{Event, Probe};
use tally::Spent;
pub(crate) use tally::Tally;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// Without the project's machine code that it calls.
    Line(u16),
    /// From its label to the next, with the ROM routines that it calls.
    Routine(String),
    Instruction(u16),
    /// The ROM's keyboard scan; on a ZX81 in SLOW, its display.
    Interrupts,
    /// RUN itself, before the first line.
    Start,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub work: Work,
    pub span: Option<Span>,
    pub t_states: u64,
    /// How often its start was passed.
    pub runs: u64,
}

pub struct Profile {
    /// Hottest first. They add up to `t_states`.
    pub entries: Vec<Entry>,
    /// The routines' time again, by instruction, hottest first.
    pub instructions: Vec<Entry>,
    /// From the start of RUN until the program stopped, by the machine's clock.
    pub t_states: u64,
    pub frames: u64,
    pub ending: Option<Ending>,
}

fn entry(work: Work, span: Option<Span>, spent: Spent) -> Entry {
    Entry { work, span, t_states: spent.t_states.max(0) as u64, runs: spent.runs }
}

/// The labels that routines start at: those at instructions, but for local ones.
fn routine_names(build: &Build) -> BTreeMap<u16, &str> {
    let instructions = build.placements.iter().filter(|at| at.is_instruction);
    let starts: BTreeSet<i64> = instructions.map(|at| at.address.into()).collect();
    let labels =
        build.symbols.iter().filter(|(name, value)| !name.contains('.') && starts.contains(value));
    labels.map(|(name, address)| (*address as u16, name.as_str())).collect()
}

impl Profile {
    /// Runs a session that has just been started with `build`, until it stops or `frames` have
    /// passed. `input` gives what is held in each frame.
    pub fn run(
        session: Session,
        build: &Build,
        frames: u64,
        input: impl Fn(u64) -> Input,
    ) -> Profile {
        let mut probe = Probe::new(session, build);
        probe.start_tally();
        while probe.frames < frames && probe.ending.is_none() {
            probe.set_input(input(probe.frames));
            while !matches!(probe.advance(), Event::FrameEnd | Event::Ended) {}
        }
        Profile::of(probe)
    }

    pub(crate) fn of(mut probe: Probe) -> Profile {
        let build = probe.build;
        let mut tally = probe.take_tally().unwrap_or_else(|| Tally::new(build, probe.t_states));
        if probe.ending.is_none() {
            tally.resume();
        }
        tally.settle();
        let (names, mut instructions) = (routine_names(build), Vec::new());
        let mut placements: Vec<_> = build.placements.iter().collect();
        placements.sort_by_key(|at| at.address);
        let (mut entries, mut end) = (Vec::<Entry>::new(), 0);
        for at in placements {
            let spent = tally.instructions[usize::from(at.address)];
            let own = entry(Work::Instruction(at.address), Some(at.call.unwrap_or(at.span)), spent);
            match (
                entries.last_mut().filter(|_| end == usize::from(at.address)),
                names.get(&at.address),
            ) {
                (Some(routine), None) => routine.t_states += own.t_states,
                (_, name) => {
                    let name = name
                        .map_or_else(|| format!("${:04X}", at.address), |name| (*name).to_owned());
                    entries.push(Entry { work: Work::Routine(name), ..own.clone() });
                }
            }
            end = usize::from(at.address) + at.length;
            instructions.push(own);
        }
        entries.extend(
            tally.lines.iter().map(|((line, span), spent)| entry(Work::Line(*line), *span, *spent)),
        );
        entries.extend([
            entry(Work::Interrupts, None, tally.interrupts),
            entry(Work::Start, None, tally.start),
        ]);
        for list in [&mut entries, &mut instructions] {
            list.retain(|entry| entry.t_states > 0);
            list.sort_by_key(|entry| (Reverse(entry.t_states), entry.span));
        }
        let t_states = probe.t_states - tally.stopped.unwrap_or(0) as u64;
        Profile { entries, instructions, t_states, frames: probe.frames, ending: probe.ending }
    }
}
