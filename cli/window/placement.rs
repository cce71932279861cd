//! Fitting the inspector into the window, and the window onto the screen.

use sdl2::rect::Rect;

use super::inspector::{LEAST_HEIGHT, WIDTH};

/// In a window of this size, of which it takes less than half unless that is too little to read.
pub fn inspector_width(width: u32, height: u32) -> u32 {
    let scale = (height / LEAST_HEIGHT as u32).min(width / 2 / WIDTH as u32);
    WIDTH as u32 * scale.max(1)
}

/// A window that is up to `more` wider, and is moved no further than it must be to stay on the screen.
pub fn widened(window: Rect, more: u32, screen: Option<Rect>) -> Rect {
    let mut wide = Rect::new(window.x(), window.y(), window.width() + more, window.height());
    if let Some(screen) = screen {
        wide.set_width(wide.width().min(screen.width()).max(window.width()));
        wide.set_x(
            wide.x().min(screen.right() - wide.width() as i32).max(screen.x().min(window.x())),
        );
    }
    wide
}
