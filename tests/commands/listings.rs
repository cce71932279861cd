//! Published listings, from `../shared/listings`.

use tsdev_model::TS2068;

use crate::support::{Rig, shared, try_basic};

fn listing(name: &str) -> String {
    std::fs::read_to_string(shared("listings").join(name)).unwrap()
}

/// Each diagnostic, after the number of its BASIC line.
fn diagnostics(name: &str) -> Vec<String> {
    let text = listing(name);
    let by_number = |short: String| {
        let [_, row, _, rest] = short.splitn(4, ':').collect::<Vec<_>>()[..] else {
            panic!("{short}")
        };
        let line = text.lines().nth(row.parse::<usize>().unwrap() - 1).unwrap();
        format!("{}{rest}", line.split([' ', ':']).next().unwrap())
    };
    try_basic(&text, &TS2068).1.into_iter().map(by_number).collect()
}

#[test]
#[ignore = "needs ../shared/listings"]
fn damaged_listings_get_one_error_each() {
    for (name, expected) in [
        ("bridge-builder.bas", vec!["3220"]),
        ("bridge.bas", vec!["115"]),
        ("bridge-builder-mended.bas", vec![]),
    ] {
        let found = diagnostics(name);
        let errors: Vec<&str> =
            found.iter().filter_map(|line| Some(line.split_once(" error: ")?.0)).collect();
        assert_eq!(errors, expected, "{found:#?}");
    }
    let found = diagnostics("bridge-builder.bas");
    for warning in [
        "220 warning: `a24` is never assigned",
        "140 warning: there is no line 300",
        "386 warning: there is no line 2000",
    ] {
        assert!(found.iter().any(|line| line.starts_with(warning)), "{warning} in {found:#?}");
    }
}

fn plays_its_demo(rig: Rig) {
    let mut session = rig.start(&listing("bridge-builder-mended.bas"));
    session.machine.set_contention(true);
    assert_eq!(session.run(3900), None);
    let earlier = session.screen();
    assert_eq!(session.run(4000), None);
    assert!(
        session.screen() != earlier && earlier.concat().contains("DEMO - Press space"),
        "{earlier:#?}"
    );
}

#[test]
#[ignore = "needs ../shared/listings"]
fn bridge_builder_plays_its_demo_on_the_built_in_firmware() {
    plays_its_demo(Rig::builtin(&TS2068));
}

#[test]
#[ignore = "needs ../shared/listings, and the TS2068 ROM in TSDEV_ROM_DIR"]
fn bridge_builder_plays_its_demo_on_the_original_rom() {
    plays_its_demo(Rig::original(&TS2068));
}
