//! Everything that is printed. Results go to standard output, and the rest to standard error.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Rendered, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{self, Config};
use serde_json::{Value, json};
use tsdev_model::{Diagnostic, Diagnostics, FileId, Severity, Sources, Span};

use crate::arguments::MessageFormat;

/// Source lines longer than this are not shown: they are junk, and would bury the message.
const LONGEST_SHOWN_LINE: usize = 1000;

/// Why a command failed.
pub enum Failure {
    /// It has said why already.
    Reported,
    Error(Box<Diagnostic>),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Error(Box::new(error))
    }
}

/// A closed pipe is the reader's choice, so failures to print are ignored throughout.
#[derive(Clone, Copy)]
pub struct Console {
    pub format: MessageFormat,
}

impl Console {
    pub fn new(format: MessageFormat) -> Console {
        Console { format }
    }

    /// Prints a result, and flushes it.
    pub fn print(self, text: impl std::fmt::Display) {
        let mut out = io::stdout().lock();
        let _ = writeln!(out, "{text}").and_then(|()| out.flush());
    }

    /// Prints a result as `json` or as `text`, whichever was asked for.
    pub fn result(self, text: impl std::fmt::Display, json: Value) {
        if self.format == MessageFormat::Json { self.print(json) } else { self.print(text) }
    }

    /// Progress, or a notice.
    pub fn note(self, text: impl std::fmt::Display) {
        let _ = match self.format {
            MessageFormat::Json => writeln!(
                io::stderr(),
                "{}",
                json!({"severity": "note", "message": text.to_string()})
            ),
            _ => writeln!(io::stderr(), "{text}"),
        };
    }

    pub fn diagnostics(self, diagnostics: &Diagnostics, sources: &Sources) {
        diagnostics.iter().for_each(|diagnostic| self.diagnostic(diagnostic, sources));
        if diagnostics.is_full() {
            self.note(format!("only the first {} errors are shown", Diagnostics::LIMIT));
        }
    }

    pub fn diagnostic(self, diagnostic: &Diagnostic, sources: &Sources) {
        let is_showable = |span: Span| {
            let file = sources.file(span.file);
            let line = file.line(file.line_index(span.start));
            line.len() <= LONGEST_SHOWN_LINE
                && !line.contains(|character: char| character.is_control() && character != '\t')
        };
        let _ = match self.format {
            MessageFormat::Json => writeln!(io::stderr(), "{}", to_json(diagnostic, sources)),
            MessageFormat::Human if diagnostic.span.is_none_or(is_showable) => {
                render(diagnostic, sources)
            }
            _ => writeln!(io::stderr(), "{}", diagnostic.short(sources)),
        };
    }
}

pub fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let (severity, name) = match diagnostic.severity {
        Severity::Error => ("error", None),
        Severity::Warning(warning) => ("warning", Some(warning.name())),
    };
    let mut object = place_json(diagnostic.span, sources);
    object["severity"] = severity.into();
    object["name"] = name.into();
    object["message"] = diagnostic.message.as_str().into();
    object["hints"] = diagnostic.hints.clone().into();
    object
}

/// An object with `file`, `line` and `column`, which are null where there is no place.
pub fn place_json(span: Option<Span>, sources: &Sources) -> Value {
    let file = span.map(|span| sources.file(span.file));
    let (line, column) = span.zip(file).map(|(span, file)| file.position(span.start)).unzip();
    json!({"file": file.map(|file| file.path.to_string_lossy()), "line": line, "column": column})
}

fn render(diagnostic: &Diagnostic, sources: &Sources) -> io::Result<()> {
    let heading = match diagnostic.severity {
        Severity::Error => Rendered::error(),
        Severity::Warning(warning) => Rendered::warning().with_code(warning.name()),
    };
    let primary = diagnostic.span.map(|span| Label::primary(span.file, span.range()));
    let related = diagnostic
        .related
        .iter()
        .map(|(span, text)| Label::secondary(span.file, span.range()).with_message(text));
    let rendered = heading
        .with_message(&diagnostic.message)
        .with_labels(primary.into_iter().chain(related).collect())
        .with_notes(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")).collect());
    let colour = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let stream = StandardStream::stderr(colour);
    term::emit_to_write_style(
        &mut stream.lock(),
        &Config::default(),
        &SourceText(sources),
        &rendered,
    )
    .map_err(io::Error::other)
}

struct SourceText<'a>(&'a Sources);

impl<'a> Files<'a> for SourceText<'a> {
    type FileId = FileId;
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<Self::Name, Error> {
        Ok(self.0.file(file).path.display())
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.0.file(file).text)
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.0.file(file).line_index(offset))
    }

    fn line_range(&'a self, file: FileId, line: usize) -> Result<Range<usize>, Error> {
        Ok(self.0.file(file).line_range(line))
    }
}
