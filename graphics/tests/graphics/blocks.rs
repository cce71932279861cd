use tsdev_graphics::{read_png_blocks, read_text_blocks};

use crate::support::{drawn, read};

#[track_caller]
fn check(rows: &[&str], codes: &[&[u8]]) {
    let (pictures, errors) = read(&format!("a:\n{}\n", rows.join("\n")), read_text_blocks);
    assert_eq!(errors, [""; 0]);
    assert_eq!(pictures[0].rows, codes);
    assert_eq!(read_png_blocks(&drawn(rows)).unwrap(), codes);
}

#[test]
fn the_sixteen_shapes_have_the_manuals_codes() {
    check(&["..#..###..#..###", "........#.#.#.#."], &[&[0, 1, 2, 3, 4, 5, 6, 7]]);
    check(&["##.##...##.##...", "########.#.#.#.#"], &[&[128, 129, 130, 131, 132, 133, 134, 135]]);
}

#[test]
fn odd_sides_are_padded_with_paper() {
    check(&["###", "###", "###"], &[&[128, 5], &[3, 1]]);
}

#[test]
fn grey_fills_halves() {
    check(&["++..++..##++", "++++....++##"], &[&[8, 9, 10, 0, 137, 138]]);
    check(&["++..", "++.."], &[&[8, 0]]);
}

#[test]
fn whole_greys_continue_the_chequer_beside_them() {
    check(&["##++++..++", "++++++..++"], &[&[137, 136, 136, 0, 8]]);
    check(&["++", "++", "##", "++"], &[&[8], &[137]]);
}

#[test]
fn a_cell_that_no_character_shows_is_placed() {
    let rows = ["....", "....", "..+.", "..+."];
    let (pictures, errors) = read(&format!("a:\n{}", rows.join("\n")), read_text_blocks);
    let message = "no character shows the 2 by 2 pixels at x 2, y 2";
    assert_eq!(pictures[0].rows, [[0, 0], [0, 0]]);
    assert!(errors[0].starts_with(&format!("a.udg:4:1: error: {message} | grey must fill")));
    assert!(read_png_blocks(&drawn(&rows)).unwrap_err().starts_with(message));
}
