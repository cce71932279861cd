//! Saved moments as files. `moment-1` has a project, and a moment of it in format 1.

use std::io::{Cursor, Read, Write};

use crate::command::{Background, Sandbox};

const MOMENT: &[u8] = include_bytes!("moment-1/1.moment");
const BASIC: &str = include_str!("moment-1/main.bas");
const CODE: &str = include_str!("moment-1/count.asm");

/// The moment was saved after its key had been pressed, which these runs never press.
fn project(basic: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("moved/tsdev.toml", include_str!("moment-1/tsdev.toml"))
        .write("old.moment", MOMENT);
    sandbox.write("moved/main.bas", basic).write("moved/count.asm", code);
    sandbox
}

#[test]
fn a_moment_in_format_1_takes_the_newest_build_and_later_saves() {
    let (basic, code) = (BASIC.replace("\"old ", "\"new "), format!(" ds 9\n{CODE}"));
    let sandbox = project(&basic, &code);
    let end = sandbox.succeed("watch moved --from old.moment --headless --frames 40 --json").json();
    assert_eq!(end["screen"][0], "new k 33");

    let watch = Background::start(
        &mut sandbox.command("watch moved --from old.moment --headless --message-format json"),
    );
    watch.event("started");
    sandbox.save_by_rename(
        "moved/main.bas",
        basic.replace("GO TO @show", "CLS: PRINT k$;USR @current: STOP"),
    );
    watch.event("reloaded");
    assert_eq!(watch.event("report")["screen"][0], "k33");
}

fn with_index(change: impl Fn(String) -> String) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(MOMENT)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let (mut member, mut bytes) = (old.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        let name = member.name().unwrap().into_owned();
        if name == "moment.json" {
            bytes = change(String::from_utf8(bytes).unwrap()).into_bytes();
        }
        new.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        new.write_all(&bytes).unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_moment_that_cannot_be_opened_says_why() {
    let sandbox = project(BASIC, CODE);
    let watch = "watch moved --headless --frames 5 --from";
    for (bytes, cause) in [
        (MOMENT[..500].to_vec(), "it is not a whole saved moment"),
        (
            with_index(|it| it.replace("\"format\":1", "\"format\":2")),
            "it has format 2, which needs a later tsdev",
        ),
        (with_index(|it| it.replace("\"record\"", "\"other\"")), "its moment.json is damaged"),
    ] {
        sandbox
            .write("bad.moment", bytes)
            .fail(&format!("{watch} bad.moment"), &format!("cannot open bad.moment: {cause}"));
    }
    sandbox
        .write("a.bas", "CLS")
        .fail("watch a.bas --headless --from old.moment", "it is of a ZX Spectrum 128K");
    sandbox.fail(&format!("{watch} none.moment"), "there is no such file");
}

#[test]
fn a_moment_whose_sources_now_build_other_bytes_still_plays() {
    let sandbox = project(&BASIC.replace("\"old ", "\"new "), CODE);
    sandbox.write(
        "other.moment",
        with_index(|it| it.replace("\"checksum\":", "\"checksum\":1,\"was\":")),
    );
    let ran = sandbox.succeed("watch moved --from other.moment --headless --frames 20 --json");
    assert!(
        ran.err.contains("with its own build") && ran.json()["screen"][0] == "old k 33",
        "{ran:?}"
    );
}

#[test]
fn no_number_in_a_moment_causes_a_panic() {
    let sandbox = project(BASIC, &format!(" nop\n{CODE}"));
    for seed in 0..24 {
        let spoil = |index: String| {
            let mut random = fastrand::Rng::with_seed(seed);
            let start = index.find("\"record\"").unwrap();
            let pieces = index.as_bytes()[start..]
                .chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
            let numbers = ["0", "1", "255", "65535", "4294967295", "18446744073709551615"];
            let changed =
                pieces.map(|piece| match piece[0].is_ascii_digit() && random.u8(..40) == 0 {
                    true => random.choice(numbers).unwrap(),
                    false => std::str::from_utf8(piece).unwrap(),
                });
            index[..start].to_owned() + &changed.collect::<String>()
        };
        let ran = sandbox
            .write("bad.moment", with_index(spoil))
            .run("watch moved --headless --frames 3 --from bad.moment");
        assert!(ran.status <= 1, "seed {seed}: {ran:?}");
    }
}
