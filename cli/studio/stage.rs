//! Where a program plays, in the window or unseen, and the clock that keeps it to real speed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tsdev_emulator::Machine;
use tsdev_live::Session;
use tsdev_model::Model;

use super::view::{Controls, Overlay, View};

/// Falling further behind than this, as after a suspend, is forgiven rather than caught up.
const LONGEST_LAG: Duration = Duration::from_millis(200);
/// At full speed, the machine runs for this long between pictures.
const BURST: Duration = Duration::from_millis(14);

pub struct Stage {
    view: Option<Box<dyn View>>,
    interrupted: Arc<AtomicBool>,
    frame_length: Duration,
    frame_began: Instant,
    next_frame: Instant,
}

impl Stage {
    pub fn unseen() -> Stage {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&interrupted);
        // Without the handler Ctrl-C still ends the run, only without writing its outputs.
        let _ = ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed));
        let (now, frame_length) = (
            Instant::now(),
            Duration::from_secs_f64(1.0 / Model::DEFAULT.timing.frames_per_second()),
        );
        Stage { view: None, interrupted, frame_length, frame_began: now, next_frame: now }
    }

    /// Opens the window, or says why there can be none.
    #[cfg(window)]
    pub fn window(title: &str, console: crate::Console) -> Result<Stage, String> {
        let window = crate::window::Window::open(title, console)?;
        Ok(Stage { view: Some(Box::new(window)), ..Stage::unseen() })
    }

    #[cfg(not(window))]
    pub fn window(_title: &str, _console: crate::Console) -> Result<Stage, String> {
        Err("this tsdev was built without SDL".to_owned())
    }

    /// The window if one is wanted and can be had.
    pub fn for_watching(title: &str, is_headless: bool, console: crate::Console) -> Stage {
        match (!is_headless).then(|| Stage::window(title, console)) {
            Some(Ok(stage)) => stage,
            Some(Err(reason)) => {
                console.note(format!("no window, because {reason}; watching without one"));
                Stage::unseen()
            }
            None => Stage::unseen(),
        }
    }

    pub fn is_seen(&self) -> bool {
        self.view.is_some()
    }

    pub(super) fn frames_per_second(&self) -> f64 {
        1.0 / self.frame_length.as_secs_f64()
    }

    /// None when it is time to stop.
    pub(super) fn controls(
        &mut self,
        session: Option<&Session>,
        is_paused: bool,
    ) -> Option<Controls> {
        self.begin_burst();
        let controls = self
            .view
            .as_mut()
            .map_or(Some(Controls::default()), |view| view.controls(session, is_paused));
        controls.filter(|_| !self.interrupted.load(Ordering::Relaxed))
    }

    pub(super) fn begin_burst(&mut self) {
        self.frame_began = Instant::now();
    }

    pub(super) fn has_time_to_spare(&self) -> bool {
        self.frame_began.elapsed() < BURST
    }

    pub(super) fn show(
        &mut self,
        machine: Option<&mut Machine>,
        overlay: &Overlay,
        is_audible: bool,
    ) {
        if let Some(machine) = &machine {
            self.frame_length =
                Duration::from_secs_f64(1.0 / machine.model().timing.frames_per_second());
        }
        if let Some(view) = &mut self.view {
            view.show(machine, overlay, is_audible);
        }
    }

    /// When the frame after this one is due.
    pub(super) fn schedule(&mut self) -> Instant {
        let now = Instant::now();
        let due = self.next_frame + self.frame_length;
        self.next_frame =
            if now > due + LONGEST_LAG { now } else { due.min(now + self.frame_length * 2) };
        self.next_frame
    }
}
