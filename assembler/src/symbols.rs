//! The symbol table, which lives from pass to pass.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tsdev_model::{Diagnostic, Span};

use crate::Symbol;
use crate::scanner::Parsed;

struct Entry {
    symbol: Symbol,
    /// The last pass that defined it.
    pass: usize,
}

pub struct Symbols<'a> {
    entries: FxHashMap<String, Entry>,
    external: &'a BTreeMap<String, i64>,
    pass: usize,
    /// The last label that was not local; `.name` means `scope.name`.
    scope: String,
    /// Whether this pass has used a value that it had not yet defined itself.
    looked_ahead: bool,
    first_change: Option<(String, Span)>,
}

impl<'a> Symbols<'a> {
    pub fn new(external: &'a BTreeMap<String, i64>) -> Symbols<'a> {
        let (entries, scope) = (FxHashMap::default(), String::new());
        Symbols { entries, external, pass: 0, scope, looked_ahead: false, first_change: None }
    }

    pub fn begin_pass(&mut self) {
        self.pass += 1;
        self.scope.clear();
        (self.looked_ahead, self.first_change) = (false, None);
    }

    /// A symbol whose change in this pass means that another is needed.
    pub fn unsettled(&self) -> Option<(&str, Span)> {
        let (name, span) = self.first_change.as_ref().filter(|_| self.looked_ahead)?;
        Some((name, *span))
    }

    fn full_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if name.starts_with('.') { format!("{}{name}", self.scope).into() } else { name.into() }
    }

    pub fn enter_scope(&mut self, label: &str) {
        if !label.starts_with('.') {
            label.clone_into(&mut self.scope);
        }
    }

    pub fn define(&mut self, name: &str, symbol: Symbol) -> Parsed<()> {
        let (name, pass) = (self.full_name(name), self.pass);
        let changed = match self.entries.get_mut(&*name) {
            Some(entry) if entry.pass == pass => {
                let error = Diagnostic::error(format!("`{name}` is defined twice"))
                    .at(symbol.span)
                    .related(entry.symbol.span, "first defined here")
                    .hint("a label that starts with a dot is local to the label before it");
                return Err(error.into());
            }
            Some(entry) => std::mem::replace(entry, Entry { symbol, pass }).symbol != symbol,
            None => self.entries.insert(name.to_string(), Entry { symbol, pass }).is_none(),
        };
        if changed {
            self.first_change.get_or_insert_with(|| (name.into_owned(), symbol.span));
        }
        Ok(())
    }

    /// The value of `name`, or else its full name.
    pub fn value<'n>(&mut self, name: &'n str) -> Result<i64, Cow<'n, str>> {
        let name = self.full_name(name);
        let entry = self.entries.get(&*name);
        self.looked_ahead |= entry.is_none_or(|entry| entry.pass != self.pass);
        let own = entry.map(|entry| entry.symbol.value);
        own.or_else(|| self.external.get(&*name).copied()).ok_or(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().chain(self.external.keys()).map(String::as_str)
    }

    pub fn defined(&self) -> BTreeMap<String, Symbol> {
        self.entries.iter().map(|(name, entry)| (name.clone(), entry.symbol)).collect()
    }
}
