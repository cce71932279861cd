; The end of every model's ROM.

; The interpreter passes time by stacking the registers and a count, and jumping to one of these.
; Copying the display onto itself changes nothing, but waits for the beam as real work would.
spend_contended:
        ldir
spend:  pop bc
.count: dec bc
        ld a,b
        or c
        jr nz,.count
        pop hl
        pop de
        pop bc
        pop af
        ret

sleep:  halt
        ret

; Returning here carries on with whatever the interpreter was doing.
resume  equ $
