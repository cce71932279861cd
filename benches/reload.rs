//! The time from a save to the first frame of the new build: `cargo bench --bench reload`.
//!
//! It saves into a real `watch --headless`, and waits for the event that follows that frame. The
//! peers in the same run are `--reload restart`, and starting a whole process for each save.

#[path = "../tests/support/command.rs"]
#[allow(dead_code)]
mod command;

use std::time::{Duration, Instant};

use command::{Background, Sandbox};

const SAVES: u64 = 200;
const MARK: &str = "EDITED";

/// A game loop, and enough subroutines to make 30 KB.
fn large_program() -> String {
    let routine = |number: usize| {
        format!(
            "@r{number}: LET a=INT (RND*{number})+1: IF a>b THEN LET b=a\n\
             PRINT AT 1,1;\"room {number}\";TAB 20;a*b: RETURN\n"
        )
    };
    let routines: String = (0..345).map(routine).collect();
    format!("LET b=0\n@loop: GO SUB @r0: GO SUB @r344\n{MARK}\nGO TO @loop\n{routines}")
}

/// Each save changes the length of a line in the loop, and every other one adds a line.
fn edited(source: &str, save: u64) -> String {
    source.replace(
        MARK,
        &format!("LET mark={save}{}", if save.is_multiple_of(2) { "\nREM" } else { "" }),
    )
}

/// The median and the 95th percentile, in milliseconds.
fn measure(mut save: impl FnMut(u64)) -> (f64, f64) {
    let mut time = |number: u64| {
        // Out of step with the frames, as a person is.
        std::thread::sleep(Duration::from_micros(20_000 + number * 7919 % 17_000));
        let began = Instant::now();
        save(number);
        began.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (1..=SAVES).map(&mut time).collect();
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], times[times.len() * 95 / 100])
}

fn main() {
    let sandbox = Sandbox::new();
    sandbox.succeed("new game");
    let template = String::from_utf8_lossy(&sandbox.read("game/src/main.bas"))
        .replace("@fly:\n", &format!("@fly:\n{MARK}\n"));
    println!("{:28}{:>10}{:>10}{:>10}", "", "median ms", "p95 ms", "ratio");
    for (name, source) in [("template", template), ("30 KB", large_program())] {
        let save =
            |number: u64| sandbox.save_by_rename("game/src/main.bas", edited(&source, number));
        let watched = |options: &str, event: &str| {
            save(0);
            let watch = Background::start(
                &mut sandbox
                    .command(&format!("watch game --headless --message-format json {options}")),
            );
            watch.event("started");
            measure(|number| {
                save(number);
                watch.event(event);
            })
        };
        let results = [
            ("state kept", watched("--reload keep", "reloaded")),
            ("restarted", watched("--reload restart", "restarted")),
            (
                "new process",
                measure(|number| {
                    save(number);
                    sandbox.succeed("run game --headless --frames 1");
                }),
            ),
        ];
        println!("{}", sandbox.succeed("build game").out.lines().next().unwrap_or_default());
        for (how, (median, slow)) in results {
            println!(
                "{:28}{median:10.1}{slow:10.1}{:10.2}",
                format!("{name}, {how}"),
                median / results[0].1.0
            );
        }
    }
}
