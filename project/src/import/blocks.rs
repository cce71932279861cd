//! Each file of a tape as a `[[block]]`.

use tsdev_basic::Program;
use tsdev_basic::grammar::Payload;
use tsdev_graphics::{Drawing, Screen, write_text_sheet};
use tsdev_model::{Model, display};
use tsdev_tape::{DATA_FLAG, FileKind, Header, Tape, Zx81Program};

use super::assembler::Tracer;
use super::{Form, Item, Stems, items, program, quoted};
use crate::cassette::array_start;
use crate::{Autostart, Build};

const LONGEST_LOADER: usize = 400;
const CELL_SIZE: usize = 8;
const FONT_SIZE: usize = 96 * CELL_SIZE;

struct Importer<'a> {
    tape: &'a Tape,
    tracer: Tracer,
    stems: Stems,
}

/// The program that is left running: one that loads the next is only its loader, if it is short
/// or the next is longer.
fn main_index(programs: &[Option<Program>], model: &Model) -> Option<usize> {
    let mut all = programs.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
    let mut main = all.next()?;
    for next in all {
        let chains = main
            .1
            .loads(model.dialect)
            .iter()
            .any(|it| matches!(it.payload, Payload::Program { .. }));
        if !chains || main.1.stored_size() > next.1.stored_size().max(LONGEST_LOADER) {
            break;
        }
        main = next;
    }
    Some(main.0)
}

pub fn forms(tape: &Tape, model: &'static Model) -> Vec<Vec<Form>> {
    let items = items(tape);
    let programs: Vec<Option<Program>> = items.iter().map(|it| it.program(model.dialect)).collect();
    let mut tracer = Tracer::new(model, programs.iter().flatten());
    for (item, program) in items.iter().zip(&programs) {
        let remarks = program.iter().flat_map(|program| program::remarks(program, model));
        remarks.for_each(|(_, origin, bytes)| tracer.follow(bytes, origin));
        if let Item::File {
            header: Some(header @ Header { kind: FileKind::BYTES, .. }),
            data,
            ..
        } = item
        {
            tracer.follow(data, header.start);
        }
    }
    let (main, mut importer) =
        (main_index(&programs, model), Importer { tape, tracer, stems: Stems::default() });
    importer.stems.take("main", "");
    let forms = |(index, (item, program)): (usize, (&Item, &Option<Program>))| {
        let name = item.name(model.dialect);
        let stem = match program {
            _ if main == Some(index) => "main".to_owned(),
            Some(_) if main > Some(index) => importer.stems.take("loader", ""),
            _ => importer.stems.take(&name, "block"),
        };
        let mut base = Form::default();
        if !name.is_empty() || matches!(item, Item::File { header: Some(_), .. }) {
            base.set("name", quoted(&name));
        }
        let (path, mut forms) =
            importer.item(base, item, program.as_ref(), &stem, main == Some(index));
        for form in &mut forms {
            form.block = format!("\n[[block]]\nsource = {}\n{}", quoted(&path), form.block);
        }
        forms
    };
    items.iter().zip(&programs).enumerate().map(forms).collect()
}

/// Says how `header` differs from the `usual` one for its file.
fn set_false_fields(form: &mut Form, header: Header, usual: Header) {
    let fields = [
        ("length", header.length, usual.length),
        ("start", header.start, usual.start),
        ("spare", header.program_length, usual.program_length),
    ];
    let odd = fields.iter().filter(|(_, found, usual)| found != usual);
    let odd: Vec<String> = odd.map(|(key, found, _)| format!("{key} = {found}")).collect();
    if !odd.is_empty() {
        form.set("header", format!("{{ {} }}", odd.join(", ")));
    }
}

fn udg_table(path: &str) -> String {
    format!("\n[[udg]]\nsheet = {}\n", quoted(path))
}

/// UDGs or a font, with a sprite for each cell.
fn sheet(bytes: &[u8]) -> String {
    let name = |index: usize| match bytes.len() {
        FONT_SIZE => format!("char_{}", 32 + index),
        _ => format!("udg_{}", char::from(b'a' + index as u8)),
    };
    let drawing = |(index, cell)| Drawing::from_bytes(&name(index), 1, cell);
    write_text_sheet(&bytes.chunks(CELL_SIZE).enumerate().map(drawing).collect::<Vec<_>>())
}

fn set_autostart(form: &mut Form, program: &Program, line: Option<u16>) -> Autostart {
    match line {
        Some(line) if program.lines.first().map_or(0, |it| it.number) == line => {
            return Autostart::FirstLine;
        }
        Some(line) => form.set("autostart", line),
        None => form.set("autostart", false),
    }
    line.map_or(Autostart::None, Autostart::Line)
}

impl Importer<'_> {
    /// The path of its source, and its forms.
    fn item(
        &self,
        mut form: Form,
        item: &Item,
        program: Option<&Program>,
        stem: &str,
        is_main: bool,
    ) -> (String, Vec<Form>) {
        let assembler = format!("src/{stem}.asm");
        if let Item::File { flag, data, checksum, .. } = *item {
            if flag != DATA_FLAG {
                form.set("flag", flag);
            }
            if data.iter().fold(flag, |sum, byte| sum ^ byte) != checksum {
                form.set("checksum", checksum);
            }
        }
        let state = match (*item, program) {
            (Item::Image(Zx81Program { image, .. }), Some(program))
                if !program.lines.is_empty() =>
            {
                let autostart = set_autostart(&mut form, program, item.autostart(program));
                let first = Build::first_to_run(program, autostart);
                (*image != Build::bare_image(self.tracer.model, program, autostart))
                    .then(|| self.tracer.zx81_state(image, Some(program.stored_size()), first))
            }
            (Item::Image(Zx81Program { image, .. }), _) => {
                form.add_file(&assembler, self.tracer.zx81_state(image, None, 0));
                return (assembler, vec![form]);
            }
            (Item::File { header: Some(header), data, .. }, Some(program)) => {
                set_autostart(&mut form, program, item.autostart(program));
                let (lines, size) =
                    (program.stored_size(), data.len().min(header.program_length.into()));
                let usual = Header::program(&[], data.len() as u16, item.autostart(program));
                set_false_fields(
                    &mut form,
                    header,
                    Header { program_length: size as u16, ..usual },
                );
                (lines < data.len()).then(|| self.tracer.spectrum_state(data, lines, size))
            }
            (Item::File { header, data, .. }, _) => return self.bytes(form, header, data, stem),
            (Item::Scrap(bytes), _) => {
                form.set("raw", true);
                form.add_file(&assembler, self.tracer.data(bytes));
                return (assembler, vec![form]);
            }
        };
        if let Some(state) = state {
            let path = format!("src/{stem}-state.asm");
            form.add_file(&path, state);
            form.set("state", quoted(&path));
        }
        let forms =
            program.map(|program| program::forms(&form, program, stem, is_main, &self.tracer));
        (format!("src/{stem}.bas"), forms.unwrap_or_default())
    }

    /// Where code on the tape loads a block of this size that has no header: it sets IX and DE.
    fn headerless_address(&self, size: usize) -> Option<u16> {
        let [low, high] = (size as u16).to_le_bytes();
        let windows = self.tape.blocks.iter().flat_map(|block| block.windows(7));
        windows.into_iter().find_map(|code| match *code {
            [0xDD, 0x21, a, b, 0x11, c, d] | [0x11, c, d, 0xDD, 0x21, a, b]
                if [c, d] == [low, high] =>
            {
                Some(u16::from_le_bytes([a, b]))
            }
            _ => None,
        })
    }

    fn bytes(
        &self,
        mut form: Form,
        header: Option<Header>,
        data: &[u8],
        stem: &str,
    ) -> (String, Vec<Form>) {
        let (mut usual, mut address) = (Header::code(&[], data.len() as u16, 0), None);
        match header {
            Some(Header { kind: FileKind::BYTES, start, .. }) => {
                (usual.start, address) = (start, Some(start))
            }
            Some(Header { kind, start, .. }) => {
                let (is_text, letter) =
                    (kind == FileKind::CHARACTERS, ((start >> 8) as u8 & 31).clamp(1, 26));
                let name =
                    format!("{}{}", char::from(b'a' + letter - 1), if is_text { "$" } else { "" });
                form.set("array", quoted(&name));
                usual.start = array_start(letter, is_text);
            }
            None => {
                form.set("header", false);
                // Looking through a tape of many blocks for each would take too long.
                address = (self.tape.blocks.len() < 100)
                    .then(|| self.headerless_address(data.len()))
                    .flatten();
            }
        }
        header.into_iter().for_each(|header| set_false_fields(&mut form, header, usual));
        let is_entered = address.is_some_and(|at| self.tracer.is_entered(at, data.len()));
        let is_screen = data.len() == usize::from(display::SIZE)
            && address.map_or(header.is_none(), |at| at == display::PIXELS || !is_entered);
        let fills_udgs =
            address == Some(Model::UDG_START) && data.len() <= Model::UDG_COUNT * CELL_SIZE;
        let is_sheet = !is_entered
            && address.is_some()
            && !data.is_empty()
            && data.len().is_multiple_of(CELL_SIZE)
            && (fills_udgs
                || data.len() == Model::UDG_COUNT * CELL_SIZE
                || (data.len() == FONT_SIZE && data.starts_with(&[0; CELL_SIZE])));

        let (path, contents, tables) =
            if let Some(screen) = Screen::from_scr(data).ok().filter(|_| is_screen) {
                (format!("gfx/{stem}.png"), screen.png(), None)
            } else if address.is_some_and(|at| usize::from(at) + data.len() > 0x10000) {
                (format!("src/{stem}.bin"), data.to_vec(), None)
            } else if is_sheet {
                let path = format!("gfx/{stem}.udg");
                let tables = fills_udgs.then(|| udg_table(&path));
                (path, sheet(data).into(), tables)
            } else {
                let path = format!("src/{stem}.asm");
                // Code at the top of memory is often saved with the UDGs above it.
                let below = address.and_then(|at| Model::UDG_START.checked_sub(at));
                let split = below.and_then(|size| data.split_at_checked(size.into())).filter(
                    |(code, cells)| {
                        let is_whole = !cells.is_empty() && cells.len().is_multiple_of(CELL_SIZE);
                        is_whole
                            && !code.is_empty()
                            && !self.tracer.is_entered(Model::UDG_START, cells.len())
                    },
                );
                let (data, mut udgs) = (split.map_or(data, |(code, _)| code), String::new());
                if let Some((_, cells)) = split {
                    let path = format!("gfx/{stem}.udg");
                    form.add_file(&path, sheet(cells));
                    form.set("udg", quoted(&path));
                    udgs = udg_table(&path);
                }
                let source = match address {
                    Some(at) => format!(
                        "; Loaded at {at}.\n\n{}",
                        self.tracer.source(data, at, at > display::PIXELS)
                    ),
                    None => self.tracer.data(data),
                };
                let tables = address
                    .filter(|_| is_entered)
                    .map(|at| format!("\n[[code]]\nsource = {}\nat = {at}\n{udgs}", quoted(&path)));
                (path, source.into(), tables)
            };
        form.add_file(&path, contents);
        let linked = tables.map(|tables| Form { tables, ..form.clone() });
        address.into_iter().for_each(|address| form.set("at", address));
        (path, linked.into_iter().chain([form]).collect())
    }
}
