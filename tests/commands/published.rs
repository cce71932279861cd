//! Other people's timing tests, snapshots and 128K projects.

use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tsdev_model::Page;

use crate::command::Sandbox;
use crate::support::hex;

fn repository(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("TSDEV_SOURCES_DIR").unwrap()).join(name)
}

fn copy_of(path: &str, sandbox: &Sandbox) -> String {
    let path = repository("zesarux-extras").join("extras/media/spectrum").join(path);
    let name = format!("a.{}", path.extension().unwrap().to_str().unwrap().to_lowercase());
    sandbox.write(&name, std::fs::read(&path).unwrap());
    name
}

#[test]
#[ignore = "needs zesarux-extras in TSDEV_SOURCES_DIR, and the ROMs"]
fn other_peoples_timing_tests_pass() {
    let sandbox = Sandbox::new();
    for is_original in [true, false] {
        let name = copy_of("tests/Timing_Tests-48k_v1.0.sna", &sandbox);
        let screen =
            sandbox
                .play(is_original, &format!("{name} --frames 8000 --keys {}", "{ENTER}".repeat(6)))
                ["screen"]
                .to_string();
        // It stops at its first failure. Test 34 times the original's own code for RST 18.
        let end =
            if is_original { "All Tests Complete 100% Pass" } else { "Test 34 {Uncontended}" };
        assert!(screen.contains(end), "{screen}");
        let name = copy_of("tests/fusetest.tap", &sandbox);
        let screen =
            sandbox.play(is_original, &format!("{name} --model 128"))["screen"].to_string();
        assert_eq!(screen.matches("passed").count(), 12, "{screen}");
    }
}

/// A repository, its main file, and for each page the start of the SHA-256 of what sjasmplus 1.23.1 puts there.
type Project = (&'static str, &'static str, &'static [(u8, &'static str)]);

#[rustfmt::skip]
const PROJECTS: [Project; 5] = [
    ("47", "src/main.asm", &[(0, "765278a1676b9108"), (1, "5691c83ef344f4d4"), (3, "52157e20d13fc165"), (4, "3aa4d89113df464f"), (6, "a9f45cea3c67ac1e")]),
    ("zx-engine-xl", "src/make_sna.asm", &[(0, "f8355ca11cec8657"), (1, "dc084e75a951e478"), (3, "10d465480489664d"), (4, "dd9b3da2e4ae584f"), (7, "10c5e25783d19c3d")]),
    ("sjasmplus", "examples/3color/3color.asm", &[(0, "e27120d512001dae"), (7, "f3fd46b90200e650")]),
    ("flashka_zx128", "src/part.analyze/main.asm", &[(0, "6ce9fc84c3a1f881"), (1, "f51d79f67d2b60c2")]),
    ("undefiller", "part.greets/main.asm", &[(0, "046ae4ecb2e180ac"), (7, "a4a0bc695fb8d29f")]),
];

#[test]
#[ignore = "needs the repositories in TSDEV_SOURCES_DIR, and the ROMs"]
fn other_peoples_128k_projects_have_the_bytes_of_sjasmplus_and_run() {
    let sandbox = Sandbox::new();
    for (name, main, pages) in PROJECTS {
        let (folder, main) = (repository(name), repository(name).join(main));
        let defines = "-DSNA_FILENAME=\"a.sna\" -DBIN_FILENAME=\"a.bin\" -DTRD_FILENAME=\"a.trd\"";
        let source = format!("{} -I {} {defines}", main.display(), folder.display());
        sandbox.succeed(&format!("asm {source} -o a.sna --symbols a.sym"));
        let snapshot = tsdev_tape::Media::read(&sandbox.read("a.sna")).unwrap().snapshot.unwrap();

        let defines = defines.split(' ').map(|it| tsdev_assembler::parse_define(&it[2..]).unwrap());
        let overrides = tsdev_project::Overrides {
            defines: defines.collect(),
            include_folders: vec![folder],
            ..Default::default()
        };
        let map = tsdev_project::build(&Disk, &tsdev_project::Root::Assembler(main), overrides)
            .build
            .unwrap()
            .map;
        let assembled =
            &map.units.iter().find(|unit| !unit.assembled.placements.is_empty()).unwrap().assembled;
        for (number, expected) in pages {
            let placed = assembled.placements.iter().filter(|at| at.page == Page::ram(*number));
            let built: Vec<u8> =
                placed.clone().flat_map(|at| assembled.bytes_of(at).to_vec()).collect();
            assert_eq!(&hex(&Sha256::digest(&built))[..16], *expected, "{name}, page {number}");
            let all = snapshot.bytes_from(0x4000.into());
            let window = snapshot.bytes_from(Page::ram(*number).at(0xC000));
            let memory = [&all[..0x8000], &window].concat();
            // One assembles a disk's loader in the display, after it has saved its snapshot.
            for at in placed.filter(|at| at.address >= 0x5B00) {
                let saved = &memory[usize::from(at.address) - 0x4000..at.end() - 0x4000];
                assert_eq!(saved, assembled.bytes_of(at), "{name}: {}", at.location());
            }
        }
        for path in [&*source, "a.sna"] {
            let end = sandbox.play(true, &format!("{path} --frames 600 --dump memory"));
            assert!(end["crash"].is_null() && end["report"].is_null(), "{name}: {end}");
        }
    }
}

struct Disk;

impl tsdev_model::Files for Disk {
    fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    fn names_in(&self, folder: &std::path::Path) -> Vec<std::ffi::OsString> {
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
    }
}

#[test]
#[ignore = "needs zesarux-extras in TSDEV_SOURCES_DIR, and the ROMs"]
fn other_peoples_snapshots_run_on_the_original_roms() {
    let sandbox = Sandbox::new();
    let mut count = 0;
    for entry in walkdir::WalkDir::new(repository("zesarux-extras")).into_iter().flatten() {
        let path = entry.path().to_string_lossy().to_lowercase();
        let is_for_a_clone =
            ["tbblue", "pentagon", "datagear"].iter().any(|clone| path.contains(clone));
        if !(path.ends_with(".sna") || path.ends_with(".z80")) || is_for_a_clone {
            continue;
        }
        let name = copy_of(entry.path().to_str().unwrap(), &sandbox);
        if sandbox.run(&format!("list {name}")).status == 0 {
            let end = sandbox.play(true, &format!("{name} --frames 250"));
            assert!(end["crash"].is_null(), "{path}: {end}");
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}
