//! Playing a program at real speed.

mod stage;

use std::path::Path;

use crate::arguments::RunOptions;
use crate::console::Console;
use crate::player::Game;
#[cfg(window)]
pub use stage::View;
pub use stage::{Banner, Stage};

/// Plays until the window is closed, and gives the game as it then is.
pub fn play(
    mut game: Game,
    mut stage: Stage,
    options: &RunOptions,
    _: &Path,
    console: Console,
) -> Game {
    while options.frames.is_none_or(|limit| game.session.frames() < limit)
        && let Some(input) = stage.input()
    {
        if let Some(ending) = game.play_frame(input) {
            stage.set_banner(game.announce(&ending, console));
        }
        stage.present(Some(&mut game.session.machine));
    }
    game
}
