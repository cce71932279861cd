//! The blocks that `savetap` and `tapout` add to a TAP file.

use tsdev_model::{Diagnostic, Span};

use super::SavedKind;
use crate::files::file_name;
use crate::pass::Pass;
use crate::scanner::{Parsed, Scanner};

const HEADER_FLAG: u8 = 0;
const DATA_FLAG: u8 = 0xFF;
/// A block's length is a word, and counts its flag and its checksum.
const BLOCK_LIMIT: usize = 0xFFFF - 2;
const NAME_LENGTH: usize = 10;
/// In a header: no line to start at, or a parameter that has no use.
const UNUSED: u16 = 0x8000;

/// A number is the type in a header.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockKind {
    Basic = 0,
    Numbers = 1,
    Characters = 2,
    Code = 3,
    Headless,
}

/// A block between `tapout` and `tapend`.
pub struct OpenBlock {
    file: usize,
    flag: u8,
    span: Span,
    pub bytes: Vec<u8>,
}

/// Reads `,KIND,`. With no second comma the word is a label to start at.
fn block_kind(line: &mut Scanner) -> Option<BlockKind> {
    let mut ahead = *line;
    ahead.expect(b',').ok()?;
    let kind = match ahead.word()?.to_ascii_lowercase().as_str() {
        "basic" => BlockKind::Basic,
        "numbers" => BlockKind::Numbers,
        "chars" => BlockKind::Characters,
        "code" => BlockKind::Code,
        "headless" => BlockKind::Headless,
        _ => return None,
    };
    ahead.expect(b',').ok()?;
    *line = ahead;
    Some(kind)
}

impl Pass<'_, '_> {
    pub(super) fn save_tape(&mut self, line: &mut Scanner, head: Span) -> Parsed<()> {
        let file = self.saved_file(line)?;
        let Some(kind) = block_kind(line) else {
            return self.save_program(file, SavedKind::LoadingTape, line, head);
        };
        let name = (kind != BlockKind::Headless).then(|| self.tape_name(line)).transpose()?;
        let (start, bytes) = self.saved_memory(line)?;
        let mut flag = DATA_FLAG;
        if let Some(name) = name {
            let length = bytes.len() as u16;
            let [first, second] = self.header_parameters(kind, start, length, line)?;
            let mut header = vec![kind as u8];
            header.extend(name);
            header.extend([length, first, second].into_iter().flat_map(u16::to_le_bytes));
            self.add_block(file, HEADER_FLAG, &header, head);
        } else if let Some(value) = self.further_expression(line)? {
            flag = self.byte(value);
        }
        if self.allows_writing(bytes.len(), head) {
            self.add_block(file, flag, &bytes, head);
        }
        Ok(())
    }

    /// Reads a name and its comma.
    fn tape_name(&mut self, line: &mut Scanner) -> Parsed<Vec<u8>> {
        let mut before = *line;
        let (text, _) = file_name(line)?;
        // A name has no escapes, but a string knows which bytes its file has for other characters.
        let is_plain = text.is_ascii() || !matches!(before.peek(), b'"' | b'\'');
        let mut name = if is_plain { text.into_bytes() } else { self.string(&mut before)? };
        name.resize(NAME_LENGTH, b' ');
        line.expect(b',').map(|()| name)
    }

    /// The last two words of a header, which the source may give.
    fn header_parameters(
        &mut self,
        kind: BlockKind,
        start: u16,
        length: u16,
        line: &mut Scanner,
    ) -> Parsed<[u16; 2]> {
        let at = line.mark();
        let first = self.further_expression(line)?.map(|value| self.word(value));
        let second = self.further_expression(line)?.map(|value| self.word(value));
        Ok(match kind {
            BlockKind::Basic => match first.unwrap_or(UNUSED) {
                number @ (..0x4000 | UNUSED) => [number, second.unwrap_or(length)],
                number => return Err(line.error(at, format!("BASIC has no line {number}"))),
            },
            BlockKind::Numbers | BlockKind::Characters => {
                let letter = first.unwrap_or(0).max(1) & 0x1F;
                if !(1..=26).contains(&letter) {
                    return Err(line.error(at, "an array's name is a letter"));
                }
                let marks = if kind == BlockKind::Numbers { 0x80 } else { 0xC0 };
                [(marks | letter) << 8, UNUSED]
            }
            BlockKind::Code | BlockKind::Headless => {
                [first.unwrap_or(start), second.unwrap_or(UNUSED)]
            }
        })
    }

    pub(super) fn open_block(&mut self, line: &mut Scanner, span: Span) -> Parsed<()> {
        self.close_block();
        let file = self.saved_file(line)?;
        let flag = self.further_expression(line)?.map_or(DATA_FLAG, |value| self.byte(value));
        self.output.saved.block = Some(OpenBlock { file, flag, span, bytes: Vec::new() });
        Ok(())
    }

    pub(super) fn close_block(&mut self) {
        if let Some(OpenBlock { file, flag, span, bytes }) = self.output.saved.block.take() {
            self.add_block(file, flag, &bytes, span);
        }
    }

    fn add_block(&mut self, file: usize, flag: u8, bytes: &[u8], span: Span) {
        if bytes.len() > BLOCK_LIMIT {
            let message = format!("{} bytes do not fit in a tape's block", bytes.len());
            let hint = format!("it holds at most {BLOCK_LIMIT}");
            return self.report(Diagnostic::error(message).at(span).hint(hint));
        }
        let file = &mut self.output.saved.list[file];
        if file.kind == SavedKind::Bytes {
            file.kind = SavedKind::Tape;
        }
        file.bytes.extend((bytes.len() as u16 + 2).to_le_bytes());
        file.bytes.push(flag);
        file.bytes.extend(bytes);
        file.bytes.push(bytes.iter().fold(flag, |sum, byte| sum ^ byte));
    }
}
