; The keyboard, the clock, sound and the joysticks.

; HL = the key of INKEY$.
inkey_key:
        xor a
        in a,($FE)
        cpl
        and 31
        jr z,.none
        call KEY_SCAN
        jr nz,.none
        call K_TEST
        jr nc,.none
        ld e,a
        ld d,$FF                ; letters, and not keywords
        ld c,0
        call K_DECODE
        ld l,a
        ld h,0
        ret
.none:  ld hl,NO_CHARACTER
        ret

pause:  ld b,h
        ld c,l
    if TIMEX
        res 5,(iy+FLAGS-ERR_NR)
    endif
        jp PAUSE_1

; BEEP with the numbers at DE and HL.
beep:   push hl
        call stack_number
        pop de
        call stack_number
        jp BEEP

    if BASIC_128

; OUT DE,L.
write_port:
        ld b,d
        ld c,e
        out (c),l
        bit 7,b                 ; the paging port has bits 15 and 1 low
        ret nz
        bit 1,c
        ret nz

; 128 BASIC changes ROMs after each statement, which sends BANKM to the paging port. So a POKE of
; BANKM pages, and an OUT alone is undone.
follow_bankm:
        bit 4,(iy+FLAGS-ERR_NR)
        ret z
        call SWAP
        jp SWAP

    endif

    if TIMEX

; SOUND DE,HL.
sound:  ld a,e
        cp 17
        ld a,REPORT_NONSENSE
        jp nc,raise
        ld a,e
        out ($F5),a
        ld a,l
        out ($F6),a
        ret

; HL = STICK (B,C).
stick:  ld a,b
        dec a
        ld e,a
        ld a,c
        dec a
        or e
        cp 2
        jp nc,error_argument
        ld a,14
        out ($F5),a
        ld a,c
        in a,($F6)
        cpl
        ld h,0
        djnz .button
        and 15
        ld l,a
        cp 15                   ; all four directions at once count as none
        ret nz
        ld l,h
        ret
.button:
        rlca
        and 1
        ld l,a
        ret

    endif
