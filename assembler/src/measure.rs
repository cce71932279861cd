//! What sjasmplus can ask of a label besides its value: `sizeof label`, `$$$label` and `$$$$label`.
//!
//! Only the labels that are asked about are measured, from the pass after the question.

use crate::pass::Pass;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    /// Where its bytes are loaded, which inside `phase` is not its value.
    pub address: usize,
    /// What `$$$$` gives.
    pub page_number: i64,
    pub size: usize,
}

/// A label whose bytes are still being counted.
pub struct OpenMeasure {
    name: String,
    start: Measure,
    /// A label at this level or a lower one ends it.
    level: usize,
}

impl Pass<'_, '_> {
    /// Each file and macro is two levels down, since local labels have one of their own.
    fn label_level(&self, is_local: bool) -> usize {
        let calls = std::iter::successors(self.call.as_deref(), |call| call.outer.as_deref());
        2 * (self.open_files.len() + calls.count()) + if is_local { 1 } else { 0 }
    }

    /// Notes the definition of `name`. With no `size` of its own, it reaches to the next label.
    #[inline]
    pub fn begin_measure(&mut self, name: &str, size: Option<usize>) {
        if !self.symbols.has_measures() {
            return;
        }
        let is_local = name.trim_start_matches('@').starts_with('.');
        self.end_measures(is_local);
        let name = self.whole_name(name, false).into_owned();
        let start = Measure {
            address: self.loaded_address(),
            page_number: self.loaded_page_number(),
            size: 0,
        };
        match size {
            Some(size) => self.symbols.set_measure(&name, Measure { size, ..start }),
            None => {
                let level = self.label_level(is_local);
                self.measures.push(OpenMeasure { name, start, level });
            }
        }
    }

    /// Ends the labels of this file or macro, or only its local ones.
    pub fn end_measures(&mut self, only_local: bool) {
        if !self.measures.is_empty() {
            self.end_measures_from(self.label_level(only_local));
        }
    }

    pub fn end_measures_from(&mut self, level: usize) {
        while let Some(open) = self.measures.pop_if(|open| open.level >= level) {
            let size = self.loaded_address().saturating_sub(open.start.address);
            self.symbols.set_measure(&open.name, Measure { size, ..open.start });
        }
    }
}
