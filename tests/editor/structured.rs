//! Every feature, in the structured notation.

use tsdev_basic::Notation;
use tsdev_editor::Colour;
use tsdev_project::Overrides;

use crate::fixture::{Fixture, on};
use crate::formatting::check_with;

const GAME: &str = "\
CONST size=$08, last=size-1 # of a row
DIM board(size): LET high_score=0: LET line$=\"#\"
DEF FN twice(size_of)=2*size_of
FOR row=1 TO last
  REPEAT
    IF board(row) THEN # taken
      PRINT #1;line$;VAL \"high_score\"
      EXIT FOR
    ELSE IF RND<.5 THEN
      LET high_score=FN twice(row)
    ELSE
      # nothing
      IF row THEN CLS ELSE STOP
    END IF
  UNTIL high_score
NEXT row
";

fn structured(model: &str) -> Overrides {
    Overrides { notation: Some(Notation::Structured), ..on(model) }
}

/// The cursor is at the start of the first `text`.
fn at(text: &str) -> Fixture {
    let source = GAME.replacen(text, &format!("‸{text}"), 1);
    let test = "--- tests/a.test\ntest a\n expect board(1) = high_score\n";
    let fixture = Fixture::with(&format!("--- a.bas\n{source}{test}"), structured("2068"));
    assert_eq!(fixture.snapshot.diagnostics, []);
    fixture
}

#[test]
fn each_name_is_found_wherever_the_build_found_it() {
    let fixture = at("CONST");
    let build = fixture.snapshot.build.as_ref().unwrap();
    let names = &build.program.structure.as_ref().unwrap().names;
    assert_eq!(names.len(), 8);
    for name in names {
        let found = fixture.document("a.bas").mentions(name.mentions[0].start);
        let own = found.iter().map(|it| it.span).filter(|span| span.file == name.mentions[0].file);
        let mut expected = name.mentions.clone();
        expected.sort();
        assert_eq!(own.collect::<Vec<_>>(), expected, "{}", name.text);
    }
}

#[test]
fn long_names_and_constants_are_renamed() {
    let rename = |text: &str, new: &str| {
        let fixture = at(text);
        let (document, offset) = fixture.cursor();
        document.rename(offset, new).map(|edits| fixture.changed_lines(&edits))
    };
    let expected = [
        "DIM the_cells(size): LET high_score=0: LET line$=\"#\"",
        "    IF the_cells(row) THEN # taken",
        " expect the_cells(1) = high_score",
    ];
    assert_eq!(rename("board", "the_cells").unwrap(), expected);
    assert_eq!(
        rename("last", "limit").unwrap(),
        ["CONST size=$08, limit=size-1 # of a row", "FOR row=1 TO limit"]
    );
    assert_eq!(rename("row=1", "rank").unwrap().len(), 5);
    assert!(
        rename("high_score", "best").unwrap().iter().any(|line| line.ends_with("VAL \"best\""))
    );
    for taken in ["size", "else", "row", "print"] {
        assert!(rename("high_score", taken).is_err(), "{taken}");
    }
}

#[test]
fn hover_says_what_is_stored() {
    for (text, part) in [
        ("last\n", "Stored as `` 7 ``"),
        ("board(row)", "Stored as `` b ``"),
        ("twice(row)", "Stored as `` t ``"),
        ("$08", "8 = $08"),
        ("EXIT", "Leaves"),
        ("END IF", "END IF"),
    ] {
        let fixture = at(text);
        let (document, offset) = fixture.cursor();
        let markdown = document.hover(offset).unwrap().markdown;
        assert!(markdown.contains(part), "{markdown}");
    }
}

#[test]
fn blocks_fold_and_their_lines_have_numbers() {
    let fixture = at("CONST");
    let document = fixture.document("a.bas");
    let line = |offset| document.source().position(offset).0;
    let folds: Vec<_> =
        document.folds().iter().map(|it| (line(it.range.start), line(it.range.end))).collect();
    assert_eq!(folds, [(4, 15), (5, 14), (6, 8), (9, 10), (11, 13)]);
    let hints = document.hints(0..GAME.len());
    assert_eq!(
        (line(hints[0].offset), &*hints[0].text, hints[0].is_leading),
        (2, "line 10", false)
    );
    let outline: Vec<_> = document.outline().into_iter().map(|it| (it.name, it.kind)).collect();
    let expected =
        [("size", Colour::Constant), ("last", Colour::Constant), ("FN twice", Colour::Function)];
    assert_eq!(outline, expected.map(|(name, kind)| (name.to_owned(), kind)));
    let colours = document.colours(0..GAME.len()).into_iter();
    let comments = colours.filter(|it| it.colour == Colour::Comment).map(|it| &GAME[it.range]);
    assert_eq!(comments.collect::<Vec<_>>(), ["# of a row", "# taken", "# nothing"]);
}

#[test]
fn its_words_and_names_are_completed() {
    for (typed, wanted) in [
        ("wh", "WHILE"),
        ("END I", "END IF"),
        ("EXIT F", "EXIT FOR"),
        ("WHILE hi", "high_score"),
        ("PRINT la", "last"),
    ] {
        let fixture = Fixture::with(&format!("--- a.bas\n{GAME}{typed}‸\n"), structured("48"));
        let (document, offset) = fixture.cursor();
        assert!(document.completions(offset).items.iter().any(|it| it.text == wanted), "{typed}");
    }
}

#[test]
fn blocks_are_indented_unless_one_is_open() {
    let flat: String = GAME.lines().map(|line| line.trim_start().to_lowercase() + "\n").collect();

    check_with(structured("48"), "a.bas", &flat, GAME);
    let text = "while 1:if rnd then exit:end  while#c\n";
    check_with(
        structured("zx81"),
        "a.bas",
        &text.replace(":end  while", "\nend  while"),
        "WHILE 1: IF RND THEN EXIT\nEND WHILE #c\n",
    );
    check_with(structured("48"), "a.bas", "REPEAT\n     cls\n", "REPEAT\n     CLS\n");
}
