//! Definitions and references.

use tsdev_editor::Place;

use crate::fixture::{Fixture, MANIFEST, SHIP};

#[track_caller]
fn defined_at(project: &str, expected: &[&str]) {
    let fixture = Fixture::new(project);
    let (document, offset) = fixture.cursor();
    let show = |place| match place {
        Place::Text(span) => fixture.show(span),
        Place::File(path) => path.display().to_string(),
    };
    assert_eq!(document.definitions(offset).into_iter().map(show).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn mentioned_at(project: &str, expected: &[&str]) {
    let fixture = Fixture::new(project);
    let (document, offset) = fixture.cursor();
    let mut found: Vec<String> =
        document.mentions(offset).iter().map(|it| fixture.show(it.span)).collect();
    found.sort();
    assert_eq!(found, expected);
}

fn project(basic: &str, assembler: &str) -> String {
    format!("{MANIFEST}{SHIP}--- main.bas\n{basic}\n--- code.asm\n{assembler}\n")
}

#[test]
fn basic_leads_to_assembler_and_to_sheets() {
    defined_at(&project("PRINT USR @scr‸oll", " nop\nscroll: ret"), &["code.asm:2 scroll"]);
    defined_at(&project("PRINT USR ‸@scroll", "scroll: ret"), &["code.asm:1 scroll"]);
    defined_at(&project("PRINT \"£▀\\{sh‸ip}\"", ""), &["art.udg:1 ship"]);
    defined_at(
        &project("PRINT PEEK @a.‸b", "a1: nop\n module a\nb1: nop\n@a.b: nop\n endmodule"),
        &["code.asm:4 b"],
    );
}

#[test]
fn assembler_leads_to_basic_and_to_sheets() {
    defined_at(&project("@start: STOP", " ld bc,st‸art"), &["main.bas:1 start"]);
    defined_at(&project("STOP", " ld hl,‸ship"), &["art.udg:1 ship"]);
}

#[test]
fn a_variable_leads_to_all_its_assignments() {
    let source = "--- a.bas\nLET n=1: DIM n(3): LET n$=\"\"\nINPUT AT 0,n;(n);\"?\";N\nREAD m,n\nFOR n=1 TO 2\nPRINT ‸n\n";
    defined_at(source, &["a.bas:1 n", "a.bas:2 N", "a.bas:3 n", "a.bas:4 n"]);
    defined_at("--- a.bas\nLET my score=1\nIF ‸myscore THEN STOP\n", &["a.bas:1 my score"]);
    defined_at("--- a.bas\nLET format2=1\nPRINT VAL \"1e3+‸format2\"\n", &["a.bas:1 format2"]);
}

#[test]
fn a_parameter_is_not_the_variable_of_its_name() {
    let source = "--- a.bas\nLET x=1\nDEF FN f(x)=‸x*x\nPRINT FN f(x)\n";
    mentioned_at(source, &["a.bas:2 x", "a.bas:2 x", "a.bas:2 x"]);
    defined_at("--- a.bas\nLET f=1\nDEF FN f(x)=x\nPRINT FN ‸f(f)\n", &["a.bas:2 f"]);
}

#[test]
fn a_jump_leads_to_the_line_where_it_lands() {
    defined_at("--- a.bas\n10 GO TO ‸120\n120 STOP\n", &["a.bas:2 120"]);
    defined_at("--- a.bas\n10 GO SUB VAL \"‸115\"\n120 STOP\n", &["a.bas:2 120"]);
    defined_at("--- a.bas\nGO TO ‸20\nSTOP\n", &["a.bas:2 "]);
    defined_at("--- a.bas\n10 GO TO ‸120+1\n120 STOP\n", &[]);
    let source = "--- a.bas\n10 RESTORE 30: GO TO 25\n‸30 PRINT 30\n--- tests/a.test\ntest a\n wait for line 30\n";
    mentioned_at(source, &["a.bas:1 25", "a.bas:1 30", "a.bas:2 30", "tests/a.test:2 30"]);
}

#[test]
fn local_labels_belong_to_their_owners() {
    let source = "--- a.asm\none: nop\n.top: jr .top\ntwo: nop\n.‸top: djnz .top\n jp two.top\n jp one.top\n";
    mentioned_at(source, &["a.asm:4 top", "a.asm:4 top", "a.asm:5 top"]);
    defined_at("--- a.asm\none: nop\n.top: nop\n jp o‸ne.top\n", &["a.asm:1 one"]);
    defined_at("--- a.asm\n1: nop\n jr ‸1f\n1: nop\n", &["a.asm:3 1"]);
}

#[test]
fn macros_have_their_parameters_and_their_arguments_are_names() {
    let source =
        "--- a.asm\nput macro n,to\n ld a,n\n ld (to),a\n endm\nn equ 3\ncell: db 0\n put n,cell\n";
    defined_at(&source.replace("ld a,n", "ld a,‸n"), &["a.asm:1 n"]);
    defined_at(&source.replace("put n,", "put ‸n,"), &["a.asm:5 n"]);
    defined_at(&source.replace(" put n", " ‸put n"), &["a.asm:1 put"]);
    mentioned_at(&source.replace("cell:", "‸cell:"), &["a.asm:6 cell", "a.asm:7 cell"]);
}

#[test]
fn errors_elsewhere_and_on_the_same_line_change_nothing() {
    let broken = project("PRNT 1\nPRINT (( USR @scr‸oll", " ld q\nscroll: jp nowhere\n \"");
    defined_at(&broken, &["code.asm:2 scroll"]);
    defined_at("--- a.bas\nLET a=): LET speed=2\nPRINT ‸speed\n", &["a.bas:1 speed"]);
}

#[test]
fn what_the_build_leaves_out_is_found_too() {
    let source = "--- a.bas\n#if 2068\n@beep: RETURN\n#else\n#include \"b.bas\"\n#endif\nGO SUB @‸beep\n\
        --- b.bas\n@beep: GO TO @beep\n";
    mentioned_at(source, &["a.bas:2 beep", "a.bas:6 beep", "b.bas:1 beep", "b.bas:1 beep"]);
    defined_at(source, &["a.bas:2 beep"]);
}

#[test]
fn tests_lead_to_the_program_and_to_each_other() {
    let with_test = |test: &str| {
        let program = project("@top: LET x=1: LET q=2", "go: ret");
        format!(
            "{program}--- tests/a.test\ntest a\n{test}\n--- tests/more/b.test\nsteps Get  ready\n"
        )
    };
    defined_at(&with_test("call @‸go with a = 1"), &["code.asm:1 go"]);
    defined_at(&with_test("set x = 2\nexpect ‸X = 2"), &["main.bas:1 x"]);
    defined_at(&with_test("let x = x\nexpect ‸x = 2"), &["tests/a.test:2 x"]);
    defined_at(&with_test("do get ‸ready # now"), &["tests/more/b.test:1 Get  ready"]);
    defined_at(&with_test("press ‸q"), &[]);
}

#[test]
fn a_file_name_leads_to_its_file() {
    defined_at(&project("STOP", "").replace("\"code.asm", "\"co‸de.asm"), &["code.asm"]);
    defined_at("--- a.asm\n include \"‸LIB.asm\"\n--- lib.asm\n nop\n", &["lib.asm"]);
}

#[test]
fn a_file_in_two_sources_is_one_definition() {
    let manifest =
        "--- tsdev.toml\n[project]\n[[code]]\nsource = \"a.asm\"\n[[code]]\nsource = \"x/b.asm\"\n";
    let source = format!(
        "{manifest}--- a.asm\n include \"c.inc\"\n ld a,‸SIZE\n--- x/b.asm\n include \"../c.inc\"\n ld b,SIZE\n\
         --- c.inc\nSIZE equ 3\n--- x/../c.inc\nSIZE equ 3\n"
    );
    mentioned_at(&source, &["a.asm:2 SIZE", "c.inc:1 SIZE", "x/b.asm:2 SIZE"]);
}
