//! `tsdev.toml`, and the manifest that a lone source file implies.

mod table;
pub mod tape;

use std::path::{Path, PathBuf};

use toml::de::DeTable;
use tsdev_basic::grammar::LAST_LINE_NUMBER;
use tsdev_basic::{Notation, Options};
use tsdev_model::{Diagnostic, Diagnostics, FileId, Loader, MODELS, Model, Span, TS2068, Warning};

use crate::{Overrides, Root};
use table::{Entry, Table};

/// A file that the manifest names.
#[derive(Clone, Debug)]
pub struct Named {
    pub path: PathBuf,
    pub span: Option<Span>,
}

impl Named {
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_png(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    }

    pub fn cannot_use(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("cannot use {}: {cause}", self.path.display())).at(self.span)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Under the UDGs, or at the top of a ZX81's RAM.
    Top,
    Rem,
    Address(u16),
}

#[derive(Clone, Debug)]
pub struct CodeSource {
    pub file: Named,
    /// With none, the source's own `org` decides, or failing that the model.
    pub at: Option<(Location, Span)>,
    /// The number of its REM.
    pub line: Option<(u16, Span)>,
    /// Its strings are ASCII, whatever the machine's characters are.
    pub is_ascii: bool,
}

impl CodeSource {
    pub fn new(file: Named) -> CodeSource {
        CodeSource { file, at: None, line: None, is_ascii: false }
    }
}

#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub basic: Options,
    /// In kilobytes.
    ram: Option<(u16, Span)>,
    pub allowed: Vec<Warning>,
    pub main: Option<Named>,
    /// More BASIC, for the main program to LOAD or MERGE, with each one's name on the tape.
    pub parts: Vec<(Named, String)>,
    pub code: Vec<CodeSource>,
    pub sheets: Vec<Named>,
    pub tape: tape::Description,
}

impl Manifest {
    pub fn model(&self) -> &'static Model {
        self.basic.model
    }

    fn empty(name: String) -> Manifest {
        let (allowed, parts, code, sheets) = Default::default();
        Manifest {
            name,
            basic: Options::new(&TS2068),
            ram: None,
            allowed,
            main: None,
            parts,
            code,
            sheets,
            tape: tape::Description::default(),
        }
    }

    /// None means that the manifest is too broken to build anything from.
    pub fn of(
        root: &Root,
        overrides: Overrides,
        loader: &mut Loader,
        errors: &mut Diagnostics,
    ) -> Option<Manifest> {
        let lone = |path: &Path| Named { path: path.to_owned(), span: None };
        let mut manifest = match root {
            Root::Basic(path) => {
                Manifest { main: Some(lone(path)), ..Manifest::empty(lone(path).stem()) }
            }
            Root::Assembler(path) => Manifest {
                code: vec![CodeSource::new(lone(path))],
                ..Manifest::empty(lone(path).stem())
            },
            Root::Manifest(path) => {
                let file = loader.text(path, None).map_err(|error| errors.push(error)).ok()?;
                Manifest::read(loader, file, errors)?
            }
        };
        let model = overrides.model.unwrap_or(manifest.basic.model);
        // The manifest's RAM is that of the manifest's model.
        let own_ram = manifest.ram.filter(|_| model == manifest.basic.model).unzip();
        manifest.basic.model = match overrides.ram.map_or(own_ram, |ram| (Some(ram), None)) {
            (Some(ram), span) => {
                with_ram(model, ram).map_err(|error| errors.push(error.at(span))).ok()?
            }
            (None, _) => model,
        };
        manifest.basic.notation = overrides.notation.unwrap_or(manifest.basic.notation);
        manifest.tape.shrink |= overrides.shrink;
        Some(manifest)
    }

    fn read(loader: &Loader, file: FileId, errors: &mut Diagnostics) -> Option<Manifest> {
        let document = match DeTable::parse(&loader.sources.file(file).text) {
            Ok(document) => document,
            Err(error) => {
                let place = Span::new(file, error.span().unwrap_or(0..0));
                errors.push(
                    Diagnostic::error(error.message())
                        .at(place)
                        .hint("this file must be valid TOML"),
                );
                return None;
            }
        };
        let keys = ["project", "basic", "code", "udg", "picture", "part"];
        let keys = [&keys[..], tape::KEYS].concat();
        let top = Table::new(document.get_ref(), Span::new(file, 0..0), &keys, errors);
        let named = |table: &Table, key: &'static str, example: &str, errors: &mut Diagnostics| {
            let entry = table.require(key, &format!("{key} = \"{example}\""), errors)?;
            Some(Named { path: loader.beside(file, entry.text(errors)?), span: Some(entry.span) })
        };
        let tables = |key: &'static str, keys: &[&str], errors: &mut Diagnostics| -> Vec<Table> {
            top.get(key)
                .into_iter()
                .flat_map(Entry::items)
                .filter_map(|item| item.table(keys, errors))
                .collect()
        };

        let project = top
            .require("project", "[project]", errors)?
            .table(&["name", "model", "ram", "allow"], errors)?;
        let mut manifest = Manifest::from_project(&project, errors)?;
        let basic_keys = ["main", "notation", "first_line", "step", "renumber"];
        if let Some(basic) = top.get("basic").and_then(|entry| entry.table(&basic_keys, errors)) {
            manifest.main = named(&basic, "main", "src/main.bas", errors);
            read_basic_options(&basic, &mut manifest.basic, errors);
        }
        for code in tables("code", &["source", "at", "line", "ascii"], errors) {
            let at = code.get("at").and_then(|entry| Some((location(entry, errors)?, entry.span)));
            let line = code
                .get("line")
                .and_then(|entry| Some((entry.number(0..=LAST_LINE_NUMBER, errors)?, entry.span)));
            let is_ascii = code.get("ascii").and_then(|entry| entry.boolean(errors)) == Some(true);
            let file = named(&code, "source", "src/code.asm", errors);
            manifest.code.extend(file.map(|file| CodeSource { file, at, line, is_ascii }));
        }
        for key in ["udg", "picture"] {
            for sheet in tables(key, &["sheet"], errors) {
                manifest.sheets.extend(named(&sheet, "sheet", "gfx/sprites.udg", errors));
            }
        }
        for part in tables("part", &["source", "name"], errors) {
            let name = part.get("name").and_then(|entry| entry.text(errors)).map(str::to_owned);
            let source = named(&part, "source", "src/part.bas", errors);
            manifest.parts.extend(
                source.map(|source| (source.clone(), name.unwrap_or_else(|| source.stem()))),
            );
        }
        manifest.tape = tape::Description::read(&top, loader, errors);
        let has_program = manifest.main.is_some() || !manifest.code.is_empty();
        if !has_program && !manifest.tape.has_contents() && !errors.has_errors() {
            let error = Diagnostic::error("the project has no program").at(project.span);
            errors.push(
                error.hint(
                    "add [basic] with `main = \"src/main.bas\"`, or [[code]] with a `source`",
                ),
            );
        }
        Some(manifest)
    }

    fn from_project(project: &Table, errors: &mut Diagnostics) -> Option<Manifest> {
        let name = project.get("name").and_then(|entry| entry.text(errors));
        let mut manifest = Manifest::empty(name.unwrap_or("program").to_owned());
        let warnings: Vec<&str> = Warning::ALL.iter().map(|warning| warning.name()).collect();
        let allowed = project.get("allow").into_iter().flat_map(Entry::items);
        manifest.allowed =
            allowed.filter_map(|item| item.choice(Warning::named, &warnings, errors)).collect();
        manifest.ram =
            project.get("ram").and_then(|entry| Some((entry.number(1..=48, errors)?, entry.span)));
        if let Some(model) = project.get("model") {
            // Building for a guess would only add errors that are not there.
            manifest.basic.model =
                model.choice(Model::named, &MODELS.map(|model| model.name), errors)?;
        }
        Some(manifest)
    }
}

/// The model with this much RAM, or what it could have instead.
pub fn with_ram(model: &Model, kilobytes: u16) -> Result<&'static Model, Diagnostic> {
    model.with_ram(kilobytes).ok_or_else(|| {
        let sizes = (1..=48).filter(|size| model.with_ram(*size).is_some());
        let sizes: Vec<String> = sizes.map(|size| size.to_string()).collect();
        Diagnostic::error(format!("the {} cannot have {kilobytes}K of RAM", model.title))
            .hint(format!("the choices are {}", sizes.join(", ")))
    })
}

fn read_basic_options(basic: &Table, options: &mut Options, errors: &mut Diagnostics) {
    let notations = Notation::ALL.map(Notation::name);
    let notation =
        basic.get("notation").and_then(|entry| entry.choice(Notation::named, &notations, errors));
    options.notation = notation.unwrap_or_default();
    options.first_line =
        basic.get("first_line").and_then(|entry| entry.number(1..=LAST_LINE_NUMBER, errors));
    options.step = basic.get("step").and_then(|entry| entry.number(1..=LAST_LINE_NUMBER, errors));
    options.renumber =
        basic.get("renumber").and_then(|entry| entry.boolean(errors)).unwrap_or(false);
}

fn location(entry: Entry, errors: &mut Diagnostics) -> Option<Location> {
    fn named(text: &str) -> Option<Location> {
        let text = text.to_ascii_lowercase();
        match text.strip_prefix("0x").or(text.strip_prefix(['$', '#'])) {
            Some(digits) => u16::from_str_radix(digits, 16).ok().map(Location::Address),
            None if text == "top" => Some(Location::Top),
            None if text == "rem" => Some(Location::Rem),
            None => text.parse().ok().map(Location::Address),
        }
    }
    match entry.as_text() {
        Some(_) => entry.choice(named, &["top", "rem", "an address"], errors),
        None => entry.number(0..=u16::MAX, errors).map(Location::Address),
    }
}
