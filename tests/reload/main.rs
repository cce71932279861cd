//! State-keeping reload and rewind, on each kind of machine and on both firmwares.

/// Makes a test of each function for each model and firmware.
macro_rules! for_each_rig {
    ($($check:ident),*) => {
        for_each_rig!(@model ts2068 TS2068: $($check),*);
        for_each_rig!(@model spectrum SPECTRUM_48: $($check),*);
        for_each_rig!(@model ts1000 TS1000: $($check),*);
    };
    (@model $module:ident $model:ident: $($check:ident),*) => {
        mod $module {
            $(#[test] fn $check() { super::$check(crate::Rig::builtin(&tsdev_model::$model)) })*
            mod original_rom {
                $(#[test] #[ignore = "needs the model's ROM in TSDEV_ROM_DIR"] fn $check() {
                    super::super::$check(crate::Rig::original(&tsdev_model::$model))
                })*
            }
        }
    };
}

#[path = "../support/mod.rs"]
mod support;

mod damaged_memory;
mod going_back;
mod imported;
mod random_edits;
mod scenarios;

use std::sync::Arc;

use support::Rig;
use tsdev_emulator::Input;
use tsdev_live::{Ending, Happening, Reload, Session, Tracker, Value, Version};
use tsdev_model::{MemoryFiles, Model};
use tsdev_project::{Overrides, Root};

/// Builds a project that is written as one text: BASIC, then any of `--- asm`, `--- rem` and
/// `--- udg`, each followed by its file.
fn version(text: &str, model: &'static Model) -> Arc<Version> {
    let mut sections = text.split("\n--- ");
    let mut files = MemoryFiles::default().with("main.bas", sections.next().unwrap());
    let mut manifest = "[project]\n[basic]\nmain = \"main.bas\"\n".to_owned();
    for (kind, contents) in sections.map(|section| section.split_once('\n').unwrap()) {
        manifest += &match kind {
            "udg" => "[[udg]]\nsheet = \"udg\"\n".to_owned(),
            _ => {
                format!("[[code]]\nsource = \"{kind}\"\nat = \"{}\"\n", kind.replace("asm", "top"))
            }
        };
        files = files.with(kind, contents);
    }
    version_of(files.with("tsdev.toml", manifest), model)
}

fn version_of(files: MemoryFiles, model: &'static Model) -> Arc<Version> {
    let overrides = Overrides { model: Some(model), ..Default::default() };
    let outcome = tsdev_project::build(&files, &Root::Manifest("tsdev.toml".into()), overrides);
    let messages: Vec<String> =
        outcome.diagnostics.iter().map(|found| found.short(&outcome.sources)).collect();
    Arc::new(Version::new(
        outcome.build.unwrap_or_else(|| panic!("{messages:#?}")),
        outcome.sources,
    ))
}

#[derive(Clone)]
struct Game {
    session: Session,
    tracker: Tracker,
}

impl Game {
    fn start(rig: Rig, text: &str) -> Game {
        let (version, mut session) = (version(text, rig.model), rig.boot());
        session.machine.set_contention(true);
        session.start(&version.build).unwrap();
        Game { tracker: Tracker::new(&session, Some(version)), session }
    }

    fn frame(&mut self) -> Vec<Happening> {
        self.tracker.run_frame(&mut self.session, Input::default())
    }

    /// Runs for so many frames, or to the end.
    fn play(&mut self, frames: usize) -> Option<Ending> {
        let ending =
            |happening| if let Happening::Ended(ending) = happening { Some(ending) } else { None };
        (0..frames).find_map(|_| self.frame().into_iter().find_map(ending))
    }

    /// Saves, and waits for the answer.
    fn save(&mut self, text: &str) -> Reload {
        let version = version(text, self.session.machine.model());
        let answer = |happening| {
            if let Happening::Reloaded(reload) = happening { Some(reload) } else { None }
        };
        match self.tracker.reload(&mut self.session, &version) {
            Reload::Waiting => {
                (0..100).find_map(|_| self.frame().into_iter().find_map(answer)).unwrap()
            }
            reload => reload,
        }
    }

    /// Every variable as `name=value`, in order of name.
    fn values(&self) -> Vec<String> {
        let dialect = self.session.machine.model().dialect;
        let show = |variable: &tsdev_live::Variable| match &variable.value {
            Value::String(codes) | Value::Characters { elements: codes, .. } => {
                let text: String =
                    codes.iter().map(|code| char::from(dialect.common(*code))).collect();
                format!("{}={text}", variable.name)
            }
            _ => {
                let numbers: Vec<String> =
                    variable.numbers().iter().map(|it| it.to_f64().to_string()).collect();
                format!("{}={}", variable.name, numbers.join(","))
            }
        };
        let mut values: Vec<String> = self.session.variables().iter().map(show).collect();
        values.sort();
        values
    }

    /// All that the future depends on.
    fn state(&self) -> impl PartialEq + use<> {
        let machine = &self.session.machine;
        (machine.cpu.clone(), machine.t_states(), machine.memory().to_vec())
    }
}
