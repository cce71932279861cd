; Points and straight lines, and reading the screen back.

; Drawing changes only the ink of a cell, unless the statement says otherwise.
begin_graphics:
        call use_upper_colours
        res 6,(hl)
        dec hl
        ld a,(hl)
        or $F8
        ld (hl),a
        ret

; HL = the byte that holds the point at B,C, and B = its bit.
pixel_address:
        ld a,175
        sub c
        jp c,error_range
        ld c,a
        and 7
        ld h,a
        ld a,c
        rra
        scf
        rra
        or a
        rra
        and $58
        or h
        ld h,a
        ld a,c
        rla
        rla
        and $E0
        ld l,a
        ld a,b
        rrca
        rrca
        rrca
        and 31
        or l
        ld l,a
        ld a,b
        and 7
        ld b,a
        inc b
        ld a,1
.bit:   rrca
        djnz .bit
        ld b,a
        ret

; PLOT B,C.
plot:   ld l,b
        ld h,c
        ld (COORDS),hl
        call pixel_address
        call plot_pixel
        call colour_cell
        jp reset_colours

; Keeps BC, DE and HL.
plot_pixel:
        ld a,(P_FLAG)
        and 5
        jr nz,.mixed
        ld a,(hl)
        or b
        ld (hl),a
        ret
.mixed: cp 5
        ret z
        rra
        ld a,(hl)
        jr c,.flip
        or b
.flip:  xor b
        ld (hl),a
        ret

; DRAW DE,HL.
draw:   call draw_line
        jp reset_colours

; Bresenham's line from the last point. One that leaves the screen is the ROM's, to fail as it does.
; HL and B are the pixel; D and E say which way it goes up and across. D' is the longer distance, E'
; the shorter, C' the error and B' the points left.
draw_line:
        call check_offset
        ex de,hl
        call check_offset
    if !ROM_LINES
        ld bc,(COORDS)
        ld a,175
        cp b
        jr c,.by_rom
        ld a,c
        add a,l
        ld c,a
        ld a,h
        adc a,0
        jr nz,.by_rom
        ld a,b
        add a,e
        ld b,a
        ld a,d
        adc a,0
        jr nz,.by_rom
        ld a,b
        cp 176
        jr c,.within
    endif
.by_rom:
        ld a,h
        or 1
        push af
        call abs_word
        ld c,l
        ex de,hl
        ld a,h
        or 1
        ld d,a
        call abs_word
        ld b,l
        pop af
        ld e,a
        call note_caller
        jp DRAW_LINE_1
    if !ROM_LINES
.within:
        push hl
        push de
        ld e,h
        ld hl,(COORDS)
        ld (COORDS),bc
        ld b,l
        ld c,h
        call pixel_address
        exx
        pop hl
        call abs_word
        ld e,l
        pop hl
        call abs_word
        ld d,l
        ld a,d
        cp e
        jr nc,.wide
        ld d,e
        ld e,l
.wide:  sbc a,a                 ; $FF if every step goes up or down
        ld l,a
        ld b,d
        ld c,d
        srl c
        inc b
        exx
        ld c,l                  ; the low byte of the last cell that was coloured: none near here
        inc c
        inc c
        exx
        jr .count
.next:  ld a,c
        add a,e
        jr c,.diagonal
        cp d
        jr nc,.diagonal
        ld c,a
        bit 0,l
        exx
        jr z,.across
        call .climb
        jr .plot
.diagonal:
        sub d
        ld c,a
        exx
        call .climb
.across:
        bit 7,e
        jr nz,.left
        rrc b
        jr nc,.plot
        inc l
        jr .plot
.left:  rlc b
        jr nc,.plot
        dec l
.plot:  call plot_pixel
        ld a,l
        cp c
        jr z,.plotted
        ld c,l
        push hl
        push de
        call colour_cell
        pop de
        pop hl
.plotted:
        exx
.count: djnz .next
        ret
.climb: bit 7,d
        jr nz,.down
        ld a,h
        dec h
        and 7
        ret nz
        ld a,l
        sub 32
        ld l,a
        ret c
        ld a,h
        add a,8
        ld h,a
        ret
.down:  inc h
        ld a,h
        and 7
        ret nz
        ld a,l
        add a,32
        ld l,a
        ret c
        ld a,h
        sub 8
        ld h,a
        ret
    endif

; HL = POINT (B,C).
point_at:
        call pixel_address
        ld a,(hl)
        and b
        ld hl,0
        ret z
        inc l
        ret

; L = the low byte of the addresses of the cell at B,C, and A = its third of the screen times eight.
; Nothing checks them, so their bits overlap.
cell_address:
        ld a,b
        rrca
        rrca
        rrca
        and $E0
        xor c
        ld l,a
        ld a,b
        and $18
        ret

; HL = ATTR (B,C).
attribute_at:
        call cell_address
        rrca
        rrca
        rrca
        or $58
        ld h,a
        ld l,(hl)
        ld h,0
        ret

; HL = the key of SCREEN$ (B,C). A middle row is tried first, since it tells most shapes apart.
screen_key:
        call cell_address
        or $40+4
        ld d,a
        ld e,l
        ld hl,(CHARS)
        inc h
        ld bc,4
        add hl,bc
        ld b,96
.next:  ld a,(de)
        xor (hl)
        ld c,a
        inc a
        cp 2
        jr c,.check
.other: ld a,l
        add a,8
        ld l,a
        jr nc,.count
        inc h
.count: djnz .next
        ld hl,NO_CHARACTER
        ret
.check: push hl
        push de
        dec hl
        dec hl
        dec hl
        dec hl
        res 2,d
.row:   ld a,(de)
        xor (hl)
        xor c
        jr nz,.differs
        inc hl
        inc d
        ld a,d
        and 7
        jr nz,.row
.differs:
        pop de
        pop hl
        jr nz,.other
        ld h,a
        ld a,128
        sub b
        ld l,a
        ret
