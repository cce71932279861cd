; Moves the playing field one character to the left, and brings `thing` in on the right of `row`.
; It gives BASIC whatever has run into the ship.

ROWS    equ 20
SHIP    equ 3                   ; columns at the left that stay still
WIDTH   equ 32

scroll: ld hl,(D_FILE)
        ld de,1+WIDTH+1         ; past the first NEWLINE and the top row
        add hl,de
        xor a
        ld (met),a
        ld b,1                  ; the row
.next:  ld a,(hl)               ; is the ship on it?
        ld de,SHIP
        add hl,de
        or a
        jr z,.move
        ld a,(hl)
        ld (met),a

.move:  push bc
        ld d,h
        ld e,l
        inc hl
        ld bc,WIDTH-SHIP-1
        ldir
        pop bc
        inc hl                  ; past the row's NEWLINE

        ld a,(row)
        cp b
        ld a," "                ; strings are in the machine's own characters
        jr nz,.fill
        ld a,(thing)
.fill:  ld (de),a
        inc b
        ld a,b
        cp ROWS+1
        jr nz,.next

        ld bc,(met)             ; USR gives BC
        ret

row:    db 1
thing:  db "."
met:    dw 0
