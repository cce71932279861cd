//! The sections between `#if`, `#elif`, `#else` and `#endif` that are open at a line of one file.

use tsdev_model::{Diagnostic, Span};

struct Section {
    opening: Span,
    /// Whether its current branch is built, and whether any has been.
    is_chosen: bool,
    has_chosen: bool,
    otherwise: Option<Span>,
    /// The chosen branch, if it was chosen only because a 128K counts as a 48K.
    stand_in: Option<Span>,
}

#[derive(Default)]
pub struct Sections {
    open: Vec<Section>,
    /// How many of them are leaving lines out.
    unchosen: usize,
    /// The last `#if` that was taken for a comment. A stray `#endif` shows that it was not one.
    unread: Option<Span>,
}

impl Sections {
    /// Whether the lines here are left out.
    pub fn is_skipping(&self) -> bool {
        self.unchosen > 0
    }

    pub fn is_inside(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn note_unread(&mut self, opening: Span) {
        self.unread = Some(opening);
    }

    pub fn begin(&mut self, holds: bool, opening: Span) {
        self.push(Section {
            opening,
            is_chosen: holds,
            has_chosen: holds,
            otherwise: None,
            stand_in: None,
        });
    }

    /// An `#else` has no `condition`.
    pub fn branch(&mut self, condition: Option<bool>, span: Span) -> Result<(), Diagnostic> {
        let directive = if condition.is_some() { "#elif" } else { "#else" };
        let Some(Section { opening, has_chosen, otherwise, stand_in, .. }) = self.pop() else {
            return Err(self.stray(directive, span));
        };
        let is_chosen = !has_chosen && condition.unwrap_or(true);
        let last = otherwise.or(condition.is_none().then_some(span));
        let has_chosen = has_chosen || is_chosen;
        self.push(Section { opening, is_chosen, has_chosen, otherwise: last, stand_in });
        let Some(otherwise) = otherwise else { return Ok(()) };
        let error = Diagnostic::error(format!("this `{directive}` comes after `#else`"));
        Err(error.at(span).related(otherwise, "the last branch"))
    }

    /// Notes that the current branch holds only because a 128K counts as a 48K.
    pub fn note_stand_in(&mut self, branch: Span) {
        if let Some(section) = self.open.last_mut().filter(|section| section.is_chosen) {
            section.stand_in = Some(branch);
        }
    }

    /// Such a branch of the innermost section.
    pub fn stand_in(&self) -> Option<Span> {
        self.open.last()?.stand_in
    }

    pub fn end(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.pop().map(drop).ok_or_else(|| self.stray("#endif", span))
    }

    /// The errors at the end of the file.
    pub fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.open.into_iter().map(|section| {
            let error = Diagnostic::error("this `#if` is never closed").at(section.opening);
            error.hint("end it with `#endif` in the same file, or write `# if` for a comment")
        })
    }

    fn push(&mut self, section: Section) {
        if !section.is_chosen {
            self.unchosen += 1;
        }
        self.open.push(section);
    }

    fn pop(&mut self) -> Option<Section> {
        let section = self.open.pop()?;
        if !section.is_chosen {
            self.unchosen -= 1;
        }
        Some(section)
    }

    fn stray(&self, directive: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("this `{directive}` has no `#if`")).at(span);
        let error = error.related(self.unread, "this is no condition that tsdev can read");
        error.hint("a section starts with models or a define, as in `#if 2068` or `#if DEBUG`")
    }
}
