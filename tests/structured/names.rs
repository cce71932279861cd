//! What the map holds of a structured program.

use tsdev_basic::grammar::Kind;
use tsdev_basic::structure::{BlockKind, Provenance};
use tsdev_model::{Span, TS2068};
use tsdev_project::map::SymbolKind;

use crate::report;
use crate::support::{FRAME_LIMIT, Rig, try_project};

const SOURCE: &str = "\
CONST Size=3, clock=@FRAMES
DIM board(size): LET name$=\"\"   # both
DEF FN twice(size)=size*2
FOR row=1 TO size-1
  IF board(row) THEN
    EXIT
  ELSE
    LET name$=STR$ FN twice(row)
  END IF
NEXT row
";

#[test]
fn names_and_blocks_have_their_places_even_with_errors() {
    for source in [SOURCE.to_owned(), format!("{SOURCE}PRINT 1+\nWEND")] {
        let report = report(&source, &TS2068);
        let (map, unit) = (&report.map, report.map.program(None).unwrap());
        let places = |spans: &[Span]| {
            let all = spans.iter().map(|span| report.sources.place(*span).replace("a.bas:", ""));
            all.collect::<Vec<_>>().join(" ")
        };
        let names: Vec<_> = map
            .written_names(unit)
            .map(|(id, name)| {
                let symbol = map.symbol(id);
                let spans = places(&[symbol.span.as_slice(), &map.uses(id)].concat());
                (symbol.name.as_str(), symbol.kind, name.stored(), symbol.value, spans)
            })
            .collect();
        let variable = SymbolKind::Variable;
        let expected = [
            ("Size", SymbolKind::Constant, None, Some(3), "1:7 2:11 4:14"),
            ("clock", SymbolKind::Constant, None, Some(23672), "1:15"),
            ("board", variable(Kind::NumberArray), Some("b"), None, "2:5 5:6"),
            ("name$", variable(Kind::String), Some("n$"), None, "2:22 8:9"),
            ("size", SymbolKind::Parameter, Some("s"), None, "3:14 3:20"),
            ("twice", SymbolKind::Function, Some("t"), None, "3:8 8:23"),
            ("row", variable(Kind::Number), Some("r"), None, "4:5 5:12 8:29 10:6"),
        ];
        assert_eq!(names, expected.map(|(a, b, c, d, e)| (a, b, c, d, e.to_owned())));
        assert_eq!(places(&map.uses(map.resolve("FRAMES").unwrap())), "1:21");
        for (id, _) in map.written_names(unit) {
            let back = map.stored_variable(id).map(|stored| map.variable_symbol(unit, &stored));
            assert!(back.is_none_or(|back| back == Some(id)));
        }

        let structure = map.structure(unit).unwrap();
        let blocks = structure.blocks.iter().map(|it| {
            let spans =
                [&[it.opening][..], &it.branches, &it.exits, it.closing.as_slice()].concat();
            (it.kind, places(&spans))
        });
        let expected = [(BlockKind::For, "4:1 6:5 10:1"), (BlockKind::If, "5:3 7:3 9:3")];
        assert!(blocks.eq(expected.map(|(kind, spans)| (kind, spans.to_owned()))));
        assert_eq!(places(&structure.comments), "2:33");
    }
}

#[test]
fn each_stored_statement_knows_its_source() {
    let source = "WHILE RND\n  IF RND THEN EXIT\nWEND\nIF RND THEN CLS ELSE COPY\nRETURN";
    let build = crate::build(source, &TS2068);
    let analysis = &build.analyses()[0];
    let found = analysis
        .statements
        .iter()
        .map(|it| (&source[analysis.span(it).unwrap().range()], it.provenance));
    use Provenance::{Added, Copied, Exit, Written};
    let expected = [
        ("WHILE RND", Written),
        ("WHILE RND", Added),
        ("IF RND", Written),
        ("EXIT", Exit),
        ("WEND", Added),
        ("IF RND", Written),
        ("CLS", Written),
        ("RETURN", Copied),
        ("COPY", Written),
        ("RETURN", Written),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_part_that_is_merged_has_the_same_letters() {
    let manifest =
        "[project]\n[basic]\nmain='a.bas'\nnotation='structured'\n[[part]]\nsource='b.bas'";
    let main = "LET name$=\"ANN\": LET note$=\"HI \": MERGE \"b\"\nGO TO 100 # allow(missing-line)";
    let (build, _) = try_project(manifest, &[("a.bas", main), ("b.bas", "100 PRINT note$;\"!\"")]);
    let mut session = Rig::builtin(&TS2068).boot();
    session.start(&build.unwrap()).unwrap();
    session.run(FRAME_LIMIT).unwrap();
    assert!(session.screen().contains(&"HI !".to_owned()), "{:?}", session.screen());
}
