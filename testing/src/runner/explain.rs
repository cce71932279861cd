//! Saying why a condition did not hold.

use tsdev_live::Ending;
use tsdev_live::expression::{Expression, Function, Term, Value};
use tsdev_model::Diagnostic;

use super::{Runner, StepError};

impl Runner<'_> {
    /// Adds to `error` what each part of a condition came to.
    pub(super) fn explain(&mut self, mut error: Diagnostic, condition: &Expression) -> Diagnostic {
        let mut notes = Vec::new();
        let mut parts = vec![condition];
        while let Some(part) = parts.pop() {
            let note = match &part.term {
                Term::Number(_)
                | Term::Text(_)
                | Term::Symbol(_)
                | Term::Function(Function::Line, _) => None,
                Term::Binary(_, sides) => {
                    parts.extend(sides.iter().rev());
                    None
                }
                Term::Function(Function::Not | Function::Negate, operands) => {
                    parts.extend(operands);
                    None
                }
                Term::Function(Function::At, operands) => {
                    let found = self.evaluator().text_from(&operands[1..]).ok();
                    found.map(|text| {
                        format!("the screen there has {}", Value::Text(text.trim_end().into()))
                    })
                }
                Term::Report(_) => {
                    Some(match self.probe.ending.as_ref().and_then(Ending::report) {
                        Some(report) => format!("the report is \"{report}\""),
                        None => "there has been no report".to_owned(),
                    })
                }
                _ => match self.value(part) {
                    Ok(value) => Some(format!("`{}` is {value}", self.text(part.span))),
                    Err(StepError::Missing(name, _)) => {
                        let missing = self.evaluator().no_variable(&name);
                        Some([vec![missing.message], missing.hints].concat().join("; "))
                    }
                    Err(_) => None,
                },
            };
            if let Some(note) = note
                && !notes.contains(&note)
            {
                notes.push(note);
            }
        }
        error.hints.splice(..0, notes);
        error
    }
}
