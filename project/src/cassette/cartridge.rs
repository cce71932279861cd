//! A build as a TS2068 cartridge.
//!
//! A project expects its code and sprites in RAM, so the cartridge carries them with a routine that
//! copies them there. Only BASIC, and what is given a `page`, stays in the cartridge itself.

use std::ops::Range;

use tsdev_basic::{Line, Program};
use tsdev_model::sysvar::{self, BORDCR, ERR_NR, RAMTOP};
use tsdev_model::{Diagnostic, Location, Page, Routine};
use tsdev_tape::{Aros, Bank, Cartridge, Chunk, Refusal};

use super::Role;
use crate::code::try_assemble_own;
use crate::loader::generated_line;
use crate::{Autostart, Block, Build};

/// The copier runs here, since it pages the cartridge out to write the RAM under it.
const PRINTER_BUFFER: Range<u16> = sysvar::PRINTER_BUFFER..sysvar::KSTATE;

/// A cartridge, with notes for the user.
pub struct BuiltCartridge {
    pub cartridge: Cartridge,
    pub notes: Vec<String>,
}

fn refusal(Refusal(cause): Refusal) -> Diagnostic {
    Diagnostic::error(cause)
}

fn cannot(what: &str, hint: &str) -> Diagnostic {
    Diagnostic::error(format!("a cartridge cannot {what}")).hint(hint)
}

fn too_large() -> Diagnostic {
    cannot("hold more than 32K", "try `--shrink`, or write a tape")
}

impl Build {
    /// Whether the manifest asks for a cartridge rather than a tape.
    pub fn is_cartridge(&self) -> bool {
        self.cassette.reserve.is_some()
    }

    /// Whether it is a cartridge of machine code whose blocks all stay where they are, as one at the
    /// start of the cartridge asks.
    pub(crate) fn runs_in_cartridge(&self, is_cartridge: bool) -> bool {
        is_cartridge
            && self.entry.is_some()
            && self.blocks.iter().any(|it| it.address == Aros::BODY)
    }

    /// Its blocks in DOCK from 32768 up, which the ROM pages in with the header.
    fn in_aros(&self) -> impl Iterator<Item = (u16, &[u8])> {
        let docked =
            self.paged_blocks().filter(|(start, _)| *start >= Page::DOCK.at(Aros::ADDRESS));
        docked.map(|(start, block)| (start.address, &block.bytes[..]))
    }

    /// Burns its other paged blocks, which only the program can page in.
    fn add_pages(&self, cartridge: &mut Cartridge) -> Result<(), Diagnostic> {
        for (start, block) in
            self.paged_blocks().filter(|(at, _)| *at < Page::DOCK.at(Aros::ADDRESS))
        {
            let is_dock = start.page == Page::DOCK;
            if is_dock && usize::from(start.address) + block.bytes.len() > Aros::ADDRESS.into() {
                let what =
                    format!("have `{}` at {}, where its header is", block.name, Aros::ADDRESS);
                return Err(cannot(&what, "end it below that, or start it at 32776 or above"));
            }
            cartridge.burn(
                if is_dock { Bank::DOCK } else { Bank::EXROM },
                start.address,
                &block.bytes,
            );
        }
        Ok(())
    }

    pub fn cartridge(&self, autostart: Autostart) -> Result<BuiltCartridge, Diagnostic> {
        if !self.model.board.is_timex() {
            let error = Diagnostic::error(format!("the {} takes no cartridges", self.model.title));
            return Err(error.hint("only the TS2068 does: try `--model 2068`"));
        } else if let Some(cartridge) = self.cassette.banks.clone() {
            return Ok(BuiltCartridge { cartridge, notes: Vec::new() });
        }
        self.check_for_cartridge()?;
        let screen = self.screen.iter().flat_map(|screen| &screen.blocks);
        let blocks: Vec<&Block> = screen.chain(&self.blocks).collect();
        let is_in_the_way = |block: &&&Block| {
            block.address < PRINTER_BUFFER.end
                && usize::from(block.address) + block.bytes.len() > PRINTER_BUFFER.start.into()
        };
        if let Some(block) = blocks.iter().find(is_in_the_way) {
            let what =
                format!("put `{}` in the printer buffer, which it needs as it starts", block.name);
            return Err(cannot(&what, "use `at = \"top\"`"));
        }
        let mut built = if self.cassette.has_no_basic {
            self.code_cartridge(&blocks)?
        } else {
            self.basic_cartridge(&blocks, autostart)?
        };
        self.add_pages(&mut built.cartridge)?;
        Ok(built)
    }

    fn check_for_cartridge(&self) -> Result<(), Diagnostic> {
        if self.program.lines.iter().any(|line| line.is_remark() && line.statements.is_empty()) {
            let what = "hold code in a REM, since its lines are not in RAM";
            return Err(cannot(what, "use `at = \"top\"`"));
        }
        let files = &self.cassette.files;
        if self.screen.as_ref().is_some_and(|screen| screen.opener.is_some()) {
            Err(cannot("use the second display file", "use a standard screen, or write a tape"))
        } else if !self.program.starts_afresh()
            || files.iter().any(|file| file.role == Role::Main { is_plain: false })
        {
            Err(cannot(
                "hold variables, or start after its first line",
                "remove any `state`, `autostart` and `#autostart`",
            ))
        } else if !self.parts.is_empty() || files.iter().any(|file| file.role == Role::Extra) {
            Err(cannot(
                "hold further files to load",
                "write a tape, or put all the BASIC in one program",
            ))
        } else {
            Ok(())
        }
    }

    /// Code for `origin` that lowers RAMTOP and copies each block to RAM, then goes on with `then`.
    /// The blocks follow it, but for those that are `in_place` at their own address.
    fn installer(
        &self,
        origin: u16,
        blocks: &[&Block],
        in_place: impl Fn(&Block) -> bool,
        then: &str,
    ) -> Result<Vec<u8>, Diagnostic> {
        let mut table = String::new();
        let mut data = Vec::new();
        for block in blocks {
            let to = block.address;
            let length = block.bytes.len();
            let from =
                if in_place(block) { to.to_string() } else { format!("data+{}", data.len()) };
            table += &format!(
                " ld hl,{from}\n ld de,{to}\n ld bc,{length}\n call {}\n",
                PRINTER_BUFFER.start
            );
            data.extend(block.bytes.iter().filter(|_| !in_place(block)));
        }
        let clear = self.clear.map(|last| format!(" ld hl,{last}\n ld ({RAMTOP}),hl\n"));
        let border = self.screen.as_ref().and_then(|screen| screen.border).map(|colour| {
            let lower_screen = colour << 3 | if colour < 4 { 7 } else { 0 };
            format!(" ld a,{colour}\n out ($FE),a\n ld a,{lower_screen}\n ld ({BORDCR}),a\n")
        });
        let buffer = PRINTER_BUFFER.start;
        let settings = clear.into_iter().chain(border).collect::<String>();
        let source = format!(
            " di\n ld hl,copier\n ld de,{buffer}\n ld bc,data-copier\n ldir\n{table}{settings}{then}\n\
             copier: in a,($F4)\n push af\n ld a,(hl)\n ex af,af'\n xor a\n out ($F4),a\n ex af,af'\n \
             ld (de),a\n pop af\n out ($F4),a\n inc de\n cpi\n jp pe,{buffer}\n ret\ndata:"
        );
        Ok([try_assemble_own(&source, origin).ok_or_else(too_large)?, data].concat())
    }

    fn basic_cartridge(
        &self,
        blocks: &[&Block],
        autostart: Autostart,
    ) -> Result<BuiltCartridge, Diagnostic> {
        let first = self.program.lines.first().map_or(0, |line| line.number);
        if matches!(autostart, Autostart::Line(line) if line > first) {
            return Err(cannot("start after its first line", "make that line a GO TO"));
        }
        let program = self.program.without_function_calls(self.model.dialect).map_err(|span| {
            let hint = "the ROM looks for functions only in RAM, so only one with no parameters, which tsdev writes out at each call, will do";
            cannot("use DEF FN", hint).at(span).hint("use GO SUB, or VAL of a string")
        })?;
        let starts = autostart != Autostart::None;
        if blocks.is_empty() {
            let code: Vec<_> = self.in_aros().collect();
            let cartridge = Cartridge::basic(&program.bytes(), starts, &code).map_err(refusal)?;
            return Ok(BuiltCartridge { cartridge, notes: Vec::new() });
        }
        // After RUN, RAMTOP shows that the blocks are there already, with whatever was POKEd.
        let lines = |entry: u16| {
            let call = format!("IF USR {entry} THEN");
            let text = self.clear.map_or(call.clone(), |last| {
                format!("IF PEEK {RAMTOP}+256*PEEK {}<>{last} THEN {call}", RAMTOP + 1)
            });
            let lines: Vec<Line> =
                [&[generated_line(0, &text, self.model)], &program.lines[..]].concat();
            Program::new(lines).bytes()
        };
        let origin = usize::from(Aros::BODY) + lines(Aros::BODY).len() + 1;
        let then = wipe() + " ei\n ret";
        let origin = u16::try_from(origin).map_err(|_| too_large())?;
        // USR goes to the cartridge for any address in a chunk that it has, so code there must be in it.
        let chunk_of = |address: usize| address / Chunk::SIZE;
        let is_under_page = |block: &Block| {
            self.in_aros().any(|(start, bytes)| {
                let chunks =
                    chunk_of(start.into())..=chunk_of(usize::from(start) + bytes.len() - 1);
                chunks.contains(&chunk_of(block.address.into()))
            })
        };
        let is_covered = |block: &Block, end: usize| {
            is_under_page(block)
                || (Aros::ADDRESS.into()..end.next_multiple_of(Chunk::SIZE))
                    .contains(&usize::from(block.address))
        };
        let mut end = 0;
        let installer = loop {
            let installer =
                self.installer(origin, blocks, |block| is_covered(block, end), &then)?;
            match usize::from(origin) + installer.len() {
                further if further > end => end = further,
                _ => break installer,
            }
        };
        let covered: Vec<&&Block> = blocks.iter().filter(|block| is_covered(block, end)).collect();
        let mut code = vec![(origin, &installer[..])];
        code.extend(self.in_aros());
        code.extend(covered.iter().map(|block| (block.address, &block.bytes[..])));
        let cartridge = Cartridge::basic(&lines(origin), starts, &code).map_err(|cause| {
            refusal(cause)
                .hint("the BASIC starts at 32776; put the code above it, as `at = \"top\"` does")
        })?;
        let note = |block: &&&Block| {
            format!(
                "USR runs `{}` from the cartridge, where it cannot change its own bytes; at a higher address it would run from RAM",
                block.name
            )
        };
        Ok(BuiltCartridge { cartridge, notes: covered.iter().map(note).collect() })
    }

    fn code_cartridge(&self, blocks: &[&Block]) -> Result<BuiltCartridge, Diagnostic> {
        let Some(Location { page, address: entry }) = self.entry else {
            return Err(cannot("be empty", "add [basic] or [[code]] to tsdev.toml"));
        };
        let reserve = self.cassette.reserve.unwrap_or(0);
        let mut code: Vec<_> = self.in_aros().collect();
        let cartridge = if self.runs_in_cartridge(true) {
            code.extend(blocks.iter().map(|block| (block.address, &block.bytes[..])));
            Cartridge::machine_code(&code, entry, reserve)
        } else if page != Page::HOME
            && !code.iter().any(|(start, _)| *start <= entry && page == Page::DOCK)
        {
            let hint = "put the first source under [[code]] in RAM, or in DOCK from 32776 up";
            return Err(cannot(&format!("start at {}", page.at(entry)), hint));
        } else {
            // Code that starts in the cartridge keeps the chunks that the ROM has paged in.
            let chunks = if page == Page::HOME { "xor a" } else { "in a,($F4)" };
            // Two scraps of code go on the stack, where paging cannot reach: `halt` and `jr` back to
            // it for the code to return to, then `out ($F4),a`, `ei` and `ret` to start it.
            let open = Routine::OpenChannel.address(self.model);
            let then = format!(
                "{} ld iy,{ERR_NR}\n ld a,2\n call {open}\n ld hl,$FD18\n push hl\n ld hl,$7600\n push hl\n \
                 ld hl,0\n add hl,sp\n ex de,hl\n ld hl,$C9FB\n push hl\n ld hl,$F4D3\n push hl\n ld hl,0\n \
                 add hl,sp\n push de\n ld bc,{entry}\n push bc\n {chunks}\n jp (hl)",
                wipe()
            );
            let size = self.installer(Aros::BODY, blocks, |_| false, &then)?.len();
            let origin = code.iter().fold(usize::from(Aros::BODY), |origin, (start, bytes)| {
                let is_in_way = usize::from(*start) < origin + size;
                if is_in_way { origin.max(usize::from(*start) + bytes.len()) } else { origin }
            });
            let origin = u16::try_from(origin).map_err(|_| too_large())?;
            let installer = self.installer(origin, blocks, |_| false, &then)?;
            Cartridge::machine_code(&[&code[..], &[(origin, &installer)]].concat(), origin, reserve)
        };
        Ok(BuiltCartridge { cartridge: cartridge.map_err(refusal)?, notes: Vec::new() })
    }
}

/// Code that empties the printer buffer again.
fn wipe() -> String {
    format!(" ld hl,{}\n xor a\nwipe: ld (hl),a\n inc l\n jr nz,wipe\n", PRINTER_BUFFER.start)
}
