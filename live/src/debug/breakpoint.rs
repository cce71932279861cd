//! A breakpoint as the user gives it, which outlasts any one build.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Stopped, Watched};
use crate::expression::{Expression, Value};

#[derive(Clone, Debug)]
pub struct Breakpoint {
    pub id: u32,
    pub site: Site,
    pub condition: Option<Expression>,
    pub hits: Option<HitRule>,
    /// With one, it never stops the program.
    pub log: Option<LogMessage>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// A line and column of `text`, from 1. That is the file as it was then, which is how the line
    /// is found again after an edit.
    Line {
        file: PathBuf,
        text: Arc<str>,
        line: usize,
        column: Option<usize>,
    },
    /// Of BASIC or assembler, without its `@`.
    Label(String),
    /// In whichever page is there.
    Address(u16),
    Location(tsdev_model::Location),
    Data(Watched),
}

impl Breakpoint {
    pub fn at(id: u32, site: Site) -> Breakpoint {
        Breakpoint { id, site, condition: None, hits: None, log: None }
    }

    pub(super) fn holds(&self, at: Stopped) -> Result<bool, String> {
        self.condition
            .as_ref()
            .map_or(Ok(true), |it| at.evaluate(|evaluator| evaluator.holds_yet(it)))
    }
}

/// Which hits count, from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitRule {
    Between(u32, u32),
    Every(u32),
}

impl HitRule {
    /// Such as `5`, `>= 5` or `% 5`.
    pub fn parse(text: &str) -> Result<HitRule, String> {
        let (sign, digits) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(0));
        Ok(match (sign.trim(), digits.trim().parse::<u32>()) {
            ("" | "=" | "==", Ok(count)) => HitRule::Between(count, count),
            (">=", Ok(count)) => HitRule::Between(count, u32::MAX),
            (">", Ok(count)) => HitRule::Between(count.saturating_add(1), u32::MAX),
            ("<=", Ok(count)) => HitRule::Between(0, count),
            ("<", Ok(count)) => HitRule::Between(0, count.saturating_sub(1)),
            ("%", Ok(count @ 1..)) => HitRule::Every(count),
            _ => return Err(format!("`{text}` is not a hit count, such as `5`, `>= 5` or `% 5`")),
        })
    }

    pub(super) fn allows(self, hit: u32) -> bool {
        match self {
            HitRule::Between(first, last) => (first..=last).contains(&hit),
            HitRule::Every(count) => hit.is_multiple_of(count),
        }
    }
}

/// Text with expressions in braces.
#[derive(Clone, Debug)]
pub struct LogMessage(Vec<(String, Option<Expression>)>);

impl LogMessage {
    pub fn parse(mut text: &str) -> Result<LogMessage, String> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once('{') {
            let inside;
            (inside, text) = rest.split_once('}').ok_or("a `{` has no `}`")?;
            let expression = Expression::parse(inside).map_err(|error| error.message)?;
            parts.push((before.to_owned(), Some(expression)));
        }
        parts.push((text.to_owned(), None));
        Ok(LogMessage(parts))
    }

    pub(super) fn fill(&self, at: Stopped) -> String {
        let mut message = String::new();
        for (text, expression) in &self.0 {
            message += text;
            message +=
                &match expression.as_ref().map(|it| at.evaluate(|evaluator| evaluator.value(it))) {
                    Some(Ok(Value::Text(text))) => crate::expression::text::spell(&text),
                    Some(Ok(number)) => number.to_string(),
                    Some(Err(error)) => format!("<{error}>"),
                    None => String::new(),
                };
        }
        message
    }
}
