//! `watch --headless`, through its events.

use crate::command::{Background, Sandbox};

fn watch(sandbox: &Sandbox, path: &str) -> Background {
    Background::start(
        &mut sandbox.command(&format!("watch {path} --headless --message-format json")),
    )
}

#[test]
fn each_save_by_rename_restarts_once_and_other_files_do_nothing() {
    let sandbox = Sandbox::new();
    let watch = watch(sandbox.write("a.bas", "PRINT 0"), "a.bas");
    watch.event("started");
    watch.event("report");
    for save in ["1", "2", "3"] {
        sandbox.write(".a.bas.swp", save).write("a.bas~", save).write("build/a.tap", save);
        sandbox.save_by_rename("a.bas", format!("PRINT {save}"));
        assert_eq!(watch.event("restarted")["reason"], "a.bas changed");
        assert_eq!(watch.event("report")["screen"][0], save);
    }
}

#[test]
fn a_bad_save_leaves_the_old_program_running() {
    let sandbox = Sandbox::new();
    let watch = watch(sandbox.write("a.bas", "\nPAUSE 150: PRINT \"old\": RETURN"), "a.bas");
    watch.event("started");
    sandbox.save_by_rename("a.bas", "PRINT \"new");
    assert_eq!(
        watch.event("build-failed")["diagnostics"][0]["message"],
        "this string has no closing quote"
    );
    let report = watch.event("report");
    assert_eq!(
        (&report["screen"][0], &report["report"]),
        (&"old".into(), &"7 RETURN without GOSUB, 10:3".into())
    );
    assert_eq!(
        (&report["file"], &report["line"], &report["column"]),
        (&"a.bas".into(), &2.into(), &25.into())
    );
}

#[test]
fn every_file_that_the_build_reads_or_misses_is_watched() {
    let sandbox = Sandbox::new();
    let manifest = "[project]\nmodel='2068'\n[basic]\nmain='a.bas'\n[[code]]\nsource='a.asm'\n[[udg]]\nsheet='a.udg'";
    let sheet = |row: &str| format!("dot:\n{}", format!("{row}\n").repeat(8));
    sandbox.write("tsdev.toml", manifest).write("a.udg", sheet(".......#"));
    sandbox
        .write("a.bas", "PRINT USR @go;\" \";PEEK @dot;\" \";PEEK 23636")
        .write("a.asm", "go: ld bc,n\n ret\n include lib/deep/n.asm");
    let watch = watch(&sandbox, ".");
    watch.event("build-failed");
    sandbox.save_by_rename("lib/deep/n.asm", "n equ 5");
    watch.event("started");
    assert_eq!(watch.event("report")["screen"][0], "5 1 104");
    for (file, text, shown) in [
        ("lib/deep/n.asm", "n equ 6".to_owned(), "6 1 104"),
        ("a.udg", sheet("......##"), "6 3 104"),
        ("tsdev.toml", manifest.replace("2068", "48"), "6 3 92"),
    ] {
        sandbox.save_by_rename(file, text);
        watch.event("restarted");
        assert_eq!(watch.event("report")["screen"][0], shown);
    }
}
