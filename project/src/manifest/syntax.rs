//! A manifest's text as TOML, and the likely cause when it is not.

use toml::de::DeTable;
use tsdev_model::{Diagnostic, FileId, Span};

/// An imported tape of thousands of blocks fits. Parsing can take five hundred times as much memory.
const SIZE_LIMIT: usize = 1 << 20;
/// The parser's own, which it calls its recursion limit.
const NESTING_LIMIT: usize = 80;
const CURLY_QUOTES: [char; 6] = ['“', '”', '„', '‘', '’', '‚'];

pub const SLASH_HINT: &str = "in quotes, `\\` starts an escape; write a path with `/`";

pub fn parse(text: &str, file: FileId) -> Result<DeTable<'_>, Diagnostic> {
    if text.len() > SIZE_LIMIT {
        let message = format!("a manifest can have at most {} MiB", SIZE_LIMIT >> 20);
        return Err(Diagnostic::error(message).at(Span::new(file, 0..0)));
    }
    DeTable::parse(text).map(toml::Spanned::into_inner).map_err(|error| {
        explain(error.message(), text, Span::new(file, error.span().unwrap_or(0..0)))
    })
}

fn explain(message: &str, text: &str, place: Span) -> Diagnostic {
    let before = &text[..text.floor_char_boundary(place.start)];
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].split(['\n', '#']).next().unwrap_or_default();
    // A curly quote is at fault if it opens a value, or is where a straight one was left open.
    let is_unclosed = !line.matches('"').count().is_multiple_of(2);
    let mut quotes = line.match_indices(CURLY_QUOTES);
    let curly =
        quotes.find(|(at, _)| is_unclosed || start + at >= place.start && start + at < place.end);
    if let Some((at, quote)) = curly {
        return Diagnostic::error(format!("`{quote}` is a curly quote, which TOML does not take"))
            .at(Span::new(place.file, start + at..start + at + quote.len()))
            .hint("word processors and web pages put these in; type `\"` in its place");
    } else if message.contains("recurs") {
        let message = format!("tables and lists can be nested at most {NESTING_LIMIT} deep");
        return Diagnostic::error(message).at(place);
    }
    let is_escape = before[start..].contains('\\');
    let hint = if is_escape { SLASH_HINT } else { "this file must be valid TOML" };
    Diagnostic::error(message).at(place).hint(hint)
}
