//! Directives that steer sjasmplus or pasmo: understood, passed over with a note, or refused.

use tsdev_model::Span;

use crate::files::file_name;
use crate::mnemonic::{Foreign, Saving};
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner};
use crate::syntax::{SJASMPLUS, Syntax, TASM, ZASM};
use crate::unsupported::{LUA, Z80N};

impl Pass<'_, '_> {
    /// Carries out `foreign`, which began at `start`.
    pub fn foreign(&mut self, foreign: Foreign, line: &mut Scanner, start: usize) -> Parsed<()> {
        let word = &line.text[start..line.at];
        let head = line.span_from(start);
        // To TASM and zasm, `.page` and `.export` are about the listing and the symbol file.
        let is_harmless = matches!(foreign, Foreign::Paging(_) | Foreign::Output)
            && word.starts_with('.')
            && (matches!(self.syntax, TASM | ZASM) || { *line }.at_statement_end());
        if is_harmless && self.syntax != SJASMPLUS {
            line.rest_of_statement();
            return Ok(());
        } else if let Foreign::Paging(mapping) = foreign {
            return self.mapping(mapping, line, head);
        }
        let owner = if foreign == Foreign::Public { Syntax::Pasmo } else { Syntax::Sjasmplus };
        self.suspect(owner, head, || format!("it has `{word}`"));
        match foreign {
            Foreign::Settings => return self.options_directive(line),
            Foreign::Encoding => {
                let (name, _) = file_name(line)?;
                self.characters.is_dos_cyrillic = name.eq_ignore_ascii_case("dos");
                return Ok(());
            }
            Foreign::Relocate(word) => return self.relocate(word, line, head),
            Foreign::Device if self.device(line, head)? => return Ok(()),
            Foreign::Debugging if self.debugging_option(line)? => return Ok(()),
            Foreign::Save(saving) if self.can_save(saving) => return self.save(saving, line, head),
            Foreign::Save(saving @ (Saving::Snapshot | Saving::Tape))
                if self.name_program(saving, line)? =>
            {
                return Ok(());
            }
            Foreign::Lua => self.refuse_lua(word, line, head),
            _ => {}
        }
        line.rest_of_statement();
        if foreign != Foreign::Lua {
            self.note(head, format!("`{word}` is passed over, since tsdev chooses what to write"));
        }
        Ok(())
    }

    fn options_directive(&mut self, line: &mut Scanner) -> Parsed<()> {
        while !line.at_statement_end() {
            let start = line.at;
            let setting = line.take_while(|byte| !b" \t\n\x0C;:".contains(&byte));
            if setting.starts_with("--zxnext") {
                self.refuse(Z80N, line.span_from(start));
            } else if setting.is_empty()
                || !self.settings.apply_sjasmplus(setting, &mut self.saved_settings)
            {
                return Err(line.error(start, format!("tsdev has no setting `{setting}`")));
            }
        }
        Ok(())
    }

    fn refuse_lua(&mut self, word: &str, line: &mut Scanner, head: Span) {
        self.refuse(LUA, head);
        // The script is not assembler, and a word in it could be taken for a directive.
        let is_script = word.len() <= ".lua".len();
        let is_last = |text: &str| text.to_ascii_lowercase().contains("endlua");
        while is_script && !is_last(line.rest_of_line()) && line.at < line.text.len() {
            line.at += 1;
        }
    }
}
