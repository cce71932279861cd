//! A machine to a snapshot, and back.

use tsdev_model::{Location, Page};
use tsdev_tape::{Ay, Hardware, Registers, Snapshot};

use crate::Machine;
use crate::hidden::CHUNK_SIZE;
use crate::z80::Z80;

const ULA: u16 = 0xFE;

impl Machine {
    /// Where each chunk of a snapshot's RAM belongs.
    fn ram_chunks(&self) -> Vec<Location> {
        let chunks = |page: Page, start: usize| {
            (start..0x10000).step_by(CHUNK_SIZE).map(move |address| page.at(address as u16))
        };
        if self.model().board.has_paged_ram() {
            (0..8).flat_map(|number| chunks(Page::ram(number), Page::WINDOW.start)).collect()
        } else {
            chunks(Page::HOME, self.model().ram_start()).collect()
        }
    }

    /// What was last written to its ports. None for a machine that no snapshot can hold, as for the next.
    pub fn hardware(&self) -> Option<Hardware> {
        Some(self.board.hardware()?.0)
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        let ((hardware, border), common) = (self.board.hardware()?, self.board.common());
        let ram = self.ram_chunks().into_iter().flat_map(|start| common.memory.chunk(start));
        let t_states = common.time % self.model().timing.frame();
        Some(Snapshot {
            registers: self.registers(),
            t_states,
            border,
            ram: ram.collect(),
            hardware,
        })
    }

    pub fn registers(&self) -> Registers {
        let cpu = &self.cpu;
        // A HALT, or a prefix that has been fetched already, is run again.
        let is_begun = cpu.halted || !cpu.accepts_nmi();
        Registers {
            af: cpu.af(),
            bc: cpu.bc,
            de: cpu.de,
            hl: cpu.hl,
            af_alt: cpu.af_alt,
            bc_alt: cpu.bc_alt,
            de_alt: cpu.de_alt,
            hl_alt: cpu.hl_alt,
            ix: cpu.ix,
            iy: cpu.iy,
            sp: cpu.sp,
            pc: cpu.pc.wrapping_sub(is_begun.into()),
            memptr: cpu.memptr,
            i: cpu.i,
            r: cpu.r,
            iff1: cpu.iff1,
            iff2: cpu.iff2,
            interrupt_mode: cpu.interrupt_mode,
            is_halted: cpu.halted,
            is_after_ei: cpu.after_ei,
        }
    }

    /// For a snapshot of this model, and a machine whose paging is not locked. Its clock never goes back.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        for (start, bytes) in self.ram_chunks().into_iter().zip(snapshot.ram.chunks(CHUNK_SIZE)) {
            self.poke_bytes_at(start, bytes);
        }
        self.write_port(ULA, snapshot.border);
        match &snapshot.hardware {
            Hardware::Spectrum => {}
            Hardware::Spectrum128 { paging, ay } => {
                self.restore_ay(ay, [0xFFFD, 0xBFFD]);
                self.write_port(0x7FFD, *paging);
            }
            Hardware::Ts2068 { chunks, control, ay, cartridge } => {
                cartridge.iter().for_each(|cartridge| self.insert_cartridge(cartridge));
                self.restore_ay(ay, [0xF5, 0xF6]);
                self.write_port(0xF4, *chunks);
                self.write_port(0xFF, *control);
            }
        }
        self.set_registers(&snapshot.registers);
        let now = self.t_states();
        let time = snapshot.t_states % self.model().timing.frame();
        let common = self.board.common_mut();
        common.earlier = now;
        common.time = time;
    }

    pub fn set_registers(&mut self, from: &Registers) {
        let cpu = &mut self.cpu;
        *cpu = Z80::new();
        cpu.set_af(from.af);
        [cpu.bc, cpu.de, cpu.hl] = [from.bc, from.de, from.hl];
        [cpu.bc_alt, cpu.de_alt, cpu.hl_alt] = [from.bc_alt, from.de_alt, from.hl_alt];
        [cpu.af_alt, cpu.ix, cpu.iy, cpu.sp] = [from.af_alt, from.ix, from.iy, from.sp];
        [cpu.i, cpu.r, cpu.interrupt_mode] = [from.i, from.r, from.interrupt_mode];
        [cpu.iff1, cpu.iff2, cpu.after_ei] = [from.iff1, from.iff2, from.is_after_ei];
        cpu.memptr = from.memptr;
        cpu.halted = from.is_halted;
        cpu.pc = from.pc.wrapping_add(from.is_halted.into());
    }

    fn restore_ay(&mut self, ay: &Ay, [select, data]: [u16; 2]) {
        for (register, value) in (0..).zip(ay.registers) {
            self.write_port(select, register);
            self.write_port(data, value);
        }
        self.write_port(select, ay.selected);
    }
}
