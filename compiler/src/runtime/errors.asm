; Reports and BREAK. Compiled code does not keep PPC and SUBPPC. Whenever it can fail, the word
; just under ERR_SP's is a return address in the statement that is running, and `places` says which.

; Keeps that address, before the ROM can overwrite it. Changes no register.
note_caller:
        push hl
        push de
        ld hl,(ERR_SP)
        dec hl
        ld d,(hl)
        dec hl
        ld e,(hl)
        ld (caller),de
        pop de
        pop hl
        ret

error_not_found:
        ld a,REPORT_VARIABLE_NOT_FOUND
        jr raise
error_subscript:
        ld a,REPORT_SUBSCRIPT_WRONG
        jr raise
error_memory:
        ld a,REPORT_OUT_OF_MEMORY
        jr raise
error_too_big:
        ld a,REPORT_NUMBER_TOO_BIG
        jr raise
error_argument:
        ld a,REPORT_INVALID_ARGUMENT
        jr raise
error_range:
        ld a,REPORT_INTEGER_OUT_OF_RANGE

; Stops with A in ERR_NR.
raise:  call note_caller
raise_noted:
        ld (ERR_NR),a
        ld sp,(ERR_SP)
        ret

; The program has run past its last line.
finish: call note_caller
        call leave
        jp stop

; Every error returns here, from the ROM or from compiled code. So does every line of a ZX81.
on_error:
        ld hl,on_error
        push hl
        ld a,(is_in_compiled_code)
        or a
        call nz,leave
    if ZX81
        bit 7,(iy+0)
        jp nz,after_statement
    endif
    if HANDLES_ERRORS
        ld a,(ERR_NR)
        inc a
        jp z,stop
        ld hl,ERRLN+1
        bit 7,(hl)
        jp z,stop
        bit 7,(iy+FLAGS-ERR_NR) ; the ROM goes astray after an error in VAL's syntax, or in FN
        jr z,.astray
        ld de,(DEFADD)
        inc d
        dec d
        jr nz,.astray
        set 6,(hl)
        ld (ERRT),a
        ld (iy+0),$FF
        ld a,(hl)
        and $3F
        dec hl
        ld l,(hl)
        ld h,a
        ld (NEWPPC),hl
        ld (iy+NSPPC-ERR_NR),1
        ld hl,(PPC)
        ld (ERRC),hl
        ld a,(SUBPPC)
        ld (ERRS),a
        ei
        halt
        jp between
.astray:
        ld hl,return_to_rom
        jp quit
    else
        jp stop
    endif

; Leaves compiled code as if the interpreter had been running the caller's statement.
leave:  call locate
        push af
        call open_line
        pop af
        ld (SUBPPC),a
        jp store_variables

; Compiled code calls this before a statement that can close a loop, if SPACE is down. The
; interpreter then runs that statement, and looks for BREAK after it as it always does.
space_is_down:
    if !ZX81
        call BREAK_KEY
        ret c
    endif
        call note_caller
        call locate
        ld sp,(ERR_SP)
        jp hand_over_at

look_for_break:
        ld a,$7F
        in a,($FE)
        rra
        ret c
        jr space_is_down

; The caller's statement has met what only the interpreter can do. It begins again there.
begin_again:
        call note_caller
        call restore_seed
        call locate
        jp give_up_at

keep_seed:
        ld hl,(SEED)
        ld (kept_seed),hl
        ret

restore_seed:
        ld hl,(kept_seed)
        ld (SEED),hl
        ret

; HL = the line that holds `caller`, and A = the statement.
locate: ld hl,(caller)
        ld de,$FFFF-statements
        add hl,de
        ld de,places
        ld b,0
.next:  ld a,(de)
        inc de
        cp PLACE_LINE
        jr z,.line
        push af
        and $7F
        ld c,a
        sbc hl,bc
        jr c,.found
        pop af
        cp PLACE_MORE
        jr z,.next
        exx
        inc b
        rla
        jr nc,.back
        inc hl
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        add hl,de
.first: ld b,1
.back:  exx
        jr .next
.line:  ex de,hl
        push hl
        inc hl
        inc hl
        ex de,hl
        exx
        pop hl
        call fetch_place
        jr .first
.found: pop af
        exx
        ld a,b
        ret

caller:                 dw 0
kept_seed:              dw 0
is_in_compiled_code:    db 0
