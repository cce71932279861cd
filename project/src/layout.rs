//! Checks that everything fits in memory, and works out CLEAR.

use std::ops::Range;

use tsdev_model::{Diagnostic, Diagnostics, Model, display, sysvar};

use crate::{Block, Region, loader, zx81};

/// What BASIC needs above a program to load it: the edit line, two tape headers, the ROM's margin
/// of 80 bytes and, on the Spectrum, the machine stack.
const WORKING_SPACE: usize = 160;
/// A gap up to this size loads sooner as zeros than as the start of another block.
const GAP_WORTH_FILLING: usize = 1024;

pub struct Layout {
    pub clear: Option<u16>,
    pub free: usize,
}

pub fn describe(region: &Region) -> String {
    format!(
        "{} ({} bytes, {} to {})",
        region.name,
        region.size,
        region.start,
        region.end().max(1) - 1
    )
}

/// Reports each of `fixed` that lies on a `reserved` range or on one before it.
pub fn report_overlaps(
    reserved: &[(&str, Range<u16>)],
    fixed: &[Region],
    diagnostics: &mut Diagnostics,
) {
    let region = |(name, range): &(&str, Range<u16>)| Region {
        name: name.to_string(),
        start: range.start,
        size: range.len(),
        span: None,
    };
    let reserved: Vec<Region> = reserved.iter().map(region).filter(|it| it.size > 0).collect();
    for (index, region) in fixed.iter().enumerate() {
        let overlaps = |other: &&Region| {
            usize::from(other.start) < region.end() && usize::from(region.start) < other.end()
        };
        if let Some(other) = reserved.iter().chain(&fixed[..index]).find(overlaps) {
            let error =
                Diagnostic::error(format!("{} overlaps {}", describe(region), describe(other)));
            let hint = "with no `org` and no `at`, code is placed where there is room";
            diagnostics.push(
                error
                    .at(region.span.or(other.span))
                    .related(other.span, "this is there already")
                    .hint(hint),
            );
        }
    }
}

/// `fixed` are the regions that are loaded at an address, in order.
pub fn check(
    model: &Model,
    program: &Region,
    fixed: &[Region],
    diagnostics: &mut Diagnostics,
) -> Layout {
    if model.dialect.is_zx81() {
        return zx81::layout::check(model, program, fixed, diagnostics);
    }
    let system = sysvar::KSTATE..model.program_start();
    let reserved = [("the ROM", 0..display::PIXELS), ("the system's own memory", system)];
    report_overlaps(&reserved, fixed, diagnostics);
    let lowest = fixed
        .iter()
        .find(|region| region.start >= program.start && region.start < Model::UDG_START);
    let limit = lowest.map_or(Model::UDG_START, |region| region.start);
    let room = usize::from(limit - program.start).saturating_sub(WORKING_SPACE);
    // The loader must fit there first.
    let size = program.size.max(if fixed.is_empty() { 0 } else { loader::size_for(fixed.len()) });
    if size > room {
        let above = lowest.map_or("the UDGs".to_owned(), describe);
        let message = format!(
            "the program does not fit: BASIC takes {size} bytes, and there is room for {room}"
        );
        diagnostics.push(
            Diagnostic::error(message)
                .at(lowest.and_then(|region| region.span).or(program.span))
                .hint(format!(
                    "BASIC starts at {} and needs {WORKING_SPACE} bytes to work in below {above}",
                    program.start
                ))
                .hint(format!("it is {} bytes over", size - room)),
        );
    }
    let free = usize::from(limit).saturating_sub(program.end() + 1);
    Layout { clear: lowest.map(|region| region.start - 1), free }
}

/// Joins blocks that lie close together above BASIC, since each costs seconds of tape.
pub fn merge(blocks: Vec<Block>, model: &Model) -> Vec<Block> {
    let mut merged: Vec<Block> = Vec::new();
    for block in blocks {
        let Some(last) = merged.last_mut() else {
            merged.push(block);
            continue;
        };
        let offset = usize::from(block.address - last.address);
        // Zeros must not land on the system, or on the UDGs that no sheet replaces.
        let may_fill = last.address >= model.program_start()
            && block.address <= Model::UDG_START
            && !model.dialect.is_zx81();
        if offset <= last.bytes.len() + if may_fill { GAP_WORTH_FILLING } else { 0 } {
            last.bytes.resize(offset, 0);
            last.bytes.extend(block.bytes);
        } else {
            merged.push(block);
        }
    }
    merged
}
