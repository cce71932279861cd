//! What every machine's circuit board provides.

use tsdev_tape::Cartridge;

use crate::ear::Ear;
use crate::memory::Memory;
use crate::z80::Z80;
use crate::{Breakpoints, Input, Picture, Sound};

/// Why a run returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    FrameEnd,
    /// The instruction at PC has not run yet.
    Breakpoint,
}

/// The state that all boards have.
#[derive(Clone)]
pub struct Common {
    pub memory: Memory,
    pub input: Input,
    pub ear: Ear,
    /// T-states since the frame began.
    pub time: u32,
    /// T-states in all the frames before it.
    pub earlier: u64,
    pub contention: bool,
    /// Present while someone is looking; a run without it is faster and otherwise the same.
    pub picture: Option<Picture>,
    /// Present while someone is listening.
    pub sounds: Option<Vec<(u32, Sound)>>,
}

impl Common {
    pub fn new(memory: Memory) -> Common {
        let (input, ear) = Default::default();
        Common {
            memory,
            input,
            ear,
            time: 0,
            earlier: 0,
            contention: true,
            picture: None,
            sounds: None,
        }
    }

    /// The level at the EAR socket, which is `resting` while no tape plays.
    pub fn read_ear(&mut self, resting: bool) -> u8 {
        self.ear.read(self.earlier + u64::from(self.time), resting).into()
    }

    pub fn sound(&mut self, sound: Sound) {
        if let Some(sounds) = &mut self.sounds {
            sounds.push((self.time, sound));
        }
    }
}

/// Everything around the CPU. It is called once a run, not once a cycle: each board compiles the
/// CPU against its own bus.
pub trait Board: Send + Sync {
    fn common(&self) -> &Common;
    fn common_mut(&mut self) -> &mut Common;
    fn run(&mut self, cpu: &mut Z80, breakpoints: &Breakpoints, pass_first: bool) -> Stop;
    /// Writes memory as the CPU would, but in no time. The next two do the same for ports.
    fn poke(&mut self, address: u16, value: u8);
    fn read_port(&mut self, port: u16) -> u8;
    fn write_port(&mut self, port: u16, value: u8);
    /// Does nothing on a board with no slot.
    fn insert(&mut self, _cartridge: &Cartridge) {}
    fn boxed_clone(&self) -> Box<dyn Board>;
}

impl Clone for Box<dyn Board> {
    fn clone(&self) -> Box<dyn Board> {
        self.boxed_clone()
    }
}
