; The game's heartbeat. `USR @tick` moves the river on, and waits until `delay` frames have passed
; since the last tick. It gives 1 if SPACE or the fire button went down meanwhile, and otherwise 0.

RIVER       equ $5000+2*32+6    ; row 18, column 6
RIVER_ROWS  equ 4
RIVER_WIDTH equ 20

AY_SELECT  equ $F5
JOYSTICK_1 equ $01F6            ; read through the sound chip's register 14
SPACE_ROW  equ $7FFE

tick:   ld de,RIVER
        ld c,RIVER_ROWS
.row:   ld b,8
.line:  ld hl,RIVER_WIDTH-1
        add hl,de
        ld a,(hl)               ; the pixel that leaves on the right comes in on the left
        rra
        ld h,d
        ld l,e
        rept RIVER_WIDTH
        rr (hl)
        inc l
        endr
        inc d                   ; a row's lines of pixels are 256 bytes apart
        djnz .line
        ld hl,32-8*256
        add hl,de
        ex de,hl
        dec c
        jr nz,.row

        ld e,0                  ; bit 0 is set by a press
.wait:  ld a,14
        out (AY_SELECT),a
        ld bc,JOYSTICK_1
        in d,(c)
        rlc d                   ; the button, like SPACE, is now bit 0 and is 0 while down
        ld bc,SPACE_ROW
        in a,(c)
        and d
        ld hl,was_up
        ld d,(hl)
        ld (hl),a
        cpl
        and d
        or e
        ld e,a

        ld hl,last
        ld a,(FRAMES)
        ld d,a
        sub (hl)
        ld hl,delay
        cp (hl)
        jr c,.wait

        ld a,d
        ld (last),a
        ld a,e
        and 1
        ld c,a                  ; USR gives BC
        ld b,0
        ret

delay:  db 4                    ; BASIC pokes this
last:   db 0                    ; FRAMES at the last tick
was_up: db 0
