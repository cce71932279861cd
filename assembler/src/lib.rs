//! Z80 source to bytes, symbols and a source map.
//!
//! Each pass reads the text afresh and evaluates as it goes, using the previous pass's value for a
//! symbol that it has not reached. Passes repeat until no symbol changes, which normally takes two.

mod directive;
mod encode;
mod expression;
mod mnemonic;
mod operand;
mod pass;
mod scanner;
mod symbols;

use std::collections::BTreeMap;

use tsdev_model::{Diagnostic, Diagnostics, FileId, Loader, Span};

use pass::Pass;
use symbols::Symbols;

/// Passes allowed before a symbol that keeps changing is an error.
const PASS_LIMIT: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where code goes until the source says `org`.
    pub origin: u16,
    /// Symbols from elsewhere. The source's own definitions hide them.
    pub external: BTreeMap<String, i64>,
    /// Encodes the characters of strings, for a machine whose set is not the TS2068's.
    pub charset: Option<fn(char) -> Option<u8>>,
}

/// The bytes made by one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub address: u16,
    pub length: usize,
    pub span: Span,
    /// Where a `call` or `jp` goes.
    pub target: Option<u16>,
    /// Whether the bytes are exactly one Z80 instruction, rather than data.
    pub is_instruction: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub value: i64,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The lowest address written.
    pub start: u16,
    /// From `start` to the highest address written, with gaps as zeros.
    pub bytes: Vec<u8>,
    /// The `org` that placed the first byte, if there was one.
    pub own_origin: Option<Span>,
    /// The address after `end`.
    pub entry: Option<u16>,
    pub symbols: BTreeMap<String, Symbol>,
    /// In order of address.
    pub placements: Vec<Placement>,
    pub diagnostics: Diagnostics,
}

/// Assembles `file`. With errors, the result still has every symbol and the right size.
pub fn assemble(loader: &mut Loader, file: FileId, options: &Options) -> Assembly {
    let mut symbols = Symbols::new(&options.external);
    let mut passes = 0;
    loop {
        symbols.begin_pass();
        let output = Pass::run(loader, file, &mut symbols, options);
        passes += 1;
        let unsettled = symbols.unsettled();
        if unsettled.is_some() && passes < PASS_LIMIT {
            continue;
        }
        let mut assembly = output.finish(&symbols);
        if let Some((name, span)) = unsettled {
            let error = Diagnostic::error(format!("the value of `{name}` never settles"))
                .at(span)
                .hint("an `org` or `ds` depends on an address that it moves itself");
            assembly.diagnostics.push(error);
        }
        return assembly;
    }
}
