//! Compiling the main program, and carrying its code on the tape.

use std::sync::Arc;

use tsdev_basic::{CompilerMarks, Line, Program};
use tsdev_compiler::{Carrier, Compilation, Options, compile};
use tsdev_model::zx81::{PROGRAM_START, sysvar};
use tsdev_model::{Diagnostic, Diagnostics, Saving, Warning};
use tsdev_tape::{FileKind, Header, Tape};

use crate::cassette::File;
use crate::{Autostart, Build};

/// How a program's file starts it.
struct Saved<'a> {
    /// None if it waits for RUN.
    line: Option<u16>,
    variables: &'a [u8],
}

/// The word of a ZX81's image that is at `address`.
fn word_in(image: &[u8], address: u16) -> Option<u16> {
    let bytes = image.get(usize::from(address - sysvar::VERSN)..)?.first_chunk()?;
    Some(u16::from_le_bytes(*bytes))
}

fn set_word_in(image: &mut [u8], address: u16, value: u16) {
    image[usize::from(address - sysvar::VERSN)..][..2].copy_from_slice(&value.to_le_bytes());
}

/// The header and the bytes of a file that is only those.
fn parts_of(tape: &Tape) -> Option<(Header, &[u8])> {
    let [header, data] = &tape.blocks[..] else { return None };
    let header = Header::of_block(header).filter(|it| it.kind == FileKind::PROGRAM)?;
    let data = data.get(1..data.len().checked_sub(1)?)?;
    (data.len() == usize::from(header.length)).then_some((header, data))
}

/// `bytes` start with a program of `size` bytes.
fn carried(carrier: &Carrier, bytes: &[u8], size: usize) -> Vec<u8> {
    let entry: Vec<u8> = carrier.entry.iter().flat_map(Line::bytes).collect();
    let (before, after) = bytes[..size].split_at(carrier.offset);
    [before, &entry, after, &carrier.hidden.bytes(), &bytes[size..]].concat()
}

impl Build {
    /// The main program as its tape loads it, with any compiled code in it.
    pub fn loaded_program(&self) -> Program {
        match &self.compiled {
            Some(compiled) => compiled.carrier.around(&self.program),
            None => self.program.clone(),
        }
    }

    /// None if the file is more than the program and its variables.
    fn saved<'a>(&self, tape: &'a Tape) -> Option<Saved<'a>> {
        let size = self.program.stored_size();
        if self.model.saving == Saving::Files {
            let (header, data) =
                parts_of(tape).filter(|(it, _)| usize::from(it.program_length) == size)?;
            let has_line = self.program.lines.iter().any(|line| line.number >= header.start);
            let line = (header.start < Header::UNUSED && has_line).then_some(header.start);
            return Some(Saved { line, variables: data.get(size..)? });
        }
        let image = &tape.programs.first()?.image;
        if !self.blocks.is_empty() {
            return Some(Saved {
                line: Some(self.program.saved.start.unwrap_or(0)),
                variables: &[],
            });
        }
        let offset =
            |pointer: u16| Some(usize::from(word_in(image, pointer)?.checked_sub(sysvar::VERSN)?));
        let end = PROGRAM_START + size as u16;
        let next = word_in(image, sysvar::NXTLIN).filter(|it| (PROGRAM_START..end).contains(it));
        let mut lines = self.analyses()[0].lines.iter();
        let line = match next {
            Some(next) => {
                Some(lines.find(|it| it.bytes.start == usize::from(next - PROGRAM_START))?.number)
            }
            None => None,
        };
        let variables =
            image.get(offset(sysvar::VARS)?..offset(sysvar::E_LINE)?.checked_sub(1)?)?;
        (word_in(image, sysvar::D_FILE) == Some(end)).then_some(Saved { line, variables })
    }

    /// The lowest address above BASIC that the build or its tape has a use for. `others` are the
    /// tape's other programs, which may lower RAMTOP before this one is loaded.
    fn ceiling(&self, others: &[Program]) -> u16 {
        let start = self.program_start();
        let files = self.cassette.files.iter().flat_map(|file| file.tape.headers());
        let loaded = files.filter(|it| it.kind == FileKind::BYTES).map(|it| it.start);
        let is_clear =
            |action| action == tsdev_basic::grammar::Action::Command(tsdev_model::token::CLEAR);
        let clears = others.iter().flat_map(|program| {
            tsdev_basic::Analysis::of(program, self.model.dialect).operands(is_clear)
        });
        let kept = clears.flatten().chain(self.clear).map(|last| last.saturating_add(1));
        let end = usize::from(start) + self.program.stored_size();
        loaded.chain(kept).filter(|it| usize::from(*it) > end).fold(self.memory().top(), u16::min)
    }

    fn try_compile(
        &self,
        marks: &CompilerMarks,
        others: &[Program],
    ) -> Result<Compilation, Diagnostic> {
        let refusal = |cause: &str| {
            Diagnostic::error(format!("the program cannot be compiled: {cause}")).at(marks.first)
        };
        if self.is_cartridge() {
            return Err(refusal("a cartridge runs its BASIC where it lies"));
        }
        let (_, late) = self.files_around_main();
        let Some(main) =
            late.first().filter(|_| self.image.is_none() && !self.cassette.has_no_basic)
        else {
            return Err(refusal("the project has no BASIC"));
        };
        let saved =
            self.saved(&main.tape).ok_or_else(|| refusal("its file holds more than BASIC"))?;
        let stored = self.program.bytes();
        let bytes_of = |range: std::ops::Range<usize>| {
            let in_rem = range.start.checked_sub(self.program_start().into());
            self.bytes_at(&range).or_else(|| stored.get(in_rem?..)?.get(..range.len()))
        };
        // Which page will be in the window is not known, so neither is the code there.
        let instructions = self.map.instructions();
        let instructions =
            instructions.filter(|it| self.pages.is_empty() || it.range().end <= 0xC000);
        let instructions = instructions
            .filter_map(|it| Some((it.runs_at, bytes_of(it.address.into()..it.end())?)));
        let options = Options {
            model: self.model,
            program_start: self.program_start(),
            ceiling: self.ceiling(others),
            start_line: saved.line,
            saved_variables: saved.variables,
            marks,
            instructions: instructions.collect(),
        };
        compile(&self.program, &self.analyses()[0], &options)
    }

    /// Gives a finished build its compiled code.
    pub(crate) fn compile(
        &mut self,
        marks: &CompilerMarks,
        others: &[Program],
        diagnostics: &mut Diagnostics,
    ) {
        let compiled = match self.try_compile(marks, others) {
            Ok(compiled) => compiled,
            Err(error) => return diagnostics.push(error.hint("`--no-compile` builds it as it is")),
        };
        for remark in compiled.remarks.iter().filter(|it| it.is_final) {
            let message =
                format!("once this is reached the program is interpreted, since {}", remark.cause);
            diagnostics.push(Diagnostic::warning(Warning::NotCompiled, message).at(remark.span));
        }
        for directive in &compiled.idle_paces {
            let message = "this `#pace` does nothing, since no compiled statement follows it";
            diagnostics.push(Diagnostic::warning(Warning::NotCompiled, message).at(*directive));
        }
        let region = crate::Region {
            kind: crate::map::RegionKind::Code,
            name: "compiled BASIC".to_owned(),
            start: compiled.origin,
            size: compiled.bytes.len(),
            span: None,
        };
        self.free = self.free.saturating_sub(region.size);
        let regions = &mut self.map_mut().regions;
        regions.push(region);
        regions.sort_by_key(|region| region.start);
        self.compiled = Some(Arc::new(compiled));
    }

    /// Puts the compiled code into the main program's file, which then starts at its entry line.
    pub(crate) fn carry_compiled(&self, main: &mut File, autostart: Autostart) {
        let Some(Compilation { carrier, .. }) = self.compiled.as_deref() else { return };
        let size = self.program.stored_size();
        let starts_itself = autostart != Autostart::None
            && self.saved(&main.tape).is_some_and(|it| it.line.is_some());
        if let Some((header, data)) = parts_of(&main.tape) {
            let bytes = carried(carrier, data, size);
            let header = Header {
                length: bytes.len() as u16,
                start: if starts_itself { carrier.entry[0].number } else { header.start },
                program_length: (size + bytes.len() - data.len()) as u16,
                ..header
            };
            main.tape = Tape::default();
            main.tape.add_file(header, &bytes);
        }
        for file in &mut main.tape.programs {
            if !self.blocks.is_empty() {
                file.image = self.image_of(&self.loaded_program(), autostart, true);
                continue;
            }
            let (system, rest) = file.image.split_at(usize::from(PROGRAM_START - sysvar::VERSN));
            let mut image = [system, &carried(carrier, rest, size)].concat();
            let (end, growth) =
                (PROGRAM_START + size as u16, (image.len() - file.image.len()) as u16);
            for pointer in (sysvar::D_FILE..=sysvar::STKEND).step_by(2).chain([sysvar::NXTLIN]) {
                if let Some(address) = word_in(&image, pointer).filter(|it| *it >= end) {
                    set_word_in(&mut image, pointer, address.wrapping_add(growth));
                }
            }
            if starts_itself {
                set_word_in(&mut image, sysvar::NXTLIN, PROGRAM_START + carrier.offset as u16);
            }
            file.image = image;
        }
    }
}
