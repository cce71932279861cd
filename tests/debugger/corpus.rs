//! Real programs raise no alarm.

use tsdev_live::Script;

use crate::support::{Rig, corpus};

const FRAMES: u64 = 3000;
const KEYS: [&str; 2] =
    ["1\ny\n0s5\n2\nn\n7a8p\n3\n6q\n4\n0\n1\nk5 ", "\n0n\n2\n5s \n1\n8855\nz\n3\ny\nm04"];
/// Those that do not run properly on the original ROM, with why.
const BROKEN: &[(&str, &str)] = &[
    ("HSPascal.tzx", "these keys tell it that RAM ends at address 1"),
    ("2048demo.tap", "it unpacks a picture over its own stack, and resets"),
    ("XTRICATOR/SCREEN.P", "it calls code that another file loads"),
    ("CMDR.P", "it calls a ZXpand's ROM, and resets without one"),
    ("IFPATCH.P", "it patches a ZXpand's ROM, and resets without one"),
];

#[test]
#[ignore = "needs ../shared, the tapes in TSDEV_CORPUS_DIR and every model's ROM in TSDEV_ROM_DIR"]
fn no_tape_that_runs_on_an_original_rom_raises_an_alarm() {
    let (mut played, mut alarms) = (0, Vec::new());
    for (path, model, media) in corpus() {
        if BROKEN.iter().any(|(name, _)| path.ends_with(name)) {
            continue;
        }
        for (rig, keys) in [Rig::original(model), Rig::builtin(model)]
            .into_iter()
            .flat_map(|rig| KEYS.map(|keys| (rig, keys)))
        {
            let mut session = rig.boot();
            session.machine.set_contention(true);
            if session.load_media(&media).is_err() {
                continue;
            }
            session.script = Script::typing(&keys.repeat(3)).unwrap();
            played += 1;
            if let Some(ending) = session.run(FRAMES).filter(|ending| ending.crash().is_some()) {
                let firmware = if rig.is_original { "original" } else { "built-in" };
                let what = ending.describe(&session);
                alarms.push(format!("{} ({firmware}), frame {}: {what}", path, session.frames()));
            }
        }
    }
    println!("{played} runs");
    assert!(played > 500, "only {played} runs");
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}
