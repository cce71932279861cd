//! The assembler's data, by label and by field.

use std::ops::Range;

use tsdev_model::Location;
use tsdev_project::map::{Content, Map, Scope, Symbol, SymbolId, SymbolKind, UnitKind};

use super::items::{PREVIEW, preview};
use super::{Group, Item, Stopped, Target, Watched};

/// A text's summary has this many of its characters.
const TEXT_PREVIEW: usize = 40;

/// Some bytes with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datum {
    name: String,
    address: Location,
    length: usize,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// One or more, of this many bytes each.
    Numbers(u8),
    /// Those of a structure or of a field that is one, whose offsets count from `origin`.
    Fields {
        owner: SymbolId,
        origin: i64,
    },
    Structures(SymbolId),
}

/// For bytes of which only the number is known.
fn plain(length: usize) -> Shape {
    Shape::Numbers(if length == 2 { 2 } else { 1 })
}

/// The fields that are directly inside a structure or another field, in order.
fn fields(map: &Map, owner: SymbolId) -> Vec<(SymbolId, &str, i64)> {
    let prefix = format!("{}.", map.symbol(owner).name);
    let all = map.symbols_of(map.symbol(owner).unit).filter(|(_, it)| it.kind == SymbolKind::Field);
    let inside = all.filter_map(|(id, it)| Some((id, it.name.strip_prefix(&prefix)?, it.value?)));
    let mut fields: Vec<_> = inside.filter(|(_, name, _)| !name.contains('.')).collect();
    fields.sort_by_key(|(.., offset)| *offset);
    fields
}

impl Datum {
    /// Each label on data, in order of address.
    pub(super) fn all(map: &Map) -> Vec<Datum> {
        let is_label = |it: &&Symbol| {
            let unit = map.unit(it.unit);
            matches!(it.kind, SymbolKind::Code | SymbolKind::Data)
                && it.is_public
                && (unit.kind, unit.scope) == (UnitKind::Assembler, Scope::Project)
        };
        let placed = map
            .symbols
            .iter()
            .filter(is_label)
            .filter_map(|it| Some((it.location()?.canonical(), it)));
        let is_field = |(address, label): &(Location, &Symbol)| {
            let is_in_structure =
                map.placement_at(*address).is_some_and(|at| at.content == Content::Structure);
            let owner = label.name.rsplit_once('.').and_then(|(owner, _)| map.resolve(owner).ok());
            is_in_structure && owner.is_some_and(|owner| map.symbol(owner).kind == SymbolKind::Data)
        };
        let mut labels: Vec<(Location, &Symbol)> = placed.filter(|it| !is_field(it)).collect();
        labels.sort_by_key(|(address, _)| *address);
        let data = labels.iter().filter(|(_, label)| label.kind == SymbolKind::Data);
        data.filter_map(|(address, label)| {
            let next = labels.get(labels.partition_point(|(other, _)| other <= address));
            Datum::at(
                map,
                &label.name,
                *address,
                next.map_or(usize::MAX, |(next, _)| (*next).into()),
            )
        })
        .collect()
    }

    /// It takes in the statements of one kind that follow `address`, up to `limit`.
    fn at(map: &Map, name: &str, address: Location, limit: usize) -> Option<Datum> {
        let rest = &map.placements[map.placement_index(address)?..];
        let content = rest[0].content;
        let is_continued = |a: &_, b: &tsdev_project::map::Placement| {
            tsdev_project::map::Placement::range(a).end == b.range().start
                && b.range().start < limit
                && b.content == content
                && !b.is_instruction()
        };
        let end = rest.chunk_by(is_continued).next()?.last()?.range().end.min(limit);
        let mut length = end - usize::from(address);
        let shape = match (map.instances.iter().find(|it| it.location == address), content) {
            (Some(instance), _) => {
                let size = map.symbol(instance.structure).value? as usize;
                if length >= size * 2 {
                    Shape::Structures(instance.structure)
                } else {
                    length = length.min(size);
                    Shape::Fields { owner: instance.structure, origin: 0 }
                }
            }
            (None, Content::Values { size }) if length.is_multiple_of(size.into()) => {
                Shape::Numbers(size)
            }
            (None, _) => plain(length),
        };
        Some(Datum { name: name.to_owned(), address, length, shape })
    }

    /// A label, or a field of one such as `ship.x`.
    pub(super) fn named(map: &Map, name: &str) -> Option<Datum> {
        map.resolve(name).ok()?;
        let found = Datum::all(map).into_iter().find(|datum| datum.name == name);
        found.or_else(|| {
            let (owner, field) = name.rsplit_once('.')?;
            let parts = Datum::named(map, owner)?.parts(map, 0..usize::MAX);
            parts.into_iter().find(|part| part.name == field)
        })
    }

    /// The size and the shape of each element, if it is an array.
    pub(super) fn element(&self, map: &Map) -> Option<(usize, Shape)> {
        match self.shape {
            Shape::Numbers(size) if self.length > size.into() => Some((size.into(), self.shape)),
            Shape::Structures(owner) => {
                let size = map.symbol(owner).value.filter(|size| *size > 0)?;
                Some((size as usize, Shape::Fields { owner, origin: 0 }))
            }
            Shape::Numbers(_) | Shape::Fields { .. } => None,
        }
    }

    pub(super) fn parts(&self, map: &Map, range: Range<usize>) -> Vec<Datum> {
        let part = |name: String, offset: usize, length: usize, shape: Shape| Datum {
            name,
            address: self.address.wrapping_add(offset as u16),
            length,
            shape,
        };
        if let Some((size, shape)) = self.element(map) {
            let indices = range.start..range.end.min(self.length / size);
            return indices
                .map(|index| part(format!("[{index}]"), index * size, size, shape))
                .collect();
        }
        let Shape::Fields { owner, origin } = self.shape else { return Vec::new() };
        let all = fields(map, owner);
        let offset = |value: i64| usize::try_from(value - origin).unwrap_or(0).min(self.length);
        let picked = all.iter().enumerate().skip(range.start).take(range.len());
        let parts = picked.map(|(index, (id, name, value))| {
            let end = all.get(index + 1).map_or(self.length, |(.., next)| offset(*next));
            let length = end - offset(*value);
            let shape = if fields(map, *id).is_empty() {
                plain(length)
            } else {
                Shape::Fields { owner: *id, origin: *value }
            };
            part((*name).to_owned(), offset(*value), length, shape)
        });
        parts.filter(|part| part.length > 0).collect()
    }
}

impl Stopped<'_> {
    fn number_at(self, address: Location, size: u8) -> u32 {
        let bytes = self.locator.session.machine.peek_bytes_at(address, size.into());
        bytes.iter().rev().fold(0, |number, byte| number << 8 | u32::from(*byte))
    }

    /// Its value in few words, with numbers in decimal alone.
    fn summary(self, datum: &Datum) -> String {
        let (map, machine) = (self.map(), &self.locator.session.machine);
        let is_letter = |code: &u8| {
            machine
                .model()
                .dialect
                .decode(*code)
                .is_some_and(|it| it.is_ascii_graphic() || it == ' ')
        };
        match (datum.shape, datum.element(map)) {
            (Shape::Numbers(size), None) => self.number_at(datum.address, size).to_string(),
            (Shape::Fields { .. }, _) => {
                let parts = datum.parts(map, 0..PREVIEW).into_iter();
                let fields: Vec<String> =
                    parts.map(|it| format!("{} {}", it.name, self.summary(&it))).collect();
                format!("{{{}}}", fields.join(", "))
            }
            (Shape::Structures(owner), Some((size, _))) => {
                format!("{} of {}", datum.length / size, map.symbol(owner).name)
            }
            (shape, element) => {
                let bytes =
                    machine.peek_bytes_at(datum.address, datum.length.min(TEXT_PREVIEW) as u16);
                // The last byte of a text is often a mark of its end.
                let text = &bytes[..bytes.iter().take_while(|code| is_letter(code)).count()];
                let has_letters =
                    text.len() > 3 && text.iter().any(|code| *code != text[0] && *code > 0x25);
                if shape == Shape::Numbers(1) && has_letters && text.len() + 1 >= bytes.len() {
                    return self.string(text)
                        + if datum.length > TEXT_PREVIEW { "…" } else { "" };
                }
                let count = element.map_or(0, |(size, _)| datum.length / size);
                preview(datum.parts(map, 0..PREVIEW).iter().map(|it| self.summary(it)), count)
            }
        }
    }

    pub(super) fn datum(self, datum: &Datum) -> Item {
        let Datum { address, length, .. } = *datum;
        let element = datum.element(self.map());
        let item = Item {
            name: datum.name.clone(),
            address: Some(address),
            watched: Some(Watched::memory(address, length.min(0xFFFF) as u16, self.locator)),
            ..Item::default()
        };
        match (datum.shape, element) {
            (Shape::Numbers(size), None) => Item {
                value: self.spell(self.number_at(address, size), size),
                target: Some(Target::Memory { address, size }),
                ..item
            },
            _ => Item {
                value: self.summary(datum),
                children: Some(Group::Parts(datum.clone())),
                count: element.map(|(size, _)| length / size),
                ..item
            },
        }
    }
}
