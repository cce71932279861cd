//! `completions` and `man`.

use std::process::Command;

use crate::command::Sandbox;
use crate::manual::helps;

#[test]
fn each_shell_has_a_script_with_the_commands() {
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = Sandbox::new().succeed(&format!("completions {shell}")).out;
        assert!(script.contains("import") && script.contains("no-contention"), "{shell}");
    }
}

/// What bash's script offers for the last word. With nothing, bash offers paths.
fn offered_by_bash(sandbox: &Sandbox, line: &str) -> String {
    let script = r#"source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _tsdev_or_paths tsdev "${@: -1}" "${@: -2:1}"; echo -n "${COMPREPLY[*]}""#;
    let mut bash = Command::new("bash");
    bash.current_dir(sandbox.path("")).args(["-c", script, "bash"]).args(line.split(' '));
    Sandbox::finish(&mut bash).out
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn shells_offer_models_templates_formats_and_paths() {
    let sandbox = Sandbox::new();
    let script = |shell: &str| {
        sandbox.write("script", sandbox.succeed(&format!("completions {shell}")).out);
    };
    let cases = [
        ("tsdev wa", "watch"),
        ("tsdev new a --model zx", "zx81"),
        ("tsdev new a --template mon", "monster-maze"),
        ("tsdev tape --format tz", "tzx"),
        ("tsdev asm --syntax sj", "sjasmplus"),
        ("tsdev run --tape scr", "script"),
    ];
    script("bash");
    for (line, offered) in cases.into_iter().chain([("tsdev run ", "")]) {
        assert_eq!(offered_by_bash(&sandbox, line), offered);
    }
    script("fish");
    for (line, offered) in cases.into_iter().chain([("tsdev run scr", "script")]) {
        let mut fish = Command::new("fish");
        fish.args(["--no-config", "-c", &format!("source ./script; complete -C '{line}'")]);
        let ran = Sandbox::finish(fish.current_dir(sandbox.path("")));
        assert_eq!(ran.out.split_whitespace().next(), Some(offered), "{ran:?}");
    }
    // zsh completes only at a terminal, so its script is just parsed.
    script("zsh");
    assert!(Command::new("zsh").arg("-n").arg(sandbox.path("script")).status().unwrap().success());
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::new();
    sandbox.succeed("man -o pages");
    assert_eq!(sandbox.read("pages/tsdev.1"), sandbox.succeed("man").out.as_bytes());
    for (command, help) in helps(&sandbox, "") {
        let name = format!("tsdev {command}").trim_end().replace(' ', "-");
        let page = String::from_utf8(sandbox.read(&format!("pages/{name}.1"))).unwrap();
        let purpose = help.split([',', '\'', '\n']).next().unwrap();
        assert!(page.contains(&format!(".TH {} 1", name.to_uppercase())), "{page}");
        assert!(page.contains(purpose) && page.contains(".SH SEE ALSO"), "{page}");
    }
}
