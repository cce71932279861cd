//! A tape or cartridge that the user names: reading it, and saying what is in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tsdev_basic::Program;
use tsdev_live::choose_model;
use tsdev_model::{Diagnostic, Dialect, Model, Saving};
use tsdev_project::import::{Item, guess_model, items};
use tsdev_tape::{
    Bank, Cartridge, Chunk, FileKind, Format, Header, Language, Machine, Media, Progress, Tape,
    Zx81Program, minutes,
};

use crate::console::{CommandResult, Console, Failure};
use crate::{disk, project};

/// More faults than these are only counted.
const FAULTS_SHOWN: usize = 20;
/// A shorter one is read before a progress bar could be seen.
const LONG_RECORDING: Duration = Duration::from_secs(60);

pub struct TapeFile {
    pub path: PathBuf,
    pub media: Media,
}

impl TapeFile {
    /// Fails if nothing at all can be had from it.
    pub fn read(path: &Path, console: Console) -> CommandResult<TapeFile> {
        let named = path.extension().and_then(|extension| Format::named(extension.to_str()?));
        let kind = if named.is_some_and(Format::is_snapshot) { "snapshot" } else { "tape" };
        let refuse = |cause: &dyn std::fmt::Display| {
            Diagnostic::error(format!("{} is not a whole {kind}: {cause}", path.display()))
                .hint("tsdev reads TAP, TZX, PZX, CSW, P, P81, DCK, WAV, SNA, Z80, SZX and ZIP files, and sources named .bas or .asm")
        };
        let (file, size) = disk::open_tape(path).map_err(|it| disk::cannot("read", path, &it))?;
        let media = if size == 0 && kind == "tape" {
            Media::empty(Format::Tap)
        } else {
            let bar = console.progress_bar();
            let mut show = |Progress { pass, position, length }| {
                if length >= LONG_RECORDING {
                    bar.set_length(length.as_secs());
                    bar.set_position(position.as_secs());
                    bar.set_prefix(format!("{} of {}", minutes(position), minutes(length)));
                    bar.set_message(format!("pass {pass}"));
                }
            };
            Media::read_from(file, named, &mut show).map_err(|cause| refuse(&cause))?
        };
        let has_cartridge =
            media.cartridge.as_ref().is_some_and(|it| it.write().len() > 9 * it.banks.len());
        let has_file = media.tape.blocks.len() > 1 || !media.tape.programs.is_empty();
        match media.damage.first() {
            Some(damage) if !has_file && !has_cartridge => Err(refuse(damage).into()),
            _ => Ok(TapeFile { path: path.to_owned(), media }),
        }
    }

    /// A tape that is damaged after its first file is still worth playing.
    pub fn read_for_use(path: &Path, console: Console) -> CommandResult<TapeFile> {
        let file = TapeFile::read(path, console)?;
        for damage in file.media.damage.iter().take(FAULTS_SHOWN) {
            let fault = if damage.time.is_some() { "is damaged" } else { "ends early" };
            console.note(format!("{} {fault}: {damage}", path.display()));
        }
        Ok(file)
    }

    /// Tells of every oddity and all damage, and fails if there is damage.
    pub fn report_faults(&self, console: Console) -> CommandResult {
        let Media { oddities, damage, .. } = &self.media;
        let path = self.path.display();
        for oddity in oddities.iter().take(FAULTS_SHOWN) {
            console.note(format!("{path}: {oddity}"));
        }
        for damage in damage.iter().take(FAULTS_SHOWN) {
            console
                .diagnostic(&Diagnostic::error(format!("{path}: {damage}")), &Default::default());
        }
        let unshown = [oddities, damage].map(|all| all.len().saturating_sub(FAULTS_SHOWN));
        if unshown != [0, 0] {
            console.note(format!("{path}: and {} more", unshown[0] + unshown[1]));
        }
        if damage.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }

    /// The model that was `asked` for if the file can be for it. Otherwise it is that of the project
    /// that the file is in, or a guess, and is stated.
    pub fn model(
        &self,
        asked: Option<&'static Model>,
        console: Console,
    ) -> CommandResult<&'static Model> {
        let Some(model) = asked else {
            let (model, reason) = match project::model_around(&self.path) {
                Some(model) if self.suits(model) && !self.names_another(model) => {
                    (model, "it is in a project for that machine".to_owned())
                }
                _ => {
                    let guess = choose_model(&self.media);
                    (guess.model, guess.reason)
                }
            };
            let title = model.title;
            console.note(format!(
                "taking it to be for the {title}, because {reason}; --model chooses another"
            ));
            return Ok(model);
        };
        if self.suits(model) {
            return Ok(model);
        }
        let kind = if self.media.cartridge.is_some() { "cartridge" } else { "tape" };
        let error = Diagnostic::error(format!("this {kind} is not for the {}", model.title));
        Err(error.hint(format!("try `--model {}`", choose_model(&self.media).model.name)).into())
    }

    /// Whether `model` can load files of its kind at all.
    fn suits(&self, model: &Model) -> bool {
        let Media { tape, cartridge, .. } = &self.media;
        match cartridge {
            Some(_) => model == guess_model(&self.media).model,
            None if *tape == Tape::default() => true,
            None => (model.saving == Saving::Files) == tape.programs.is_empty(),
        }
    }

    fn names_another(&self, model: &Model) -> bool {
        self.media.hint.as_ref().is_some_and(|it| it.is_stated && it.machine != Machine::of(model))
    }
}

/// Each file of a tape, and any cartridge, as text and as JSON.
pub fn describe(
    tape: &Tape,
    cartridge: Option<&Cartridge>,
    dialect: Dialect,
) -> Vec<(String, Value)> {
    let files = items(tape).into_iter().map(|item| describe_file(&item, dialect));
    files.chain(cartridge.map(describe_cartridge)).collect()
}

/// The BASIC of each thing that [`describe`] gives, if it has any. Each is made as it is wanted,
/// since all of a large tape's would take gigabytes.
pub fn listings(media: &Media, dialect: Dialect) -> impl Iterator<Item = Option<String>> {
    let files = items(&media.tape).into_iter().map(move |item| item.program(dialect));
    let lines = media.cartridge.iter().map(Cartridge::basic_lines);
    let programs = files.chain(lines.map(move |lines| Some(Program::read(&lines?, dialect))));
    programs.map(move |program| Some(program?.source(dialect)))
}

fn describe_file(item: &Item, dialect: Dialect) -> (String, Value) {
    let (kind, size, start, remark) = match *item {
        Item::File { header: Some(header), data, .. } => {
            let remark = match header.kind {
                FileKind::PROGRAM if header.start < Header::UNUSED => {
                    format!(", starts at line {}", header.start)
                }
                FileKind::BYTES => format!(" at {}", header.start),
                _ => String::new(),
            };
            (header.kind.title().unwrap_or_default(), data.len(), Some(header.start), remark)
        }
        Item::File { flag, data, .. } => {
            ("Block", data.len(), None, format!(", no header, flag {flag}"))
        }
        Item::Scrap(bytes) => ("Block", bytes.len(), None, ", too short to load".to_owned()),
        Item::Image(program) => {
            let line = item.program(dialect).and_then(|lines| item.autostart(&lines));
            let remark = line.map(|line| format!(", starts at line {line}")).unwrap_or_default();
            ("Program", program.image.len(), Some(Zx81Program::ORIGIN), remark)
        }
    };
    let name = item.name(dialect);
    let text = format!("  {kind:7}  {name:10}  {size:5} bytes{remark}");
    (text, json!({"kind": kind, "name": name, "size": size, "start": start}))
}

/// What starts it and what it has in each bank.
fn describe_cartridge(cartridge: &Cartridge) -> (String, Value) {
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
