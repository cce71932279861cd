//! Running a copy on, to find the best point at which a build can land.

use tsdev_emulator::Input;

use super::plan::{Landed, Plan};
use super::{Reason, Refusal};
use crate::trace::{Moment, Tick};
use crate::{Event, Landmark};

/// Making the changes takes far longer than finding a place for them, so it is tried only so often.
const ATTEMPT_LIMIT: u32 = 48;

pub struct Limits {
    /// With none, only the point that it starts at is tried.
    pub frames: u32,
    /// Only a point before this will do.
    pub until: Option<Tick>,
    /// Only a point with fewer doubts than this will do.
    pub doubts: u32,
}

pub struct Found {
    /// The first of those with the fewest doubts, and how many it has.
    pub best: Option<(Landed, u32)>,
    /// The most telling reason why some point would not do.
    pub refusal: Refusal,
    pub has_passed_statement: bool,
}

impl Plan<'_> {
    /// Looks from `start` on, with `held` down. It fails if no point could ever do.
    pub fn search(
        &self,
        start: &Moment,
        held: Input,
        mut limits: Limits,
    ) -> Result<Found, Refusal> {
        let mut found =
            Found { best: None, refusal: Reason::Busy.into(), has_passed_statement: false };
        let mut moment = start.clone();
        let (mut frames, mut attempts) = (0, 0);
        // What stops a change in memory at one instruction is likely to stop it at the next.
        let mut resting_until = 0;
        let mut is_boundary = true;
        moment.session.hold(held);
        while let Some(trace) = moment.trace.as_ref().filter(|trace| self.fits(trace)) {
            let is_at_statement = moment.is_at_statement();
            if limits.until.is_some_and(|until| {
                moment.now() > until || (moment.now() == until && !is_at_statement)
            }) {
                break;
            }
            // A new build is put into an interpreted program, which then goes over to its code.
            moment.session.lend_to_interpreter();
            let can_land = !moment.session.is_compiled();
            if can_land {
                moment.session.follow(None);
            }
            if can_land && (is_at_statement || (is_boundary && frames >= resting_until)) {
                let landing = self
                    .landing(&moment, trace)
                    .map(|it| Some(it).filter(|it| it.doubts < limits.doubts));
                let landed = landing.and_then(|landing| {
                    let Some(landing) = landing else { return Ok(None) };
                    attempts += 1;
                    resting_until = frames + attempts / 8;
                    Ok(Some((self.land(&moment, trace, &landing)?, landing.doubts)))
                });
                match landed {
                    Ok(Some((landed, doubts))) => {
                        limits.doubts = doubts;
                        found.best = Some((landed, doubts));
                    }
                    Ok(None) => {}
                    Err(refusal) if refusal.reason.is_lasting() => return Err(refusal),
                    Err(refusal) if rank(&refusal) > rank(&found.refusal) => {
                        found.refusal = refusal
                    }
                    Err(_) => {}
                }
            }
            if limits.doubts == 0 || limits.frames == 0 || attempts == ATTEMPT_LIMIT {
                break;
            }
            is_boundary = match moment.advance() {
                Event::Step => self.code.old.layout.holds_code(moment.session.pc()),
                Event::FrameEnd if frames + 1 < limits.frames => {
                    frames += 1;
                    moment.session.hold(held);
                    true
                }
                Event::Ended(_) if found.refusal.reason == Reason::Busy => {
                    found.refusal = Reason::Stopped.into();
                    break;
                }
                Event::FrameEnd | Event::Ended(_) => break,
                event => {
                    found.has_passed_statement |= event == Event::At(Landmark::StatementStarts);
                    false
                }
            };
        }
        Ok(found)
    }
}

/// A reason that holds wherever the program is says more than one that is about a place.
fn rank(refusal: &Refusal) -> u8 {
    match refusal.reason {
        Reason::Busy => 0,
        Reason::NewVariable(_)
        | Reason::WorkedOut(_)
        | Reason::PointsAtNothing(_)
        | Reason::CopyChanged => 2,
        _ => 1,
    }
}
