; Travels after the program's last line, and moves the code that follows it to the top of RAM.
; Each piece is taken out of the program once it has been copied, so none takes room twice.

unpack: db SIGNATURE
        ld hl,(RAMTOP)
        ld de,OUR_RAMTOP
        or a
        sbc hl,de
        jr z,.has_room          ; an earlier run has left it so
        add hl,de
        ld de,LEAST_RAMTOP
        or a
        sbc hl,de
        ret c
.has_room:
        ld hl,(STKEND)
        ld de,HIGHEST_STKEND
        sbc hl,de
        ret nc
    if ZX81
        call SET_FAST           ; the display file is about to move
    endif
        ld hl,CODE_SIZE
.next:  ld bc,PIECE_SIZE
        or a
        sbc hl,bc
        jr nc,.copy
        add hl,bc
        ld b,h
        ld c,l
        ld hl,0
.copy:  push hl
        ld de,.code
        add hl,de
        push hl
        push bc
        ex de,hl
        ld hl,ORIGIN-.code
        add hl,de
        ex de,hl
.odd:   ld a,c
        and 7
        jr z,.eights
        ldi
        jp pe,.odd
        jr .copied
.eights:
        rept 8
        ldi
        endr
        jp pe,.eights
.copied:
        pop bc
    if ZX81
        pop hl
        call RECLAIM_2
    else
        pop de                  ; as RECLAIM_2, which would take as long again as the copy
        ld hl,VARS
.pointer:
        ld a,e
        sub (hl)
        inc hl
        ld a,d
        sbc a,(hl)
        jr nc,.stays
        dec hl
        ld a,(hl)
        sub c
        ld (hl),a
        inc hl
        ld a,(hl)
        sbc a,b
        ld (hl),a
.stays: inc hl
        ld a,l
        cp low(STKEND+2)
        jr nz,.pointer
        ld hl,(STKEND)
        sbc hl,de
        inc hl
        push hl
        ld h,d
        ld l,e
        add hl,bc
        pop bc
        ldir
    endif
        pop hl
        ld a,h
        or l
        jr nz,.next
        jp FIRST_RUN
.code:
