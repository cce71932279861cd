//! A build as a tape: a loader if one is needed, the blocks, the program, then its parts.

use tsdev_basic::grammar::{check_line, with_hidden};
use tsdev_basic::{Line, Program, tokenise};
use tsdev_model::{Family, Model, charset};
use tsdev_tape::{Format, Header, Tape};

use crate::Build;

/// Whether the program starts once it has loaded. A loader always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Autostart {
    #[default]
    FirstLine,
    Line(u16),
    None,
}

/// `name` in the machine's characters, cut to the ten that a tape holds.
pub(crate) fn tape_name(name: &str) -> Vec<u8> {
    let codes: Vec<u8> =
        name.chars().take(10).map(|character| charset::encode(character).unwrap_or(b'?')).collect();
    codes.trim_ascii_end().to_vec()
}

/// A line that tsdev writes itself.
pub(crate) fn generated_line(number: u16, text: &str, model: &Model) -> Line {
    let typed = tokenise(text, model.dialect).bytes;
    Line::new(number, with_hidden(&typed, &check_line(&typed, model.dialect).hidden), model.dialect)
}

/// The most that a loader takes: 17 bytes for CLEAR, 9 for each block and 8 for the program.
pub(crate) fn size_for(blocks: usize) -> usize {
    17 + blocks * 9 + 8
}

fn add_program(tape: &mut Tape, name: &str, program: &Program, autostart: Autostart) {
    let line = match autostart {
        Autostart::FirstLine => Some(program.lines.first().map_or(0, |line| line.number)),
        Autostart::Line(number) => Some(number),
        Autostart::None => None,
    };
    let bytes = program.bytes();
    tape.add_file(Header::program(&tape_name(name), bytes.len() as u16, line), &bytes);
}

impl Build {
    /// The format that suits the model, and holds all of the tape.
    pub fn usual_format(&self) -> Format {
        match self.model.dialect.family {
            Family::Spectrum => Format::Tap,
            Family::Zx81 if self.parts.is_empty() => Format::P,
            Family::Zx81 => Format::P81,
        }
    }

    pub fn tape(&self, autostart: Autostart) -> Tape {
        if self.model.dialect.is_zx81() {
            return self.zx81_tape(autostart);
        }
        let mut tape = Tape::default();
        if !self.blocks.is_empty() {
            add_program(&mut tape, &self.name, &self.loader(), Autostart::FirstLine);
        }
        for block in &self.blocks {
            tape.add_file(
                Header::code(&tape_name(&block.name), block.bytes.len() as u16, block.address),
                &block.bytes,
            );
        }
        add_program(&mut tape, &self.name, &self.program, autostart);
        tape.blocks.extend(self.parts_tape().blocks);
        tape
    }

    /// What is left on the tape once the main program has loaded.
    pub fn parts_tape(&self) -> Tape {
        if self.model.dialect.is_zx81() {
            return self.zx81_parts();
        }
        let mut tape = Tape::default();
        self.parts.iter().for_each(|part| {
            add_program(&mut tape, &part.name, &part.program, Autostart::FirstLine)
        });
        tape
    }

    /// A program of its own, so that the user's lines and memory are exactly as written.
    fn loader(&self) -> Program {
        let clear = self.clear.map(|address| format!("CLEAR {address}"));
        let loads = self.blocks.iter().map(|_| "LOAD \"\"CODE".to_owned());
        let statements = clear.into_iter().chain(loads).chain(["LOAD \"\"".to_owned()]);
        Program {
            lines: (1..)
                .zip(statements)
                .map(|(number, text)| generated_line(number, &text, self.model))
                .collect(),
        }
    }
}
