//! Assembler text with the size of each line, so that code can be measured and its jumps
//! shortened before it has an address.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;

/// A condition of the Z80's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Zero,
    NotZero,
    Carry,
    NoCarry,
}

impl Flag {
    pub fn opposite(self) -> Flag {
        match self {
            Flag::Zero => Flag::NotZero,
            Flag::NotZero => Flag::Zero,
            Flag::Carry => Flag::NoCarry,
            Flag::NoCarry => Flag::Carry,
        }
    }

    pub fn when(self, is_true: bool) -> Flag {
        if is_true { self } else { self.opposite() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Flag::Zero => "z",
            Flag::NotZero => "nz",
            Flag::Carry => "c",
            Flag::NoCarry => "nc",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Line {
    Label(String),
    /// An instruction or some data.
    Text {
        text: String,
        size: usize,
    },
    Jump {
        flag: Option<Flag>,
        label: String,
        is_near: bool,
    },
}

impl Line {
    pub fn size(&self) -> usize {
        match self {
            Line::Label(_) => 0,
            Line::Text { size, .. } => *size,
            Line::Jump { is_near, .. } => {
                if *is_near {
                    2
                } else {
                    3
                }
            }
        }
    }

    pub fn write(&self, out: &mut String) {
        let _ = match self {
            Line::Label(name) => write!(out, "{name}:"),
            Line::Text { text, .. } => write!(out, " {text}"),
            Line::Jump { flag, label, is_near } => {
                let condition = flag.map(|flag| format!("{},", flag.name())).unwrap_or_default();
                write!(out, " {} {condition}{label}", if *is_near { "jr" } else { "jp" })
            }
        };
    }
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub lines: Vec<Line>,
}

impl Code {
    pub fn label(&mut self, name: impl Display) {
        self.lines.push(Line::Label(name.to_string()));
    }

    pub fn push(&mut self, text: String) {
        self.lines.push(Line::Text { size: size_of(&text), text });
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(32) {
            let values: Vec<String> = row.iter().map(u8::to_string).collect();
            self.push(format!("db {}", values.join(",")));
        }
    }

    pub fn jump(&mut self, flag: Option<Flag>, label: impl Display) {
        self.lines.push(Line::Jump { flag, label: label.to_string(), is_near: false });
    }

    pub fn size(&self) -> usize {
        self.lines.iter().map(Line::size).sum()
    }

    /// Where each line starts, and then where the last ends.
    pub fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0];
        for line in &self.lines {
            offsets.push(offsets[offsets.len() - 1] + line.size());
        }
        offsets
    }

    /// Makes each jump relative that can be. One that is shortened only brings others nearer.
    pub fn shorten_jumps(&mut self) {
        for _ in 0..2 {
            let offsets = self.offsets();
            let labels = self.lines.iter().zip(&offsets).filter_map(|(line, offset)| match line {
                Line::Label(name) => Some((name.clone(), *offset as isize)),
                _ => None,
            });
            let labels: FxHashMap<String, isize> = labels.collect();
            for (line, offset) in self.lines.iter_mut().zip(offsets) {
                if let Line::Jump { label, is_near, .. } = line
                    && let Some(target) = labels.get(label)
                {
                    *is_near |= (-126..=129).contains(&(target - offset as isize));
                }
            }
        }
    }
}

/// The bytes that a line of ours makes. It must be written with no spaces between its operands.
pub fn size_of(text: &str) -> usize {
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
    let (first, second) = operands.split_once(',').unwrap_or((operands, ""));
    let last = if second.is_empty() { first } else { second };
    let is_register =
        |it: &str| matches!(it, "a" | "b" | "c" | "d" | "e" | "h" | "l" | "(hl)" | "(de)" | "(bc)");
    let is_pair = |it: &str| matches!(it, "bc" | "de" | "hl" | "sp");
    let is_indexed = |it: &str| it.starts_with("(iy");
    let is_memory =
        |it: &str| it.starts_with('(') && it.ends_with(')') && !is_register(it) && !is_indexed(it);
    let index = if is_indexed(first) || is_indexed(second) { 2 } else { 0 };
    let value = |it: &str| if is_register(it) || is_indexed(it) { 0 } else { 1 };
    let count = || operands.split(',').count();
    match mnemonic {
        "db" => count(),
        "dw" => 2 * count(),
        "dh" => operands.bytes().filter(u8::is_ascii_hexdigit).count() / 2,
        "ds" => operands.parse().expect("room is a plain number"),
        "jp" if operands == "(hl)" => 1,
        "call" | "jp" => 3,
        "jr" | "djnz" | "in" | "out" | "neg" | "ldi" | "ldir" | "lddr" | "cpi" | "cpir"
        | "cpdr" => 2,
        "bit" | "res" | "set" | "rl" | "rr" | "rlc" | "rrc" | "sla" | "sra" | "srl" => 2 + index,
        "ld" if is_pair(first) && is_pair(second) => 1,
        "ld" if is_memory(first) || is_memory(second) => {
            if matches!(first, "a" | "hl") || matches!(second, "a" | "hl") { 3 } else { 4 }
        }
        "ld" if is_pair(first) => 3,
        "ld" => 1 + index + value(second),
        "add" if first == "hl" => 1,
        "adc" | "sbc" if first == "hl" => 2,
        "add" | "adc" | "sub" | "sbc" | "and" | "or" | "xor" | "cp" => 1 + index + value(last),
        _ => 1 + index,
    }
}
