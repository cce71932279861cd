; Colours. Each has a permanent setting, and a temporary one that printing and drawing use.

use_upper_colours:
        res 0,(iy+TV_FLAG-ERR_NR)
reset_colours:
        ld hl,(ATTR_P)
        ld (ATTR_T),hl
        ld hl,P_FLAG
        ld a,(hl)
        rrca
        xor (hl)
        and $55
        xor (hl)
        ld (hl),a
        ret

keep_colours:
        ld hl,(ATTR_T)
        ld (ATTR_P),hl
        ld hl,P_FLAG
        ld a,(hl)
        rlca
        xor (hl)
        and $AA
        xor (hl)
        ld (hl),a
        ret

; The colour whose control code is A, with the value in HL. Contrast, transparency and mistakes are
; left to the ROM.
set_colour:
        inc h
        dec h
        jp nz,error_range
        ld b,a
        ld c,l
        call is_plain_channel
        jr nz,.by_rom
        ld a,b
        sub CODE_INK+2
        jr nc,.switch
        ld de,$1007             ; its bit of P_FLAG, and its bits of an attribute
        rra
        ld a,c
        jr nc,.colour
        ld de,$4038
        add a,a
        add a,a
        add a,a
.colour:
        ld l,a
        ld a,c
        cp 8
        jr nc,.by_rom
        ld a,l
.attribute:
        ld hl,ATTR_T
        call .merge
        inc hl
        xor a
        call .merge
        xor a
        ld e,d
.flag:  ld hl,P_FLAG
.merge: xor (hl)
        and e
        xor (hl)
        ld (hl),a
        ret
.switch:
        ld hl,.bits
        ld e,a
        ld d,0
        add hl,de
        ld e,(hl)
        ld a,c
        cp 2
        jr nc,.by_rom
        neg
        bit 7,e
        jr nz,.attribute
        bit 6,e
        jr nz,.attribute
        jr .flag
.by_rom:
        push bc
        ld a,b
        call print_by_rom
        pop bc
        ld a,c
        jp print_by_rom
.bits:  db $80,$40,$04,$01

; Gives the temporary colours to the cell of the byte at HL. Keeps BC and L.
colour_cell:
        ld a,h
        rrca
        rrca
        rrca
        and 3
        or $58
        ld h,a
        ld de,(ATTR_T)
        ld a,(hl)
        xor e
        and d
        xor e
        ld (hl),a
        ld a,(P_FLAG)
        and $50
        ret z
        ld e,a
        ld a,(hl)
        bit 6,e
        jr z,.ink
        and $C7
        bit 2,a
        jr nz,.ink
        or $38
.ink:   bit 4,e
        jr z,.store
        and $F8
        bit 5,a
        jr nz,.store
        or 7
.store: ld (hl),a
        ret

border: ld a,h
        or a
        jp nz,error_range
        ld a,l
        call note_caller
        jp BORDER_A
