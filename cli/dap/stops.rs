//! Telling the client that the program has stopped, why, and where.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::debug::Stop;
use tsdev_live::{Frame, Place};

use super::places::{reference, with};
use super::wire::{self, Answer};
use super::{Adapter, THREAD};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackArguments {
    start_frame: Option<usize>,
    levels: Option<usize>,
}

fn reason(stop: &Stop) -> (&'static str, Vec<u32>) {
    match stop {
        Stop::Entry | Stop::StartOfHistory => ("entry", Vec::new()),
        Stop::Step => ("step", Vec::new()),
        Stop::Pause => ("pause", Vec::new()),
        Stop::Reload => ("reload", Vec::new()),
        Stop::Breakpoint(ids) => ("breakpoint", ids.clone()),
        Stop::BadCondition { id, .. } => ("breakpoint", vec![*id]),
        Stop::Written { id, .. } => ("data breakpoint", vec![*id]),
        Stop::Ended(ending) if ending.is_error() => ("exception", Vec::new()),
        Stop::Ended(_) => ("report", Vec::new()),
    }
}

impl Adapter {
    /// Sends an event for each thing that has happened, whether the client or the window asked for it.
    pub(super) fn tell_news(&mut self) {
        if self.initialized_due.take_if(|due| *due <= Instant::now()).is_some() {
            wire::event("initialized", Value::Null);
        }
        self.tell_moved_breakpoints();
        let stops = self.studio.as_mut().map(|studio| studio.take_stops()).unwrap_or_default();
        let Some(game) = self.game().ok().filter(|_| self.launch.is_configured) else { return };
        let now = game.workbench.is_stopped().then(|| game.session().instant());
        // A save can end one stop and make another. The reason for the first is the one that matters.
        let stop = stops.iter().rfind(|stop| **stop != Stop::Reload).or(stops.last());
        match (now, self.told_stop) {
            (None, Some(_)) if !game.workbench.is_stepping() => {
                wire::event("continued", json!({"threadId": THREAD, "allThreadsContinued": true}));
            }
            (Some(_), told) if stop.is_some() || told != now => {
                let stop = stop.unwrap_or(&Stop::Pause);
                let ((reason, ids), text) = (reason(stop), game.describe(stop));
                if matches!(
                    stop,
                    Stop::Written { .. } | Stop::BadCondition { .. } | Stop::StartOfHistory
                ) {
                    self.console.note(&text);
                }
                wire::event(
                    "stopped",
                    json!({
                        "reason": reason, "description": text, "text": (reason == "exception").then_some(&text),
                        "threadId": THREAD, "allThreadsStopped": true, "hitBreakpointIds": ids,
                    }),
                );
            }
            _ => return,
        }
        self.told_stop = now;
        self.groups.clear();
    }

    /// An instruction in a macro has a second frame, for the call.
    fn frames_for(&self, frame: Frame) -> Result<Vec<Value>, String> {
        let game = self.game()?;
        let (locator, name) = (game.locator(), game.locator().name(frame));
        let (address, call) = match frame.place {
            Place::Code(address) => {
                (Some(address), locator.placement(address).and_then(|at| at.call))
            }
            Place::Statement(_) => (None, None),
        };
        let spans = [locator.span(frame.place)].into_iter().chain(call.map(Some));
        let frames = spans.map(|span| {
            let bare = json!({"name": name, "line": 0, "column": 0, "instructionPointerReference": address.map(reference)});
            with(bare, span.map(|span| self.numbering.place(span, game)))
        });
        Ok(frames.collect())
    }

    pub(super) fn stack_trace(
        &self,
        StackArguments { start_frame, levels }: StackArguments,
    ) -> Answer {
        let game = self.game()?;
        let (mut stack, session) = (game.workbench.call_stack(), game.session());
        let pc = session.pc();
        let is_in_rom = session.point() == Some(tsdev_live::Point::Instruction)
            && !session.is_programs_code(pc);
        if is_in_rom || stack.is_empty() {
            stack.insert(0, Frame { place: Place::Code(pc), is_handler: false });
        }
        let mut frames = Vec::new();
        for frame in stack {
            frames.extend(self.frames_for(frame)?);
        }
        let total = frames.len();
        let numbered = (1..).zip(frames).map(|(id, frame)| with(frame, Some(json!({"id": id}))));
        let wanted = numbered
            .skip(start_frame.unwrap_or(0))
            .take(levels.filter(|it| *it > 0).unwrap_or(total));
        Ok(json!({"stackFrames": wanted.collect::<Value>(), "totalFrames": total}))
    }

    pub(super) fn exception_info(&self) -> Answer {
        let game = self.game()?;
        let ending = game.workbench.ending().ok_or("the program has not ended")?;
        let error = ending.explain(game.locator());
        Ok(json!({
            "exceptionId": if ending.report().is_some() { "report" } else { "crash" },
            "description": game.describe(&Stop::Ended(ending.clone())),
            "breakMode": "always",
            "details": {"message": error.message, "stackTrace": error.hints.join("\n")},
        }))
    }
}
