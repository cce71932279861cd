//! Warnings that only long names make needful.

use std::collections::BTreeMap;

use tsdev_model::{Diagnostic, Warning, token};

use crate::grammar::{Action, infix_priority};
use crate::source::lint::Lints;
use crate::structure::{Meaning, WrittenName};

impl Lints<'_> {
    /// A misspelt function gets a letter like any other.
    pub(in crate::source) fn undefined_functions(&mut self) {
        let names = self.analysis.structure.iter().flat_map(|structure| &structure.names);
        let functions = names.filter(|name| matches!(name.meaning, Meaning::Function { .. }));
        let (defined, missing): (Vec<&WrittenName>, Vec<_>) =
            functions.partition(|function| function.definition.is_some());
        for function in missing {
            let message = format!("the function `{}` is never defined", function.text);
            self.diagnostics.push(
                Diagnostic::warning(Warning::UndefinedFunction, message)
                    .at(function.mentions.first().copied())
                    .suggest(&function.text, defined.iter().map(|other| other.text.as_str()))
                    .or_hint("calling it stops the program with report P"),
            );
        }
    }

    /// Names are replaced in the string straight after VAL, but not in one that is kept for later.
    pub(in crate::source) fn names_in_strings(&mut self) {
        let analysis = self.analysis;
        let Some(structure) = &analysis.structure else { return };
        let is_val = |action| matches!(action, Action::Function(token::VAL | token::VAL_STRING));
        let mut pairs = analysis.lines.iter().flat_map(|line| line.steps.array_windows());
        if !pairs.any(|[operand, step]| is_val(step.action) && operand.action != Action::Text) {
            return;
        }
        let is_hidden = |name: &&WrittenName| {
            name.is_replaced() && !matches!(name.meaning, Meaning::Parameter { .. })
        };
        let replaced = structure.names.iter().filter(is_hidden);
        let replaced: BTreeMap<String, &WrittenName> =
            replaced.map(|name| (name.text.to_ascii_lowercase(), name)).collect();
        for line in &analysis.lines {
            for [string, next] in line.steps.array_windows() {
                let is_kept = matches!(next.action, Action::Assign(_) | Action::DataItem(_));
                let Some(codes) = line.string(string).filter(|_| is_kept) else { continue };
                let is_sum = !codes.contains(&b' ')
                    && codes.iter().any(|code| *code == b'(' || infix_priority(*code).is_some());
                let text = self.written(line, &string.text).to_ascii_lowercase();
                let mut words = text.split(|it: char| !it.is_alphanumeric() && !"_$".contains(it));
                if is_sum && let Some(name) = words.find_map(|word| replaced.get(word)) {
                    let message = format!("VAL would not find `{}` in this string", name.text);
                    let hint = "only a string straight after VAL has its names replaced; here use a name that the machine can hold";
                    let warning = Diagnostic::warning(Warning::NameInString, message);
                    self.diagnostics.push(warning.at(line.span(&string.text)).hint(hint));
                }
            }
        }
    }
}
