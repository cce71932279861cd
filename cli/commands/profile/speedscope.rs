//! A call tree as a sampled profile in speedscope's format, whose weights are T-states.

use std::collections::HashMap;

use serde_json::{Value, json};
use tsdev_model::Sources;
use tsdev_project::Build;
use tsdev_testing::{Branch, Profile};

use super::text::describe;

/// Speedscope knows its own files by this.
const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

fn frame(Branch { work, span, .. }: &Branch, build: &Build, sources: &Sources) -> Value {
    let name = describe(work, *span, build, sources);
    let name = name.trim_end_matches(':');
    let Some(span) = span else { return json!({"name": name}) };
    let file = sources.file(span.file);
    let (line, column) = file.position(span.start);
    json!({"name": name, "file": file.path.to_string_lossy(), "line": line, "col": column})
}

pub fn file(profile: &Profile, build: &Build, sources: &Sources) -> Value {
    let (mut frames, mut indices) = (Vec::new(), HashMap::new());
    let (mut stack, mut samples, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for branch in &profile.tree {
        stack.truncate(branch.depth);
        stack.push(*indices.entry((&branch.work, branch.span)).or_insert_with(|| {
            frames.push(frame(branch, build, sources));
            frames.len() - 1
        }));
        if branch.own_t_states > 0 {
            samples.push(stack.clone());
            weights.push(branch.own_t_states);
        }
    }
    let total: u64 = weights.iter().sum();
    json!({
        "$schema": SCHEMA, "name": build.name, "exporter": "tsdev", "shared": {"frames": frames},
        "profiles": [{
            "type": "sampled", "name": format!("{}, in T-states", build.name), "unit": "none",
            "startValue": 0, "endValue": total, "samples": samples, "weights": weights,
        }],
    })
}
