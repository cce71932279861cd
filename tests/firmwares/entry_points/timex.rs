//! The TS2068's routines in RAM.

use tsdev_emulator::z80::pair;
use tsdev_live::{Event, Interest};
use tsdev_model::TS2068;
use tsdev_tape::{Cartridge, Chunk};

use super::call::{CALLER, Call, DONE, SCRATCH, reach, start};
use super::cases::{Case, case};
use crate::support::{Rig, assert_none_failed};

const DOCK: u8 = 0;
const EXROM: u8 = 0xFE;
const HOME: u8 = 0xFF;
const DISPATCHER: u16 = 0x6200;
const KEY_SCAN_SERVICE: u16 = 136;
/// Where the cartridge has a RET.
const DOCK_RET: u16 = 0x8100;

/// Puts in a cartridge that has random bytes from 32768 up, and pages some of them in.
fn with_cartridge(call: &mut Call) -> &mut Call {
    let mut bytes: Vec<u8> = (0..4 * Chunk::SIZE - 8).map(|_| call.random.u8(..)).collect();
    bytes[usize::from(DOCK_RET - 0x8008)] = 0xC9;
    let cartridge = Cartridge::machine_code(&[(0x8008, &bytes)], 0x8008, 0).unwrap();
    call.session.machine.insert_cartridge(&cartridge);
    let chunks = call.one_of(&[0, 0, 0x10, 0x30, 0x60]);
    call.session.machine.write_port(0xF4, chunks);
    call
}

fn any_bank(call: &mut Call) -> &mut Call {
    let bank = call.one_of(&[DOCK, HOME]);
    with_cartridge(call).b(bank..=bank)
}

fn stacked<'a>(call: &'a mut Call, words: &[u16]) -> &'a mut Call {
    words.iter().for_each(|word| call.session.machine.push(*word));
    call
}

pub fn case_of(name: &str) -> Option<Case> {
    match name {
        "DISPATCH" => case("DE zero", |it| stacked(it.keys(0..=1), &[0, 0, KEY_SCAN_SERVICE])),
        "RAM_INT" => case("", |it| with_cartridge(it).keys(0..=1)),
        "GET_WORD" => case("HL", |it| {
            any_bank(it).session.machine.write_port(0xF4, 0);
            it.hl(0x8010..=0x9FF0)
        }),
        "GET_STATUS" => case("BC", |it| {
            let bank = it.one_of(&[DOCK, EXROM, HOME]);
            with_cartridge(it).b(bank..=bank)
        }),
        "GET_CHUNK" | "GET_NUMBER" => case("A", with_cartridge),
        "BANK_ENABLE" => case("", |it| {
            let unused = it.one_of(&[0xFF, 0xEF, 0xCF, 0x9F]);
            any_bank(it).c(unused..=unused)
        }),
        "GOTO_BANK" => case("", |it| stacked(with_cartridge(it), &[DONE, pair(DOCK, 0xEF)])),
        "CALL_BANK" => {
            case("", |it| stacked(with_cartridge(it), &[DOCK_RET, pair(DOCK, 0xEF), 0, 0]))
        }
        "XFER_BYTES" => case("", |it| {
            let from = it.random.u16(0x8100..0x9F00);
            let length = it.random.u16(1..50);
            let direction = it.one_of(&[0, 0xFFFF]);
            stacked(with_cartridge(it), &[pair(DOCK, HOME), from, SCRATCH + 100, length, direction])
        }),
        _ => None,
    }
}

#[test]
#[ignore = "needs the TS2068 ROM in TSDEV_ROM_DIR"]
fn each_service_leads_where_it_does_on_the_original_rom() {
    let callers = [Rig::original(&TS2068), Rig::builtin(&TS2068)].map(|rig| {
        let mut session = start(rig, &format!("LET w=USR {CALLER}"));
        reach(&mut session, CALLER).unwrap();
        session
    });
    let entry = tsdev_firmware::EntryPoint { name: "DISPATCH", location: DISPATCHER.into() };
    let mut failures = Vec::new();
    let mut built_in = 0;
    for service in 25..=145 {
        let [original, builtin] = callers.each_ref().map(|caller| {
            let mut call = Call::new(caller, service.into());
            stacked(&mut call, &[0, 0, service]).aim(entry);
            loop {
                let event = call.session.advance(&Interest::STEPS);
                let cpu = &call.session.machine.cpu;
                match event {
                    Event::Step
                        if call.session.machine.system_rom(cpu.pc)
                            == Some(tsdev_model::Page::HOME) =>
                    {
                        return Some([cpu.pc, cpu.a.into(), cpu.bc, cpu.de, cpu.hl]);
                    }
                    Event::Ended(_) => return None,
                    _ => {}
                }
            }
        });
        if builtin.is_some() {
            built_in += 1;
        }
        if builtin.is_some() && builtin != original {
            failures
                .push(format!("service {service} starts with {builtin:04X?}, not {original:04X?}"));
        }
    }
    assert_none_failed(&failures, built_in);
}
