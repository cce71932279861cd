//! The warning for a comparison with all eight bits of the keyboard's port.

use std::collections::BTreeMap;

use tsdev_model::{Diagnostic, Span, Warning, token};

use crate::Analysis;
use crate::analysis::AnalysedLine;
use crate::grammar::{Action, Kind, Operator, Step};

/// The low byte of each of the keyboard's addresses.
pub const KEYBOARD_PORT: u8 = 254;

/// Bit 6 is the EAR socket, whose level with no tape depends on the machine. `remedy` is in the
/// caller's language.
pub fn whole_byte_warning(span: Option<Span>, remedy: &str) -> Diagnostic {
    let message = "this compares the whole byte of the keyboard's port, \
        whose top three bits differ from machine to machine";
    Diagnostic::warning(Warning::WholeKeyboardByte, message).at(span).hint(remedy)
}

pub(super) fn whole_bytes(analysis: &Analysis) -> Vec<Diagnostic> {
    let is_in = |step: &Step| step.action == Action::Function(token::IN);
    if !analysis.lines.iter().any(|line| line.steps.iter().any(is_in)) {
        return Vec::new();
    }
    let holders = holders(analysis);
    let mut warnings = Vec::new();
    for line in &analysis.lines {
        let before_byte = |steps| before_whole_byte(line, steps, &holders);
        let compared = (0..line.steps.len()).find_map(|at| {
            let Action::Operator(Operator::Compare(_)) = line.steps[at].action else { return None };
            let operands = &line.steps[..at];
            match before_literal(line, operands) {
                Some(rest) => before_byte(rest).and(line.last_literal(operands)),
                None => line.last_literal(before_byte(operands)?),
            }
        });
        if let Some((_, digits)) = compared {
            let remedy = "keep only the five keys, as in `LET k=IN 65278: LET k=k-32*INT (k/32)`";
            warnings.push(whole_byte_warning(line.span(&digits), remedy));
        }
    }
    warnings
}

/// For each plain variable that is assigned, whether it only ever gets the port's byte.
fn holders(analysis: &Analysis) -> BTreeMap<String, bool> {
    let mut holders = BTreeMap::new();
    for statement in &analysis.statements {
        let line = analysis.line_of(statement);
        let steps = analysis.steps(statement);
        let is_read = steps.split_last().is_some_and(|(last, value)| {
            matches!(last.action, Action::Assign(_))
                && before_port_read(line, value).is_some_and(|target| target.len() <= 2)
        });
        for step in steps {
            if matches!(step.action, Action::FindTarget(name) if name.kind == Kind::Number) {
                *holders.entry(line.name(step)).or_insert(true) &= is_read;
            }
        }
    }
    holders
}

/// The steps before the port's byte, or one of its `holders`, that `steps` end with.
fn before_whole_byte<'a>(
    line: &AnalysedLine,
    steps: &'a [Step],
    holders: &BTreeMap<String, bool>,
) -> Option<&'a [Step]> {
    if let [rest @ .., name, last] = steps
        && matches!(name.action, Action::Find(_))
        && last.action == Action::Fetch
    {
        return (holders.get(&line.name(name)) == Some(&true)).then_some(rest);
    }
    before_port_read(line, steps)
}

/// The steps before the whole number that `steps` end with.
pub(super) fn before_literal<'a>(line: &AnalysedLine, steps: &'a [Step]) -> Option<&'a [Step]> {
    line.last_literal(steps)?;
    let is_val = steps.last()?.action == Action::Function(token::VAL);
    Some(&steps[..steps.len() - if is_val { 2 } else { 1 }])
}

/// The steps before the IN of a keyboard's address that `steps` end with.
fn before_port_read<'a>(line: &AnalysedLine, steps: &'a [Step]) -> Option<&'a [Step]> {
    let (_, port) = steps.split_last().filter(|it| it.0.action == Action::Function(token::IN))?;
    let (address, _) = line.last_literal(port)?;
    before_literal(line, port).filter(|_| address as u8 == KEYBOARD_PORT)
}
