//! A machine's variables under the source's names.

use std::collections::BTreeMap;

use tsdev_live::{Session, Value};
use tsdev_project::Build;

/// Each variable as text, by its name in lower case. An array's name ends in `()`.
pub type Variables = BTreeMap<String, String>;

pub fn found(session: &Session, build: &Build) -> Variables {
    let (map, dialect) = (&build.map, build.model.dialect);
    let mut all = Variables::new();
    for variable in session.variables() {
        let symbol = map.variable_symbol(map.program(None).unwrap(), &variable.full_name());
        let name = symbol.map_or(&variable.name, |id| &map.symbol(id).name).to_lowercase();
        let numbers: Vec<f64> = variable.numbers().iter().map(|it| it.to_f64()).collect();
        let numbers = format!("{numbers:?}").replace(".0", "");
        let (name, value) = match &variable.value {
            Value::String(codes) => (name, codes.iter().map(|it| dialect.show(*it)).collect()),
            Value::Numbers { .. } => (name + "()", numbers),
            _ => (name, numbers),
        };
        assert_eq!(all.insert(name, value), None, "a variable is there twice");
    }
    all
}
