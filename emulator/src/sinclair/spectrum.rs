//! The ports of an issue 3 ZX Spectrum 48K with a Kempston joystick interface.

use tsdev_tape::Hardware;

use super::{Ports, Video, write_border_and_speaker};
use crate::board::Common;
use crate::memory::Memory;
use crate::z80::high;

/// The address lines that the interface needs low. Other odd ports show the floating bus.
const KEMPSTON_LINES: u16 = 0xE0;

#[derive(Clone, Default)]
pub struct Spectrum {
    /// With no tape playing, the EAR input follows the speaker output.
    speaker_high: bool,
}

impl Ports for Spectrum {
    const HAS_PAGES: bool = false;

    fn is_ula(port: u16) -> bool {
        port & 1 == 0
    }

    fn read(&mut self, port: u16, common: &mut Common, video: &mut Video) -> u8 {
        if Self::is_ula(port) {
            common.input.key_lines(high(port)) | 0xA0 | common.read_ear(self.speaker_high) << 6
        } else if port & KEMPSTON_LINES == 0 {
            common.input.joysticks[0].wired([3, 2, 1, 0, 4])
        } else {
            video.floating_bus(common)
        }
    }

    fn write(&mut self, port: u16, value: u8, common: &mut Common, video: &mut Video) {
        if Self::is_ula(port) {
            self.speaker_high = value & 0x10 != 0;
            write_border_and_speaker(value, common, video);
        }
    }

    fn hardware(&self, _: &Memory) -> Hardware {
        Hardware::Spectrum
    }
}
