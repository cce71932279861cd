//! Lines that start with `#`: tsdev's directives, other tools', and comments.
//!
//! A comment may well start `#if` or `#program`, so a line is a directive only if all of it reads
//! as one. A line that nearly does is reported.

mod condition;
mod sections;

use tsdev_model::{Model, nearest};

pub use condition::Defines;
pub(super) use condition::{Surroundings, Test};
pub(super) use sections::Sections;

/// Each directive's word, and an example of it.
const FORMS: [(&str, &str); 23] = [
    ("if", "#if DEBUG"),
    ("ifdef", "#ifdef DEBUG"),
    ("ifndef", "#ifndef DEBUG"),
    ("elif", "#elif 48"),
    ("elseif", "#elseif 48"),
    ("elsif", "#elsif 48"),
    ("else", "#else"),
    ("endif", "#endif"),
    ("asm", "#asm"),
    ("endasm", "#endasm"),
    ("compile", "#compile"),
    ("endcompile", "#endcompile"),
    ("pace", "#pace 2"),
    ("include", "#include \"file.bas\""),
    ("define", "#define LIVES 3"),
    ("undef", "#undef LIVES"),
    ("error", "#error \"text\""),
    ("autostart", "#autostart 100"),
    ("autoline", "#autoline 100,10"),
    ("program", "#program name"),
    ("pragma", "#pragma line 100"),
    ("bank", "#bank 20"),
    ("bankfile", "#bankfile name"),
];
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('<', '>'), ('`', '`'), ('“', '”'), ('‘', '’'), ('„', '“')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive<'a> {
    If(Test<'a>),
    Elif(Test<'a>),
    Else,
    EndIf,
    Asm,
    EndAsm,
    Compile,
    EndCompile,
    /// The frames that each turn of a compiled loop takes at least.
    Pace(u8),
    Include(&'a str),
    /// One that `needs_hash` is txt2bas's, and is written `#NAME` where it is used.
    Define {
        name: &'a str,
        text: Option<&'a str>,
        needs_hash: bool,
    },
    Undefine(&'a str),
    Error(&'a str),
    Autostart(Start<'a>),
    /// The next line's number and the step after it, or nothing to number lines as usual.
    Autoline(Option<(u16, u16)>),
    Name(&'a str),
    /// What another tool's directive asks for, which tsdev cannot give.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start<'a> {
    Line(u16),
    Label(&'a str),
    NextLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HashLine<'a> {
    Comment,
    Directive(Directive<'a>),
    /// It would be this directive, but for a slip in its word or a space after the `#`.
    Misspelt(Directive<'a>, &'static str),
    /// It has a directive's word, but not the form of this example.
    Malformed(&'static str),
}

impl<'a> Directive<'a> {
    /// What a line that starts with `#` says, unless it is a comment.
    pub fn in_line(line: &'a str) -> Option<Directive<'a>> {
        let none = Defines::new();
        match read(line) {
            HashLine::Directive(Directive::If(test) | Directive::Elif(test))
                if test
                    .answer(Surroundings { models: &[Model::DEFAULT], defines: &none })
                    .is_none() =>
            {
                None
            }
            HashLine::Directive(directive) => Some(directive),
            _ => None,
        }
    }

    /// Each one's word, and an example of it.
    pub fn forms() -> &'static [(&'static str, &'static str)] {
        &FORMS
    }
}

pub(super) fn read(line: &str) -> HashLine<'_> {
    let text = line.trim().strip_prefix('#').unwrap_or_default();
    if let Some(setting) = text.strip_prefix('!') {
        return bastop_setting(setting).map_or(HashLine::Comment, HashLine::Directive);
    }
    let is_spaced = text.starts_with(char::is_whitespace);
    let (word, rest) = first_words(text);
    let form = |word: &str| FORMS.iter().find(|(known, _)| *known == word).map(|(_, form)| *form);
    match (form(&word), is_spaced) {
        (Some(form), false) => {
            parse(&word, rest).map_or(HashLine::Malformed(form), HashLine::Directive)
        }
        // After a space it is usually prose, so only what could not be prose counts.
        (Some(form), true) => match parse(&word, rest) {
            Some(it @ (Directive::EndIf | Directive::EndAsm | Directive::EndCompile)) => {
                HashLine::Misspelt(it, form)
            }
            Some(it @ Directive::Include(_)) if quoted(rest).is_some() => {
                HashLine::Misspelt(it, form)
            }
            _ => HashLine::Comment,
        },
        (None, false) if word.len() >= "else".len() => {
            let meant = nearest(&word, FORMS.iter().map(|(known, _)| *known));
            let reading = meant.and_then(|meant| parse(meant, rest).zip(form(meant)));
            reading.map_or(HashLine::Comment, |(it, form)| HashLine::Misspelt(it, form))
        }
        (None, _) => HashLine::Comment,
    }
}

/// The first word in lower case, and the rest. `else if` and `end if` count as one word.
fn first_words(text: &str) -> (String, &str) {
    fn split(text: &str) -> (String, &str) {
        let text = text.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        (text[..end].to_lowercase(), text[end..].trim_start())
    }
    let (first, rest) = split(text);
    let (second, after) = split(rest);
    match (&*first, &*second) {
        ("else" | "end", "if") | ("end", "asm" | "compile") => (first + &second, after),
        _ => (first, rest),
    }
}

/// `text` less a comment in the style of any of the languages that have such directives.
fn uncommented(text: &str) -> &str {
    let starts = ["#", ";", "//", "/*", "'"].into_iter().filter_map(|mark| text.find(mark));
    let text = &text[..starts.min().unwrap_or(text.len())];
    let is_remark = |at: &usize| first_words(&text[*at..]).0 == "rem";
    let mut word_starts = [0].into_iter().chain(text.match_indices([' ', ':']).map(|it| it.0 + 1));
    text[..word_starts.find(is_remark).unwrap_or(text.len())].trim_end_matches([' ', '\t', ':'])
}

fn quoted(text: &str) -> Option<&str> {
    QUOTES.iter().find_map(|(open, close)| Some(text.strip_prefix(*open)?.split_once(*close)?.0))
}

fn one_word(text: &str) -> Option<&str> {
    Some(uncommented(text)).filter(|word| !word.is_empty() && !word.contains(char::is_whitespace))
}

fn name(text: &str) -> Option<&str> {
    let is_name = |word: &&str| {
        word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !word.starts_with(|first: char| first.is_ascii_digit())
    };
    one_word(text).filter(is_name)
}

fn parse<'a>(word: &str, rest: &'a str) -> Option<Directive<'a>> {
    let operand = uncommented(rest);
    let alone = |directive: Directive<'a>| operand.is_empty().then_some(directive);
    match word {
        "if" => Some(Directive::If(Test::Holds(operand))),
        "ifdef" => Some(Directive::If(Test::IsDefined(name(rest)?))),
        "ifndef" => Some(Directive::If(Test::IsUndefined(name(rest)?))),
        "elif" | "elseif" | "elsif" => Some(Directive::Elif(Test::Holds(operand))),
        "else" => alone(Directive::Else),
        "endif" => alone(Directive::EndIf),
        "asm" => alone(Directive::Asm),
        "endasm" => alone(Directive::EndAsm),
        "compile" => alone(Directive::Compile),
        "endcompile" => alone(Directive::EndCompile),
        "pace" => operand.parse().ok().filter(|frames| *frames > 0).map(Directive::Pace),
        "include" => {
            let is_file = |text: &&str| text.to_lowercase().ends_with(".bas");
            let bare = || one_word(rest).or(Some(operand).filter(is_file));
            quoted(rest).or_else(bare).map(Directive::Include)
        }
        "define" => define(rest),
        "undef" => name(rest).map(Directive::Undefine),
        "error" => quoted(rest).map(Directive::Error),
        "autostart" => start(operand).map(Directive::Autostart),
        "autoline" if operand.is_empty() => Some(Directive::Autoline(None)),
        "autoline" => {
            let (first, step) = operand.split_once(',').unwrap_or((operand, "10"));
            let step = step.trim().parse().ok().filter(|step| *step > 0)?;
            Some(Directive::Autoline(Some((first.trim().parse().ok()?, step))))
        }
        "program" => quoted(rest).or(one_word(rest)).map(Directive::Name),
        // These are bast's.
        "pragma" => match first_words(rest) {
            (kind, rest) if kind == "name" => parse("program", rest),
            (kind, rest) if kind == "line" => parse("autostart", rest),
            _ => None,
        },
        "bank" => operand.parse::<u8>().ok().and(parse("bankfile", rest)),
        "bankfile" => one_word(rest).and(Some(Directive::Unsupported("a Spectrum Next's bank"))),
        _ => None,
    }
}

fn start(text: &str) -> Option<Start<'_>> {
    match text.strip_prefix('@') {
        _ if text.is_empty() => Some(Start::NextLine),
        Some(label) => one_word(label).map(Start::Label),
        None => text.parse().ok().map(Start::Line),
    }
}

/// `NAME`, `NAME TEXT` as in C, or `NAME=TEXT` as in txt2bas.
fn define(text: &str) -> Option<Directive<'_>> {
    if let Some(name) = name(text) {
        return Some(Directive::Define { name, text: None, needs_hash: false });
    }
    let (word, rest) = text.split_at(text.find([' ', '\t', '='])?);
    let (name, rest) = (name(word)?, rest.trim_start());
    let after_sign = rest.strip_prefix('=').map(str::trim_start);
    let text = after_sign.unwrap_or(rest);
    // BASIC has uses of its own for the other marks that start a comment.
    let text = if text.contains('"') { text } else { text.split("//").next()?.trim_end() };
    let is_prose = (name.len() == 1 || name.contains(char::is_lowercase))
        && after_sign.is_none()
        && text.starts_with(char::is_alphabetic);
    let needs_hash = after_sign.is_some();
    (!is_prose).then_some(Directive::Define { name, text: Some(text), needs_hash })
}

/// What follows `#!` in a source for zx81-bastop.
fn bastop_setting(setting: &str) -> Option<Directive<'_>> {
    match setting.strip_prefix("basic-start") {
        Some(rest) => start(rest.trim_start_matches([' ', '='])).map(Directive::Autostart),
        None if setting.starts_with("dfile") => Some(Directive::Unsupported("a saved display")),
        None if setting.starts_with("basic-vars") || setting.starts_with("system-vars") => {
            Some(Directive::Unsupported("variables given as bytes"))
        }
        None => None,
    }
}
