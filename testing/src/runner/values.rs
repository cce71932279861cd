//! Working out expressions at the place that a test has reached, and setting variables.

use std::ops::RangeInclusive;

use tsdev_live::expression::{Assignment, Evaluated, Evaluator, Expression, Value};
use tsdev_model::{Diagnostic, Span};

use super::{Runner, StepResult};
use crate::probe::Event;

impl Runner<'_> {
    pub(super) fn evaluator(&mut self) -> Evaluator<'_> {
        let session = self.probe.session();
        Evaluator {
            session,
            map: &self.bench.build.map,
            cpu: self.called_cpu.as_ref().unwrap_or(&session.machine.cpu),
            lines: if self.event == Event::Statement { self.probe.lines_reached() } else { 0..0 },
            instruction: match self.event {
                Event::Instruction(address) => Some(address),
                _ => None,
            },
            t_states: self.t_states_taken,
            report: self.probe.ending.as_ref().and_then(|ending| ending.report()),
            values: &self.values,
            memo: &mut self.memo,
        }
    }

    /// The work counts towards the test's effort.
    pub(super) fn evaluate<T>(
        &mut self,
        work: impl FnOnce(&mut Evaluator) -> Evaluated<T>,
    ) -> StepResult<T> {
        let outcome = work(&mut self.evaluator());
        self.effort.add(std::mem::take(&mut self.memo.work));
        self.effort.check()?;
        Ok(outcome?)
    }

    pub(super) fn holds(&mut self, condition: &Expression) -> StepResult<bool> {
        self.evaluate(|it| it.holds(condition))
    }

    pub(super) fn holds_yet(&mut self, condition: &Expression) -> StepResult<bool> {
        self.evaluate(|it| it.holds_yet(condition))
    }

    pub(super) fn value(&mut self, expression: &Expression) -> StepResult<Value> {
        self.evaluate(|it| it.value(expression))
    }

    pub(super) fn word(&mut self, expression: &Expression) -> StepResult<u16> {
        self.evaluate(|it| it.word(expression))
    }

    pub(super) fn whole(
        &mut self,
        number: &Expression,
        range: RangeInclusive<i64>,
    ) -> StepResult<i64> {
        self.evaluate(|it| it.whole(number, range))
    }

    pub(super) fn set(
        &mut self,
        name: &str,
        subscripts: &[Expression],
        value: &Expression,
        span: Span,
    ) -> StepResult {
        if self.probe.session().is_compiled() {
            self.reach_boundary()?;
        }
        match self.evaluate(|it| it.assignment(name, subscripts, value, span))? {
            Assignment::Poke(address, bytes) => self.probe.poke(address.into(), &bytes),
            Assignment::Make(value) => {
                self.reach_boundary()?;
                let made = self.probe.now.session.set_written_variable(name, &value);
                made.map_err(|error| Diagnostic::error(error.to_string()))?;
            }
        }
        self.memo.forget();
        Ok(())
    }
}
