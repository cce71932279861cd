//! The text and place of each error and warning. Those of the limits are with the limits.

use tsdev_assembler::{Options, Syntax};
use tsdev_model::Warning;

use crate::{file, run, run_with};

/// Each source gives one diagnostic. A `¶` in it is a line end.
#[track_caller]
fn check(syntax: Option<Syntax>, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(source, expected)| {
        let files = file(&source.replace('¶', "\n"));
        let messages = run_with(files, &Options { syntax, ..Options::default() }).1;
        (messages != [format!("a.asm:{expected}")]).then(|| format!("{source}: {messages:#?}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
fn instructions_and_values() {
    #[rustfmt::skip]
    check(None, &[
        (" ld a,300", "1:7: error: 300 does not fit in a byte"),
        (" dw -32769", "1:5: error: -32769 does not fit in a word"),
        (" d24 1<<24", "1:6: error: 16777216 does not fit in three bytes"),
        (" ld a,(ix+128)", "1:10: error: 128 does not fit in an index offset"),
        (" bit 8,a", "1:6: error: 8 does not fit in a bit number"),
        (" im 3", "1:5: error: 3 does not fit in an interrupt mode"),
        (" jr $+131", "1:5: error: this jump is 2 bytes out of range"),
        (" djnz $-127", "1:7: error: this jump is 1 byte out of range"),
        (" ld hl,de", "1:2: error: the Z80 has no such instruction"),
        (" ld ixh,l", "1:2: error: the Z80 has no such instruction"),
        (" ld (hl),(hl)", "1:2: error: the Z80 has no such instruction"),
        (" ld b,(5)", "1:2: error: the Z80 has no such instruction"),
        (" ld b,(16384+1)", "1:2: error: the Z80 has no such instruction"),
        (" jp (5)", "1:2: error: the Z80 has no such instruction"),
        (" add ix,hl", "1:2: error: the Z80 has no such instruction"),
        (" inc a,b", "1:2: error: the Z80 has no such instruction"),
        (" rst 1", "1:2: error: the Z80 has no such instruction"),
        (" ld a,(b)", "1:8: error: this register cannot hold an address"),
        (" ld a,(hl+1)", "1:10: error: expected a closing bracket, found `+`"),
        (" ld a,(ix*2)", "1:10: error: expected `+`, `-` or a closing bracket, found `*`"),
        (" ld a b", "1:7: error: expected `,` or the end of the line, found `b`"),
        (" push bc,", "1:10: error: expected a value, but the line ends"),
        (" db 1/0", "1:5: error: this calculation divides by zero"),
        (" db 1<<70", "1:5: error: this calculation is out of range"),
        (" db 12g", "1:5: error: this is not a number"),
        (" db \"é\"", "1:6: error: the machine has no character `é`"),
        (" db \"a¶ nop", "1:5: error: this string has no closing quote"),
        (" db \"\\q\"", "1:6: error: this is not an escape"),
        (" dw \"ab\"", "1:5: error: only a single character can be used as a number"),
        (" db 1 2", "1:7: error: expected the end of the line, found `2`"),
        (" ds 1,2,3", "1:2: error: 2 bytes do not fit in 1"),
        (" dg ##.", "1:5: error: there are 3 pixels here, and a byte needs 8"),
        (" dh 0g", "1:5: error: expected two hex digits, found `0g`"),
    ]);
}

#[test]
fn names_and_addresses() {
    #[rustfmt::skip]
    check(None, &[
        (" lod a,1", "1:2: error: `lod` is not an instruction"),
        ("lod a,1", "1:1: error: `lod` is not an instruction"),
        ("start lod a,1¶ jp start", "1:7: error: `lod` is not an instruction"),
        (" +1", "1:2: error: expected an instruction or a label, found `+`"),
        (" call nowhere", "1:7: error: `nowhere` is not defined"),
        (" jr 1f", "1:5: error: `1f` is not defined"),
        ("x: nop¶x: nop", "2:1: error: `x` is defined twice"),
        ("_x: nop¶_x: nop", "2:1: error: `_x` is defined twice"),
        ("x equ 1¶x = 2", "2:1: error: `x` is defined twice"),
        ("hl: nop", "1:1: error: `hl` is a register, so it cannot be a label"),
        ("x equ y¶y equ x", "1:7: error: this has no value, because a symbol in it is defined in terms of itself"),
        ("x0: ds (x-x0)^1¶x:", "2:1: error: the value of `x` never settles"),
        (" equ 1", "1:2: error: `equ` needs a name before it"),
        (" dw 1¶ org 1¶ nop", "3:2: error: address 1 is written twice"),
        (" dw 1¶ org 0¶ nop", "3:2: error: address 0 is written twice"),
        (" ds 2¶ org 1¶ dw 1", "3:2: error: address 1 is written twice"),
        (" org 1¶ ds 2¶ org 0¶ dw 1", "4:2: error: address 1 is written twice"),
        ("x+*: inc (ix+1)", "1:1: error: `x+*` needs an instruction with a value after it"),
        (" org 65536", "1:6: error: 65536 does not fit in an address"),
        (" org 65535¶ dw 1¶ dw 2", "2:2: error: this goes past the end of memory, at 65535"),
        (" include a.asm", "1:10: error: this file includes itself"),
        (" include", "1:9: error: expected a file name, but the line ends"),
        (" incbin x.bin", "1:9: error: cannot read x.bin: there is no such file"),
        (" incbin a.asm,99", "1:15: error: 99 does not fit in the file"),
    ]);
    assert_eq!(run(file(" ld a,300\n nop\n jp x+y")).1.len(), 3);
}

#[test]
fn blocks_and_macros() {
    #[rustfmt::skip]
    check(None, &[
        (" if 1", "1:2: error: this has no `endif`"),
        (" if 0¶ nop", "1:2: error: this has no `endif`"),
        (" if )¶ nop¶ endif", "1:5: error: expected a value, found `)`"),
        (" else", "1:2: error: this has no `if`"),
        (" if 1¶ else¶ else¶ endif", "3:2: error: this `if` has had its `else`"),
        (" rept 2¶ nop", "1:2: error: this has no `endr`"),
        (" rept -1¶ endr", "1:7: error: -1 does not fit in a repeat count"),
        (" endm", "1:2: error: there is no macro or repeat for this to end"),
        ("m macro¶ nop", "1:3: error: this has no `endm`"),
        (" macro 1¶ endm", "1:8: error: expected a name, found `1`"),
        ("m macro x,x¶ endm", "1:11: error: there are two parameters called `x`"),
        ("m macro¶ endm¶m macro¶ endm", "3:1: error: the macro `m` is defined twice"),
        ("m macro x¶ endm¶ m 1,2", "3:2: error: `m` takes 1 argument, but has 2"),
        ("m macro x¶ endm¶ m <1", "3:4: error: this has no `>`"),
        ("m macro x¶ ld (ix+x),1¶ endm¶ m 200", "2:8: error: 200 does not fit in an index offset"),
        ("m macro x¶ ld x,300¶ endm¶ m (hl)", "2:7: error: 300 does not fit in a byte"),
        (" exitm", "1:2: error: `exitm` needs a `macro` or `rept` before it"),
        (" .shift", "1:2: error: `.shift` needs a `macro` before it"),
        (" local x", "1:2: error: `local` needs a `macro`, `rept` or `proc` before it"),
        (" proc", "1:2: error: this has no `endp`"),
        (" endp", "1:2: error: `endp` needs a `proc` before it"),
        (" module x", "1:2: error: this has no `endmodule`"),
        (" endmodule", "1:2: error: `endmodule` needs a `module` before it"),
        (" phase 1", "1:2: error: this has no `dephase`"),
        (" dephase", "1:2: error: `dephase` needs a `phase` before it"),
        (" phase 1¶ phase 2¶ dephase", "2:2: error: `phase` needs the last one's `dephase` before it"),
        (" struct s", "1:9: error: this has no `ends`"),
        (" ends", "1:2: error: `ends` needs a `struct` before it"),
        (" struct s¶ struct t¶ ends", "2:2: error: one structure cannot be defined inside another"),
        (" struct s¶ nop¶ ends", "2:2: error: a structure cannot hold instructions"),
        (" struct s,65536¶ db¶ ends", "2:2: error: this makes the structure larger than memory"),
        (" struct s¶ text 1,{1,2}¶ ends", "2:9: error: 2 bytes do not fit in 1"),
        (" define X¶ define X", "2:9: error: `X` is defined twice"),
        (" defarray X 1¶ db X", "2:2: error: `X` is an array, so it needs an index in square brackets"),
        (" defarray X 1,2¶ db X[2]", "2:2: error: `X` has 2 items, so none is number 2"),
        (" nop /* and¶ more", "1:6: error: this has no `*/`"),
        (" assert 1 > 2", "1:9: error: assertion failed: 1 > 2"),
        (" assert 0, it's too big ; really", "1:9: error: assertion failed: it's too big"),
        (" error \"no; never\"", "1:2: error: no; never"),
        (".ERROR Too much data!", "1:1: error: Too much data!"),
        (" opt --i8080", "1:6: error: tsdev has no setting `--i8080`"),
    ]);
}

#[test]
fn warnings() {
    #[rustfmt::skip]
    check(None, &[
        (" db -1+2", "1:5: warning: this is 1 here, but 65533 in pasmo [ambiguous-expression]"),
        (" db high $1234+1", "1:5: warning: this is 19 here, but 18 in pasmo [ambiguous-expression]"),
        (" dw not 1", "1:5: warning: this is -2 here, but 0 in sjasmplus [ambiguous-expression]"),
        ("ret¶ nop", "1:1: warning: `ret` is an instruction here, but a label in sjasmplus [ambiguous-label]"),
        ("end¶ nop", "1:1: warning: `end` is the end of the source here, but a label in sjasmplus [ambiguous-label]"),
        ("m macro¶ endm¶m", "3:1: warning: `m` is a call here, but a label in sjasmplus [ambiguous-label]"),
        ("endif", "1:1: warning: `endif` is a label here, because it is in the first column [ambiguous-label]"),
        (" exa:nop", "1:2: warning: `exa` is a label here, but an instruction in sjasmplus [ambiguous-label]"),
        (" end: nop", "1:2: warning: this ends the source, because only in the first column is `end:` a label [ambiguous-label]"),
        ("x org 9", "1:1: warning: `x` is 0 here, but 9 in pasmo [ambiguous-label]"),
        (" .2 nop", "1:2: warning: this is a label here, but a repeat count in sjasmplus [ambiguous-label]"),
        (" sub a,b", "1:2: warning: this is one instruction here, but one for each operand in sjasmplus [ambiguous-operands]"),
        (" cp (1+2)", "1:6: warning: this is a plain value, because the instruction cannot read memory [bracketed-value]"),
        (" .warning take care", "1:2: warning: take care [source-warning]"),
    ]);
    #[rustfmt::skip]
    check(Some(Syntax::Pasmo), &[
        (" ld a,300", "1:7: warning: 300 does not fit in a byte, and is cut to 44 [value-cut]"),
        (" ld a,(ix+200)", "1:11: warning: 200 does not fit in an index offset, and acts as -56 [value-cut]"),
        (" rte", "1:2: warning: `rte` is not an instruction, so it is taken for a label [ambiguous-label]"),
        (" db \"£\"", "1:6: warning: '£' is stored as the file has it, [194, 163], and not as the machine's character [raw-character]"),
    ]);
    #[rustfmt::skip]
    check(Some(Syntax::Sjasmplus), &[
        ("ret¶ nop", "1:1: warning: `ret` is a label here, because it is in the first column [ambiguous-label]"),
        (" db \"\\x\"", "1:6: warning: sjasmplus has no such escape, so the backslash is kept [raw-character]"),
    ]);
    // The assemblers differ here only in bits that are not used, or not at all.
    assert_eq!(run(file(" db (0-256)>>8,-1,1+-2,(1<<2)+1\n if -1+3\n endif\nend")).1, [""; 0]);
}

#[test]
fn a_form_that_is_not_supported_gets_one_message() {
    for (source, start) in [
        (" device zxspectrumnext¶ page 9¶ slot 2¶ db $$", "2:2: error: `page` needs the pages"),
        (" device noslot64k¶ org 49152,1", "2:2: error: `org 49152,1` needs the pages"),
        (" device zxspectrum256¶x: db $$x", "2:7: error: `$$` needs the pages"),
        (" dw made¶ lua¶ x = {}¶ endlua¶ lua¶ endlua", "2:2: error: `lua` needs Lua"),
        (
            " opt --zxnext¶ nextreg 1,2¶ add hl,a",
            "1:6: error: `--zxnext` needs the ZX Spectrum Next's",
        ),
        ("go mul d,e¶ swapnib", "1:4: error: `mul` needs the ZX Spectrum Next's"),
        (" mvi a,1¶ jnz 0", "1:2: error: `mvi` needs Intel's 8080 mnemonics"),
        (" db __DATE__,__TIME__", "1:5: error: `__DATE__` needs the date or time"),
        ("#target sna¶#code HEAD,0,27", "1:1: error: `#target sna` needs a snapshot's"),
        ("#target rom¶#include \"a.c\"¶ jp _main", "2:10: error: `\"a.c\"` needs C"),
        (" .msfirst", "1:2: error: `.msfirst` needs words with the high byte first"),
    ] {
        let messages = run(file(&source.replace('¶', "\n"))).1;
        let is_right =
            matches!(&messages[..], [only] if only.starts_with(&format!("a.asm:{start}")));
        assert!(is_right, "{source}: {messages:?}");
    }
}

#[test]
fn every_warning_is_documented() {
    let page = include_str!("../../../docs/assembler.md");
    assert!(
        Warning::ASSEMBLER
            .iter()
            .all(|warning| page.contains(&format!("| `{}` |", warning.name())))
    );
}

#[test]
fn hints_say_what_was_probably_meant() {
    for (source, expected) in [
        ("counter: jp countr", "did you mean `counter`?"),
        ("top:\n.again: jr .agian", "did you mean `top.again`?"),
        (" djzn $", "did you mean `djnz`?"),
        ("border macro\n endm\n bordr", "did you mean `border`?"),
        (" ld a,1+hl", "a register cannot be part of an expression"),
        (" jp end\nend", "to be a label, `end` needs a colon and the first column"),
        (" ld hl,de", "if the source was written for sjasmplus, set the syntax to `sjasmplus`"),
        (" define N 1\nN equ 2", "if there is one, `define` or -D has replaced it"),
    ] {
        let error = run(file(source)).0.diagnostics.into_iter().next().unwrap();
        assert_eq!(error.hints.last().unwrap(), expected);
    }
}

#[test]
fn an_error_in_a_macro_shows_each_call() {
    for argument in ["300", "nothing"] {
        let source = format!(
            "inner macro n\n db n\n endm\nouter macro n\n inner n\n endm\n outer {argument}"
        );
        let error = run(file(&source)).0.diagnostics.into_iter().next().unwrap();
        let related: Vec<_> =
            error.related.iter().map(|(span, text)| (&source[span.range()], &**text)).collect();
        let call = format!("outer {argument}");
        assert_eq!(
            related,
            [("inner n", "in this call of `inner`"), (&call, "in this call of `outer`")]
        );
        assert_eq!(error.hints.last().unwrap(), "`outer` is called at a.asm:7:2");
    }
}
