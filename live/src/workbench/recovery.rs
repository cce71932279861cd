//! Going on from before a crash, whose cause may be long before it.

use std::sync::Arc;

use tsdev_emulator::Input;

use super::Workbench;
use super::saves::once_loaded;
use crate::crash::{Crash, CrashKind};
use crate::reload::{Landed, Limits, Plan, Reason, Refusal};
use crate::trace::{Moment, Tick};
use crate::{Session, Version};

/// A fix is taken to have worked if the program then outlives the crash by this many frames.
const PROOF_FRAMES: u64 = 50;

/// Moments from before a crash, each with what was held in its frame. The latest is first.
#[derive(Clone)]
pub struct Approach {
    moments: Vec<(Moment, Input)>,
    time: Tick,
    frame: u64,
}

/// Whether the instruction to blame has yet to write over any of the build's code.
fn is_unharmed(moment: &Moment, crash: &Crash) -> bool {
    let (CrashKind::Overwritten { .. }, Some(trace)) = (crash.kind, &moment.trace) else {
        return true;
    };
    let (layout, machine) = (&trace.version.layout, &moment.session.machine);
    !layout.bytes().any(|(location, byte)| {
        let is_hidden = || machine.locate(location.address) != location;
        machine.peek_at(location) != byte
            && layout.is_instruction(location)
            && (is_hidden() || machine.witness().write_at(location.address).by == crash.instruction)
    })
}

impl Approach {
    /// For a workbench that has just crashed.
    pub fn to(crash: &Crash, workbench: &Workbench) -> Option<Approach> {
        let moments = workbench.history.ever_earlier(|moment| is_unharmed(moment, crash));
        let (time, frame) = (workbench.moment.now(), workbench.session().frames());
        (!moments.is_empty()).then_some(Approach { moments, time, frame })
    }

    /// With nothing to fix it, a moment that leaves time to see it coming.
    pub fn run_up(&self) -> Option<&Moment> {
        let mut moments = self.moments.iter().map(|(moment, _)| moment);
        let earliest = moments.clone().next_back();
        moments.find(|moment| moment.session.frames() + PROOF_FRAMES <= self.frame).or(earliest)
    }

    fn survives(&self, mut session: Session, held: Input) -> bool {
        session.machine.keep_journal(false);
        while session.frames() < self.frame + PROOF_FRAMES {
            if let Some(ending) = session.run_frame(held) {
                return ending.report().is_some();
            }
        }
        true
    }

    /// The latest from which `version` does not crash, or failing that the latest that can take it.
    pub fn land(&self, version: &Arc<Version>) -> Result<Landed, Refusal> {
        let mut fallback = Err(Refusal::from(Reason::Forgotten));
        for (moment, held) in self.moments.iter().cloned().map(once_loaded) {
            let limits = Limits { frames: 1, until: Some(self.time.next()), doubts: u32::MAX };
            let found = Plan::with(&moment, version, |plan| plan.search(&moment, held, limits));
            match found.and_then(|found| found.best.ok_or(found.refusal)) {
                Ok((landed, _)) if self.survives(landed.moment.session.clone(), held) => {
                    return Ok(landed);
                }
                outcome if fallback.is_err() => fallback = outcome.map(|(landed, _)| landed),
                _ => {}
            }
        }
        fallback
    }
}
