//! A snapshot as a project: its BASIC if that is what was running, and else all of its memory.

use tsdev_basic::Program;
use tsdev_model::sysvar::{PRINTER_BUFFER, RAMTOP};
use tsdev_model::{Location, MemoryFiles, Model, Page, Severity};
use tsdev_tape::{Format, Snapshot};

use super::assembler::Tracer;
use super::{Files, quoted};
use crate::{Build, MANIFEST_NAME, Overrides, Root};

const BASE: &str = "base.szx";
/// This many words from SP up are taken for return addresses, if each follows a CALL.
const STACK_DEPTH: u16 = 16;
const CALL: u8 = 0xCD;

pub fn project(snapshot: &Snapshot, name: &str) -> Result<Files, String> {
    let model = snapshot.machine().model();
    let heading = format!("[project]\nname = {}\nmodel = {}\n", quoted(name), quoted(model.name));
    if let Some(files) = as_basic(snapshot, model, &heading) {
        return Ok(files);
    }
    let mut files =
        Files::from([(BASE.to_owned(), snapshot.write(Format::Szx).map_err(|it| it.0)?)]);
    let mut tables = format!("snapshot = {}\n", quoted(BASE));
    for page in
        [Page::HOME].iter().chain(model.board.pages()).filter(|it| it.ram_number().is_some())
    {
        let start =
            page.at(if *page == Page::HOME { PRINTER_BUFFER } else { Page::WINDOW.start as u16 });
        let mut tracer = Tracer::new(model, []);
        let is_in = |address: &u16| snapshot.page_in_window().at(*address).page == *page;
        entries(snapshot).filter(is_in).for_each(|entry| tracer.add_entry(entry));
        tables += &add_code(&mut files, &mut tracer, start, &snapshot.bytes_from(start));
    }
    let (files, build) = finish(files, &heading, &tables)?;
    let is_same = build.snapshot().is_some_and(|built| built.ram == snapshot.ram);
    if is_same { Ok(files) } else { Err("its project would not build the same bytes".to_owned()) }
}

/// Where it is known to have code.
fn entries(snapshot: &Snapshot) -> impl Iterator<Item = u16> {
    let registers = &snapshot.registers;
    let word = |address: u16| {
        u16::from_le_bytes(
            [address, address.wrapping_add(1)].map(|it| snapshot.peek(it).unwrap_or(0)),
        )
    };
    let stacked = (0..STACK_DEPTH).map(move |depth| word(registers.sp.wrapping_add(2 * depth)));
    let calls =
        stacked.map(|back| back.wrapping_sub(3)).filter(|it| snapshot.peek(*it) == Some(CALL));
    let handler =
        (registers.interrupt_mode == 2).then(|| word(u16::from_be_bytes([registers.i, 0xFF])));
    calls.chain(handler).chain([registers.pc])
}

/// Gives the manifest's table for a source of `bytes`, less the zeros at either end.
fn add_code(files: &mut Files, tracer: &mut Tracer, start: Location, bytes: &[u8]) -> String {
    let Some(first) = bytes.iter().position(|byte| *byte != 0) else { return String::new() };
    let last = bytes.iter().rposition(|byte| *byte != 0).unwrap_or(first);
    let (address, bytes) = (start.address + first as u16, &bytes[first..=last]);
    let number = start.page.ram_number().filter(|number| *number > 0);
    let path = number.map_or("src/main.asm".to_owned(), |number| format!("src/page{number}.asm"));
    tracer.follow(bytes, address);
    files.insert(path.clone(), tracer.source(bytes, address, false).into());
    let page = number.map(|number| format!("page = {number}\n")).unwrap_or_default();
    format!("\n[[code]]\nsource = {}\nat = {address}\n{page}", quoted(&path))
}

/// The program, with whatever is above RAMTOP. RUN makes its variables again.
fn as_basic(snapshot: &Snapshot, model: &'static Model, heading: &str) -> Option<Files> {
    let is_in_rom = usize::from(snapshot.registers.pc) < model.ram_start();
    let is_blank = |page: &Page| {
        snapshot.bytes_from(page.at(Page::WINDOW.start as u16)).iter().all(|it| *it == 0)
    };
    // The editor's own page is never blank.
    let has_pages = model.board.pages().iter().any(|page| *page != Page::ram(7) && !is_blank(page));
    let program =
        Program::read(&snapshot.basic_lines().filter(|_| is_in_rom && !has_pages)?, model.dialect);
    let mut files =
        Files::from([("src/main.bas".to_owned(), program.source(model.dialect).into())]);
    let top = Location::home(snapshot.word(RAMTOP).checked_add(1)?);
    let code =
        add_code(&mut files, &mut Tracer::new(model, [&program]), top, &snapshot.bytes_from(top));
    let (files, build) =
        finish(files, heading, &format!("\n[basic]\nmain = \"src/main.bas\"\n{code}")).ok()?;
    (build.program.bytes() == program.bytes()).then_some(files)
}

/// Adds the manifest, which allows what the old program would be warned about.
fn finish(mut files: Files, heading: &str, tables: &str) -> Result<(Files, Build), String> {
    let all = files.iter().fold(MemoryFiles::default(), |all, (path, bytes)| all.with(path, bytes));
    let all = all.with(MANIFEST_NAME, format!("{heading}{tables}"));
    let outcome = crate::build(&all, &Root::Manifest(MANIFEST_NAME.into()), Overrides::default());
    let error = outcome.diagnostics.iter().find(|found| found.is_error());
    let build =
        outcome.build.ok_or(error.map(|it| it.short(&outcome.sources)).unwrap_or_default())?;
    let allowed = outcome.diagnostics.iter().filter_map(|found| match found.severity {
        Severity::Warning(warning) => Some(warning.name()),
        Severity::Error => None,
    });
    let allow = super::allowing(&allowed.collect());
    files.insert(MANIFEST_NAME.to_owned(), format!("{heading}{allow}{tables}").into());
    Ok((files, build))
}
