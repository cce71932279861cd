//! Showing what a structured program has been lowered to.

use std::collections::BTreeSet;

use tsdev_model::{Dialect, Sources};

use crate::grammar::Kind;
use crate::structure::{Meaning, Provenance, WrittenName};
use crate::{Program, list_line};

/// What a name is stored as, and the name as it is written.
fn equivalence(name: &WrittenName, dialect: Dialect) -> Option<String> {
    let (before, after) = match (&name.meaning, name.kind) {
        _ if !name.is_replaced() => return None,
        (Meaning::Parameter { .. }, _) => return None,
        (Meaning::Constant { value }, _) => {
            return Some(format!("{} is {}", name.text, list_line(value, dialect)));
        }
        (Meaning::Function { .. }, _) => ("FN ", "()"),
        (Meaning::Variable { .. }, Kind::NumberArray) => ("", "()"),
        (Meaning::Variable { .. }, _) => ("", ""),
    };
    let stored = name.stored()?;
    let stored = if dialect.has_lower_case { stored.to_owned() } else { stored.to_uppercase() };
    Some(format!("{before}{}{after} is {before}{stored}{after}", name.text))
}

impl Program {
    /// If its source is structured, its lines in zmakebas notation. Comments give what each name has
    /// become, and the source of each line.
    pub fn lowered_listing(&self, sources: &Sources, dialect: Dialect) -> Option<String> {
        let names = self.structure.as_ref()?.names.iter();
        let mut text = String::new();
        for equivalence in names.filter_map(|name| equivalence(name, dialect)) {
            text += &format!("## {equivalence}\n");
        }
        let mut last = None;
        for line in &self.lines {
            if line.statements.is_empty() {
                text += &format!("## Line {} is a REM of machine code.\n", line.number);
                continue;
            }
            let own = line.statements.iter().zip(&line.provenance);
            let own = own.filter(|(_, provenance)| **provenance != Provenance::Copied);
            let places: BTreeSet<_> = own
                .map(|(span, _)| (span.file, sources.file(span.file).line_index(span.start)))
                .collect();
            for place @ (id, index) in places {
                let file = sources.file(id);
                if last.is_none_or(|(last, _)| last != id) {
                    text += &format!("\n## {}\n", file.path.display());
                }
                if last.replace(place) != Some(place) {
                    text += &format!("#{:5}  {}\n", index + 1, file.line(index).trim_end());
                }
            }
            text += &Program::new(vec![line.clone()]).source(dialect);
        }
        Some(text)
    }
}
