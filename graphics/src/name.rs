//! What a sprite may be called.

use tsdev_model::{Diagnostic, Span};

/// Each frame has a copy of its sprite's name. No file's name is longer.
const NAME_LIMIT: usize = 255;

pub const NAME_RULE: &str = "use a letter, then letters, digits, `_` and `-`";

pub fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(is_allowed)
}

/// As much of `name` as a name may have.
pub fn clipped(name: &str) -> &str {
    &name[..name.floor_char_boundary(NAME_LIMIT)]
}

pub fn check_name_length(name: &str) -> Result<(), String> {
    if name.len() > NAME_LIMIT {
        return Err(format!("a sprite's name can have at most {NAME_LIMIT} characters"));
    }
    Ok(())
}

pub fn check_name(name: &str, span: Span) -> Result<(), Diagnostic> {
    check_name_length(name).map_err(|limit| Diagnostic::error(limit).at(span))?;
    if is_name(name) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{name}` cannot name a sprite")).at(span).hint(NAME_RULE))
}
