; Drawing, on the TS1000 family with 16K. Each routine keeps BC, DE and HL.
; While there is a picture, the ROM needs IX, IY and AF' for itself.

prepare_screen:
        jp SLOW

; Draws the tile A at the place HL.
draw_tile:
        push de
        push hl
        ld hl,tiles
        ld e,a
        ld d,0
        add hl,de
        ld a,(hl)
        pop hl
        pop de

; Draws the character A at the place HL.
draw_character:
        push de
        push hl
        ld d,h
        ld e,l
        add hl,hl               ; H becomes the row
        add hl,hl
        add hl,hl
        ld l,h
        ld h,0
        add hl,de               ; every row starts with a NEWLINE
        ld de,(D_FILE)
        add hl,de
        inc hl
        ld (hl),a
        pop hl
        pop de
        ret

; For EMPTY, WALL, APPLE and SNAKE, in the machine's own characters.
tiles:  db " ▒*█"
