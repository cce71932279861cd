//! Real tapes. `TSDEV_CORPUS_DIR` holds the files that `../shared/corpus.tsv` lists, each named by
//! its SHA-1.

use std::path::Path;

use tsdev_tape::{Format, Media};

use crate::command::Sandbox;
use crate::support::{assert_none_failed, shared};

#[test]
#[ignore = "needs the corpus"]
fn import_then_tape_gives_the_same_bytes() {
    let folder = std::env::var("TSDEV_CORPUS_DIR").expect("TSDEV_CORPUS_DIR is set");
    let list = std::fs::read_to_string(shared("corpus.tsv")).unwrap();
    let (mut failures, mut tried) = (Vec::new(), 0);
    for row in list.lines().skip(1) {
        let [_, name, _, sha1, note] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let (bytes, sandbox) =
            (std::fs::read(Path::new(&folder).join(sha1)).unwrap(), Sandbox::new());
        let (media, ran) =
            (Media::read(&bytes).unwrap(), sandbox.write("old", &bytes).run("import old new"));
        let is_right = if note.starts_with("damaged") {
            ran.status == 1 && ran.err.contains("block 1, at byte 0")
        } else if note.starts_with("signal") && ran.status == 1 {
            ran.err.contains("no block of bytes")
        } else {
            let built =
                sandbox.run(&format!("tape new -o again --format {}", media.format.extension()));
            (ran.status, built.status, built.err.as_str()) == (0, 0, "")
                && match (media.format, sandbox.read("again")) {
                    (Format::Tzx, _) => sandbox.tape("again") == media.tape,
                    (Format::P | Format::P81, again) => {
                        bytes.starts_with(&again) && sandbox.tape("again") == media.tape
                    }
                    (_, again) => again == bytes,
                }
        };
        tried += 1;
        failures.extend((!is_right).then(|| format!("{sha1} {name}: {}", ran.err)));
    }
    assert_none_failed(&failures, tried);
}
