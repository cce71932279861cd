; Has the ROM run statements one at a time, until one of them is an entry to compiled code.
; Whatever is out of the ordinary is left to the ROM for good.

; Compiled code calls these two, followed by the address of a line and the number of a statement.
give_up:
        pop hl
        call fetch_place
give_up_at:
        call open_statement
        jp quit_before
hand_over:
        pop hl
        call fetch_place
hand_over_at:
        call open_statement
        jp interpret

fetch_place:
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,(hl)
        ex de,hl
        ret

; Leaves compiled code, and makes ready to interpret statement A of the line at HL.
open_statement:
        call open_line
        call store_variables

; Moves CH_ADD from the byte before a statement to its keyword.
begin_statement:
    if ZX81
        call X_TEMP
        ld (iy+X_PTR+1-ERR_NR),$C0 ; or LIST could show an error marker
        ld hl,MEMBOT
        ld (MEM),hl
    else
        call SET_WORK
    endif
        ld hl,SUBPPC
        inc (hl)
        rst $20
        ret

; Goes to the byte before statement A of the line at HL, which must have that many.
open_line:
        ld d,(hl)
        inc hl
        ld e,(hl)
        ld (PPC),de
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        ex de,hl
        add hl,de
        inc hl
        ld (NXTLIN),hl
        ex de,hl
        ld b,a
        dec a
        ld (SUBPPC),a
        call pass_statements
        ld (CH_ADD),hl
    if !ZX81
        ld (iy+NSPPC-ERR_NR),$FF
    endif
        ret

; Moves HL from the byte before a statement past B-1 of them. Carry if the line ends too soon.
pass_statements:
        or a
        dec b
        ret z
        ld c,0                  ; odd between quotes
.next:  inc hl
        ld a,(hl)
        cp CODE_NUMBER
        jr nz,.text
        ld de,5
        add hl,de
        jr .next
.text:  cp CODE_QUOTE
        jr nz,.plain
        inc c
.plain: cp CODE_ENTER
        jr z,.line_ends
        bit 0,c
        jr nz,.next
    if !ZX81
        cp CODE_COLON
        jr z,pass_statements
    endif
        cp TOKEN_THEN
        jr nz,.next
        jr pass_statements
.line_ends:
        ld a,1
        cp b
        ret

run_line:
        ld a,1
        call open_line
next_statement:
        call begin_statement
        ld bc,(PPC)
        ld a,(SUBPPC)
        call find_entry
        jr nz,interpret
        ld a,h
        or a
        jp z,quit_before

; Goes on in compiled code at HL.
enter:  push hl
    if !ZX81
        ld (iy+NSPPC-ERR_NR),$FF
    endif
        jp load_variables

; Runs the statement at CH_ADD. The ROM would not come back from REM or IF.
interpret:
        rst $18
        cp CODE_ENTER
        jp z,end_line
        cp TOKEN_REM
        jp z,end_line
    if ZX81
    if INPUTS
        cp TOKEN_INPUT
        jp z,interpret_input
    endif
    else
        cp CODE_COLON
        jr z,next_statement
    endif
    if POKES
        cp TOKEN_POKE
        jp z,interpret_poke
    endif
        cp TOKEN_IF
        jr nz,run_in_rom
        rst $20
        call EXPECT_NUMBER
        call STK_FETCH
    if !ZX81
        or e
        or d
        or c
    else
        or a
    endif
        jr nz,next_statement
        jp end_line

run_in_rom:
    if CALLS
        ld (keyword),a
    if ZX81
        ld hl,(NXTLIN)
        ld (wanted_line),hl
    endif
    endif
    if ZX81
        jp STATEMENT_STARTS     ; which returns as an error does
    else
        ld hl,.returned
        push hl
        ld b,0
        jp RUN_STATEMENT
.returned:
    if TIMEX
        jp after_statement
        db 0,0,0,0              ; ON ERR returns 7 bytes further on, past the look for BREAK
        jp between+7
    else
        nop
    endif
    endif

; Machine code may have changed the program, or sent it where the compiler knows of no way.
after_statement:
    if CALLS
        ld hl,(END_OF_LINES)
        ld de,PROGRAM_END
        or a
        sbc hl,de
        jp nz,quit_after
        ld a,(keyword)
        ld hl,jump_keywords
        ld bc,7
        cpir
        jr z,.may_jump
    if ZX81
        ld hl,(NXTLIN)
        ld de,(wanted_line)
        or a
        sbc hl,de
        jp nz,quit_after
    else
        bit 7,(iy+NSPPC-ERR_NR)
        jp z,quit_after
    endif
.may_jump:
    endif
        call is_ramtop_ours     ; CLEAR may have raised it
        jr z,between
        call may_claim_memory
        jp nz,quit_after
        ld hl,between
        jp claim_memory

    if ZX81

between:
        res 1,(iy+FLAGS-ERR_NR)
end_line:
        ld hl,(NXTLIN)
        ld a,(hl)
        cp $40
        jp nc,stop
        call BREAK_KEY
        jp c,run_line
        ld a,1
        call open_line
        ld (iy+0),REPORT_BREAK_CONT_REPEATS
        jp stop

; INPUT ends in the editor, after which the ROM runs the line at NXTLIN. That is made one of ours.
interpret_input:
        ld hl,(NXTLIN)
        ld (wanted_line),hl
        ld hl,(PPC)
        ld a,h
        ld h,l
        ld l,a
        ld (.line),hl
        ld hl,.line
        ld (NXTLIN),hl
        jp STATEMENT_STARTS
.line:  dw 0,10
        db TOKEN_RANDOMIZE,TOKEN_USR,CODE_ZERO,CODE_NUMBER
        db $8F,(.answered/128)&$7F,(.answered*2)&$FF,0,0,CODE_ENTER
.answered:
        ld sp,(ERR_SP)
        ld hl,on_error
        ex (sp),hl
        ld hl,(wanted_line)
        ld (NXTLIN),hl
        jr between

    else

between:
    if BASIC_128
        call follow_bankm
    endif
        call BREAK_KEY
        jr c,.goes_on
        rst 8
        db REPORT_BREAK
.goes_on:
        ld a,(NSPPC)
        or a
        jp p,take_jump
        rst $18
end_statement:
        cp CODE_COLON
        jp z,next_statement
        cp CODE_ENTER
        jp nz,quit_after
end_line:
        ld hl,(NXTLIN)
        ld a,(hl)
        cp $40
        jp c,run_line
        jp stop

; Goes to statement A of line NEWPPC, or with 0 to the first line from there on.
take_jump:
        ld hl,(NEWPPC)
        bit 7,h
        jp nz,quit_after
        push af
        call find_code
        pop bc
        jp z,enter
        push bc
        ld hl,(NEWPPC)
        call LINE_ADDR
        pop bc
        ld a,b
        jr z,.has_line
        or a
        jp nz,quit_after
        ld (NXTLIN),hl
        jr end_line
.has_line:
        cp 2
        jp c,run_line
        push hl
        push af
        inc hl
        inc hl
        inc hl
        call pass_statements
        ld a,(hl)
        pop bc
        pop hl
        jp c,quit_after
        cp TOKEN_THEN
        jp z,quit_after
        ld a,b
        call open_line
        ld a,(hl)
        jr end_statement

    endif

; POKE, with the check that a compiled one has.
interpret_poke:
        ld hl,(CH_ADD)
        push hl
        call keep_seed
        rst $20
        call EXPECT_NUMBER
        rst $20
        call EXPECT_NUMBER
        call FP_TO_A
        jr c,.refused
        jr z,.has_byte
        neg
.has_byte:
        push af
        call FIND_WORD
        pop de
        ld e,d
        ld h,b
        ld l,c
        call may_poke
        jr nc,.refused
        ld (hl),e
        pop hl
        jp between
.refused:
        pop hl
        dec hl
        ld (CH_ADD),hl
        ld hl,SUBPPC
        dec (hl)
        call begin_statement
        call restore_seed
        jp quit_before

jump_keywords:
        db TOKEN_GO_TO,TOKEN_GO_SUB,TOKEN_RETURN,TOKEN_FOR,TOKEN_NEXT,TOKEN_RUN,TOKEN_ON_ERR

keyword:        db 0
wanted_line:    dw 0
    if ZX81
SUBPPC:         db 0
    endif
