//! The ZX81, TS1000 and TS1500, in which the CPU makes the picture by running the display file.
//!
//! The ULA turns each opcode fetched above 32K with bit 6 clear into a NOP and eight pixels. It
//! times lines by itself, and in SLOW raises NMI with each; everything else is software, so a
//! program can draw what it likes, or break the picture. The rules are from Wilf Rigter's
//! "The ZX81 Video Display System", with three simplifications: INT is taken from the last refresh
//! address rather than sampled from A6, WAIT costs a running CPU its average whatever the
//! instruction, and all RAM can be read during refresh, as WRX needs.
//!
//! A 32K pack fills 16384 to 49151, and a 56K pack everything from 8192. The picture is still run
//! 32K above the display file, so those packs answer an opcode fetch from 49152 up with the byte
//! 32K below.

mod tape;
mod television;

use tsdev_model::zx81::FONT_START;
use tsdev_model::{Location, Model, Page};

use crate::Stops;
use crate::board::{Board, Common, Signals, Stop};
use crate::memory::{Chip, Memory};
use crate::z80::{Bus, Deed, WriteKind, Z80, high, pair};
use television::Television;

const LINE: u64 = 207;
/// How long line sync lasts, and NMI with it.
const SYNC_LENGTH: u64 = 16;
/// Accepting INT restarts the line timer, so that sync comes this much later.
const SYNC_AFTER_INTERRUPT: u64 = 20;
/// How long WAIT holds up a running CPU at each NMI, on average.
const USUAL_WAIT: u32 = 14;
const NOP: u8 = 0x00;
const PACK_16K: u16 = 0x4000;
const PACK_32K: u16 = 0x8000;
/// Where the RAM from 16384 appears again.
const ECHO: u16 = 0xC000;

pub fn board(model: &Model, is_50_hz: bool, rom: &[u8]) -> Box<dyn Board> {
    let mut memory = Memory::new();
    // The ROM answers wherever A14 is low and there is no RAM.
    for start in [0, 0x2000, 0x8000, 0xA000] {
        if !(model.ram_start()..model.ram_end()).contains(&start.into()) {
            memory.fit(Location::home(start), Chip::SystemRom, rom);
        }
    }
    Box::new(Zx81 {
        common: Common::new(memory, model.ram_start() as u16),
        television: Television::new(model.timing),
        frame: model.timing.frame(),
        ram_size: model.ram_size as u16,
        is_50_hz,
        next_sync: LINE,
        nmi_until: 0,
        makes_nmi: false,
        nmi_is_pending: false,
        in_vertical_sync: false,
        row: 0,
        last_refresh: 0xFF,
        fetch_is_idle: false,
        last_sync: 0,
        nmi_stopped_by: 0,
    })
}

/// Times are T-states since power-on.
#[derive(Clone)]
struct Zx81 {
    common: Common,
    television: Television,
    /// Only how often a run returns: the real frame is whatever the program makes.
    frame: u32,
    ram_size: u16,
    is_50_hz: bool,
    next_sync: u64,
    nmi_until: u64,
    makes_nmi: bool,
    nmi_is_pending: bool,
    in_vertical_sync: bool,
    /// Which of a character's eight rows is being drawn.
    row: u8,
    last_refresh: u8,
    /// The CPU is halted or is taking an NMI, so what it fetches is not a character.
    fetch_is_idle: bool,
    last_sync: u64,
    nmi_stopped_by: u16,
}

impl Zx81 {
    #[inline(always)]
    fn now(&self) -> u64 {
        self.common.earlier + u64::from(self.common.time)
    }

    /// Acts on every line sync that has begun.
    #[inline(always)]
    fn keep_up(&mut self) {
        while self.now() > self.next_sync {
            self.line_sync();
        }
    }

    fn line_sync(&mut self) {
        self.row = if self.in_vertical_sync { 0 } else { (self.row + 1) % 8 };
        if self.makes_nmi {
            self.nmi_is_pending = true;
            self.nmi_until = self.next_sync + SYNC_LENGTH;
        }
        self.television.line_sync(self.next_sync, self.in_vertical_sync, &mut self.common.picture);
        self.next_sync += LINE;
    }

    /// WAIT follows NMI unless the CPU is halted. A halted CPU is therefore held only once it has
    /// woken, up to the end of the pulse, which is what lets a HALT end on an exact cycle.
    fn wait_for_nmi(&mut self, is_halted: bool) {
        let to_end = (self.nmi_until - 1).saturating_sub(self.now()) as u32;
        self.common.time += if is_halted { to_end } else { USUAL_WAIT };
    }

    fn draw(&mut self, character: u8, refresh: u16) {
        self.keep_up();
        // Only the ROM's address lines are switched to the character and row.
        let address = match high(refresh) {
            page @ ..0x40 => {
                pair(page & 0xFE, 0) | u16::from(character & 0x3F) << 3 | u16::from(self.row)
            }
            _ => refresh,
        };
        if address < FONT_START {
            self.watch_read(address, None);
        }
        let pixels =
            self.common.memory.read(address) ^ if character & 0x80 == 0 { 0 } else { 0xFF };
        self.television.draw(self.now(), pixels);
    }

    #[inline(always)]
    fn watch_read(&mut self, address: u16, instruction: Option<u16>) {
        if self.common.rom_watch.is_on() {
            self.common.note_rom_read(address, instruction);
        }
    }

    fn set_vertical_sync(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.in_vertical_sync, is_on) != is_on {
            self.row = 0;
            self.last_sync = self.now();
            self.television.vertical_sync(self.now(), is_on, &mut self.common.picture);
        }
    }
}

impl Bus for Zx81 {
    #[inline(always)]
    fn fetch(&mut self, address: u16, refresh: u16) -> u8 {
        self.common.time += 4;
        self.last_refresh = refresh as u8;
        if address < 0x8000 {
            return self.common.memory.read(address);
        }
        let opcode =
            self.common.memory.read(if address < ECHO { address } else { address - 0x8000 });
        if opcode & 0x40 != 0 || self.fetch_is_idle {
            return opcode;
        }
        if self.common.picture.is_some() {
            self.draw(opcode, refresh);
        }
        NOP
    }

    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.common.time += 3;
        self.common.memory.read(address)
    }

    #[inline(always)]
    fn read_data(&mut self, address: u16, pc: u16) -> u8 {
        if address & 0x4000 == 0 {
            self.watch_read(address, Some(pc.wrapping_sub(1)));
        }
        self.read(address)
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        self.write_stack(address, value, WriteKind::Store);
    }

    #[inline(always)]
    fn write_stack(&mut self, address: u16, value: u8, kind: WriteKind) {
        self.common.time += 3;
        self.poke(address, value, kind, self.common.witness.instruction);
    }

    #[inline(always)]
    fn idle(&mut self, _address: u16, t_states: u32) {
        self.common.time += t_states;
    }

    fn input(&mut self, port: u16) -> u8 {
        self.common.time += 3;
        let value = self.read_port(port);
        self.common.time += 1;
        value
    }

    fn output(&mut self, port: u16, value: u8) {
        self.common.time += 3;
        self.write_port(port, value);
        self.common.time += 1;
    }

    fn acknowledge(&mut self) -> u8 {
        self.next_sync = self.now() + SYNC_AFTER_INTERRUPT;
        self.common.time += 7;
        0xFF
    }

    #[inline(always)]
    fn begin(&mut self, pc: u16) {
        self.common.witness.instruction = pc;
    }

    #[inline(always)]
    fn note(&mut self, deed: Deed) {
        self.common.witness.note(deed);
    }
}

impl Board for Zx81 {
    fn common(&self) -> &Common {
        &self.common
    }

    fn common_mut(&mut self) -> &mut Common {
        &mut self.common
    }

    fn run(&mut self, cpu: &mut Z80, stops: Stops) -> Stop {
        let breakpoints = stops.places();
        let mut pass_first = stops.passes_first;
        self.common.witness.set_deadline(self.frame);
        loop {
            if !std::mem::take(&mut pass_first) {
                if self.common.time >= self.common.witness.deadline {
                    if self.common.witness.has_alert() {
                        return Stop::Alert;
                    }
                    break;
                }
                self.keep_up();
                let start = self.common.time;
                if self.nmi_is_pending && cpu.accepts_nmi() {
                    self.nmi_is_pending = false;
                    self.fetch_is_idle = true;
                    self.wait_for_nmi(cpu.halted);
                    cpu.non_maskable_interrupt(self);
                    self.common.note_interrupt(false, start);
                } else if self.last_refresh & 0x40 == 0 && cpu.accepts_interrupt() {
                    cpu.interrupt(self);
                    self.common.note_interrupt(true, start);
                }
                let is_stop = breakpoints.contains(cpu.pc, || Page::HOME)
                    || self.common.witness.is_fresh(cpu.pc);
                if is_stop && !cpu.halted {
                    return Stop::Breakpoint;
                }
            }
            self.fetch_is_idle = cpu.halted;
            cpu.step(self);
        }
        self.common.time -= self.frame;
        self.common.earlier += u64::from(self.frame);
        Stop::FrameEnd
    }

    fn can_wake(&self, cpu: &Z80) -> bool {
        cpu.iff1 || self.makes_nmi || self.nmi_is_pending
    }

    fn forget_skipped_time(&mut self) {
        self.next_sync = self.now() + LINE;
        [self.nmi_until, self.last_sync] = [self.now(); 2];
        self.nmi_is_pending = false;
    }

    fn signals(&self) -> Option<Signals> {
        let nmi_stopped_by = (!self.makes_nmi).then_some(self.nmi_stopped_by);
        Some(Signals { last_sync: self.last_sync, last_nmi: self.nmi_until, nmi_stopped_by })
    }

    /// Few address lines are decoded, so up to 16K of RAM repeats up to 32K and again from 48K.
    #[inline(always)]
    fn poke(&mut self, address: u16, value: u8, kind: WriteKind, by: u16) {
        if address & 0x4000 == 0 || self.ram_size > PACK_32K {
            return self.common.write::<false>(address, value, kind, by);
        }
        let size = self.ram_size.min(PACK_16K);
        let offset = address & (size - 1);
        for copy in (offset..PACK_16K).step_by(size.into()) {
            self.common.memory.write::<false>(0x4000 + copy, value, drop);
            self.common.memory.write::<false>(ECHO + copy, value, drop);
        }
        self.common.witness.note_write::<false>(0x4000 + offset, kind, by);
    }

    fn read_port(&mut self, port: u16) -> u8 {
        if port & 1 != 0 {
            return 0xFF;
        }
        self.keep_up();
        if !self.makes_nmi {
            self.set_vertical_sync(true);
        }
        let ear = self.common.read_ear(false);
        self.common.input.key_lines(high(port)) | 0x20 | u8::from(self.is_50_hz) << 6 | ear << 7
    }

    fn write_port(&mut self, port: u16, _value: u8) {
        self.keep_up();
        self.set_vertical_sync(false);
        if port & 2 == 0 {
            self.makes_nmi = false;
            self.nmi_stopped_by = self.common.witness.instruction;
        } else if port & 1 == 0 {
            self.makes_nmi = true;
        }
    }

    fn boxed_clone(&self) -> Box<dyn Board> {
        Box::new(self.clone())
    }
}
