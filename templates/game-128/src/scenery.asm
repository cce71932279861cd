; Draws the bottom three rows from a tile that is in another page.

PAGING_PORT equ $7FFD
TILE_WIDTH  equ 4               ; cells
FIRST_CELL  equ $50A0           ; row 21
FIRST_INK   equ $5AA0

draw_scenery:
        ld a,(BANKM)            ; the port cannot be read, so the system keeps what it has
        push af
        and %11111000
        or $$town               ; the number of that label's page
        call page_in

        ld hl,town
        ld c,%01000011          ; bright magenta
        ld a,(scene)
        or a
        jr z,.colour
        ld hl,forest
        ld c,%01000100          ; bright green
.colour:
        ld de,FIRST_INK
        ld a,c
.ink:   ld (de),a
        inc e
        jr nz,.ink

        ld de,FIRST_CELL
.tile:  push hl
        ld c,TILE_WIDTH
.cell:  ld b,8
.line:  ld a,(hl)
        ld (de),a
        inc hl
        inc d                   ; a cell's lines are 256 bytes apart
        djnz .line
        ld d,high FIRST_CELL
        inc e
        dec c
        jr nz,.cell
        ld a,e
        and 31
        jr z,.next_row
        pop hl                  ; the same cells again, all the way across
        jr .tile
.next_row:
        pop bc
        or e
        jr nz,.tile

        pop af
; An interrupt may page by BANKM, so that is changed first.
page_in:
        ld (BANKM),a
        ld bc,PAGING_PORT
        out (c),a
        ret

scene:  db 0
