//! Expected bytes are from Zilog's opcode tables, or from pasmo.

use std::path::Path;
use std::process::Command;

use tsdev_assembler::{Assembly, Options, assemble};
use tsdev_model::{Loader, MemoryFiles};

fn run(files: MemoryFiles) -> (Assembly, Vec<String>) {
    let mut loader = Loader::new(&files);
    let file = loader.text(Path::new("a.asm"), None).unwrap();
    let assembly = assemble(&mut loader, file, &Options::default());
    let messages = assembly.diagnostics.iter().map(|found| found.short(&loader.sources)).collect();
    (assembly, messages)
}

#[track_caller]
fn bytes(source: &str) -> Vec<u8> {
    let (assembly, messages) = run(MemoryFiles::default().with("a.asm", source));
    assert_eq!(messages, [""; 0]);
    assembly.bytes
}

fn errors(source: &str) -> Vec<String> {
    run(MemoryFiles::default().with("a.asm", source)).1
}

#[test]
fn brackets_mean_memory_only_around_the_whole_operand() {
    assert_eq!(bytes(" ld hl,(1)+(2)"), [0x21, 3, 0]);
    assert_eq!(bytes(" ld a,(2+3)*4"), [0x3E, 20]);
    assert_eq!(bytes(" ld hl,(1+2)"), [0x2A, 3, 0]);
}

#[test]
fn numbers_and_strings() {
    assert_eq!(bytes(" db 26,$1a,#1A,&1a,0x1A,1ah,%11010,0b11010,11010b,32q"), [26; 10]);
    assert_eq!(bytes(r#" db "a;\n\x01",'b\n','it''s','A'+128,"£""#), b"a;\n\x01b\\nit's\xC1\x60");
    assert_eq!(bytes(" dw $1234,-1,$\n ds 2,7"), [0x34, 0x12, 255, 255, 0, 0, 7, 7]);
}

#[test]
fn operators_bind_as_in_c() {
    let source = " db 2+3*4,1<<2+1,1|6&3,-1+2,high $1234+1,7 mod 4,7%4,1=1,~0&15";
    assert_eq!(bytes(source), [14, 8, 3, 1, 0x13, 3, 3, 255, 15]);
}

#[test]
fn labels_may_be_forward_local_and_without_colons() {
    let source =
        " org $8000\nstart jp end\n.a djnz .a\nsize equ end-start\nend:\n.a: db size,low start.a";
    assert_eq!(bytes(source), [0xC3, 5, 0x80, 0x10, 0xFE, 5, 3]);
    assert_eq!(bytes(" ds n1\nn1 equ n2\nn2 = 2\nz: db z"), [0, 0, 2]);
}

#[test]
fn a_mnemonic_in_the_margin_is_an_instruction() {
    assert_eq!(bytes("ret\n\tNOP : Ex AF,Af' ; it's fine"), [0xC9, 0, 8]);
}

#[test]
fn gaps_are_zeros() {
    let (assembly, _) =
        run(MemoryFiles::default().with("a.asm", " org 40004\n db 2\n org 40000\n db 1"));
    assert_eq!((assembly.start, assembly.bytes), (40000, vec![1, 0, 0, 0, 2]));
}

#[test]
fn included_files_are_found_beside_the_file_that_names_them() {
    let files = MemoryFiles::default()
        .with("a.asm", " include \"lib\\b.asm\"\n db n")
        .with("lib/b.asm", "n equ 9\n incbin c.bin\n incbin \"c.bin\",1,1")
        .with("lib/c.bin", [1, 2, 3]);
    assert_eq!(run(files).0.bytes, [1, 2, 3, 2, 9]);
}

#[test]
fn every_mistake_is_reported_at_its_place() {
    for (source, expected) in [
        (" ld a,300", "1:7: error: 300 does not fit in a byte"),
        (" ld a,(ix+128)", "1:10: error: 128 does not fit in an index offset"),
        (" jr $+131", "1:5: error: this jump is 2 bytes out of range"),
        (" ld hl,de", "1:2: error: the Z80 has no such instruction"),
        (" ld ixh,l", "1:2: error: the Z80 has no such instruction"),
        (" ld (hl),(hl)", "1:2: error: the Z80 has no such instruction"),
        (" add ix,hl", "1:2: error: the Z80 has no such instruction"),
        (" rst 1", "1:2: error: the Z80 has no such instruction"),
        (" lod a,1", "1:2: error: `lod` is not an instruction"),
        (" call nowhere", "1:7: error: `nowhere` is not defined"),
        ("x: nop\nx: nop", "2:1: error: `x` is defined twice"),
        ("hl: nop", "1:1: error: `hl` is a register, so it cannot be a label"),
        (" db 1/0", "1:5: error: this calculation divides by zero"),
        (" db 12g", "1:5: error: this is not a number"),
        (" db \"é\"", "1:6: error: the machine has no character `é`"),
        (" db \"a", "1:5: error: this string has no closing quote"),
        (" db 1 2", "1:7: error: expected the end of the line, found `2`"),
        (" dw 1\n org 1\n nop", "3:2: error: address 1 is written twice"),
        (" org 65535\n dw 1\n dw 2", "2:2: error: this goes past the end of memory, at 65535"),
        (" include a.asm", "1:10: error: this file includes itself"),
        (" incbin x.bin", "1:9: error: cannot read x.bin: there is no such file"),
        ("x0: ds (x-x0)^1\nx:", "2:1: error: the value of `x` never settles"),
    ] {
        assert_eq!(errors(source), [format!("a.asm:{expected}")]);
    }
    assert_eq!(errors(" ld a,300\n nop\n jp x").len(), 2);
    assert_eq!(errors(&format!(" db {}1", "(".repeat(100_000))).len(), 1);
}

#[test]
fn undocumented_forms() {
    assert_eq!(bytes(" rlc (ix+1),b\n set 7,(iy-1),a"), [0xDD, 0xCB, 1, 0, 0xFD, 0xCB, 255, 255]);
    assert_eq!(bytes(" in f,(c)\n out (c),0\n sll a"), [0xED, 0x70, 0xED, 0x71, 0xCB, 0x37]);
}

/// Every mnemonic with every plausible pair of operands, less what we refuse.
fn every_instruction() -> Vec<String> {
    let operands = "a b c d e h l i r ixh ixl iyh iyl bc de hl sp ix iy af af' (hl) (bc) (de) (sp) \
        (c) (ix) (iy) (ix+5) (iy-6) (52) 0 1 2 3 4 5 6 7 8 16 24 32 40 48 56 nz z nc po pe p m";
    let mnemonics = "ld ex jp call ret rst im in out inc dec pop push add adc sub sbc and xor or cp \
        rlc rrc rl rr sla sra sll srl bit res set nop rlca rrca rla rra daa cpl scf ccf halt exx di \
        ei neg retn reti rrd rld ldi cpi ini outi ldd cpd ind outd ldir cpir inir otir lddr cpdr indr otdr";
    let operands: Vec<&str> = operands.split_whitespace().collect();
    let mut forms = vec![String::new()];
    forms.extend(operands.iter().map(|one| one.to_string()));
    forms.extend(
        operands.iter().flat_map(|one| operands.iter().map(move |two| format!("{one},{two}"))),
    );
    let mut lines = vec![" djnz $".to_owned()];
    lines.extend(["", "nz,", "z,", "nc,", "c,"].map(|condition| format!(" jr {condition}$+9")));
    for mnemonic in mnemonics.split_whitespace() {
        let candidates = forms.iter().map(|form| format!(" {mnemonic} {form}"));
        lines.extend(candidates.filter(|line| errors(line).is_empty()));
    }
    lines
}

#[test]
#[ignore = "needs pasmo"]
fn every_instruction_matches_pasmo() {
    // pasmo lacks these spellings; `undocumented_forms` has the ones with opcodes of their own.
    let pasmo_knows = |line: &String| {
        let (mnemonic, operands) = line.trim_start().split_once(' ').unwrap();
        let count = operands.split(',').count();
        match mnemonic {
            "add" | "adc" | "sbc" | "in" => count == 2,
            "ex" => operands != "hl,de",
            "out" => operands != "(c),0",
            "ld" | "jp" | "jr" | "call" | "bit" | "res" | "set" => true,
            _ => count == 1,
        }
    };
    let lines: Vec<String> = every_instruction().into_iter().filter(pasmo_knows).collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (source, binary) = (folder.join("all.asm"), folder.join("all.bin"));
    std::fs::write(&source, lines.join("\n")).unwrap();
    assert!(Command::new("pasmo").arg(&source).arg(&binary).status().unwrap().success());
    assert_eq!(bytes(&lines.join("\n")), std::fs::read(binary).unwrap());

    // Zilog documents 696 opcodes; the halves of IX and IY add 92, and SLL adds 10.
    let opcode = |line: &String| match bytes(line)[..] {
        [prefix @ (0xDD | 0xFD), 0xCB, _, opcode] => [prefix, 0xCB, opcode],
        [prefix @ (0xCB | 0xDD | 0xED | 0xFD), opcode, ..] => [prefix, opcode, 0],
        ref plain => [plain[0], 0, 0],
    };
    assert_eq!(lines.iter().map(opcode).collect::<std::collections::HashSet<_>>().len(), 798);
}
