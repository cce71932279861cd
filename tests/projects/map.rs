//! What the map knows of each name, and names that have two definitions.

use tsdev_basic::analysis::{Flow, Target};
use tsdev_basic::grammar::Kind;
use tsdev_model::{MemoryFiles, Span};
use tsdev_project::map::{Base, Part, SymbolId, SymbolKind};
use tsdev_project::{BuildReport, Root};

use crate::{BASIC, built, with_basic};

const TABLES: &str = "[[code]]\nsource='a.asm'\n[[code]]\nsource='b.asm'\n[[udg]]\nsheet='a.udg'\n[[sprites]]\nsheet='b.udg'";
const SPRITE: &str =
    ":\n#.......\n#.......\n#.......\n#.......\n#.......\n#.......\n#.......\n#.......\n";

fn report(basic: &str, first: &str, second: &str) -> BuildReport {
    let files = MemoryFiles::default()
        .with("tsdev.toml", format!("{BASIC}{TABLES}"))
        .with("a.bas", basic)
        .with("a.asm", first)
        .with("b.asm", second)
        .with("a.udg", format!("ship{SPRITE}"))
        .with("b.udg", format!("rock{SPRITE}"));
    tsdev_project::build(&files, &Root::Manifest("tsdev.toml".into()), Default::default())
}

/// A name's kind, its definition and its uses.
fn describe(report: &BuildReport, name: &str) -> (SymbolKind, String, String) {
    let index = report.map.symbols.iter().position(|symbol| symbol.name == name).unwrap();
    let (symbol, place) = (&report.map.symbols[index], |span: Span| report.sources.place(span));
    let uses: Vec<String> =
        report.map.uses(SymbolId(index as u32)).into_iter().map(place).collect();
    (symbol.kind, symbol.span.map(place).unwrap_or_default(), uses.join(" "))
}

#[test]
fn each_name_has_its_kind_definition_and_uses_even_with_errors() {
    let basic =
        "LET n=USR @draw\n@again: PRINT \"\\{ship}\";n;PEEK @FRAMES\nDIM n(2): GO TO @again";
    let first =
        "draw: ld hl,rock\n ld b,rock_height\n call clear\n ld (count),a\n ret\ncount: db LIVES";
    let second = "LIVES equ 3\nclear: ld bc,again\n ld hl,ship\n jp CLS";
    let sound = report(basic, first, second);
    let broken = report(
        &format!("{basic}\nPRINT 1+"),
        &format!("{first}\n jp nowhere"),
        &format!("{second}\n frob"),
    );
    assert!(sound.build.is_some() && broken.build.is_none());
    assert_eq!(broken.diagnostics.error_count(), 3);
    for report in [sound, broken] {
        for (name, kind, definition, uses) in [
            ("draw", SymbolKind::Code, "a.asm:1:1", "a.bas:1:11"),
            ("clear", SymbolKind::Code, "b.asm:2:1", "a.asm:3:7"),
            ("count", SymbolKind::Data, "a.asm:6:1", "a.asm:4:6"),
            ("LIVES", SymbolKind::Constant, "b.asm:1:1", "a.asm:6:11"),
            ("again", SymbolKind::Line, "a.bas:2:1", "a.bas:3:17 b.asm:2:14"),
            ("n", SymbolKind::Variable(Kind::Number), "a.bas:1:5", "a.bas:2:25"),
            ("ship", SymbolKind::Sprite, "a.udg:1:1", "a.bas:2:16 b.asm:3:8"),
            ("rock", SymbolKind::Sprite, "b.udg:1:1", "a.asm:1:13"),
            ("rock_height", SymbolKind::Measure, "b.udg:1:1", "a.asm:2:7"),
            ("FRAMES", SymbolKind::SystemVariable, "", "a.bas:2:32"),
            ("CLS", SymbolKind::RomRoutine, "", "b.asm:4:5"),
        ] {
            assert_eq!(
                describe(&report, name),
                (kind, definition.to_owned(), uses.to_owned()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_field_is_followed_into_another_source() {
    let report = report(
        "REM",
        "go: ld h,PAGE\n ld a,SMALL\n ld de,table+1",
        "SMALL equ 3\nPAGE equ high table\ntable: dw 0",
    );
    let (map, table) = (&report.map, report.map.resolve("table").unwrap());
    let go = map.value_of("go").unwrap() as u16;
    let fields: Vec<_> = map
        .fields
        .iter()
        .map(|field| (field.location.address - go, field.part, field.base))
        .collect();
    assert_eq!(
        fields,
        [(1, Part::High, Base::Symbol(table)), (5, Part::Word, Base::Symbol(table))]
    );
}

#[test]
fn a_jump_is_followed_however_its_number_is_written() {
    let build =
        built("", &[("a.bas", "10 IF RND THEN GO TO VAL \"100\"\n20 GO SUB 100\n100 GO TO RND")]);
    let source = build.map.unit(build.map.program(None).unwrap()).analysis.as_ref().unwrap();
    for analysis in [source, &build.analyses()[0]] {
        let flows: Vec<Flow> = analysis.statements.iter().map(|it| analysis.flow(it)).collect();
        let last = Target::Statement(3);
        assert_eq!(
            flows,
            [
                Flow::Branches { otherwise: 2 },
                Flow::Jumps(last),
                Flow::Calls(last),
                Flow::Jumps(Target::Computed)
            ]
        );
    }
}

/// Where the only error is, and then the definitions that it shows.
fn clash(tables: &str, files: &[(&str, &str)]) -> Vec<String> {
    let manifest = MemoryFiles::default().with("tsdev.toml", format!("{BASIC}{tables}"));
    let all = files.iter().fold(manifest, |all, (path, text)| all.with(path, text));
    let report =
        tsdev_project::build(&all, &Root::Manifest("tsdev.toml".into()), Default::default());
    let [error] = report.diagnostics.iter().as_slice() else { panic!("{:?}", report.diagnostics) };
    assert!(error.is_error() && error.message.ends_with("is defined in more than one source"));
    let spans = error.span.into_iter().chain(error.related.iter().map(|(span, _)| *span));
    spans.map(|span| report.sources.place(span)).collect()
}

#[test]
fn a_name_that_is_used_and_has_two_definitions_is_an_error() {
    let three = "[[code]]\nsource='a.asm'\n[[code]]\nsource='b.asm'\n[[code]]\nsource='c.asm'";
    let files = |third| {
        [
            ("a.bas", "REM"),
            ("a.asm", "loop: jp loop"),
            ("b.asm", "\nloop: jr loop"),
            ("c.asm", third),
        ]
    };
    assert_eq!(clash(three, &files(" jp loop")), ["c.asm:1:5", "a.asm:1:1", "b.asm:2:1"]);
    // Each source may use its own.
    built(three, &files(" ret"));

    let basic = "@serve: PRINT USR @serve\n#asm\nserve: ld bc,42\n ret\n#endasm";
    assert_eq!(clash("", &[("a.bas", basic)]), ["a.bas:1:19", "a.bas:1:1", "a.bas:3:1"]);
    let part = "[[part]]\nsource='b.bas'\nname='b'";
    assert_eq!(
        clash(part, &[("a.bas", "REM"), ("b.bas", basic)]),
        ["b.bas:1:19", "b.bas:1:1", "b.bas:3:1"]
    );
}

#[test]
fn sources_may_share_a_file_of_constants() {
    let two = "[[code]]\nsource='a.asm'\n[[code]]\nsource='b.asm'";
    let include = " include \"c.inc\"\n ret";
    let files =
        [("a.bas", "PRINT @N"), ("a.asm", include), ("b.asm", include), ("c.inc", "N equ 7")];
    assert_eq!(with_basic(two, &files).1, [""; 0]);
}
