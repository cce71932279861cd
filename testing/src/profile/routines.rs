//! A build's machine code, cut into routines.

use std::collections::BTreeMap;

use tsdev_project::Build;
use tsdev_project::map::{Symbol, SymbolKind};

pub struct Routines {
    /// For each byte of the project's machine code, where its statement and its routine start.
    starts: Vec<Option<(u16, u16)>>,
    names: BTreeMap<u16, String>,
}

/// The labels that routines start at: those at instructions, but for local ones.
fn names(build: &Build) -> BTreeMap<u16, String> {
    let is_routine = |symbol: &&Symbol| {
        let is_placed = |at: i64| {
            build.map.unit(symbol.unit).runs.iter().any(|run| run.contains(&(at as usize)))
        };
        symbol.kind == SymbolKind::Code
            && symbol.is_public
            && !symbol.name.contains('.')
            && symbol.value.is_some_and(is_placed)
    };
    let mut labels: Vec<&Symbol> = build.map.symbols.iter().filter(is_routine).collect();
    labels.sort_by_key(|label| &label.name);
    labels.into_iter().filter_map(|label| Some((label.value? as u16, label.name.clone()))).collect()
}

impl Routines {
    pub fn of(build: &Build) -> Routines {
        let (names, mut starts) = (names(build), vec![None; 0x10000]);
        let (mut routine, mut end) = (0, 0);
        for at in &build.map.placements {
            if end != usize::from(at.address) || names.contains_key(&at.address) {
                routine = at.address;
            }
            end = at.end();
            starts[at.address.into()..end].fill(Some((at.address, routine)));
        }
        Routines { starts, names }
    }

    /// The start of the statement that has the byte at `address`.
    pub fn statement_at(&self, address: u16) -> Option<u16> {
        self.starts[usize::from(address)].map(|(statement, _)| statement)
    }

    /// The start of the routine that has it.
    pub fn routine_at(&self, address: u16) -> Option<u16> {
        self.starts[usize::from(address)].map(|(_, routine)| routine)
    }

    pub fn name(&self, start: u16) -> String {
        self.names.get(&start).cloned().unwrap_or_else(|| format!("${start:04X}"))
    }
}
