use std::path::Path;

use tsdev_assembler::{Device, Options, assemble};
use tsdev_model::{Loader, MemoryFiles};

fn sld(name: &str, source: &str) -> String {
    let files = MemoryFiles::default().with(name, source);
    let mut loader = Loader::new(&files);
    let main = loader.text(Path::new(name), None).unwrap();
    let assembly = assemble(&mut loader, main, &Options { records: true, ..Options::default() });
    assembly.sld(&loader.sources, main, Device::Spectrum48)
}

/// The lines are sjasmplus 1.23.1's in our order, less its old `F` and `D` lines and those for the module.
#[test]
fn the_lines_are_those_of_sjasmplus() {
    let source = " device zxspectrum128\nN equ 2\n macro wait\n halt\n endm\n org $8000\n\
                  go: wait ; WPMEM\n org $C000,3\n module far\nrun:\n ; ASSERTION a==1\n\
                  .loop: jr .loop\n endmodule\n sldopt comment WPMEM,ASSERTION\n";
    let expected = "\
|SLD.data.version|1
||K|KEYWORDS|WPMEM,ASSERTION
a.asm|1||0|-1|-1|Z|pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152
a.asm|2||0|-1|2|L|,N,,+equ
a.asm|7||0|2|32768|L|,go,
a.asm|7||0|2|32768|K|; WPMEM
a.asm|7||4|2|32768|T|
a.asm|10||0|3|49152|L|far,run,
a.asm|12||0|3|49152|L|far,run,loop,+local,+used
a.asm|11||0|3|49152|K|; ASSERTION a==1
a.asm|12||0|3|49152|T|
";
    assert_eq!(sld("a.asm", source), expected);
}

#[test]
fn a_path_cannot_add_a_field() {
    assert!(sld("a|b.asm", " org $8000\n nop").ends_with("\na_b.asm|2||0|2|32768|T|\n"));
}
