//! One reading of the source: lines, labels and the bytes they make.

use tsdev_model::{Diagnostic, Diagnostics, FileId, Loader, Span};

use crate::mnemonic::{self, Directive, Keyword};
use crate::scanner::{Parsed, Scanner};
use crate::symbols::Symbols;
use crate::{Assembly, Options, Placement, Symbol, operand};

const MEMORY_SIZE: u32 = 0x10000;
/// Files that one pass may include, which also bounds how deep they nest.
const INCLUDE_LIMIT: usize = 500;

/// What a pass made.
#[derive(Default)]
pub struct Output {
    memory: Vec<u8>,
    placements: Vec<Placement>,
    own_origin: Option<Span>,
    pub entry: Option<u16>,
    diagnostics: Diagnostics,
    /// Kept apart because an early pass meets many, and suggestions are slow to find.
    undefined: Vec<(String, Span)>,
}

pub struct Pass<'a, 'files, 'external> {
    pub loader: &'a mut Loader<'files>,
    pub symbols: &'a mut Symbols<'external>,
    pub output: Output,
    /// Where the next byte goes. It may pass the end of memory, which is reported once.
    pub address: u32,
    /// The value of `$`.
    pub statement_address: u32,
    /// Where the statement being read calls or jumps.
    pub target: Option<u16>,
    pub ended: bool,
    pub charset: Option<fn(char) -> Option<u8>>,
    emitted: usize,
    open_files: Vec<FileId>,
    includes: usize,
}

impl<'a, 'files, 'external> Pass<'a, 'files, 'external> {
    pub fn run(
        loader: &'a mut Loader<'files>,
        file: FileId,
        symbols: &'a mut Symbols<'external>,
        options: &Options,
    ) -> Output {
        let mut pass = Pass {
            loader,
            symbols,
            output: Output { memory: vec![0; MEMORY_SIZE as usize], ..Output::default() },
            address: options.origin.into(),
            statement_address: options.origin.into(),
            target: None,
            ended: false,
            charset: options.charset,
            emitted: 0,
            open_files: Vec::new(),
            includes: 0,
        };
        if let Err(error) = pass.include(file, None) {
            pass.report(*error);
        }
        pass.output
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.output.diagnostics.push(diagnostic);
    }

    pub fn undefined(&mut self, name: &str, span: Span) {
        if self.output.undefined.len() < Diagnostics::LIMIT {
            self.output.undefined.push((name.to_owned(), span));
        }
    }

    pub fn set_origin(&mut self, address: u32, span: Span) {
        self.address = address;
        if self.output.placements.is_empty() {
            self.output.own_origin = Some(span);
        }
    }

    pub fn emit(&mut self, bytes: &[u8]) {
        let start = self.address as usize;
        if let Some(room) = self.output.memory.get_mut(start..start + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.address = (start + bytes.len()).min(1 << 30) as u32;
        self.emitted += bytes.len();
    }

    pub fn include(&mut self, file: FileId, named_at: Option<Span>) -> Parsed<()> {
        self.includes += 1;
        if self.open_files.contains(&file) {
            return Err(Diagnostic::error("this file includes itself").at(named_at).into());
        } else if self.includes > INCLUDE_LIMIT {
            let message = format!("more than {INCLUDE_LIMIT} files are included");
            return Err(Diagnostic::error(message).at(named_at).into());
        }
        self.open_files.push(file);
        let text = self.loader.sources.file(file).text.clone();
        let mut start = 0;
        for line in text.split('\n') {
            if self.ended {
                break;
            }
            let end = start + line.len();
            if let Err(error) = self.line(&mut Scanner::new(file, &text[..end], start)) {
                self.report(*error);
            }
            start = end + 1;
        }
        self.open_files.pop();
        Ok(())
    }

    fn line(&mut self, line: &mut Scanner) -> Parsed<()> {
        let first_column = line.at;
        while !line.at_line_end() {
            if line.eat(b':') {
                continue;
            }
            let start = line.at;
            self.statement_address = self.address;
            let word = line.word().ok_or_else(|| line.expected("an instruction or a label"))?;
            let in_margin = start == first_column;
            let has_colon = line.byte(0) == b':';
            // `end:` is a label, and so is `.end` in the margin, but `ret` there is an instruction.
            let is_local = in_margin && word.starts_with('.') && line.clone().at_line_end();
            match mnemonic::keyword(word).filter(|_| !(has_colon && in_margin || is_local)) {
                Some(keyword) => self.statement(keyword, line, start)?,
                None => self.label(word, line, start, in_margin)?,
            }
        }
        Ok(())
    }

    fn label(
        &mut self,
        name: &str,
        line: &mut Scanner,
        start: usize,
        in_margin: bool,
    ) -> Parsed<()> {
        let span = line.span_from(start);
        let has_colon = line.eat(b':');
        let mut ahead = *line;
        let next = ahead.word().and_then(mnemonic::keyword);
        let is_constant = next == Some(Keyword::Directive(Directive::Equ)) || ahead.eat(b'=');
        if !(has_colon || is_constant || next.is_some() || in_margin && line.at_line_end()) {
            let error = Diagnostic::error(format!("`{name}` is not an instruction")).at(span);
            let error = error.suggest(name, mnemonic::names());
            return Err(error.or_hint("if it is a label, put a colon after it").into());
        } else if operand::register(name).is_some() {
            let message = format!("`{name}` is a register, so it cannot be a label");
            return Err(Diagnostic::error(message).at(span).into());
        }
        let value = if is_constant {
            *line = ahead;
            let value = self.expression(line)?;
            end_of_statement(line)?;
            value.number
        } else {
            self.symbols.enter_scope(name);
            Some(self.address.into())
        };
        // The rest of the line still counts, so that one mistake does not move later labels.
        if let Some(Err(error)) =
            value.map(|value| self.symbols.define(name, Symbol { value, span }))
        {
            self.report(*error);
        }
        Ok(())
    }

    fn statement(&mut self, keyword: Keyword, line: &mut Scanner, start: usize) -> Parsed<()> {
        let address = self.address;
        match keyword {
            Keyword::Instruction(mnemonic) => self.instruction(mnemonic, line, start),
            Keyword::Directive(directive) => self.directive(directive, line, start),
        }
        .inspect_err(|_| self.emitted = 0)?;
        let (length, target) = (std::mem::take(&mut self.emitted), self.target.take());
        let span = line.span_from(start);
        if length > 0 && self.address <= MEMORY_SIZE {
            self.output.placements.push(Placement {
                address: address as u16,
                length,
                span,
                target,
                is_instruction: matches!(keyword, Keyword::Instruction(_)),
            });
        } else if length > 0 && address <= MEMORY_SIZE {
            self.report(Diagnostic::error("this goes past the end of memory, at 65535").at(span));
        }
        end_of_statement(line)
    }
}

fn end_of_statement(line: &mut Scanner) -> Parsed<()> {
    if line.at_statement_end() { Ok(()) } else { Err(line.expected("the end of the line")) }
}

impl Output {
    pub fn finish(mut self, symbols: &Symbols) -> Assembly {
        /// Each suggestion compares the name with every symbol.
        const SUGGESTION_LIMIT: usize = 50;
        for (index, (name, span)) in self.undefined.iter().enumerate() {
            let error = Diagnostic::error(format!("`{name}` is not defined")).at(*span);
            let known = symbols.names().take_while(|_| index < SUGGESTION_LIMIT);
            self.diagnostics.push(match operand::register(name) {
                Some(_) => error.hint("a register cannot be part of an expression"),
                None => error.suggest(name, known),
            });
        }

        self.placements.sort_by_key(|placement| placement.address);
        let end_of = |placement: &Placement| usize::from(placement.address) + placement.length;
        // Wrong sizes after an error would show overlaps that are not there.
        if !self.diagnostics.has_errors()
            && let Some([first, second]) =
                self.placements.array_windows().find(|[a, b]| end_of(a) > b.address.into())
        {
            self.diagnostics.push(
                Diagnostic::error(format!("address {} is written twice", second.address))
                    .at(second.span)
                    .related(first.span, "also written here")
                    .hint("check the `org` lines"),
            );
        }
        let start = self.placements.first().map_or(0, |placement| placement.address);
        let end = self.placements.iter().map(end_of).max().unwrap_or(0);
        Assembly {
            start,
            bytes: self.memory[start.into()..end].to_vec(),
            own_origin: self.own_origin,
            entry: self.entry,
            symbols: symbols.defined(),
            placements: self.placements,
            diagnostics: self.diagnostics,
        }
    }
}
