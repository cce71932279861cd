//! Every ROM routine that has a name, called from machine code on both firmwares.

use tsdev_live::Script;
use tsdev_model::{Model, Routine};

use crate::difference;
use crate::support::{Rig, assert_none_failed, try_project};

/// Machine code, with `:` between instructions. What it leaves in BC is printed.
const CALLS: &[&str] = &[
    "wait: call KEY_SCAN: inc e: jr z,wait: ld b,d: ld c,e",
    "di: wait: call KEYBOARD: ld a,(LAST_K): cp 13: jr z,wait: ei: ld c,a: ld b,0",
    "ld de,$FF1D: call K_TEST: ld b,a: sbc a,a: ld c,a",
    "ld de,$FF18: call K_TEST: sbc a,a: ld c,a: ld b,0",
    "ld hl,64000: ld c,0: mode: ld b,$27: call keys: ld b,$18: call keys: ld b,$FF: call keys: inc c: bit 2,c: jr z,mode: jp sum\n\
     keys: ld e,'0': key: push bc: push de: push hl: ld d,8: call K_DECODE: pop hl: pop de: pop bc: ld (hl),a: inc hl: inc e\n \
     ld a,e: cp '9'+1: jr nz,more: ld e,'A': more: cp 'Z'+1: jr nz,key: ret\n\
     sum: ld hl,64000: ld de,16384: ld bc,432: ldir",
    "ld de,9: ld hl,300: call BEEPER: ld bc,0",
    "rst $28: db $A2,$A4,$38: call BEEP: ld bc,0",
    "ld a,'x': call PRINT_OUT: ld a,22: rst $10: ld a,5: rst $10: ld a,6: rst $10: ld a,250: rst $10: ld bc,0",
    "ld a,1: ld de,table: call PO_MSG: ld bc,0: ret\ntable: db 128,'a','b'+128,'sec','d'+128",
    "ld a,71: ld (ATTR_T),a: call TEMPS: ld bc,(ATTR_T)",
    "call CLS: ld bc,(S_POSNL)",
    "call CLS_LOWER: ld bc,(DF_CCL)",
    "call CL_ALL: ld bc,(S_POSN)",
    "ld bc,$0A10: call CL_SET: push hl: ld a,'x': rst $10: pop bc",
    "call CL_SC_ALL: ld b,20: call CL_SCROLL: ld b,19: call CL_LINE",
    "ld b,7: call CL_ADDR: push hl: pop bc",
    "xor a: call CHAN_OPEN: set 5,(iy+2): call WAIT_KEY: ld c,a: ld b,0",
    "wait: call KEY_INPUT: jr nc,wait: ld c,a: ld b,0",
    "ld hl,(E_LINE): ld (K_CUR),hl: ld a,'x': call ADD_CHAR: ld bc,(WORKSP)",
    "call REPORT_J",
    "ld hl,(E_LINE): dec hl: ld bc,6: call MAKE_ROOM: inc hl: ld (hl),$7A: xor a: ld b,5: zero: ld (de),a: dec de: djnz zero: push hl: pop bc",
    "ld bc,9: rst $30: push hl: push de: call SET_WORK: pop bc: pop hl: add hl,bc: push hl: pop bc",
    "ld hl,40: call LINE_ADDR: push hl: push de: pop bc: pop hl: add hl,bc: push hl: pop bc",
    "ld hl,(VARS): ld bc,6: call RECLAIM_2: push hl: pop bc",
    "ld de,(VARS): ld hl,6: add hl,de: call RECLAIM_1: push hl: pop bc",
    "ld bc,1234: call OUT_NUM_1: ld bc,7: call OUT_NUM_1: ld bc,0",
    "ld a,200: call STACK_A: call FIND_INT1: ld c,a: ld b,1: call STACK_BC: call FIND_INT2",
    "ld bc,300: call STACK_BC: call FIND_INT1",
    "ld bc,3: call PAUSE_1: call BREAK_KEY: sbc a,a: ld c,a: ld b,0",
    "ld de,text: ld bc,3: call PR_STRING: ret\ntext: db 'one'",
    "ld a,3: call SET_BORDER: ld bc,(BORDCR)",
    "ld bc,$2143: call PIXEL_ADD: add a,l: ld c,a: ld b,h",
    "call pair: call PLOT: call pair: call POINT_SUB: call FP_TO_BC: ret\npair: ld a,9: call STACK_A: ld a,7: jp STACK_A",
    "exx: push hl: exx: ld bc,$3040: call PLOT_SUB: ld bc,$1020: ld de,$FF01: call DRAW_LINE_1: rst $28: db $A4,$1B,$A4,$38\n \
     call DRAW_LINE: exx: pop hl: exx: ld bc,(COORDS)",
    "rst $28: db $A4,$1B,$A1,$38: call STK_TO_BC: ld a,e: add a,c: ld c,a",
    "exx: push hl: exx: ld a,90: call STACK_A: rst $28: db $31,$A4,$38: call CIRCLE_1: exx: pop hl: exx: ld bc,(COORDS)",
    "ld hl,(CH_ADD): push hl: ld hl,text: ld (CH_ADD),hl: call SCANNING: call FP_TO_BC: pop hl: ld (CH_ADD),hl: ret\ntext: db 'v*v+v',13",
    "ld hl,(CH_ADD): push hl: ld hl,text: ld (CH_ADD),hl: call LOOK_VARS: push hl: pop bc: pop hl: ld (CH_ADD),hl: ret\ntext: db 'v',13",
    "rst $18: push hl: pop bc: ld b,a",
    "rst $28: db $A0,$A1,$38: call S_SCRN_S: ld hl,(STKEND): ld bc,(STKBOT): or a: sbc hl,bc: call nz,STK_FETCH: ld a,(de): ld b,a: ld c,a",
    "rst $28: db $A0,$A1,$38: call S_ATTR_S: call FP_TO_A: ld c,a: ld b,0",
    "ld a,$82: ld de,$0040: ld bc,0: call STK_STORE: call PRINT_FP: ld bc,0",
    "rst $28: db $A4,$31,$04,$31,$31,$04,$04,$38: call FP_TO_BC: sbc a,a: ld c,a: ld b,0",
    "ld hl,123: ld de,45: call HL_MULT_DE: push hl: pop bc",
    "ld hl,back: push hl: ld b,3: jp $28\nback: db $A4,$31,$0F,$35,-3,$A3,$32,$0F,$1F,$2A,$28,$2E,$1E,$38: call FP_TO_BC",
    "ld b,$0D: call CALCULATE: db $A1,$A4,$0D,$A3,$3A,$3D,$0F,$A2,$82,$40,$B0,0,1,$2F,$40,$0F,$39,$38: call PRINT_FP: ld bc,0",
    "ld a,17: ld d,2: call CO_TEMP_5: ld hl,$4821: call PO_ATTR: call PERMS_1: ld a,5: call BORDER_A: ld bc,(ATTR_P)",
    "ld a,7: call OUT_CODE: ld a,'x': call PRINT_A_2: call COPY: ld a,2: call CHAN_OPEN: ld bc,0",
    "ld a,1: call STACK_A: call SET_STK: ld hl,(PROG): call NEXT_ONE: ld a,e: ld b,a",
    "ld bc,$F000: call TEST_ROOM",
    "ld a,190: ld c,77: call PIXEL_ADD_1: add a,l: ld c,a: ld b,h",
    "ld hl,value: call STACK_NUM: call FP_TO_BC: ret\nvalue: db 0,0,1,2,0",
    "exx: push hl: exx: ld bc,$3040: call PLOT_SUB: rst $28: db $A4,$A4,$A3,$38: call DRAW_ARC: exx: pop hl: exx: ld bc,(COORDS)",
    "ld hl,(CH_ADD): push hl: ld hl,text: ld (CH_ADD),hl: call EXPT_2NUM: rst $20: call EXPT_1NUM: rst $20: call EXPT_EXP\n \
     rst $28: db $1E,$0F,$0F,$0F,$38: call FP_TO_BC: pop hl: ld (CH_ADD),hl: ret\ntext: db 'v,v*v;v;\"ab\"',13",
    // The usual trick for mode 2: a JR at the top of memory takes its distance from the ROM's first byte.
    "ld hl,$F000: ld de,$F001: ld bc,256: ld (hl),$FF: ldir: ld a,$18: ld ($FFFF),a: ld a,$C3: ld ($FFF4),a\n \
     ld hl,$38: ld ($FFF5),hl: ld a,$F0: ld i,a: im 2: ld bc,0",
    // A channel of the program's own, which counts what it is given.
    "ld hl,(CURCHL): ld de,count: ld (hl),e: inc hl: ld (hl),d: ld bc,1: ret\ncount: ld hl,22528: inc (hl): ret",
    // Errors can be caught by changing what ERR_SP points at.
    "ld hl,(ERR_SP): push hl: ld hl,caught: push hl: ld (ERR_SP),sp: rst 8: db 5\n\
     caught: pop hl: ld (ERR_SP),hl: ld c,(iy+0): ld b,0: ld (iy+0),255",
    // Mode 2, by way of the usual handler.
    "ld hl,$F000: ld de,$F001: ld bc,256: ld (hl),$F1: ldir: ld a,$C3: ld ($F1F1),a: ld hl,tick: ld ($F1F2),hl\n \
     ld a,$F0: ld i,a: im 2: ld bc,0: ret\ntick: push af: ld a,9: ld (22600),a: pop af: jp $38",
];

/// Opens the second display file, which moves the stack and BASIC, and closes it again.
const TIMEX_CALLS: &[&str] = &["ld de,16384: ld a,6: call show: xor a: call show: di: jr $\n\
     show: push de: call mode: pop de: ld hl,VARS: ld bc,28: ldir: ld hl,UDG: ldi: ldi: ld hl,MSTBOT: ldi: ldi: ldi: ret\n\
     mode: di: ld c,a: ld a,128: out (255),a: ld a,1: out (244),a: ld a,c: call $0E8E: di: xor a: out (244),a: out (255),a: ei: ret"];

fn routines(model: &'static Model) {
    let named = |routine: &&Routine| {
        CALLS.iter().any(|code| code.contains(routine.name())) || routine.name() == "NEW"
    };
    assert!(Routine::ALL.iter().all(|routine| named(&routine)));
    let manifest = format!(
        "[project]\nmodel='{}'\n[basic]\nmain='a.bas'\n[[code]]\nsource='a.asm'\nat=50000",
        model.name
    );
    let basic = "LET w=0: LET v=3\nPRINT \"top\";AT 3,3;\"upper\";AT 21,0;\"lower\";AT 1,0;\nPRINT USR 50000\nPAUSE 2";
    let calls: Vec<&str> = CALLS
        .iter()
        .chain(TIMEX_CALLS.iter().filter(|_| model.board.is_timex()))
        .copied()
        .collect();
    let mut failures = Vec::new();
    for code in &calls {
        let (build, messages) =
            try_project(&manifest, &[("a.bas", basic), ("a.asm", &format!(" {code}\n ret"))]);
        let build = build.unwrap_or_else(|| panic!("{code}: {messages:?}"));
        let sessions = [Rig::original(model), Rig::builtin(model)].map(|rig| {
            let mut session = rig.boot_with_one_font();
            session.start(&build).unwrap();
            session.script = Script::typing("k").unwrap();
            session
        });
        failures.extend(
            difference(sessions, 200)
                .map(|found| format!("{}: {found}", &code[..code.len().min(70)])),
        );
    }
    assert_none_failed(&failures, calls.len());
}

for_each_model!(routines);
