//! Finding lines that nothing leads to.

use tsdev_model::sysvar::{NEWPPC, NSPPC};
use tsdev_model::{Diagnostic, Warning, token};

use super::analysed::{Analysed, LineReference};
use crate::Number;
use crate::grammar::{Action, Hidden};

/// Where running a line can lead.
struct Paths {
    /// It can jump somewhere that reading it does not reveal.
    is_blind: bool,
    /// It saves the program, and so is run by hand, or has a NEXT, where a skipped FOR resumes.
    is_entry: bool,
    /// It can go on to the next line. STOP can, by CONTINUE, but not by design.
    falls_through: bool,
}

fn jumps(line: &Analysed) -> impl Iterator<Item = LineReference> {
    line.line_references().filter(|to| !matches!(to.keyword, token::RESTORE | token::LIST))
}

fn paths(line: &Analysed) -> Paths {
    let is_blind = !line.is_sound() || jumps(line).any(|to| to.is_computed);
    let (mut paths, mut is_always_run) =
        (Paths { is_blind, is_entry: false, falls_through: true }, true);
    // What a statement does is its last step.
    for steps in line.checked.statements.iter().map(|it| &line.checked.steps[it.steps.clone()]) {
        match steps.last().map(|step| step.action) {
            Some(Action::If) => is_always_run = false,
            Some(Action::Tape(..)) => paths.is_entry = true,
            Some(Action::Next(_)) => {
                (paths.is_entry, paths.falls_through, is_always_run) = (true, true, false)
            }
            Some(Action::Command(
                token::GO_TO | token::RUN | token::RETURN | token::STOP | token::NEW,
            )) => paths.falls_through &= !is_always_run,
            _ => {}
        }
    }
    // The address may be put in a variable here and POKEd elsewhere.
    let is_jump_address = |&(_, [_, number @ ..]): &Hidden| {
        Number(number).is_short() && (NEWPPC..=NSPPC).contains(&Number(number).magnitude())
    };
    paths.is_blind |= line.checked.hidden.iter().any(is_jump_address);
    paths
}

/// Whether the line does anything when it is reached, as REM, DATA and DEF FN do not.
fn is_active(line: &Analysed) -> bool {
    let first_bytes =
        line.checked.statements.iter().filter_map(|statement| line.codes.get(statement.text.start));
    first_bytes
        .into_iter()
        .any(|code| !matches!(*code, token::REM | token::DATA | token::DEF_FN | token::STOP | b':'))
}

/// One warning for each run of lines that cannot be reached.
pub(super) fn unreachable_lines(lines: &[Analysed]) -> Vec<Diagnostic> {
    let paths: Vec<Paths> = lines.iter().map(paths).collect();
    if paths.iter().any(|it| it.is_blind) {
        return Vec::new();
    }
    let index_of = |number: u16| lines.partition_point(|line| line.number < number);
    let entries = (0..lines.len()).filter(|index| paths[*index].is_entry);
    let mut waiting: Vec<usize> = entries.chain([0]).collect();
    let mut reached = vec![false; lines.len()];
    while let Some(index) = waiting.pop() {
        if reached.get_mut(index).is_none_or(|reached| std::mem::replace(reached, true)) {
            continue;
        }
        let targets = jumps(&lines[index]).filter_map(|to| to.literal);
        waiting.extend(targets.map(|(number, _)| index_of(number)));
        waiting.extend(paths[index].falls_through.then_some(index + 1));
    }

    let lines: Vec<(&Analysed, bool)> = lines.iter().zip(reached).collect();
    let runs = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1);
    runs.filter_map(|run| run.iter().find(|(line, _)| is_active(line)))
        .map(|(line, _)| {
            Diagnostic::warning(Warning::UnreachableLine, "nothing leads to this line")
                .at(line.body)
                .hint("the line before it never goes on, and no jump comes here")
        })
        .collect()
}
