//! The formatter's rules, and `tsdev fmt`.

use tsdev_project::Overrides;

use crate::command::Sandbox;
use crate::fixture::{Fixture, on};

fn formatted(name: &str, text: &str, overrides: &Overrides) -> String {
    let fixture = Fixture::with(&format!("--- {name}\n{text}"), overrides.clone());
    let formatted = fixture.snapshot.format([fixture.document(name)]);
    assert_eq!(formatted.left_alone, []);
    let saved = fixture.snapshot.saved_with(&formatted.edits).unwrap().pop_first();
    saved.map_or(text.to_owned(), |(_, bytes)| String::from_utf8(bytes).unwrap())
}

#[track_caller]
pub fn check_with(overrides: Overrides, name: &str, text: &str, expected: &str) {
    assert_eq!(formatted(name, text, &overrides), expected);
    assert_eq!(formatted(name, expected, &overrides), expected);
}

#[track_caller]
fn check(name: &str, text: &str, expected: &str) {
    check_with(Overrides::default(), name, text, expected);
}

#[test]
fn basic_is_spaced_as_the_machine_lists_it() {
    check(
        "a.bas",
        "10for i = 1to 9 step2:print at i , 0;ink 2;chr$(65) ; tab 3 ; #1:next i  \n\
         @top:if inkey$ <> \"\"and not pi then goto @top :rem  as  it is \n\
         \x20 def fn f( x )= - rnd * x:open # 4,\"s\":let my score=bin 101\n\n\n",
        "10 FOR i=1 TO 9 STEP 2: PRINT AT i,0; INK 2;CHR$ (65);TAB 3;#1: NEXT i\n\
         @top: IF INKEY$<>\"\" AND NOT PI THEN GO TO @top: REM  as  it is \n\
         \x20 DEF FN f(x)=-RND*x: OPEN #4,\"s\": LET my score=BIN 101\n",
    );
    check_with(on("zx81"), "a.bas", "go to 10\nrandomize 2 ** 3", "GOTO 10\nRANDOMIZE 2**3\n");
}

#[test]
fn what_the_build_has_not_understood_is_left() {
    let unread = "#if 48\nprint  free\n#endif\nprint  (\n";
    check("a.bas", &format!("cls\n{unread}"), &format!("CLS\n{unread}"));
    check_with(on("zx81"), "a.bas", "cls\nprint unset\n", "CLS\nprint unset\n");
    check("a.bas", "let format2=1:print format2\n", "LET format2=1: PRINT format2\n");
    check(
        "a.bas",
        "print \"a \\\n  b\" ; \\\n   1\nrem \\  \n",
        "PRINT \"a \\\n  b\"; \\\n   1\nREM \\  \n",
    );
}

#[test]
fn assembler_is_put_in_columns() {
    check(
        "a.asm",
        "; top  \n  ; inner\nstart: ld\ta , (ix + 1) ;one\n\
         \x20                      ;two\nret nz\n  .next:\tex af,af' ; ';'\nlong_label: db 1,  2\nx equ 3\n\n\tdb \";\"",
        "; top\n        ; inner\nstart:  ld a,(ix + 1)           ;one\n\
         \x20                               ;two\n        ret nz\n.next:      ex af,af'           ; ';'\n\
         long_label: db 1,  2\nx           equ 3\n\n        db \";\"\n",
    );
    check("a.bas", "stop\n#asm\ngo: ret\n#endasm\n", "STOP\n#asm\ngo:     ret\n#endasm\n");
}

#[test]
fn assembler_keeps_what_its_columns_may_mean() {
    for kept in [
        "org  5\n",
        "/* a\n  b  */  nop\n",
        "        end\n  any   words \n",
        " if 0\nnop  ; a\n".trim_start(),
    ] {
        check("a.asm", kept, kept);
    }
}

#[test]
fn tests_are_indented_and_sheets_are_tidied() {
    check(
        "a.test",
        "# file\n test a\nif 1 \n# why\nshow\n  else\nshow\nend\n\n# next\ntest b\n\tshow",
        "# file\ntest a\n    if 1\n        # why\n        show\n    else\n        show\n    end\n\n# next\ntest b\n    show\n",
    );
    check("a.udg", " a :  \n#. | ## \nb:flip   a ; c\n\n", "a:\n#. | ##\nb: flip a ; c\n");
}

#[test]
fn a_file_whose_bytes_would_change_is_left_alone() {
    // Without its spaces, the second line would name the other label.
    let fixture = Fixture::new("--- a.bas\n@a: @a+1: cls\nprint @a + 1\n");
    let formatted = fixture.snapshot.format([fixture.document("a.bas")]);
    assert!(formatted.edits.is_empty() && formatted.left_alone.len() == 1, "{formatted:?}");
}

#[test]
fn the_command_formats_a_project_and_checks_it() {
    let sandbox = Sandbox::new();
    let manifest = "[project]\nmodel = \"zx81\"\n[basic]\nmain = \"a.bas\"\n[[code]]\nsource = \"../other.asm\"\n";
    sandbox
        .write("p/tsdev.toml", manifest)
        .write("p/a.bas", "CLS\nscroll\n")
        .write("other.asm", " ret\n");
    sandbox.write("p/tests/a.test", "test a\nshow\n").write("p/spare.bas", "fast\n");
    let ran = sandbox.run("fmt p --check");
    let listed = ran.out.replace('\\', "/");
    assert_eq!(
        (ran.status, &*listed),
        (1, "p/a.bas:2: not formatted\np/tests/a.test:2: not formatted\n")
    );
    assert_eq!(sandbox.read("p/a.bas"), b"CLS\nscroll\n");

    assert_eq!(
        sandbox.succeed("fmt p/a.bas p/spare.bas").out,
        "formatted p/a.bas\nformatted p/spare.bas\n"
    );
    assert_eq!(
        [sandbox.read("p/a.bas"), sandbox.read("p/spare.bas")],
        [&b"CLS\nSCROLL\n"[..], b"FAST\n"]
    );
    sandbox.succeed("fmt p");
    assert_eq!(sandbox.succeed("fmt p --check").out, "");
    assert_eq!(sandbox.read("other.asm"), b" ret\n");

    sandbox.write("p/tsdev.toml", "[project");
    sandbox.fail("fmt p/a.bas", "tsdev.toml");
    sandbox.fail("fmt missing.bas", "there is no file");
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_endings() {
    let save = |text: &str| {
        let utf16 = || format!("\u{FEFF}{text}").encode_utf16().collect::<Vec<u16>>();
        [
            format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
            format!("{}\x1A", text.replace('\n', "\r")).into_bytes(),
            text.chars().map(|character| character as u8).collect(),
            utf16().iter().flat_map(|unit| unit.to_le_bytes()).collect(),
            utf16().iter().flat_map(|unit| unit.to_be_bytes()).collect(),
        ]
    };
    let sandbox = Sandbox::new();
    let before = save("\n db \"£\u{A0}\" ;£\n\u{A0}nop");
    let after = save("\n        db \"£\u{A0}\"                 ;£\n        nop\n");
    for (before, after) in before.iter().zip(after) {
        sandbox.write("a.asm", before).succeed("fmt a.asm");
        assert_eq!(sandbox.read("a.asm"), after);
    }
}
