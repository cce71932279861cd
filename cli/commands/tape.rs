//! `tsdev tape`.

use serde_json::{Value, json};
use tsdev_model::zx81::charset::show;
use tsdev_model::{Diagnostic, charset};
use tsdev_project::{Autostart, Build};
use tsdev_tape::{FileKind, Format, Header, Machine, WavOptions, Zx81Program};

use crate::arguments::{self, TapeOptions};
use crate::console::{Console, Outcome};
use crate::disk;
use crate::project::{Built, Project};

pub fn run(options: &TapeOptions, console: Console) -> Outcome {
    let project = Project::find(&options.source)?;
    let Built { build, inputs, .. } = project.build(console)?;
    options.output.iter().try_for_each(|output| disk::protect_sources(output, &inputs))?;
    let extension = options
        .output
        .as_ref()
        .and_then(|path| path.extension())
        .map(|found| found.to_string_lossy());
    let format = match (options.format, extension) {
        (Some(format), _) => format,
        (None, None) => build.usual_format(),
        (None, Some(extension)) => arguments::format(&extension).map_err(|formats| {
            Diagnostic::error(format!("tsdev does not write .{extension} files")).hint(formats)
        })?,
    };
    check_format(&build, format)?;
    let autostart = options.autostart.unwrap_or_default();
    if let Autostart::Line(line) = autostart
        && build.image.is_none()
        && build.program.lines.last().is_none_or(|last| last.number < line)
    {
        let error = Diagnostic::error(format!(
            "the program ends before line {line}, so it would not start"
        ));
        return Err(error.hint("`tsdev build --map` shows the line of each label").into());
    }

    let (tape, path) = (
        build.tape(autostart),
        options.output.clone().unwrap_or_else(|| project.output(&build, format.extension())),
    );
    let machine = Machine::named(build.model.name).unwrap_or(Machine::Ts2068);
    let bytes = tape
        .export(format, machine, &WavOptions::default())
        .map_err(|cause| Diagnostic::error(cause.to_string()))?;
    disk::write(&path, &bytes, &inputs)?;
    let mut lines = vec![path.display().to_string()];
    lines.extend(tape.headers().map(|header| describe(&header)));
    lines.extend(tape.programs.iter().map(|program| {
        format!("  Program  {:10}  {:5} bytes", show(&program.name), program.image.len())
    }));
    lines.extend(build.stock_ram_notice());
    lines.push(format!("On the {}, type LOAD \"\" and play the tape.", build.model.title));
    let file = |header: Header| json!({"kind": header.kind.title(), "name": name(&header).trim_end(), "size": header.length, "start": header.start});
    let program = |program: &Zx81Program| json!({"kind": "Program", "name": show(&program.name), "size": program.image.len(), "start": Zx81Program::ORIGIN});
    let files: Vec<Value> =
        tape.headers().map(file).chain(tape.programs.iter().map(program)).collect();
    console.result(lines.join("\n"), json!({"file": path.to_string_lossy(), "files": files}));
    Ok(())
}

fn check_format(build: &Build, format: Format) -> Outcome {
    let (is_zx81, extension) = (build.model.dialect.is_zx81(), format.extension());
    let problem = match format {
        Format::Tap if is_zx81 => {
            format!("the {} cannot load .{extension} files", build.model.title)
        }
        Format::P | Format::P81 if !is_zx81 => {
            format!("the {} cannot load .{extension} files", build.model.title)
        }
        Format::Dck => "tsdev does not make cartridges of projects".to_owned(),
        Format::P if !build.parts.is_empty() => "a .p file has no room for the parts".to_owned(),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(problem)
        .hint(format!("use .{} or .tzx", build.usual_format().extension()))
        .into())
}

fn name(header: &Header) -> String {
    header.name.iter().map(|code| charset::decode(*code).unwrap_or('?')).collect()
}

fn describe(header: &Header) -> String {
    let start = match header.kind {
        FileKind::PROGRAM if header.start >= Header::UNUSED => String::new(),
        FileKind::PROGRAM => format!(", starts at line {}", header.start),
        _ => format!(" at {}", header.start),
    };
    format!(
        "  {:7}  {}  {:5} bytes{start}",
        header.kind.title().unwrap_or_default(),
        name(header),
        header.length
    )
}
