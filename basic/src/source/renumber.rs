//! After renumbering, pointing each jump at the line that it used to reach.

use tsdev_model::{Diagnostic, Diagnostics, Warning};

use super::Outline;
use super::analysed::{Analysed, LineReference};

impl Outline {
    pub(super) fn retarget(&self, lines: &mut [Analysed], diagnostics: &mut Diagnostics) {
        let given = self.lines.iter().filter_map(|line| Some((line.given?.0, line.number)));
        let moves: Vec<(u16, u16)> = given.collect();
        let end = self.lines.last().map_or(0, |last| last.number + 1);
        let landing = |old: u16| {
            moves.get(moves.partition_point(|(given, _)| *given < old)).map_or(end, |(_, new)| *new)
        };
        lines.iter_mut().for_each(|line| self.retarget_line(line, landing, diagnostics));
    }

    fn retarget_line(
        &self,
        line: &mut Analysed,
        landing: impl Fn(u16) -> u16,
        diagnostics: &mut Diagnostics,
    ) {
        let dialect = self.options.model.dialect;
        let references: Vec<LineReference> = line.line_references().collect();
        for reference in references.iter().filter(|reference| reference.is_computed) {
            let warning = Diagnostic::warning(
                Warning::ComputedJump,
                "renumbering cannot follow a computed line number",
            );
            diagnostics.push(
                warning.at(line.span(&reference.statement)).hint("compute it from `@labels`"),
            );
        }
        for (old, digits) in references.into_iter().rev().filter_map(|reference| reference.literal)
        {
            let origin = line.typed.origins[digits.start].clone();
            // A label has its new number already. Its digits all come from one piece of text.
            if origin.len() > 1 || old == 0 {
                continue;
            }
            let new = dialect.own_codes(landing(old).to_string().as_bytes());
            for (at, _) in line.typed.overrides.iter_mut().filter(|(at, _)| *at >= digits.end) {
                *at = *at + new.len() - digits.len();
            }
            line.typed.origins.splice(digits.clone(), vec![origin; new.len()]);
            line.typed.bytes.splice(digits, new);
        }
        *line = Analysed::new(line.number, line.body, std::mem::take(&mut line.typed), dialect);
    }
}
