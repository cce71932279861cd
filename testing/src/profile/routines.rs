//! A build's machine code, cut into routines.

use std::collections::BTreeMap;

use tsdev_model::{Location, Page};
use tsdev_project::Build;
use tsdev_project::map::{Symbol, SymbolKind};

pub struct Routines {
    /// For each byte of the project's machine code, where its statement and its routine start.
    starts: Vec<Option<(Location, Location)>>,
    names: BTreeMap<Location, String>,
}

/// The labels that routines start at: those at instructions, but for local ones.
fn names(build: &Build) -> BTreeMap<Location, String> {
    let is_routine = |symbol: &&Symbol| {
        let is_placed = |at: Location| {
            build.map.unit(symbol.unit).runs.iter().any(|run| run.contains(&at.canonical().index()))
        };
        symbol.kind == SymbolKind::Code
            && symbol.is_public
            && !symbol.name.contains('.')
            && symbol.location().is_some_and(is_placed)
    };
    let mut labels: Vec<&Symbol> = build.map.symbols.iter().filter(is_routine).collect();
    labels.sort_by_key(|label| &label.name);
    labels
        .into_iter()
        .filter_map(|label| Some((label.location()?.canonical(), label.name.clone())))
        .collect()
}

impl Routines {
    pub fn of(build: &Build) -> Routines {
        let size = build.map.placements.last().map_or(0, |last| last.range().end);
        let (names, mut starts) = (names(build), vec![None; size]);
        let (mut routine, mut end) = (Location::default(), 0);
        for at in &build.map.placements {
            if end != at.range().start || names.contains_key(&at.location()) {
                routine = at.location();
            }
            end = at.range().end;
            starts[at.range()].fill(Some((at.location(), routine)));
        }
        Routines { starts, names }
    }

    /// No index of one of its locations is as large.
    pub fn size(&self) -> usize {
        self.starts.len()
    }

    fn starts_of(&self, location: Location) -> Option<(Location, Location)> {
        *self.starts.get(location.canonical().index())?
    }

    /// The start of the statement that has a byte.
    pub fn statement_at(&self, location: Location) -> Option<Location> {
        self.starts_of(location).map(|(statement, _)| statement)
    }

    /// The start of the routine that has it.
    pub fn routine_at(&self, location: Location) -> Option<Location> {
        self.starts_of(location).map(|(_, routine)| routine)
    }

    pub fn name(&self, start: Location) -> String {
        let page =
            if start.page == Page::HOME { String::new() } else { format!(" in {}", start.page) };
        self.names.get(&start).cloned().unwrap_or_else(|| format!("${:04X}{page}", start.address))
    }
}
