//! The symbol table, which lives from pass to pass. Names here are whole: `scope` makes them.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use indexmap::IndexMap;
use indexmap::map::Entry as Slot;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tsdev_model::{FileId, Span};

use crate::Symbol;
use crate::expression::{Step, evaluate};
use crate::scope::{is_private, shown};
use crate::syntax::Syntax;

/// Past this many, a chain of forward references takes a pass for each link.
const FORMULA_LIMIT: usize = 500_000;

/// Where a value that may yet change comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The last definition of the symbol with this index.
    Symbol(u32),
    Formula(u32),
}

struct Entry {
    /// The previous pass's, until this one defines it.
    value: Option<i64>,
    span: Span,
    is_defined: bool,
    is_variable: bool,
    formula: Option<u32>,
    /// For an `equ` of plain numbers, which no pass can change, the length of the statement.
    fixed_length: Option<NonZeroU16>,
    /// The value that this pass used before reaching the definition.
    assumed: Option<Option<i64>>,
}

/// A definition that rests on something further on.
struct Formula {
    steps: Vec<Step>,
    value: Option<i64>,
}

/// What a label, `equ` or `defl` says.
pub struct Definition<'a> {
    pub value: Option<i64>,
    pub span: Span,
    pub is_variable: bool,
    pub steps: &'a [Step],
}

#[derive(Default)]
pub struct Symbols {
    entries: IndexMap<String, Entry, FxBuildHasher>,
    formulas: Vec<Formula>,
    /// How many entries the previous pass left.
    inherited: usize,
    /// The entry after the one last defined. A later pass nearly always defines it next.
    expected: usize,
    /// Whether this pass looked for a name that had no entry.
    has_missed: bool,
    /// The names with a leading underscore that are defined twice, and so are local.
    reused: FxHashSet<String>,
    /// The names that `ifused` asks about, and whether each has been.
    usage: FxHashMap<String, (bool, Span)>,
    /// Something learnt in this pass that changes how earlier lines are read.
    discovery: Option<(String, Span)>,
}

impl Symbols {
    /// Gives a symbol whose change in this pass means that another is needed.
    pub fn end_pass(&mut self) -> Option<(String, Span)> {
        let mut entries = self.entries.iter().enumerate();
        let moved = entries.find(|(index, (_, entry))| {
            entry.assumed.is_some_and(|assumed| !entry.is_defined || assumed != entry.value)
                || self.has_missed && *index >= self.inherited
        });
        let moved = moved.map(|(_, (name, entry))| (shown(name).to_owned(), entry.span));
        moved.or(self.discovery.take())
    }

    pub fn begin_pass(&mut self, syntax: Option<Syntax>) {
        self.rework_formulas(syntax);
        self.entries.retain(|_, entry| {
            if let Some(formula) = entry.formula.take() {
                entry.value = self.formulas[formula as usize].value;
            }
            entry.assumed = None;
            std::mem::take(&mut entry.is_defined)
        });
        self.formulas.clear();
        self.expected = 0;
        (self.inherited, self.has_missed, self.discovery) = (self.entries.len(), false, None);
    }

    /// Works each formula out again after those that it rests on, so that a chain of forward
    /// references of any length costs one more pass.
    fn rework_formulas(&mut self, syntax: Option<Syntax>) {
        let source = |link| match link {
            Link::Formula(index) => Ok(index as usize),
            Link::Symbol(index) => {
                let entry = &self.entries[index as usize];
                entry.formula.map(|index| index as usize).ok_or(entry.value)
            }
        };
        let (mut is_met, mut stack) = (vec![false; self.formulas.len()], Vec::new());
        let mut pending: Vec<_> = (0..self.formulas.len()).map(|index| (index, false)).collect();
        while let Some((index, is_ready)) = pending.pop() {
            if is_ready {
                let mut steps = std::mem::take(&mut self.formulas[index].steps);
                for step in &mut steps {
                    if let Step::Guess(link, value) = step {
                        *value = source(*link).map_or_else(|own| own, |at| self.formulas[at].value);
                    }
                }
                self.formulas[index].value = evaluate(&steps, syntax, &mut stack).ok();
            } else if !std::mem::replace(&mut is_met[index], true) {
                pending.push((index, true));
                pending.extend(self.formulas[index].steps.iter().filter_map(|step| match step {
                    Step::Guess(link, _) => Some((source(*link).ok()?, false)),
                    _ => None,
                }));
            }
        }
    }

    /// Fails with the place of an earlier definition.
    pub fn define(&mut self, name: &str, definition: Definition) -> Result<(), Span> {
        let Definition { value, span, is_variable, steps } = definition;
        let is_guess = steps.iter().any(|step| matches!(step, Step::Guess(..)));
        let formula = (is_guess && self.formulas.len() < FORMULA_LIMIT).then(|| {
            self.formulas.push(Formula { steps: steps.to_vec(), value });
            self.formulas.len() as u32 - 1
        });
        let new = Entry {
            value,
            span,
            is_defined: true,
            is_variable,
            formula,
            fixed_length: None,
            assumed: None,
        };
        let is_expected =
            self.entries.get_index(self.expected).is_some_and(|(next, _)| next == name);
        let (index, old) = match is_expected {
            true => (self.expected, &mut self.entries[self.expected]),
            false => match self.entries.entry(name.to_owned()) {
                Slot::Occupied(old) => (old.index(), old.into_mut()),
                Slot::Vacant(room) => {
                    self.expected = room.index() + 1;
                    room.insert(new);
                    return Ok(());
                }
            },
        };
        if old.is_defined && !(old.is_variable && is_variable) {
            return Err(old.span);
        }
        (*old, self.expected) = (Entry { assumed: old.assumed, ..new }, index + 1);
        Ok(())
    }

    /// Notes that the statement which has just defined the symbol at `span` need not be read again.
    pub fn fix(&mut self, span: Span, statement_end: usize) {
        let last = self.entries.get_index_mut(self.expected.wrapping_sub(1));
        if let Some((name, entry)) = last.filter(|(_, entry)| entry.span == span) {
            let length = u16::try_from(statement_end - span.start).ok().and_then(NonZeroU16::new);
            entry.fixed_length = length.filter(|_| name.len() == span.range().len());
        }
    }

    /// If the statement at `start` is such a one, defines its symbol again. Gives the name, and the
    /// length of the statement.
    pub fn repeat_fixed(&mut self, file: FileId, start: usize) -> Option<(&str, usize)> {
        let (name, entry) = self.entries.get_index_mut(self.expected)?;
        let is_here = (entry.span.file, entry.span.start) == (file, start) && !entry.is_defined;
        let length = entry.fixed_length.filter(|_| is_here)?;
        (entry.is_defined, self.expected) = (true, self.expected + 1);
        Some((name, length.get().into()))
    }

    pub fn find(&mut self, name: &str) -> Option<Step> {
        let Some((index, _, entry)) = self.entries.get_full_mut(name) else {
            self.has_missed = true;
            return None;
        };
        if !entry.is_defined {
            entry.assumed = Some(entry.value);
        }
        Some(match (entry.formula, entry.value) {
            (Some(formula), value) => Step::Guess(Link::Formula(formula), value),
            (None, Some(value)) if entry.is_defined => Step::Number(value),
            (None, value) => Step::Guess(Link::Symbol(index as u32), value),
        })
    }

    /// Whether this pass has reached a definition of `name`.
    pub fn is_defined(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| entry.is_defined)
    }

    pub fn is_reused(&self, name: &str) -> bool {
        self.reused.contains(name)
    }

    pub fn reuse(&mut self, name: &str, span: Span) {
        self.reused.insert(name.to_owned());
        self.discovery = Some((name.to_owned(), span));
    }

    pub fn is_used(&mut self, name: &str, span: Span) -> bool {
        if !self.usage.contains_key(name) {
            self.discovery = Some((name.to_owned(), span));
        }
        self.usage.entry(name.to_owned()).or_insert((false, span)).0
    }

    pub fn mark_used(&mut self, name: &str) {
        if !self.usage.is_empty()
            && let Some((is_used @ false, span)) = self.usage.get_mut(name)
        {
            *is_used = true;
            self.discovery = Some((name.to_owned(), *span));
        }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn into_public(self) -> BTreeMap<String, Symbol> {
        let entries = self.entries.into_iter();
        let public = entries.filter(|(name, entry)| entry.is_defined && !is_private(name));
        let mut symbols: Vec<_> = public
            .filter_map(|(name, entry)| {
                Some((name, Symbol { value: entry.value?, span: entry.span }))
            })
            .collect();
        // The map would sort them, but this is much quicker, and leaves it little to do.
        symbols.sort_by_cached_key(|(name, _)| {
            let head = std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0));
            u128::from_be_bytes(head)
        });
        symbols.into_iter().collect()
    }
}
