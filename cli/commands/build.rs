//! `tsdev check` and `tsdev build`.

use clap::Args;
use serde_json::{Value, json};
use tsdev_project::{Autostart, Build};

use crate::arguments::{MessageFormat, SourceOptions};
use crate::console::{Console, Outcome};
use crate::disk;
use crate::project::{Built, Project};

#[derive(Args)]
pub struct BuildOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// List every region, symbol and label
    #[arg(long)]
    pub map: bool,
}

pub fn check(options: &SourceOptions, console: Console) -> Outcome {
    let Built { build, .. } = Project::find(options)?.build(console)?;
    if console.format == MessageFormat::Human {
        console.note(format!("{} builds for the {}", build.name, build.model.title));
    }
    Ok(())
}

pub fn run(options: &BuildOptions, console: Console) -> Outcome {
    let project = Project::find(&options.source)?;
    let Built { build, inputs, .. } = project.build(console)?;
    let format = build.usual_format();
    let path = project.output(&build, format.extension());
    disk::write(&path, &build.tape(Autostart::FirstLine).write(format), &inputs)?;

    let used: usize = build.regions.iter().map(|region| region.size).sum();
    let mut lines = vec![format!(
        "{} for the {}: {used} bytes used, {} free",
        path.display(),
        build.model.title,
        build.free
    )];
    lines.extend(
        build.regions.iter().map(|region| {
            format!("  {:5}  {:5} bytes  {}", region.start, region.size, region.name)
        }),
    );
    lines.extend(build.clear.map(|address| match build.model.dialect.is_zx81() {
        true => format!("  RAMTOP {}", build.ramtop()),
        false => format!("  CLEAR {address}"),
    }));
    lines.extend(build.stock_ram_notice());
    if options.map {
        lines.extend(map(&build));
    }
    let regions: Vec<Value> = build
        .regions
        .iter()
        .map(|region| json!({"name": region.name, "start": region.start, "size": region.size}))
        .collect();
    let mut summary = json!({"file": path.to_string_lossy(), "model": build.model.name, "used": used, "free": build.free, "clear": build.clear, "regions": regions, "ram_notice": build.stock_ram_notice()});
    if options.map {
        (summary["symbols"], summary["labels"]) = (json!(build.symbols), json!(build.labels));
    }
    console.result(lines.join("\n"), summary);
    Ok(())
}

fn map(build: &Build) -> Vec<String> {
    let mut symbols: Vec<_> = build.symbols.iter().map(|(name, value)| (*value, name)).collect();
    let mut labels: Vec<_> = build.labels.iter().map(|(name, line)| (*line, name)).collect();
    symbols.sort();
    labels.sort();
    let mut lines = Vec::new();
    lines.extend((!symbols.is_empty()).then(|| "\nSymbols".to_owned()));
    lines.extend(
        symbols.iter().map(|(value, name)| format!("  {value:5}  ${:04X}  {name}", *value as u16)),
    );
    lines.extend((!labels.is_empty()).then(|| "\nBASIC labels".to_owned()));
    lines.extend(labels.iter().map(|(line, name)| format!("  {line:5}  @{name}")));
    lines
}
