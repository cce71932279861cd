//! Finding lines that nothing leads to.

use tsdev_model::sysvar::{NEWPPC, NSPPC};
use tsdev_model::{Diagnostic, Warning, token};

use crate::Analysis;
use crate::analysis::{AnalysedLine, Flow, Target};
use crate::grammar::Action;

/// Where running a line can lead.
#[derive(Default)]
struct Paths {
    /// The lines that it can jump to.
    targets: Vec<usize>,
    /// It saves the program, and so is run by hand, or has a NEXT, where a skipped FOR resumes.
    is_entry: bool,
    /// It never goes on to the next line. STOP can, by CONTINUE, but not by design.
    is_dead_end: bool,
}

/// None if it can jump somewhere that reading it does not reveal.
fn paths(analysis: &Analysis, line: &AnalysedLine) -> Option<Paths> {
    // The address may be put in a variable here and POKEd elsewhere.
    let names_jump_address = line.steps.iter().any(|step| match step.action {
        Action::Number(number) => {
            number.is_short() && (NEWPPC..=NSPPC).contains(&number.magnitude())
        }
        _ => false,
    });
    if !line.is_sound || names_jump_address {
        return None;
    }
    let mut paths = Paths::default();
    let mut is_always_run = true;
    for statement in analysis.statements_of(line) {
        if !matches!(statement.keyword, token::RESTORE | token::LIST | token::LLIST) {
            match analysis.target(statement) {
                Some(Target::Computed) => return None,
                Some(Target::Statement(to)) => {
                    if let Some(to) = analysis.statements.get(to) {
                        paths.targets.push(to.line);
                    }
                }
                None => {}
            }
        }
        let last = analysis.steps(statement).last().map(|step| step.action);
        paths.is_entry |= matches!(last, Some(Action::Tape(..)));
        match analysis.flow(statement) {
            Flow::Branches { .. } => is_always_run = false,
            Flow::Loops(_) => {
                paths.is_entry = true;
                paths.is_dead_end = false;
                is_always_run = false;
            }
            // Whatever CONTINUE goes back to may come on to the next line.
            Flow::Jumps(Target::Computed) => {}
            flow => paths.is_dead_end |= is_always_run && flow.is_dead_end(),
        }
    }
    Some(paths)
}

/// One warning for each run of lines that cannot be reached.
pub(super) fn unreachable_lines(analysis: &Analysis) -> Vec<Diagnostic> {
    let lines = &analysis.lines;
    let paths: Option<Vec<Paths>> = lines.iter().map(|line| paths(analysis, line)).collect();
    let Some(paths) = paths else { return Vec::new() };
    let entries = (0..lines.len()).filter(|index| paths[*index].is_entry);
    let mut waiting: Vec<usize> = entries.chain([0]).collect();
    let mut reached = vec![false; lines.len()];
    while let Some(index) = waiting.pop() {
        if reached.get(index) != Some(&false) {
            continue;
        }
        reached[index] = true;
        waiting.extend(&paths[index].targets);
        if !paths[index].is_dead_end {
            waiting.push(index + 1);
        }
    }

    let does_something = |line: &AnalysedLine| {
        let mut statements = analysis.statements_of(line).iter();
        statements.any(|it| it.is_active() && it.is_written() && it.keyword != token::STOP)
    };
    let lines: Vec<(&AnalysedLine, bool)> = lines.iter().zip(reached).collect();
    let runs = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1);
    runs.filter_map(|run| run.iter().find(|(line, _)| does_something(line)))
        .map(|(line, _)| {
            Diagnostic::warning(Warning::UnreachableLine, "nothing leads to this line")
                .at(line.whole_span())
                .hint("the line before it never goes on, and no jump comes here")
        })
        .collect()
}
