//! From a name to its definition and its uses.

use std::path::PathBuf;

use tsdev_model::Span;
use tsdev_project::map::{SymbolId, UnitKind};

use crate::files::Language;
use crate::includes;
use crate::index::{Occurrence, Target, TargetId};
use crate::snapshot::{Document, Snapshot};
use crate::syntax::{Kind, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Text(Span),
    /// One that need not be text.
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub span: Span,
    /// It defines the name, or gives it a value.
    pub is_definition: bool,
}

impl<'a> Document<'a> {
    /// The name that `offset` is in or beside, or that a mark such as `@` there leads to.
    pub(crate) fn occurrence_at(self, offset: usize) -> Option<&'a Occurrence> {
        let index = self.snapshot.index();
        let rest = self.text().get(offset..)?;
        let mark = ["@", ".", "\\{", "{"].into_iter().find(|mark| rest.starts_with(mark));
        let marked = mark.and_then(|mark| {
            let start = offset + mark.len();
            index.occurrences_in(self.file, start..start).iter().find(|it| it.span.start == start)
        });
        marked.or(index.occurrences_in(self.file, offset..offset).last())
    }

    /// For a variable, every place that assigns it.
    pub fn definitions(self, offset: usize) -> Vec<Place> {
        if let Some(occurrence) = self.occurrence_at(offset) {
            let spans = self.snapshot.definitions_of(occurrence.target);
            return spans.into_iter().map(Place::Text).collect();
        }
        let syntax = self.syntax();
        let token = syntax.token_at(offset).map(|index| &syntax.tokens[index]);
        let Some(token) = token.filter(|token| token.kind == Kind::Path) else { return Vec::new() };
        let (path, name) = (&self.source().path, &self.text()[token.range.clone()]);
        let found = includes::find(&self.snapshot.paths, path, name);
        let found = found.map(|file| Document { file, ..self }.path());
        vec![Place::File(found.unwrap_or_else(|| includes::beside(path, name)))]
    }

    /// In every file of the project. Those of a sprite include names such as `ship_width`.
    pub fn mentions(self, offset: usize) -> Vec<Mention> {
        let Some(occurrence) = self.occurrence_at(offset) else { return Vec::new() };
        let mut targets = self.snapshot.derived_from(occurrence.target);
        targets.push(occurrence.target);
        targets.sort_unstable();
        let all = self.snapshot.index().occurrences.iter();
        all.filter(|it| targets.binary_search(&it.target).is_ok())
            .map(|it| Mention { span: it.span, is_definition: it.role != Role::Use })
            .collect()
    }
}

impl Snapshot {
    pub(crate) fn definitions_of(&self, target: TargetId) -> Vec<Span> {
        let index = self.index();
        let is_test = |span: &Span| self.files[&span.file].language == Language::Test;
        let written = index.occurrences_of(target).filter(|it| it.role != Role::Use);
        let mut spans: Vec<Span> = written.map(|occurrence| occurrence.span).collect();
        match &index.targets[target] {
            Target::Line(program, number) => {
                return index.lines.get(&(*program, *number)).copied().into_iter().collect();
            }
            Target::Variable(..) => spans.retain(|span| !is_test(span)),
            Target::Symbol(symbol) => {
                let built = self.map.symbol(*symbol).span.map(|span| self.canonical(span));
                let is_built = |span: &Span| {
                    built.is_some_and(|it| it.file == span.file && it.range().contains(&span.start))
                };
                // Any others are in sections that are left out.
                if spans.iter().any(is_built) {
                    spans.retain(is_built);
                } else if spans.is_empty() {
                    let owner =
                        self.owner_of(*symbol).and_then(|it| index.id_of(&Target::Symbol(it)));
                    spans = owner.map_or_else(Vec::new, |owner| self.definitions_of(owner));
                }
                if spans.is_empty() {
                    spans.extend(built.filter(|span| self.document_of(*span).is_some()));
                }
            }
            _ => {}
        }
        spans
    }

    pub(crate) fn is_art(&self, symbol: SymbolId) -> bool {
        self.map.unit(self.map.symbol(symbol).unit).kind == UnitKind::Data
    }

    pub(crate) fn is_written_out(&self, target: &Target) -> bool {
        let index = self.index();
        let id = index.id_of(target);
        id.is_some_and(|id| index.occurrences_of(id).any(|it| it.role != Role::Use))
    }

    /// The sprite, font or packed file that a name such as `ship_width` or `walk_1` is made from.
    pub(crate) fn owner_of(&self, symbol: SymbolId) -> Option<SymbolId> {
        if !self.is_art(symbol) || self.is_written_out(&Target::Symbol(symbol)) {
            return None;
        }
        let (start, _) = self.map.symbol(symbol).name.rsplit_once('_')?;
        let (owner, _) = self.map.named(start).find(|(other, _)| self.is_art(*other))?;
        Some(self.owner_of(owner).unwrap_or(owner))
    }

    /// The reverse of [`Snapshot::owner_of`], for the names that are used.
    pub(crate) fn derived_from(&self, target: TargetId) -> Vec<TargetId> {
        let targets = &self.index().targets;
        let Target::Symbol(owner) = targets[target] else { return Vec::new() };
        let start = format!("{}_", self.map.symbol(owner).name);
        let is_derived = |other: &TargetId| match targets[*other] {
            Target::Symbol(symbol) if self.map.symbol(symbol).name.starts_with(&start) => {
                self.owner_of(symbol) == Some(owner)
            }
            _ => false,
        };
        (0..targets.len()).filter(is_derived).collect()
    }
}
