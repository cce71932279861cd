//! Each statement's Z80, with its addresses, bytes and T-states.

use std::fmt::Write;
use std::ops::Range;

use tsdev_assembler::decode;
use tsdev_basic::{Analysis, list_line};

use crate::Compilation;
use crate::assembly::Line;
use crate::plan::Mode;

impl Compilation {
    /// `analysis` is the one that was compiled.
    pub fn listing(&self, analysis: &Analysis) -> String {
        let mut out = String::new();
        let offsets = self.generated.code.offsets();
        for (index, lines) in self.generated.statements.iter().enumerate() {
            let statement = &analysis.statements[index];
            let position = self.program.statements[index].position;
            let text = list_line(analysis.text(statement), analysis.dialect);
            let note = match self.plan.modes[index] {
                _ if !statement.is_active() && self.code_of[index].is_empty() => continue,
                Mode::Compiled => String::new(),
                Mode::Unreached => "  ; not reached".to_owned(),
                Mode::Interpreted(None) => "  ; interpreted".to_owned(),
                Mode::Interpreted(Some(cause)) => format!("  ; interpreted, since {cause}"),
                Mode::Final(cause) => format!("  ; interpreted from here on, since {cause}"),
            };
            let _ = writeln!(out, "{}:{} {}{note}", position.line, position.statement, text.trim());
            self.list(&mut out, lines.start + 1..lines.end, &offsets);
        }
        if !self.generated.routines.is_empty() {
            out.push_str("Functions, and the accessors of arrays\n");
            self.list(&mut out, self.generated.routines.clone(), &offsets);
        }
        out
    }

    fn list(&self, out: &mut String, lines: Range<usize>, offsets: &[usize]) {
        for index in lines {
            let line = &self.generated.code.lines[index];
            let offset = self.runtime_size + offsets[index];
            let (address, bytes) =
                (self.origin + offset as u16, &self.bytes[offset..][..line.size()]);
            let is_data = matches!(line, Line::Text { text, .. } if text.starts_with("db ") || text.starts_with("dw "));
            let time = decode(bytes, address).filter(|_| !is_data).map(|it| it.timing.to_string());
            let hex: Vec<String> = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let indent = if matches!(line, Line::Label(_)) { "" } else { " " };
            let _ = write!(
                out,
                "       {address:04X}  {:11} {:>5}  {indent}",
                hex.join(" "),
                time.unwrap_or_default()
            );
            line.write(out);
            out.push('\n');
        }
    }
}
