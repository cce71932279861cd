//! Machine code in REM lines.

use tsdev_basic::grammar::Search;
use tsdev_basic::{Line, Program};
use tsdev_model::{Diagnostic, Diagnostics, Model, Warning, token};

use crate::code::{Code, Content};

/// Puts the REMs first, so that their addresses do not depend on the BASIC. They are numbered from
/// 1 if those numbers are free, and are otherwise all line 0.
pub fn insert(program: &mut Program, code: &[Code], model: &Model, diagnostics: &mut Diagnostics) {
    let in_rems: Vec<&Code> = code.iter().filter(|code| code.is_in_rem()).collect();
    let Some(first) = in_rems.first() else { return };
    let has_room =
        program.lines.first().is_none_or(|line| usize::from(line.number) > in_rems.len());
    let mut rems: Vec<Line> = Vec::new();
    for (code, place) in in_rems.iter().zip(1..) {
        let least = rems.last().map_or(0, |last| last.number);
        let number =
            code.source.line.map_or(least.max(if has_room { place } else { 0 }), |line| line.0);
        if number < least || program.lines.first().is_some_and(|first| number > first.number) {
            let error = Diagnostic::error(format!("line {number} would be out of order"));
            let hint = "REMs of code come first, in the order of the manifest";
            diagnostics.push(error.at(code.source.line.map(|(_, span)| span)).hint(hint));
        }
        let body = [vec![token::REM], code.rem_text()].concat();
        rems.push(Line::new(number, body, model.dialect));
    }
    let first_found = |program: &Program, keyword: u8| {
        let text = [vec![0], program.bytes(), vec![0x80]].concat();
        let mut search = Search::new(0, 0);
        (model.dialect.has_data && search.find(&text, keyword, model.dialect))
            .then(|| text.len() - search.at)
    };
    let before = [token::DATA, token::DEF_FN].map(|keyword| first_found(program, keyword));
    program.lines.splice(0..0, rems);
    let elsewhere = match first.content {
        Content::Inline(_) => "move the code to a `source` under [[code]]",
        _ => "use `at = \"top\"`",
    };
    let searches = [
        (token::DATA, "DATA", "RESTORE to a line before the first READ, or "),
        (token::DEF_FN, "DEF FN", ""),
    ];
    for ((keyword, name, remedy), before) in searches.into_iter().zip(before) {
        if before.is_some() && first_found(program, keyword) != before {
            diagnostics.push(
                Diagnostic::warning(
                    Warning::RemHidesData,
                    format!("this code stops the machine finding {name}"),
                )
                .at(first.source.wanted.at.map(|(_, span)| span))
                .hint(format!(
                    "it looks through the REM for {name}, and takes some of the code for BASIC"
                ))
                .hint(format!("{remedy}{elsewhere}")),
            );
        }
    }
}
