//! Everything that is printed. Results go to standard output, and the rest to standard error.
//!
//! Tapes, sources and file names can hold a terminal's control codes, so all text is made inert here.

mod json;
mod render;
mod text;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use tsdev_model::{Diagnostic, Diagnostics, Sources};

use crate::arguments::MessageFormat;
pub use json::{CrashReport, Message, Place, TestEvent, TestResult, WatchEvent, page_value};
pub use text::{inert, quoted};

/// Why a command failed.
pub enum Failure {
    /// It has said why already.
    Reported,
    Error(Box<Diagnostic>),
}

pub type CommandResult<T = ()> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Error(Box::new(error))
    }
}

/// A command goes on when it cannot print, so that its files are still written.
#[derive(Clone, Copy)]
pub struct Console {
    pub format: MessageFormat,
    /// A file goes to standard output, so results must keep out of it.
    has_lent_output: bool,
    /// Why a result first failed to be printed.
    loss: &'static OnceLock<io::Error>,
    /// Takes each line in place of the terminal, where an editor is to show it.
    relay: Option<fn(&str)>,
}

fn write_line(mut stream: impl Write, text: impl Display) -> io::Result<()> {
    stream.write_all(inert(&format!("{text}\n")).as_bytes())?;
    stream.flush()
}

impl Console {
    /// There is one for the life of the process.
    pub fn new(format: MessageFormat, has_lent_output: bool) -> Console {
        Console { format, has_lent_output, loss: Box::leak(Box::default()), relay: None }
    }

    pub fn relayed(self, relay: fn(&str)) -> Console {
        Console { format: MessageFormat::Short, has_lent_output: true, relay: Some(relay), ..self }
    }

    /// Prints a result, and flushes it.
    pub fn print(self, text: impl Display) {
        if self.has_lent_output {
            let _ = write_line(io::stderr(), text);
        } else {
            self.record(write_line(io::stdout().lock(), text));
        }
    }

    /// Prints part of a line of a result that is too large to put together first.
    pub fn print_part(self, text: &str) {
        self.record(io::stdout().lock().write_all(inert(text).as_bytes()));
    }

    /// A bar between a prefix and a message. Only a person at a terminal sees it, from when it is
    /// first set until it is dropped.
    pub fn progress_bar(self) -> ProgressBar {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {msg:10}");
        let bar = match self.format {
            MessageFormat::Human => ProgressBar::no_length(),
            MessageFormat::Short | MessageFormat::Json => ProgressBar::hidden(),
        };
        bar.with_style(style.expect("the template is sound")).with_finish(ProgressFinish::AndClear)
    }

    /// Prints a result as `json` or as `text`, whichever was asked for.
    pub fn result(self, text: impl Display, json: impl Serialize) {
        if self.format == MessageFormat::Json { self.print(json!(json)) } else { self.print(text) }
    }

    /// Progress, or a notice.
    pub fn note(self, text: impl Display) {
        if let Some(relay) = self.relay {
            return relay(&inert(&text.to_string()));
        }
        let _ = match self.format {
            MessageFormat::Json => {
                write_line(io::stderr(), json!({"severity": "note", "message": text.to_string()}))
            }
            _ => write_line(io::stderr(), text),
        };
    }

    pub fn diagnostics(self, diagnostics: &Diagnostics, sources: &Sources) {
        for diagnostic in diagnostics.iter() {
            self.diagnostic(diagnostic, sources);
        }
        if diagnostics.is_full() {
            self.note(format!("only the first {} errors are shown", Diagnostics::LIMIT));
        }
    }

    pub fn diagnostic(self, diagnostic: &Diagnostic, sources: &Sources) {
        if self.relay.is_some() {
            let hints = diagnostic.hints.iter().map(|hint| format!("\n  hint: {hint}"));
            return self
                .note(text::one_line(&diagnostic.short(sources)) + &hints.collect::<String>());
        }
        let _ = match self.format {
            MessageFormat::Json => {
                write_line(io::stderr(), json!(Message::of(diagnostic, sources)))
            }
            MessageFormat::Human => render::render(diagnostic, sources),
            MessageFormat::Short => {
                write_line(io::stderr(), text::one_line(&diagnostic.short(sources)))
            }
        };
    }

    /// Prints the help, the version or a mistake in the arguments, which it may quote.
    pub fn usage(self, usage: &clap::Error) {
        let is_active =
            |argument: std::ffi::OsString| argument.to_string_lossy().contains(text::is_active);
        if !usage.use_stderr() {
            self.record(usage.print().and_then(|()| io::stdout().flush()));
        } else if std::env::args_os().any(is_active) {
            self.note(usage.render().to_string().trim_end());
        } else {
            let _ = usage.print();
        }
    }

    fn record(self, printed: io::Result<()>) {
        if let Err(error) = printed {
            let _ = self.loss.set(error);
        }
    }

    /// Whether results no longer reach anyone.
    pub fn is_unread(self) -> bool {
        self.loss.get().is_some()
    }

    /// Fails if a result was lost, as to a full disk. A closed pipe is the reader's choice.
    pub fn finish(self) -> CommandResult {
        match self.loss.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => {
                Err(Diagnostic::error(format!("cannot write to standard output: {error}")).into())
            }
            None => Ok(()),
        }
    }
}
