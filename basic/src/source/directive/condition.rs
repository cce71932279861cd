//! What follows `#if`: models, defines and numbers, with `not`, `and`, `or` and comparisons.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use tsdev_model::{Diagnostic, MODELS, Model, nearest};

/// A longer condition is prose. This also bounds how deep brackets go.
const WORD_LIMIT: usize = 200;
const SIGNS: [&str; 14] =
    ["&&", "||", "==", "!=", "<>", "<=", ">=", "<", ">", "=", "!", "(", ")", ","];

/// Names that stand for text, or with none for true.
pub type Defines = BTreeMap<String, Option<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test<'a> {
    Holds(&'a str),
    IsDefined(&'a str),
    IsUndefined(&'a str),
}

/// All that a test can ask about.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// Those whose names hold.
    pub models: &'a [&'a Model],
    pub defines: &'a Defines,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(i64),
    Text(&'a str),
    /// A name that is not defined is zero, or a word for text to be compared with.
    Undefined(&'a str),
}

struct Parser<'a> {
    words: &'a [&'a str],
    surroundings: Surroundings<'a>,
    slip: Option<Diagnostic>,
}

impl Test<'_> {
    /// None if it is no condition at all, and an error if it is one with a likely slip in it.
    pub fn answer(self, surroundings: Surroundings) -> Option<Result<bool, Diagnostic>> {
        let text = match self {
            Test::Holds(text) => text,
            Test::IsDefined(name) => return Some(Ok(surroundings.defines.contains_key(name))),
            Test::IsUndefined(name) => return Some(Ok(!surroundings.defines.contains_key(name))),
        };
        let mut parser = Parser { words: &words(text)?, surroundings, slip: None };
        let holds = parser.any().filter(|_| parser.words.is_empty())?;
        Some(parser.slip.map_or(Ok(holds), Err))
    }
}

fn words(mut text: &str) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    while !text.is_empty() && words.len() < WORD_LIMIT {
        let is_break = |c: char| !c.is_ascii_alphanumeric() && !"_$-".contains(c);
        let length = match SIGNS.iter().find(|sign| text.starts_with(**sign)) {
            Some(sign) => sign.len(),
            // The grey 128K's name.
            None if text.starts_with("+2") => 2,
            None if text.starts_with('"') => text[1..].find('"')? + 2,
            None => Some(text.find(is_break).unwrap_or(text.len())).filter(|end| *end > 0)?,
        };
        words.push(&text[..length]);
        text = text[length..].trim_start();
    }
    text.is_empty().then_some(words)
}

/// The orders for which a comparison holds.
fn comparison(sign: &str) -> Option<fn(Ordering) -> bool> {
    Some(match sign {
        "=" | "==" => Ordering::is_eq,
        "<>" | "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        ">" => Ordering::is_gt,
        "<=" => Ordering::is_le,
        ">=" => Ordering::is_ge,
        _ => return None,
    })
}

impl<'a> Value<'a> {
    fn literal(word: &'a str) -> Option<Value<'a>> {
        let lower = word.to_ascii_lowercase();
        match (lower.strip_prefix("0x").or(lower.strip_prefix('$')), &*lower) {
            (Some(digits), _) => i64::from_str_radix(digits, 16).ok().map(Value::Number),
            (_, "true") => Some(Value::Number(1)),
            (_, "false") => Some(Value::Number(0)),
            _ if word.starts_with('"') => Some(Value::Text(word.trim_matches('"'))),
            _ => word.parse().ok().map(Value::Number),
        }
    }

    fn is_true(self) -> bool {
        !matches!(self, Value::Number(0) | Value::Text("") | Value::Undefined(_))
    }

    fn order(self, other: Value) -> Ordering {
        use Value::{Number, Text, Undefined};
        match (self, other) {
            (Number(one), Number(other)) => one.cmp(&other),
            (Text(one) | Undefined(one), Text(other) | Undefined(other)) => one.cmp(other),
            (Undefined(_), Number(other)) => 0.cmp(&other),
            (Number(one), Undefined(_)) => one.cmp(&0),
            (Number(_), Text(_)) => Ordering::Less,
            (Text(_), Number(_)) => Ordering::Greater,
        }
    }
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.words.split_off_first().copied()
    }

    fn eat(&mut self, choices: &[&str]) -> bool {
        let is_chosen = |word: &&str| choices.iter().any(|it| it.eq_ignore_ascii_case(word));
        self.words.first().is_some_and(is_chosen) && self.next().is_some()
    }

    fn any(&mut self) -> Option<bool> {
        let mut holds = self.all()?;
        while self.eat(&["or", "||", ","]) {
            holds |= self.all()?;
        }
        Some(holds)
    }

    fn all(&mut self) -> Option<bool> {
        let mut holds = self.one()?;
        while self.eat(&["and", "&&"]) {
            holds &= self.one()?;
        }
        Some(holds)
    }

    fn one(&mut self) -> Option<bool> {
        if self.eat(&["not", "!"]) {
            self.one().map(|holds| !holds)
        } else if self.eat(&["("]) {
            self.any().filter(|_| self.eat(&[")"]))
        } else if self.eat(&["defined"]) {
            let has_brackets = self.eat(&["("]);
            let name = self.next().filter(|_| !has_brackets || self.eat(&[")"]))?;
            Some(self.surroundings.defines.contains_key(name))
        } else if let Some(holds) = self.words.get(1).and_then(|sign| comparison(sign)) {
            let left = self.value()?;
            self.next();
            Some(holds(left.order(self.value()?)))
        } else if self.is_at_model() {
            Some(self.models())
        } else {
            self.value().map(Value::is_true)
        }
    }

    /// Whether the next word is meant as a model, even one that is misspelt or unknown.
    fn is_at_model(&self) -> bool {
        let names = MODELS.iter().flat_map(|it| it.aliases.iter().copied().chain([it.name]));
        let is_compared = self.words.get(1).is_some_and(|sign| comparison(sign).is_some());
        self.words.first().is_some_and(|word| {
            let is_like_one = word.parse::<u32>().is_ok_and(|number| number > 9)
                || (!self.surroundings.defines.contains_key(*word)
                    && nearest(word, names).is_some());
            !is_compared && (Model::named(word).is_some() || is_like_one)
        })
    }

    /// A list of models is one term, so that `not 48 or 1000` is neither.
    fn models(&mut self) -> bool {
        let mut holds = false;
        while let Some(name) = self.next() {
            match Model::named(name) {
                Some(model) => holds |= self.surroundings.models.contains(&model),
                None => {
                    let error = Diagnostic::error(format!("there is no model `{name}`"));
                    self.slip = Some(error.hint(format!("the models are {}", Model::names())));
                }
            }
            let rest = self.words;
            while self.eat(&[",", "or"]) {}
            if !self.is_at_model() {
                self.words = rest;
                break;
            }
        }
        holds
    }

    fn value(&mut self) -> Option<Value<'a>> {
        let (word, defines) = (self.next()?, self.surroundings.defines);
        match (Value::literal(word), defines.get(word)) {
            (Some(value), _) => Some(value),
            (None, Some(None)) => Some(Value::Number(1)),
            (None, Some(Some(text))) => Some(Value::literal(text).unwrap_or(Value::Text(text))),
            (None, None) => {
                if let Some(name) = defines.keys().find(|name| name.eq_ignore_ascii_case(word)) {
                    let error =
                        Diagnostic::error(format!("`{word}` is not defined, but `{name}` is"));
                    self.slip = Some(error.hint("the letter case of a define matters"));
                }
                let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                    && !word.contains(['-', '$']);
                is_name.then_some(Value::Undefined(word))
            }
        }
    }
}
