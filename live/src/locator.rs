//! The source, and a name, for each place in a running program.

use tsdev_model::{Location, Page, Sources, Span};
use tsdev_project::Build;
use tsdev_project::map::{Placement, Symbol, SymbolKind, UnitKind};

use crate::{Frame, Place, Position, Session};

/// An address this far into a ROM routine is more likely in another.
const LONGEST_ROM_ROUTINE: usize = 64;

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub session: &'a Session,
    /// None for a tape.
    pub project: Option<(&'a Build, &'a Sources)>,
}

/// In decimal first, as BASIC and the manuals have it.
pub fn spell_address(Location { page, address }: Location) -> String {
    match page {
        Page::HOME => format!("{address} (${address:04X})"),
        page => format!("{address} (${address:04X}) in {page}"),
    }
}

impl<'a> Locator<'a> {
    /// The statement whose bytes run at `address`. Inside `phase`, they were loaded elsewhere.
    pub fn placement(self, address: Location) -> Option<&'a Placement> {
        let map = &self.project?.0.map;
        let loaded = map.placement_at(address);
        let is_copied_here = |at: &&Placement| {
            at.runs_at != at.address && at.runs_in().range(at.length).contains(&address.index())
        };
        let copied = || map.placements.iter().find(is_copied_here);
        loaded.filter(|at| at.is_instruction()).or_else(copied).or(loaded)
    }

    pub fn span(self, place: Place) -> Option<Span> {
        match place {
            Place::Code(address) => self.placement(address).map(|placement| placement.span),
            Place::Statement(at) => {
                self.project?.0.locate(&self.session.line_bytes(at.line), at.line, at.statement)
            }
        }
    }

    /// Whether only the lowering of a structured source has made a statement.
    pub fn is_added(self, at: Position) -> bool {
        self.project.is_some_and(|(build, _)| {
            build.program.structure.is_some()
                && build
                    .program_of(&self.session.line_bytes(at.line))
                    .is_added(at.line, at.statement)
        })
    }

    /// `file:line`, or else its address or line number.
    pub fn place(self, place: Place) -> String {
        if let Some((span, (_, sources))) = self.span(place).zip(self.project) {
            let file = sources.file(span.file);
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            return format!("{name}:{}", file.line_index(span.start) + 1);
        }
        match place {
            Place::Code(address) => spell_address(address),
            Place::Statement(at) => format!("line {}", at.line),
        }
    }

    /// The nearest of the labels that `is_wanted` picks, at or before an address of the build's.
    fn nearest(
        self,
        address: Location,
        is_wanted: impl Fn(&Symbol) -> bool,
    ) -> Option<(Location, &'a str)> {
        use SymbolKind::*;
        let map = &self.project?.0.map;
        self.placement(address)?;
        let is_label = |symbol: &&Symbol| {
            matches!(symbol.kind, Code | Data | Sprite | Font | Packed)
                && symbol.is_public
                && map.unit(symbol.unit).kind != UnitKind::Model
                && is_wanted(symbol)
        };
        let labels = map.symbols.iter().filter(is_label);
        let placed = labels.filter_map(|it| Some((it.location()?.canonical(), &*it.name)));
        let address = address.canonical();
        // Of those at one address, `ship` is a better name than `ship.x`.
        placed
            .filter(|(at, _)| at.page == address.page && *at <= address)
            .max_by_key(|(at, name)| (*at, !name.contains('.')))
    }

    /// Such as `draw` or `table+3`, by the project's labels or else the system's names.
    pub fn label(self, address: Location) -> Option<String> {
        let model = self.session.machine.model();
        let reach = if usize::from(address) < model.ram_start() { LONGEST_ROM_ROUTINE } else { 1 };
        let systems = || {
            let all = model.symbols().map(|(name, at)| (Location::home(at), name));
            all.filter(|(at, _)| at.range(reach).contains(&address.index())).max()
        };
        let (start, name) = self.nearest(address, |_| true).or_else(systems)?;
        let offset = address.canonical() - start;
        Some(if offset == 0 { name.to_owned() } else { format!("{name}+{offset}") })
    }

    /// The project's label at or before one of its bytes, and how far before.
    pub fn own_label(self, address: Location) -> Option<(&'a str, u16)> {
        self.nearest(address, |_| true).map(|(start, name)| (name, address.canonical() - start))
    }

    /// For an address in an instruction. What may be only a number is not taken for one in the ROM.
    pub(crate) fn operand_name(self, (address, may_be_number): (Location, bool)) -> Option<String> {
        let is_rom = usize::from(address) < self.session.machine.model().ram_start();
        self.label(address).filter(|_| !(may_be_number && is_rom))
    }

    /// What a frame is called: its routine, or its line of BASIC with the label that it comes under.
    pub fn name(self, frame: Frame) -> String {
        let name = match frame.place {
            Place::Code(address) => match self.nearest(address, |it| self.starts_routine(it)) {
                Some((_, name)) => name.to_owned(),
                None => self.label(address).unwrap_or_else(|| spell_address(address)),
            },
            Place::Statement(at) => {
                let labels = self.project.map(|(build, _)| build.map.labels()).unwrap_or_default();
                let earlier = labels.into_iter().filter(|(_, line)| *line <= at.line);
                // A structured source has lines of its own, and none with that number.
                let is_structured = self.project.is_some_and(|it| it.0.program.structure.is_some());
                match earlier.max_by_key(|(_, line)| *line) {
                    Some((label, _)) if is_structured => format!("@{label}"),
                    None if is_structured => "program".to_owned(),
                    Some((label, _)) => format!("@{label}, line {}", at.line),
                    None => format!("line {}", at.line),
                }
            }
        };
        if frame.is_handler { format!("{name} (interrupt)") } else { name }
    }

    /// A local label such as `draw.loop` does not, though one in a module may.
    fn starts_routine(self, label: &Symbol) -> bool {
        let is_code = |name: &str| {
            let map = self.project.map(|(build, _)| &build.map);
            map.is_some_and(|map| map.resolve(name).is_ok_and(|id| map.symbol(id).is_address))
        };
        label.kind == SymbolKind::Code
            && !label.name.rsplit_once('.').is_some_and(|(owner, _)| is_code(owner))
    }

    /// A frame's name with its place, if that says more.
    pub fn describe(self, frame: Frame) -> String {
        match self.span(frame.place) {
            Some(_) => format!("{} at {}", self.name(frame), self.place(frame.place)),
            None => self.name(frame),
        }
    }
}
