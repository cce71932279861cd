//! What passes between the studio and whatever shows it to a person.
#![cfg_attr(not(window), allow(dead_code))]

use std::ops::Range;
use std::time::{Duration, Instant};

use tsdev_emulator::{Input, Machine};
use tsdev_live::Session;
use tsdev_live::debug::{Grain, Step};
use tsdev_model::{Chord, Diagnostic, Sources};

use super::inspection::Inspection;

/// How long a notice stays, and how much longer for each character of it.
const NOTICE_TIME: Duration = Duration::from_millis(1500);
const READING_TIME: Duration = Duration::from_millis(25);

pub trait View {
    /// What the person has done since the last call; none once they have closed the view.
    fn controls(&mut self, session: Option<&Session>, is_paused: bool) -> Option<Controls>;
    /// Shows the frame that has just run, if a machine is running.
    fn show(&mut self, machine: Option<&mut Machine>, overlay: &Overlay, is_audible: bool);
}

#[derive(Default)]
pub struct Controls {
    /// What is held for the next frame.
    pub input: Input,
    pub commands: Vec<Command>,
    pub is_rewinding: bool,
    pub is_hurrying: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Help,
    Inspect,
    Pause,
    NextFrame,
    Step(Step, Grain),
    StepBack(Grain),
    /// Runs backwards to the last breakpoint.
    RunBack,
    Restart,
    /// Goes on from just before the last error, or before the last edit was used.
    GoBack,
    SaveMoment,
    ReturnToMoment,
    Screenshot,
    Record,
    Type(Chord),
    Paste(String),
}

/// Everything that is shown besides the machine's picture.
#[derive(Clone, Default, PartialEq)]
pub struct Overlay {
    pub build_error: Option<Banner>,
    pub report: Option<Banner>,
    pub notice: Option<Notice>,
    /// A word on the state of play.
    pub badge: Option<String>,
    pub shows_help: bool,
    pub inspection: Option<Inspection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Bad,
}

/// A line that is shown briefly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub tone: Tone,
    pub text: String,
    /// The source line that it is about.
    pub source: Option<String>,
    since: Instant,
}

impl Notice {
    pub fn new(tone: Tone, text: String) -> Notice {
        Notice { tone, text, source: None, since: Instant::now() }
    }

    pub fn has_expired(&self) -> bool {
        self.since.elapsed() > NOTICE_TIME + READING_TIME * self.text.len() as u32
    }
}

/// An error to show over the picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub place: String,
    pub message: String,
    /// The source line, and the characters of it that are at fault.
    pub source: Option<(String, Range<usize>)>,
    pub footer: Vec<String>,
}

/// The line that `span` starts on, and the characters of it that it covers.
pub fn excerpt(span: tsdev_model::Span, sources: &Sources) -> (String, Range<usize>) {
    let file = sources.file(span.file);
    let (line, column) = file.position(span.start);
    let width = file.text[span.range()].chars().count().max(1);
    (file.line(line - 1).to_owned(), column - 1..column - 1 + width)
}

impl Banner {
    /// `others` counts the errors that are not shown.
    pub fn of(error: &Diagnostic, sources: &Sources, others: usize) -> Banner {
        let more = (others > 0).then(|| format!("and {others} more in the terminal"));
        Banner {
            place: error.span.map_or_else(|| "error".to_owned(), |span| sources.place(span)),
            message: error.message.clone(),
            source: error.span.map(|span| excerpt(span, sources)),
            footer: error.hints.iter().take(1).cloned().chain(more).collect(),
        }
    }
}
