//! Where a run has depended on bytes that only an original ROM has.

use tsdev_basic::variables::Position;
use tsdev_firmware::Caveat;
use tsdev_model::Span;
use tsdev_project::Build;

use crate::Session;

/// The first time that a run met one kind of caveat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MetCaveat {
    pub caveat: Caveat,
    /// An address within the instruction that met it, if one did.
    instruction: Option<u16>,
    position: Option<Position>,
}

impl MetCaveat {
    /// Where the instruction or statement was written.
    pub fn locate(&self, session: &Session, build: &Build) -> Option<Span> {
        match self.position {
            Some(Position { line, statement }) => {
                build.locate(&session.line_bytes(line), line, statement)
            }
            None => build.locate_code(session.machine.locate(self.instruction?)),
        }
    }

    /// What to tell the user. `place` is where it was written, if that is known.
    pub fn describe(&self, place: Option<String>) -> String {
        let subject = place
            .or(self.instruction.map(|address| format!("the code at about {address}")))
            .or(self.position.map(|at| format!("line {}:{}", at.line, at.statement)))
            .unwrap_or("the program".to_owned());
        match self.caveat {
            Caveat::RomByte(address) => format!(
                "{subject} reads the ROM at {address}, where the built-in firmware has noise of its own; a real machine has other bytes there"
            ),
            Caveat::RomPixels => format!(
                "{subject} draws its picture from bytes of the ROM, so that needs an original one"
            ),
            Caveat::LetterPixel(letter) => format!(
                "{subject} tests a pixel of `{letter}` in the built-in font; a real machine's has another shape"
            ),
        }
    }
}

impl Session {
    /// There are none on an original ROM.
    pub fn caveats(&self) -> impl Iterator<Item = MetCaveat> {
        let by_machine = self.machine.rom_read().map(|read| MetCaveat {
            caveat: read.instruction.map_or(Caveat::RomPixels, |_| Caveat::RomByte(read.address)),
            instruction: read.instruction,
            position: None,
        });
        let by_basic = self.interpreter.iter().flat_map(|interpreter| &interpreter.caveats);
        by_basic
            .map(|&(caveat, position)| MetCaveat { caveat, instruction: None, position })
            .chain(by_machine)
    }
}
