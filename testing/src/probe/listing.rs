//! The statements of the program that is in memory, and what the probe must know about each.

use tsdev_basic::Number;
use tsdev_basic::grammar::end_of_statement;
use tsdev_live::Session;
use tsdev_model::charset::{ENTER, NUMBER};
use tsdev_model::{Dialect, Model, Span, sysvar, token, zx81};
use tsdev_project::Build;

/// How code learns what is pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// From the hardware, at once.
    Direct,
    /// From a system variable, which the next frame's scan sets.
    Scanned,
}

/// A statement; on the ZX81, a whole line.
#[derive(Clone, Debug)]
pub struct Site {
    pub line: u16,
    pub statement: u8,
    /// Where its line is, from the start of the program.
    pub offset: u16,
    pub span: Option<Span>,
    pub line_span: Option<Span>,
    /// Its keyword; on the ZX81, the one after the last THEN. An empty statement has ENTER.
    pub keyword: u8,
    pub look: Option<Look>,
    /// A RANDOMIZE that may take its seed from the clock.
    pub may_read_clock: bool,
    /// The next statement can follow it with no stop between statements.
    pub falls_through: bool,
}

impl Site {
    pub fn waits(&self) -> bool {
        matches!(self.keyword, token::PAUSE | token::INPUT)
    }
}

/// A statement's common codes without spaces, strings or hidden numbers, and those numbers.
#[derive(Default)]
pub struct Gist {
    pub codes: Vec<u8>,
    numbers: Vec<f64>,
}

impl Gist {
    /// `common` and `stored` are the same bytes, in common codes and in the machine's.
    fn of(common: &[u8], stored: &[u8]) -> Gist {
        let (mut gist, mut at, mut in_quotes) = (Gist::default(), 0, false);
        while let Some(code) = common.get(at).copied() {
            at += 1;
            match code {
                b'"' => in_quotes = !in_quotes,
                _ if in_quotes || code == b' ' => {}
                NUMBER => {
                    let hidden = stored[at..].first_chunk();
                    gist.numbers.extend(hidden.map(|bytes| Number(*bytes).to_f64()));
                    at += 5;
                }
                _ => gist.codes.push(code),
            }
        }
        gist
    }

    /// Each statement of a line's body.
    pub fn of_line(stored: &[u8], dialect: Dialect) -> Vec<Gist> {
        let common: Vec<u8> = stored.iter().map(|code| dialect.common(*code)).collect();
        let (mut gists, mut start) = (Vec::new(), 0);
        loop {
            let end = end_of_statement(&common, start).min(common.len());
            let mut gist = Gist::of(&common[start..end], &stored[start..end]);
            let is_remark = gist.keyword() == token::REM;
            if is_remark {
                gist = Gist { codes: vec![token::REM], numbers: Vec::new() };
            }
            gists.push(gist);
            if is_remark || common.get(end).is_none_or(|code| *code == ENTER) {
                return gists;
            }
            start = end + 1;
        }
    }

    pub fn keyword(&self) -> u8 {
        self.codes.first().copied().unwrap_or(ENTER)
    }

    fn peeks(&self, address: u16, length: u16) -> bool {
        let is_within =
            |number: &f64| (0.0..length.into()).contains(&(number - f64::from(address)));
        self.codes.contains(&token::PEEK) && self.numbers.iter().any(is_within)
    }

    /// `readers` are the letters of the user's functions that look.
    fn look(&self, model: &Model, readers: &[u8]) -> Option<Look> {
        let is_direct = |code: &u8| {
            matches!(*code, token::INKEY | token::IN)
                || (*code == token::STICK && model.dialect.timex_keywords)
        };
        let calls_reader =
            |pair: &[u8]| pair[0] == token::FN && readers.contains(&pair[1].to_ascii_lowercase());
        let (first, length) = scanned_keys(model);
        if self.peeks(first, length) {
            return Some(Look::Scanned);
        }
        (self.codes.iter().any(is_direct) || self.codes.windows(2).any(calls_reader))
            .then_some(Look::Direct)
    }

    fn may_read_clock(&self, model: &Model) -> bool {
        let is_zero = matches!(self.codes[..], [_] | [_, b'0'] | [_, token::NOT, token::PI]);
        self.keyword() == token::RANDOMIZE
            && (is_zero || self.codes.contains(&token::USR) || self.peeks(model.shared.frames, 2))
    }
}

/// The address and length of the system variables that the keyboard scan sets.
pub fn scanned_keys(model: &Model) -> (u16, u16) {
    match model.dialect.is_zx81() {
        true => (zx81::sysvar::LAST_K, 2),
        false => (sysvar::KSTATE, sysvar::LAST_K + 1 - sysvar::KSTATE),
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub sites: Vec<Site>,
    /// The program's length in bytes.
    pub size: usize,
}

impl Listing {
    pub fn read(session: &Session, build: &Build) -> Listing {
        let (model, range) = (build.model, session.program_range());
        let program = session.machine.peek_bytes(range.start, range.len() as u16);
        let (mut lines, mut rest) = (Vec::new(), &program[..]);
        while let [high @ ..0x40, low, short, long, after @ ..] = rest {
            let length = usize::from(u16::from_le_bytes([*short, *long])).min(after.len());
            let gists = Gist::of_line(&after[..length], model.dialect);
            let offset = (program.len() - rest.len()) as u16;
            lines.push((u16::from_be_bytes([*high, *low]), offset, &rest[..4 + length], gists));
            rest = &after[length..];
        }
        let mut readers = Vec::new();
        for gist in lines.iter().flat_map(|(.., gists)| gists) {
            if let [token::DEF_FN, letter, ..] = gist.codes[..] {
                readers.extend(gist.look(model, &readers).map(|_| letter.to_ascii_lowercase()));
            }
        }
        let mut sites = Vec::new();
        for (line, offset, stored, gists) in &lines {
            let is_zx81 = model.dialect.is_zx81();
            let ends = build.locate(stored, *line, 1).zip(build.locate(stored, *line, u8::MAX));
            let line_span = ends.map(|(first, last)| first.to(last));
            let groups = gists.chunks(if is_zx81 { gists.len() } else { 1 });
            for (statement, group) in (1..=u8::MAX).zip(groups) {
                let last = &group[group.len() - 1];
                let mut looks = group.iter().filter_map(|gist| gist.look(model, &readers));
                sites.push(Site {
                    line: *line,
                    statement,
                    offset: *offset,
                    span: build.locate(stored, *line, statement),
                    line_span,
                    keyword: last.keyword(),
                    look: looks.next().filter(|_| last.keyword() != token::DEF_FN),
                    may_read_clock: last.may_read_clock(model),
                    falls_through: !is_zx81
                        && matches!(last.keyword(), token::IF | token::REM | ENTER),
                });
            }
        }
        Listing { sites, size: program.len() }
    }

    /// The statement that a jump to this one reaches.
    pub fn find(&self, line: u16, statement: u8) -> Option<usize> {
        let index =
            self.sites.partition_point(|site| (site.line, site.statement) < (line, statement));
        (index < self.sites.len()).then_some(index)
    }

    /// The statement after `from` on the way to `to`, where nothing between them jumps.
    pub fn towards(&self, from: usize, to: usize) -> usize {
        let site = &self.sites[from];
        match site.keyword != ENTER && site.line != self.sites[to].line {
            true => self.find(site.line + 1, 1).unwrap_or(to).clamp(from + 1, to),
            false => from + 1,
        }
    }
}
