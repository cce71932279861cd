//! What an assembly records of its names and addresses.

use tsdev_assembler::{Content, Field, Instance, Named, Part, SymbolKind};

use crate::{file, run};

/// Each field of `code`, as its offset, part, target and base. `table` is at $9000.
fn fields(code: &str) -> Vec<(u16, Part, u16, String)> {
    let (assembly, messages) =
        run(file(&format!(" org $8000\n{code}\n org $9000\ntable: ds 4\nlast:")));
    assert_eq!(messages, [""; 0]);
    let describe = |Field { location, origin }: &Field| {
        let address = &location.address;
        let base = match origin.base {
            Named::Own(index) => assembly.symbols[index as usize].name.clone(),
            other => format!("{other:?}"),
        };
        (address - 0x8000, origin.part, origin.target, base)
    };
    assembly.records.fields.iter().map(describe).collect()
}

#[test]
fn each_way_of_writing_an_address_gives_its_part_and_base() {
    for (code, offset, part, target) in [
        (" ld hl,table+3", 1, Part::Word, 0x9003),
        (" ld ix,2*3+table", 2, Part::Word, 0x9006),
        (" ld (table-1),bc", 2, Part::Word, 0x8FFF),
        (" ld hl,table+(last-table)/2", 1, Part::Word, 0x9002),
        (" ld a,low table", 1, Part::Low, 0x9000),
        (" ld (ix+1),(table+2)&255", 3, Part::Low, 0x9002),
        (" cp table%256", 1, Part::Low, 0x9000),
        (" ld h,high table", 1, Part::High, 0x9000),
        (" ld h,(table>>8)+1", 1, Part::High, 0x9100),
        (" db 1,table/256", 1, Part::High, 0x9000),
        (" ld h,PAGE\nPAGE equ high table", 1, Part::High, 0x9000),
        (" dw 0,table", 2, Part::Word, 0x9000),
        (" dw table&$FFE0", 0, Part::Derived(2), 0x9000),
        ("p = table\np = p+2\n dw p", 0, Part::Word, 0x9002),
        (" struct S\nx db 0\nto dw table+1\n ends\n S 5", 1, Part::Word, 0x9001),
        (" struct S\nx db 0\nto dw last\n ends\n S 5,table", 1, Part::Word, 0x9000),
    ] {
        assert_eq!(fields(code), [(offset, part, target, "table".to_owned())], "{code}");
    }
    assert_eq!(fields("back: djnz back"), [(1, Part::Relative, 0x8000, "back".to_owned())]);
    assert_eq!(fields(" nop\n jp $+3"), [(2, Part::Word, 0x8004, "Here(32769)".to_owned())]);
    assert_eq!(fields(" ds 3,high table").len(), 3);
}

#[test]
fn numbers_and_distances_are_no_addresses() {
    assert_eq!(fields("N equ 5\n ld hl,$9000\n ld bc,last-table\n ld a,N\n db (last-table)*2"), []);
}

#[test]
fn symbols_have_kinds_and_each_use_has_its_place() {
    let source = " struct S\nx db 0\ny db 0\n ends\nN equ 3\nv = 1\nall: ds N*S\none S\n ld a,(ix+S.y)\n1: jr 1b";
    let (assembly, _) = run(file(source));
    let kinds: Vec<_> =
        assembly.symbols.iter().filter(|it| it.is_public).map(|it| (&*it.name, it.kind)).collect();
    use SymbolKind::*;
    assert_eq!(
        kinds,
        [
            ("S.x", Field),
            ("S.y", Field),
            ("S", Structure),
            ("N", Constant),
            ("v", Variable),
            ("all", Label),
            ("one", Label),
            ("one.x", Label),
            ("one.y", Label)
        ]
    );
    let uses: Vec<&str> =
        assembly.records.references.iter().map(|it| &source[it.span.range()]).collect();
    assert_eq!(uses, ["N", "S", "S", "S.y", "1b"]);
    let room = |address: u16, count| Instance { location: address.into(), count, structure: 2 };
    assert_eq!(assembly.records.instances, [room(0, 3), room(6, 1)]);
}

#[test]
fn other_assemblers_forms_are_recorded_too() {
    for (code, offset, part, target) in [
        (" dp 1,high table", 2, Part::High, 0x9000),
        (" db hi(table)", 0, Part::High, 0x9000),
        (" db lo(table+1)", 0, Part::Low, 0x9001),
        (" ld hl,u16 table", 1, Part::Word, 0x9000),
        (" dw norel table", 0, Part::Word, 0x9000),
        ("at+*: ld ix,table", 2, Part::Word, 0x9000),
        ("#define GET(x) ld a,(x)\n GET(table+1)", 1, Part::Word, 0x9001),
    ] {
        assert_eq!(fields(code), [(offset, part, target, "table".to_owned())], "{code}");
    }
    let (assembly, _) = run(file("text: db \"abc\"\nnext: ld bc,sizeof text"));
    assert!(assembly.records.fields.is_empty());
    assert_eq!(assembly.records.references[0].named, Named::Own(0));
}

#[test]
fn only_what_is_left_of_a_placeholder_is_recorded() {
    let patched = fields("slot: ds 4,high table\n org slot+1\n dw last");
    let places: Vec<_> =
        patched.iter().map(|(offset, _, _, base)| (*offset, base.as_str())).collect();
    assert_eq!(places, [(0, "table"), (1, "last"), (3, "table")]);

    let placements = |source| {
        let (assembly, messages) = run(file(source));
        assert_eq!(messages, [""; 0]);
        assembly.placements.iter().map(|at| (at.address, at.length, at.content)).collect::<Vec<_>>()
    };
    assert_eq!(
        placements(" ds 4\n org 1\n ret"),
        [(0, 1, Content::Space), (1, 1, Content::Instruction), (2, 2, Content::Space)]
    );
    assert_eq!(placements(" dw 0\n org 1\n db 7").len(), 2);
    assert_eq!(placements(" ld hl,0\n org 1\n dw 7"), [(0, 3, Content::Instruction)]);
}
