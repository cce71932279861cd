; PEEK and POKE at addresses that the compiler could not bound. Where compiled code keeps things
; otherwise than the interpreter does, the statement begins again in the interpreter.

peek:   call may_peek
        jp nc,begin_again
        ld l,(hl)
        ld h,0
        ret

; Pokes L at DE.
poke:   ex de,hl
        call may_poke
        jp nc,begin_again
        ld (hl),e
    if BASIC_128
        ld a,h
        cp high(BANKM)
        jp z,follow_bankm
    endif
        ret

; Carry if E may be poked at HL. Keeps E and HL.
may_poke:
    if ZX81
        ld a,e                  ; the rows of the display must stay as they are
        cp CODE_ENTER
        jr z,.row_end
        ld a,(hl)
        cp CODE_ENTER
        jr nz,.plain
.row_end:
        ld bc,(D_FILE)
        call is_below
        jr c,.plain
        ld bc,(VARS)
        call is_below
        ccf
        ret nc
.plain:
    endif
        ld bc,ENTRY_LINE
        call is_below
        jr c,may_peek
        ld bc,PROGRAM_END
        call is_below
        ccf
        ret nc

; Carry if HL may be read. Keeps E and HL.
may_peek:
        ld a,h
        cp high(SYSTEM_START)
        ret c
        ld bc,PROGRAM_START
        call is_below
        jr c,.system
        ld bc,(VARS)
        call is_below
        ret c
        ld bc,(STKEND)
        inc b
        call is_below
        ccf
        ret nc
        ld bc,run_again-HEAP_ROOM
        call is_below
        ret c
        ld bc,CEILING
        call is_below
        ccf
        ret
.system:
        ld a,h
        sub high(SYSTEM_START)
        or a
        ret nz
        ld bc,plain_system_variables
.range: ld a,(bc)               ; pairs of a first low byte and a count, ended by a count of 0
        inc bc
        ld d,a
        ld a,(bc)
        inc bc
        or a
        ret z
        push bc
        ld b,a
        ld a,l
        sub d
        cp b
        pop bc
        jr nc,.range
        ret

; Carry if HL is below BC.
is_below:
        ld a,l
        sub c
        ld a,h
        sbc a,b
        ret

; Waits until A frames have passed since the last call with the byte at HL.
pace:   ld c,a
    if ZX81
        bit 7,(iy+CDFLAG-ERR_NR) ; in FAST there are no frames
        ret z
.wait:  ld a,(FRAMES)
        ld b,a
        ld a,(hl)
        sub b
        cp c
        jr c,.wait
    else
.wait:  ld a,(FRAMES)
        ld b,a
        sub (hl)
        cp c
        jr nc,.done
        ei
        halt
        ld a,(FRAMES)           ; a program's own interrupts may not count frames
        cp b
        jr nz,.wait
        dec c
        jr .wait
.done:
    endif
        ld (hl),b
        ret
