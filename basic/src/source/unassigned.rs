//! Finding variables that are read and never given a value.

use rustc_hash::{FxHashMap, FxHashSet};
use tsdev_model::{Diagnostic, Diagnostics, Span, Warning};

use super::analysed::Analysed;
use super::explain::{foreign_keyword, replacement};
use super::lint::Lints;
use crate::Notation;
use crate::grammar::{Action, Kind, Payload, Step};

/// Variables, with a bit for each [`Kind`] that has the name.
#[derive(Clone, Default)]
struct Variables {
    kinds: FxHashMap<String, u8>,
    /// Kept so that a name which is there already needs no new string.
    spelling: String,
}

impl Variables {
    /// Adds the variable that `step` names, and says if it is new.
    fn add(&mut self, line: &Analysed, step: &Step, kind: Kind) -> bool {
        self.spelling.clear();
        self.spelling.extend(line.letters(step));
        let kinds = match self.kinds.get_mut(&self.spelling) {
            Some(kinds) => kinds,
            None => self.kinds.entry(self.spelling.clone()).or_default(),
        };
        std::mem::replace(kinds, *kinds | 1 << kind as u8) != *kinds
    }

    fn of(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let names = self.kinds.iter().filter(move |(_, kinds)| **kinds & 1 << kind as u8 != 0);
        names.map(|(name, _)| name.as_str())
    }
}

/// Each name before a `=` in the unread part of a line with an error, which may assign it.
fn perhaps_assigned(lines: &[Analysed]) -> FxHashSet<String> {
    let unread = lines.iter().filter_map(|line| line.codes.get(line.checked.error?.at..));
    let pieces = unread.flat_map(|rest| rest.split_inclusive(|byte| *byte == b'='));
    let is_break = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'$';
    let names = pieces.filter_map(|piece| piece.strip_suffix(b"=")?.rsplit(is_break).next());
    names.map(|name| String::from_utf8_lossy(name).to_lowercase()).collect()
}

impl Lints<'_> {
    pub(super) fn unassigned_variables(&mut self) {
        let mut assigned = Variables::default();
        for line in self.lines {
            for step in &line.checked.steps {
                if let Action::FindTarget(name)
                | Action::BeginDim(name)
                | Action::Tape(_, Payload::Array(name)) = step.action
                {
                    assigned.add(line, step, name.kind);
                }
            }
        }
        let (mut met, doubtful, mut warnings) = (assigned.clone(), perhaps_assigned(self.lines), 0);
        for line in self.lines {
            for statement in &line.checked.statements {
                let mut parameters = FxHashSet::default();
                for step in &line.checked.steps[statement.steps.clone()] {
                    if let Action::Parameter(name) = step.action {
                        parameters.insert((name.letter, name.kind));
                    }
                    let Action::Find(name) = step.action else { continue };
                    let is_parameter =
                        !name.is_long && parameters.contains(&(name.letter, name.kind));
                    let is_cut_short =
                        line.checked.error.is_some_and(|error| error.at <= step.text.end);
                    if is_parameter
                        || is_cut_short
                        || !met.add(line, step, name.kind)
                        || doubtful.contains(&met.spelling)
                    {
                        continue;
                    }
                    let finding = self.inverse_letters(line, step).or_else(|| {
                        warnings += 1;
                        (warnings <= Diagnostics::LIMIT)
                            .then(|| self.never_assigned(&met.spelling, name.kind, &assigned))
                    });
                    self.diagnostics.extend(finding.map(|it| it.at(line.span(&step.text))));
                }
            }
        }
    }

    /// zmakebas writes the ZX81's inverse letters in lower case. Among keywords in capitals, those
    /// that name no variable must be such letters, which the editor refuses.
    fn inverse_letters(&self, line: &Analysed, step: &Step) -> Option<Diagnostic> {
        let source = &self.sources.file(line.body.file).text;
        let is_lower = |span: Span| source[span.range()].starts_with(char::is_lowercase);
        let has_inverses = self.model.dialect.is_zx81() && self.notation == Notation::Zmakebas;
        (has_inverses && is_lower(line.span(&step.text)) && !is_lower(line.body)).then(|| {
            Diagnostic::error(format!("there is no variable `{}`", line.name(step)))
                .hint("assign it with LET, or put it in quotes if inverse letters are meant")
        })
    }

    fn never_assigned(&self, name: &str, kind: Kind, assigned: &Variables) -> Diagnostic {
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
        let similar = assigned.of(kind).take_while(|_| name.len() > 3);
        Diagnostic::warning(Warning::UnassignedVariable, message)
            .suggest(name, similar)
            .or_hint(hint)
    }
}
