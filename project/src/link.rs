//! Puts a project's sources together. Every stage runs even after errors, so all are reported.

use std::collections::{BTreeMap, BTreeSet};

use tsdev_basic::grammar::Search;
use tsdev_basic::{
    Line, Names, Outline, Program, Surroundings, TapeFile, spectrum_address_warning,
};
use tsdev_model::{Diagnostic, Diagnostics, FileId, Loader, Model, Span, Warning, token, zx81};
use tsdev_tape::Tape;

use crate::cassette::{self, Cassette};
use crate::code::{self, Code};
use crate::loader::{generated_line, tape_name};
use crate::manifest::{CodeSource, Manifest, Named};
use crate::zx81::{hazards, pictures};
use crate::{Block, Build, Part, Region, layout, sheets};

pub fn link(manifest: &Manifest, loader: &mut Loader, diagnostics: &mut Diagnostics) -> Build {
    let model = manifest.model();
    let mut outline = |source: &Named| {
        let file =
            loader.text(&source.path, source.span).map_err(|error| diagnostics.push(error)).ok()?;
        Some(Outline::read(loader, file, manifest.basic))
    };
    let main = manifest.main.as_ref().and_then(&mut outline);
    let parts: Vec<_> =
        manifest.parts.iter().filter_map(|(source, name)| Some((outline(source)?, name))).collect();
    let labels = main.as_ref().map(|main| main.labels.clone()).unwrap_or_default();

    let mut names = Names::default();
    let is_zx81 = model.dialect.is_zx81();
    let (udgs, pictures) = match is_zx81 {
        true => (Vec::new(), pictures::load(&manifest.sheets, loader, &mut names, diagnostics)),
        false => (sheets::load(&manifest.sheets, loader, &mut names, diagnostics), Vec::new()),
    };
    let mut symbols = std::mem::take(&mut names.symbols);
    let built_in = model.symbols().map(|(name, address)| (name.to_owned(), i64::from(address)));
    let line_numbers = labels.iter().map(|(name, number)| (name.clone(), i64::from(*number)));
    let known: BTreeMap<String, i64> =
        built_in.chain(line_numbers).chain(symbols.clone()).collect();
    let picture_data = CodeSource::new(Named { path: "pictures".into(), span: None });
    let mut code: Vec<Code> = (manifest.code.iter())
        .filter_map(|source| {
            Code::load(source, model, loader).map_err(|error| diagnostics.push(error)).ok()
        })
        .collect();
    let mut found = code::assemble_all(&mut code, model, &known, loader);
    let data = pictures::as_data(&pictures, |name| wants_address(name, &code, &main, loader));
    if !data.is_empty() {
        code.push(Code::new(&picture_data, loader.sources.add("pictures", &data), model));
        found = code::assemble_all(&mut code, model, &known, loader);
    }
    diagnostics.extend(found);
    diagnostics
        .extend(code.iter().filter(|_| is_zx81).flat_map(|code| hazards::check(&code.assembly)));
    if let Some(whole) = code.iter().find(|code| code.image().is_some()) {
        let build = whole_image(whole, manifest, diagnostics);
        return cassette::finish(build, manifest, &names, loader, diagnostics);
    }
    export_symbols(&code, &mut symbols, &mut names.ambiguous);
    names.symbols = known.into_iter().chain(symbols.clone()).collect();

    let mut surroundings = Surroundings {
        udgs: (!manifest.sheets.is_empty() && !names.sprites_incomplete).then_some(udgs.len() / 8),
        tape: parts
            .iter()
            .map(|(_, name)| {
                let name = if is_zx81 { name.to_uppercase().into_bytes() } else { tape_name(name) };
                TapeFile { name, is_program: true }
            })
            .collect(),
        is_part: false,
    };
    cassette::announce(manifest, &mut surroundings);
    let mut compile = |outline: &Outline, surroundings: &Surroundings| {
        let (program, found) = outline.compile(loader, &names, surroundings);
        diagnostics.extend(found);
        program
    };
    let mut program =
        main.as_ref().map_or_else(|| starter(&code, model), |main| compile(main, &surroundings));
    surroundings.is_part = true;
    let part = |(outline, name): &(Outline, &String)| Part {
        name: name.to_string(),
        program: compile(outline, &surroundings),
    };
    let mut parts: Vec<Part> = parts.iter().map(part).collect();
    insert_rems(&mut program, &code, model, diagnostics);
    let cassette = Cassette::begin(manifest, &mut program, &mut parts);

    let (mut regions, blocks) = fixed_pieces(&code, udgs, manifest);
    let basic = |program: &Program, source: Option<&Named>| {
        let span = source
            .and_then(|source| source.span)
            .or(program.lines.last().and_then(|line| line.statements.first().copied()));
        Region {
            name: "BASIC".into(),
            start: model.program_start(),
            size: program.stored_size(),
            span,
        }
    };
    let main_region = basic(&program, manifest.main.as_ref());
    // A misplaced source that is already reported would only overlap everything.
    let mut unheard = Diagnostics::default();
    let findings =
        if diagnostics.has_errors() && !code.is_empty() { &mut unheard } else { &mut *diagnostics };
    let layout = layout::check(model, &main_region, &regions, findings);
    for (part, (source, _)) in parts.iter().zip(&manifest.parts) {
        layout::check(model, &basic(&part.program, Some(source)), &regions, findings);
    }
    if is_zx81 {
        let ramtop = layout.clear.map_or(model.ram_end() as u16, |last| last + 1);
        let (start, size) = (main_region.end() as u16, zx81::blank_display(ramtop).len());
        regions.push(Region { name: "display file".into(), start, size, span: None });
    }
    regions.push(main_region);
    regions.sort_by_key(|region| region.start);

    let placements: Vec<_> = code.into_iter().flat_map(|code| code.assembly.placements).collect();
    let calls = placements
        .iter()
        .filter_map(|call| spectrum_address_warning(call.target?, model, "", call.span));
    diagnostics.extend(calls);
    let (name, blocks) = (manifest.name.clone(), layout::merge(blocks, model));
    let build = Build {
        name,
        model,
        program,
        parts,
        blocks,
        screen: None,
        image: None,
        clear: layout.clear,
        regions,
        free: layout.free,
        symbols,
        labels,
        placements,
        cassette,
    };
    cassette::finish(build, manifest, &names, loader, diagnostics)
}

/// Whether BASIC has `@name`, or machine code has `name` without defining it.
fn wants_address(name: &str, code: &[Code], main: &Option<Outline>, loader: &Loader) -> bool {
    let is_name_part = |character: char| character.is_alphanumeric() || character == '_';
    let is_defined = code.iter().any(|code| code.assembly.symbols.contains_key(name))
        || main.as_ref().is_some_and(|main| main.labels.contains_key(name));
    let has_word = |text: &str| text.split(|it| !is_name_part(it)).any(|word| word == name);
    let text = |file: FileId| &*loader.sources.file(file).text;
    let code_files: BTreeSet<FileId> = code.iter().flat_map(Code::files).collect();
    let mut code_lines = code_files.into_iter().flat_map(|file| text(file).lines());
    let in_code = code_lines.any(|line| has_word(line.split(';').next().unwrap_or_default()));
    let mut references =
        main.iter().flat_map(Outline::files).flat_map(|file| text(file).split('@').skip(1));
    let in_basic = references.any(|rest| rest.split(|it| !is_name_part(it)).next() == Some(name));
    !is_defined && (in_code || in_basic)
}

/// The build of a source that assembles all of a ZX81's memory.
fn whole_image(code: &Code, manifest: &Manifest, diagnostics: &mut Diagnostics) -> Build {
    let (model, image) = (manifest.model(), code.image().unwrap_or_default());
    let (start, span) = (zx81::sysvar::VERSN, code.assembly.own_origin);
    let name = code.source.file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let region = Region { name, start, size: image.len(), span };
    let damage = Tape::read(image).1.map(|damage| damage.cause);
    let problem = if manifest.main.is_some() || manifest.code.len() > 1 {
        Some("there can be no other BASIC or code in the project".to_owned())
    } else if region.end() > model.ram_end() {
        Some(format!("its {} bytes do not fit in {}K", image.len(), model.ram_size / 1024))
    } else {
        damage
            .filter(|_| !diagnostics.has_errors())
            .map(|cause| format!("it would not load: {cause}"))
    };
    diagnostics.extend(problem.map(|problem| {
        Diagnostic::error(format!("this makes the machine's whole memory, and {problem}"))
            .at(span)
            .hint("without the `org`, tsdev puts the code in a REM and writes the rest itself")
    }));
    let symbols = code.assembly.symbols.iter().map(|(name, symbol)| (name.clone(), symbol.value));
    Build {
        name: manifest.name.clone(),
        model,
        program: Program::default(),
        parts: Vec::new(),
        blocks: Vec::new(),
        screen: None,
        image: Some(image.to_vec()),
        clear: None,
        free: model.ram_end().saturating_sub(region.end()),
        regions: vec![region],
        symbols: symbols.collect(),
        labels: BTreeMap::new(),
        placements: code.assembly.placements.clone(),
        cassette: Cassette::default(),
    }
}

fn export_symbols(
    code: &[Code],
    symbols: &mut BTreeMap<String, i64>,
    ambiguous: &mut BTreeMap<String, Vec<Span>>,
) {
    let mut first = BTreeMap::new();
    for (name, symbol) in code.iter().flat_map(|code| &code.assembly.symbols) {
        let earlier = *first.entry(name).or_insert(symbol);
        if earlier.value != symbol.value {
            ambiguous.entry(name.clone()).or_insert_with(|| vec![earlier.span]).push(symbol.span);
        }
        symbols.insert(name.clone(), earlier.value);
    }
}

/// The BASIC of a project that has none: it calls the first source's `end` address or first byte.
fn starter(code: &[Code], model: &Model) -> Program {
    let Some(Code { assembly, .. }) = code.first() else { return Program::default() };
    let entry = assembly.entry.unwrap_or(assembly.start);
    let mut line = generated_line(10, &format!("RANDOMIZE USR {entry}"), model);
    line.statements.extend(
        assembly.placements.iter().find(|placement| placement.address == entry).map(|at| at.span),
    );
    Program { lines: vec![line] }
}

/// Puts the REMs first, so that their addresses do not depend on the BASIC. They are numbered from
/// 1 if those numbers are free, and are otherwise all line 0.
fn insert_rems(program: &mut Program, code: &[Code], model: &Model, diagnostics: &mut Diagnostics) {
    let in_rems: Vec<&Code> = code.iter().filter(|code| code.is_in_rem()).collect();
    let Some(first) = in_rems.first() else { return };
    let has_room =
        program.lines.first().is_none_or(|line| usize::from(line.number) > in_rems.len());
    let mut rems: Vec<Line> = Vec::new();
    for (code, place) in in_rems.iter().zip(1..) {
        let least = rems.last().map_or(0, |last| last.number);
        let number =
            code.source.line.map_or(least.max(if has_room { place } else { 0 }), |line| line.0);
        if number < least || program.lines.first().is_some_and(|first| number > first.number) {
            let error = Diagnostic::error(format!("line {number} would be out of order"));
            let hint = "REMs of code come first, in the order of the manifest";
            diagnostics.push(error.at(code.source.line.map(|(_, span)| span)).hint(hint));
        }
        let body = [vec![token::REM], code::rem_text(code)].concat();
        rems.push(Line::new(number, body, model.dialect));
    }
    let first_found = |program: &Program, keyword: u8| {
        let (text, mut search) =
            ([vec![0], program.bytes(), vec![0x80]].concat(), Search::new(0, 0));
        (!model.dialect.is_zx81() && search.find(&text, keyword, model.dialect))
            .then(|| text.len() - search.at)
    };
    let before = [token::DATA, token::DEF_FN].map(|keyword| first_found(program, keyword));
    program.lines.splice(0..0, rems);
    let searches = [
        (token::DATA, "DATA", "RESTORE to a line before the first READ, or "),
        (token::DEF_FN, "DEF FN", ""),
    ];
    for ((keyword, name, remedy), before) in searches.into_iter().zip(before) {
        if before.is_some() && first_found(program, keyword) != before {
            diagnostics.push(
                Diagnostic::warning(
                    Warning::RemHidesData,
                    format!("this code stops the machine finding {name}"),
                )
                .at(first.source.at.map(|(_, span)| span))
                .hint(format!(
                    "it looks through the REM for {name}, and takes some of the code for BASIC"
                ))
                .hint(format!("{remedy}use `at = \"top\"`")),
            );
        }
    }
}

/// Everything that is loaded at an address, in order.
fn fixed_pieces(code: &[Code], udgs: Vec<u8>, manifest: &Manifest) -> (Vec<Region>, Vec<Block>) {
    let mut pieces = Vec::new();
    for Code { source, assembly, .. } in code.iter().filter(|code| !code.is_in_rem()) {
        let span = source.at.map(|(_, span)| span).or(assembly.own_origin).or(source.file.span);
        let name = source.file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for run in assembly
            .placements
            .chunk_by(|a, b| usize::from(a.address) + a.length == b.address.into())
        {
            let (start, size) =
                (run[0].address, run.iter().map(|placement| placement.length).sum());
            let bytes = assembly.bytes[usize::from(start - assembly.start)..][..size].to_vec();
            let region =
                Region { name: name.clone(), start, size, span: span.or(Some(run[0].span)) };
            pieces.push((region, Block { name: source.file.stem(), address: start, bytes }));
        }
    }
    if let Some(sheet) = manifest.sheets.first().filter(|_| !udgs.is_empty()) {
        let region = Region {
            name: "UDGs".into(),
            start: Model::UDG_START,
            size: udgs.len(),
            span: sheet.span,
        };
        pieces.push((region, Block { name: sheet.stem(), address: Model::UDG_START, bytes: udgs }));
    }
    pieces.sort_by_key(|(region, _)| region.start);
    pieces.into_iter().unzip()
}
