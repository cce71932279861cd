//! Speed with contention, of which there are no records.

use tsdev_model::Model;

use crate::support::{FRAME_LIMIT, Rig, assert_none_failed};

fn with_contention(model: &'static Model) {
    let table =
        format!("{}/tests/conformance/{}/timing.tsv", env!("CARGO_MANIFEST_DIR"), model.name);
    let table = std::fs::read_to_string(table).unwrap();
    let mut failures = Vec::new();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let [original, builtin] = [Rig::original(model), Rig::builtin(model)].map(|rig| {
            let mut session = rig.start(&row[2].replace(" | ", "\n"));
            session.machine.set_contention(true);
            session.run(FRAME_LIMIT).unwrap().t_states as f64
        });
        let ratio = builtin / original;
        println!("{} {ratio:.4}", row[0]);
        failures.extend(
            ((ratio - 1.0).abs() > 0.05)
                .then(|| format!("{} takes {ratio:.3} times as long", row[0])),
        );
    }
    assert_none_failed(&failures, table.lines().count() - 1);
}

for_each_model!(with_contention);
