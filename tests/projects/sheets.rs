//! Sprite sheets.

use png::{BitDepth, ColorType};
use tsdev_model::MemoryFiles;
use tsdev_project::{Build, Root};

use crate::outcome;
use crate::support::{hex, try_build};

fn project(sheet: &str, contents: impl AsRef<[u8]>, basic: &str) -> (Option<Build>, Vec<String>) {
    let manifest = format!("[project]\n[basic]\nmain='a.bas'\n[[udg]]\nsheet='{sheet}'");
    let files = MemoryFiles::default()
        .with("tsdev.toml", manifest)
        .with("a.bas", basic)
        .with(sheet, contents);
    try_build(&files, Root::Manifest("tsdev.toml".into()), None)
}

/// A 16 by 16 sprite whose four cells have 1, 2, 3 and 4 in every row.
fn is_ink(x: usize, y: usize) -> bool {
    (y / 8 * 2 + x / 8 + 1) & 0x80 >> (x % 8) != 0
}

/// Rows for a column of cells, each of which has one of `bytes` in every row.
pub fn different_cells(bytes: impl IntoIterator<Item = u8>) -> String {
    let cell = |byte: u8| format!("{byte:08b}\n").replace('0', ".").replace('1', "#").repeat(8);
    bytes.into_iter().map(cell).collect()
}

const CAR: &str = "0101010101010101020202020202020203030303030303030404040404040404";

#[test]
fn sprites_take_udgs_left_to_right_and_top_to_bottom() {
    let rows: String = (0..16)
        .map(|y| (0..16).map(|x| if is_ink(x, y) { '#' } else { '.' }).collect::<String>() + "\n")
        .collect();
    let sheet = format!("; a comment\ndot:\n{}\ncar: ; another\n{rows}", "#..#..#.\n".repeat(8));
    let build = project("a.udg", sheet, r#"PRINT "\{car.1}\{dot}\{car}";@car"#).0.unwrap();
    assert_eq!(
        (build.blocks[0].address, hex(&build.blocks[0].bytes)),
        (65_368, "92".repeat(8) + CAR)
    );
    assert_eq!(outcome(&build).0, r"\d\e\a\b\c65376");
}

#[test]
fn every_kind_of_png_gives_the_same_bytes() {
    let kinds: [(ColorType, BitDepth, &[u8], &[u8]); 6] = [
        (ColorType::Grayscale, BitDepth::Eight, &[0], &[255]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[9, 9], &[200, 0]),
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 200], &[255, 255, 0]),
        (ColorType::Rgba, BitDepth::Eight, &[255; 4], &[0; 4]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255], &[0, 0]),
        (ColorType::Indexed, BitDepth::Eight, &[1], &[0]),
    ];
    for (colour, depth, ink, paper) in kinds {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 16, 16);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[255, 255, 255, 90, 0, 0][..]);
        }
        let samples: Vec<u8> = (0..256)
            .flat_map(|at| if is_ink(at % 16, at / 16) { ink } else { paper })
            .copied()
            .collect();
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
        let build = project("car.PNG", file, r#"PRINT "\{car.1}""#).0.unwrap();
        assert_eq!(
            (hex(&build.blocks[0].bytes), outcome(&build).0),
            (CAR.to_owned(), r"\c\d".to_owned()),
            "{colour:?}"
        );
    }
}

#[test]
fn mistakes_are_placed() {
    let cell = "########\n".repeat(8);
    for (sheet, basic, expected) in [
        (
            format!("a:\n{}", cell.replacen("##\n", "#\n", 2).replacen("#\n", "##\n", 1)),
            "CLS",
            "a.udg:3:1: error: this row has 7 pixels, but the first has 8",
        ),
        (
            format!("a:\n{}", cell.replacen('#', "x", 1)),
            "CLS",
            "a.udg:2:1: error: `x` is not a pixel",
        ),
        (cell.clone(), "CLS", "a.udg:1:1: error: these pixels have no name"),
        (
            format!("a:\n{cell}a:\n{cell}"),
            "CLS",
            "a.udg:10:1: error: there is already a sprite `a`",
        ),
        (
            format!("a:\n{cell}b:\n{}", different_cells(1..=21)),
            "CLS",
            "a.udg:10:1: error: the sprites need 22 UDGs, and the machine has 21",
        ),
        (
            format!("a:\n{cell}"),
            r#"PRINT "\{a.1}""#,
            "a.bas:1:8: error: the sprite `a` has no row 1",
        ),
        (
            format!("a:\n{cell}"),
            r#"PRINT "\{b}""#,
            "a.bas:1:8: error: there is no sprite or keyword `b`",
        ),
    ] {
        assert_eq!(project("a.udg", sheet, basic).1, [expected]);
    }
    assert!(
        project("a.png", "not a picture", "CLS").1[0]
            .starts_with("tsdev.toml:5:7: error: cannot use a.png: it is not a readable PNG")
    );
}
