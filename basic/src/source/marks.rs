//! What a source says to the compiler: `#compile`, `#endcompile` and `#pace`.

use tsdev_model::{Diagnostic, Span};

/// They are places in the source, so they hold whatever the notation makes of its lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompilerMarks {
    /// The first `#compile`. With none, the whole program is compiled or nothing is.
    pub first: Option<Span>,
    pub paces: Vec<Pace>,
    /// The text of the lines that are marked.
    marked: Vec<Span>,
    /// The `#compile` that has yet to be ended, and whether the last line was within it.
    open: Option<(Span, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    pub frames: u8,
    pub directive: Span,
}

impl CompilerMarks {
    /// Whether the statement that was written at `span` is to be compiled, if any is.
    pub fn covers(&self, span: Option<Span>) -> bool {
        let holds = |lines: &Span| {
            span.is_some_and(|it| {
                it.file == lines.file && (lines.start..=lines.end).contains(&it.start)
            })
        };
        self.first.is_none() || self.marked.iter().any(holds)
    }

    pub(super) fn begin(&mut self, directive: Span) -> Result<(), Diagnostic> {
        if let Some((open, _)) = self.open {
            let error = Diagnostic::error("this `#compile` is inside another");
            return Err(error.related(open, "that one starts here"));
        }
        self.open = Some((directive, false));
        self.first.get_or_insert(directive);
        Ok(())
    }

    pub(super) fn end(&mut self) -> Result<(), Diagnostic> {
        let error = || Diagnostic::error("this `#endcompile` has no `#compile`");
        self.open.take().map(drop).ok_or_else(error)
    }

    pub(super) fn add_line(&mut self, body: Span) {
        let Some((_, has_lines)) = &mut self.open else { return };
        match self.marked.last_mut().filter(|_| *has_lines) {
            Some(last) if last.file == body.file && last.end <= body.start => last.end = body.end,
            _ => self.marked.push(body),
        }
        *has_lines = true;
    }

    /// What is wrong once the whole source has been read.
    pub(super) fn finish(&self) -> Option<Diagnostic> {
        let (open, _) = self.open?;
        Some(
            Diagnostic::error("this `#compile` is never closed")
                .at(open)
                .hint("end it with `#endcompile`"),
        )
    }
}
