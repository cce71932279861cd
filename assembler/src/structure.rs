//! `struct`: names for offsets, and a pattern of bytes that each instance may vary.

use std::rc::Rc;

use tsdev_model::Span;

use crate::Content;
use crate::label::Label;
use crate::macros::Template;
use crate::mnemonic::{Data, StringEnding};
use crate::pass::{MEMORY_SIZE, Pass};
use crate::record::{Instance, Named, Operand, SymbolKind};
use crate::relocate::Motion;
use crate::scanner::{Parsed, Scanner};
use crate::syntax::SJASMPLUS;

const NESTING_LIMIT: usize = 100;
/// What copying the name of a field costs in expansion, beyond its length.
const NAME_COST: usize = 100;

#[derive(Default)]
pub struct Layout {
    bytes: Vec<u8>,
    /// For each byte, whether the source gave it no value at all, as `align` does.
    gaps: Vec<bool>,
    /// Each field's name and offset.
    names: Vec<(String, usize)>,
    /// The fields that an instance can give values, and their offsets.
    slots: Vec<(Slot, usize)>,
    depth: usize,
    /// The values in `bytes` that came from names.
    operands: Vec<Operand>,
    /// The index of its symbol.
    symbol: u32,
}

enum Slot {
    Number(usize),
    Text(usize),
    Nested(Rc<Layout>),
}

/// A structure whose `ends` has not been reached.
pub struct OpenStructure {
    name: String,
    pub span: Span,
    layout: Layout,
}

impl Pass<'_, '_> {
    pub fn begin_structure(&mut self, line: &mut Scanner, start: usize) -> Parsed<()> {
        if self.structure.is_some() {
            return Err(line.error(start, "one structure cannot be defined inside another"));
        }
        let (name, span) = line.name()?;
        let offset = if line.eat(b',') { self.size(line)? } else { 0 };
        let layout =
            Layout { bytes: vec![0; offset], gaps: vec![true; offset], ..Layout::default() };
        self.structure = Some(OpenStructure { name: name.to_owned(), span, layout });
        Ok(())
    }

    pub fn end_structure(&mut self) -> Option<()> {
        let OpenStructure { name, span, mut layout } = self.structure.take()?;
        self.define_plain(&name, SymbolKind::Structure, Some(layout.bytes.len() as i64), span);
        layout.symbol = self.symbols.last_defined();
        self.has_structures = true;
        let whole = self.whole_name(&name, false).into_owned();
        self.templates.insert(whole, Template::Structure(Rc::new(layout)));
        Some(())
    }

    fn open_structure(&mut self) -> &mut OpenStructure {
        self.structure.as_mut().expect("fields are read only inside a structure")
    }

    pub fn name_field(&mut self, name: &str, span: Span) {
        let offset = self.open_structure().layout.bytes.len();
        self.name_offset(name.trim_start_matches('.').to_owned(), offset, span);
    }

    fn name_offset(&mut self, name: String, offset: usize, span: Span) {
        let symbol = format!("{}.{name}", self.open_structure().name);
        self.define_plain(&symbol, SymbolKind::Field, Some(offset as i64), span);
        self.open_structure().layout.names.push((name, offset));
    }

    /// Adds a field, which began at `start`, to the structure being defined.
    pub fn structure_field(&mut self, data: Data, line: &mut Scanner, start: usize) -> Parsed<()> {
        let offset = self.open_structure().layout.bytes.len();
        let (slot, size) = match data {
            Data::Bytes(StringEnding::Unmarked) => (Slot::Number(1), 1),
            Data::Numbers(size) => (Slot::Number(size), size),
            Data::Text => {
                let size = self.size(line)?.max(1);
                let mut bytes = if line.eat(b',') { self.text(line, size)? } else { Vec::new() };
                bytes.resize(size, bytes.last().copied().unwrap_or(0));
                return self.add_field(Some(Slot::Text(size)), &bytes, line, start);
            }
            _ => {
                let is_gap = matches!(data, Data::Space | Data::Align)
                    && !{ *line }.rest_of_statement().contains(',');
                let bytes = self.data_bytes(data, offset as i64, line, start)?;
                self.add_field(None, &bytes, line, start)?;
                self.open_structure().layout.gaps[offset..].fill(is_gap);
                return Ok(());
            }
        };
        let mut bytes = vec![0; size];
        if !line.at_statement_end() {
            self.fill_slot(&slot, &mut bytes, 0, line)?;
        }
        self.add_field(Some(slot), &bytes, line, start)
    }

    fn add_field(
        &mut self,
        slot: Option<Slot>,
        bytes: &[u8],
        line: &Scanner,
        start: usize,
    ) -> Parsed<()> {
        let recorder = self.output.recorder.as_mut();
        let operands = recorder.map(|recorder| std::mem::take(&mut recorder.operands));
        let layout = &mut self.open_structure().layout;
        for (offset, size, derivation) in operands.into_iter().flatten() {
            layout.operands.push((layout.bytes.len() + offset, size, derivation));
        }
        if layout.bytes.len() + bytes.len() > MEMORY_SIZE {
            return Err(line.error(start, "this makes the structure larger than memory"));
        }
        if let Some(slot) = slot {
            layout.slots.push((slot, layout.bytes.len()));
        }
        layout.bytes.extend(bytes);
        layout.gaps.resize(layout.bytes.len(), false);
        self.spend(bytes.len() / 16, line.span_from(start));
        Ok(())
    }

    /// A use of a structure: as a field, as bytes, or with `=` only as names for an address.
    pub fn instance(
        &mut self,
        layout: &Rc<Layout>,
        label: Option<Label>,
        line: &mut Scanner,
        start: usize,
    ) -> Parsed<()> {
        if let Some(recorder) = &mut self.output.recorder {
            let name = Scanner { at: line.text[..line.at].trim_end().len(), ..*line };
            recorder.refer(name.span_from(start), Named::Own(layout.symbol));
        }
        let is_elsewhere = self.structure.is_none() && line.eat(b'=');
        let given = is_elsewhere.then(|| self.expression(line)).transpose()?;
        let address = given.map_or(Some(self.here()), |value| value.number);
        let is_movable =
            given.map_or(self.is_code_movable(), |value| value.motion == Motion::Whole);
        if let Some(label) = label {
            self.define_label_at(label, address);
            if self.structure.is_none() {
                self.symbols.set_last_movable(is_movable);
                // Its size is its structure's, whatever follows it.
                self.measures.pop();
                self.begin_measure(label.name, Some(layout.bytes.len()));
            }
            for (field, offset) in &layout.names {
                let name = format!("{}.{field}", label.name);
                if !self.spend(name.len() + NAME_COST, label.span) {
                    break;
                } else if let Some(open_structure) = &self.structure {
                    self.name_offset(name, open_structure.layout.bytes.len() + offset, label.span);
                } else {
                    let value = address.and_then(|address| address.checked_add(*offset as i64));
                    self.define_plain(&name, SymbolKind::Label, value, label.span);
                    self.symbols.set_last_movable(is_movable);
                }
            }
        }
        if is_elsewhere {
            return line.end_statement();
        }
        let mut bytes = layout.bytes.clone();
        if let Some(recorder) = &mut self.output.recorder {
            recorder.operands.clone_from(&layout.operands);
        }
        self.fill(layout, &mut bytes, 0, line)?;
        if let Some(open_structure) = &mut self.structure {
            if layout.depth == NESTING_LIMIT {
                return Err(line.error(start, format!("nested more than {NESTING_LIMIT} deep")));
            }
            open_structure.layout.depth = open_structure.layout.depth.max(layout.depth + 1);
            let slot = (!layout.slots.is_empty()).then(|| Slot::Nested(layout.clone()));
            let offset = open_structure.layout.bytes.len();
            self.add_field(slot, &bytes, line, start)?;
            self.open_structure().layout.gaps[offset..].copy_from_slice(&layout.gaps);
        } else {
            self.keep_old_bytes(&mut bytes, |offset| layout.gaps[offset]);
            if let Some(recorder) = &mut self.output.recorder {
                let location = self.paging.location(self.address as u16);
                recorder.instance = Some(Instance { location, count: 1, structure: layout.symbol });
            }
            self.put_data(&bytes, Content::Structure, line.span_from(start));
        }
        line.end_statement()
    }

    /// Reads values for the fields of `layout`, which starts at `start`. In braces, they may take several lines.
    fn fill(
        &mut self,
        layout: &Layout,
        bytes: &mut [u8],
        start: usize,
        line: &mut Scanner,
    ) -> Parsed<()> {
        let is_braced = line.eat(b'{');
        let is_done = |line: &mut Scanner| {
            if is_braced {
                !line.next_statement() || line.byte(0) == b'}'
            } else {
                line.at_statement_end() || line.byte(0) == b'}'
            }
        };
        for (slot, offset) in &layout.slots {
            if is_done(line) {
                break;
            }
            self.fill_slot(slot, bytes, start + offset, line)?;
        }
        if is_braced {
            is_done(line);
            line.expect(b'}')?;
            line.eat(b',');
        }
        Ok(())
    }

    /// Reads the value for one field, if it is not left out, and any comma after it.
    fn fill_slot(
        &mut self,
        slot: &Slot,
        bytes: &mut [u8],
        start: usize,
        line: &mut Scanner,
    ) -> Parsed<()> {
        match *slot {
            Slot::Nested(ref layout) => return self.fill(layout, bytes, start, line),
            _ if line.peek() == b',' => {}
            // Braces here are for a later field that is a structure or a text.
            Slot::Number(_) if line.peek() == b'{' && self.structure.is_none() => return Ok(()),
            // A text needs its braces, so a bare value is for a later field.
            Slot::Text(_) if line.peek() != b'{' && self.syntax == SJASMPLUS => return Ok(()),
            Slot::Number(size) => {
                let value = self.expression(line)?;
                bytes[start..][..size]
                    .copy_from_slice(&self.sized(value, size).to_le_bytes()[..size]);
                if let Some(recorder) = &mut self.output.recorder {
                    recorder.operands.retain(|(offset, ..)| *offset != start);
                }
                self.note_operand(value, start, size);
            }
            Slot::Text(size) => {
                let text = self.text(line, size)?;
                bytes[start..][..text.len()].copy_from_slice(&text);
            }
        }
        line.eat(b',');
        Ok(())
    }

    /// Reads at most `size` bytes, in braces.
    fn text(&mut self, line: &mut Scanner, size: usize) -> Parsed<Vec<u8>> {
        let start = line.mark();
        line.expect(b'{')?;
        let mut bytes = Vec::new();
        while line.next_statement() && line.byte(0) != b'}' {
            self.add_item(&mut bytes, line, StringEnding::Unmarked, 0)?;
            line.eat(b',');
        }
        line.expect(b'}')?;
        match bytes.len() {
            length if length > size => {
                Err(line.error(start, format!("{length} bytes do not fit in {size}")))
            }
            _ => Ok(bytes),
        }
    }
}
