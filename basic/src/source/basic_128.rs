//! Warnings about what 48 BASIC allows and 128 BASIC does not. A real 128K runs a tape from its
//! menu in 128 BASIC, and the built-in firmware runs it in 48 BASIC.

use std::collections::BTreeSet;
use std::ops::Range;

use tsdev_model::sysvar::*;
use tsdev_model::{Diagnostic, Page, Span, Warning, charset, token};

use super::keyboard_port::before_literal;
use super::lint::Lints;
use crate::Analysis;
use crate::analysis::{Access, AnalysedLine, Statement};
use crate::grammar::{Action, Operator, Parser, Payload, Step};

const PAGING_PORT: u16 = 32765;
/// What is in BANKM as a statement runs: the second ROM, the usual screen and page 0.
const USUAL_PAGING: u16 = 16;
const PAGE_BITS: u16 = 7;
const BUFFER: Range<u16> = PRINTER_BUFFER..KSTATE;
/// The variables that a POKE does not crash, and the address in POUT that programs change to send
/// control codes to a printer.
const POKEABLE: [Range<u16>; 5] =
    [POUT + 1..POUT + 3, BANKM..RAMRST, RAMERR..OLDSP, ROW01..SYNRET, LASTV..STRIP2 + 8];

/// A POKE or an OUT, with the steps of each operand.
struct Write<'a> {
    statement: &'a Statement,
    line: &'a AnalysedLine,
    place: &'a [Step],
    value: &'a [Step],
}

/// The whole number that is all of `steps`.
fn literal(line: &AnalysedLine, steps: &[Step]) -> Option<u16> {
    before_literal(line, steps).filter(|before| before.is_empty())?;
    Some(line.last_literal(steps)?.0)
}

fn writes(analysis: &Analysis, keyword: u8) -> impl Iterator<Item = Write<'_>> {
    analysis.statements.iter().filter_map(move |statement| {
        let (last, operands) = analysis.steps(statement).split_last()?;
        if last.action != Action::Command(keyword) {
            return None;
        }
        let line = analysis.line_of(statement);
        let mut first = Parser::typed(&line.text, statement.text.start + 1, analysis.dialect);
        first.expression().ok()?;
        let (place, value) = operands.split_at_checked(first.steps.len())?;
        Some(Write { statement, line, place, value })
    })
}

impl Write<'_> {
    /// Where it writes first, if that is a number or a variable, or the sum of two. An unknown
    /// offset is taken to start at 0.
    fn first_address(&self, analysis: &Analysis, first_values: &[Option<u16>]) -> Option<u16> {
        let term = |at: usize, steps: &[Step]| match steps {
            [_, last] if last.action == Action::Fetch => {
                let used =
                    analysis.uses(self.statement).iter().find(|it| it.step as usize == at)?;
                Some(first_values[used.variable.0 as usize].unwrap_or(0))
            }
            _ => literal(self.line, steps),
        };
        match self.place {
            [terms @ .., last] if last.action == Action::Operator(Operator::Add) => {
                let sum = |at: usize| term(0, &terms[..at])?.checked_add(term(at, &terms[at..])?);
                (1..terms.len().min(3)).find_map(sum)
            }
            steps => term(0, steps),
        }
    }
}

/// For each variable, the number that the only statement to assign it starts it at.
fn first_values(analysis: &Analysis) -> Vec<Option<u16>> {
    let mut values = vec![None; analysis.variables.len()];
    let mut is_made = vec![false; analysis.variables.len()];
    for statement in &analysis.statements {
        let line = analysis.line_of(statement);
        let start = match analysis.steps(statement) {
            [_, _, first, _, .., last] if last.action == Action::For => {
                // An operator would come before the TO.
                let is_whole = line.codes.get(first.text.end) == Some(&token::TO);
                literal(line, std::slice::from_ref(first)).filter(|_| is_whole)
            }
            [_, _, value @ .., last] if matches!(last.action, Action::Assign(_)) => {
                literal(line, value)
            }
            _ => None,
        };
        for used in analysis.uses(statement).iter().filter(|used| used.access == Access::Make) {
            let index = used.variable.0 as usize;
            values[index] = start.filter(|_| !is_made[index]);
            is_made[index] = true;
        }
    }
    values
}

impl Lints<'_> {
    pub(super) fn traps_of_128_basic(&mut self) {
        self.last_udgs();
        self.pokes_into_buffer();
        self.loads_into_buffer();
        self.paging();
        self.printing();
    }

    fn trap(&mut self, warning: Warning, span: Option<Span>, message: String, hint: &str) {
        self.diagnostics.push(Diagnostic::warning(warning, message).at(span).hint(hint));
    }

    /// Each of the two is reported only once.
    fn last_udgs(&mut self) {
        let mut reported = BTreeSet::new();
        for line in &self.analysis.lines {
            for (index, step) in line.steps.iter().enumerate() {
                let next = line.steps.get(index + 1).map(|next| next.action);
                let codes: Vec<(u16, Range<usize>)> = match step.action {
                    _ if matches!(
                        next,
                        Some(Action::UsrOfString | Action::Function(token::CODE))
                    ) =>
                    {
                        continue;
                    }
                    Action::Text => (step.text.clone())
                        .filter(|at| matches!(line.codes[*at], token::SPECTRUM | token::PLAY))
                        .map(|at| (line.codes[at].into(), at..at + 1))
                        .collect(),
                    Action::Function(token::CHR) => {
                        line.last_literal(&line.steps[..index]).into_iter().collect()
                    }
                    _ => continue,
                };
                for (code, place) in codes {
                    let Ok(code @ (token::SPECTRUM | token::PLAY)) = u8::try_from(code) else {
                        continue;
                    };
                    let keyword = token::spelling(code, self.model.dialect).unwrap_or_default();
                    let is_meant = self
                        .written(line, &place)
                        .eq_ignore_ascii_case(&format!("\\{{{keyword}}}"));
                    if !is_meant && reported.insert(code) {
                        let letter = charset::udg_letter(code);
                        let message = format!("128 BASIC prints the UDG \\{letter} as {keyword}");
                        let hint = r"the 128K has 19 UDGs, \a to \s";
                        self.trap(Warning::KeywordUdg, line.span(&place), message, hint);
                    }
                }
            }
        }
    }

    fn pokes_into_buffer(&mut self) {
        let analysis = self.analysis;
        let first_values = first_values(analysis);
        for write in writes(analysis, token::POKE) {
            let statement = write.statement;
            let address = write.first_address(analysis, &first_values);
            let is_harmful =
                |it: &u16| BUFFER.contains(it) && !POKEABLE.iter().any(|safe| safe.contains(it));
            if let Some(address) = address.filter(is_harmful) {
                self.overwrites_buffer(statement, format!("this POKEs {address}"));
            }
        }
    }

    fn loads_into_buffer(&mut self) {
        let analysis = self.analysis;
        for statement in &analysis.statements {
            let line = analysis.line_of(statement);
            let Some((last, operands)) = analysis.steps(statement).split_last() else { continue };
            let number = |steps| line.last_literal(steps).map(|(value, _)| u32::from(value));
            let (start, length) = match last.action {
                Action::Tape(token::LOAD, Payload::Code(1)) => (number(operands), Some(1)),
                Action::Tape(token::LOAD, Payload::Code(2)) => {
                    (before_literal(line, operands).and_then(number), number(operands))
                }
                _ => continue,
            };
            if let (Some(start), Some(length)) = (start, length)
                && start < BUFFER.end.into()
                && start + length.max(1) > BUFFER.start.into()
            {
                let first = start.max(BUFFER.start.into());
                self.overwrites_buffer(statement, format!("this loads over {first}"));
            }
        }
    }

    fn overwrites_buffer(&mut self, statement: &Statement, what: String) {
        let message = format!("{what}, where 128 BASIC keeps its paging routines and variables");
        let hint = "the 128K has no printer buffer at 23296 to 23551: use memory above RAMTOP";
        self.trap(Warning::PrinterBuffer, self.analysis.span(statement), message, hint);
    }

    fn paging(&mut self) {
        let analysis = self.analysis;
        let to = |keyword: u8, place: u16| -> Vec<(&Statement, Option<u16>)> {
            let all = writes(analysis, keyword);
            let wanted = all.filter(|write| literal(write.line, write.place) == Some(place));
            wanted.map(|write| (write.statement, literal(write.line, write.value))).collect()
        };
        let (outs, pokes) = (to(token::OUT, PAGING_PORT), to(token::POKE, BANKM));
        let lone = |own: &[(&Statement, Option<u16>)], others: &[(&Statement, Option<u16>)]| {
            let others: BTreeSet<Option<u16>> = others.iter().map(|(_, value)| *value).collect();
            let is_paired = |value: Option<u16>| match value {
                Some(USUAL_PAGING) => true,
                Some(_) => others.contains(&value) || others.contains(&None),
                None => !others.is_empty(),
            };
            let lone = own.iter().filter(|(_, value)| !is_paired(*value));
            lone.map(|(statement, _)| analysis.span(statement)).collect::<Vec<_>>()
        };
        let hint = "write both, as in `POKE 23388,n: OUT 32765,n`";
        for span in lone(&outs, &pokes) {
            let message = "128 BASIC undoes this at once, since BANKM is not POKEd with it";
            self.trap(Warning::UnpairedPaging, span, message.to_owned(), hint);
        }
        // Such a program is never run in 48 BASIC.
        let is_128_only = analysis.needs_128_basic().is_some();
        for span in lone(&pokes, &outs).into_iter().filter(|_| !is_128_only) {
            let message = "with no OUT, this pages in 128 BASIC but not on the built-in firmware";
            self.trap(Warning::UnpairedPaging, span, message.to_owned(), hint);
        }

        let changes_page = |it: &&(&Statement, Option<u16>)| it.1.unwrap_or(0) & PAGE_BITS != 0;
        let first = pokes.iter().chain(&outs).filter(changes_page).map(|(statement, _)| *statement);
        if let Some(statement) = first.min_by_key(|it| (it.line, it.number))
            && let Some(ramtop) = self.lowest_ramtop().filter(|it| *it >= Page::WINDOW.start as u16)
        {
            let message = format!("this pages out the stack, which is below RAMTOP at {ramtop}");
            let hint = "start with CLEAR 49151, or a lower address";
            self.trap(Warning::PagedStack, analysis.span(statement), message, hint);
        }
    }

    /// None if it cannot be told.
    fn lowest_ramtop(&self) -> Option<u16> {
        let analysis = self.analysis;
        let mut lowest = self.lint_context.ramtop?;
        for statement in analysis.statements.iter().filter(|it| it.keyword == token::CLEAR) {
            match analysis.steps(statement).split_last()?.1 {
                [Step { action: Action::Default(_), .. }] => {}
                address => match literal(analysis.line_of(statement), address)? {
                    0 => {}
                    ramtop => lowest = lowest.min(ramtop),
                },
            }
        }
        Some(lowest)
    }

    /// Each keyword is reported only once, and none if the program sets the port's speed.
    fn printing(&mut self) {
        let analysis = self.analysis;
        let first = |keyword: u8| analysis.statements.iter().find(|it| it.keyword == keyword);
        for keyword in [token::LPRINT, token::LLIST, token::COPY] {
            if let Some(statement) = first(keyword).filter(|_| first(token::FORMAT).is_none()) {
                let name = token::spelling(keyword, analysis.dialect).unwrap_or_default();
                let message =
                    format!("128 BASIC sends {name} to the RS232 port, not the ZX Printer");
                let hint = "with no printer there, the program waits until BREAK is pressed";
                self.trap(Warning::SerialPrinter, analysis.span(statement), message, hint);
            }
        }
    }
}
