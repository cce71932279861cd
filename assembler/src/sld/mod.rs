//! sjasmplus's Source Level Debugging format, version 1, which DeZog and other debuggers read.
//!
//! A line is `file|line|macro's file|macro's line|page|value|type|data`. The format has no escapes.
//! Debuggers know no DOCK or EXROM, so those are given as the 48K's pages.

mod comments;

use std::collections::BTreeSet;
use std::path::Path;

use tsdev_model::{FileId, Location, Page, Sources, Span};

use crate::paging::SLOT_SIZE;
use crate::{Assembly, Device, Named, Placement, Records, Symbol, SymbolKind};

/// In place of a page, for a value that is no address.
const NO_PAGE: i64 = -1;

/// Writes a file's [`header`](Writer::header) once, and then the [`lines`](Writer::lines) of each assembly.
pub struct Writer<'a> {
    pub sources: &'a Sources,
    /// Paths are given from this folder, if they are in it.
    pub root: &'a Path,
    pub device: Device,
}

impl Writer<'_> {
    /// The version, any [`Records::comment_keywords`], and the device, which is credited to `span`.
    pub fn header(&self, keywords: &[String], span: Span) -> String {
        let mut text = "|SLD.data.version|1\n".to_owned();
        if !keywords.is_empty() {
            text += &format!("||K|KEYWORDS|{}\n", keywords.join(","));
        }
        let count = self.device.page_count();
        let slots = "slots.count:4,slots.adr:0,16384,32768,49152";
        let layout = format!("pages.size:{SLOT_SIZE},pages.count:{count},{slots}");
        text + &self.line(span, None, NO_PAGE, -1, 'Z', &layout)
    }

    /// The constants, and then the labels, comments and instructions in order of location, since a
    /// debugger takes an instruction's module from the label before it.
    pub fn lines(&self, placements: &[Placement], symbols: &[Symbol], records: &Records) -> String {
        let used: BTreeSet<Named> = records.references.iter().map(|it| it.named).collect();
        let mut lines: Vec<(Option<Location>, String)> = Vec::new();
        for (index, symbol) in (0..).zip(symbols) {
            let is_listed = symbol.is_public && symbol.kind != SymbolKind::Variable;
            let Some(value) = symbol.value.filter(|_| is_listed) else { continue };
            let is_label = symbol.kind == SymbolKind::Label;
            let location = symbol.page.at(value.clamp(0, 0xFFFF) as u16);
            let has_page = is_label || symbol.page != Page::HOME;
            let page = if has_page { self.page(location) } else { NO_PAGE };
            let data = self.label(symbol, records, used.contains(&Named::Own(index)));
            let line = self.line(symbol.span, None, page, value, 'L', &data);
            lines.push((is_label.then_some(location), line));
        }
        let mut add = |span, call, location: Location, kind, data: &str| {
            let line =
                self.line(span, call, self.page(location), location.address.into(), kind, data);
            lines.push((Some(location), line));
        };
        for comment in &records.comments {
            add(comment.span, comment.call, comment.location, 'K', self.text(comment.span));
        }
        for at in placements.iter().filter(|at| at.is_instruction()) {
            add(at.span, at.call, at.runs_in(), 'T', "");
        }
        lines.sort_by_key(|(location, _)| *location);
        lines.into_iter().map(|(_, line)| line).collect()
    }

    fn page(&self, location: Location) -> i64 {
        self.device.number_of(location).into()
    }

    fn text(&self, span: Span) -> &str {
        &self.sources.file(span.file).text[span.range()]
    }

    /// `module,label,local` and any traits.
    fn label(&self, symbol: &Symbol, records: &Records, is_used: bool) -> String {
        let name = symbol.name.replace(['|', ','], "_");
        let mut dots = name.rmatch_indices('.').map(|(at, _)| at);
        let module_end = dots.find(|at| records.modules.contains(&name[..*at]));
        let (module, rest) = module_end.map_or(("", &*name), |at| (&name[..at], &name[at + 1..]));
        let written = self.text(symbol.span).trim_start_matches('@');
        let local_start = rest.rfind(written).filter(|_| written.starts_with('.'));
        let (main, local) = local_start.map_or((rest, ""), |at| (&rest[..at], &rest[at + 1..]));
        let is_structure = matches!(symbol.kind, SymbolKind::Structure | SymbolKind::Field);
        let traits = [
            (!local.is_empty(), ",+local"),
            (symbol.kind == SymbolKind::Constant || is_structure, ",+equ"),
            (is_used, ",+used"),
            (is_structure, ",+struct_def"),
        ];
        let traits: String = traits.iter().filter(|it| it.0).map(|it| it.1).collect();
        format!("{module},{main},{local}{traits}")
    }

    fn path(&self, file: FileId) -> String {
        let path = &self.sources.file(file).path;
        let path = path.strip_prefix(self.root).unwrap_or(path).display().to_string();
        path.replace(['|', '\n', '\r'], "_")
    }

    /// What is in a macro is credited to the `call`, with its own place second.
    fn line(
        &self,
        span: Span,
        call: Option<Span>,
        page: i64,
        value: i64,
        kind: char,
        data: &str,
    ) -> String {
        let number = |span: Span| self.sources.file(span.file).line_index(span.start) + 1;
        let source = call.unwrap_or(span);
        let inner_path =
            if span.file == source.file { String::new() } else { self.path(span.file) };
        let inner_number = if call.is_some() { number(span) } else { 0 };
        let (path, number) = (self.path(source.file), number(source));
        format!("{path}|{number}|{inner_path}|{inner_number}|{page}|{value}|{kind}|{data}\n")
    }
}

impl Assembly {
    /// A whole SLD file for the source `main`, which needs [`Options::records`](crate::Options::records).
    /// `device` is the machine, unless the source names one.
    pub fn sld(&self, sources: &Sources, main: FileId, device: Device) -> String {
        let (device, span) = self.device.unwrap_or((device, Span::new(main, 0..0)));
        let writer = Writer { sources, root: Path::new(""), device };
        writer.header(&self.records.comment_keywords, span)
            + &writer.lines(&self.placements, &self.symbols, &self.records)
    }
}
