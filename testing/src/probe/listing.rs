//! The statements of the program that is in memory, and what the probe must know about each.

use std::collections::BTreeSet;
use std::ops::Range;

use tsdev_live::{Session, StoredLine};
use tsdev_model::charset::ENTER;
use tsdev_model::{Span, token};
use tsdev_project::Build;

use super::gist::{Gist, Look};

/// A line number from here up ends the program, for the ROM.
const NO_LINE: u16 = 0x4000;

/// A statement; on the ZX81, a whole line.
#[derive(Clone, Debug)]
pub struct Site {
    pub line: u16,
    pub statement: u8,
    /// Of its line.
    pub address: u16,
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

#[derive(Debug)]
pub struct Listing {
    pub sites: Vec<Site>,
    /// Where the program was.
    pub range: Range<u16>,
}

impl Listing {
    pub fn read(session: &Session, build: &Build) -> Listing {
        let (model, range) = (build.model, session.program_range());
        let lines = session.lines().take_while(|line| line.number < NO_LINE);
        let lines: Vec<_> =
            lines.map(|line| (line, Gist::of_line(line.body(), model.dialect))).collect();
        let mut readers = BTreeSet::new();
        for gist in lines.iter().flat_map(|(.., gists)| gists) {
            if let [token::DEF_FN, letter, ..] = gist.codes[..] {
                readers.extend(gist.look(model, &readers).map(|_| letter.to_ascii_lowercase()));
            }
        }
        let mut sites = Vec::new();
        for (StoredLine { number: line, address, bytes: stored }, gists) in &lines {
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
                    address: *address,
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
        Listing { sites, range }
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
