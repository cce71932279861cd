//! The pictures of `tsdev build --preview`.

use tsdev_graphics::preview::{self, RegionKind, Section};
use tsdev_graphics::{Drawing, Placed, Screen};
use tsdev_model::display;

use super::fonts;
use crate::{Build, Region};

/// What a build has drawn.
#[derive(Debug, Default)]
pub struct Gallery {
    /// Each one's title and sprites, with their characters if they have any.
    pub(crate) sheets: Vec<(String, Vec<Drawing>, Vec<Placed>)>,
    pub(crate) screen: Option<Screen>,
}

pub struct Preview {
    /// `sheets`, `screen` or `memory`.
    pub subject: &'static str,
    pub png: Vec<u8>,
}

impl Build {
    /// The sheets and the screen, if there are any, and the memory map.
    pub fn previews(&self) -> Vec<Preview> {
        let (font, Gallery { sheets, screen }) = (fonts::built_in(), &*self.gallery);
        let sections: Vec<Section> = sheets
            .iter()
            .map(|(title, drawings, placed)| Section { title, drawings, placed })
            .collect();
        let title = format!("{} for the {}", self.name, self.model.title);
        let ram = display::PIXELS.into()..self.model.ram_end();
        [
            ("sheets", (!sections.is_empty()).then(|| preview::sheets(&sections, &font))),
            ("screen", screen.as_ref().map(Screen::png)),
            ("memory", Some(preview::memory_map(&title, ram, &self.coloured_regions(), &font))),
        ]
        .into_iter()
        .filter_map(|(subject, png)| Some(Preview { subject, png: png? }))
        .collect()
    }

    /// The build's regions, and what the system has where they are not.
    fn coloured_regions(&self) -> Vec<preview::Region> {
        let coloured = |region: &Region, kind| preview::Region {
            name: region.name.clone(),
            addresses: region.start.into()..region.end(),
            kind,
        };
        let own = self.regions.iter().map(|region| coloured(region, self.kind_of(region)));
        let system = (self.memory.reserved().into_iter().map(|it| (it, RegionKind::System)))
            .chain(self.memory.furnished())
            .filter(|(system, _)| !self.regions.iter().any(|region| region.overlaps(system)));
        own.chain(system.map(|(region, kind)| coloured(&region, kind))).collect()
    }

    fn kind_of(&self, region: &Region) -> RegionKind {
        let holds =
            |address: i64| (i64::from(region.start)..region.end() as i64).contains(&address);
        let mut instructions = self.placements.iter().filter(|at| at.is_instruction);
        let mut drawings = self.gallery.sheets.iter().flat_map(|(_, drawings, _)| drawings);
        let is_here =
            |drawing: &Drawing| self.symbols.get(&drawing.name).copied().is_some_and(holds);
        if region.start == self.program_start() {
            RegionKind::Basic
        } else if region.name == Region::DISPLAY {
            RegionKind::Screen
        } else if drawings.any(is_here) {
            RegionKind::Graphics
        } else if instructions.any(|at| holds(at.address.into())) {
            RegionKind::Code
        } else {
            RegionKind::Data
        }
    }
}
