//! How long the debugger takes to answer: `cargo bench --bench debugger`.
//!
//! Each program is played for a minute. The peer in the same run is a plain run of that minute.

#[path = "../tests/support/mod.rs"]
mod support;

use std::sync::Arc;
use std::time::Instant;

use support::Rig;
use tsdev_emulator::Input;
use tsdev_live::debug::{Breakpoint, Grain, Site, Step, Watched};
use tsdev_live::{Launcher, Policy, Version, Workbench};
use tsdev_model::{MemoryFiles, Model, TS1000, TS2068};
use tsdev_project::{Overrides, Root};

const STEPS: usize = 300;
const MANIFEST: &str = "[project]\n[basic]\nmain = \"a.bas\"\n[[code]]\nsource = \"a.asm\"\n";
/// `mark` is written once, at the start. Neither program ever waits.
const CODE: &str = "once: ld (mark),a\n ret\nmark: db 0\nbusy: ld hl,table\n ld b,200\n.next: call job\n djnz .next\n jr busy\n\
    job: push bc\n ld a,(hl)\n add a,b\n ld (hl),a\n inc hl\n pop bc\n ret\ntable: ds 200\n";
const PROGRAMS: [(&str, &str); 2] = [
    ("BASIC", "10 LET n=USR @once\n20 LET n=n+1\n30 PRINT AT 1,1;n*3\n40 GO TO 20"),
    ("machine code", "10 LET n=USR @once\n20 LET n=USR @busy"),
];

fn version(basic: &str, model: &'static Model) -> Arc<Version> {
    let files = MemoryFiles::default()
        .with("tsdev.toml", MANIFEST)
        .with("a.bas", basic)
        .with("a.asm", CODE);
    let overrides = Overrides { model: Some(model), ..Overrides::default() };
    let report = tsdev_project::build(&files, &Root::Manifest("tsdev.toml".into()), overrides);
    Arc::new(Version::new(report.build.expect("it builds"), report.sources))
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

/// The median and the longest.
fn time_steps(workbench: &mut Workbench, step: impl Fn(&mut Workbench)) -> String {
    let time = |_| {
        // A paused window has this many turns in a tenth of a second.
        (0..5).for_each(|_| workbench.idle());
        milliseconds(|| {
            step(workbench);
            while !workbench.is_stopped() {
                workbench.run_frame(Input::default());
            }
        })
    };
    let mut times: Vec<f64> = (0..STEPS).map(time).collect();
    times.sort_by(f64::total_cmp);
    format!("{:5.2} ms, at most {:5.1}", times[STEPS / 2], times[STEPS - 1])
}

fn measure(name: &str, basic: &str, rig: Rig) {
    let mut launcher = Launcher::new(rig.boot());
    launcher.booted.machine.set_contention(true);
    let mut workbench =
        Workbench::watching(launcher, Policy::Keep, version(basic, rig.model)).expect("it starts");
    let frames = (rig.model.timing.frames_per_second() * 60.0) as u64;
    let mut plain = workbench.session().clone();
    let peer = milliseconds(|| assert_eq!(plain.run(frames), None));
    for _ in 0..frames {
        workbench.run_frame(Input::default());
    }
    workbench.hold();

    let mut copy = workbench.clone();
    let mark = Watched::parse("@mark[1]").expect("that is a range");
    copy.set_breakpoints(vec![Breakpoint::at(1, Site::Data(mark))]);
    let reverse = milliseconds(|| copy.continue_backwards());
    assert!(copy.session().frames() < 60, "it goes back to the first second");
    let back = time_steps(&mut workbench, |it| it.step_backwards(Grain::Statement));
    let forward = time_steps(&mut workbench, |it| it.step(Step::In, Grain::Statement));
    let firmware = if rig.is_original { "original" } else { "built-in" };
    println!(
        "{name:12} {:6} {firmware}: forward {forward}; back {back}; reverse {reverse:4.0} ms, {:.2} of a plain run",
        rig.model.title,
        reverse / peer
    );
}

fn main() {
    let has_roms = std::env::var_os("TSDEV_ROM_DIR").is_some();
    for (name, basic) in PROGRAMS {
        for model in [&TS2068, &TS1000] {
            measure(name, basic, Rig::builtin(model));
            if has_roms {
                measure(name, basic, Rig::original(model));
            }
        }
    }
}
