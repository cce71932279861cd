//! The built-in firmware of every model, and a reload, on RAM that holds anything.
//!
//! The input is runs of bytes to POKE into a running program, each after four that say where.
#![no_main]

use std::sync::{Arc, LazyLock};

use tsdev_fuzz::{ByEnding, build};
use tsdev_live::{Firmware, Session, Tracker, Version};
use tsdev_model::{MODELS, Model};
use tsdev_project::{Overrides, Root};

const FRAMES: usize = 4;
const PROGRAM: &str = "DIM A(3,2)\nDIM B$(2,4)\nLET C$=\"TEXT\"\nFOR I=1 TO 9999\nGOSUB 90\n\
                       LET A(1,2)=VAL \"I+1\"\nNEXT I\nSTOP\nLET C$=C$(2 TO )+B$(1,1)\nPRINT AT 1,1;C$;I\nRETURN";

/// A program that is running, and an edit of it.
fn running(model: &'static Model) -> (Session, [Arc<Version>; 2]) {
    let versions = [PROGRAM.to_owned(), PROGRAM.replace("1,1;", "2,2;TAB 9;")].map(|source| {
        let overrides = Overrides { model: Some(model), ..Overrides::default() };
        let files = [("", source.as_bytes())];
        let (build, sources) =
            build(&ByEnding(&files), Root::Basic("a.bas".into()), overrides).unwrap();
        Arc::new(Version::new(build, sources))
    });
    let mut session = Session::boot(model, &Firmware::Builtin).unwrap();
    session.start(&versions[0].build).unwrap();
    assert!(session.run(30).is_none());
    (session, versions)
}

static RUNNING: LazyLock<Vec<(Session, [Arc<Version>; 2])>> =
    LazyLock::new(|| MODELS.iter().copied().map(running).collect());

fn spoil(session: &mut Session, mut input: &[u8]) {
    let (program, machine) = (session.program_range(), &mut session.machine);
    let system_variables = machine.model().shared.err_nr & 0xFF00;
    while let Some((&[region, low, high, length], rest)) = input.split_first_chunk() {
        let (bytes, word) =
            (&rest[..rest.len().min(length.into())], u16::from_le_bytes([low, high]));
        input = &rest[bytes.len()..];
        let address = match region % 8 {
            0 | 1 => system_variables + u16::from(low),
            2 | 3 => program.start + u16::from(low),
            4 => machine.peek_word(machine.model().shared.vars).wrapping_add(low.into()),
            5 => machine.cpu.sp.wrapping_add(u16::from(low % 32)),
            6 => word,
            _ => {
                // All the RAM from some place on.
                let mut noise = vec![0; usize::from(!word).min(usize::from(length) << 8)];
                fastrand::Rng::with_seed(word.into()).fill(&mut noise);
                machine.poke_bytes(word, &noise);
                word
            }
        };
        machine.poke_bytes(address, bytes);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((model, input)) = input.split_first() else { return };
    let (session, [old, new]) = &RUNNING[usize::from(*model) % RUNNING.len()];
    let mut session = session.clone();
    let mut tracker = Tracker::new(&session, Some(old.clone()));
    spoil(&mut session, input);
    for _ in 0..FRAMES {
        tracker.run_frame(&mut session, Default::default());
    }
    _ = (session.screen(), session.variables(), session.position());
    if model & 0x80 != 0 {
        tracker.reload(&mut session, new);
    }
});
