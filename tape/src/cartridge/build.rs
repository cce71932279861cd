//! Making cartridges. Code is given as addresses and the bytes that go there.

use std::ops::Range;

use super::headers::lines_end;
use super::{Aros, BLANK, Bank, Cartridge, Chunk, Language, boxed};
use crate::damage::refuse;
use crate::{FileKind, Header, Refusal, Tape};

const BANK_SIZE: usize = 0x10000;
const END_OF_LINES: u8 = 0x80;
/// The ROM keeps its channels in the first of the bytes that machine code reserves.
const CHANNELS_SIZE: u16 = 21;
/// From $6840 to the end of chunk 3, above which the cartridge may hide the RAM.
const MOST_RESERVED: u16 = 0x8000 - 0x6840 - CHANNELS_SIZE;

/// A DOCK bank being filled.
struct Layout {
    memory: Vec<u8>,
    /// What has been placed, by name.
    used: Vec<(Range<usize>, &'static str)>,
}

impl Cartridge {
    /// A BASIC program, as lines without variables, and any `code` that it calls with USR. It can
    /// start only at its first line. The caller must see that it has no DEF FN.
    pub fn basic(
        lines: &[u8],
        autostart: bool,
        code: &[(u16, &[u8])],
    ) -> Result<Cartridge, Refusal> {
        if lines.is_empty() {
            return refuse("a BASIC cartridge needs at least one line");
        }
        if lines_end(lines) != lines.len() {
            return refuse("a cartridge holds only whole BASIC lines, and no variables");
        }
        let mut layout = Layout::for_aros(code)?;
        layout.place(Aros::BODY, &[lines, &[END_OF_LINES]].concat(), "the BASIC program")?;
        let language = Language::Basic;
        let chunks = layout.chunks();
        let header = Aros { language, start: Aros::BODY, chunks, autostart, reserve: 0 };
        Ok(layout.finish(header))
    }

    /// Machine code that starts at `entry` at power-on, with `variables` bytes of RAM from $6855.
    pub fn machine_code(
        code: &[(u16, &[u8])],
        entry: u16,
        variables: u16,
    ) -> Result<Cartridge, Refusal> {
        if variables > MOST_RESERVED {
            return refuse(format!("a cartridge can reserve at most {MOST_RESERVED} bytes of RAM"));
        }
        let layout = Layout::for_aros(code)?;
        layout.expect_code(entry)?;
        let language = Language::MachineCode;
        let reserve = variables + CHANNELS_SIZE;
        let header =
            Aros { language, start: entry, chunks: layout.chunks(), autostart: true, reserve };
        Ok(layout.finish(header))
    }

    /// Puts `bytes` in the ROM of the bank `id`, which gains any chunk that they need.
    pub fn burn(&mut self, id: u8, address: u16, bytes: &[u8]) {
        let index = self.banks.iter().position(|bank| bank.id == id).unwrap_or_else(|| {
            self.banks.push(Bank { id, chunks: Default::default() });
            self.banks.len() - 1
        });
        for (address, byte) in (usize::from(address)..BANK_SIZE).zip(bytes) {
            let chunk = &mut self.banks[index].chunks[address / Chunk::SIZE];
            if !matches!(chunk, Chunk::Rom(_)) {
                *chunk = Chunk::Rom(Box::new([BLANK; Chunk::SIZE]));
            }
            if let Chunk::Rom(image) = chunk {
                image[address % Chunk::SIZE] = *byte;
            }
        }
    }

    /// The cartridge for a tape that is one file: a BASIC program, or code that starts at its start.
    pub(crate) fn from_tape(tape: &Tape) -> Result<Cartridge, Refusal> {
        let file = match &tape.blocks[..] {
            [header, data] if data.len() >= 2 => {
                Header::of_block(header).zip(Some(&data[1..data.len() - 1]))
            }
            _ => None,
        };
        match file {
            Some((Header { kind: FileKind::BYTES, start, .. }, code)) => {
                Cartridge::machine_code(&[(start, code)], start, 0)
            }
            Some((Header { kind: FileKind::PROGRAM, start, .. }, lines)) => {
                let autostart = start < Header::UNUSED;
                if autostart
                    && lines.first_chunk().is_some_and(|first| u16::from_be_bytes(*first) < start)
                {
                    return refuse(format!(
                        "a cartridge starts at its first line, so it cannot start at line {start}"
                    ));
                }
                Cartridge::basic(lines, autostart, &[])
            }
            _ => refuse("a cartridge cannot load further files, so this tape cannot become one"),
        }
    }
}

impl Layout {
    fn for_aros(code: &[(u16, &[u8])]) -> Result<Layout, Refusal> {
        if let Some((address, _)) = code.iter().find(|(address, _)| *address < Aros::ADDRESS) {
            let first = Aros::BODY;
            return refuse(format!(
                "there is code at {address}, but a cartridge holds only {first} to 65535"
            ));
        }
        let mut layout = Layout { memory: vec![BLANK; BANK_SIZE], used: Vec::new() };
        layout.place(Aros::ADDRESS, &[BLANK; Aros::SIZE], "the cartridge's header")?;
        for (address, bytes) in code {
            layout.place(*address, bytes, "code")?;
        }
        Ok(layout)
    }

    fn place(&mut self, address: u16, bytes: &[u8], name: &'static str) -> Result<(), Refusal> {
        let range = usize::from(address)..usize::from(address) + bytes.len();
        if range.is_empty() {
            return Ok(());
        }
        if range.end > BANK_SIZE {
            let excess = range.end - BANK_SIZE;
            return refuse(format!(
                "{name} at {address} is {excess} bytes too long for a cartridge"
            ));
        }
        if let Some((other, other_name)) =
            self.used.iter().find(|(other, _)| other.start < range.end && range.start < other.end)
        {
            let span = |range: &Range<usize>| format!("{} to {}", range.start, range.end - 1);
            return refuse(format!(
                "{name} at {} overlaps {other_name} at {}",
                span(&range),
                span(other)
            ));
        }
        self.memory[range.clone()].copy_from_slice(bytes);
        self.used.push((range, name));
        Ok(())
    }

    fn expect_code(&self, address: u16) -> Result<(), Refusal> {
        if self.used[1..].iter().any(|(range, _)| range.contains(&address.into())) {
            return Ok(());
        }
        refuse(format!("there is no code at {address}, where the cartridge is to start"))
    }

    fn chunks(&self) -> u8 {
        let touched = self
            .used
            .iter()
            .flat_map(|(range, _)| range.start / Chunk::SIZE..range.end.div_ceil(Chunk::SIZE));
        touched.fold(0, |chunks, index| chunks | 1 << index)
    }

    fn finish(mut self, header: Aros) -> Cartridge {
        self.memory[Aros::ADDRESS.into()..][..Aros::SIZE].copy_from_slice(&header.bytes());
        let chunk = |index: usize| match self.chunks() >> index & 1 {
            0 => Chunk::Absent,
            _ => Chunk::Rom(boxed(&self.memory[index * Chunk::SIZE..])),
        };
        Cartridge { banks: vec![Bank { id: Bank::DOCK, chunks: std::array::from_fn(chunk) }] }
    }
}
