//! What `tsdev build` says of compiled BASIC.

use serde_json::{Value, json};
use tsdev_basic::variables::Position;
use tsdev_compiler::{Compilation, Remark};

fn place(position: Position) -> String {
    format!("{}:{}", position.line, position.statement)
}

fn places(remark: &Remark) -> String {
    if remark.first == remark.last {
        place(remark.first)
    } else {
        format!("{} to {}", place(remark.first), place(remark.last))
    }
}

pub fn lines(compiled: &Compilation, basic_size: usize) -> Vec<String> {
    let (with_code, all) = compiled.statement_counts;
    let mut lines = vec![format!(
        "Compiled {with_code} of {all} statements: {} bytes of code for {basic_size} of BASIC, and {} of runtime",
        compiled.code_size(),
        compiled.runtime_size
    )];
    for remark in &compiled.remarks {
        let extent = if remark.is_final { "and all that runs after it are" } else { "is" };
        lines.push(format!("  {} {extent} interpreted, since {}", places(remark), remark.cause));
    }
    if !compiled.checked.is_empty() {
        let all: Vec<String> = compiled.checked.iter().copied().map(place).collect();
        lines.push(format!(
            "  Checked as they run, in case they reach BASIC's own memory: {}",
            all.join(", ")
        ));
    }
    for variable in &compiled.floating {
        let (name, at) = (&variable.name, place(variable.position));
        lines.push(format!("  {name} stays floating point: at {at} {}", variable.cause));
    }
    lines
}

pub fn json(compiled: &Compilation) -> Value {
    let position = |it: Position| json!({"line": it.line, "statement": it.statement});
    let interpreted = compiled.remarks.iter().map(|it| {
        json!({"from": position(it.first), "to": position(it.last), "cause": it.cause, "final": it.is_final})
    });
    let floating = (compiled.floating.iter())
        .map(|it| json!({"name": it.name, "at": position(it.position), "cause": it.cause}));
    json!({
        "compiled_statements": compiled.statement_counts.0,
        "statements": compiled.statement_counts.1,
        "code_size": compiled.code_size(),
        "runtime_size": compiled.runtime_size,
        "interpreted": interpreted.collect::<Vec<_>>(),
        "checked": compiled.checked.iter().copied().map(position).collect::<Vec<_>>(),
        "floating": floating.collect::<Vec<_>>(),
    })
}
