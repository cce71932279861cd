; Drawing, on the TS2068 and the Spectrum. Each routine keeps BC, DE and HL.

PIXELS      equ $4000
COLOURS     equ $5800
TEXT_COLOUR equ %01001111       ; bright white on blue

prepare_screen:
        xor a
        out ($FE),a             ; a black border
        ret

; Draws the character A at the place HL.
draw_character:
        push bc
        push de
        push hl
        ld de,(CHARS)
        ld c,TEXT_COLOUR
        jr draw

; Draws the tile A at the place HL.
draw_tile:
        push bc
        push de
        push hl
        ld hl,tile_colours
        ld e,a
        ld d,0
        add hl,de
        ld c,(hl)
        ld de,tile_shapes

; Draws shape A of those at DE in the colour C, at the place that is on the stack.
draw:   ld l,a
        ld h,0
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,de
        ex de,hl

        pop hl
        push hl
        ld a,h                  ; which third of the screen
        add a,COLOURS/256
        ld b,h
        ld h,a
        ld (hl),c
        ld a,b
        add a,a
        add a,a
        add a,a
        add a,PIXELS/256
        ld h,a

        ld b,8
.line:  ld a,(de)
        ld (hl),a
        inc de
        inc h                   ; a cell's lines are 256 bytes apart
        djnz .line
        pop hl
        pop de
        pop bc
        ret

; For EMPTY, WALL, APPLE and SNAKE.
tile_colours:
        db %00000000, %00010110, %01000010, %01000100
tile_shapes:
        db $00,$00,$00,$00,$00,$00,$00,$00
        db $FF,$08,$08,$08,$FF,$80,$80,$80
        db $0C,$10,$6E,$FF,$FF,$FF,$7E,$34
        db $3C,$7E,$E7,$DB,$DB,$E7,$7E,$3C
