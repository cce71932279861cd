//! Mistakes, warnings and limits, in the source's own words and places.

use tsdev_model::{Model, TS1000, TS2068};

use crate::support::{assert_none_failed, try_basic};
use crate::{messages, report};

/// Each source, in which ` / ` ends a line, must give one diagnostic. That must start as the first
/// part says, and have the rest in its hints.
#[track_caller]
fn check(model: &'static Model, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (source, expected) in cases {
        let report = report(&source.replace(" / ", "\n"), model);
        let (start, hint) = expected.split_once(" = ").unwrap_or((expected, ""));
        let hints: String = report.diagnostics.iter().map(|it| it.hints.join("\n")).collect();
        let messages = messages(&report);
        if !matches!(&messages[..], [only] if only.starts_with(&format!("a.bas:{start}")))
            || !hints.contains(hint)
        {
            failures.push(format!("{source}\n{messages:?}\n{hints}\n"));
        }
    }
    assert_none_failed(&failures, cases.len());
}

#[test]
fn blocks() {
    check(
        &TS2068,
        &[
            ("CLS / IF 1 THEN / CLS", "2:1: error: this IF has no END IF"),
            ("WHILE 2 / IF 1 THEN / WEND", "2:1: error: this IF has no END IF"),
            ("REPEAT", "1:1: error: this REPEAT has no UNTIL or END REPEAT"),
            (
                "IF 1 THEN CLS / END IF",
                "2:1: error: this END IF has no IF = nothing follows its THEN",
            ),
            ("CLS / ELSE", "2:1: error: this ELSE has no IF"),
            ("UNTIL 1", "1:1: error: this UNTIL has no REPEAT"),
            ("IF 1 THEN / ELSE / ELSE IF 2 THEN / END IF", "3:1: error: this IF has had its ELSE"),
            ("IF 1 THEN CLS ELSE", "1:15: error: nothing follows this"),
            ("IF 1 THEN WHILE 2", "1:11: error: this WHILE has no END WHILE = ends with the line"),
            ("WHILE 2 / IF 1 THEN WEND", "2:11: error: a block cannot end under an IF"),
            ("IF 1 / CLS / END IF", "1:1: error: this condition needs a THEN"),
            ("WHILE 2 THEN / WEND", "1:9: error: this THEN has no IF"),
            ("IF 1 THEN EXIT", "1:11: error: this EXIT is not inside a loop"),
            ("REPEAT / EXIT FOR / UNTIL 1", "2:1: error: this EXIT is not inside a FOR"),
            ("FOR i=1 TO 2 / EXIT / IF i THEN NEXT i", "2:1: error: this EXIT has no NEXT"),
            ("REPEAT / EXIT now / UNTIL 1", "2:6: error: expected `:` or the end of the line"),
            ("END", "1:1: error: a statement cannot start with `END` = STOP"),
            ("CONTS a=1", "1:1: error: a statement cannot start with `CONTS` = `CONST`"),
            ("20 CLS / 10 CLS", "2:1: error: line 10 comes after line 20"),
        ],
    );
}

#[test]
fn statements() {
    check(
        &TS2068,
        &[
            ("WHILE 1< / WEND", "1:9: error: expected a value, but the line ends"),
            ("REPEAT / UNTIL 1) OR (2", "2:8: error: expected the end of the condition, found `)`"),
            ("WHILE name$ / WEND", "1:7: error: expected a number, but this is a string"),
            ("IF a$=\"x THEN CLS / END IF", "1:7: error: this string has no closing quote"),
            (
                "my_name$=\"a\"",
                "1:1: error: a statement cannot start with `my_name$` = starts with LET",
            ),
            ("PRNT my_name$", "1:1: error: a statement cannot start with `PRNT` = `PRINT`"),
            ("LET high score=1", "1:10: error: expected an operator or a separator = `_`"),
            ("CONST w=3 / PRINT w 1", "2:9: error: expected an operator or a separator"),
            ("PRINT $1G", "1:7: error: this number cannot be read"),
            ("PRINT # 1;\"a\"", "1:7: error: this could be a stream or a comment"),
            ("CLS # in C:\\ / CLS", "1:5: error: this comment's backslash"),
            ("\\{RAW}CLS", "1:1: error: the structured notation makes only ordinary lines"),
            ("GO TO @nowhere", "1:7: error: there is no label or symbol `nowhere`"),
        ],
    );
    check(
        &TS1000,
        &[
            ("PRINT INK 2;1", "1:11: error: expected an operator = black and white"),
            ("DEF FN twice(n)=2*n", "1:1: error: a statement cannot start with `DEF` = VAL F$"),
        ],
    );
}

#[test]
fn constants() {
    check(
        &TS2068,
        &[
            ("CONST LIVES=3 / LET lives=1", "2:5: error: `lives` is a CONST = letter case"),
            ("CONST n=3 / INPUT \"?\";n", "2:11: error: `n` is a CONST"),
            ("CONST n=3 / CONST N=4", "2:7: error: the CONST `N` is defined twice"),
            ("CONST a=b+1, b=a / PRINT a", "1:16: error: `a` is worked out from itself"),
            (
                "CONST luck=RND*2 / PRINT luck",
                "1:12: error: the CONST `luck` has a value that can change",
            ),
            ("CONST a=score", "1:9: error: the CONST `a` has a value that can change"),
            ("CONST title=\"a\"", "1:13: error: expected a number, but this is a string"),
            ("CONST len=3", "1:7: error: expected a name, `=` and a value = keyword"),
            ("CONST a=", "1:8: error: expected a value"),
            ("CONST a$=\"1\" / PRINT VAL \"\\{LEN}a$\"", "2:18: error: `a$` has quotes"),
        ],
    );
}

#[test]
fn warnings() {
    check(
        &TS2068,
        &[
            ("LET name$=\"\": PRINT nmae$", "1:21: warning: `nmae$` is never assigned = `name$`"),
            ("CONST width=3: PRINT widht", "1:22: warning: `widht` is never assigned = `width`"),
            ("PRINT board(1)", "1:7: warning: the array `board` is never made"),
            ("LET row=1: NEXT row", "1:17: warning: there is no FOR row"),
            (
                "DEF FN twice()=2: PRINT FN twise()",
                "1:28: warning: the function `twise` is never = `twice`",
            ),
            ("REPEAT / CLS / END REPEAT / CLS", "4:1: warning: nothing leads to this line"),
            (
                "DIM row(1): LET f$=\"row(1)*2\": PRINT VAL f$",
                "1:20: warning: VAL would not find `row`",
            ),
        ],
    );
    let quiet = "IF RND THEN\nCLS: STOP\nELSE\nPRINT a # allow(unassigned-variable)\nEND IF";
    assert_eq!(messages(&report(quiet, &TS1000)), [""; 0]);
}

#[test]
fn limits() {
    let each =
        |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let limit = |most: usize, message: &str, source: &dyn Fn(usize) -> String| {
        let errors = |count| {
            let found = report(&source(count), &TS2068).diagnostics;
            found.into_iter().filter(|it| it.is_error()).map(|it| it.message).collect::<Vec<_>>()
        };
        assert_eq!(errors(most), [""; 0]);
        assert!(matches!(&errors(most + 1)[..], [only] if only.starts_with(message)), "{message}");
    };
    for form in ["LET v?$=\"\"", "DIM v?(1)", "FOR v?=1 TO 2: NEXT v?", "DEF FN v?()=1"] {
        let line = |at: usize| form.replace('?', &at.to_string()) + "\n";
        limit(26, "there is no letter left for `v", &|count| each(count, &line));
    }
    limit(26, "there is no letter left", &|count| {
        format!("DEF FN f({}q)=1", each(count - 1, &|at| format!("p{at},")))
    });
    limit(100, "blocks can be at most 100 deep", &|count| {
        "REPEAT\n".repeat(count) + &"UNTIL 1\n".repeat(count)
    });
    limit(100, "a name can have at most 100", &|count| format!("LET {}=1", "a".repeat(count)));
    limit(100, "at most 100 CONSTs in a row", &|count| {
        each(count - 1, &|at| format!("CONST c{at}=c{}\n", at + 1))
            + &format!("CONST c{}=1", count - 1)
    });
    limit(16, "the program is over 1 MB", &|count| {
        "CONST c0$=\"abcd\"\n".to_owned()
            + &each(count, &|at| format!("CONST c{}$=c{at}$+c{at}$\n", at + 1))
    });
}

#[test]
fn the_other_notations_stay_strict() {
    for source in [
        "LET name$=\"\"",
        "CONST a=1",
        "PRINT $FF",
        "CLS # a",
        "IF 1 THEN\nEND IF",
        "REPEAT: UNTIL 1",
    ] {
        assert!(try_basic(source, &TS2068).0.is_none(), "{source}");
    }
    let files = tsdev_model::MemoryFiles::default().with("a.bas", "CLS: CLS");
    let overrides = tsdev_project::Overrides { model: Some(&TS1000), ..Default::default() };
    let report =
        tsdev_project::build(&files, &tsdev_project::Root::Basic("a.bas".into()), overrides);
    let hints = report.diagnostics.iter().next().unwrap().hints.join("\n");
    assert!(report.build.is_none() && hints.contains("--notation structured"), "{hints}");
}
