//! The names of structured BASIC, and what the machine calls them.

use tsdev_basic::analysis::VariableName;
use tsdev_basic::structure::{Meaning, Structure, WrittenName};
use tsdev_model::Dialect;

use super::{Map, Symbol, SymbolId, SymbolKind, UnitId};

impl Symbol {
    pub(super) fn of_written(name: &WrittenName, dialect: Dialect) -> Symbol {
        let (kind, value) = match &name.meaning {
            Meaning::Variable { .. } => (SymbolKind::Variable(name.kind), None),
            Meaning::Function { .. } => (SymbolKind::Function, None),
            Meaning::Parameter { .. } => (SymbolKind::Parameter, None),
            Meaning::Constant { value } => {
                (SymbolKind::Constant, tsdev_basic::list_line(value, dialect).parse().ok())
            }
        };
        Symbol { is_public: false, ..Symbol::new(&name.text, kind, name.definition, value) }
    }
}

impl Map {
    /// A unit's long names, CONSTs and blocks, if it is structured BASIC.
    pub fn structure(&self, unit: UnitId) -> Option<&Structure> {
        self.unit(unit).analysis.as_ref()?.structure.as_deref()
    }

    /// A structured unit's symbols end with its structure's names, in their order.
    pub fn written_names(&self, unit: UnitId) -> impl Iterator<Item = (SymbolId, &WrittenName)> {
        let names = self.structure(unit).map_or(&[][..], |structure| &structure.names);
        (self.unit(unit).symbols.end - names.len() as u32..).map(SymbolId).zip(names)
    }

    /// All that is known of a variable, function, parameter or CONST of structured BASIC.
    pub fn written_name(&self, id: SymbolId) -> Option<&WrittenName> {
        let unit = self.symbol(id).unit;
        let from_end = (self.unit(unit).symbols.end - id.0) as usize;
        let names = &self.structure(unit)?.names;
        names.get(names.len().checked_sub(from_end)?)
    }

    /// What the machine calls a variable, in any notation.
    pub fn stored_variable(&self, id: SymbolId) -> Option<VariableName> {
        let symbol = self.symbol(id);
        let SymbolKind::Variable(kind) = symbol.kind else { return None };
        let stored = self.written_name(id).and_then(WrittenName::stored);
        Some(VariableName { text: stored.unwrap_or(&symbol.name).to_owned(), kind })
    }

    /// The symbol of one of the machine's variables in a unit of BASIC, in any notation.
    pub fn variable_symbol(&self, unit: UnitId, stored: &VariableName) -> Option<SymbolId> {
        let mut ids = self.symbols_of(unit).map(|(id, _)| id);
        ids.find(|id| self.stored_variable(*id).as_ref() == Some(stored))
    }
}
