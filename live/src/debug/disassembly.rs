//! Memory as instructions, with the program's names.

use tsdev_assembler::decode;
use tsdev_model::Span;

use crate::{Location, Locator};

const LONGEST_INSTRUCTION: u16 = 4;
/// Decoding that starts this far back has fallen into step with the real instructions.
const RUN_UP: u16 = 24;

pub struct Disassembled {
    pub address: u16,
    pub bytes: Vec<u8>,
    pub text: String,
    pub label: Option<String>,
    pub span: Option<Span>,
}

/// The bytes of an instruction or of one datum, and its text.
fn read(address: u16, locator: Locator) -> (Vec<u8>, String) {
    let (session, machine) = (locator.session, &locator.session.machine);
    let mut bytes = machine
        .peek_bytes(address, LONGEST_INSTRUCTION.min((u16::MAX - address).saturating_add(1)));
    let is_data = locator.placement(address).is_some_and(|at| !at.is_instruction())
        && !machine.witness().has_run(address)
        && address != machine.cpu.pc;
    let is_stand_in = session.interpreter.is_some()
        && usize::from(address) < machine.model().ram_start()
        && !session.is_programs_code(address);
    let (length, text) = match decode(&bytes, address) {
        _ if is_stand_in => (1, "; the built-in firmware".to_owned()),
        Some(found) if !is_data => {
            (found.length, found.text_naming(|address| locator.operand_name(address)))
        }
        _ => (1, format!("db {}", bytes[0])),
    };
    bytes.truncate(length);
    (bytes, text)
}

/// Where the instruction that ends at `address` starts.
fn before(address: u16, locator: Locator) -> Option<u16> {
    let last = address.checked_sub(1)?;
    if let Some(at) = locator.placement(last).filter(|at| at.is_instruction()) {
        return Some(at.runs_at);
    }
    let next =
        |at: &u16| at.checked_add(read(*at, locator).0.len() as u16).filter(|next| *next < address);
    let ends = (address.saturating_sub(RUN_UP)..address)
        .filter_map(|start| std::iter::successors(Some(start), next).last());
    ends.into_iter()
        .find(|at| usize::from(*at) + read(*at, locator).0.len() == address.into())
        .or(Some(last))
}

/// `count` instructions, starting `skipped` from the one at `address`. Those that would be beyond
/// either end of memory are none.
pub fn disassemble(
    locator: Locator,
    address: u16,
    skipped: i64,
    count: usize,
) -> Vec<Option<Disassembled>> {
    let back = usize::try_from(-skipped.max(-0x10000)).unwrap_or(0);
    let earlier = std::iter::successors(before(address, locator), |at| before(*at, locator));
    let mut starts: Vec<Option<u16>> =
        earlier.map(Some).chain(std::iter::repeat(None)).take(back).collect();
    starts.reverse();
    let next = |at: &u16| at.checked_add(read(*at, locator).0.len() as u16);
    let later =
        std::iter::successors(Some(address), next).skip(usize::try_from(skipped).unwrap_or(0));
    let line = |address: u16| {
        let (bytes, text) = read(address, locator);
        let label = locator.label(address).filter(|label| !label.contains('+'));
        Disassembled { address, bytes, text, label, span: locator.span(Location::Code(address)) }
    };
    let all = starts.into_iter().chain(later.map(Some)).chain(std::iter::repeat(None));
    all.take(count).map(|address| address.map(line)).collect()
}
