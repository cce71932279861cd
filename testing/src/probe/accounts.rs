//! The line that each statement in memory counts for, in coverage and in a profile.
//!
//! That is its stored line, unless its source is structured. There a stored line may hold several
//! lines of source, and one of those may be stored as several.

use rustc_hash::FxHashMap;
use tsdev_basic::Analysis;
use tsdev_live::{Position, Session};
use tsdev_model::Span;
use tsdev_project::Build;

/// A line's number, and its source, which tells a part's line from the main program's.
pub type LineKey = (u16, Option<Span>);

#[derive(Clone, Copy, Debug)]
pub struct Account {
    pub position: Position,
    pub span: Option<Span>,
    /// Only the lowering has made it.
    pub is_added: bool,
    pub line: LineKey,
    /// To start this statement is to start that line.
    pub is_first: bool,
}

/// In the order of the statements of `analysis`, which is of the program that `session` has.
pub fn read(analysis: &Analysis, session: &Session, build: &Build) -> Vec<Account> {
    let mut accounts = Vec::with_capacity(analysis.statements.len());
    // Of each structured line, the statement that it starts with.
    let mut firsts: FxHashMap<Span, Account> = FxHashMap::default();
    let rank = |account: &Account| (account.is_added, account.span);
    for (line, stored) in analysis.lines.iter().zip(session.lines()) {
        let program = build.program_of(stored.bytes);
        let locate = |statement: u8| program.locate(line.number, statement);
        let whole = locate(1).zip(locate(u8::MAX)).map(|(first, last)| first.to(last));
        for statement in analysis.statements_of(line) {
            let span = locate(statement.number);
            let written = span.and_then(|span| program.structure.as_ref()?.line_of(span));
            let account = Account {
                position: Position { line: line.number, statement: statement.number },
                span,
                is_added: program.is_added(line.number, statement.number),
                line: (line.number, written.or(whole)),
                is_first: statement.number == 1,
            };
            if let Some(first) = written.map(|written| firsts.entry(written).or_insert(account))
                && rank(&account) < rank(first)
            {
                *first = account;
            }
            accounts.push(account);
        }
    }
    for account in &mut accounts {
        if let Some(first) = account.line.1.and_then(|written| firsts.get(&written)) {
            account.line = first.line;
            account.is_first = rank(account) == rank(first);
        }
    }
    accounts
}
