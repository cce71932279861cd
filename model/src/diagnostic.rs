//! Errors and warnings as data. Only the command line renders them.

use crate::{Sources, Span, Warning, nearest};

const SUGGESTION: &str = "did you mean `";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning(Warning),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that explain this one.
    pub related: Vec<(Span, String)>,
    pub hints: Vec<String>,
    pub illustration: Option<Box<Illustration>>,
}

/// A picture of a fault that words cannot place, for the build folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Illustration {
    pub file_name: String,
    pub png: Vec<u8>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Diagnostic {
        let related = Vec::new();
        let hints = Vec::new();
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span: None,
            related,
            hints,
            illustration: None,
        }
    }

    pub fn warning(warning: Warning, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning(warning), ..Diagnostic::error(message) }
    }

    pub fn at(mut self, span: impl Into<Option<Span>>) -> Diagnostic {
        self.span = span.into();
        self
    }

    pub fn related(mut self, span: impl Into<Option<Span>>, text: impl Into<String>) -> Diagnostic {
        if let Some(span) = span.into() {
            self.related.push((span, text.into()));
        }
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hints.push(hint.into());
        self
    }

    pub fn illustrated(self, file_name: String, png: Vec<u8>) -> Diagnostic {
        Diagnostic { illustration: Some(Box::new(Illustration { file_name, png })), ..self }
    }

    /// Adds "did you mean" when one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(name, known) {
            Some(candidate) => self.hint(format!("{SUGGESTION}{candidate}`?")),
            None => self,
        }
    }

    /// The names that [`Diagnostic::suggest`] has found.
    pub fn suggestions(&self) -> impl Iterator<Item = &str> {
        self.hints.iter().filter_map(|hint| hint.strip_prefix(SUGGESTION)?.strip_suffix("`?"))
    }

    /// Adds a hint unless a more specific one is there already.
    pub fn or_hint(self, hint: impl Into<String>) -> Diagnostic {
        if self.hints.is_empty() { self.hint(hint) } else { self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `file:line:column: severity: text`, the form that editors parse.
    pub fn short(&self, sources: &Sources) -> String {
        let place = self.span.map(|span| format!("{}: ", sources.place(span))).unwrap_or_default();
        match self.severity {
            Severity::Error => format!("{place}error: {}", self.message),
            Severity::Warning(warning) => {
                format!("{place}warning: {} [{}]", self.message, warning.name())
            }
        }
    }
}

/// Everything found in one build. Past a limit it only counts, so that junk input stays cheap.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// How many errors are kept, and how many warnings.
    pub const LIMIT: usize = 1000;

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= Self::LIMIT {
            self.list.push(diagnostic);
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would be dropped, so that work can stop.
    pub fn is_full(&self) -> bool {
        self.errors >= Self::LIMIT
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// Drops the warnings named in `allowed` or in an `allow(name)` comment, and puts the rest in
    /// source order. A comment covers its own line or, standing alone, the next.
    pub fn finish(&mut self, allowed: &[Warning], sources: &Sources) {
        self.list.retain(|diagnostic| match diagnostic.severity {
            Severity::Error => true,
            Severity::Warning(warning) => {
                let by_comment = |span| allowed_by_comment(warning, span, sources);
                !allowed.contains(&warning) && !diagnostic.span.is_some_and(by_comment)
            }
        });
        self.list.sort_by_key(|diagnostic| (diagnostic.span.is_none(), diagnostic.span));
        self.list.dedup();
    }

    /// Adds an error if there are only warnings.
    pub fn deny_warnings(&mut self) {
        if !self.has_errors() && !self.list.is_empty() {
            let error = Diagnostic::error("there are warnings, and `--deny-warnings` was given");
            self.push(error.hint("mend each, or allow it by its name"));
        }
    }
}

/// How far up an `allow` is looked for, and how far from the end of a line.
const COMMENT_LINES: usize = 200;
const COMMENT_REACH: usize = 2000;

fn allowed_by_comment(warning: Warning, span: Span, sources: &Sources) -> bool {
    let file = sources.file(span.file);
    let allows = |text: &str| {
        let names = text.split_once("allow(").and_then(|(_, rest)| rest.split_once(')'));
        names.is_some_and(|(names, _)| {
            names.split(',').any(|name| Warning::named(name.trim()) == Some(warning))
        })
    };
    let line = file.line_index(span.start);
    // A BASIC line may be continued with backslashes, or have its label on the line above.
    let leads_in = |text: &&str| {
        text.starts_with(['#', ';'])
            || text.ends_with('\\')
            || (text.starts_with('@') && text.ends_with(':'))
    };
    let text = |index: usize| {
        let text = file.line(index);
        text[text.ceil_char_boundary(text.len().saturating_sub(COMMENT_REACH))..].trim()
    };
    let above = (0..line).rev().take(COMMENT_LINES).map(text).take_while(leads_in);
    above.chain([text(line)]).any(allows)
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        for diagnostic in diagnostics {
            self.push(diagnostic);
        }
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(found: I) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(found);
        diagnostics
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
