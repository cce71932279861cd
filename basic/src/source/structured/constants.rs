//! Finding each CONST's value, in whatever order they are written.

use tsdev_model::{Diagnostic, token};

use super::expand::{Expander, Expansion};
use super::words::Definition;
use crate::Typed;
use crate::grammar::{Action, Kind, Step};
use crate::notation::Word;
use crate::structure::Meaning;

/// CONSTs that each need a later one.
const CHAIN_LIMIT: usize = 100;

pub(super) struct Constant<'a> {
    definition: Definition<'a>,
    /// Its index in the structure's names.
    pub name: usize,
    state: State,
}

enum State {
    Waiting,
    Started,
    Known(Box<Typed>),
    Faulty,
}

impl Constant<'_> {
    pub fn value(&self) -> Option<&Typed> {
        match &self.state {
            State::Known(value) => Some(value),
            State::Waiting | State::Started | State::Faulty => None,
        }
    }
}

/// Whether a step gives the same whenever it is run. VAL does if it is given a plain number.
fn is_constant(step: &Step, before: Option<&[u8]>) -> bool {
    use token::{ATTR, FREE, IN, INKEY, PEEK, POINT, RND, SCREEN, STICK, USR, VAL, VAL_STRING};
    match step.action {
        Action::Find(_) | Action::FindFunction(_) | Action::InkeyFromStream => false,
        Action::Function(VAL) => before.is_some_and(|text| {
            text.iter().all(|code| code.is_ascii_digit() || b"\".+-eE".contains(code))
                && !text.starts_with(b"\"e")
                && !text.starts_with(b"\"E")
        }),
        Action::Function(keyword) => !matches!(
            keyword,
            RND | INKEY | PEEK | IN | USR | ATTR | POINT | SCREEN | STICK | FREE | VAL_STRING
        ),
        _ => true,
    }
}

impl<'a> Expander<'a> {
    pub fn define_constants(&mut self) {
        let reading = self.reading;
        for clause in 0..reading.clauses.len() {
            for part in reading.definitions(clause) {
                match part {
                    Ok(definition) => self.declare(definition),
                    Err(bytes) => {
                        let own = (!bytes.is_empty()).then(|| reading.line_of(clause).span(bytes));
                        let error = Diagnostic::error("expected a name, `=` and a value");
                        let error = error.at(own.unwrap_or(reading.span(clause)));
                        self.report(
                            error.hint("the form is CONST name=value; no keyword is a name"),
                        );
                    }
                }
            }
        }
        for index in 0..self.constants.len() {
            self.settle(index, 0);
        }
    }

    /// Forgets every value, once they have made the program too big.
    pub fn give_up_constants(&mut self) {
        for constant in &mut self.constants {
            constant.state = State::Faulty;
        }
        self.growth = 0;
    }

    fn declare(&mut self, definition: Definition<'a>) {
        let line = self.reading.line_of(definition.clause);
        let (key, span) = (line.key(definition.name), line.span_of(definition.name));
        if let Some(first) = self.constant_indices.get(&key) {
            let first = self.structure.names[self.constants[*first].name].definition;
            let message = format!("the CONST `{}` is defined twice", definition.name.text);
            let error = Diagnostic::error(message).at(span);
            return self.report(error.related(first, "first defined here"));
        }
        let name =
            self.add_name(definition.name, key.kind, Meaning::Constant { value: Vec::new() });
        self.structure.names[name].definition = Some(span);
        self.structure.names[name].mentions.push(span);
        self.structure.symbols.extend_from_slice(line.typed.names_within(definition.value.clone()));
        self.constant_indices.insert(key, self.constants.len());
        self.constants.push(Constant { definition, name, state: State::Waiting });
    }

    fn settle(&mut self, index: usize, depth: usize) {
        if !matches!(self.constants[index].state, State::Waiting) {
            return;
        }
        self.constants[index].state = State::Started;
        let Definition { clause, name, ref value } = self.constants[index].definition;
        let (line, value) = (self.reading.line_of(clause), value.clone());
        for word in line.words_within(value.clone()) {
            let Some(&other) = self.constant_indices.get(&line.key(word)) else { continue };
            let problem = match self.constants[other].state {
                State::Started => format!("`{}` is worked out from itself", word.text),
                State::Waiting if depth + 1 == CHAIN_LIMIT => {
                    format!("at most {CHAIN_LIMIT} CONSTs in a row can each need a later one")
                }
                _ => {
                    self.settle(other, depth + 1);
                    continue;
                }
            };
            self.report(Diagnostic::error(problem).at(line.span_of(word)));
        }
        self.constants[index].state = match self.value_of(clause, name, value) {
            Some(value) => {
                let meaning = Meaning::Constant { value: value.bytes.clone() };
                self.structure.names[self.constants[index].name].meaning = meaning;
                State::Known(Box::new(value))
            }
            None => State::Faulty,
        };
    }

    /// It is checked as an assignment, so that it must have the type of its name.
    fn value_of(
        &mut self,
        clause: usize,
        name: &Word,
        value: std::ops::Range<usize>,
    ) -> Option<Typed> {
        let line = self.reading.line_of(clause);
        let target: &[u8] = if line.key(name).kind == Kind::String { b"a$=" } else { b"a=" };
        let opening = self.dialect().own_codes(&[&[token::LET], target].concat());
        let mut expansion = Expansion::default();
        expansion.typed.push(&opening, line.typed.origins[name.at].clone());
        self.expand(clause, value, &mut expansion);
        expansion.constants = std::iter::once(opening.len()..usize::MAX).collect();
        let checked = self.check(clause, &mut expansion)?;
        let steps = &checked.checked.steps;
        let text =
            |step: &Step| (step.action == Action::Text).then(|| &checked.codes[step.text.clone()]);
        if !steps.array_windows().all(|[before, step]| is_constant(step, text(before))) {
            let message = format!("the CONST `{}` has a value that can change", name.text);
            let span = checked.span(&(opening.len()..checked.codes.len()));
            let hint = "a CONST is made of literals, `@names` and other CONSTs; otherwise use LET";
            self.report(Diagnostic::error(message).at(span).hint(hint));
            return None;
        }
        let folded = super::fold::fold(checked, &expansion.constants, self.dialect());
        let mut value = Typed::default();
        value.append(&folded, opening.len()..folded.bytes.len());
        Some(value)
    }
}
