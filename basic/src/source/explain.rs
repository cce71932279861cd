//! Syntax errors in words. The machine only shows a `?`; this says what it wanted and what to write.

use std::ops::Range;

use tsdev_model::{Diagnostic, MODELS, Model, Sources, token};

use super::compile::Analysed;
use crate::grammar::{Action, LAST_LINE_NUMBER, Problem, SyntaxError, Type};
use crate::notation::Keywords;

/// Words from other BASICs, and what to write instead.
const FOREIGN_WORDS: [(&str, &str); 9] = [
    ("else", "there is no ELSE: use a second IF, or GO TO"),
    ("end", "there is no END: use STOP"),
    ("while", "there is no WHILE: use IF and GO TO"),
    ("rand", "RAND is the TS1000's word: use RANDOMIZE"),
    ("cont", "CONT is the TS1000's word: use CONTINUE"),
    ("unplot", "UNPLOT is the TS1000's word: use PLOT INVERSE 1;x,y"),
    ("scroll", "SCROLL is the TS1000's word: this machine scrolls as it prints"),
    ("fast", "FAST is the TS1000's word: this machine has one speed"),
    ("slow", "SLOW is the TS1000's word: this machine has one speed"),
];

/// The keyword of another model that `text` starts with.
pub(super) fn foreign_keyword(
    text: &[u8],
    model: &Model,
) -> Option<(&'static str, &'static Model)> {
    MODELS.into_iter().find_map(|other| {
        let (code, _) = Keywords::new(other.dialect, true).at_start_of(text)?;
        let spelling = token::spelling(code, other.dialect)?;
        token::spelling(code, model.dialect).is_none().then_some((spelling, other))
    })
}

pub(super) fn syntax_error(
    line: &Analysed,
    error: SyntaxError,
    model: &Model,
    sources: &Sources,
) -> Diagnostic {
    let bytes = &line.typed.bytes;
    let source = &*sources.file(line.body.file).text;
    // The word or the single byte at an offset.
    let item = |at: usize| {
        let rest = bytes.get(at..).unwrap_or_default();
        let is_joined = |(offset, byte): &(usize, &u8)| {
            let origins = &line.typed.origins[at..];
            byte.is_ascii_alphanumeric()
                && (*offset == 0 || origins[offset - 1].end >= origins[*offset].start)
        };
        at..at + rest.iter().enumerate().take_while(is_joined).count().max(1)
    };
    let written = |range: &Range<usize>| &source[line.span(range).range()];
    let here = item(error.at);
    let at =
        |range: Range<usize>, message: String| Diagnostic::error(message).at(line.span(&range));

    let (diagnostic, culprit) = match error.problem {
        Problem::Expected(wanted) if error.at >= bytes.len() => {
            (at(here.clone(), format!("expected {wanted}, but the line ends")), here)
        }
        Problem::Expected(wanted) => {
            (at(here.clone(), format!("expected {wanted}, found `{}`", written(&here))), here)
        }
        Problem::NotAStatement(start) => (
            at(item(start), format!("a statement cannot start with `{}`", written(&item(start)))),
            item(start),
        ),
        Problem::WrongType { wanted: Type::Number, start } => {
            let error = at(start..error.at, "expected a number, but this is a string".into());
            return error
                .hint("VAL reads a number from a string, and CODE gives its first character");
        }
        Problem::WrongType { wanted: Type::String, start } => {
            let error = at(start..error.at, "expected a string, but this is a number".into());
            return error.hint("STR$ makes a string from a number; a string variable ends in `$`");
        }
        Problem::NotForStrings => {
            let error = at(here.clone(), format!("`{}` does not work on strings", written(&here)));
            return error.hint("strings have `+`, AND and the comparisons");
        }
        Problem::NameTooLong(start)
            if foreign_keyword(written(&item(start)).as_bytes(), model).is_some() =>
        {
            (
                at(item(start), format!("there is no function `{}`", written(&item(start)))),
                item(start),
            )
        }
        Problem::NameTooLong(start) => {
            let error =
                at(item(start), format!("the name `{}` is too long", written(&item(start))));
            return error
                .hint("strings, arrays, loop variables, functions and parameters have one letter");
        }
        Problem::SecondSubscript(start) => {
            let error = at(start..error.at + 1, "a number has no parts to pick".into());
            return error.hint("write an array's subscripts together, as in a(1,2)");
        }
        Problem::UnclosedString(start) => {
            let error = at(start..error.at, "this string has no closing quote".into());
            return error.hint("write a quote inside a string as two, \"\"");
        }
        Problem::NumberTooBig(start) => {
            let error = at(start..error.at, "this number is beyond the machine".into());
            return error.hint("the limit is about 1.7E38, or 16 digits after BIN");
        }
        Problem::TooManyStatements => {
            return at(here, "a line can have only 127 statements".into());
        }
        Problem::TooDeep => return at(here, "these brackets are nested too deeply".into()),
        Problem::LineNumberTooBig => {
            return at(here, format!("line numbers go up to {LAST_LINE_NUMBER}"));
        }
    };

    let word = written(&culprit);
    let rest = &source[line.span(&culprit).start..line.body.end];
    let statement = line.checked.statements.last().map_or(0..0, |statement| statement.text.clone());
    let keyword = bytes.get(statement.start).and_then(|code| token::spelling(*code, model.dialect));
    let after_variable =
        line.checked.steps.iter().rev().find(|step| matches!(step.action, Action::Find(_)));
    let before =
        after_variable.filter(|step| step.text.end == error.at).map(|step| line.name(step));
    let foreign = [rest, before.as_deref().unwrap_or("")]
        .into_iter()
        .find_map(|text| foreign_keyword(text.as_bytes(), model));
    let count = |bracket: u8| {
        bytes.iter().take(error.at).skip(statement.start).filter(|byte| **byte == bracket).count()
    };
    let is_in_brackets = count(b'(') > count(b')');
    let follows_then = culprit.start > 0 && bytes.get(culprit.start - 1) == Some(&token::THEN);
    let is_word = word.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_keyword = is_word
        && bytes
            .get(culprit.start)
            .is_some_and(|code| token::spelling(*code, model.dialect).is_some());
    let is_assignment = rest[word.len()..].trim_start().starts_with(['=', '$', '(']);

    if let Some((spelling, other)) = foreign {
        diagnostic.hint(format!(
            "{spelling} is a keyword of the {}, not of the {}",
            other.title, model.title
        ))
    } else if let Some((_, advice)) =
        FOREIGN_WORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word) && !is_assignment)
    {
        diagnostic.hint(*advice)
    } else if is_keyword && matches!(error.problem, Problem::Expected("a variable" | "a value")) {
        diagnostic.hint(format!(
            "{} is a keyword of the {}, so it cannot name a variable",
            word.to_uppercase(),
            model.title
        ))
    } else if !matches!(error.problem, Problem::NotAStatement(_)) {
        match keyword.and_then(usage) {
            _ if before.is_some() && word == "$" => {
                diagnostic.hint("strings and arrays have one-letter names")
            }
            _ if is_in_brackets => {
                diagnostic.hint("check the brackets, and the commas inside them")
            }
            Some(form) => diagnostic.hint(format!("the form is {form}")),

            None => diagnostic.hint("the machine's editor would refuse this line here"),
        }
    } else if follows_then && !is_word {
        diagnostic.hint("to jump, write THEN GO TO")
    } else if is_word && is_assignment {
        diagnostic.hint("an assignment starts with LET")
    } else {
        let statements = token::keywords(model.dialect)
            .filter(|(code, _)| !(token::RND..token::DEF_FN).contains(code));
        diagnostic
            .suggest(word, statements.map(|(_, spelling)| spelling))
            .or_hint("every statement starts with a keyword, such as LET or PRINT")
    }
}

fn usage(keyword: &str) -> Option<&'static str> {
    const FORMS: [&str; 22] = [
        "BEEP seconds,pitch",
        "CIRCLE x,y,radius",
        "DATA value,value",
        "DEF FN f(x,y$)=value",
        "DELETE first,last",
        "DIM a(size,size)",
        "DRAW across,up or DRAW across,up,angle",
        "FOR i=first TO last STEP step",
        "IF condition THEN statement",
        "INPUT \"prompt\";variable",
        "LET variable=value",
        "LOAD \"name\", then CODE, SCREEN$, DATA a() or nothing",
        "NEXT i",
        "ON ERR GO TO line, ON ERR CONTINUE or ON ERR RESET",
        "OPEN #stream,\"channel\"",
        "OUT port,byte",
        "PLOT x,y",
        "POKE address,byte",
        "PRINT AT row,column;item;item, with `;`, `,` or `'` between items",
        "READ variable,variable",
        "SAVE \"name\", then LINE n, CODE start,length, SCREEN$, DATA a() or nothing",
        "SOUND register,value;register,value",
    ];
    FORMS.into_iter().find(|form| form.starts_with(keyword))
}
