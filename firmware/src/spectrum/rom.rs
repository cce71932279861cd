//! What is in this family's ROM image, and where it has traps outside it.

use std::ops::Range;

use tsdev_emulator::Breakpoints;
use tsdev_model::font::glyph;
use tsdev_model::{Model, Page, Report, Routine, token};

use super::keyboard;
use super::system_ram::SYSTEM_CODE;
use crate::rom::Parts;

/// Many IM 2 programs put a JR at the top of memory, and count on this for its distance.
const FIRST_BYTE: u8 = 0xF3;
/// Where the TS2068's manual says that the revision of its ROM is, and the only revision.
const REVISION: (u16, u8) = (0x13, 0xFF);
/// Programs tell one machine's ROM from another's by KEYBOARD's address, which is here.
const SIGNATURE: u16 = 0x4B;
/// The 128K's reads its keypad first, from here.
const KEYPAD: u16 = 0x386E;
/// The 48K's ROM is blank here, and programs use that as a table of IM 2 vectors.
const SPECTRUM_BLANK: Range<u16> = 0x386E..Model::FONT_START;
/// Where an IM 2 interrupt goes when its vector is blank.
pub(super) const BLANK_VECTOR: u16 = 0xFFFF;

/// An IM 2 interrupt with I below $3D takes its vector from whatever bytes of the ROM are at the end
/// of that page. These are the values of I for which that leads to RAM that a program can use.
#[rustfmt::skip]
const SPECTRUM_VECTORS: &[(u8, u16)] = &[
    (0x01, 0xCE52), (0x03, 0x986C), (0x06, 0x71DD), (0x09, 0xFE69), (0x0A, 0x8022), (0x0B, 0xE608),
    (0x0C, 0xCFBF), (0x0D, 0xCD17), (0x0F, 0x6D18), (0x10, 0xCB10), (0x12, 0xCD01), (0x13, 0xC255),
    (0x14, 0x6469), (0x15, 0xC9D9), (0x16, 0xC970), (0x19, 0x5D22), (0x1C, 0xC31B), (0x1E, 0x67CD),
    (0x20, 0xCD21), (0x21, 0x82CD), (0x23, 0xC181), (0x25, 0x5C76), (0x28, 0x7E5C), (0x29, 0xE32A),
    (0x2B, 0x5C65), (0x2D, 0xD9E5), (0x2E, 0x5CA1), (0x30, 0xEB30), (0x31, 0xE128), (0x35, 0xDF24),
    (0x36, 0x8603), (0x37, 0xA10F), (0x38, 0xFFFF), (0x39, 0xFFFF), (0x3A, 0xFFFF), (0x3B, 0xFFFF),
];
#[rustfmt::skip]
const TIMEX_VECTORS: &[(u8, u16)] = &[
    (0x04, 0xCDC9), (0x06, 0xCC4E), (0x09, 0xF1C1), (0x0C, 0xCBFD), (0x0D, 0xCE21), (0x0E, 0xFD08),
    (0x0F, 0x746E), (0x10, 0x6461), (0x11, 0x64CD), (0x14, 0x5C49), (0x15, 0xD1E0), (0x17, 0x89CD),
    (0x1A, 0xC1FF), (0x1B, 0x8602), (0x1E, 0xFD5C), (0x21, 0xFE06), (0x22, 0xCBFD), (0x23, 0x7801),
    (0x24, 0xE525), (0x25, 0xC965), (0x27, 0xC11F), (0x28, 0x81C3), (0x29, 0xCBB6), (0x2A, 0xFE7B),
    (0x2C, 0xDFE5), (0x2F, 0xFEDF), (0x31, 0x93CD), (0x33, 0xD936), (0x35, 0xD52C), (0x36, 0x9537),
    (0x38, 0xE9C3), (0x39, 0x9FE3), (0x3A, 0xF721), (0x3B, 0x7E36),
];

/// The addresses of the tables that programs read.
pub(super) struct Tables {
    pub keywords: u16,
    pub keys: u16,
    pub reports: u16,
    pub scroll: u16,
}

impl Tables {
    pub fn of(model: &Model) -> Tables {
        if model.board.is_timex() {
            Tables { keywords: 0x0098, keys: 0x0227, reports: 0x0F65, scroll: 0x0833 }
        } else {
            Tables { keywords: 0x0095, keys: 0x0205, reports: 0x1391, scroll: 0x0CF8 }
        }
    }
}

/// Where the original sends an IM 2 interrupt with this value in I, if that is of any use.
pub(super) fn vector(model: &Model, page: u8) -> Option<u16> {
    let vectors = if model.board.is_timex() { TIMEX_VECTORS } else { SPECTRUM_VECTORS };
    vectors.iter().find(|(known, _)| *known == page).map(|(_, vector)| *vector)
}

/// Texts as PO_MSG takes them, each with the top bit set in its last byte.
fn message_table<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut table = Vec::new();
    for text in texts {
        table.extend(text.bytes());
        if let Some(last) = table.last_mut() {
            *last |= 0x80;
        }
    }
    table
}

fn keyword_table(model: &Model) -> Vec<u8> {
    let timex = [token::DELETE].into_iter().chain(token::ON_ERR..=token::RESET);
    let codes = (token::RND..=token::COPY).chain(timex);
    message_table(
        ["?"].into_iter().chain(codes.filter_map(|it| token::spelling(it, model.dialect))),
    )
}

fn report_table(model: &Model) -> Vec<u8> {
    let messages = (0..).map(|number| Report(number).message(model.dialect));
    message_table(["\0"].into_iter().chain(messages.take_while(|it| !it.is_empty())).chain([", "]))
}

pub fn parts(model: &Model) -> Parts {
    let mut tables = Vec::new();
    let mut blanks = Vec::new();
    for page in 0..=0x3B {
        let address = u16::from_be_bytes([page, 0xFF]);
        match vector(model, page) {
            Some(vector) => tables.push((address, vector.to_le_bytes().to_vec())),
            // An interrupt that takes a blank vector comes to a trap.
            None => blanks.extend([address, address + 1]),
        }
    }
    let Tables { keywords, keys, reports, scroll } = Tables::of(model);
    let is_128 = model.board.has_paged_ram();
    let keyboard_routine = if is_128 { KEYPAD } else { Routine::Keyboard.address(model) };
    tables.extend([
        (0, vec![FIRST_BYTE]),
        (REVISION.0, vec![REVISION.1]),
        (SIGNATURE, keyboard_routine.to_le_bytes().to_vec()),
        (keywords, keyword_table(model)),
        (keys, keyboard::table()),
        (reports, report_table(model)),
        (scroll, message_table(["\0", "scroll?"].into_iter())),
        (Model::FONT_START, (32..128).flat_map(glyph).collect()),
    ]);
    if !model.board.is_timex() && !is_128 {
        tables.push((SPECTRUM_BLANK.start, vec![0xFF; SPECTRUM_BLANK.len()]));
    }
    Parts { source: include_str!("rom.asm"), symbols: &[], tables, blanks }
}

pub fn add_traps(model: &Model, breakpoints: &mut Breakpoints) {
    breakpoints.add(BLANK_VECTOR);
    if model.board.has_paged_ram() {
        (0..0x4000).for_each(|address| breakpoints.add(Page::EXROM.at(address)));
    }
    if model.board.is_timex() {
        for address in 0..=0xFFFF {
            breakpoints.add(Page::EXROM.at(address));
        }
        for address in SYSTEM_CODE[0].clone() {
            breakpoints.add(address as u16);
        }
    }
}

/// Adds the traps that are needed only while [the routines in RAM have
/// moved](crate::Interpreter::has_moved_routines). Until then, that is where programs put their code.
pub fn add_moved_traps(model: &Model, breakpoints: &mut Breakpoints) {
    if model.board.is_timex() {
        for address in SYSTEM_CODE[1].clone() {
            breakpoints.add(address as u16);
        }
    }
}
