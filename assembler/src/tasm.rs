//! The directives that only the Telemark assembler has, from its manual for version 3.2.

use tsdev_model::Span;

use crate::Content;
use crate::define::Define;
use crate::mnemonic::Tasm;
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner};
use crate::syntax::Syntax;

impl Pass<'_, '_> {
    /// Carries out `directive`, which began at `start`.
    pub fn tasm(&mut self, directive: Tasm, line: &mut Scanner, start: usize) -> Parsed<()> {
        let word = &line.text[start..line.at];
        let head = line.span_from(start);
        self.suspect(Syntax::Tasm, head, || format!("it has `{word}`"));
        match directive {
            Tasm::Checksum => {
                let from = self.read_address(line)? as usize;
                let bytes = self.bytes_at(from..self.address);
                let sum = bytes.iter().fold(0u8, |sum, byte| sum.wrapping_add(*byte));
                self.spend(bytes.len() / 16, head);
                self.put_data(&[sum], Content::Values { size: 1 }, line.span_from(start));
            }
            Tasm::LocalPrefix => {
                let at = line.mark();
                let [prefix @ (b'_' | b'?' | b'@' | b'.')] = self.string(line)?[..] else {
                    return Err(line.error(at, "a local label can start with `_`, `?`, `@` or `.`"));
                };
                self.scope.local_prefix = Some(prefix);
            }
            Tasm::ContinueDefine => self.continue_define(line, head)?,
        }
        Ok(())
    }

    fn continue_define(&mut self, line: &mut Scanner, head: Span) -> Parsed<()> {
        let more = line.rest_of_code();
        let Some(Define::Text(text) | Define::Function(_, text)) =
            self.defines.get_mut(&self.last_define)
        else {
            return Err(line.error(line.at, "`#defcont` needs a `#define` before it"));
        };
        *text = [text, " ", more].concat().into();
        let length = text.len();
        self.spend(length, head);
        Ok(())
    }
}
