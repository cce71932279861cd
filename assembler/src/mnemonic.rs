//! The words that can start a statement.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::scanner::key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Instruction(Mnemonic),
    Directive(Directive),
}

/// A number is the instruction's field in its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mnemonic {
    /// Takes no operands.
    Plain(&'static [u8]),
    Arithmetic(u8),
    Shift(u8),
    Bit(u8),
    Count(u8),
    Stack(u8),
    Ld,
    Ex,
    Jp,
    Jr,
    Djnz,
    Call,
    Ret,
    Rst,
    Im,
    In,
    Out,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Org,
    Equ,
    Bytes,
    Words,
    Space,
    Align,
    Include,
    Incbin,
    End,
}

#[rustfmt::skip]
const INSTRUCTIONS: &[(&str, Mnemonic)] = {
    use Mnemonic::*;
    &[
        ("ld", Ld), ("ex", Ex), ("jp", Jp), ("jr", Jr), ("djnz", Djnz), ("call", Call),
        ("ret", Ret), ("rst", Rst), ("im", Im), ("in", In), ("out", Out),
        ("inc", Count(0)), ("dec", Count(1)), ("pop", Stack(1)), ("push", Stack(5)),
        ("add", Arithmetic(0)), ("adc", Arithmetic(1)), ("sub", Arithmetic(2)),
        ("sbc", Arithmetic(3)), ("and", Arithmetic(4)), ("xor", Arithmetic(5)),
        ("or", Arithmetic(6)), ("cp", Arithmetic(7)),
        ("rlc", Shift(0)), ("rrc", Shift(1)), ("rl", Shift(2)), ("rr", Shift(3)), ("sla", Shift(4)),
        ("sra", Shift(5)), ("sll", Shift(6)), ("sli", Shift(6)), ("srl", Shift(7)),
        ("bit", Bit(1)), ("res", Bit(2)), ("set", Bit(3)),
        ("nop", Plain(&[0x00])), ("rlca", Plain(&[0x07])), ("rrca", Plain(&[0x0F])),
        ("rla", Plain(&[0x17])), ("rra", Plain(&[0x1F])), ("daa", Plain(&[0x27])),
        ("cpl", Plain(&[0x2F])), ("scf", Plain(&[0x37])), ("ccf", Plain(&[0x3F])),
        ("halt", Plain(&[0x76])), ("exx", Plain(&[0xD9])), ("di", Plain(&[0xF3])),
        ("ei", Plain(&[0xFB])), ("neg", Plain(&[0xED, 0x44])), ("retn", Plain(&[0xED, 0x45])),
        ("reti", Plain(&[0xED, 0x4D])), ("rrd", Plain(&[0xED, 0x67])), ("rld", Plain(&[0xED, 0x6F])),
        ("ldi", Plain(&[0xED, 0xA0])), ("cpi", Plain(&[0xED, 0xA1])), ("ini", Plain(&[0xED, 0xA2])),
        ("outi", Plain(&[0xED, 0xA3])), ("ldd", Plain(&[0xED, 0xA8])), ("cpd", Plain(&[0xED, 0xA9])),
        ("ind", Plain(&[0xED, 0xAA])), ("outd", Plain(&[0xED, 0xAB])), ("ldir", Plain(&[0xED, 0xB0])),
        ("cpir", Plain(&[0xED, 0xB1])), ("inir", Plain(&[0xED, 0xB2])), ("otir", Plain(&[0xED, 0xB3])),
        ("lddr", Plain(&[0xED, 0xB8])), ("cpdr", Plain(&[0xED, 0xB9])), ("indr", Plain(&[0xED, 0xBA])),
        ("otdr", Plain(&[0xED, 0xBB])),
    ]
};

#[rustfmt::skip]
const DIRECTIVES: &[(&str, Directive)] = {
    use Directive::*;
    &[
        ("org", Org), ("equ", Equ), ("db", Bytes), ("defb", Bytes), ("dm", Bytes), ("defm", Bytes),
        ("dw", Words), ("defw", Words), ("ds", Space), ("defs", Space), ("align", Align),
        ("include", Include), ("incbin", Incbin), ("end", End),
    ]
};

/// The keyword spelt `word`, in any case. A directive may start with a dot.
pub fn keyword(word: &str) -> Option<Keyword> {
    static TABLE: LazyLock<FxHashMap<u64, Keyword>> = LazyLock::new(|| {
        let instructions =
            INSTRUCTIONS.iter().map(|(name, it)| (key(name), Keyword::Instruction(*it)));
        let directives = DIRECTIVES.iter().flat_map(|(name, it)| {
            [key(name), key(&format!(".{name}"))].map(|key| (key, Keyword::Directive(*it)))
        });
        instructions.chain(directives).collect()
    });
    TABLE.get(&key(word)).copied()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    INSTRUCTIONS.iter().map(|entry| entry.0).chain(DIRECTIVES.iter().map(|entry| entry.0))
}
