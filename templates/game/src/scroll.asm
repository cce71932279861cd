; Moves rows 1 to 20 one cell to the left. The ship's two columns stay put.

scroll: ld a,1
.row:   push af
        rrca                    ; a row's number, rotated, holds both bytes of its address
        rrca
        rrca
        ld c,a
        and %11100000
        ld l,a
        ld a,c
        and %00000011
        add a,$58
        ld h,a
        ld a,(ATTR_P)           ; colours first: the new cell gets BASIC's PAPER and INK
        call slide

        pop af
        push af
        and %00011000
        add a,$40
        ld h,a
.line:  xor a                   ; then eight lines of pixels, 256 bytes apart
        call slide
        inc h
        ld a,h
        and 7
        jr nz,.line

        pop af
        inc a
        cp 21
        jr c,.row
        ret

; Slides the 32 bytes at HL, all but the first two, and puts A in the last.
slide:  push hl
        inc l
        inc l
        ld d,h
        ld e,l
        inc l
        ld bc,29
        ldir
        ld (de),a
        pop hl
        ret
