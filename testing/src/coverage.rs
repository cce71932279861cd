//! Which lines of the sources have run.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use tsdev_model::{Location, Sources, Span};
use tsdev_project::Build;

#[derive(Default)]
pub struct Coverage {
    pub(crate) statements: FxHashSet<Span>,
    /// By the index of a location.
    instructions: Vec<bool>,
}

impl Coverage {
    /// The instruction at `location` is about to run.
    pub(crate) fn note(&mut self, location: Location) {
        let index = location.canonical().index();
        self.instructions.resize(self.instructions.len().max(index + 1), false);
        self.instructions[index] = true;
    }

    /// For each file, every line that has something to run, counted from 1, and whether it has.
    pub fn lines<'a>(
        &self,
        build: &Build,
        sources: &'a Sources,
    ) -> BTreeMap<&'a Path, BTreeMap<usize, bool>> {
        let mut files: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut add = |span: Span, has_run: bool| {
            let file = sources.file(span.file);
            let lines = files.entry(file.path.as_path()).or_default();
            *lines.entry(file.line_index(span.start) + 1).or_default() |= has_run;
        };
        for analysis in build.analyses() {
            for statement in
                analysis.statements.iter().filter(|it| it.is_active() && !it.is_added())
            {
                if let Some(span) = analysis.span(statement) {
                    add(span, self.statements.contains(&span));
                }
            }
        }
        for placement in build.map.instructions() {
            add(placement.span, self.instructions.get(placement.range().start) == Some(&true));
        }
        files
    }
}
