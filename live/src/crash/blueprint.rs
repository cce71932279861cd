//! What a build says of its code and data, for judging a run by.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tsdev_model::Location;
use tsdev_project::Build;
use tsdev_project::map::{Content, Map, Placement, SymbolKind};

use crate::Session;
use crate::version::Layout;

/// This many zeros may have been written out to make room for a stack.
const SMALLEST_STACK: usize = 8;

pub struct Blueprint {
    pub map: Arc<Map>,
    pub layout: Arc<Layout>,
    /// The build is all of a ZX81's memory. With 1K, its stack may be meant to eat code that has run.
    pub is_image: bool,
    /// The last byte of each stretch of code or data that has room for a stack above it.
    fences: Vec<Location>,
}

impl Blueprint {
    /// None for a build with no instructions, or whose sources are only what could be told of a
    /// snapshot. `layout` is made only if it is needed.
    pub fn of(build: &Build, layout: impl FnOnce() -> Arc<Layout>) -> Option<Arc<Blueprint>> {
        build.map.instructions().next().filter(|_| build.base.is_none())?;
        let (map, layout, is_image) = (build.map.clone(), layout(), build.image.is_some());
        let fences = if is_image { Vec::new() } else { fences(&map, &layout) };
        Some(Arc::new(Blueprint { map, layout, is_image, fences }))
    }

    pub fn starts_instruction(&self, address: Location) -> bool {
        let address = address.canonical();
        self.layout.is_instruction(address)
            && self.map.placement_at(address).is_some_and(|at| at.location() == address)
    }

    pub fn content_at(&self, address: Location) -> Option<Content> {
        self.map.placement_at(address).map(|placement| placement.content)
    }
}

fn fences(map: &Map, layout: &Layout) -> Vec<Location> {
    let labels = map.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Data);
    let labelled: FxHashSet<Location> = labels.filter_map(|label| label.location()).collect();
    let is_room = |at: &Placement| match at.content {
        Content::Space => true,
        Content::Values { .. } if at.length >= SMALLEST_STACK => {
            layout.slice(at.location().range(at.length)).iter().all(|byte| *byte == 0)
        }
        _ => false,
    };
    let mut fences = Vec::new();
    for (index, at) in map.placements.iter().enumerate().filter(|(_, at)| at.length > 0) {
        let next =
            map.placements.get(index + 1).filter(|next| at.range().end == next.range().start);
        if next.is_none_or(is_room) && (!is_room(at) || labelled.contains(&at.location())) {
            fences.push(Location::from_index(at.range().end - 1));
        }
    }
    fences
}

impl Session {
    /// The same, by the build that it has.
    pub(crate) fn forget_past(&mut self) {
        self.set_blueprint(self.guard.blueprint.clone());
    }

    /// Judges the run by another build from now on. What the CPU did under the last is forgotten.
    pub(crate) fn set_blueprint(&mut self, blueprint: Option<Arc<Blueprint>>) {
        let sp = self.machine.cpu.sp;
        let witness = self.machine.witness_mut();
        witness.start_afresh();
        witness.stack_base = sp;
        for fence in blueprint.iter().flat_map(|blueprint| &blueprint.fences) {
            witness.set_fence(*fence, true);
        }
        self.guard = super::Guard { is_on: true, blueprint, ..Default::default() };
    }

    /// Whether one of the build's instructions starts there, and has its own opcode still.
    pub(crate) fn is_own_instruction(&self, address: Location) -> bool {
        self.guard.blueprint.as_ref().is_some_and(|blueprint| {
            blueprint.layout.byte(address.canonical()) == Some(self.machine.peek_at(address))
                && blueprint.starts_instruction(address)
        })
    }
}
