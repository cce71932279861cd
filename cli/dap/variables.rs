//! Showing and setting variables, registers and data, and working out expressions.

use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::Place;
use tsdev_live::debug::{Group, Item, Watched};

use super::Adapter;
use super::places::{reference, with};
use super::wire::{self, Answer};

/// A search for a name takes this many items at a time.
const PAGE: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListArguments {
    variables_reference: usize,
    filter: Option<String>,
    start: Option<usize>,
    count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetArguments {
    variables_reference: usize,
    name: String,
    value: String,
}

#[derive(Deserialize)]
pub struct ExpressionArguments {
    expression: String,
    context: Option<String>,
    /// For `setExpression`.
    value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WatchArguments {
    variables_reference: Option<usize>,
    name: String,
    as_address: Option<bool>,
    bytes: Option<u16>,
}

impl Adapter {
    fn group(&self, reference: usize) -> Result<&Group, String> {
        let group = reference.checked_sub(1).and_then(|index| self.groups.get(index));
        group.ok_or_else(|| format!("there is no `variablesReference` {reference} at this stop"))
    }

    fn reference_to(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len()
    }

    /// The fields that a variable and the result of an expression have in common.
    fn details(&mut self, item: &Item) -> Value {
        json!({
            "variablesReference": item.children.clone().map_or(0, |group| self.reference_to(group)),
            "indexedVariables": item.count,
            "memoryReference": item.address.map(reference),
        })
    }

    fn child(&self, reference: usize, name: &str) -> Result<Item, String> {
        let (at, group) = (self.game()?.workbench.stopped(), self.group(reference)?);
        let pages = (0..).step_by(PAGE).map(|start| at.items(group, start..start + PAGE));
        let mut items = pages.take_while(|page| !page.is_empty()).flatten();
        let is_case_free = matches!(group, Group::Registers | Group::Flags | Group::Variables);
        let found = items.find(|item| {
            item.name == name || (is_case_free && item.name.eq_ignore_ascii_case(name))
        });
        found.ok_or_else(|| format!("there is no `{name}` there"))
    }

    /// Every frame has the same, since nothing is local. Those for what is running come first.
    pub(super) fn scopes(&mut self) -> Answer {
        let workbench = &self.game()?.workbench;
        let mut scopes = vec![
            ("Variables", Group::Variables, "locals"),
            ("Data", Group::Data, "locals"),
            ("Registers", Group::Registers, "registers"),
            ("Flags", Group::Flags, "registers"),
        ];
        if matches!(workbench.call_stack().first().map(|it| it.place), Some(Place::Code(_))) {
            scopes.rotate_left(2);
            scopes.swap(2, 3);
        }
        scopes.retain(|(_, group, _)| {
            *group != Group::Data || !workbench.stopped().items(group, 0..1).is_empty()
        });
        let scopes = scopes.into_iter().map(|(name, group, hint)| {
            json!({"name": name, "presentationHint": hint, "variablesReference": self.reference_to(group), "expensive": false})
        });
        Ok(json!({"scopes": scopes.collect::<Value>()}))
    }

    pub(super) fn variables(&mut self, arguments: ListArguments) -> Answer {
        let (at, group) =
            (self.game()?.workbench.stopped(), self.group(arguments.variables_reference)?);
        let start = arguments.start.unwrap_or(0);
        let count = arguments.count.filter(|count| *count > 0).unwrap_or(usize::MAX);
        let is_wanted =
            arguments.filter.is_none_or(|filter| (filter == "indexed") == at.is_array(group));
        let items = if is_wanted {
            at.items(group, start..start.saturating_add(count))
        } else {
            Vec::new()
        };
        let variables = items.iter().map(|item| {
            let expression = item.target.as_ref().and_then(|target| target.expression());
            let hint = item.target.is_none().then(|| json!({"attributes": ["readOnly"]}));
            let own = json!({"name": item.name, "value": item.value, "evaluateName": expression, "presentationHint": hint});
            with(own, Some(self.details(item)))
        });
        Ok(json!({"variables": variables.collect::<Value>()}))
    }

    /// Sets what `find` gives, and answers with that as it then is.
    fn assign(&mut self, value: &str, find: impl Fn(&Adapter) -> Result<Item, String>) -> Answer {
        let item = find(self)?;
        let target = item.target.ok_or_else(|| format!("`{}` cannot be set", item.name))?;
        self.debug(|workbench| workbench.assign(&target, value))??;
        // Setting PC moves the program, and the client has asked for that.
        if self.told_stop.is_some() {
            self.told_stop = Some(self.game()?.session().instant());
        }
        // A register is shown whole and in halves, and memory may be under several names.
        if self.takes_invalidation {
            wire::event("invalidated", json!({"areas": ["stacks", "variables"]}));
        }
        let item = find(self)?;
        Ok(with(json!({"value": item.value}), Some(self.details(&item))))
    }

    pub(super) fn set_variable(&mut self, arguments: SetArguments) -> Answer {
        self.assign(&arguments.value, |adapter| {
            adapter.child(arguments.variables_reference, &arguments.name)
        })
    }

    /// Under the pointer in assembler, `a` is the register even if BASIC has a variable of that name.
    fn look_up(&self, text: &str, is_hover: bool) -> Result<Item, String> {
        self.game()?.workbench.stopped().look_up(text, !is_hover)
    }

    pub(super) fn set_expression(&mut self, arguments: ExpressionArguments) -> Answer {
        let value = arguments.value.ok_or("`setExpression` needs a `value`")?;
        self.assign(&value, |adapter| adapter.look_up(&arguments.expression, false))
    }

    pub(super) fn evaluate(
        &mut self,
        ExpressionArguments { expression, context, .. }: ExpressionArguments,
    ) -> Answer {
        let assignment =
            expression.trim_start().strip_prefix("set ").and_then(|rest| rest.split_once('='));
        if let Some((name, value)) = assignment.filter(|_| context.as_deref() == Some("repl")) {
            let answer = self.assign(value, |adapter| adapter.look_up(name, false))?;
            return Ok(json!({"result": answer["value"], "variablesReference": 0}));
        }
        let item = self.look_up(&expression, context.as_deref() == Some("hover"))?;
        Ok(with(json!({"result": item.value}), Some(self.details(&item))))
    }

    pub(super) fn describe_data_breakpoint(&self, arguments: WatchArguments) -> Answer {
        let WatchArguments { variables_reference, name, as_address, bytes } = arguments;
        let watched = match variables_reference.filter(|reference| *reference > 0) {
            Some(reference) => self.child(reference, &name)?.watched,
            None if as_address == Some(true) => {
                Some(Watched::memory(self.location(&name, None)?, 1, self.game()?.locator()))
            }
            // A variable can be watched before the program has made it.
            None => self
                .look_up(&name, false)
                .map_or_else(|_| Watched::parse(&name), |item| item.watched),
        };
        Ok(match watched {
            Some(mut watched) => {
                if let (Watched::Memory { length, .. }, Some(bytes @ 1..)) = (&mut watched, bytes) {
                    *length = bytes;
                }
                let id = watched.to_string();
                json!({"dataId": id, "description": id, "accessTypes": ["write"], "canPersist": true})
            }
            None => {
                json!({"dataId": null, "description": "only BASIC's variables and memory can be watched"})
            }
        })
    }
}
