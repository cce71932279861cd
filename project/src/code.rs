//! Assembles every source where it belongs.
//!
//! A source's address can depend on its own size and on the others', and it can use their symbols.
//! So all are assembled in rounds, each using what the last one found, until nothing moves.

use std::collections::BTreeMap;

use tsdev_assembler::{Assembly, Options, assemble};
use tsdev_basic::Line;
use tsdev_model::zx81::{self, sysvar::VERSN};
use tsdev_model::{Diagnostic, FileId, Loader, Model};

use crate::manifest::{CodeSource, Location};

const ROUND_LIMIT: usize = 16;
/// A REM line's number, length and keyword, which come before its code.
const REM_PREFIX: usize = Line::HEADER_SIZE + 1;

pub struct Code<'a> {
    pub source: &'a CodeSource,
    pub assembly: Assembly,
    file: FileId,
    place: Place,
    /// What it was last assembled with.
    options: Option<(u16, BTreeMap<String, i64>)>,
    /// The highest address that it may still be given, when it goes at the top.
    ceiling: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Top,
    Rem,
    Address(u16),
    /// Wherever its `org` says.
    Own,
    /// It is all of a ZX81's memory, from the system variables on.
    Image,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a CodeSource, file: FileId, model: &Model) -> Code<'a> {
        let place = match source.at {
            Some((Location::Address(address), _)) => Place::Address(address),
            Some((Location::Top, _)) => Place::Top,
            None if !model.dialect.is_zx81() => Place::Top,
            _ => Place::Rem,
        };
        Code {
            source,
            assembly: Assembly::default(),
            file,
            place,
            options: None,
            ceiling: u16::MAX,
        }
    }

    pub fn load(
        source: &'a CodeSource,
        model: &Model,
        loader: &mut Loader,
    ) -> Result<Code<'a>, Diagnostic> {
        Ok(Code::new(source, loader.text(&source.file.path, source.file.span)?, model))
    }

    /// The files that put bytes or symbols in it, some many times over.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        let symbols = self.assembly.symbols.values().map(|symbol| symbol.span.file);
        self.assembly.placements.iter().map(|at| at.span.file).chain(symbols)
    }

    pub fn is_in_rem(&self) -> bool {
        self.place == Place::Rem
    }

    /// The memory from $4009 on, if the source makes all of it.
    pub fn image(&self) -> Option<&[u8]> {
        let unsaved = usize::from(VERSN.saturating_sub(self.assembly.start));
        self.assembly.bytes.get(unsaved..).filter(|_| self.place == Place::Image)
    }

    /// Lets an `org` decide, where the manifest has not. One that names the REM's address agrees.
    fn follow_org(&mut self, model: &Model) {
        if self.source.at.is_some() || self.assembly.own_origin.is_none() {
            return;
        }
        let start = self.assembly.start;
        if model.dialect.is_zx81() && (zx81::RAM_START..=VERSN).contains(&start) {
            self.place = Place::Image;
        } else if !self.is_in_rem() || start != self.origin() {
            self.place = Place::Own;
        }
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
pub fn assemble_all(
    all: &mut [Code],
    model: &Model,
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let is_settled =
        (0..ROUND_LIMIT).any(|round| !assemble_round(all, round, model, known, loader));
    for code in all.iter() {
        diagnostics.extend(code.conflict());
        diagnostics.extend(code.assembly.diagnostics.iter().cloned());
    }
    if !is_settled && !diagnostics.iter().any(Diagnostic::is_error) {
        let error = Diagnostic::error("the addresses of the machine code never settle");
        diagnostics
            .push(error.at(all[0].source.file.span).hint("give each source an address with `at`"));
    }
    diagnostics
}

/// Assembles whatever has a new address or new symbols, and says if anything had.
fn assemble_round(
    all: &mut [Code],
    round: usize,
    model: &Model,
    known: &BTreeMap<String, i64>,
    loader: &mut Loader,
) -> bool {
    let is_zx81 = model.dialect.is_zx81();
    let mut next_rem = usize::from(model.program_start());
    let mut top = if is_zx81 { model.ram_end() } else { Model::UDG_START.into() };
    let mut changed = false;
    for index in 0..all.len() {
        let others = all.iter().enumerate().filter(|(other, _)| *other != index);
        let symbols = others
            .flat_map(|(_, code)| &code.assembly.symbols)
            .map(|(name, symbol)| (name.clone(), symbol.value));
        let external: BTreeMap<String, i64> = known.clone().into_iter().chain(symbols).collect();
        let code = &mut all[index];
        let origin = match code.place {
            Place::Address(address) => address,
            Place::Rem => (next_rem + REM_PREFIX).min(0xFFFF) as u16,
            Place::Own | Place::Image => 0,
            // The first round only finds the size.
            Place::Top if round == 0 => 0,
            Place::Top => {
                // `align` makes the size depend on the address. Moving only down must come to rest.
                code.ceiling = code.ceiling.min(top.saturating_sub(code.size()) as u16);
                code.ceiling
            }
        };
        if code.options.as_ref().is_none_or(|last| (last.0, &last.1) != (origin, &external)) {
            // A source that lays out all of memory has its own way with characters too.
            let is_ascii = !is_zx81 || code.source.is_ascii || code.place == Place::Image;
            let charset = (!is_ascii).then_some(zx81::charset::encode as fn(char) -> Option<u8>);
            let options = Options { origin, external, charset, ..Options::default() };
            code.assembly = assemble(loader, code.file, &options);
            code.options = Some((origin, options.external));
            code.follow_org(model);
            changed = true;
        }
        if code.is_in_rem() {
            next_rem += REM_PREFIX + code.size() + 1;
        } else if code.place == Place::Top && origin > 0 {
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
