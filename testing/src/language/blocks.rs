//! A file's headings, and the steps that hold others.

use std::collections::BTreeMap;
use std::sync::Arc;

use tsdev_live::expression::{Parsed, Words};
use tsdev_model::{Diagnostic, Diagnostics, FileId, Span};

use super::steps::step;
use super::{Action, Step, Suite, Test};
use crate::limits;

/// Suggesting a name means comparing every name, so only this many mistakes get a suggestion.
const SUGGESTIONS: usize = 20;

/// The name after each `do`.
pub type Uses = Vec<(String, Span)>;

enum Heading {
    Setup,
    Test(String),
    Steps(String),
}

struct Section {
    heading: Heading,
    span: Span,
    steps: Vec<Step>,
}

#[derive(Default)]
struct Reader {
    sections: Vec<Section>,
    /// Steps that wait for their `end`, the innermost last.
    open: Vec<Step>,
}

impl Action {
    /// Where the lines under it go.
    fn body(&mut self) -> Option<&mut Vec<Step>> {
        match self {
            Action::Until(_, steps) | Action::Times(_, steps) | Action::For { steps, .. } => {
                Some(steps)
            }
            Action::If(branches) => branches.last_mut().map(|(_, steps)| steps),
            _ => None,
        }
    }
}

/// A name is free text, so it may have an odd quote in it.
fn name_after(keyword: &str, text: &str, span: Span) -> Parsed<String> {
    let words: Vec<&str> =
        text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let name = words.join(" ");
    let unquoted = name.strip_prefix(['"', '“']).and_then(|name| name.strip_suffix(['"', '”']));
    let name = unquoted.unwrap_or(&name).trim();
    if name.is_empty() {
        return Err(Diagnostic::error(format!("`{keyword}` needs a name")).at(span).into());
    }
    Ok(name.to_owned())
}

impl Reader {
    fn add(&mut self, step: Step) -> Parsed<()> {
        let inner = self.open.last_mut().and_then(|outer| outer.action.body());
        let Some(steps) = inner.or(self.sections.last_mut().map(|section| &mut section.steps))
        else {
            let error = Diagnostic::error("this step is in no test").at(step.span);
            self.sections.push(Section { heading: Heading::Setup, span: step.span, steps: vec![] });
            return Err(error.hint("put `test NAME` or `setup` above it").into());
        };
        steps.push(step);
        Ok(())
    }

    fn close_all(&mut self, diagnostics: &mut Diagnostics) {
        let unclosed = |step: Step| Diagnostic::error("this has no `end`").at(step.span);
        diagnostics.extend(self.open.drain(..).map(unclosed));
    }

    fn otherwise(&mut self, words: &mut Words, span: Span) -> Parsed<()> {
        let condition = words.accept("if").then(|| words.expression()).transpose()?;
        match self.open.last_mut().map(|step| &mut step.action) {
            Some(Action::If(branches))
                if branches.last().is_none_or(|(last, _)| last.is_some()) =>
            {
                branches.push((condition, Vec::new()));
                words.finish()
            }
            _ => Err(Diagnostic::error("this `else` has no `if`").at(span).into()),
        }
    }

    fn step(&mut self, words: &mut Words) -> Parsed<()> {
        let first = words.all[0];
        let span = first.span.to(words.all[words.all.len() - 1].span);
        if words.accept("else") {
            return self.otherwise(words, span);
        } else if words.accept("end") {
            let error = || first.error("this `end` has no `repeat`, `for` or `if`");
            let step = self.open.pop().ok_or_else(|| error().hint("a test needs no `end`"))?;
            return self.add(step).and(words.finish());
        } else if !["repeat", "for", "if"].iter().any(|opener| first.is(opener)) {
            return self.add(Step { span, action: step(words)? });
        } else if self.open.len() == limits::NESTING {
            return Err(first.error(format!("steps may be {} deep", limits::NESTING)).into());
        }
        // A faulty block is opened too, so that its `end` does not give a second error.
        let (action, outcome) = match step(words) {
            Ok(action) => (action, Ok(())),
            Err(error) => (Action::If(Vec::new()), Err(error)),
        };
        self.open.push(Step { span, action });
        outcome
    }
}

pub fn read(
    file: FileId,
    text: &str,
    suite: &mut Suite,
    uses: &mut Uses,
    diagnostics: &mut Diagnostics,
) {
    let mut reader = Reader::default();
    let mut next = 0;
    for whole in text.split('\n') {
        let start = next + whole.len() - whole.trim_start().len();
        let line = whole.trim();
        let span = Span::new(file, start..start + line.len());
        next += whole.len() + 1;
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let keyword = keyword.to_lowercase();
        let outcome = match keyword.as_str() {
            _ if diagnostics.is_full() => break,
            _ if line.is_empty() || line.starts_with('#') => Ok(()),
            _ if line.len() > limits::LINE_LENGTH => {
                let error =
                    Diagnostic::error(format!("a line may have {} bytes", limits::LINE_LENGTH));
                Err(error.at(Span { end: start, ..span }).into())
            }
            "test" | "steps" | "setup" => {
                reader.close_all(diagnostics);
                let name = name_after(&keyword, rest, span);
                let (heading, outcome) = match (keyword.as_str(), name) {
                    ("setup", Err(_)) => (Heading::Setup, Ok(())),
                    ("setup", Ok(_)) => (
                        Heading::Setup,
                        Err(Diagnostic::error("`setup` takes no name").at(span).into()),
                    ),
                    (_, Err(error)) => (Heading::Setup, Err(error)),
                    ("test", Ok(name)) => (Heading::Test(name), Ok(())),
                    (_, Ok(name)) => (Heading::Steps(name.to_lowercase()), Ok(())),
                };
                reader.sections.push(Section { heading, span, steps: Vec::new() });
                outcome
            }
            "do" => name_after("do", rest, span).and_then(|name| {
                uses.push((name.to_lowercase(), span));
                reader.add(Step { span, action: Action::Do(name.to_lowercase()) })
            }),
            _ => Words::of(line, span).and_then(|mut words| {
                let symbols = words.all.iter().filter_map(|word| word.text.strip_prefix('@'));
                suite.symbols.extend(symbols.map(str::to_owned));
                reader.step(&mut words)
            }),
        };
        if let Err(error) = outcome {
            diagnostics.push(*error);
        }
    }
    reader.close_all(diagnostics);
    gather(reader.sections, suite, diagnostics);
}

fn gather(mut sections: Vec<Section>, suite: &mut Suite, diagnostics: &mut Diagnostics) {
    let setups = sections.extract_if(.., |section| matches!(section.heading, Heading::Setup));
    let setup: Arc<[Step]> = setups.flat_map(|section| section.steps).collect();
    let mut tests = BTreeMap::new();
    for Section { heading, span, steps } in sections {
        let earlier = match heading {
            Heading::Test(name) => {
                suite.tests.push(Test { name: name.clone(), span, setup: setup.clone(), steps });
                tests.insert(name, span)
            }
            Heading::Steps(name) => suite.shared.insert(name, (span, steps)).map(|(span, _)| span),
            Heading::Setup => None,
        };
        if suite.tests.len().max(suite.shared.len()) > limits::SECTIONS {
            let message =
                format!("a project may have {} tests, and as many `steps`", limits::SECTIONS);
            return diagnostics.push(Diagnostic::error(message).at(span));
        }
        let twice = || Diagnostic::error("this name is used twice").at(span);
        if let Some(earlier) = earlier {
            diagnostics.push(twice().related(earlier, "first used here"));
        }
    }
}

pub fn check_uses(suite: &Suite, uses: Uses, diagnostics: &mut Diagnostics) {
    let unknown = uses.into_iter().filter(|(name, _)| !suite.shared.contains_key(name));
    diagnostics.extend(unknown.take(Diagnostics::LIMIT).enumerate().map(
        |(index, (name, span))| {
            let error = Diagnostic::error(format!("there are no steps called `{name}`")).at(span);
            let known = suite.shared.keys().map(String::as_str).take_while(|_| index < SUGGESTIONS);
            error
                .suggest(&name, known)
                .or_hint(format!("write them under the heading `steps {name}`"))
        },
    ));
}
