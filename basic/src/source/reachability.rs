//! Finding lines that nothing leads to.

use tsdev_model::sysvar::{NEWPPC, NSPPC};
use tsdev_model::{Diagnostic, Warning, token};

use super::analysed::Analysed;
use crate::grammar::Action;

fn actions(line: &Analysed) -> impl Iterator<Item = Action> {
    line.checked.steps.iter().map(|step| step.action)
}

/// Whether the line can jump somewhere that reading it does not reveal.
fn jumps_blindly(line: &Analysed) -> bool {
    let computes = line
        .line_references()
        .any(|to| to.is_computed && !matches!(to.keyword, token::RESTORE | token::LIST));
    let pokes_jump = |action| matches!(action, Action::Number(n) if (NEWPPC..=NSPPC).contains(&(n.to_f64() as u16)));
    computes || !line.is_sound() || actions(line).any(pokes_jump)
}

/// Whether running the line can go on to the next. STOP can, by CONTINUE, but not by design.
fn falls_through(line: &Analysed) -> bool {
    let leaves = |action| {
        matches!(
            action,
            Action::Command(token::GO_TO | token::RUN | token::RETURN | token::STOP | token::NEW)
        )
    };
    // A false IF, or a FOR that is already over, gets past whatever follows it.
    let mut always_run = actions(line).take_while(|action| !matches!(action, Action::If));
    !always_run.any(leaves) || actions(line).any(|action| matches!(action, Action::Next(_)))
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
    if lines.iter().any(jumps_blindly) {
        return Vec::new();
    }
    let index_of = |number: u16| lines.partition_point(|line| line.number < number);
    // Lines that save the program are run by hand, and a skipped FOR resumes at its NEXT.
    let is_entry = |line: &Analysed| {
        actions(line).any(|action| matches!(action, Action::Tape(..) | Action::Next(_)))
    };
    let entries = (0..lines.len()).filter(|index| is_entry(&lines[*index]));
    let mut waiting: Vec<usize> = entries.chain([0]).collect();
    let mut reached = vec![false; lines.len()];
    while let Some(index) = waiting.pop() {
        if reached.get_mut(index).is_none_or(|reached| std::mem::replace(reached, true)) {
            continue;
        }
        let jumps = lines[index]
            .line_references()
            .filter(|to| !matches!(to.keyword, token::RESTORE | token::LIST));
        waiting.extend(jumps.filter_map(|to| to.literal).map(|(number, _)| index_of(number)));
        waiting.extend(falls_through(&lines[index]).then_some(index + 1));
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
