//! Obeying directives, and reporting lines that are nearly one.

use tsdev_model::{Diagnostic, Model, SPECTRUM_48, Span, Warning};

use super::{Splitter, Start};
use crate::Pace;
use crate::notation::Macro;
use crate::source::directive::{self, Directive, HashLine, Sections, Surroundings, Test};

/// Files that one program may include, which also bounds how deep they nest.
const INCLUDE_LIMIT: usize = 200;
/// Lines of `#define` and `#undef` in one program, which also bounds how deep defines nest.
const DEFINE_LIMIT: usize = 200;

fn advice(form: &str) -> String {
    format!("the directive is written as in `{form}`, and `##` always starts a comment")
}

fn near_directive(form: &str) -> Diagnostic {
    let message = "this is nearly a directive, but is taken for a comment";
    Diagnostic::warning(Warning::NearDirective, message).hint(advice(form))
}

fn unreadable(form: &str) -> Diagnostic {
    Diagnostic::error("this directive cannot be read").hint(advice(form))
}

impl Splitter<'_, '_> {
    pub(super) fn hash_line(&mut self, line: HashLine, span: Span, sections: &mut Sections) {
        // To pass over one of these would build the wrong lines.
        let is_branch =
            |form: &str| sections.is_inside() && (form.starts_with("#el") || form == "#endif");
        let outcome = match line {
            HashLine::Comment => Ok(()),
            HashLine::Directive(directive) => self.section(directive, span, sections),
            HashLine::Misspelt(Directive::If(test) | Directive::Elif(test), _)
                if self.answer(test).is_none() =>
            {
                Ok(())
            }
            HashLine::Misspelt(_, form) | HashLine::Malformed(form) if is_branch(form) => {
                Err(unreadable(form))
            }
            _ if sections.is_skipping() => Ok(()),
            HashLine::Misspelt(_, form) | HashLine::Malformed(form) => Err(near_directive(form)),
        };
        if let Err(diagnostic) = outcome {
            let span = diagnostic.span.unwrap_or(span);
            self.report(diagnostic.at(span));
        }
    }

    /// A 128K runs what is written for the 48K, so that model's names hold for it too.
    fn answer(&self, test: Test) -> Option<Result<bool, Diagnostic>> {
        let model = self.options.model;
        let models = [model, if model.dialect.keywords_of_128 { &SPECTRUM_48 } else { model }];
        test.answer(Surroundings { models: &models, defines: &self.defines })
    }

    fn holds_for(&self, model: &Model, test: Test) -> bool {
        test.answer(Surroundings { models: &[model], defines: &self.defines }) == Some(Ok(true))
    }

    /// Refuses a branch for the 128K that an earlier one for the 48K has taken the place of.
    fn check_order(
        &self,
        test: Test,
        span: Span,
        sections: &mut Sections,
    ) -> Result<(), Diagnostic> {
        let is_own = self.holds_for(self.options.model, test);
        match sections.stand_in() {
            Some(earlier) if is_own && !self.holds_for(&SPECTRUM_48, test) => {
                let error = Diagnostic::error("this branch for the 128K is never built");
                let error = error.related(earlier, "this holds for the 128K too");
                return Err(error.hint("put the branch for the 128K first"));
            }
            None if !is_own => sections.note_stand_in(span),
            _ => {}
        }
        Ok(())
    }

    /// Sections are followed even where lines are left out.
    fn section(
        &mut self,
        directive: Directive,
        span: Span,
        sections: &mut Sections,
    ) -> Result<(), Diagnostic> {
        match directive {
            Directive::If(test) => {
                let Some(answer) = self.answer(test) else {
                    sections.note_unread(span);
                    return Err(near_directive("#if DEBUG"));
                };
                sections.begin(answer == Ok(true), span);
                answer.and_then(|_| self.check_order(test, span, sections))
            }
            Directive::Elif(test) => match self.answer(test) {
                Some(answer) => {
                    sections.branch(Some(answer == Ok(true)), span)?;
                    answer.and_then(|_| self.check_order(test, span, sections))
                }
                None if sections.is_inside() => Err(unreadable("#elif 48")),
                None => Err(near_directive("#elif 48")),
            },
            Directive::Else => sections.branch(None, span),
            Directive::EndIf => sections.end(span),
            _ if sections.is_skipping() => Ok(()),
            _ => self.obey(directive, span),
        }
    }

    fn obey(&mut self, directive: Directive, span: Span) -> Result<(), Diagnostic> {
        match directive {
            Directive::Include(name) => self.include(name, span)?,
            Directive::Define { name, text, needs_hash } => {
                self.defines.insert(name.to_owned(), text.map(str::to_owned));
                self.add_macro(name, text, needs_hash)?;
            }
            Directive::Undefine(name) => {
                self.defines.remove(name);
                self.add_macro(name, None, false)?;
            }
            Directive::Autostart(start) => {
                let start = match start {
                    directive::Start::Line(line) => Start::Line(line),
                    directive::Start::Label(name) => Start::Label(name.to_owned()),
                    directive::Start::NextLine => Start::NextLine,
                };
                if let Some((_, first)) = self.found.start.replace((start, span)) {
                    let error = Diagnostic::error("the program is told twice where to start");
                    return Err(error.related(first, "first told here"));
                }
            }
            Directive::Autoline(numbers) => self.autoline = numbers.map(|numbers| (numbers, span)),
            Directive::Name(name) => _ = self.found.saved.name.get_or_insert(name.to_owned()),
            Directive::Compile => self.found.marks.begin(span)?,
            Directive::EndCompile => self.found.marks.end()?,
            Directive::Pace(frames) => {
                self.found.marks.paces.push(Pace { frames, directive: span })
            }
            Directive::Error(text) => return Err(Diagnostic::error(text)),
            Directive::Unsupported(what) => {
                let error = Diagnostic::error(format!("tsdev cannot build {what}"));
                return Err(error.hint("remove this directive, or start it with `##`"));
            }
            Directive::EndAsm => return Err(Diagnostic::error("this `#endasm` has no `#asm`")),
            Directive::If(_)
            | Directive::Elif(_)
            | Directive::Else
            | Directive::EndIf
            | Directive::Asm => {}
        }
        Ok(())
    }

    fn add_macro(
        &mut self,
        name: &str,
        text: Option<&str>,
        needs_hash: bool,
    ) -> Result<(), Diagnostic> {
        if self.found.macros.len() == DEFINE_LIMIT {
            let message = format!("a program can have at most {DEFINE_LIMIT} defines");
            return Err(Diagnostic::error(message));
        }
        let (name, text) = (name.to_owned(), text.map(str::to_owned));
        self.found.macros.push(Macro { name, text, needs_hash });
        Ok(())
    }

    fn include(&mut self, name: &str, span: Span) -> Result<(), Diagnostic> {
        self.includes += 1;
        if self.includes == INCLUDE_LIMIT + 1 {
            return Err(Diagnostic::error(format!("more than {INCLUDE_LIMIT} files are included")));
        } else if self.includes > INCLUDE_LIMIT {
            return Ok(());
        }
        let path = self.loader.beside(span.file, name);
        let file = self.loader.text(&path, Some(span)).or_else(|error| {
            let path = self.loader.respelled(&path, span)?.ok_or(error)?;
            self.loader.text(&path, Some(span))
        })?;
        if self.open_files.contains(&file) {
            return Err(Diagnostic::error("this file includes itself"));
        }
        self.file(file);
        Ok(())
    }
}
