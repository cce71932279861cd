use tsdev_graphics::{Allocation, Drawing, Sharing, Store, allocate};

use crate::support::strip;

/// Each sprite's bank, then its UDG letters.
fn letters(allocation: &Allocation) -> Vec<String> {
    assert_eq!(allocation.overflow, None);
    let spell =
        |codes: Vec<u8>| codes.iter().map(|code| char::from(code - 144 + b'a')).collect::<String>();
    allocation
        .placed
        .iter()
        .map(|one| format!("{}{}", one.bank, spell(one.rows.concat())))
        .collect()
}

fn frames(name: &str, count: u8, cells: u8) -> Vec<Drawing> {
    let frame = |index: u8| {
        let mut drawing = strip(name, (0..cells).map(|cell| 100 + index * cells + cell));
        drawing.frame = index.into();
        drawing
    };
    (0..count).map(frame).collect()
}

#[test]
fn sprites_that_fit_keep_their_own_udgs() {
    let sprites = [strip("a", [1, 1, 2]), strip("b", [2, 3])];
    let plain = allocate(&sprites, &Store::Udgs(21), Sharing::WhenNeeded);
    assert_eq!((letters(&plain), plain.bytes().len()), (vec!["0abc".into(), "0de".into()], 40));
    let shared = allocate(&sprites, &Store::Udgs(21), Sharing::Always);
    assert_eq!(letters(&shared), ["0aab", "0bc"]);
    assert_eq!(shared.bytes(), [[1; 8], [2; 8], [3; 8]].as_flattened());
    let places: Vec<_> = shared.placed.iter().map(|one| (one.offset, one.is_contiguous)).collect();
    assert_eq!(places, [(0, false), (8, true)]);
}

#[test]
fn equal_cells_share_when_there_is_no_room() {
    let sprites = [strip("a", 0..21), strip("b", [20, 0])];
    assert_eq!(letters(&allocate(&sprites, &Store::Udgs(21), Sharing::WhenNeeded))[1], "0ua");
    assert!(allocate(&sprites, &Store::Udgs(21), Sharing::Never).overflow.is_some());
}

#[test]
fn no_sprite_is_split_across_banks() {
    let sprites = [strip("a", 0..19), strip("b", 30..33), strip("c", [1])];
    let banked = allocate(&sprites, &Store::Banks(21), Sharing::WhenNeeded);
    assert_eq!(letters(&banked)[1..], ["1abc", "1d"]);
    assert_eq!((banked.placed[2].offset, &banked.bytes()[192..]), (192, &[1; 8][..]));
}

#[test]
fn an_animation_stays_in_one_bank_if_it_can() {
    let banks = |count| {
        let sprites = [vec![strip("a", 0..10)], frames("b", count, 6)].concat();
        let placed = allocate(&sprites, &Store::Banks(21), Sharing::Never).placed;
        placed.iter().map(|one| one.bank).collect::<Vec<_>>()
    };
    assert_eq!(banks(3), [0, 1, 1, 1]);
    assert_eq!(banks(5), [0, 0, 1, 1, 1, 2]);
}

#[test]
fn a_character_set_takes_sprites_in_place_of_characters() {
    let store = Store::Characters(b"!#$%".to_vec());
    let set = allocate(&[strip("a", [7, 8, 9])], &store, Sharing::WhenNeeded);
    assert_eq!((&set.placed[0].rows[0][..], set.placed[0].offset), (&b"!#$"[..], 8));
    assert_eq!(set.font(&[[1; 8]; 96])[..6], [1, 7, 1, 8, 9, 1].map(|byte| [byte; 8]));
}

#[test]
fn the_error_at_each_limit_says_what_to_do() {
    let two = vec![strip("a", 0..20), strip("b", 20..44)];
    for (sprites, store, message, remedy) in [
        (
            two.clone(),
            Store::Udgs(21),
            "the sprites need 44 UDGs, and the machine has 21",
            "banks of UDGs or in a custom character set",
        ),
        (two.clone(), Store::Banks(21), "`b` needs 24 UDGs, and a bank has 21", "smaller sprites"),
        (
            two,
            Store::Characters((b'a'..=b'z').collect()),
            "the sprites need 44 characters, and the set has 26 for them",
            "more of the set",
        ),
        (
            (0..257).map(|at| strip("b", (0..21).map(|cell| cell + at as u8 % 2 * 21))).collect(),
            Store::Banks(21),
            "the sprites need more than 256 banks of UDGs",
            "data for assembler",
        ),
    ] {
        let allocation = allocate(&sprites, &store, Sharing::WhenNeeded);
        let error = allocation.overflow.unwrap();
        assert_eq!((&error.message[..], allocation.placed.len()), (message, sprites.len()));
        assert!(error.hints[0].ends_with("`b` is the first sprite that does not fit"));
        assert!(error.hints[1].contains(remedy));
    }
}

#[test]
fn every_code_shows_its_own_cell() {
    let mut random = fastrand::Rng::with_seed(7);
    for sharing in [Sharing::Never, Sharing::Always].repeat(50) {
        let mut sprite =
            |_| strip("a", (0..random.u8(1..=21)).map(|_| random.u8(..30)).collect::<Vec<_>>());
        let sprites: Vec<Drawing> = (0..8).map(&mut sprite).collect();
        let allocation = allocate(&sprites, &Store::Banks(21), sharing);
        let bytes = allocation.bytes();
        for (sprite, placed) in sprites.iter().zip(&allocation.placed) {
            let shown = |code: &u8| bytes.as_chunks().0[placed.bank * 21 + usize::from(code - 144)];
            assert_eq!(placed.rows[0].iter().map(shown).collect::<Vec<_>>(), sprite.cells());
        }
    }
}
