//! Running one test.

mod calls;
mod effort;
mod explain;
mod lookahead;
mod pictures;
mod press;
mod steps;
mod time;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tsdev_emulator::Input;
use tsdev_emulator::z80::Z80;
use tsdev_live::expression::text::spell;
use tsdev_live::expression::{EvaluationError, Expression, Memo, Value};
use tsdev_live::{Ending, Locator, Session};
use tsdev_model::{Diagnostic, Files, Sources, Span};
use tsdev_model::{Location, Page};
use tsdev_project::Build;
use tsdev_project::map::SymbolKind;

use crate::probe::{Event, Probe};
use crate::{Coverage, Profile, Suite, Test};
use effort::Effort;
use press::Keyboard;
use time::Clock;

const FIRST_SEED: u16 = 1;

/// What every test of a project starts from.
pub struct Bench<'a> {
    /// Just started with `build`.
    pub session: &'a Session,
    pub build: &'a Build,
    pub suite: &'a Suite,
    /// Of the build and the suite.
    pub sources: &'a Sources,
    /// Where the stored pictures are read from.
    pub files: &'a dyn Files,
    /// Whether a picture that is missing or differs is to be stored, and so passes.
    pub updates: bool,
}

/// The result of running a test.
pub struct TestRun {
    pub verdict: Verdict,
    pub frames: u64,
    /// What `show` asked for.
    pub shown: Vec<String>,
    /// Pictures to be stored, as PNG files.
    pub updated: Vec<(PathBuf, Vec<u8>)>,
}

pub enum Verdict {
    Passed,
    /// It is for other models.
    Skipped,
    Failed(Box<Failure>),
}

pub struct Failure {
    pub error: Diagnostic,
    pub screen: Vec<String>,
    /// The name and PNG of a picture that was not as stored.
    pub picture: Option<(String, Vec<u8>)>,
}

/// Why a step did not finish.
enum StepError {
    Failed(Box<Diagnostic>),
    /// A variable that does not exist, though the program may yet make it.
    Missing(String, Span),
    /// The condition of the `repeat until` at this depth holds.
    Until(usize),
    Skipped,
}

type StepResult<T = ()> = Result<T, StepError>;

impl From<Diagnostic> for StepError {
    fn from(error: Diagnostic) -> StepError {
        StepError::Failed(error.into())
    }
}

impl From<Box<Diagnostic>> for StepError {
    fn from(error: Box<Diagnostic>) -> StepError {
        StepError::Failed(error)
    }
}

impl From<EvaluationError> for StepError {
    fn from(error: EvaluationError) -> StepError {
        match error {
            EvaluationError::Failed(error) => StepError::Failed(error),
            EvaluationError::Missing(name, span) => StepError::Missing(name, span),
        }
    }
}

struct Runner<'a> {
    bench: &'a Bench<'a>,
    probe: Probe<'a>,
    memo: Memo,
    clock: Clock,
    keyboard: Keyboard,
    held: Vec<Input>,
    /// What the probe last stopped for.
    event: Event,
    /// Whether a `wait` has already ended at this place in the program.
    has_met_place: bool,
    /// The condition of each `repeat until` in progress, the outermost first.
    untils: Vec<&'a Expression>,
    /// The step that is running, after the `do`s and blocks that led to it.
    trail: Vec<Span>,
    steps_taken: u64,
    effort: Effort,
    values: BTreeMap<String, Value>,
    /// The instructions whose labels the tests use.
    named: BTreeSet<Location>,
    /// What a call of machine code has left in the registers, until the program runs again.
    called_cpu: Option<Z80>,
    t_states_taken: Option<u64>,
    shown: Vec<String>,
    shown_size: usize,
    updated: BTreeMap<PathBuf, Vec<u8>>,
    wrong_picture: Option<(String, Vec<u8>)>,
}

impl Bench<'_> {
    pub fn run(&self, test: &Test, coverage: Option<&mut Coverage>) -> TestRun {
        let mut probe = Probe::new(self.session.clone(), self.build);
        if let Some(coverage) = coverage {
            probe.cover(coverage);
        }
        Runner::new(self, probe).run(test)
    }

    /// Runs a test, and times all that the program does in it.
    pub fn profile(&self, test: &Test) -> (TestRun, Profile) {
        let mut probe = Probe::new(self.session.clone(), self.build);
        probe.start_tally();
        let mut runner = Runner::new(self, probe);
        (runner.run(test), Profile::of(runner.probe, self.sources))
    }
}

impl<'a> Runner<'a> {
    fn new(bench: &'a Bench<'a>, mut probe: Probe<'a>) -> Runner<'a> {
        let map = &bench.build.map;
        let symbols = bench.suite.symbols.iter().filter_map(|name| map.resolve(name).ok());
        let addresses =
            symbols.map(|id| map.symbol(id)).filter(|symbol| symbol.kind != SymbolKind::Line);
        let starts_instruction = |address: &Location| {
            map.placement_at(*address)
                .is_some_and(|at| at.is_instruction() && at.location() == *address)
        };
        let named: BTreeSet<Location> = addresses
            .filter_map(|symbol| Some(symbol.location()?.canonical()))
            .filter(starts_instruction)
            .collect();
        for address in &named {
            probe.watch(*address);
        }
        for page in [Page::HOME, Page::EXROM] {
            probe.watch(page.at(calls::RETURN_ADDRESS));
        }
        let keyboard = Keyboard::new(&mut probe);
        Runner { named, ..Runner::bare(bench, probe, keyboard) }
    }

    /// One that has taken no step.
    fn bare(bench: &'a Bench<'a>, probe: Probe<'a>, keyboard: Keyboard) -> Runner<'a> {
        Runner {
            bench,
            memo: Memo::default(),
            clock: Clock::new(bench.build.model),
            keyboard,
            probe,
            held: Vec::new(),
            event: Event::FrameEnd,
            has_met_place: false,
            untils: Vec::new(),
            trail: Vec::new(),
            steps_taken: 0,
            effort: Effort::default(),
            values: BTreeMap::new(),
            named: BTreeSet::new(),
            called_cpu: None,
            t_states_taken: None,
            shown: Vec::new(),
            shown_size: 0,
            updated: BTreeMap::new(),
            wrong_picture: None,
        }
    }

    fn perform(&mut self, test: &'a Test) -> StepResult {
        self.trail.push(test.span);
        // A program that is a whole image, or a cartridge of code, may never be seen to pass a statement.
        let Bench { build, session, .. } = self.bench;
        if build.image.is_none() && (!build.is_cartridge() || session.lines().next().is_some()) {
            self.reach_boundary()?;
        }
        self.seed(FIRST_SEED);
        self.steps(&test.setup)?;
        self.steps(&test.steps)?;
        self.finish_press()
    }

    fn run(&mut self, test: &'a Test) -> TestRun {
        let verdict = match self.perform(test) {
            Ok(()) | Err(StepError::Until(_)) => Verdict::Passed,
            Err(StepError::Skipped) => Verdict::Skipped,
            Err(StepError::Failed(error)) => self.failure(*error),
            Err(StepError::Missing(name, span)) => {
                let error = self.evaluator().no_variable(&name).at(span);
                self.failure(error)
            }
        };
        let shown = std::mem::take(&mut self.shown);
        let updated = std::mem::take(&mut self.updated);
        TestRun {
            verdict,
            frames: self.probe.frames,
            shown,
            updated: updated.into_iter().collect(),
        }
    }

    fn failure(&mut self, mut error: Diagnostic) -> Verdict {
        error.span = error.span.or(self.trail.last().copied());
        for span in &self.trail {
            let text = &self.text(*span).to_lowercase();
            if text.split_whitespace().next() == Some("do") && Some(*span) != error.span {
                error.related.push((*span, "reached from here".to_owned()));
            }
        }
        error.related.sort();
        error.related.dedup();
        let machine = self.probe.machine();
        let place = match &self.probe.ending {
            Some(ending) => self.explain_ending(ending).span,
            None => self
                .bench
                .build
                .locate_code(machine.locate(machine.cpu.pc))
                .or(self.probe.site().and_then(|site| site.span)),
        };
        let error = error.related(place, "the program is here");
        let picture = self.wrong_picture.take();
        Verdict::Failed(Failure { error, screen: self.screen_text(), picture }.into())
    }

    fn text(&self, span: Span) -> &'a str {
        &self.bench.sources.file(span.file).text[span.range()]
    }

    fn explain_ending(&self, ending: &Ending) -> Diagnostic {
        let project = Some((self.bench.build, self.bench.sources));
        ending.explain(Locator { session: self.probe.session(), project })
    }

    fn screen_text(&mut self) -> Vec<String> {
        let rows = self.memo.rows(self.probe.session());
        let text = rows.iter().map(|row| spell(row.trim_end())).collect();
        self.effort.add(std::mem::take(&mut self.memo.work));
        text
    }
}
