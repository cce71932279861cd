//! Starting a build or a tape, in the same way each time.

use tsdev_basic::variables::Position;
use tsdev_project::Build;
use tsdev_project::map::{SymbolKind, Unresolved};
use tsdev_tape::Media;

use crate::{Event, Interest, Landmark, Script, Session, StartError, deck_blocks};

/// How long a program may take to load, and to reach its first statement or instruction.
const PATIENCE_FRAMES: u32 = 3000;

/// A machine at its prompt, with all that the user has asked of each start.
#[derive(Clone)]
pub struct Launcher {
    pub booted: Session,
    /// A tape for the program to load from.
    pub extra_tape: Option<Media>,
    pub script: Script,
    /// The label to start at, without its `@`.
    pub label: Option<String>,
    pub has_picture: bool,
}

impl Launcher {
    pub fn new(booted: Session) -> Launcher {
        Launcher {
            booted,
            extra_tape: None,
            script: Script::default(),
            label: None,
            has_picture: false,
        }
    }

    pub fn start(&self, build: &Build) -> Result<Session, StartError> {
        let mut session = self.booted.clone();
        session.start(build)?;
        if let Some(label) = &self.label {
            session.go_to_label(build, label)?;
        }
        Ok(self.furnish(session))
    }

    pub fn load(&self, media: &Media) -> Result<Session, StartError> {
        if let Some(label) = &self.label {
            return Err(StartError::Label(label.clone(), "a tape has no labels"));
        }
        let mut session = self.booted.clone();
        session.load_media(media)?;
        Ok(self.furnish(session))
    }

    pub(super) fn furnish(&self, mut session: Session) -> Session {
        match &self.extra_tape {
            Some(media) if session.is_out_of_tape() => {
                session.insert_tape(&media.tape, &media.signal)
            }
            Some(media) => session.machine.deck.append(&deck_blocks(&media.tape)),
            None => {}
        }
        session.script = self.script.clone();
        if self.has_picture {
            session.machine.enable_picture();
        }
        session
    }
}

impl Session {
    /// For a program that has just been started. A BASIC label takes the place of its first line,
    /// and an assembler label that of the first machine code that it calls.
    fn go_to_label(&mut self, build: &Build, label: &str) -> Result<(), StartError> {
        let fail = |cause: &'static str| StartError::Label(label.to_owned(), cause);
        let symbol =
            build.map.symbol(build.map.resolve(label).map_err(|unresolved| match unresolved {
                Unresolved::Undefined => fail("there is no such label"),
                Unresolved::Ambiguous(_) => fail("more than one source defines it"),
            })?);
        let value = symbol.value.unwrap_or(0) as u16;
        let is_line = match symbol.kind {
            SymbolKind::Line => true,
            SymbolKind::Code => false,
            _ => return Err(fail("it is on neither a line of BASIC nor an instruction")),
        };
        let (program, mut frames) = (build.program.bytes(), 0);
        while frames < PATIENCE_FRAMES {
            match self.advance(if is_line { &Interest::NONE } else { &Interest::STEPS }) {
                Event::At(Landmark::StatementStarts)
                    if is_line
                        && self.position().is_some()
                        && (build.is_cartridge() || self.program_bytes() == program) =>
                {
                    self.jump(Position { line: value, statement: 1 });
                    return Ok(());
                }
                Event::Step
                    if build.map.placement_at(self.pc()).is_some_and(|it| it.is_instruction()) =>
                {
                    self.page_in(symbol.page.at(value));
                    self.machine.cpu.pc = value;
                    self.forget_stop();
                    return Ok(());
                }
                Event::FrameEnd => frames += 1,
                Event::Ended(_) => break,
                _ => {}
            }
        }
        Err(fail(if is_line {
            "the main program does not begin"
        } else {
            "the program calls no machine code unless it is played"
        }))
    }
}
