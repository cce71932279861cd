//! The shapes of what is printed as JSON. Scripts rely on their fields.

use serde::Serialize;
use serde_json::Value;
use tsdev_live::{Crash, Frame, Locator};
use tsdev_model::{Diagnostic, Severity, Sources, Span};
use tsdev_model::{Location, Page};

/// Each field is null where there is no place.
#[derive(Default, Serialize)]
pub struct Place {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

impl Place {
    pub fn of(span: Option<Span>, sources: &Sources) -> Place {
        let Some(span) = span else { return Place::default() };
        let file = sources.file(span.file);
        let (line, column) = file.position(span.start);
        let path = file.path.to_string_lossy().into_owned();
        Place { file: Some(path), line: Some(line), column: Some(column) }
    }
}

#[derive(Serialize)]
pub struct CrashReport {
    #[serde(flatten)]
    place: Place,
    message: String,
    /// Of the instruction to blame.
    #[serde(flatten)]
    address: Address,
    /// The other instruction that the message speaks of.
    related: Option<Place>,
    stack: Vec<StackFrame>,
}

#[derive(Serialize)]
struct StackFrame {
    name: String,
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    address: Address,
}

/// Its page is given only where that is not the machine's usual memory.
#[derive(Serialize)]
pub struct Address {
    address: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<Value>,
}

impl Address {
    pub fn of(location: Option<Location>) -> Address {
        let page = location.map(|it| it.page).filter(|page| *page != Page::HOME);
        Address { address: location.map(|it| it.address), page: page.map(page_value) }
    }
}

/// As a manifest gives it.
pub fn page_value(page: Page) -> Value {
    page.ram_number().map_or_else(|| page.to_string().to_lowercase().into(), Value::from)
}

impl CrashReport {
    pub fn of(crash: &Crash, locator: Locator) -> CrashReport {
        let place =
            |span| locator.project.map(|(_, sources)| Place::of(span, sources)).unwrap_or_default();
        let frame = |frame: &Frame| StackFrame {
            name: locator.name(*frame),
            place: place(locator.span(frame.place)),
            address: Address::of(frame.place.location()),
        };
        let error = crash.explain(locator);
        CrashReport {
            place: place(error.span),
            message: crash.describe(locator),
            address: Address::of(crash.instruction),
            related: error.related.first().map(|(span, _)| place(Some(*span))),
            stack: crash.stack.iter().map(frame).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Message<'a> {
    #[serde(flatten)]
    place: Place,
    severity: &'static str,
    /// A warning's.
    name: Option<&'static str>,
    message: &'a str,
    hints: &'a [String],
}

impl Message<'_> {
    pub fn of<'a>(diagnostic: &'a Diagnostic, sources: &Sources) -> Message<'a> {
        let (severity, name) = match diagnostic.severity {
            Severity::Error => ("error", None),
            Severity::Warning(warning) => ("warning", Some(warning.name())),
        };
        let place = Place::of(diagnostic.span, sources);
        Message { place, severity, name, message: &diagnostic.message, hints: &diagnostic.hints }
    }
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum WatchEvent<'a> {
    Started {
        model: &'a str,
        firmware: &'a str,
    },
    Reloaded {
        changes: &'a str,
        already_run: Option<Place>,
        renamed: &'a [(String, String)],
        retuned: &'a [String],
        frames_back: Option<u64>,
        files: &'a str,
        milliseconds: u64,
    },
    Restarted {
        #[serde(flatten)]
        place: Place,
        reason: &'a str,
        files: &'a str,
        milliseconds: u64,
    },
    BuildFailed {
        diagnostics: Vec<Message<'a>>,
    },
    Crashed(CrashReport),
    Paused {
        #[serde(flatten)]
        place: Place,
    },
    Report {
        #[serde(flatten)]
        place: Place,
        report: Option<&'a str>,
        screen: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        fault: Option<String>,
    },
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum TestEvent<'a> {
    Test {
        #[serde(flatten)]
        place: Place,
        name: &'a str,
        frames: u64,
        #[serde(flatten)]
        result: TestResult<'a>,
    },
    Coverage {
        file: &'a str,
        lines: usize,
        run: usize,
        missed: &'a [usize],
    },
    Finished {
        passed: usize,
        failed: usize,
        skipped: usize,
        firmware: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub enum TestResult<'a> {
    Passed,
    Skipped,
    Failed { error: Message<'a>, screen: &'a [String] },
}
