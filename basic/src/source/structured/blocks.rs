//! Matching the clauses that open and close blocks, and telling the layout what each needs.

use tsdev_model::{Diagnostic, Diagnostics, token};

use super::clause::{ClauseKind, Reading};
use super::layout::{Form, Layout, Mark};
use crate::source::outline::SourceLine;
use crate::structure::{Block, BlockKind};

/// Blocks inside each other.
const DEPTH_LIMIT: usize = 100;

/// A block that has yet to be closed.
struct Open {
    block: Block,
    opening: usize,
    /// An IF that ends with its line.
    is_on_one_line: bool,
    has_else: bool,
    /// The row of the test whose body is being read.
    test: Option<usize>,
    /// Where a loop goes back to.
    top: Option<Mark>,
    /// What follows the block, once something jumps there.
    end: Option<Mark>,
}

struct Matcher<'a, 'b> {
    reading: &'a Reading,
    layout: Layout<'a>,
    open: Vec<Open>,
    /// Each with its opening clause.
    closed: Vec<(usize, Block)>,
    diagnostics: &'b mut Diagnostics,
}

/// `start` is the line at which the program is to start, if `#autostart` has chosen one.
pub(super) fn read<'a>(
    reading: &'a Reading,
    written: &[SourceLine],
    start: Option<usize>,
    diagnostics: &mut Diagnostics,
) -> (Layout<'a>, Vec<Block>) {
    let layout = Layout::new(reading);
    let mut matcher =
        Matcher { reading, layout, open: Vec::new(), closed: Vec::new(), diagnostics };
    for (index, (line, source)) in reading.lines.iter().zip(written).enumerate() {
        matcher.layout.head(source, start == Some(index));
        for clause in line.clauses.clone() {
            matcher.clause(clause);
            if matcher.open.len() > DEPTH_LIMIT {
                let message = format!("blocks can be at most {DEPTH_LIMIT} deep");
                matcher.diagnostics.push(Diagnostic::error(message).at(reading.span(clause)));
                return (matcher.layout, Vec::new());
            }
        }
        if let Some(outermost) = matcher.open.iter().position(|open| open.is_on_one_line) {
            matcher.close_above(outermost, None);
        }
    }
    matcher.close_above(0, None);
    matcher.closed.sort_by_key(|(opening, _)| *opening);
    (matcher.layout, matcher.closed.into_iter().map(|(_, block)| block).collect())
}

fn closing_words(kind: BlockKind) -> &'static str {
    match kind {
        BlockKind::If => "END IF",
        BlockKind::While => "END WHILE",
        BlockKind::Repeat => "UNTIL or END REPEAT",
        BlockKind::For => "NEXT",
    }
}

impl Matcher<'_, '_> {
    fn clause(&mut self, clause: usize) {
        match self.reading.clauses[clause].kind {
            ClauseKind::Plain => self.statement(clause),
            ClauseKind::Const | ClauseKind::Faulty => {}
            ClauseKind::If => {
                let is_on_one_line = clause + 1 < self.reading.line_of(clause).clauses.end;
                let test = self.layout.test(clause);
                let open = self.begin(BlockKind::If, clause);
                open.test = Some(test);
                open.is_on_one_line = is_on_one_line;
            }
            ClauseKind::While => {
                let top = self.layout.mark_here();
                let test = (!self.reading.is_digit(clause, b'1')).then(|| self.layout.test(clause));
                let open = self.begin(BlockKind::While, clause);
                open.top = Some(top);
                open.test = test;
            }
            ClauseKind::Repeat => {
                let top = self.layout.mark_here();
                self.begin(BlockKind::Repeat, clause).top = Some(top);
            }
            ClauseKind::Else | ClauseKind::ElseIf => self.branch(clause),
            ClauseKind::Until => self.end(BlockKind::Repeat, "UNTIL", clause),
            ClauseKind::End(kind) => self.end(kind, &format!("END {}", kind.keyword()), clause),
            ClauseKind::Exit(kind) => self.exit(kind, clause),
        }
    }

    fn begin(&mut self, kind: BlockKind, clause: usize) -> &mut Open {
        let opening = self.reading.span(clause);
        self.open.push_mut(Open {
            block: Block { kind, opening, branches: Vec::new(), exits: Vec::new(), closing: None },
            opening: clause,
            is_on_one_line: false,
            has_else: false,
            test: None,
            top: None,
            end: None,
        })
    }

    /// The machine lets FOR and NEXT be anywhere, so they are a block only where they nest.
    fn statement(&mut self, clause: usize) {
        self.layout.put(clause, Form::Statement);
        let Some(keyword @ (token::FOR | token::NEXT)) = self.reading.keyword(clause) else {
            return;
        };
        let variable = |clause: usize| self.reading.words(clause).first();
        let is_same = |open: &Open| {
            variable(open.opening).zip(variable(clause)).is_some_and(|(a, b)| a.is(&b.text))
        };
        let outer = self.open.iter().rposition(|open| open.block.kind != BlockKind::For);
        let first = outer.map_or(0, |outer| outer + 1);
        if let Some(depth) = self.open[first..].iter().position(is_same).map(|at| first + at) {
            if keyword == token::NEXT {
                self.close_above(depth + 1, Some(clause));
                self.close(Some(clause));
            } else {
                self.close_above(depth, None);
            }
        }
        if keyword == token::FOR {
            self.begin(BlockKind::For, clause);
        }
    }

    /// The depth of the innermost block that `clause` can belong to. Those inside it are closed.
    fn owner(&mut self, clause: usize, is_it: impl Fn(&Open) -> bool) -> Option<usize> {
        let depth = self.open.iter().rposition(is_it)?;
        let is_else =
            !matches!(self.reading.clauses[clause].kind, ClauseKind::End(_) | ClauseKind::Until);
        let inside = &self.open[depth + 1..];
        if let Some(guard) = inside.iter().find(|open| open.is_on_one_line && !is_else) {
            let error = Diagnostic::error("a block cannot end under an IF that it has inside it");
            let error = error.at(self.reading.span(clause));
            self.diagnostics.push(
                error
                    .related(guard.block.opening, "this IF takes in the rest of its line")
                    .hint("give the end a line of its own, or leave a loop with EXIT"),
            );
        }
        self.close_above(depth + 1, Some(clause));
        Some(depth)
    }

    fn report_stray(&mut self, words: &str, kind: BlockKind, clause: usize) {
        let error = Diagnostic::error(format!("this {words} has no {}", kind.keyword()));
        let error = error.at(self.reading.span(clause));
        self.diagnostics.push(match kind {
            BlockKind::If => error.hint("an IF starts a block only if nothing follows its THEN"),
            _ => error,
        });
    }

    fn branch(&mut self, clause: usize) {
        // On one line, a second ELSE belongs to the IF before.
        let is_it = |open: &Open| {
            open.block.kind == BlockKind::If && !(open.is_on_one_line && open.has_else)
        };
        let Some(depth) = self.owner(clause, is_it) else {
            return self.report_stray("ELSE", BlockKind::If, clause);
        };
        let span = self.reading.span(clause);
        let open = &mut self.open[depth];
        let is_last = clause + 1 == self.reading.line_of(clause).clauses.end;
        if open.has_else {
            let error = Diagnostic::error("this IF has had its ELSE already").at(span);
            self.diagnostics.push(error.related(open.block.branches.last().copied(), "it is here"));
        } else if open.is_on_one_line && is_last {
            let error = Diagnostic::error("nothing follows this, and its IF ends with the line");
            self.diagnostics.push(error.at(span).hint("for a block, end the line after THEN"));
        }
        open.block.branches.push(span);
        if self.layout.can_run_on() {
            let end = *open.end.get_or_insert_with(|| self.layout.new_mark());
            self.layout.put_on_new_row(clause, Form::Jump(end));
        }
        if let Some(test) = open.test.take() {
            self.layout.close_test(test);
        }
        open.has_else = self.reading.clauses[clause].kind == ClauseKind::Else;
        open.test = (!open.has_else).then(|| self.layout.test(clause));
    }

    fn end(&mut self, kind: BlockKind, words: &str, clause: usize) {
        let Some(depth) = self.owner(clause, |open| open.block.kind == kind) else {
            return self.report_stray(words, kind, clause);
        };
        if let Some(top) = self.open[depth].top {
            let is_until = self.reading.clauses[clause].kind == ClauseKind::Until;
            if is_until && !self.reading.is_digit(clause, b'0') {
                self.layout.jump_unless(clause, top);
            } else if self.layout.can_run_on() {
                self.layout.put_on_new_row(clause, Form::Jump(top));
            }
        }
        self.close(Some(clause));
    }

    fn exit(&mut self, kind: Option<BlockKind>, clause: usize) {
        let span = self.reading.span(clause);
        let is_it = |open: &&mut Open| {
            open.block.kind != BlockKind::If && kind.is_none_or(|kind| kind == open.block.kind)
        };
        let Some(open) = self.open.iter_mut().rfind(is_it) else {
            let what = kind.map_or("loop", BlockKind::keyword);
            let error = Diagnostic::error(format!("this EXIT is not inside a {what}"));
            return self.diagnostics.push(error.at(span));
        };
        open.block.exits.push(span);
        let end = *open.end.get_or_insert_with(|| self.layout.new_mark());
        self.layout.put(clause, Form::Jump(end));
    }

    /// Closes the blocks from `depth` inwards, which have no ends of their own. `reached` is the
    /// clause that has shown that, if it is not the end of a line or of the program.
    fn close_above(&mut self, depth: usize, reached: Option<usize>) {
        while let Some(Open { block, is_on_one_line, .. }) = self.open[depth..].last() {
            if let (BlockKind::For, Some(exit)) = (block.kind, block.exits.first()) {
                let error = Diagnostic::error("this EXIT has no NEXT to go past").at(*exit);
                self.diagnostics.push(
                    error
                        .related(block.opening, "it leaves this loop")
                        .hint("the NEXT must be in the same block as its FOR, and under no IF"),
                );
            } else if block.kind != BlockKind::For && !is_on_one_line {
                let (opening, closing) = (block.kind.keyword(), closing_words(block.kind));
                let error = Diagnostic::error(format!("this {opening} has no {closing}"));
                let reached = reached.map(|clause| self.reading.span(clause));
                let mut error = error.at(block.opening).related(reached, "it must end before this");
                if self.open.iter().any(|outer| outer.is_on_one_line) {
                    error = error.hint("it is under an IF that ends with the line");
                }
                self.diagnostics.push(error);
            }
            self.close(None);
        }
    }

    /// Closes the innermost block.
    fn close(&mut self, closing: Option<usize>) {
        let Some(mut open) = self.open.pop() else { return };
        if let Some(test) = open.test {
            self.layout.close_test(test);
        }
        if let Some(end) = open.end {
            self.layout.place(end);
        }
        open.block.closing = closing.map(|clause| self.reading.span(clause));
        if !open.is_on_one_line {
            self.closed.push((open.opening, open.block));
        }
    }
}
