//! How a run ended, at its source.

use tsdev_firmware::Fault;
use tsdev_live::{Position, Session};
use tsdev_model::{Diagnostic, Report, Span};
use tsdev_project::Build;

#[derive(Clone, Debug)]
pub struct Ending {
    /// As the machine prints it; none if the built-in firmware could not go on.
    pub report: Option<String>,
    pub is_error: bool,
    /// What happened and where, whether or not it is an error.
    pub explanation: Diagnostic,
}

fn place(session: &Session, build: &Build) -> (Position, Option<Span>) {
    let at = session.position().unwrap_or(Position { line: 0, statement: 1 });
    (at, build.locate(&session.line_bytes(at.line), at.line, at.statement))
}

impl Ending {
    /// The CPU is where the ROM goes when a program stops.
    pub(super) fn stopped(session: &Session, build: &Build) -> Ending {
        let (Position { line, statement }, span) = place(session, build);
        let report = Report::from_err_nr(session.machine.peek(build.model.shared.err_nr));
        let (code, meaning) = (char::from(report.code()), report.message(build.model.dialect));
        let (text, gloss) = match build.model.dialect.is_zx81() {
            true => (format!("{code}/{line}"), meaning),
            false => (format!("{code} {meaning}, {line}:{statement}"), ""),
        };
        let message = format!("the program stopped: {text} {gloss}");
        let explanation = Diagnostic::error(message.trim_end()).at(span);
        Ending { report: Some(text), is_error: report.is_error(), explanation }
    }

    pub(super) fn stuck(fault: Fault, session: &Session, build: &Build) -> Ending {
        let caller = session.machine.peek_word(session.machine.cpu.sp).wrapping_sub(1);
        let span = build.locate_code(caller).or(place(session, build).1);
        let mut explanation = Diagnostic::error(fault.to_string()).at(span);
        if fault.needs_original() {
            explanation = explanation.hint("this needs the original ROM: see `tsdev rom add`");
        }
        Ending { report: None, is_error: true, explanation }
    }
}
