//! What no instruction test covers: interrupts, from Zilog's manual, and the Spectrum's contention,
//! from its published measurements.

use tsdev_emulator::{Breakpoints, Machine};
use tsdev_model::{SPECTRUM_48, TS2068};

const CODE: u16 = 0x8000;
const NOP: u8 = 0x00;
const HALT: u8 = 0x76;
const EI: u8 = 0xFB;

/// A Spectrum at the start of a frame, about to run `code`.
fn machine(code: &[u8]) -> Machine {
    let mut machine = Machine::new(&SPECTRUM_48, &[]);
    machine.poke_bytes(CODE, code);
    machine.cpu.pc = CODE;
    machine.cpu.sp = 0xC000;
    machine
}

/// Runs to `address`, and gives the time and the word on top of the stack.
fn run_to(machine: &mut Machine, address: u16) -> (u64, u16) {
    let mut breakpoints = Breakpoints::default();
    breakpoints.add(address);
    assert!((0..3).any(|_| machine.run(tsdev_emulator::Stops {
        breakpoints: &breakpoints,
        steps: false,
        passes_first: false
    }) == tsdev_emulator::Stop::Breakpoint));
    (machine.t_states(), machine.peek_word(machine.cpu.sp))
}

#[test]
fn each_interrupt_mode_takes_its_time_and_its_vector() {
    for (mode, handler, t_states) in [(0, 0x38, 13), (1, 0x38, 13), (2, 0xA123, 19)] {
        let mut machine = machine(&[NOP]);
        machine.poke_word(0x90FF, 0xA123);
        machine.cpu.iff1 = true;
        machine.cpu.interrupt_mode = mode;
        machine.cpu.i = 0x90;
        assert_eq!(run_to(&mut machine, handler), (t_states, CODE));
        assert!(!machine.cpu.iff1);
    }
}

#[test]
fn an_interrupt_waits_for_the_instruction_after_ei_and_for_prefixes() {
    assert_eq!(run_to(&mut machine(&[EI, EI, NOP]), 0x38), (12 + 13, CODE + 3));
    assert_eq!(run_to(&mut machine(&[EI, 0xDD, 0xFD, 0xDD, NOP]), 0x38), (20 + 13, CODE + 5));
}

#[test]
fn an_interrupt_that_is_missed_ends_the_next_frames_halt() {
    let code = [[NOP; 8].as_slice(), &[EI, HALT]].concat();
    assert_eq!(run_to(&mut machine(&code), 0x38), (69_888 + 13, CODE + 10));
}

#[test]
fn a_read_of_the_displays_ram_waits_in_a_pattern_of_eight() {
    let delay_at = |time: u32| {
        // LD A,(HL) makes its read four T-states in.
        let mut machine = machine(&[0x7E]);
        machine.cpu.hl = 0x4000;
        for _ in 0..time - 4 {
            machine.stall(1);
        }
        run_to(&mut machine, CODE + 1).0 - u64::from(time) - 3
    };
    assert_eq!((14_334..14_344).map(delay_at).collect::<Vec<_>>(), [0, 6, 5, 4, 3, 2, 1, 0, 0, 6]);
    assert_eq!([14_335 + 128, 14_335 + 224, 14_335 + 192 * 224].map(delay_at), [0, 6, 0]);
}

#[test]
fn a_frame_is_as_long_as_the_models() {
    for (model, t_states) in [(&TS2068, 58_688), (&SPECTRUM_48, 69_888)] {
        let mut machine = Machine::new(model, &[HALT]);
        machine.run(tsdev_emulator::Stops {
            breakpoints: &Breakpoints::default(),
            steps: false,
            passes_first: false,
        });
        assert_eq!(machine.t_states(), t_states);
    }
}
