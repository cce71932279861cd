//! What `run` and `watch` share: starting a program, explaining how it ended, and what is left
//! when it is over.

mod breaks;
mod contents;
mod keeper;
mod media;
mod outputs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tsdev_live::debug::Stop;
use tsdev_live::{
    Ending, Launcher, Locator, MetCaveat, Place, Policy, Session, Taken, Version, Workbench,
};
use tsdev_model::{Diagnostic, Model, Sources, Span};
use tsdev_project::Build;
use tsdev_tape::Media;

use crate::arguments::{FirmwareOptions, RunOptions};
use crate::console::{CommandResult, Console};
use crate::project::Built;
use crate::rom_store;
use crate::studio::Banner;
pub use breaks::{site_of, source_at};
pub use contents::{describe, describe_cartridge, describe_snapshot, describe_tape, listings};
use keeper::Keeper;
pub use media::TapeFile;
pub use outputs::{encode_png, encode_snapshot};

/// A machine at its prompt, ready to be copied for each start.
pub struct Booted<'a> {
    options: &'a RunOptions,
    build_folder: PathBuf,
    pub launcher: Launcher,
    console: Console,
    pub firmware: &'static str,
}

/// What is running.
pub enum Program {
    Built(Box<Built>),
    Tape(Box<Media>, PathBuf),
}

pub struct Game {
    pub workbench: Workbench,
    pub program: Program,
    pub firmware: &'static str,
    keeper: Keeper,
    noted_caveats: Vec<MetCaveat>,
}

/// Boots and says with which firmware, whose name it also gives.
pub fn boot(
    model: &'static Model,
    options: &FirmwareOptions,
    console: Console,
) -> CommandResult<(Session, &'static str)> {
    let (firmware, description) = rom_store::choose(model, options)?;
    console.note(format!("{} with {description}", model.title));
    let session = Session::boot(model, &firmware);
    Ok((session.map_err(|error| Diagnostic::error(error.to_string()))?, firmware.name()))
}

impl<'a> Booted<'a> {
    pub fn new(
        model: &'static Model,
        options: &'a RunOptions,
        build_folder: &Path,
        console: Console,
    ) -> CommandResult<Booted<'a>> {
        options.keys.iter().try_for_each(|keys| keys.check(model)).map_err(Diagnostic::error)?;
        let (mut session, firmware) = boot(model, &options.firmware, console)?;
        session.machine.set_contention(!options.no_contention);
        let extra_tape = options
            .tape
            .as_ref()
            .map(|path| TapeFile::read_for_use(path, console).map(|file| file.media))
            .transpose()?;
        let mut script = options.keys.clone().unwrap_or_default();
        for (player, held) in &options.joystick {
            script.joysticks[*player] = *held;
        }
        let label = options.start.as_ref().map(|label| label.trim_start_matches('@').to_owned());
        let has_picture = options.screenshot.is_some();
        Ok(Booted {
            options,
            build_folder: build_folder.to_owned(),
            launcher: Launcher { booted: session, extra_tape, script, label, has_picture },
            console,
            firmware,
        })
    }

    pub fn model(&self) -> &'static Model {
        self.launcher.booted.machine.model()
    }

    /// For a program that is not going to change.
    pub fn start(&self, program: Program) -> CommandResult<Game> {
        let session = match &program {
            Program::Built(built) => {
                self.launcher.start(&built.build).map_err(|error| error.to_string())
            }
            Program::Tape(media, path) => self
                .launcher
                .load(media)
                .map_err(|error| format!("cannot run {}: {error}", path.display())),
        };
        // A plain run without a window has no use for this, and should start at once.
        let source = match &program {
            Program::Built(built) if !self.options.headless || !self.options.breaks.is_empty() => {
                Some(built.version())
            }
            _ => None,
        };
        self.game(Workbench::playing(session.map_err(Diagnostic::error)?, source), program)
    }

    /// For the first of a series of builds.
    pub fn watch(
        &self,
        built: Box<Built>,
        version: Arc<Version>,
        policy: Policy,
    ) -> CommandResult<Game> {
        let workbench = Workbench::watching(self.launcher.clone(), policy, version);
        let workbench = workbench.map_err(|error| Diagnostic::error(error.to_string()))?;
        self.game(workbench, Program::Built(built))
    }

    /// An output that would be refused is refused now, before there is any play to lose.
    fn game(&self, mut workbench: Workbench, program: Program) -> CommandResult<Game> {
        let options = self.options;
        let source = workbench.source().map(|version| &**version);
        workbench.set_breakpoints(breaks::breakpoints(&options.breaks, source)?);
        let writer = options.writing.writer(program.inputs(options));
        options.outputs().try_for_each(|path| writer.check(path))?;
        if let Some((path, format)) = options.snapshot() {
            let trial = self.launcher.booted.snapshot().map(|it| Taken { notes: Vec::new(), ..it });
            encode_snapshot(trial, path, format, self.console)?;
        }
        let keeper = Keeper::new(writer, &self.build_folder, options.printer.clone(), self.console);
        Ok(Game { workbench, program, firmware: self.firmware, keeper, noted_caveats: Vec::new() })
    }
}

impl Built {
    pub fn version(&self) -> Arc<Version> {
        Arc::new(Version::new(self.build.clone(), self.sources.clone()))
    }
}

impl Program {
    pub fn name(&self) -> String {
        match self {
            Program::Built(built) => built.build.name.clone(),
            Program::Tape(_, path) => {
                path.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
        }
    }

    /// Every file that a run of it reads, and so must not write.
    fn inputs(&self, options: &RunOptions) -> BTreeSet<PathBuf> {
        let mut inputs = match self {
            Program::Built(built) => built.inputs.clone(),
            Program::Tape(_, path) => [path.clone()].into(),
        };
        inputs.extend(options.tape.iter().chain(&options.firmware.rom).cloned());
        inputs
    }
}

impl Game {
    pub fn session(&self) -> &Session {
        self.workbench.session()
    }

    /// Notes the newest build.
    pub fn set_program(&mut self, program: Program, options: &RunOptions) {
        self.keeper.writer.inputs = program.inputs(options);
        self.program = program;
    }

    pub fn sources(&self) -> &Sources {
        static NONE: std::sync::LazyLock<Sources> = std::sync::LazyLock::new(Sources::default);
        self.running_build().map_or(&NONE, |(_, sources)| sources)
    }

    /// The build that is in memory, which may not be the newest.
    pub fn running_build(&self) -> Option<(&Build, &Sources)> {
        match (self.workbench.version(), &self.program) {
            (Some(version), _) => Some((&version.build, &version.sources)),
            (None, Program::Built(built)) => Some((&built.build, &built.sources)),
            (None, Program::Tape(..)) => None,
        }
    }

    fn build(&self) -> Option<&Build> {
        self.running_build().map(|(build, _)| build)
    }

    pub fn locator(&self) -> Locator<'_> {
        Locator { session: self.session(), project: self.running_build() }
    }

    /// Where the next statement or instruction was written, or the one that has called the ROM.
    pub fn place(&self) -> Option<Span> {
        self.session().call_stack().iter().find_map(|frame| self.locator().span(frame.place))
    }

    /// Why it has stopped, and where.
    pub fn describe(&self, stop: &Stop) -> String {
        let locator = self.locator();
        let top = self.session().call_stack().first().map(|frame| locator.describe(*frame));
        let here = top.map(|top| format!(" in {top}")).unwrap_or_default();
        match stop {
            Stop::Ended(ending) => match ending.crash() {
                Some(crash) => crash.describe(locator),
                None => ending.describe(self.session()),
            },
            Stop::Written { by: Some(by), .. } => {
                format!("watched data is written by {}", locator.place(*by))
            }
            Stop::Written { by: None, .. } => "watched data is written by the ROM".to_owned(),
            Stop::BadCondition { message, .. } => {
                format!("a breakpoint's condition has failed: {message}")
            }
            Stop::Breakpoint(_) => format!("at a breakpoint{here}"),
            Stop::StartOfHistory => "nothing earlier is kept".to_owned(),
            Stop::Entry | Stop::Step | Stop::Pause | Stop::Reload => format!("paused{here}"),
        }
    }

    /// Says, once for each kind, where the program has depended on bytes of the ROM.
    pub fn note_caveats(&mut self, console: Console) {
        for met in self.workbench.session().caveats() {
            if !self.noted_caveats.iter().any(|noted| noted.caveat.is_like(met.caveat)) {
                let span = self.build().and_then(|build| met.locate(self.session(), build));
                console.note(met.describe(span.map(|it| self.sources().place(it).to_string())));
                self.noted_caveats.push(met);
            }
        }
    }

    /// At a report, says if a POP too many may be why the program has ended.
    pub fn note_early_return(&self, console: Console) {
        let has_report = self.workbench.ending().is_some_and(|ending| ending.report().is_some());
        if let Some((pop, ret)) = self.session().early_return().filter(|_| has_report) {
            let [pop, ret] = [pop, ret].map(|address| self.locator().place(Place::Code(address)));
            console.note(format!(
                "the RET at {ret} went back to BASIC, since the POP at {pop} took a return address"
            ));
        }
    }

    /// Says how the run ended, and gives the same for showing over the picture if it went wrong.
    pub fn announce(&self, ending: &Ending, console: Console) -> Option<Banner> {
        if !ending.is_error() {
            let place = ending
                .locate(self.locator())
                .map(|span| format!(" ({})", self.sources().place(span)));
            console.note(format!(
                "{}{}",
                ending.describe(self.session()),
                place.unwrap_or_default()
            ));
            return None;
        }
        let error = ending.explain(self.locator());
        console.diagnostic(&error, self.sources());
        Some(Banner::of(&error, self.sources(), 0))
    }
}
