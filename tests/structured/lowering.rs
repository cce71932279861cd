//! Each construct gives the very bytes of the same thing written by hand.

use tsdev_model::{Model, TS1000, TS2068};

use crate::support::build_basic;
use crate::{messages, report};

/// In both sources, ` / ` ends a line.
#[track_caller]
fn check(model: &'static Model, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (structured, by_hand) in cases {
        let report = report(&structured.replace(" / ", "\n"), model);
        let expected = build_basic(&by_hand.replace(" / ", "\n"), model).program;
        let found = report.build.as_ref().map(|build| &build.program);
        let mut messages = messages(&report);
        messages.retain(|message| !message.ends_with("[unassigned-variable]"));
        if found.is_none_or(|found| found.bytes() != expected.bytes()) || !messages.is_empty() {
            let found = found.map(|program| program.source(model.dialect));
            failures.push(format!("{structured}\n{by_hand}\n{found:?}\n{messages:?}\n"));
        }
    }
    crate::support::assert_none_failed(&failures, cases.len());
}

#[test]
fn branches() {
    check(
        &TS2068,
        &[
            ("IF a THEN / CLS / COPY / END IF / STOP", "IF a THEN CLS: COPY / STOP"),
            ("IF a THEN / IF b THEN / CLS / END IF / END IF", "IF a THEN IF b THEN CLS"),
            ("IF a THEN CLS ELSE COPY / STOP", "IF a THEN CLS: GO TO 30 / COPY / STOP"),
            ("IF a THEN CLS ELSE COPY", "IF a THEN CLS: GO TO 21 / COPY"),
            ("IF a THEN / RETURN / ELSE / CLS / END IF", "IF a THEN RETURN / CLS"),
            (
                "IF a THEN / CLS / ELSE / COPY / END IF / RETURN",
                "IF a THEN CLS: RETURN / COPY / RETURN",
            ),
            (
                "@x: IF a THEN / CLS / ELSE / COPY / END IF / GO TO @x",
                "IF a THEN CLS: GO TO 10 / COPY / GO TO 10",
            ),
            (
                "IF a=1 THEN / CLS / ELSE IF a=2 THEN / COPY / ELSE / NEW / END IF / STOP",
                "IF a=1 THEN CLS: GO TO 40 / IF a=2 THEN COPY: GO TO 40 / NEW / STOP",
            ),
            (
                "IF a<1 THEN / IF b THEN CLS / COPY / ELSE / CAT \"a\", / END IF / STOP",
                "IF a>=1 THEN GO TO 40 / IF b THEN CLS / COPY: GO TO 50 / CAT \"a\", / STOP",
            ),
            (
                "IF a THEN IF b THEN CLS ELSE COPY ELSE NEW / STOP",
                "IF NOT a THEN GO TO 40 / IF b THEN CLS: GO TO 50 / COPY: GO TO 50 / NEW / STOP",
            ),
            // A label stands for the place where it is written.
            (
                "IF a THEN / IF b THEN GO TO @x / CLS / @x: / ELSE / COPY / END IF / STOP",
                "IF NOT a THEN GO TO 50 / IF b THEN GO TO 40 / CLS / GO TO 60 / COPY / STOP",
            ),
        ],
    );
}

#[test]
fn loops() {
    check(
        &TS2068,
        &[
            ("WHILE a<3 / LET a=a+1 / CLS / END WHILE", "IF a<3 THEN LET a=a+1: CLS: GO TO 10"),
            ("WHILE INKEY$<>\"\": WEND", "IF INKEY$<>\"\" THEN GO TO 10"),
            ("REPEAT UNTIL INKEY$<>\"\"", "IF INKEY$=\"\" THEN GO TO 10"),
            ("CLS: REPEAT / LET a=RND / UNTIL a>.5", "CLS / LET a=RND: IF a<=.5 THEN GO TO 20"),
            ("WHILE 1 / CLS / WEND", "CLS: GO TO 10"),
            (
                "REPEAT / IF a THEN EXIT / CLS / END REPEAT / STOP",
                "IF a THEN GO TO 30 / CLS: GO TO 10 / STOP",
            ),
            (
                "REPEAT / IF a THEN / CLS / ELSE / COPY / END IF / END REPEAT",
                "IF a THEN CLS: GO TO 10 / COPY: GO TO 10",
            ),
            (
                "FOR row=1 TO 3 / WHILE a / IF b THEN EXIT FOR / WEND / NEXT row / STOP",
                "FOR r=1 TO 3 / IF NOT a THEN GO TO 50 / IF b THEN GO TO 60 / GO TO 20 / NEXT r / STOP",
            ),
        ],
    );
}

#[test]
fn the_shortest_opposite_of_a_condition() {
    let cases = [
        ("a", "NOT a"),
        ("NOT a", "a"),
        ("NOT (a OR b)", "a OR b"),
        ("NOT (a)+(b)", "(a)+(b)"),
        ("a$>\"=\"", "a$<=\"=\""),
        ("a=b=c", "a=b<>c"),
        ("a+NOT b=c", "NOT a+NOT b=c"),
        ("a<1 OR a>1E-5 OR NOT b", "a>=1 AND a<=1E-5 AND b"),
        ("a AND b(c=1)", "NOT a OR NOT b(c=1)"),
        ("a AND b AND c", "NOT (a AND b AND c)"),
        ("a=1 OR b=1 AND c=1", "NOT (a=1 OR b=1 AND c=1)"),
    ];
    for (condition, opposite) in cases {
        let by_hand = format!("IF {opposite} THEN GO TO 10");
        check(&TS2068, &[(&format!("REPEAT: UNTIL {condition}"), &by_hand)]);
    }
}

#[test]
fn one_statement_to_a_line() {
    check(
        &TS1000,
        &[
            ("CLS: PRINT \":\": REM A: B", "CLS / PRINT \":\" / REM A: B"),
            ("IF A THEN / CLS / END IF", "IF A THEN CLS"),
            ("IF A=1 THEN CLS: COPY / STOP", "IF A<>1 THEN GOTO 40 / CLS / COPY / STOP"),
            ("IF A=1 THEN LET B=1 ELSE LET B=2", "IF A=1 THEN LET B=1 / IF A<>1 THEN LET B=2"),
            (
                "IF A=1 THEN LET A=2 ELSE CLS / STOP",
                "IF A<>1 THEN GOTO 40 / LET A=2 / GOTO 50 / CLS / STOP",
            ),
            (
                "IF RND THEN CLS ELSE COPY / STOP",
                "IF NOT RND THEN GOTO 40 / CLS / GOTO 50 / COPY / STOP",
            ),
            ("WHILE A / CLS / WEND / STOP", "IF NOT A THEN GOTO 40 / CLS / GOTO 10 / STOP"),
            ("LET name$=\"a\\1\"\"\" # lower case", "LET N$=\"a\\1`\""),
        ],
    );
}

#[test]
fn constants() {
    check(
        &TS2068,
        &[
            ("PRINT AT rows-1,$1F / CONST rows=2*half, half=11", "PRINT AT 21,31"),
            ("CONST w=32 / PRINT x*(w-1);a(w/2);x+w-1;2+3", "PRINT x*31;a(16);x+32-1;2+3"),
            ("CONST n=-3 / PRINT x-n;x*n;n^x;-n", "PRINT x--3;x*-3;(-3)^x;3"),
            ("CONST t$=\"a\"\"b\" / PRINT TAB 16-LEN t$;t$(2)", "PRINT TAB 13;\"a\"\"b\"(2)"),
            ("CONST k$=CHR$ 13 / PRINT a$=k$;k$(1)", "PRINT a$=CHR$ 13;(CHR$ 13)(1)"),
            ("CONST no=NOT PI / PRINT no,no+x,x AND no", "PRINT NOT PI,(NOT PI)+x,x AND NOT PI"),
            ("CONST at_1=@FRAMES+1 / PRINT PEEK at_1,at_1+x", "PRINT PEEK (23672+1),23672+1+x"),
            ("CONST low=-65535-1 / PRINT low", "PRINT -65535-1"),
            (
                "CONST w=32, ask$=\"?\" / INPUT ask$;a: PRINT VAL \"w\"",
                "INPUT \"?\";a: PRINT VAL \"32\"",
            ),
            ("PRINT 0xff;%101;$10000;BIN 0x3;1e3", "PRINT 255;5;65536;BIN 11;1e3"),
        ],
    );
}

#[test]
fn names() {
    check(
        &TS2068,
        &[
            ("LET name$=n$: DIM board(2,3): LET Board=1", "LET a$=n$: DIM b(2,3): LET Board=1"),
            ("FOR row=1 TO 2: LET r=ROW: NEXT row", "FOR o=1 TO 2: LET r=o: NEXT o"),
            ("LET high_score=highscore+in_k+a_", "LET highscore2=highscore+vink+a2"),
            (
                "LET line$=\"\": LET end=go: LET to1=open # shut",
                "LET l$=\"\": LET end=go: LET \\{116}o1=open",
            ),
            (
                "FOR xs=1 TO 2: NEXT xs / DEF FN far(x,name$)=x+xs+LEN name$",
                "FOR x=1 TO 2: NEXT x / DEF FN f(a,n$)=a+x+LEN n$",
            ),
            (
                "PRINT VAL \"board(1e1)+\\{LEN}\"\"board(\"\"+\\{LEN}name$\";\"name$\"",
                "PRINT VAL \"b(1e1)+\\{LEN}\"\"board(\"\"+\\{LEN}n$\";\"name$\"",
            ),
            (
                "#define BAIL IF lives$=\"\" THEN STOP / IF a THEN / BAIL / CLS / END IF",
                "IF NOT a THEN GO TO 31 / IF l$=\"\" THEN STOP / CLS",
            ),
        ],
    );
}

#[test]
fn comments_and_streams() {
    check(
        &TS2068,
        &[
            ("PRINT #1;\"#\"; # stay / PRINT # 2 rows", "PRINT #1;\"#\"; / PRINT"),
            ("@x: # here / LET a=1#one / REM # kept", "LET a=1 / REM # kept"),
            ("OPEN # 4,\"s\": LET a$=INKEY$#4 ## a", "OPEN #4,\"s\": LET a$=INKEY$#4"),
        ],
    );
}

#[test]
fn numbered_lines() {
    check(
        &TS2068,
        &[(
            "100 WHILE a / 110 IF b THEN GO TO 130 / 120 CLS / 130 WEND / 140 CONST c=1 / 150 STOP",
            "100 IF NOT a THEN GO TO 150 / 110 IF b THEN GO TO 130 / 120 CLS / 130 GO TO 100 / 150 STOP",
        )],
    );
    let manifest = "[project]\n[basic]\nmain='a.bas'\nnotation='structured'\nrenumber=true";
    let source =
        "CONST back=7\n5 CLS\n#autostart\n7 REPEAT\nIF RND THEN EXIT\nEND REPEAT\nGO TO back";
    let program = crate::support::try_project(manifest, &[("a.bas", source)]).0.unwrap().program;
    let by_hand = build_basic("CLS\nIF RND THEN GO TO 40\nGO TO 20\nGO TO 20", &TS2068).program;
    assert_eq!((program.bytes(), program.saved.start), (by_hand.bytes(), Some(20)));
}

#[test]
fn a_body_too_long_for_one_line_is_jumped_over() {
    let (body, line) = (|count| vec!["CLS"; count].join(" / "), vec!["CLS"; 126].join(":"));
    check(
        &TS2068,
        &[
            (&format!("IF a THEN / {} / END IF", body(126)), &format!("IF a THEN {line}")),
            (
                &format!("IF a THEN / {} / END IF", body(127)),
                &format!("IF NOT a THEN GO TO 1281 / {}", body(127)),
            ),
        ],
    );
}

/// So nothing is lost by choosing the notation.
#[test]
fn ordinary_programs_are_stored_as_they_are() {
    let mut compared = 0;
    for (seed, model) in (0..200).zip([&TS2068, &TS1000].into_iter().cycle()) {
        let source = crate::support::generator::Generator::new(model, seed).program();
        // Structured BASIC stores no empty statement, and has no spaces in names.
        let source = build_basic(&source, model).program.source(model.dialect);
        let source = source.replace("\\{32}", "").replace("\\{0}", "");
        let lines = source.lines().map(|line| line.trim_end_matches([':', ' ']));
        let has_empty =
            |line: &str| line.contains("::") || line.contains(" :") || line.ends_with("THEN");
        let source = lines.filter(|line| !has_empty(line)).collect::<Vec<_>>().join("\n");
        let ordinary = build_basic(&source, model).program;
        assert!(crate::build(&source, model).program.bytes() == ordinary.bytes(), "{source}");
        compared += ordinary.lines.len();
    }
    assert!(compared > 1000);
}
