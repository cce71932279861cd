//! Errors, notices and the state of play, drawn to go over the picture.

use super::canvas::*;
use crate::lettering::wrap;
use crate::studio::{Banner, Notice, Tone};

const MARGIN: usize = 8;
const LINE_HEIGHT: usize = 11;
const MOST_LINES: usize = 12;

fn columns(width: usize) -> usize {
    (width.saturating_sub(MARGIN * 2) / 8).max(8)
}

fn panel(lines: &[(String, Rgb)], width: usize, ground: Rgb) -> Option<Canvas> {
    let mut canvas = Canvas::new(width, lines.len() * LINE_HEIGHT + MARGIN * 2 - 3, ground, 240)?;
    for (top, (text, colour)) in (MARGIN..).step_by(LINE_HEIGHT).zip(lines) {
        canvas.write([MARGIN, top], text, *colour);
    }
    Some(canvas)
}

pub fn banner(banner: &Banner, width: usize) -> Option<Canvas> {
    let columns = columns(width);
    let wrapped =
        |text: &str, colour: Rgb| wrap(text, columns).into_iter().map(move |line| (line, colour));
    // The end of a long path says the most.
    let place =
        banner.place.chars().skip(banner.place.chars().count().saturating_sub(columns)).collect();
    let mut lines: Vec<(String, Rgb)> =
        [(place, BAD)].into_iter().chain(wrapped(&banner.message, TEXT)).collect();
    let mut underline = None;
    if let Some((source, fault)) = &banner.source {
        let skipped = fault.end.saturating_sub(columns - 4).min(fault.start.saturating_sub(4));
        underline = Some((lines.len(), fault.start - skipped, fault.len().min(columns)));
        lines.push((source.chars().skip(skipped).take(columns).collect(), SOURCE));
    }
    lines.extend(banner.footer.iter().flat_map(|text| wrapped(text, QUIET)));
    lines.truncate(MOST_LINES);

    let mut canvas = panel(&lines, width, [28, 14, 22])?;
    canvas.fill([0, canvas.0.height() as usize - 2, width, 2], BAD);
    if let Some((line, start, length)) = underline {
        canvas.fill([MARGIN + start * 8, MARGIN + line * LINE_HEIGHT + 8, length * 8, 2], BAD);
    }
    Some(canvas)
}

pub fn notice(notice: &Notice, width: usize) -> Option<Canvas> {
    let colour = match notice.tone {
        Tone::Good => GOOD,
        Tone::Caution => CAUTION,
        Tone::Bad => BAD,
    };
    let text = wrap(&notice.text, columns(width)).into_iter().map(|line| (line, colour));
    let lines: Vec<(String, Rgb)> =
        text.chain(notice.source.clone().map(|line| (line, SOURCE))).take(MOST_LINES).collect();
    panel(&lines, width, GROUND)
}

pub fn badge(text: &str) -> Option<Canvas> {
    panel(&[(text.to_owned(), CAUTION)], text.len() * 8 + MARGIN * 2, GROUND)
}
