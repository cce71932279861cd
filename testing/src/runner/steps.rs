//! What each step does.

use tsdev_emulator::Input;
use tsdev_live::expression::{Expression, Value};
use tsdev_model::Diagnostic;

use super::effort::{Effort, STANDING_STILL};
use super::{Runner, StepError, StepResult};
use crate::language::{Action, Keys, Step, Unit};
use crate::limits;

impl<'a> Runner<'a> {
    pub(super) fn steps(&mut self, steps: &'a [Step]) -> StepResult {
        self.steps_taken += 1 + steps.len() as u64;
        if self.trail.len() > limits::DEPTH {
            let error = Diagnostic::error(format!("steps are more than {} deep", limits::DEPTH));
            return Err(error.hint("do these steps `do` themselves?").into());
        } else if self.steps_taken > limits::STEPS {
            let error = Diagnostic::error(format!("the test has taken {} steps", limits::STEPS));
            return Err(error.hint(STANDING_STILL).into());
        }
        for step in steps {
            match step.action {
                Action::WaitFor(_) | Action::Wait(..) | Action::Press(_) | Action::Type(_) => {
                    self.keyboard.is_unanswered = false;
                }
                Action::Do(_) | Action::Until(..) | Action::Times(..) | Action::Limit(..) => {}
                _ => self.finish_press()?,
            }
            self.trail.push(step.span);
            self.effort.add_bytes(step.span.range().len());
            self.effort.check()?;
            self.step(step)?;
            self.trail.pop();
        }
        Ok(())
    }

    fn step(&mut self, step: &'a Step) -> StepResult {
        let model = self.bench.build.model;
        match &step.action {
            Action::WaitFor(condition) => self.wait_for(condition)?,
            Action::Wait(length, unit) => {
                self.frames(length, *unit).and_then(|frames| self.wait(frames))?
            }
            Action::Limit(length, unit) => self.set_limit(length, *unit)?,
            Action::Expect(condition) if self.holds(condition)? => {}
            Action::Expect(condition) => {
                let error = Diagnostic::error(format!("expected `{}`", self.text(condition.span)));
                return Err(self.explain(error, condition).into());
            }
            Action::ExpectPicture { name, rows } => {
                self.expect_picture(name, rows.clone(), step.span)?
            }
            Action::Press(keys) => {
                for keys in keys {
                    self.press_together(keys)?;
                }
            }
            Action::Type(text) => {
                for character in self.evaluate(|it| it.string(text))?.chars() {
                    self.press_together(&Keys::typing(character, text.span))?;
                }
            }
            Action::Hold(keys) | Action::Release(keys) => {
                let mut named = Vec::new();
                for keys in keys {
                    named.extend(keys.inputs(model)?);
                }
                self.effort.add(named.len() * Effort::KEY);
                self.held.retain(|held| !named.is_empty() && !named.contains(held));
                if matches!(step.action, Action::Hold(_)) {
                    self.held.extend(named);
                }
                self.update_input();
            }
            Action::Set { name, subscripts, value } => {
                self.set(name, subscripts, value, step.span)?
            }
            Action::Poke(address, values) => self.poke(address, values)?,
            Action::Seed(seed) => self.word(seed).map(|seed| self.seed(seed))?,
            Action::GoTo(target) => self.go_to(target)?,
            Action::Call(target, registers) => self.call(target, registers)?,
            Action::Let(name, value) => {
                self.value(value).and_then(|value| self.keep(name, value))?
            }
            Action::Only(models) if models.contains(&model) => {}
            Action::Only(_) => return Err(StepError::Skipped),
            Action::Do(name) => self.steps(&self.bench.suite.shared[name].1)?,
            Action::Show(what) => self.show(what.as_ref())?,
            Action::Until(condition, steps) => self.repeat_until(condition, steps)?,
            Action::Times(count, steps) => {
                for _ in 0..self.whole(count, 0..=u32::MAX.into())? {
                    self.steps(steps)?;
                }
            }
            Action::For { name, first, last, steps } => {
                let range = i32::MIN.into()..=i32::MAX.into();
                for count in self.whole(first, range.clone())?..=self.whole(last, range)? {
                    self.keep(name, Value::Number(count as f64))?;
                    self.steps(steps)?;
                }
            }
            Action::If(branches) => {
                for (condition, steps) in branches {
                    if condition.as_ref().map_or(Ok(true), |condition| self.holds(condition))? {
                        return self.steps(steps);
                    }
                }
            }
        }
        Ok(())
    }

    fn frames(&mut self, length: &Expression, unit: Unit) -> StepResult<u64> {
        match self.evaluate(|it| it.number(length))? {
            ..0.0 => Err(Diagnostic::error("a time cannot be negative").at(length.span).into()),
            length => Ok(self.clock.frames(length, unit)),
        }
    }

    fn set_limit(&mut self, length: &Expression, unit: Unit) -> StepResult {
        self.clock.limit = self.frames(length, unit)?;
        if self.clock.limit > self.clock.frames(limits::MINUTES, Unit::Minutes) {
            let error = Diagnostic::error(format!("a `limit` may be {} minutes", limits::MINUTES));
            return Err(error.at(length.span).into());
        }
        Ok(())
    }

    fn keep(&mut self, name: &str, value: Value) -> StepResult {
        self.values.insert(name.to_owned(), value);
        if self.values.len() > limits::NAMES {
            let message = format!("a test may keep {} values of its own", limits::NAMES);
            return Err(Diagnostic::error(message).into());
        }
        Ok(())
    }

    fn show(&mut self, what: Option<&Expression>) -> StepResult {
        let shown = match what {
            Some(value) => format!("`{}` is {}", self.text(value.span), self.value(value)?),
            None => self.screen_text().join("\n"),
        };
        self.shown_size += shown.len();
        if self.shown_size > limits::SHOWN {
            return Err(
                Diagnostic::error(format!("a test may `show` {} bytes", limits::SHOWN)).into()
            );
        }
        self.shown.push(shown);
        Ok(())
    }

    fn press_together(&mut self, keys: &Keys) -> StepResult {
        let inputs = keys.inputs(self.bench.build.model)?;
        self.press(inputs.into_iter().fold(Input::default(), Input::with))
    }

    fn poke(&mut self, address: &Expression, values: &[Expression]) -> StepResult {
        let start = self.evaluate(|it| it.location(address))?;
        let mut bytes = Vec::new();
        if self.probe.machine().chip_at(start) != tsdev_emulator::Chip::Ram {
            return Err(Diagnostic::error(format!("address {start} is in the ROM"))
                .at(address.span)
                .into());
        }
        for value in values {
            match self.value(value)? {
                Value::Text(text) => bytes.extend(self.evaluate(|it| it.codes(&text, value.span))?),
                Value::Number(_) => bytes.push(self.whole(value, -128..=255)? as u8),
            }
        }
        if usize::from(start.address) + bytes.len() > 0x10000 {
            let message = format!("{} bytes from {start} run past the end of memory", bytes.len());
            return Err(Diagnostic::error(message).into());
        }
        self.effort.add(bytes.len());
        self.probe.poke(start, &bytes);
        self.memo.forget();
        Ok(())
    }

    fn repeat_until(&mut self, condition: &'a Expression, steps: &'a [Step]) -> StepResult {
        let depth = self.untils.len();
        let trail = self.trail.len();
        let start = self.probe.frames;
        self.untils.push(condition);
        let halt = loop {
            if let Err(halt) = self.check_untils().and_then(|()| self.steps(steps)) {
                break halt;
            } else if self.probe.frames - start > self.clock.limit {
                let error = self.clock.out_of_time(&format!("`{}`", self.text(condition.span)));
                break self.explain(error, condition).into();
            }
        };
        self.untils.truncate(depth);
        match halt {
            StepError::Until(met) if met == depth => {
                self.trail.truncate(trail);
                self.keyboard.is_unanswered = false;
                Ok(())
            }
            halt => Err(halt),
        }
    }
}
