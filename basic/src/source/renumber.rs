//! After renumbering, pointing each jump at the line that it used to reach.

use tsdev_model::{Diagnostic, Diagnostics, Warning};

use super::Outline;
use super::typed_line::TypedLine;
use crate::analysis::line_reference;

impl Outline {
    pub(super) fn retarget(&self, lines: &mut [TypedLine], diagnostics: &mut Diagnostics) {
        let given = self.lines.iter().filter_map(|line| Some((line.given?.0, line.number)));
        let moves: Vec<(u16, u16)> = given.collect();
        let end = self.lines.last().map_or(0, |last| last.number + 1);
        let landing = |old: u16| {
            moves.get(moves.partition_point(|(given, _)| *given < old)).map_or(end, |(_, new)| *new)
        };
        for line in lines.iter_mut() {
            self.retarget_line(line, landing, diagnostics);
        }
    }

    fn retarget_line(
        &self,
        line: &mut TypedLine,
        landing: impl Fn(u16) -> u16,
        diagnostics: &mut Diagnostics,
    ) {
        let dialect = self.options.model.dialect;
        let mut literals = Vec::new();
        for (index, statement) in line.checked.statements.iter().enumerate() {
            if line.typed.provenance.get(index).is_some_and(|it| it.has_chosen_target()) {
                continue;
            }
            let steps = &line.checked.steps[statement.steps.clone()];
            let Some(reference) = line_reference(&line.codes, steps) else { continue };
            if let Some(literal) = reference.literal {
                literals.push(literal);
            }
            if reference.is_computed {
                let message = "renumbering cannot follow a computed line number";
                let warning = Diagnostic::warning(Warning::ComputedJump, message);
                diagnostics
                    .push(warning.at(line.span(&statement.text)).hint("compute it from `@labels`"));
            }
        }
        for (old, digits) in literals.into_iter().rev() {
            let origin = line.typed.origins[digits.start].clone();
            // A label has its new number already.
            if !line.typed.names_within(digits.clone()).is_empty() || old == 0 {
                continue;
            }
            let new = dialect.own_codes(landing(old).to_string().as_bytes());
            for (at, _) in line.typed.overrides.iter_mut().filter(|(at, _)| *at >= digits.end) {
                *at = *at + new.len() - digits.len();
            }
            for name in line.typed.names.iter_mut().filter(|name| name.text.start >= digits.end) {
                let start = name.text.start + new.len() - digits.len();
                name.text = start..start + name.text.len();
            }
            line.typed.origins.splice(digits.clone(), vec![origin; new.len()]);
            line.typed.bytes.splice(digits, new);
        }
        *line = TypedLine::new(line.number, line.body, std::mem::take(&mut line.typed), dialect);
    }
}
