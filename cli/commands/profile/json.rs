//! A profile's rows and branches as JSON.

use serde_json::{Value, json};
use tsdev_model::{Sources, Span};
use tsdev_testing::{Branch, Entry, Work};

use crate::console;

fn work_json(work: &Work, span: Option<Span>, sources: &Sources) -> Value {
    let mut object = json!(console::Place::of(span, sources));
    object["kind"] = json!(match work {
        Work::Line(number) => {
            object["number"] = json!(number);
            "line"
        }
        Work::Routine(name) => {
            object["name"] = json!(name);
            "routine"
        }
        Work::Instruction(address) => {
            object["address"] = json!(address.address);
            if address.page != tsdev_model::Page::HOME {
                object["page"] = console::page_value(address.page);
            }
            "instruction"
        }
        Work::Interrupts => "interrupts",
        Work::Start => "start",
    });
    object
}

pub fn branch_json(branch: &Branch, sources: &Sources) -> Value {
    let mut object = work_json(&branch.work, branch.span, sources);
    object["depth"] = json!(branch.depth);
    object["t_states"] = json!(branch.t_states);
    object["own_t_states"] = json!(branch.own_t_states);
    object
}

pub fn entry_json(entry: &Entry, sources: &Sources) -> Value {
    let mut object = work_json(&entry.work, entry.span, sources);
    object["t_states"] = json!(entry.t_states);
    object["runs"] = json!(entry.runs);
    object
}
