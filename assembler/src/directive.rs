//! Directives other than `equ`, which belongs to its label.

use tsdev_model::Span;

use crate::mnemonic::Directive;
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner};

const ANY_SIZE: (i64, i64) = (0, 0x10000);

impl Pass<'_, '_, '_> {
    /// Carries out `directive`, which began at `start`.
    pub fn directive(
        &mut self,
        directive: Directive,
        line: &mut Scanner,
        start: usize,
    ) -> Parsed<()> {
        match directive {
            Directive::Org => {
                let value = self.expression(line)?;
                let address = self.within(value, (0, 0xFFFF), "an address");
                self.set_origin(address as u32, line.span_from(start));
            }
            Directive::Equ => return Err(line.error(start, "`equ` needs a name before it")),
            Directive::Bytes => self.each_item(line, Self::byte_or_string)?,
            Directive::Words => self.each_item(line, |pass, line| {
                let value = pass.expression(line)?;
                let word = pass.word(value);
                pass.emit(&word.to_le_bytes());
                Ok(())
            })?,
            Directive::Space | Directive::Align => {
                let value = self.expression(line)?;
                let mut size = self.within(value, ANY_SIZE, "memory") as u32;
                if directive == Directive::Align {
                    size = self.address.next_multiple_of(size.max(1)) - self.address;
                }
                let filler = if line.eat(b',') { Some(self.expression(line)?) } else { None };
                let filler = filler.map_or(0, |value| self.byte(value));
                self.emit(&vec![filler; size as usize]);
            }
            Directive::Include => {
                let (name, span) = file_name(line)?;
                let file = self.loader.text(&self.loader.beside(span.file, name), Some(span))?;
                self.include(file, Some(span))?;
            }
            Directive::Incbin => {
                let (name, span) = file_name(line)?;
                let bytes = self.loader.bytes(&self.loader.beside(span.file, name), Some(span))?;
                let skipped = self.optional_count(line, bytes.len())?.unwrap_or(0);
                let rest = &bytes[skipped..];
                let length = self.optional_count(line, rest.len())?.unwrap_or(rest.len());
                self.emit(&rest[..length]);
            }
            Directive::End => {
                if !line.at_statement_end() {
                    let value = self.expression(line)?;
                    self.output.entry = Some(self.word(value));
                }
                self.ended = true;
            }
        }
        Ok(())
    }

    fn each_item(
        &mut self,
        line: &mut Scanner,
        item: fn(&mut Self, &mut Scanner) -> Parsed<()>,
    ) -> Parsed<()> {
        item(self, line)?;
        while line.eat(b',') {
            item(self, line)?;
        }
        Ok(())
    }

    fn byte_or_string(&mut self, line: &mut Scanner) -> Parsed<()> {
        if matches!(line.peek(), b'"' | b'\'') {
            let mut ahead = *line;
            let bytes = ahead.string(self.charset)?;
            // Otherwise it begins an expression, such as 'a'+128.
            if ahead.at_operand_end() {
                *line = ahead;
                self.emit(&bytes);
                return Ok(());
            }
        }
        let value = self.expression(line)?;
        let byte = self.byte(value);
        self.emit(&[byte]);
        Ok(())
    }

    fn optional_count(&mut self, line: &mut Scanner, most: usize) -> Parsed<Option<usize>> {
        if !line.eat(b',') {
            return Ok(None);
        }
        let value = self.expression(line)?;
        Ok(Some(self.within(value, (0, most as i64), "the file") as usize))
    }
}

/// A file name, quoted or bare. Backslashes in it separate folders.
fn file_name<'a>(line: &mut Scanner<'a>) -> Parsed<(&'a str, Span)> {
    let start = line.mark();
    let name = match line.byte(0) {
        b'"' | b'\'' => line.quoted()?,
        _ if line.at_operand_end() => return Err(line.expected("a file name")),
        _ => line.take_while(|byte| !matches!(byte, b' ' | b'\t' | b';' | b',')),
    };
    Ok((name, line.span_from(start)))
}
