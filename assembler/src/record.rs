//! What an assembly knows besides its bytes: where each name is used, and which bytes hold addresses.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tsdev_model::{Location, Page, Span};

use crate::Placement;
use crate::expression::{Derivation, Value};
use crate::overlap::Owners;
use crate::pass::{MEMORY_SIZE, PLACEMENT_LIMIT, Pass};
use crate::relocate::Motion;
use crate::symbols::Symbols;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Label,
    /// From `equ`.
    Constant,
    /// From `defl` or `=`. It has its last value.
    Variable,
    /// A structure's size.
    Structure,
    /// An offset in a structure.
    Field,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Whole, with its module and the label that owns it.
    pub name: String,
    pub kind: SymbolKind,
    /// None only where there are errors.
    pub value: Option<i64>,
    /// The page at a label's address. A constant has the one it is given, or else that of its label.
    pub page: Page,
    pub span: Span,
    /// Numbered labels are not, and nor are those that belong to one use of a macro.
    pub is_public: bool,
    /// For a constant that may be some of an address.
    pub origin: Option<Origin>,
}

/// How a value was worked out from a name that may stand for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub part: Part,
    /// The whole address that the value holds some of.
    pub target: u16,
    /// What `target` is an offset from.
    pub base: Named,
}

/// What a name in an expression stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    /// An index into [`Assembly::symbols`](crate::Assembly::symbols).
    Own(u32),
    /// An index into [`Records::externals`].
    External(u32),
    /// `$`, with its value.
    Here(Location),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub span: Span,
    pub named: Named,
}

/// How a field holds an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Word,
    Low,
    High,
    /// As the distance of `jr` or `djnz`.
    Relative,
    /// In this many bytes, by some other calculation.
    Derived(u8),
}

/// Bytes that may hold some of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Where they are loaded.
    pub location: Location,
    pub origin: Origin,
}

/// Room for some of one structure, end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub location: Location,
    pub count: u16,
    /// An index into [`Assembly::symbols`](crate::Assembly::symbols).
    pub structure: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Records {
    /// The symbols from elsewhere that are used.
    pub externals: Vec<String>,
    /// In order of place. A macro's line has one for each thing that a name there has meant.
    pub references: Vec<Reference>,
    /// In order of location.
    pub fields: Vec<Field>,
    pub instances: Vec<Instance>,
    /// The whole name of each module.
    pub modules: BTreeSet<String>,
    /// The words that `sldopt comment` names, and the comments that have one.
    pub comment_keywords: Vec<String>,
    pub comments: Vec<Comment>,
}

/// A comment that is meant for a debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub span: Span,
    /// The outermost call, if it is in a macro.
    pub call: Option<Span>,
    /// Where its line runs.
    pub location: Location,
}

/// A value in the statement being read: its offset there, its size, and where it came from.
pub type Operand = (usize, usize, Option<Derivation>);

/// Gathers the records of one pass.
#[derive(Default)]
pub struct Recorder {
    pub records: Records,
    external_indices: FxHashMap<String, u32>,
    /// How many references there were when the repeated ones were last dropped.
    distinct_references: usize,
    /// Of each constant and variable that has one, by its index.
    definitions: FxHashMap<u32, Derivation>,
    /// Of the expressions in the statement being read.
    derivations: Vec<Derivation>,
    pub operands: Vec<Operand>,
    /// Those whose part is known only once every symbol is defined, each with its placement's index.
    fields: Vec<(Location, usize, Derivation, u32)>,
    /// The instance in the statement being read, and those before it with their placements' indices.
    pub instance: Option<Instance>,
    instances: Vec<(Instance, u32)>,
}

/// The size that stands for the distance of a relative jump.
pub const RELATIVE: usize = 0;

impl Recorder {
    pub fn begin_statement(&mut self) {
        self.instance = None;
        self.derivations.clear();
        self.operands.clear();
    }

    pub fn external(&mut self, name: &str) -> Named {
        if let Some(index) = self.external_indices.get(name) {
            return Named::External(*index);
        }
        let index = self.records.externals.len() as u32;
        self.records.externals.push(name.to_owned());
        self.external_indices.insert(name.to_owned(), index);
        Named::External(index)
    }

    pub fn refer(&mut self, span: Span, named: Named) {
        self.records.references.push(Reference { span, named });
        // A repeat reads the same names again and again.
        if self.records.references.len() > 2 * self.distinct_references + MEMORY_SIZE {
            self.drop_repeated_references();
        }
    }

    fn drop_repeated_references(&mut self) {
        self.records.references.sort();
        self.records.references.dedup();
        self.distinct_references = self.records.references.len();
    }

    /// Keeps an expression's derivation until the end of its statement, and gives its index.
    pub fn keep(&mut self, derivation: Derivation) -> u32 {
        self.derivations.push(derivation);
        self.derivations.len() as u32 - 1
    }

    pub fn derivation_of(&self, value: Value) -> Option<Derivation> {
        self.derivations.get(value.derivation? as usize).copied()
    }

    pub fn define(&mut self, symbol: u32, derivation: Option<Derivation>) {
        match derivation {
            Some(derivation) => self.definitions.insert(symbol, derivation),
            None => self.definitions.remove(&symbol),
        };
    }

    pub fn definition(&self, symbol: u32) -> Option<Derivation> {
        self.definitions.get(&symbol).copied()
    }

    /// The statement's bytes from `first` on have become the placement with this `index`.
    /// A value that is split between two pages is in neither.
    pub fn place(&mut self, at: &Placement, first: usize, index: u32) {
        for (offset, size, derivation) in &self.operands {
            if let Some(derivation) = derivation.filter(|_| self.fields.len() < PLACEMENT_LIMIT)
                && let Some(offset) = offset.checked_sub(first)
                && offset + size.max(&1) <= at.length
            {
                let location = Location::from_index(at.range().start + offset);
                self.fields.push((location, *size, derivation, index));
            }
        }
        if let Some(instance) = self.instance.take() {
            self.instances.push((instance, index));
        }
    }

    pub fn forget_overwritten(&mut self, owners: &Owners, placements: &[Placement]) {
        self.fields.retain(|(location, size, _, index)| {
            owners.is_intact(*index, *location, (*size).max(1))
        });
        self.instances.retain(|(instance, index)| {
            owners.is_intact(*index, instance.location, placements[*index as usize].length)
        });
    }

    pub fn finish(mut self, symbols: Symbols) -> (Vec<Symbol>, Records) {
        self.records.comment_keywords = symbols.comment_keywords().to_vec();
        self.drop_repeated_references();
        self.records.instances = self.instances.iter().map(|(instance, _)| *instance).collect();
        for (location, size, derivation, _) in std::mem::take(&mut self.fields) {
            let Some(origin) = derivation.origin(|symbol| self.definition(symbol)) else {
                continue;
            };
            let part = match (origin.part, size) {
                (_, RELATIVE) => Part::Relative,
                (Part::Word, 1) => Part::Low,
                (Part::Derived(_), _) => Part::Derived(size as u8),
                (part, _) => part,
            };
            self.records.fields.push(Field { location, origin: Origin { part, ..origin } });
        }
        self.records.fields.sort_by_key(|field| field.location.index());
        let origin_of =
            |symbol: u32| self.definition(symbol)?.origin(|other| self.definition(other));
        (symbols.into_list(origin_of), self.records)
    }
}

impl Pass<'_, '_> {
    /// Notes that `value` fills `size` bytes, from `offset` in the statement's.
    #[inline]
    pub fn note_operand(&mut self, value: Value, offset: usize, size: usize) {
        if value.motion != Motion::Still {
            self.list_relocation(value, offset, size);
        }
        if let Some(recorder) = &mut self.output.recorder
            && value.derivation.is_some()
        {
            recorder.operands.push((offset, size, recorder.derivation_of(value)));
        }
    }
}
