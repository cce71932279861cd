//! `tsdev check` and `tsdev build`.

use clap::Args;
use serde_json::{Value, json};
use tsdev_model::{Saving, Sources};
use tsdev_project::{Autostart, Build};

use super::compiled;
use crate::arguments::{MessageFormat, SourceOptions, WritingOptions};
use crate::console::{CommandResult, Console};
use crate::disk::Disk;
use crate::project::{Built, Project};

#[derive(Args)]
pub struct BuildOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// List every region, symbol and label
    #[arg(long)]
    pub map: bool,
    /// Draw the sheets, the screen and the memory map as PNGs
    #[arg(long)]
    pub preview: bool,
    /// Write structured BASIC as it is stored, and compiled BASIC and assembler with bytes and T-states
    #[arg(long)]
    pub listing: bool,
    /// Write an `equ` for each symbol
    #[arg(long)]
    pub symbols: bool,
    #[command(flatten)]
    pub writing: WritingOptions,
}

pub fn check(options: &SourceOptions, console: Console) -> CommandResult {
    let built = Project::find(options)?.build(console)?;
    built.print_notes(console);
    if console.format == MessageFormat::Human {
        console.note(format!("{} builds for the {}", built.build.name, built.build.model.title));
    }
    Ok(())
}

pub fn run(options: &BuildOptions, console: Console) -> CommandResult {
    let project = Project::find(&options.source)?;
    let built = build_and_illustrate(&project, &options.writing, console)?;
    built.print_notes(console);
    let Built { build, sources, inputs } = built;
    let writer = options.writing.writer(inputs);
    let format = build.usual_format();
    let path = project.output(&build, format.extension());
    writer.write_own(&path, &build.tape(Autostart::FirstLine).write(format))?;
    let mut extras: Vec<String> = Vec::new();
    for (extension, bytes) in extra_files(options, &build, &sources) {
        let path = project.output(&build, &extension);
        writer.write_own(&path, &bytes)?;
        extras.push(path.to_string_lossy().into_owned());
    }

    let used = build.used();
    let mut lines =
        vec![format!("{} for the {}: {}", path.display(), build.model.title, build.totals())];
    lines.extend(
        build.map.regions.iter().map(|region| {
            format!("  {:5}  {:5} bytes  {}", region.start, region.size, region.name)
        }),
    );
    if let Some(address) = build.clear {
        lines.push(match build.model.saving {
            Saving::MemoryImage => format!("  RAMTOP {}", build.ramtop()),
            Saving::Files => format!("  CLEAR {address}"),
        });
    }
    if let Some(notice) = build.stock_ram_notice() {
        lines.push(notice);
    }
    lines.extend(
        build.compiled.iter().flat_map(|it| compiled::lines(it, build.program.stored_size())),
    );
    lines.extend(extras.iter().cloned());
    if options.map {
        lines.extend(map(&build));
    }
    let regions: Vec<Value> = build
        .map
        .regions
        .iter()
        .map(|region| json!({"name": region.name, "start": region.start, "size": region.size}))
        .collect();
    let mut summary = json!({"file": path.to_string_lossy(), "model": build.model.name, "used": used, "free": build.free, "clear": build.clear, "regions": regions, "ram_notice": build.stock_ram_notice(), "other_files": extras});
    if let Some(compiled) = &build.compiled {
        summary["compiled"] = compiled::json(compiled);
    }
    if options.map {
        summary["symbols"] = json!(build.map.values());
        summary["labels"] = json!(build.map.labels());
    }
    console.result(lines.join("\n"), summary);
    Ok(())
}

/// Builds, and writes the pictures that go with any errors.
fn build_and_illustrate(
    project: &Project,
    writing: &WritingOptions,
    console: Console,
) -> CommandResult<Built> {
    let outcome = project.build_from(&Disk);
    let pictures: Vec<_> =
        outcome.diagnostics.iter().filter_map(|found| found.illustration.clone()).collect();
    let writer = writing.writer(outcome.inputs.clone());
    let built = Built::from_report(outcome, console);
    for picture in pictures {
        let path = project.build_folder.join(&picture.file_name);
        writer.write_own(&path, &picture.png)?;
        console.note(format!("the marked picture is {}", path.display()));
    }
    built
}

/// The extension and contents of each file that was asked for besides the tape.
fn extra_files(options: &BuildOptions, build: &Build, sources: &Sources) -> Vec<(String, Vec<u8>)> {
    let listing = options.listing.then(|| ("lst", build.listing(&Disk, sources)));
    let symbols = options.symbols.then(|| ("sym", build.symbol_file()));
    let texts =
        listing.into_iter().chain(symbols).map(|(kind, text)| (kind.to_owned(), text.into()));
    let previews = options.preview.then(|| build.previews()).into_iter().flatten();
    texts.chain(previews.map(|it| (format!("{}.png", it.subject), it.png))).collect()
}

fn map(build: &Build) -> Vec<String> {
    let mut symbols: Vec<_> =
        build.map.values().into_iter().map(|(name, value)| (value, name)).collect();
    let mut labels: Vec<_> =
        build.map.labels().into_iter().map(|(name, line)| (line, name)).collect();
    symbols.sort();
    labels.sort();
    let mut lines = Vec::new();
    if !symbols.is_empty() {
        lines.push("\nSymbols".to_owned());
    }
    lines.extend(
        symbols.iter().map(|(value, name)| format!("  {value:5}  ${:04X}  {name}", *value as u16)),
    );
    if !labels.is_empty() {
        lines.push("\nBASIC labels".to_owned());
    }
    lines.extend(labels.iter().map(|(line, name)| format!("  {line:5}  @{name}")));
    lines
}
