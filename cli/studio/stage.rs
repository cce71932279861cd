//! Where a program plays at real speed: in the window, or unseen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tsdev_emulator::{Input, Machine};
use tsdev_model::{Diagnostic, Sources, TS2068};

/// Falling further behind than this, as after a suspend, is forgiven rather than caught up.
const LONGEST_LAG: Duration = Duration::from_millis(200);

/// Shows a machine to a person.
pub trait View {
    /// What is held for the next frame; none once the person has closed the view.
    fn input(&mut self) -> Option<Input>;
    /// Shows the frame that has just run, if a machine is running.
    fn show(&mut self, machine: Option<&mut Machine>);
    fn set_banner(&mut self, banner: Option<Banner>);
}

/// An error to show over the picture.
#[derive(Clone, Debug)]
#[cfg_attr(not(window), expect(dead_code))]
pub struct Banner {
    pub place: String,
    pub message: String,
    /// The source line, and the characters of it that are at fault.
    pub source: Option<(String, std::ops::Range<usize>)>,
    pub footer: Vec<String>,
}

impl Banner {
    /// `others` counts the errors that are not shown.
    pub fn of(error: &Diagnostic, sources: &Sources, others: usize) -> Banner {
        let source = error.span.map(|span| {
            let file = sources.file(span.file);
            let (line, column) = file.position(span.start);
            let width = file.text[span.range()].chars().count().max(1);
            (file.line(line - 1).to_owned(), column - 1..column - 1 + width)
        });
        let more = (others > 0).then(|| format!("and {others} more in the terminal"));
        Banner {
            place: error.span.map_or_else(|| "error".to_owned(), |span| sources.place(span)),
            message: error.message.clone(),
            source,
            footer: error.hints.iter().take(1).cloned().chain(more).collect(),
        }
    }
}

pub struct Stage {
    view: Option<Box<dyn View>>,
    interrupted: Arc<AtomicBool>,
    next_frame: Instant,
}

impl Stage {
    pub fn unseen() -> Stage {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&interrupted);
        // Without the handler Ctrl-C still ends the run, only without writing its outputs.
        let _ = ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed));
        Stage { view: None, interrupted, next_frame: Instant::now() }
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

    /// What is held for the next frame; none when it is time to stop.
    pub fn input(&mut self) -> Option<Input> {
        let input = self.view.as_mut().map_or(Some(Input::default()), |view| view.input());
        input.filter(|_| !self.interrupted.load(Ordering::Relaxed))
    }

    pub fn set_banner(&mut self, banner: Option<Banner>) {
        if let Some(view) = &mut self.view {
            view.set_banner(banner);
        }
    }

    /// Shows the frame that has just run, and waits until the next is due.
    pub fn present(&mut self, machine: Option<&mut Machine>) {
        let timing = machine.as_ref().map_or(TS2068.timing, |machine| machine.model().timing);
        if let Some(view) = &mut self.view {
            view.show(machine);
        }
        self.next_frame += Duration::from_secs_f64(1.0 / timing.frames_per_second());
        let now = Instant::now();
        if now > self.next_frame + LONGEST_LAG {
            self.next_frame = now;
        }
        std::thread::sleep(self.next_frame.saturating_duration_since(now));
    }
}
