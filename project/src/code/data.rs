//! Bytes that no source assembles, but that are placed and named as code is.

use tsdev_assembler::{
    Assembly, Content, Field, Named as Base, Options, Origin, PageBytes, Part, Placement, Symbol,
    SymbolKind,
};
use tsdev_graphics::zx0::UNPACKER_ENTRY;
use tsdev_model::Page;

use crate::manifest::{NamedFile, Wanted};
use crate::memory::ADDRESS_SPACE;

pub const PAGE: usize = 256;
const LD_HL: u8 = 0x21;
const LD_DE: u8 = 0x11;
const JP: u8 = 0xC3;
/// Each of those three, with its operand.
const INSTRUCTION_SIZE: usize = 3;

#[derive(Clone, Debug)]
pub struct Data {
    pub file: NamedFile,
    pub wanted: Wanted,
    pub bytes: Vec<u8>,
    pub is_graphics: bool,
    /// Names for offsets in `bytes`.
    pub labels: Vec<(String, usize)>,
    /// For a font, which starts on a page: the name for the high byte that CHARS needs.
    pub page_symbol: Option<String>,
    /// For ZX0: the name of a routine, after the bytes, that unpacks them to this address.
    pub unpacking: Option<(String, u16)>,
}

impl Data {
    pub fn new(file: &NamedFile, wanted: Wanted) -> Data {
        let (bytes, labels, page_symbol, unpacking) = Default::default();
        Data {
            file: file.clone(),
            wanted,
            bytes,
            is_graphics: true,
            labels,
            page_symbol,
            unpacking,
        }
    }

    /// Names the byte that is added next.
    pub fn label(&mut self, name: &str) {
        self.labels.push((name.to_owned(), self.bytes.len()));
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len() + if self.unpacking.is_some() { 3 * INSTRUCTION_SIZE } else { 0 }
    }

    pub(super) fn alignment(&self) -> usize {
        if self.page_symbol.is_some() { PAGE } else { 1 }
    }

    pub(super) fn lay_out(&self, options: &Options) -> Assembly {
        let Options { origin, page, ref external, .. } = *options;
        let mut assembly = Assembly::default();
        let mut all = Vec::new();
        let span = self.file.span.expect("only a manifest asks for data");
        let address = |offset: usize| i64::from(origin) + offset as i64;
        let symbol = |name: &str, kind: SymbolKind, value: i64| Symbol {
            name: name.to_owned(),
            kind,
            value: Some(value),
            span,
            is_public: true,
            origin: None,
            page,
        };
        for (name, offset) in &self.labels {
            assembly.symbols.push(symbol(name, SymbolKind::Label, address(*offset)));
        }
        if let Some(name) = &self.page_symbol {
            // CHARS points a page below the space.
            let target = origin.wrapping_sub(PAGE as u16);
            let origin = Some(Origin { part: Part::High, target, base: Base::Own(0) });
            let page = symbol(name, SymbolKind::Constant, address(0) / PAGE as i64 - 1);
            assembly.symbols.push(Symbol { origin, ..page });
        }
        if let Some((name, _)) = &self.unpacking {
            assembly.symbols.push(symbol(name, SymbolKind::Label, address(self.bytes.len())));
        }
        if usize::from(origin) + self.size() > ADDRESS_SPACE {
            let cause = match self.size() {
                size @ ..=0xFFFF => {
                    format!("its {size} bytes at {origin} run past the end of memory")
                }
                size => format!("it makes {size} bytes, which is more than all of memory"),
            };
            assembly.diagnostics.push(self.file.cannot_use(&cause));
            return assembly;
        } else if page.at(origin).page != page {
            let cause = format!("it makes {} bytes, and {page} has no room for them", self.size());
            assembly.diagnostics.push(self.file.cannot_use(&cause));
            return assembly;
        }
        let mut add = |bytes: &[u8], content: Content| {
            let address = address(all.len()) as u16;
            let length = bytes.len();
            let at = Placement {
                page,
                address,
                runs_at: address,
                length,
                span,
                call: None,
                target: None,
                runs_with: page,
                content,
            };
            if length > 0 {
                assembly.placements.push(at);
            }
            all.extend(bytes);
        };
        add(&self.bytes, Content::File);
        if let Some((_, to)) = self.unpacking {
            let unpacker = external.get(UNPACKER_ENTRY).map_or(0, |address| *address as u16);
            for (opcode, operand) in [(LD_HL, origin), (LD_DE, to), (JP, unpacker)] {
                add(&[&[opcode][..], &operand.to_le_bytes()].concat(), Content::Instruction);
            }
            assembly.records.externals.push(UNPACKER_ENTRY.to_owned());
            for (index, target, base) in
                [(0, origin, Base::Own(0)), (2, unpacker, Base::External(0))]
            {
                let location =
                    page.at(address(self.bytes.len() + index * INSTRUCTION_SIZE + 1) as u16);
                assembly
                    .records
                    .fields
                    .push(Field { location, origin: Origin { part: Part::Word, target, base } });
            }
        }
        if page == Page::HOME {
            (assembly.start, assembly.bytes) = (origin, all);
        } else {
            assembly.paged.push(PageBytes { start: page.at(origin), bytes: all });
        }
        assembly
    }
}
