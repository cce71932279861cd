//! `#target`, `#code` and `#data`. Each segment has its own address, and may be entered again.

use tsdev_model::{Diagnostic, Span};

use crate::measure::Measure;
use crate::mnemonic::Zasm;
use crate::pass::{MEMORY_SIZE, NOWHERE, Pass};
use crate::record::SymbolKind;
use crate::scanner::{Parsed, Scanner, key};
use crate::unsupported::Unsupported;
use crate::{Content, SavedFile};

const COUNT_LIMIT: usize = 1000;
const RAM_START: usize = 0x4000;
const OTHER_TARGETS: Unsupported = Unsupported(
    "a snapshot's or another machine's layout",
    "the targets are bin, ram, rom, tap, p, 81 and p81",
);

struct Segment {
    name: String,
    span: Span,
    is_code: bool,
    start: usize,
    /// Past [`NOWHERE`] if its bytes are not kept.
    next: usize,
    size: Option<usize>,
    fill: u8,
}

#[derive(Default)]
pub struct Segments {
    /// In lower case. With none, zasm makes a ROM.
    target: Option<String>,
    list: Vec<Segment>,
    current: Option<usize>,
}

impl Segments {
    /// The byte for `ds` and for gaps.
    pub fn fill(&self) -> u8 {
        self.current.map_or(self.usual_fill(), |index| self.list[index].fill)
    }

    fn usual_fill(&self) -> u8 {
        if self.target.as_deref().is_none_or(|target| target == "rom") { 0xFF } else { 0 }
    }

    pub fn is_target(&self, name: &str) -> bool {
        self.target.as_deref().unwrap_or("rom").eq_ignore_ascii_case(name)
    }

    pub fn is_current(&self, name: &str) -> bool {
        self.current.is_some_and(|index| self.list[index].name == name)
    }

    fn is_plain_file(&self) -> bool {
        ["bin", "ram", "rom"].into_iter().any(|name| self.is_target(name))
    }
}

/// What a segment's size is kept under, which no label can be called.
fn measure_name(segment: &str) -> String {
    format!("#>{segment}")
}

impl Pass<'_, '_> {
    pub(super) fn target(&mut self, line: &mut Scanner, start: usize) -> Parsed<()> {
        line.peek();
        let name = line.take_while(|byte| byte.is_ascii_alphanumeric()).to_ascii_lowercase();
        if !["bin", "ram", "rom", "tap", "tape", "p", "81", "p81"].contains(&name.as_str()) {
            self.refuse(OTHER_TARGETS, line.span_from(start));
        }
        self.segments.target = Some(name);
        Ok(())
    }

    pub(super) fn segment(&mut self, kind: Zasm, line: &mut Scanner, head: Span) -> Parsed<()> {
        let (name, span) = line.name()?;
        let known = self.segments.list.iter().position(|segment| segment.name == name);
        let fault = match known {
            _ if self.phase.is_some() => "this needs a `.dephase` before it".to_owned(),
            Some(_) if line.peek() == b',' => format!("the segment `{name}` is defined twice"),
            None if kind == Zasm::Area => format!("there is no segment `{name}`"),
            None if self.segments.list.len() == COUNT_LIMIT => {
                format!("there are more than {COUNT_LIMIT} segments")
            }
            Some(index) => {
                self.enter_segment(index, head);
                return Ok(());
            }
            None => return self.new_segment(name, span, kind == Zasm::Code, line),
        };
        Err(Diagnostic::error(fault).at(span).into())
    }

    fn new_segment(
        &mut self,
        name: &str,
        span: Span,
        is_code: bool,
        line: &mut Scanner,
    ) -> Parsed<()> {
        let start = match self.segment_number(line)? {
            Some(start) => start,
            None => self.end_of_last_segment(is_code),
        };
        let size = self.segment_number(line)?;
        let mut fill = self.segments.usual_fill();
        // The rest is about the flag of a tape's block, but for the byte to fill with.
        while line.eat(b',') {
            let mut ahead = *line;
            if ahead.word().is_some_and(|word| key(word) == key("space")) && ahead.eat(b'=') {
                let value = self.expression(&mut ahead)?;
                fill = self.byte(value);
                *line = ahead;
            }
            while !line.at_operand_end() {
                line.token();
            }
        }
        // A tape's headers, loader and name are given addresses from 0.
        let is_kept = is_code && (start >= RAM_START || self.segments.is_plain_file());
        if is_code && !is_kept {
            self.note(span, format!("`{name}` is left out, since tsdev makes the tape itself"));
        }
        let next = if is_kept { start } else { NOWHERE + start };
        let segment = Segment { name: name.to_owned(), span, is_code, start, next, size, fill };
        self.segments.list.push(segment);
        self.enter_segment(self.segments.list.len() - 1, span);
        Ok(())
    }

    /// An address or a size, unless it is left out or is `*`.
    fn segment_number(&mut self, line: &mut Scanner) -> Parsed<Option<usize>> {
        if !line.eat(b',') || line.eat(b'*') {
            return Ok(None);
        }
        self.size(line).map(Some)
    }

    fn end_of_last_segment(&mut self, is_code: bool) -> usize {
        let last = self.segments.list.iter().rfind(|segment| segment.is_code == is_code);
        let Some(Segment { name, span, start, size, .. }) = last else { return 0 };
        let size = size.unwrap_or_else(|| self.symbols.measure(&measure_name(name), *span).size);
        (start + size).min(MEMORY_SIZE)
    }

    fn enter_segment(&mut self, index: usize, span: Span) {
        if let Some(left) = self.segments.current.replace(index) {
            self.segments.list[left].next = self.address;
        }
        self.move_to(self.segments.list[index].next, span);
    }

    /// After its first byte, zasm's `org` only fills up to an address.
    pub fn fill_up_to(&mut self, address: i64, line: &mut Scanner, start: usize) -> Parsed<bool> {
        if self.segments.current.is_none() && self.output.own_origin.is_none() {
            return Ok(false);
        }
        let fill = match self.further_expression(line)? {
            Some(value) => self.byte(value),
            None => self.segments.fill(),
        };
        let Ok(size) = usize::try_from(address - self.here()) else {
            return Err(line.error(start, "in zasm an `org` cannot go back"));
        };
        self.put_data(&vec![fill; size.min(MEMORY_SIZE)], Content::Space, line.span_from(start));
        Ok(true)
    }

    /// Fills each segment up to its size, and defines its three names.
    pub fn end_segments(&mut self) {
        let mut file: Option<SavedFile> = None;
        for index in 0..self.segments.list.len() {
            let span = self.segments.list[index].span;
            self.enter_segment(index, span);
            let Segment { ref name, start, size, fill, .. } = self.segments.list[index];
            let name = name.clone();
            let used = self.loaded_address().saturating_sub(start);
            let size = size.unwrap_or(used);
            if used > size {
                let message = format!("`{name}` has {used} bytes, but room for {size}");
                self.report(Diagnostic::error(message).at(span));
            }
            self.put_data(&vec![fill; size.saturating_sub(used)], Content::Space, span);
            self.symbols.set_measure(&measure_name(&name), Measure { size, ..Measure::default() });
            for (suffix, kind, value) in [
                ("", SymbolKind::Label, start),
                ("_end", SymbolKind::Label, start + size),
                ("_size", SymbolKind::Constant, size),
            ] {
                let symbol = format!("{name}{suffix}");
                if !self.is_defined(&symbol) {
                    self.define_plain(&symbol, kind, Some(value as i64), span);
                }
            }
            if self.options.saves && self.segments.is_plain_file() && self.address <= MEMORY_SIZE {
                let empty =
                    SavedFile { start: start as u16, ..SavedFile::new(String::new(), span) };
                file.get_or_insert(empty).bytes.extend(self.bytes_at(start..self.address));
            }
        }
        self.output.saved.list.extend(file);
    }
}
