//! Other people's machine-code games, with each of their commits as a save.
//!
//! One game is played through all the commits that build, with random keys. `--nocapture` lists the
//! reasons for its restarts.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use fastrand::Rng;
use tsdev_emulator::Input;
use tsdev_live::{Event, Policy, Version};
use tsdev_model::{Key, MemoryFiles, Model, SPECTRUM_48, ZX81};

use crate::{Game, Rig, try_version};

const FRAMES_FOR_EACH_SAVE: usize = 400;

fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "git {arguments:?} fails in {}", folder.display());
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Each commit that builds, and whose bytes are not those of the one before.
fn versions(name: &str, source: &str, model: &'static Model) -> Vec<(String, Arc<Version>)> {
    let folder = Path::new(&std::env::var("TSDEV_SOURCES_DIR").unwrap()).join(name);
    let manifest = format!("[project]\n[[code]]\nsource = '{source}'\nsyntax = 'pasmo'");
    let mut versions: Vec<(String, Arc<Version>)> = Vec::new();
    for commit in
        git(&folder, &["log", "--reverse", "--first-parent", "--format=%h", "--", "*.asm"]).lines()
    {
        let mut files = MemoryFiles::default().with("tsdev.toml", &manifest);
        for path in git(&folder, &["ls-tree", "-r", "--name-only", commit])
            .lines()
            .filter(|it| it.ends_with(".asm"))
        {
            files = files.with(path, git(&folder, &["show", &format!("{commit}:{path}")]));
        }
        versions
            .extend(try_version(&files, model).ok().map(|version| (commit.to_owned(), version)));
    }
    versions.dedup_by(|(_, a), (_, b)| {
        (&a.build.image, &a.build.blocks) == (&b.build.image, &b.build.blocks)
    });
    versions
}

/// Plays with random keys. Says whether the game has stopped, has run something that is not one of
/// its instructions, or has left its code for good.
fn crashes(game: &mut Game, keys: &str, seed: u64) -> bool {
    let (mut random, mut held) = (Rng::with_seed(seed), Input::default());
    let version = game.workbench.version().unwrap().clone();
    let (map, model) = (&version.build.map, version.build.model);
    let (mut has_strayed, mut last_seen) = (false, 0);
    for frame in 0..FRAMES_FOR_EACH_SAVE {
        if frame % 10 == 0 {
            held = Input::default();
            held.press(
                Key::labelled(random.choice(keys.as_bytes()).copied().unwrap().into()).unwrap(),
            );
        }
        let news = game.workbench.run_until(held, |event, session| {
            let pc = session.machine.cpu.pc;
            if *event == Event::Step && (model.ram_start()..model.ram_end()).contains(&pc.into()) {
                match map.placement_at(pc.into()) {
                    Some(at) if at.is_instruction() && at.address == pc => last_seen = frame,
                    Some(_) => has_strayed = true,
                    None => {}
                }
            }
            false
        });
        game.hear(news);
    }
    game.ending.take().is_some() || has_strayed || last_seen + 100 < FRAMES_FOR_EACH_SAVE
}

fn replay(name: &str, source: &str, model: &'static Model, keys: &str) {
    let versions = versions(name, source, model);
    for rig in [Rig::builtin(model), Rig::original(model)] {
        let cold = |version: &Arc<Version>| Game::launch(rig, version.clone(), Policy::Keep, "");
        let mut game = cold(&versions[0].1);
        let mut has_crashed = crashes(&mut game, keys, 0);
        let (mut kept, mut tried, mut broken) = (0, 0, Vec::new());
        for (seed, (commit, version)) in (1..).zip(&versions[1..]) {
            // There is no state to keep if the game has crashed, or is about to with no save.
            if has_crashed || crashes(&mut game.clone(), keys, seed) {
                println!("{commit} follows a commit that crashes");
                game = cold(version);
            } else {
                tried += 1;
                match game.put_in(version.clone()) {
                    Ok(_) => kept += 1,
                    Err(refusal) => {
                        let place = refusal.span.map(|span| version.sources.place(span));
                        println!(
                            "{commit} restarts, since {} ({})",
                            refusal.reason,
                            place.unwrap()
                        );
                    }
                }
            }
            has_crashed = crashes(&mut game, keys, seed);
            // A fault of the game's own may take some time to show.
            let crashes_from_cold = |start: u64| {
                let mut fresh = cold(version);
                (0..30).any(|round| crashes(&mut fresh, keys, start * 100 + round))
            };
            if has_crashed && !(0..5).any(crashes_from_cold) {
                broken.push(commit);
            }
        }
        let firmware = if rig.is_original { "original" } else { "built-in" };
        println!(
            "{name}, {firmware}: {kept} of {tried} saves kept state, of {} that change bytes",
            versions.len() - 1
        );
        assert!(broken.is_empty(), "only after a save do these crash: {broken:?}");
        assert!(tried > 10 && kept * 5 >= tried * 4);
    }
}

mod other_peoples {
    use super::*;

    #[test]
    #[ignore = "needs a clone of AdrianPilko/zx81-pirate-invaders in TSDEV_SOURCES_DIR, and the ROM"]
    fn pirate_invaders() {
        replay("zx81-pirate-invaders", "pivaders.asm", &ZX81, "sopz");
    }

    #[test]
    #[ignore = "needs a clone of AdrianPilko/zx81-crazy-roids in TSDEV_SOURCES_DIR, and the ROM"]
    fn crazy_roids() {
        replay("zx81-crazy-roids", "crazyroids.asm", &ZX81, "sopz");
    }

    #[test]
    #[ignore = "needs a clone of calint/spectrum48 in TSDEV_SOURCES_DIR, and the ROM"]
    fn spectrum48() {
        replay("spectrum48", "src/main.asm", &SPECTRUM_48, "adgjl");
    }
}
