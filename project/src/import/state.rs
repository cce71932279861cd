//! What was saved with a program, as assembler that still fits when the program changes size.

use std::ops::Range;

use tsdev_basic::Number;
use tsdev_model::zx81::PROGRAM_START;
use tsdev_model::zx81::charset::{self, NEWLINE};
use tsdev_model::zx81::sysvar::{D_FILE, E_LINE, NXTLIN, VARS, VERSN};

use super::assembler::{INDENT, Tracer};
use super::contents::word_at;
use crate::cassette::{AUTOSTART, PROGRAM_SIZE, VARIABLES};
use crate::memory::ADDRESS_SPACE;

/// The system variables that hold an address which moves with the end of the program.
const POINTERS: [&str; 10] =
    ["D_FILE", "DF_CC", "VARS", "DEST", "E_LINE", "CH_ADD", "X_PTR", "STKBOT", "STKEND", "NXTLIN"];

/// The size of the variable that starts `bytes`, and what it is.
fn variable(bytes: &[u8], is_zx81: bool) -> Option<(usize, String)> {
    let (first, rest) = bytes.split_first()?;
    let letter =
        char::from_u32(u32::from(first & 31) + u32::from(b'a') - if is_zx81 { 6 } else { 1 })?;
    let length = || rest.first_chunk().map(|it| 3 + usize::from(u16::from_le_bytes(*it)));
    let value = |at: usize| Some(Number(*bytes.get(at..)?.first_chunk()?).to_f64() as f32);
    let found = match first >> 5 {
        _ if !letter.is_ascii_lowercase() => return None,
        0b010 => (length()?, format!("{letter}$")),
        0b011 => (6, format!("{letter} = {}", value(1)?)),
        0b100 => (length()?, format!("the array {letter}")),
        0b101 => {
            let end = 2 + rest.iter().position(|code| code & 0x80 != 0)?;
            let shown = |code: &u8| {
                if is_zx81 { charset::decode(code & 0x7F) } else { Some(char::from(code & 0x7F)) }
            };
            let name: String = bytes[1..end]
                .iter()
                .filter_map(shown)
                .filter(char::is_ascii_alphanumeric)
                .collect();
            (end + 5, format!("{letter}{} = {}", name.to_lowercase(), value(end)?))
        }
        0b110 => (length()?, format!("the array {letter}$")),
        0b111 => (if is_zx81 { 18 } else { 19 }, format!("FOR {letter}, now {}", value(1)?)),
        _ => return None,
    };
    (found.0 <= bytes.len()).then_some(found)
}

impl Tracer {
    fn variables(&self, mut bytes: &[u8], mut address: u16) -> String {
        let mut source = format!("\n{VARIABLES}:\n");
        while let Some((size, title)) = variable(bytes, self.model.dialect.is_zx81()) {
            source += &format!("; {title}\n{}", self.source(&bytes[..size], address, false));
            (bytes, address) = (&bytes[size..], address.wrapping_add(size as u16));
        }
        source + &self.source(bytes, address, false)
    }

    /// What follows a Spectrum's `lines` bytes of lines, in a file whose program takes `program`.
    pub fn spectrum_state(&self, data: &[u8], lines: usize, program: usize) -> String {
        let start = usize::from(self.model.program_start());
        let fits = start + data.len() <= ADDRESS_SPACE;
        let address = |offset: usize| if fits { start + offset } else { offset - lines } as u16;
        let origin = if fits {
            String::new()
        } else {
            format!("{INDENT}org 0 ; It is too long for memory.\n")
        };
        format!("; What was saved after the program's lines.\n{origin}")
            + &self.source(&data[lines..program], address(lines), true)
            + &self.variables(&data[program..], address(program))
    }

    fn display(&self, bytes: &[u8], address: u16) -> String {
        if self.is_entered(address, bytes.len()) {
            return self.source(bytes, address, false);
        }
        let row = |row: &[u8]| {
            let text = row.strip_suffix(&[NEWLINE]).filter(|it| !it.is_empty()).and_then(|codes| {
                let is_plain = |it: &char| *it != '"' && it.len_utf16() == 1;
                codes
                    .iter()
                    .map(|code| charset::decode(*code).filter(is_plain))
                    .collect::<Option<String>>()
            });
            text.map_or_else(
                || self.data(row),
                |text| format!("{INDENT}db \"{text}\",${NEWLINE:02X}\n"),
            )
        };
        bytes.split_inclusive(|code| *code == NEWLINE).map(row).collect()
    }

    /// All of a ZX81's image but its `lines` bytes of lines. `autostart` is the address that the
    /// manifest's choice of line gives.
    pub fn zx81_state(&self, image: &[u8], lines: Option<usize>, autostart: u16) -> String {
        let mut source = "; Memory as it was saved.\n".to_owned();
        let (start, end) = (usize::from(PROGRAM_START), usize::from(VERSN) + image.len());
        if end < start || end > 0xFFFF {
            return source + &self.source(image, VERSN, false);
        }
        let bytes =
            |range: &Range<usize>| &image[range.start - usize::from(VERSN)..][..range.len()];
        let pointer = |address: u16| word_at(image, address).map_or(0, usize::from);
        let rest = start + lines.unwrap_or(0);
        let variables = Some(pointer(VARS)).filter(|it| (rest..=end).contains(it)).unwrap_or(end);
        let display =
            Some(pointer(D_FILE)).filter(|it| (rest..=variables).contains(it)).unwrap_or(variables);
        let labels = [
            (end, "saved_end"),
            (variables, VARIABLES),
            (display, "display_file"),
            (rest, "after_lines"),
        ];
        let named = |address: u16| match pointer(address) {
            value if address == NXTLIN && value == autostart.into() && lines.is_some() => {
                AUTOSTART.to_owned()
            }
            value => match labels
                .iter()
                .find(|(label, _)| *label <= value && (value < end + 256 || address == E_LINE))
            {
                Some((label, name)) if *label == value => name.to_string(),
                Some((label, name)) => format!("{name}+{}", value - label),
                None => value.to_string(),
            },
        };

        let mut system: Vec<(&str, u16)> =
            self.model.symbols().filter(|(_, at)| *at >= VERSN).collect();
        system.push(("", PROGRAM_START));
        if self.is_entered(VERSN, start - usize::from(VERSN)) {
            source += "; Some of these system variables are also run as code.\n";
        }
        for [(name, from), (_, to)] in system.array_windows() {
            let text = match POINTERS.contains(name) && to - from == 2 {
                true => format!("{INDENT}dw {}\n", named(*from)),
                false => self.data(bytes(&((*from).into()..(*to).into()))),
            };
            let (first, others) = text.split_once('\n').unwrap_or_default();
            source += &format!("{first:41} ; {name}\n{others}");
        }
        source.extend(lines.map(|_| format!("\n{INDENT}ds {PROGRAM_SIZE}\n")));
        source +=
            &format!("\nafter_lines:\n{}", self.source(bytes(&(rest..display)), rest as u16, true));
        source += &format!(
            "\ndisplay_file:\n{}",
            self.display(bytes(&(display..variables)), display as u16)
        );
        source + &self.variables(bytes(&(variables..end)), variables as u16) + "\nsaved_end:\n"
    }
}
