//! Variables that hold a line's number or an address in the code.

use std::collections::{BTreeMap, BTreeSet};

use tsdev_basic::Number;
use tsdev_model::token;

use super::Refusal;
use super::code::Replacement;
use super::mover::Mover;
use crate::{Value, Variable};

/// A variable that was given a label or an address by name, and still holds it, follows the name.
/// Gives each such variable's address and new value.
pub fn follow_names(
    variables: &[Variable],
    mover: &Mover,
    replacement: Option<&Replacement>,
) -> Result<Vec<(u16, Number)>, Refusal> {
    let (matching, old) = (mover.matching, mover.matching.old);
    let mut renamed: BTreeMap<(&str, u16), Number> = BTreeMap::new();
    for (from, to) in matching.survivors() {
        if let (token::LET, Some(name), Some(was), Some(is)) =
            (from.keyword, from.names().last(), from.literal, to.literal)
            && from.text == to.text
            && was != is
        {
            renamed.insert((&name.0, was.to_f64() as u16), is);
        }
    }
    let is_jump =
        |keyword: u8| matches!(keyword, token::GO_TO | token::GO_SUB | token::RESTORE | token::RUN);
    let jumpers: BTreeSet<&str> = (old.statements.iter().filter(|it| is_jump(it.keyword)))
        .flat_map(|it| it.needs.iter().map(|name| name.0.as_str()))
        .collect();
    let mut followers = Vec::new();
    for variable in variables {
        for (index, number) in (0..).zip(variable.numbers()) {
            let (name, value) = (variable.name.as_str(), number.to_f64() as u16);
            if f64::from(value) != number.to_f64() || matches!(variable.value, Value::Loop { .. }) {
                continue;
            } else if let Some(new) = renamed.get(&(name, value)) {
                followers.push((variable.address + index * 5, *new));
            } else if jumpers.contains(name)
                && mover.labelled.get(&value).is_some_and(|new| *new != value)
            {
                return Err(format!("`{name}` holds the number of a line that has moved"));
            } else if replacement.is_some_and(|replacement| replacement.is_stale(value)) {
                return Err(format!("the code has moved, and `{name}` holds an address in it"));
            }
        }
    }
    Ok(followers)
}
