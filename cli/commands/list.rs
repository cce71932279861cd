//! `tsdev list`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tsdev_basic::Program;
use tsdev_model::Model;
use tsdev_project::import::items;
use tsdev_tape::{Bank, Cartridge, Chunk, Language, minutes};

use crate::arguments;
use crate::console::{Console, Outcome};
use crate::player::{TapeFile, describe};

#[derive(Args)]
pub struct ListOptions {
    /// A TAP, TZX, P, P81, DCK or WAV file, or a ZIP that holds one
    pub tape: PathBuf,
    /// The machine: 2068, 48, 1000, 1500 or zx81 [default: a guess]
    #[arg(long, value_parser = arguments::model)]
    pub model: Option<&'static Model>,
}

pub fn run(options: &ListOptions, console: Console) -> Outcome {
    let file = TapeFile::read(&options.tape)?;
    let (model, media) = (file.model(options.model, console)?, &file.media);
    let (format, duration) = (media.format.extension(), media.signal.duration());
    let member =
        media.member.as_ref().map(|name| format!("{}, ", name.escape_debug())).unwrap_or_default();
    let time = if media.cartridge.is_some() {
        String::new()
    } else {
        format!(", {} long", minutes(duration))
    };
    let mut lines =
        vec![format!("{}: {member}{}{time}", options.tape.display(), format.to_uppercase())];
    let printable = |text: &str| text.replace(char::is_control, " ");
    lines.extend(
        media.notes.iter().map(|note| format!("  {}: {}", note.label, printable(&note.text))),
    );

    let items = items(&media.tape);
    let files =
        items.iter().map(|item| (describe(item, model.dialect), item.program(model.dialect)));
    let cartridge = media.cartridge.iter().map(|cartridge| {
        let program = cartridge.basic_lines().map(|lines| Program::read(&lines, model.dialect));
        (describe_cartridge(cartridge), program)
    });
    let (mut listings, mut all) = (Vec::new(), Vec::new());
    for ((text, mut entry), program) in files.chain(cartridge) {
        lines.push(text);
        if let Some(source) = program.map(|program| program.source(model.dialect)) {
            let title = [&entry["kind"], &entry["name"]].map(|it| it.as_str().unwrap_or_default());
            listings.push(format!(
                "\n# {}\n{}",
                title.join(" ").trim_end(),
                source.trim_end_matches('\n')
            ));
            entry["listing"] = source.into();
        }
        all.push(entry);
    }
    if media.needs_pulses {
        lines.push("  Some of it is sound for a custom loader.".to_owned());
    }
    let notes: Vec<Value> =
        media.notes.iter().map(|it| json!({"label": it.label, "text": it.text})).collect();
    let summary = json!({
        "file": options.tape.to_string_lossy(), "format": format, "model": model.name,
        "seconds": duration.as_secs_f64(), "notes": notes, "files": all,
    });
    console.result([lines, listings].concat().join("\n"), summary);
    file.report_faults(console)
}

/// What starts it and what it has in each bank, as text and as JSON.
pub fn describe_cartridge(cartridge: &Cartridge) -> (String, Value) {
    let (what, start) = match (cartridge.lros(), cartridge.aros()) {
        (Some(lros), _) => ("a system of its own (LROS)", Some(lros.entry)),
        (_, Some(aros)) if aros.language == Language::Basic => ("BASIC (AROS)", Some(aros.start)),
        (_, Some(aros)) => ("machine code (AROS)", Some(aros.start)),
        _ => ("with no header, so the ROM does not start it", None),
    };
    let mut text =
        format!("  Cartridge, {what}{}", start.map(|it| format!(" at {it}")).unwrap_or_default());
    let mut size = 0;
    for bank in &cartridge.banks {
        let name = match bank.id {
            Bank::DOCK => "DOCK".to_owned(),
            Bank::EXROM => "EXROM".to_owned(),
            Bank::HOME => "HOME".to_owned(),
            other => format!("bank {other}"),
        };
        for (index, chunk) in bank.chunks.iter().enumerate().filter(|it| *it.1 != Chunk::Absent) {
            let kind = if matches!(chunk, Chunk::Rom(_)) { "ROM" } else { "RAM" };
            text += &format!(
                "\n  {name:7}  chunk {index}      8192 bytes of {kind} at {}",
                index * Chunk::SIZE
            );
            size += Chunk::SIZE;
        }
    }
    (text, json!({"kind": "Cartridge", "name": "", "size": size, "start": start}))
}
