//! The picture of a machine that has stopped in the middle of a frame.

use tsdev_emulator::Picture;

use crate::{Event, Interest, Session};

/// The first of these is only the rest of one, and a ZX81's picture lags by another.
const FRAMES: u32 = 3;

impl Session {
    /// What the television would show if the program stood still for good. The machine's own picture
    /// is only drawn as far as the beam has got.
    pub fn picture_at_rest(&self) -> Option<Picture> {
        let mut copy = self.clone();
        let pc = copy.pc();
        let mut interest = Interest::NONE;
        interest.add_breakpoint(&copy, pc);
        copy.guard.is_on = false;
        copy.eject_tape();
        copy.machine.enable_picture();
        // A CPU that makes the picture is woken for that, and is held again when it comes back.
        let (mut frames, mut is_back) =
            (0, self.point().is_some() || self.machine.signals().is_none());
        while frames < FRAMES {
            if is_back {
                copy.machine.cpu.halted = true;
                copy.machine.cpu.iff1 = false;
                copy.forget_stop();
            }
            let event = copy.advance(&interest);
            is_back = event == Event::Breakpoint(pc) && self.point().is_some();
            if event == Event::FrameEnd {
                frames += 1;
            }
        }
        copy.machine.picture().cloned()
    }
}
