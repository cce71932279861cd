//! The tests' results as JUnit XML, which most CI services show.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use tsdev_model::{Diagnostic, Sources};
use tsdev_testing::{Test, TestRun, Verdict};

use crate::commands::started::framed;

/// One suite for each file of tests.
#[derive(Default)]
pub struct Junit {
    suites: Vec<TestSuite>,
}

impl Junit {
    pub fn add(&mut self, test: &Test, run: &TestRun, time: Duration, sources: &Sources) {
        let status = match &run.verdict {
            Verdict::Passed => TestCaseStatus::success(),
            Verdict::Skipped => {
                let mut status = TestCaseStatus::skipped();
                status.set_message("it is only for other models");
                status
            }
            Verdict::Failed(failure) => {
                let error = &failure.error;
                let mut lines = vec![error.short(sources)];
                let related = error.related.iter();
                lines.extend(
                    related.map(|(span, text)| format!("{}: {text}", sources.place(*span))),
                );
                lines.extend(error.hints.iter().map(|hint| format!("hint: {hint}")));
                lines.push(framed(&failure.screen));
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message(&*error.message).set_description(lines.join("\n"));
                status
            }
        };
        let file = sources.file(test.span.file);
        let path = file.path.to_string_lossy().replace('\\', "/");
        let mut case = TestCase::new(&*test.name, status);
        case.set_classname(&*path).set_time(time);
        case.extra.insert("file".into(), path.as_str().into());
        case.extra.insert("line".into(), file.position(test.span.start).0.to_string().into());
        if !run.shown.is_empty() {
            case.set_system_out(run.shown.join("\n"));
        }
        self.add_case(&path, case, time);
    }

    /// Notes that the tests did not all run, and why, unless that has only been printed.
    pub fn add_stoppage(&mut self, cause: Option<&Diagnostic>) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        let printed = "the project or its tests have errors, which are in the log";
        status.set_message(cause.map_or(printed, |error| &error.message));
        let mut case = TestCase::new("the tests can be run", status);
        case.set_classname("tsdev");
        self.add_case("tsdev", case, Duration::ZERO);
    }

    fn add_case(&mut self, name: &str, case: TestCase, time: Duration) {
        if self.suites.last().is_none_or(|suite| suite.name.as_str() != name) {
            self.suites.push(TestSuite::new(name));
        }
        if let Some(suite) = self.suites.last_mut() {
            suite.set_time(suite.time.unwrap_or_default() + time).add_test_case(case);
        }
    }

    pub fn into_xml(self) -> Result<String, Diagnostic> {
        let mut report = Report::new("tsdev test");
        report.set_time(self.suites.iter().filter_map(|suite| suite.time).sum());
        report.add_test_suites(self.suites);
        report.to_string().map_err(|error| Diagnostic::error(error.to_string()))
    }
}
