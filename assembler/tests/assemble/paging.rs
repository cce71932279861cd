//! In the table, each source is followed by what sjasmplus 1.23.1 put in each page. Page 0 there
//! stands for `Page::HOME`.

use tsdev_assembler::{Assembly, Content, Device, Named, Options};
use tsdev_model::{Location, Page};

use crate::{file, run, run_with};

fn on_128() -> Options {
    Options { has_pages: true, records: true, ..Options::default() }
}

#[track_caller]
fn build(source: &str, options: &Options) -> Assembly {
    let (assembly, messages) = run_with(file(source), options);
    assert_eq!(messages, [""; 0], "{source}");
    assembly
}

fn describe(assembly: &Assembly) -> String {
    let runs = assembly.placements.chunk_by(|one, next| one.range().end == next.range().start);
    let runs = runs.map(|run| {
        let bytes = assembly.bytes_at(run[0].range().start..run[run.len() - 1].range().end);
        let hex: String = bytes.iter().map(|byte| format!(" {byte:02x}")).collect();
        format!("{}:{:04X}{hex}", run[0].page.index(), run[0].address)
    });
    runs.collect::<Vec<_>>().join(", ")
}

fn page_of(assembly: &Assembly, name: &str) -> Page {
    assembly.symbols.iter().find(|symbol| symbol.name == name).unwrap().page
}

#[test]
fn each_page_has_the_bytes_that_sjasmplus_gives_it() {
    for case in include_str!("paging.txt").split("\n\n") {
        let (source, expected) = case.split_once("\n=> ").unwrap();
        assert_eq!(describe(&build(source, &Options::default())), expected.trim_end(), "{source}");
    }
}

#[test]
fn a_source_that_never_pages_keeps_its_addresses() {
    for (name, device) in [("48", Device::Spectrum48), ("128", Device::Spectrum128)] {
        let assembly = build(&format!(" device zxspectrum{name}\n di"), &Options::default());
        assert_eq!(describe(&assembly), "0:0000 f3");
        assert_eq!(assembly.device.unwrap().0, device);
    }
    assert_eq!(describe(&build(" device noslot64k\n di", &Options::default())), "0:0000 f3");
}

#[test]
fn the_128k_pages_in_our_own_syntax() {
    let source = " org $8000\n db $$far,$$near\n org $C000,4\nfar: nop\n page 1\nnear equ far+1";
    let assembly = build(source, &on_128());
    assert_eq!(describe(&assembly), "0:8000 04 04, 4:C000 00");
    assert!(assembly.notes.is_empty() && assembly.device.is_none());
    assert_eq!((assembly.start, &assembly.bytes[..]), (0x8000, &[4, 4][..]));
    assert_eq!(assembly.paged[0].start, Page::ram(4).at(0xC000));
}

#[test]
fn the_options_choose_a_page() {
    let options = |page| Options { page, origin: 0xC000, records: true, ..Options::default() };
    for source in ["x: db $$x", " device zxspectrum48\nx: db $$x"] {
        let assembly = build(source, &options(Page::ram(3)));
        assert_eq!(describe(&assembly), "3:C000 03");
        assert_eq!((assembly.start, assembly.bytes.len()), (0, 0));
    }
    let mut in_dock = options(Page::DOCK);
    in_dock.external = [("rom".to_owned(), 0), ("ram".to_owned(), 0)].into();
    in_dock.external_pages = [("rom".to_owned(), Page::EXROM)].into();
    let assembly = build(" org $3FFF\nx: db $$,$$x,$$rom,$$ram", &in_dock);
    assert_eq!(describe(&assembly), "9:3FFF 00 00 fe ff");
    assert_eq!((assembly.placements.len(), page_of(&assembly, "x")), (1, Page::DOCK));
    assert_eq!(
        run_with(file(" page 1"), &in_dock).1,
        ["a.asm:1:2: error: `page` cannot be used in DOCK"]
    );
}

#[test]
fn a_placement_knows_where_it_is_loaded_and_where_it_runs() {
    let source = " org $C000,5\n nop\n org $C000,3\n phase $8000\n nop\n dephase\n \
                  phase $D000,1\n nop\n dephase\n phase $E000\n nop\n dephase";
    let assembly = build(source, &on_128());
    let places: Vec<_> =
        assembly.placements.iter().map(|at| (at.location(), at.runs_in())).collect();
    let at = |page, address| Page::ram(page).at(address);
    assert_eq!(
        places,
        [
            (Location::home(0x4000), at(5, 0xC000)),
            (at(3, 0xC000), Location::home(0x8000)),
            (at(3, 0xC001), at(1, 0xD000)),
            (at(3, 0xC002), at(3, 0xE000)),
        ]
    );
}

#[test]
fn a_statement_is_split_only_where_its_locations_part() {
    let parts = |page| {
        let assembly = build(&format!(" page {page}\n org $BFFF\n ld a,1"), &on_128());
        assembly.placements.iter().map(|at| at.content).collect::<Vec<_>>()
    };
    assert_eq!(parts(0), [Content::Instruction]);
    assert_eq!(parts(1), [Content::Values { size: 1 }; 2]);
}

#[test]
fn symbols_and_fields_have_pages() {
    let source = " org $8000\nnear: call far+1\n jp near\n jp $C000\n jp alias\n\
                  alias equ far+last-far\nsize equ last-far\ngiven equ $C000,6\n \
                  org $C000,3\nfar: dw $\nlast:";
    let assembly = build(source, &on_128());
    let three = Page::ram(3);
    let pages = ["near", "far", "alias", "size", "given"].map(|name| page_of(&assembly, name));
    assert_eq!(pages, [Page::HOME, three, three, Page::HOME, Page::ram(6)]);
    let field = assembly.records.fields.last().unwrap();
    assert_eq!(
        (field.location, field.origin.base),
        (three.at(0xC000), Named::Here(three.at(0xC000)))
    );
}

#[test]
fn a_guess_at_the_wrong_page_is_put_right() {
    let source = |page| format!(" org $8000\n db $$far\n org $C000,{page}\nfar: nop");
    let guesses = build(&source(1), &on_128()).symbols;
    assert_eq!(build(&source(3), &Options { guesses, ..on_128() }).bytes, [3]);
}

#[test]
fn bytes_can_be_left_out_of_any_page() {
    let source = " org $8000\n db 1\n org $C000,1\n db 2\n org $C000,3\n db 3\n db 4\n db 5\n db 6";
    let mut assembly = build(source, &on_128());
    assembly.leave_out(&[1, 2, 4]);
    assert_eq!(describe(&assembly), "0:8000 01, 3:C001 04, 3:C003 06");
    assert_eq!(assembly.paged.len(), 1);
    assert_eq!(assembly.paged[0].bytes, [4, 0, 6]);
}

#[test]
fn the_listing_shows_pages() {
    let options = Options { listing: true, ..on_128() };
    let listing = build(" org $8000\n nop\n org $C000,3\n ret", &options).listing.unwrap();
    assert!(
        listing.contains("    2    8000  00 ") && listing.contains("    4  3:C000  C9 "),
        "{listing}"
    );
}

#[test]
fn mistakes_are_named() {
    for (source, expected) in [
        (" page 8", "1:7: error: there is no page 8"),
        (" mmu 1 3,6", "1:10: error: there is no page 8"),
        (" slot $4001", "1:7: error: there is no slot 16385"),
        (" mmu 3 1,0", "1:6: error: the lower slot must come first"),
        (" mmu 2 e,2,$BFFF¶ dw 1", "2:2: error: this goes past the end of slot 2"),
        (
            " mmu 2 w,2,$BFFF¶ nop¶ nop",
            "3:2: warning: this goes past the end of slot 2 [source-warning]",
        ),
        (
            " mmu 1 n,7,$7FFF¶ dw 1",
            "2:2: error: this goes past the end of slot 1, in the last page",
        ),
        (" org $FFFF,1¶ dw 1¶ nop", "2:2: error: this goes past the end of memory, at 65535"),
        (" org $C000,1¶ di¶ org $C000¶ ei", "4:2: error: address 49152 in page 1 is written twice"),
        (" org $C000,5¶ di¶ org $4000¶ ei", "4:2: error: address 16384 is written twice"),
        (" device zxspectrum48,100", "1:22: error: 100 does not fit in RAMTOP"),
    ] {
        let messages = run_with(file(&source.replace('¶', "\n")), &on_128()).1;
        assert_eq!(messages, [format!("a.asm:{expected}")]);
    }
    assert_eq!(run(file(" page 1")).1, ["a.asm:1:2: error: `page` needs a machine with pages"]);
}
