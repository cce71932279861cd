//! The bugs of docs/debugging.md, found as it says.

use tsdev_live::debug::Stop;
use tsdev_live::{News, Workbench};
use tsdev_model::{Key, TS2068};

use crate::{Bench, Rig, template};

#[test]
fn the_lost_lives_are_found_and_mended() {
    let bug = ("xor a\n        ld (score),a", "ld hl,0\n        ld (score),hl");
    let mut bench = Bench::of(Rig::builtin(&TS2068), template("asm", &TS2068, &[bug]));
    bench.play(200);
    bench.obey(Workbench::pause);
    assert_eq!(bench.value("lives"), "0 ($00)");
    bench.watch("@lives[1]");
    bench.obey(Workbench::continue_backwards);
    assert_eq!((&*bench.here(), &*bench.value("lives")), ("ld (score),hl", "3 ($03)"));
    assert_eq!(bench.back(), "ld hl,0");
    assert!(matches!(bench.workbench.save(template("asm", &TS2068, &[])), Some(News::Reloaded(_))));
    assert_eq!((bench.play(1), &*bench.here()), (Some(Stop::Reload), "xor a"));
    bench.workbench.resume();
    assert_eq!(bench.play(100), None);
    assert_eq!([bench.value("lives"), bench.value("score")], ["3 ($03)", "0 ($00)"]);
}

#[test]
fn the_crash_is_as_the_manual_gives_it() {
    let mut bench =
        Bench::of(Rig::builtin(&TS2068), template("asm", &TS2068, &[("jr z,.next", "ret z")]));
    let mut enter = tsdev_emulator::Input::default();
    enter.press(Key::at(6, 0));
    for _ in 0..100 {
        bench.workbench.run_frame(enter);
    }
    let message = bench.workbench.ending().unwrap().explain(bench.workbench.locator()).message;
    assert!(
        include_str!("../../docs/debugging.md").contains(&format!("error: {message}\n")),
        "{message}"
    );
}
