//! Assembles every source where it belongs.
//!
//! A source's address can depend on its own size and on the others', and it can use their symbols.
//! So all are assembled in rounds, each using what the last one found, until nothing moves.

use std::collections::BTreeMap;

use tsdev_assembler::{Assembly, Options, assemble};
use tsdev_basic::Line;
use tsdev_model::{Diagnostic, Diagnostics, FileId, Loader, Model};

use crate::manifest::{CodeSource, Location};

const ROUND_LIMIT: usize = 16;
/// A REM line's number, length and keyword, which come before its code.
const REM_PREFIX: usize = Line::HEADER_SIZE + 1;

pub struct Code<'a> {
    pub source: &'a CodeSource,
    pub assembly: Assembly,
    file: FileId,
    /// What it was last assembled with.
    options: Option<(u16, BTreeMap<String, i64>)>,
    /// The highest address that it may still be given, when it goes at the top.
    ceiling: u16,
}

impl Code<'_> {
    pub fn is_in_rem(&self) -> bool {
        matches!(self.source.at, Some((Location::Rem, _)))
    }

    fn is_at_top(&self) -> bool {
        self.source
            .at
            .map_or(self.assembly.own_origin.is_none(), |(location, _)| location == Location::Top)
    }

    fn origin(&self) -> u16 {
        self.options.as_ref().map_or(0, |(origin, _)| *origin)
    }

    /// From its origin to its last byte.
    fn size(&self) -> usize {
        let end = usize::from(self.assembly.start) + self.assembly.bytes.len();
        end.saturating_sub(self.origin().into())
    }

    /// An `org` that contradicts the manifest.
    fn conflict(&self) -> Option<Diagnostic> {
        let ((_, wanted_at), org) = self.source.at.zip(self.assembly.own_origin)?;
        let (start, origin) = (self.assembly.start, self.origin());
        (start != origin).then(|| {
            Diagnostic::error(format!(
                "this puts the code at {start}, but the manifest puts it elsewhere"
            ))
            .at(org)
            .related(wanted_at, "placed here")
            .hint("remove the `org` or the `at`")
        })
    }
}

/// `known` are the symbols that do not come from machine code.
pub fn assemble_all<'a>(
    sources: &'a [CodeSource],
    model: &Model,
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
    diagnostics: &mut Diagnostics,
) -> Vec<Code<'a>> {
    let mut all = Vec::new();
    for source in sources {
        match loader.text(&source.file.path, source.file.span) {
            Ok(file) => all.push(Code {
                source,
                assembly: Assembly::default(),
                file,
                options: None,
                ceiling: u16::MAX,
            }),
            Err(error) => diagnostics.push(error),
        }
    }
    let is_settled =
        (0..ROUND_LIMIT).any(|round| !assemble_round(&mut all, round, model, known, loader));
    for code in &mut all {
        diagnostics.extend(code.conflict());
        diagnostics.extend(std::mem::take(&mut code.assembly.diagnostics));
    }
    if !is_settled && !diagnostics.has_errors() {
        let error = Diagnostic::error("the addresses of the machine code never settle");
        diagnostics
            .push(error.at(sources[0].file.span).hint("give each source an address with `at`"));
    }
    all
}

/// Assembles whatever has a new address or new symbols, and says if anything had.
fn assemble_round(
    all: &mut [Code],
    round: usize,
    model: &Model,
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
) -> bool {
    let (mut next_rem, mut top) =
        (usize::from(model.program_start()), usize::from(Model::UDG_START));
    let mut changed = false;
    for index in 0..all.len() {
        let others = all.iter().enumerate().filter(|(other, _)| *other != index);
        let symbols = others
            .flat_map(|(_, code)| &code.assembly.symbols)
            .map(|(name, symbol)| (name.clone(), symbol.value));
        let external: BTreeMap<String, i64> = known.clone().into_iter().chain(symbols).collect();
        let code = &mut all[index];
        let origin = match code.source.at {
            Some((Location::Address(address), _)) => address,
            Some((Location::Rem, _)) => (next_rem + REM_PREFIX).min(0xFFFF) as u16,
            // The first round only finds the size.
            _ if round == 0 || code.assembly.own_origin.is_some() => 0,
            _ => {
                // `align` makes the size depend on the address. Moving only down must come to rest.
                code.ceiling = code.ceiling.min(top.saturating_sub(code.size()) as u16);
                code.ceiling
            }
        };
        if code.options.as_ref().is_none_or(|last| (last.0, &last.1) != (origin, &external)) {
            let options = Options { origin, external, ..Options::default() };
            code.assembly = assemble(loader, code.file, &options);
            code.options = Some((origin, options.external));
            changed = true;
        }
        if code.is_in_rem() {
            next_rem += REM_PREFIX + code.size() + 1;
        } else if code.is_at_top() && origin > 0 {
            top = origin.into();
        }
    }
    changed
}

/// The bytes of a REM that holds `code`, after the keyword.
pub fn rem_text(code: &Code) -> Vec<u8> {
    let padding = code.size().saturating_sub(code.assembly.bytes.len());
    [vec![0; padding], code.assembly.bytes.clone()].concat()
}
