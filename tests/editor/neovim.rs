//! A real editor, set up with the lines that the manual gives.

use std::path::Path;
use std::process::Command;

use crate::command::Sandbox;

#[test]
#[ignore = "needs Neovim 0.11 or later"]
fn neovim_finds_errors_navigates_renames_completes_and_hovers() {
    let sandbox = Sandbox::new();
    sandbox.succeed("new game");
    let manual = include_str!("../../docs/editors.md");
    let setup = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    sandbox.write("init.lua", setup);

    let binaries = Path::new(env!("CARGO_BIN_EXE_tsdev")).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&others)));
    let mut nvim = Command::new("nvim");
    for folder in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        nvim.env(folder, sandbox.path("home"));
    }
    nvim.env("PATH", path.unwrap()).current_dir(sandbox.path("game"));
    nvim.args(["--headless", "-n", "-u", "../init.lua", "-l"]);
    let ran = Sandbox::finish(
        nvim.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editor/neovim/session.lua")),
    );
    assert!(ran.status == 0 && ran.out.ends_with("done\n"), "{ran:#?}");

    // The session has saved its rename.
    assert!(
        String::from_utf8(sandbox.read("game/tests/game.test")).unwrap().contains("call @drift")
    );
    sandbox.succeed("test game");
}
