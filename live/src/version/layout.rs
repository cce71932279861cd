//! What a build puts at each address, BASIC aside, in tables that a trace can read at every step.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tsdev_emulator::Machine;
use tsdev_model::zx81::sysvar::VERSN;
use tsdev_project::Build;
use tsdev_project::map::{self, Base, Field, Map, SymbolId, UnitKind};

use crate::system::{self, Cells};
use crate::trace::code::Cell;
use crate::trace::code::tag::{Anchor, Part, Tag};

const BUILT: u8 = 1;
const INSTRUCTION: u8 = 2;
const TAGGED: u8 = 4;
/// The low and high bytes of one of the system's pointers.
const POINTER: [u8; 2] = [8, 16];
const OF_STACK: u8 = 32;

pub struct Layout {
    bytes: Vec<u8>,
    flags: Vec<u8>,
    tags: FxHashMap<u16, Tag>,
    /// Each unbroken stretch of the build's bytes, in order.
    pub runs: Vec<Range<usize>>,
    /// Whether any of it was assembled, so that the CPU is worth following.
    pub has_code: bool,
    pub cells: Cells,
    pub usr_return: u16,
    pub key_routine: u16,
    pub key_variables: Range<u16>,
    pub ram_start: u16,
    ram_end: usize,
    code_end: usize,
}

impl Anchor {
    pub fn of_symbol(id: SymbolId, map: &Map) -> Anchor {
        match u16::try_from(id.0) {
            Ok(index) if map.symbol(id).is_address => Anchor::Label(index),
            Ok(index) => Anchor::Constant(index),
            Err(_) => Anchor::Here,
        }
    }
}

impl Layout {
    pub fn of(build: &Build) -> Layout {
        let (model, map) = (build.model, &build.map);
        let keys = system::of(model).key_sources(model);
        let mut layout = Layout {
            bytes: vec![0; 0x10000],
            flags: vec![0; 0x10000],
            tags: FxHashMap::default(),
            runs: Vec::new(),
            has_code: map.instructions().next().is_some()
                || map.units.iter().any(|unit| unit.kind == UnitKind::Assembler),
            cells: system::of(model).cells(model),
            usr_return: system::of(model).usr_return(model),
            key_routine: keys.routine,
            key_variables: keys.variables,
            ram_start: model.ram_start() as u16,
            ram_end: model.ram_end(),
            code_end: model.code_end(),
        };
        layout.put(build.program_start(), &build.program.bytes());
        for block in &build.blocks {
            layout.put(block.address, &block.bytes);
        }
        if let Some(image) = &build.image {
            layout.put(VERSN, image);
        }
        for placement in &map.placements {
            let range = placement.address.into()..placement.end().min(0x10000);
            let flags = if placement.is_instruction() { BUILT | INSTRUCTION } else { BUILT };
            layout.flags[range.clone()].fill(flags);
            match layout.runs.last_mut().filter(|last| last.end >= range.start) {
                Some(last) => last.end = last.end.max(range.end),
                None => layout.runs.push(range),
            }
        }
        for field in &map.fields {
            layout.add_tags(field, map);
        }
        let pointers = layout.cells.pointers.iter().map(|cell| (*cell, 0));
        for (cell, kind) in
            pointers.chain([model.shared.err_sp, model.shared.ramtop].map(|cell| (cell, OF_STACK)))
        {
            for (flags, half) in layout.flags[cell.into()..].iter_mut().zip(POINTER) {
                *flags |= half | kind;
            }
        }
        layout
    }

    fn put(&mut self, address: u16, bytes: &[u8]) {
        let room = &mut self.bytes[address.into()..];
        let length = bytes.len().min(room.len());
        room[..length].copy_from_slice(&bytes[..length]);
    }

    fn add_tags(&mut self, field: &Field, map: &Map) {
        let anchor = match field.base {
            Base::Symbol(id) => Anchor::of_symbol(id, map),
            Base::Here(_) => Anchor::Here,
        };
        let spoiled = [Part::Spoiled { steps: 0, has_high: true }; 4];
        let parts: &[Part] = match field.part {
            map::Part::Word => &[Part::Low, Part::High],
            map::Part::Low => &[Part::Low],
            map::Part::High => &[Part::High],
            map::Part::Relative => &[],
            map::Part::Derived(size) => &spoiled[..usize::from(size).min(spoiled.len())],
        };
        for (address, part) in (field.address..=u16::MAX).zip(parts) {
            self.flags[usize::from(address)] |= TAGGED;
            self.tags.insert(address, Tag { anchor, target: field.target, part: *part });
        }
    }

    #[inline]
    fn has(&self, address: u16, flag: u8) -> bool {
        self.flags[usize::from(address)] & flag != 0
    }

    #[inline]
    pub fn is_built(&self, address: u16) -> bool {
        self.has(address, BUILT)
    }

    #[inline]
    pub fn is_instruction(&self, address: u16) -> bool {
        self.has(address, INSTRUCTION)
    }

    pub fn byte(&self, address: u16) -> Option<u8> {
        self.is_built(address).then(|| self.bytes[usize::from(address)])
    }

    /// Each of the build's bytes, with its address.
    pub fn bytes(&self) -> impl Iterator<Item = (u16, u8)> {
        let addresses = self.runs.iter().flat_map(Range::clone);
        addresses.map(|address| (address as u16, self.bytes[address]))
    }

    /// The unbroken stretch of the build's bytes that has `address`.
    pub fn run_at(&self, address: u16) -> Option<&Range<usize>> {
        let after = self.runs.partition_point(|run| run.start <= address.into());
        self.runs[..after].last().filter(|run| run.contains(&address.into()))
    }

    /// All 64K, in which only the build's bytes mean anything.
    pub fn memory(&self) -> &[u8; 0x10000] {
        self.bytes.first_chunk().expect("it was made that long")
    }

    /// What is known of a byte that the program has not written.
    #[inline]
    pub fn cell(&self, address: u16) -> Cell {
        let tag = if self.has(address, TAGGED) { self.tags.get(&address).copied() } else { None };
        Cell { tag, source: self.is_built(address).then_some(address) }
    }

    /// The tag of a byte of one of the system's pointers.
    #[inline]
    pub fn system_tag(&self, address: u16, machine: &Machine) -> Option<Tag> {
        let half = POINTER.iter().position(|half| self.has(address, *half))?;
        let anchor = if self.has(address, OF_STACK) { Anchor::Stack } else { Anchor::Basic };
        Tag::word(anchor, machine.peek_word(address - half as u16))[half]
    }

    /// Whether the CPU is running a program's code when it is here, rather than the ROM or a
    /// ZX81's display.
    #[inline]
    pub fn holds_code(&self, address: u16) -> bool {
        address >= self.ram_start && usize::from(address) < self.code_end
    }

    /// Few address lines are decoded on a machine with little RAM, so that repeats.
    #[inline]
    pub fn unmirrored(&self, address: u16) -> u16 {
        if usize::from(address) < self.ram_end || address & self.ram_start == 0 {
            return address;
        }
        self.ram_start + (address - self.ram_start) % (self.ram_end as u16 - self.ram_start)
    }
}
