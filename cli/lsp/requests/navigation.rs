//! Requests that lead somewhere.

use lsp_types::{
    BaseSymbolInformation, DocumentHighlight, DocumentHighlightKind, DocumentSymbol, Location,
    Range, ReferenceParams, SymbolInformation, TextDocumentPositionParams, WorkspaceSymbolParams,
};
use tsdev_editor::{Heading, Place, Snapshot};
use tsdev_model::Span;

use super::{Context, FileParams};
use crate::lsp::convert::{Positions, symbol_kind};

const WORKSPACE_SYMBOL_LIMIT: usize = 1000;

impl Context<'_> {
    /// Those of each file must come together.
    fn locations(self, snapshot: &Snapshot, spans: &[Span]) -> Vec<Location> {
        let mut locations = Vec::new();
        for own in spans.chunk_by(|one, next| one.file == next.file) {
            let Some(document) = snapshot.document_of(own[0]) else { continue };
            let uri = self.documents.uri_of(&document.path());
            let positions = Positions::new(document.source());
            let locate =
                |span: &Span| Location { uri: uri.clone(), range: positions.range(span.range()) };
            locations.extend(own.iter().map(locate));
        }
        locations
    }

    pub(super) fn definition(self, place: TextDocumentPositionParams) -> Option<Vec<Location>> {
        let (document, _, offset) = self.at(&place)?;
        let mut spans = Vec::new();
        for place in document.definitions(offset) {
            match place {
                Place::Text(span) => spans.push(span),
                Place::File(path) => {
                    let start =
                        Location { uri: self.documents.uri_of(&path), range: Range::default() };
                    return path.is_file().then(|| vec![start]);
                }
            }
        }
        Some(self.locations(document.snapshot, &spans))
    }

    pub(super) fn references(self, parameters: ReferenceParams) -> Option<Vec<Location>> {
        let (document, _, offset) = self.at(&parameters.text_document_position_params)?;
        let mut mentions = document.mentions(offset);
        mentions.retain(|it| parameters.context.include_declaration || !it.is_definition);
        let spans: Vec<Span> = mentions.iter().map(|mention| mention.span).collect();
        Some(self.locations(document.snapshot, &spans))
    }

    pub(super) fn highlights(
        self,
        place: TextDocumentPositionParams,
    ) -> Option<Vec<DocumentHighlight>> {
        let (document, positions, offset) = self.at(&place)?;
        let own = document.mentions(offset).into_iter().filter(|it| it.span.file == document.file);
        let highlights = own.map(|mention| {
            let kind = if mention.is_definition {
                DocumentHighlightKind::Write
            } else {
                DocumentHighlightKind::Read
            };
            DocumentHighlight { range: positions.range(mention.span.range()), kind: Some(kind) }
        });
        Some(highlights.collect())
    }

    pub(super) fn outline(self, parameters: FileParams) -> Option<Vec<DocumentSymbol>> {
        let (document, positions) = self.document(&parameters.text_document)?;
        Some(symbols(document.outline(), &positions))
    }

    pub(super) fn workspace_symbols(
        self,
        parameters: WorkspaceSymbolParams,
    ) -> Option<Vec<SymbolInformation>> {
        let mut found = Vec::new();
        for document in self.workspace.snapshots().flat_map(Snapshot::documents) {
            let uri = self.documents.uri_of(&document.path());
            let positions = Positions::new(document.source());
            for heading in document.headings_like(&parameters.query) {
                let location = Location { uri: uri.clone(), range: positions.range(heading.place) };
                let base =
                    BaseSymbolInformation::new(heading.name, symbol_kind(heading.kind), None, None);
                found.push(SymbolInformation::new(None, location, base));
            }
        }
        found.sort_by_key(|symbol| symbol.base_symbol_information.name.len());
        found.truncate(WORKSPACE_SYMBOL_LIMIT);
        Some(found)
    }
}

fn symbols(headings: Vec<Heading>, positions: &Positions) -> Vec<DocumentSymbol> {
    let symbol = |Heading { name, kind, place, extent, children }| {
        let (range, place) = (positions.range(extent), positions.range(place));
        let children = Some(symbols(children, positions));
        DocumentSymbol::new(name, None, symbol_kind(kind), None, None, range, place, children)
    };
    headings.into_iter().map(symbol).collect()
}
