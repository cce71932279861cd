//! How a run ended, at its source.

use tsdev_firmware::Fault;
use tsdev_live::{Cause, Session};
use tsdev_model::{Diagnostic, Span};
use tsdev_project::Build;

#[derive(Clone, Debug)]
pub struct Ending {
    /// As the machine prints it; none if the built-in firmware could not go on.
    pub report: Option<String>,
    pub is_error: bool,
    /// What happened and where, whether or not it is an error.
    pub explanation: Diagnostic,
}

fn place(session: &Session, build: &Build) -> Option<Span> {
    let at = session.position()?;
    build.locate(&session.line_bytes(at.line), at.line, at.statement)
}

impl Ending {
    /// The CPU is where the ROM goes when a program stops.
    pub(super) fn stopped(session: &Session, build: &Build) -> Ending {
        let (ending, dialect) = (session.ending_by_report(), build.model.dialect);
        let mut message = format!("the program stopped: {}", ending.report().unwrap_or_default());
        if let (Cause::Report { report, .. }, true) = (&ending.cause, dialect.is_zx81()) {
            message = format!("{message} {}", report.message(dialect));
        }
        Ending {
            report: ending.report().map(str::to_owned),
            is_error: ending.is_error(),
            explanation: Diagnostic::error(message.trim_end()).at(place(session, build)),
        }
    }

    pub(super) fn stuck(fault: Fault, session: &Session, build: &Build) -> Ending {
        let caller = session.machine.peek_word(session.machine.cpu.sp).wrapping_sub(1);
        let span = build.locate_code(caller).or(place(session, build));
        let explanation =
            Diagnostic::error(fault.to_string()).at(span).hint(fault.advice(build.model));
        Ending { report: None, is_error: true, explanation }
    }
}
