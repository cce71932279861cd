//! The files here are put together by the layout in Aseprite's `ase-file-specs.md`.

use std::io::Write;

use tsdev_graphics::{PictureOptions, Target, read_picture_sheet};

use crate::support::spelt;

const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [words(&[text.len() as u16]), text.into()].concat()
}

fn record(kind: u16, parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [words(&[body.len() as u16 + 6, 0, kind]), body].concat()
}

/// Index 0 is white and transparent, 1 is black and 2 is white.
fn file(depth: u16, [width, height]: [u16; 2], frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut bytes = words(&[0, 0, 0xA5E0, frames.len() as u16, width, height, depth, 1]);
    bytes.resize(128, 0);
    let colours = [[0, 0, 255, 255, 255, 255], [0, 0, 0, 0, 0, 255], [0, 0, 255, 255, 255, 255]];
    let palette = record(0x2019, &[words(&[3, 0, 0, 0, 2, 0, 0, 0, 0, 0]), colours.concat()]);
    for chunks in frames {
        let header = words(&[chunks.len() as u16 + 1, 100, 0, 0, 0]);
        bytes.extend(record(0xF1FA, &[header, palette.clone(), chunks.concat()]));
    }
    bytes
}

fn layer_with(flags: u16, kind: u16, level: u16, blend: u16) -> Vec<u8> {
    record(
        0x2004,
        &[words(&[flags, kind, level, 0, 0, blend, 255, 0]), string("Layer 1"), vec![0; 4]],
    )
}

fn layer(flags: u16) -> Vec<u8> {
    layer_with(flags, 0, 0, 0)
}

fn cel_with(layer: u16, x: i16, opacity: u8, kind: u16, z: i16, body: Vec<u8>) -> Vec<u8> {
    let place = words(&[layer, x as u16, 0]);
    record(0x2005, &[place, vec![opacity], words(&[kind, z as u16]), vec![0; 5], body])
}

/// One row of pixels, not compressed.
fn row(depth: u16, pixels: &str) -> Vec<u8> {
    let samples = pixels.chars().flat_map(|pixel| {
        let (index, grey, alpha) = match pixel {
            '#' => (1, 0, 255),
            '.' => (2, 255, 255),
            _ => (0, 0, 0),
        };
        match depth {
            8 => vec![index],
            16 => vec![grey, alpha],
            _ => vec![grey, grey, grey, alpha],
        }
    });
    words(&[pixels.len() as u16, 1]).into_iter().chain(samples).collect()
}

fn cel(layer: u16, x: i16, pixels: &str) -> Vec<u8> {
    cel_with(layer, x, 255, 0, 0, row(8, pixels))
}

fn tags(tags: &[(&str, u16, u16, u16)]) -> Vec<u8> {
    let tag = |&(name, from, to, direction): &(&str, u16, u16, u16)| {
        [words(&[from, to, direction]), vec![0; 11], string(name)].concat()
    };
    record(0x2018, &[words(&[tags.len() as u16, 0, 0, 0, 0]), tags.iter().flat_map(tag).collect()])
}

/// Each key is a frame, x and width.
fn slice(name: &str, keys: &[[u16; 3]]) -> Vec<u8> {
    let key = |&[frame, x, width]: &[u16; 3]| words(&[frame, 0, x, 0, 0, 0, width, 0, 1, 0]);
    let header = words(&[keys.len() as u16, 0, 0, 0, 0, 0]);
    record(0x2022, &[header, string(name), keys.iter().flat_map(key).collect()])
}

fn read(bytes: &[u8]) -> Result<Vec<String>, String> {
    let options = PictureOptions { target: Target::Blocks, ..PictureOptions::default() };
    read_picture_sheet(bytes, "sheet", None, &options).map(|sheet| spelt(&sheet.drawings))
}

fn still(chunks: &[Vec<u8>]) -> Result<String, String> {
    read(&file(8, [4, 1], &[chunks.to_vec()])).map(|sprites| sprites.concat())
}

/// Three frames, of which the last is linked to the first.
fn animation(names: &[Vec<u8>]) -> Vec<u8> {
    let first = [&[layer(VISIBLE), cel(0, 0, "#..#")], names].concat();
    let linked = cel_with(0, 0, 255, 1, 0, words(&[0]));
    file(8, [4, 1], &[first, vec![cel(0, 0, ".##.")], vec![linked]])
}

pub fn sample() -> Vec<u8> {
    animation(&[tags(&[("go", 0, 2, 0)]), slice("a", &[[0, 0, 2], [1, 1, 2]])])
}

#[test]
fn every_colour_mode_gives_the_same_pixels() {
    for depth in [8, 16, 32] {
        let plain = row(depth, "#._#");
        let mut packed = flate2::write::ZlibEncoder::new(plain[..4].to_vec(), Default::default());
        packed.write_all(&plain[4..]).unwrap();
        for (kind, body) in [(0, plain), (2, packed.finish().unwrap())] {
            let chunks = vec![layer(VISIBLE), cel_with(0, 0, 255, kind, 0, body)];
            assert_eq!(read(&file(depth, [4, 1], &[chunks])).unwrap(), ["sheet: #._#"]);
        }
    }
}

#[test]
fn layers_show_as_in_the_editor() {
    let (base, under) = (layer(VISIBLE), cel(0, 0, "#..#"));
    let with = |more: &[Vec<u8>]| still(&[&[base.clone(), under.clone()], more].concat()).unwrap();
    assert_eq!(with(&[layer(VISIBLE), cel(1, -1, "#_#_.#")]), "sheet: ##..");
    for hidden in [
        vec![layer(0), cel(1, 0, "####")],
        vec![layer(VISIBLE | REFERENCE), cel(1, 0, "####")],
        vec![layer_with(0, 1, 0, 0), layer_with(VISIBLE, 0, 1, 0), cel(2, 0, "####")],
        vec![layer(VISIBLE), cel_with(1, 0, 0, 0, 0, row(8, "####"))],
        vec![layer(VISIBLE), cel_with(1, 0, 255, 0, -1, row(8, "####"))],
    ] {
        assert_eq!(with(&hidden), "sheet: #..#");
    }
    assert_eq!(still(&[layer(VISIBLE | BACKGROUND), cel(0, 0, "#__#")]).unwrap(), "sheet: #..#");
}

#[test]
fn tags_and_slices_name_the_sprites() {
    let named = |names: &[Vec<u8>]| read(&animation(names)).unwrap();
    assert_eq!(named(&[]), ["sheet: #..#", "sheet_1: .##.", "sheet_2: #..#"]);
    assert_eq!(
        named(&[tags(&[("Walk left", 0, 1, 1), ("2", 2, 2, 0)])]),
        ["Walk_left: .##.", "Walk_left_1: #..#", "_2: #..#"]
    );
    assert_eq!(
        named(&[slice("a", &[[0, 0, 2], [1, 0, 0]]), slice("b", &[[1, 1, 2], [2, 2, 2]])]),
        ["a: #.", "b: ##", "b_1: .#"]
    );
    assert_eq!(read(&sample()).unwrap(), ["a_go: #.", "a_go_1: ##", "a_go_2: .."]);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    for (chunks, expected) in [
        (
            vec![layer_with(VISIBLE, 0, 0, 1), cel(0, 0, "#")],
            "the layer `Layer 1` has a blend mode",
        ),
        (
            vec![layer_with(VISIBLE, 2, 0, 0), cel_with(0, 0, 255, 3, 0, vec![0; 32])],
            "is a tilemap",
        ),
        (vec![layer(VISIBLE), cel_with(0, 0, 255, 2, 0, row(8, "##"))], "are garbled"),
        (
            vec![layer(VISIBLE), cel_with(0, 0, 255, 0, 0, words(&[9000, 9000]))],
            "at most 67108864 pixels",
        ),
        (vec![tags(&[("a", 0, 1, 0)])], "the tag `a` goes past the last frame"),
        (vec![slice("a", &[[0, 3, 2]])], "`a`, 2 by 1 at x 3, y 0, goes outside its 4 by 1 pixels"),
        (vec![layer(0), cel(0, 0, "#"), cel(0, 0, "#")], "more cels than there are layers"),
        (vec![tags(&[(&"a".repeat(256), 0, 0, 0)])], "at most 255 characters"),
        (vec![tags(&[("\x1B[2J", 0, 1, 0)])], "the tag `\\u{1b}[2J` goes past"),
        (vec![tags(&[("a", 0, 0, 0); 257])], "at most 256 each"),
        (vec![slice("a", &[[0, 0, 1]]); 257], "at most 256 each"),
        (vec![layer(0); 257], "at most 256 each of layers, tags and slices"),
    ] {
        let error = still(&chunks).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert!(
        read(&file(8, [5000, 1], &[vec![]])).unwrap_err().ends_with("the limit is 4096 each way")
    );
    assert!(read(&file(8, [4096; 2], &[vec![], vec![]])).unwrap_err().ends_with("16777216 pixels"));
    assert!(
        read(&file(8, [1; 2], &vec![vec![]; 4097]))
            .unwrap_err()
            .ends_with("4096 sprites and frames")
    );
    let padded = |layer| cel_with(layer, 0, 255, 0, 0, [row(8, "#"), vec![0; 60_000]].concat());
    let links = [0, 1].map(|layer| cel_with(layer, 0, 255, 1, 0, words(&[layer])));
    let mut frames = vec![vec![layer(VISIBLE), layer(VISIBLE), padded(0)], vec![padded(1)]];
    frames.resize(4000, links.into());
    assert!(read(&file(8, [1; 2], &frames)).unwrap_err().ends_with("67108864 pixels in all"));
    assert!(read(&sample()[..200]).unwrap_err().ends_with("(it is cut short or garbled)"));
}
