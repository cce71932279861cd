//! Finding variables that are read and never given a value.

use rustc_hash::FxHashSet;
use tsdev_model::{Diagnostic, Diagnostics, Warning};

use super::explain::{foreign_keyword, replacement};
use super::lint::Lints;
use crate::Notation;
use crate::analysis::{Access, AnalysedLine};
use crate::grammar::{Action, Kind, Step};

/// Each name before a `=` in the unread part of a line with an error, which may assign it.
fn perhaps_assigned(lines: &[AnalysedLine]) -> FxHashSet<String> {
    let unread = lines.iter().filter_map(|line| line.codes.get(line.error?.at..));
    let pieces = unread.flat_map(|rest| rest.split_inclusive(|byte| *byte == b'='));
    let is_break = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'$';
    let names = pieces.filter_map(|piece| piece.strip_suffix(b"=")?.rsplit(is_break).next());
    names.map(|name| String::from_utf8_lossy(name).to_lowercase()).collect()
}

impl<'a> Lints<'a> {
    pub(super) fn unassigned_variables(&mut self) {
        let analysis = self.analysis;
        let mut is_assigned = vec![false; analysis.variables.len()];
        for statement in &analysis.statements {
            for used in analysis.uses(statement) {
                // An array that is only saved has come from somewhere.
                let is_on_tape = || {
                    matches!(analysis.steps(statement)[used.step as usize].action, Action::Tape(..))
                };
                is_assigned[used.variable.0 as usize] |=
                    matches!(used.access, Access::Make | Access::Fill) || is_on_tape();
            }
        }
        if !is_assigned.contains(&false) {
            return;
        }
        let assigned = self.names_with_values(&is_assigned);
        let doubtful = perhaps_assigned(&analysis.lines);
        let mut is_settled = is_assigned;
        let mut warnings = 0;
        for statement in &analysis.statements {
            let line = analysis.line_of(statement);
            for used in analysis.uses(statement).iter().filter(|used| used.access == Access::Read) {
                let step = &analysis.steps(statement)[used.step as usize];
                let name = analysis.variable(used.variable);
                let is_cut_short = line.error.is_some_and(|error| error.at <= step.text.end);
                if is_cut_short
                    || std::mem::replace(&mut is_settled[used.variable.0 as usize], true)
                    || doubtful.contains(&name.text)
                {
                    continue;
                }
                let finding = self.inverse_letters(line, step).or_else(|| {
                    warnings += 1;
                    (warnings <= Diagnostics::LIMIT).then(|| {
                        self.never_assigned(analysis.written_name(name), name.kind, &assigned)
                    })
                });
                if let Some(finding) = finding {
                    self.diagnostics.push(finding.at(line.span(&step.text)));
                }
            }
        }
    }

    /// As they are written: the variables that are assigned, and the CONSTs.
    fn names_with_values(&self, is_assigned: &[bool]) -> Vec<(&'a str, Kind)> {
        let Some(structure) = &self.analysis.structure else {
            let assigned = self.analysis.variables.iter().zip(is_assigned).filter(|(_, is)| **is);
            return assigned.map(|(name, _)| (name.text.as_str(), name.kind)).collect();
        };
        let values = structure.names.iter().filter(|name| {
            name.definition.is_some() && (name.variable().is_some() || name.stored().is_none())
        });
        values.map(|name| (name.text.as_str(), name.kind)).collect()
    }

    /// zmakebas writes the ZX81's inverse letters in lower case. Among keywords in capitals, those
    /// that name no variable must be such letters, which the editor refuses.
    fn inverse_letters(&self, line: &AnalysedLine, step: &Step) -> Option<Diagnostic> {
        let is_lower = |text| self.written(line, text).starts_with(char::is_lowercase);
        let has_inverses =
            !self.model.dialect.has_lower_case && self.notation == Notation::Zmakebas;
        (has_inverses && is_lower(&step.text) && !is_lower(&(0..1))).then(|| {
            Diagnostic::error(format!("there is no variable `{}`", line.name(step)))
                .hint("assign it with LET, or put it in quotes if inverse letters are meant")
        })
    }

    fn never_assigned(&self, name: &str, kind: Kind, assigned: &[(&str, Kind)]) -> Diagnostic {
        let keyword = foreign_keyword(name.as_bytes(), self.model)
            .filter(|found| found.0.len() == name.trim_end_matches(char::is_numeric).len());
        if let Some((spelling, other)) = keyword {
            let message = format!(
                "{spelling} is a keyword of the {}, not of the {}",
                other.title, self.model.title
            );
            let warning = Diagnostic::warning(Warning::OtherModelKeyword, message)
                .hint("here it is a variable that is never assigned");
            return replacement(spelling, self.model).into_iter().fold(warning, Diagnostic::hint);
        }
        let (message, hint) = match kind {
            Kind::NumberArray => (format!("the array `{name}` is never made"), "make it with DIM"),
            _ => (
                format!("`{name}` is never assigned"),
                "reading it stops the program with report 2",
            ),
        };
        let similar = assigned
            .iter()
            .filter(|(_, other)| *other == kind)
            .map(|(text, _)| *text)
            .take_while(|_| name.len() > 3);
        Diagnostic::warning(Warning::UnassignedVariable, message)
            .suggest(name, similar)
            .or_hint(hint)
    }
}
