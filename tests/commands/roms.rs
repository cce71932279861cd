//! `rom`, and choosing a firmware.

use std::io::Write;

use tsdev_live::Firmware;
use tsdev_model::TS2068;

use crate::command::Sandbox;
use crate::support::original;

fn timex_rom() -> Vec<u8> {
    let Firmware::Original(image) = original(&TS2068) else { unreachable!() };
    image.to_vec()
}

#[test]
fn with_no_rom_only_the_built_in_firmware_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bas", "CLS").write("junk.rom", [0x76; 16_384]);
    assert!(sandbox.succeed("rom list").out.contains("built-in firmware"));
    sandbox.fail("rom add junk.rom", "no ROM was added");
    sandbox.fail("run a.bas --headless --firmware original", "tsdev rom add");
    sandbox
        .fail("run a.bas --headless --rom junk.rom", "has 16384 bytes, and a TS2068 ROM has 24576");
    sandbox.fail("run a.bas --headless --rom junk.rom --model 48", "never reaches BASIC's prompt");
}

#[test]
#[ignore = "needs the TS2068 ROM in TSDEV_ROM_DIR"]
fn roms_are_recognised_joined_split_or_zipped_whatever_their_names() {
    let rom = timex_rom();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, chip) in [("a", &rom[0x4000..]), ("deep/b", &rom[..0x4000])] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(chip).unwrap();
    }
    let zip = zip.finish().unwrap().into_inner();
    for added in ["joined", "split", "split/1 split/2", "set.zip"] {
        let sandbox = Sandbox::new();
        sandbox
            .write("joined", &rom)
            .write("split/1", &rom[..0x4000])
            .write("split/2", &rom[0x4000..])
            .write("set.zip", &zip);
        added.split(' ').for_each(|path| drop(sandbox.succeed(&format!("rom add {path}"))));
        let ran = sandbox.write("a.bas", "CLS").succeed("run a.bas --headless --json");
        assert!(
            ran.json()["firmware"] == "original" && ran.err.contains("original ROM"),
            "{ran:?}"
        );
        sandbox.fail("run a.bas --headless --rom joined --dump joined", "will not be overwritten");
        assert_eq!(
            sandbox.succeed("run a.bas --headless --json --firmware builtin").json()["firmware"],
            "builtin"
        );
    }
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .write("home/.mame/roms/ts2068.zip", zip)
            .succeed("rom list")
            .out
            .contains("MAME has the TS2068 EXROM")
    );
}

#[test]
#[ignore = "needs the TS2068 ROM in TSDEV_ROM_DIR"]
fn the_templates_tape_loads_and_plays_on_the_original_rom() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rom", timex_rom()).succeed("new game");
    sandbox.succeed("tape game -o a.tap");
    let ship_row = |options: &str| {
        let screen =
            sandbox.succeed(&format!("run a.tap --rom a.rom --headless --frames 200{options}")).out;
        screen.lines().position(|row| row.starts_with(r"\a\b"))
    };
    assert_eq!(
        [ship_row(""), ship_row(" --joystick 1:up"), ship_row(" --joystick 1:down")],
        [Some(10), Some(1), Some(20)]
    );
}
