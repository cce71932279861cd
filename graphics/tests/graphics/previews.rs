use tsdev_graphics::preview::{Area, Region, RegionKind, Section, memory_map, sheets};
use tsdev_graphics::{Drawing, Font, Sharing, Store, allocate};

use crate::support::{decode, strip};

/// Only these characters show, each as a solid block.
fn showing(characters: &str) -> Font {
    std::array::from_fn(|at| {
        [if characters.contains(char::from(at as u8 + 32)) { 0xFF } else { 0 }; 8]
    })
}

/// How many of `characters` a preview writes, in ordinary text.
fn written(characters: &str, draw: impl Fn(&Font) -> Vec<u8>) -> usize {
    let [with, without] = [characters, ""].map(|shown| decode(&draw(&showing(shown))).2);
    with.iter().zip(without).filter(|(with, without)| *with != without).count() / 256
}

#[test]
fn sprites_are_drawn_with_their_names_and_letters() {
    let drawings = [strip("QQ", [0x80, 0x80]), strip("Q", [0x01])];
    let placed = allocate(&drawings, &Store::Udgs(21), Sharing::Always).placed;
    let draw =
        |font: &Font| sheets(&[Section { title: "", drawings: &drawings, placed: &placed }], font);
    assert_eq!(["Q", "\\", "a", "b", "c"].map(|shown| written(shown, draw)), [3, 3, 2, 1, 0]);
    // 24 pixels of ink, eight times enlarged, less the line between two cells.
    let ink =
        decode(&draw(&showing(""))).2.into_iter().filter(|pixel| *pixel == [0x10, 0x10, 0x14]);
    assert_eq!(ink.count(), 24 * 64 - 64);
}

#[test]
fn a_preview_of_any_sheet_has_a_bounded_size() {
    let drawings = vec![Drawing::from_bytes(&"long".repeat(50), 512, &vec![0; 512 * 800]); 30];
    let picture =
        sheets(&[Section { title: "", drawings: &drawings, placed: &[] }; 2], &showing(""));
    assert!(decode(&picture).1 < 13_000);
}

pub fn untitled(addresses: std::ops::Range<usize>, regions: &[Region]) -> Area {
    Area { title: String::new(), summary: String::new(), addresses, regions: regions.to_vec() }
}

#[test]
fn the_map_is_to_scale_and_lists_each_region_and_gap() {
    let region = |addresses, kind| Region { name: "Q".into(), addresses, kind };
    let regions =
        [region(0x8000..0xC000, RegionKind::Code), region(0x4000..0x4001, RegionKind::Basic)];
    let draw = |font: &Font| memory_map(&[untitled(0..0x10000, &regions)], font);
    assert_eq!(written("Q", draw), 2);
    let (width, _, pixels) = decode(&draw(&showing("")));
    let in_bar =
        |colour| pixels.iter().skip(100).step_by(width).filter(|pixel| **pixel == colour).count();
    assert_eq!([in_bar([0xFF, 0x8A, 0x4C]), in_bar([0x5C, 0xD0, 0x7A])], [480 / 4 - 1, 2]);
}
