//! The ROM's routines, called from machine code. Results are those of the original ROM.

use tsdev_live::Cause;

use crate::{Rig, built, loaded, outcome, with_code};

/// Each is code that leaves a number in BC, and the top row once that has been printed.
const CALLS: [(&str, &str); 16] = [
    (
        "ld bc,$0003 / call PRINT_AT / ld a,\"X\" / rst 16 / ld a,5 / call OUT_CODE / ld bc,1",
        "   X51",
    ),
    ("ld bc,$181E / call LOC_ADDR / ld (hl),\"Y\" / inc hl / ld (DF_CC),hl / ld bc,2", "   Y2"),
    (
        "ld a,\"A\" / call PRINT_CH / xor a / call PRINT_SP / ld a,\"B\" / call ENTER_CH / ld bc,3",
        "A B3",
    ),
    ("ld a,\"A\" / rst 16 / call CLS / ld bc,1234 / call OUT_NUM / ld bc,5", "12345"),
    ("ld a,\"A\" / rst 16 / call SCROLL / ld bc,0 / call PRINT_AT / ld bc,6", "6"),
    ("ld bc,$2B01 / call PLOT / ld bc,7", "▝7"),
    ("ld a,2 / call STACK_A / ld a,42 / call STACK_A / call PLOT_UNPLOT / ld bc,8", " ▖8"),
    (
        "ld bc,300 / call STACK_BC / ld a,7 / call STACK_A / rst 40 / db $05,$2D,$34 / call PRINT_FP / call FP_TO_BC",
        "42.85714343",
    ),
    ("ld a,5 / call STACK_A / ld a,3 / call STACK_A / rst 40 / db $38,$34 / call FIND_INT", "5000"),
    ("ld hl,10 / call LINE_ADDR / call NEXT_ONE", "19"),
    ("ld a,245 / call TOKEN_ADD / ld a,(bc) / rst 16 / ld bc,9", "P9"),
    ("ld bc,$DFFD / call DECODE / ld c,(hl) / ld b,0", "44"),
    ("ld bc,$FCEF / call DECODE / ld c,(hl) / ld b,0", "119"),
    ("call KEYBOARD / ld b,h / ld c,l", "65535"),
    ("call FAST / ld a,(CDFLAG) / and $C0 / ld c,a / ld b,0 / push bc / call SLOW / pop bc", "0"),
    ("ld bc,3 / call PAUSE_BC / call BREAK_KEY / sbc a,a / ld c,a / ld b,0", "255"),
];

fn routines_do_what_the_originals_do(rig: Rig) {
    for (code, shown) in CALLS {
        let code = format!("go: {}\n ret", code.replace(" / ", "\n "));
        let build = built(with_code("10 PRINT USR @go;", &code, ""));
        assert_eq!(outcome(rig, &build), (shown.to_owned(), "0/10".to_owned()), "{code}");
    }
}

on_both_firmwares!(routines_do_what_the_originals_do);

#[test]
fn the_built_in_firmware_names_what_it_cannot_go_on_from() {
    for (code, words) in
        [("call $0ACF", "ROM address 2767"), ("exx\n ld hl,0\n exx", "changed HL'")]
    {
        let build = built(with_code("10 RAND USR @go", &format!("go: {code}\n ret"), ""));
        let ending = loaded(Rig::builtin(build.model), &build).run(100).unwrap();
        assert!(
            matches!(ending.cause, Cause::Fault { fault, .. } if fault.to_string().contains(words))
        );
    }
}
