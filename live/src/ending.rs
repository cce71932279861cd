//! Reports, and the faults at which the built-in firmware gives up.

use tsdev_firmware::Fault;
use tsdev_model::Report;

use crate::Session;

/// How and where a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub cause: Cause,
    /// 0 for a typed command.
    pub line: u16,
    pub statement: u8,
    /// Since the start. For a report, up to the moment the program stopped.
    pub t_states: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The report is on the screen, and the machine is at its prompt.
    Report { report: Report, text: String },
    /// The machine is stuck. `stack` is the top of its stack, where a caller's address may be.
    Fault { fault: Fault, stack: u16 },
}

impl Ending {
    /// The report as the machine prints it.
    pub fn report(&self) -> Option<&str> {
        match &self.cause {
            Cause::Report { text, .. } => Some(text),
            Cause::Fault { .. } => None,
        }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self.cause, Cause::Report { report, .. } if !report.is_error())
    }
}

impl Session {
    fn ending(&self, cause: impl FnOnce(u16, u8) -> Cause) -> Ending {
        let line = self.position().map_or(0, |at| at.line);
        let statement = self.statement_in(line);
        Ending { cause: cause(line, statement), line, statement, t_states: self.t_states() }
    }

    /// How the run has ended, once the CPU is at [`Landmark::Stopped`](crate::Landmark::Stopped).
    pub fn ending_by_report(&self) -> Ending {
        let model = self.machine.model();
        let report = Report::from_err_nr(self.machine.peek(model.shared.err_nr));
        let (code, message) = (char::from(report.code()), report.message(model.dialect));
        self.ending(|line, statement| Cause::Report {
            report,
            text: match self.is_zx81() {
                true => format!("{code}/{line}"),
                false => format!("{code} {message}, {line}:{statement}"),
            },
        })
    }

    pub(crate) fn ending_by_fault(&self, fault: Fault) -> Ending {
        let stack = self.machine.peek_word(self.machine.cpu.sp);
        self.ending(|_, _| Cause::Fault { fault, stack })
    }
}
