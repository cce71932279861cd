//! A memory map: a bar drawn to scale, and beside it a row for each region.

use std::ops::Range;

use super::canvas::{Canvas, FAINT, LETTER, MARGIN, PANEL, SMALL, TEXT, shorten};
use crate::font::Font;
use crate::image::Rgb;

const WIDTH: usize = 1184;
const BAR: Range<usize> = MARGIN + 48..MARGIN + 128;
const TABLE: Range<usize> = BAR.end + 96..WIDTH - MARGIN;
/// For a title, a summary and the columns' headings.
const HEADING: usize = 80;
/// The space between rows is part of this.
const ROW: usize = 36;
const LEAST_HEIGHT: usize = 480;
/// Rows past this are only counted.
const ROW_LIMIT: usize = 256;
const NAME_LIMIT: usize = 28;
const ADDRESS_SPACE: usize = 0x1_0000;

const FREE: Rgb = [0x3A, 0x40, 0x50];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub name: String,
    pub addresses: Range<usize>,
    pub kind: RegionKind,
}

/// Decides a region's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// The ROM, system variables, buffers and stacks.
    System,
    Screen,
    Basic,
    Code,
    Graphics,
    Data,
}

impl RegionKind {
    fn colour(self) -> Rgb {
        match self {
            RegionKind::System => [0x7D, 0x86, 0x9C],
            RegionKind::Screen => [0x3F, 0xC5, 0xD8],
            RegionKind::Basic => [0x5C, 0xD0, 0x7A],
            RegionKind::Code => [0xFF, 0x8A, 0x4C],
            RegionKind::Graphics => [0xD9, 0x7B, 0xF0],
            RegionKind::Data => [0xFF, 0xD2, 0x4D],
        }
    }
}

/// A region, or with none the free space between two.
type Row<'a> = (Range<usize>, Option<&'a Region>);

/// Some addresses under a title, such as those of one page. What no region covers is free.
pub struct Area {
    pub title: String,
    pub summary: String,
    pub addresses: Range<usize>,
    pub regions: Vec<Region>,
}

impl Area {
    fn memory(&self) -> Range<usize> {
        let start = self.addresses.start.min(ADDRESS_SPACE - 1);
        start..self.addresses.end.clamp(start + 1, ADDRESS_SPACE)
    }

    /// Of its bar. The first is the tallest.
    fn height(&self, index: usize) -> usize {
        let rows = rows(&self.memory(), &self.regions).len().min(ROW_LIMIT);
        (rows * ROW).max(if index == 0 { LEAST_HEIGHT } else { LEAST_HEIGHT / 3 })
    }
}

/// Draws each area under the last, with its highest address at the top.
pub fn memory_map(areas: &[Area], font: &Font) -> Vec<u8> {
    let heights = areas.iter().enumerate().map(|(index, area)| area.height(index));
    let whole = heights.clone().map(|height| HEADING + height + MARGIN).sum::<usize>();
    let mut canvas = Canvas::new(WIDTH, MARGIN + whole, font);
    let mut top = MARGIN + HEADING;
    for (area, height) in areas.iter().zip(heights) {
        draw(&mut canvas, area, top..top + height);
        top += height + MARGIN + HEADING;
    }
    canvas.png()
}

fn draw(canvas: &mut Canvas, area: &Area, bar: Range<usize>) {
    let (memory, title, height) = (area.memory(), &area.title, bar.len());
    let mut rows = rows(&memory, &area.regions);
    let mut summary = area.summary.clone();
    if rows.len() > ROW_LIMIT {
        summary += &format!("; {} rows left out", rows.len() - ROW_LIMIT);
        rows.truncate(ROW_LIMIT);
    }
    let level = |address: usize| bar.start + (memory.end - address) * height / memory.len();

    let heading = bar.start - HEADING;
    canvas.text(&shorten(title, (WIDTH - 2 * MARGIN) / LETTER), MARGIN, heading, LETTER, TEXT);
    canvas.text(&summary, MARGIN, heading + LETTER + 10, LETTER, FAINT);
    let step = (memory.len() / (height / 30).min(16)).next_power_of_two();
    for address in (memory.start.next_multiple_of(step)..memory.end).step_by(step) {
        canvas.text(&format!("{address:04X}"), MARGIN, level(address) - SMALL / 2, SMALL, FAINT);
        canvas.rectangle([BAR.start - 10, level(address) - 1, 6, 1], FAINT, 255);
    }
    // A short table is level with the middle of the bar.
    let first = bar.start + (height - rows.len() * ROW) / 2;
    // The right edge of each column of figures, in letters from the table's.
    let columns = [("hex", 21), ("from", 14), ("to", 8), ("bytes", 1)];
    let right = |letters: usize| TABLE.end - letters * LETTER;
    for (heading, edge) in columns {
        canvas.text(heading, right(edge) - heading.len() * SMALL, first - 2 * SMALL, SMALL, FAINT);
    }

    let mut bands = Vec::new();
    for (index, (addresses, region)) in rows.iter().enumerate() {
        let (name, colour, ink) = match region {
            Some(region) => (shorten(&region.name, NAME_LIMIT), region.kind.colour(), TEXT),
            None => ("free".to_owned(), FREE, FAINT),
        };
        let y = first + index * ROW;
        // Even a single byte shows.
        let bottom = level(addresses.start).max(bar.start + 2);
        let top = level(addresses.end).min(bottom - 2);
        bands.push((top..bottom, colour));
        canvas.ribbon([BAR.end, top, bottom], [TABLE.start, y, y + ROW - 4], colour, 90);
        canvas.rectangle([TABLE.start, y, TABLE.len(), ROW - 4], PANEL, 255);
        canvas.rectangle([TABLE.start, y, 8, ROW - 4], colour, 255);
        canvas.text(&name, TABLE.start + 24, y + 9, LETTER, ink);
        let Range { start, end } = addresses;
        let figures = [
            format!("{start:04X}"),
            start.to_string(),
            (end - 1).to_string(),
            (end - start).to_string(),
        ];
        for (figure, (_, edge)) in figures.iter().zip(columns) {
            canvas.text(figure, right(edge) - figure.len() * LETTER, y + 9, LETTER, ink);
        }
    }
    // The thinnest go on last, so that nothing covers them.
    bands.sort_by_key(|(band, _)| std::cmp::Reverse(band.len()));
    for (band, colour) in bands {
        canvas.rectangle([BAR.start, band.start, BAR.len(), band.len()], colour, 255);
        if band.len() > 3 {
            canvas.rectangle([BAR.start, band.start, BAR.len(), 1], PANEL, 255);
        }
    }
}

/// The regions in `memory` and the gaps between them, highest first.
fn rows<'a>(memory: &Range<usize>, regions: &'a [Region]) -> Vec<Row<'a>> {
    let within = |region: &'a Region| {
        let Range { start, end } = region.addresses;
        (start.max(memory.start)..end.min(memory.end), Some(region))
    };
    let mut used: Vec<Row> = regions.iter().map(within).filter(|row| !row.0.is_empty()).collect();
    used.sort_by_key(|(addresses, _)| addresses.start);
    let mut rows = Vec::new();
    let mut reached = memory.start;
    for (addresses, region) in used {
        rows.push((reached..addresses.start, None));
        reached = reached.max(addresses.end);
        rows.push((addresses, region));
    }
    rows.push((reached..memory.end, None));
    rows.into_iter().rev().filter(|(addresses, _)| !addresses.is_empty()).collect()
}
