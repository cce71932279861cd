; The chase. `USR @play` runs it, and gives BASIC one of these when it is over.

BROKEN  equ 0                   ; BREAK was pressed
CAUGHT  equ 1
ESCAPED equ 2

FRAMES_A_VIEW equ 10            ; six views a second on the TS1000
STEP_POINTS   equ 5
EXIT_POINTS   equ 200

player:  db 0                   ; the player's place
heading: db 0
score:   dw 0
views:   db 0                   ; counts the views drawn
began:   db 0                   ; FRAMES at the start of this one
held:    db 0                   ; the key that is down
pressed: db 0,0                 ; presses that have yet to be obeyed, oldest first

play:   xor a
        ld (rest),a             ; 256 views to look round before Rex stirs, unless you move
        ld (pressed),a
        ld (pressed+1),a
.view:  ld a,(FRAMES)
        ld (began),a
        call obey
        ld a,(player)
        ld l,a
        ld h,high maze
        ld a,(hl)
        cp EXIT
        jr z,.escaped
        call leave_scent
        call prowl
        call draw_view
        call draw_panel
        ld hl,views
        inc (hl)
        call sniff
        cp NOSE
        ld bc,CAUGHT
        ret z

.wait:  call listen
        ld hl,FRAMES            ; it counts down
        ld a,(began)
        sub (hl)
        cp FRAMES_A_VIEW
        jr c,.wait
        call BREAK_KEY
        jr c,.view
        ld bc,BROKEN
        ret

.escaped:
        ld de,EXIT_POINTS
        call add_points
        call draw_panel
        ld bc,ESCAPED
        ret

; Notes the keys. The drawing calls this too, so that a quick tap is never missed.
listen: push hl,de,bc
        ld bc,(LAST_K)
        ld a,c
        inc a
        jr z,.note              ; nothing is down
        call DECODE
        ld a,0
        jr nc,.note             ; several keys are
        ld a,(hl)
.note:  ld hl,held
        cp (hl)
        ld (hl),a
        jr z,.done
        or a
        jr z,.done
        ld c,a
        ld hl,pressed
        ld a,(hl)
        or a
        jr z,.keep
        inc hl                  ; a turn and a step may both come within one view
.keep:  ld (hl),c
.done:  pop bc,de,hl
        ret

; A press turns or steps once. Holding 7 keeps walking.
obey:   ld hl,(pressed)
        ld a,l
        ld l,h
        ld h,0
        ld (pressed),hl
        ld hl,heading
        cp "5"
        jr z,.left
        cp "8"
        jr z,.right
        cp "7"
        jr z,walk
        ld a,(held)
        cp "7"
        jr z,walk
        ret
.left:  dec (hl)
        ret
.right: inc (hl)
        ret

walk:   ld a,(heading)
        call step_for
        ld hl,player
        add a,(hl)
        ld e,a
        ld d,high maze
        ld a,(de)
        cp WALL
        ret z
        ld (hl),e

        ld a,(pace)             ; the first step wakes Rex
        ld hl,rest
        cp (hl)
        jr nc,.awake
        ld (hl),a
.awake: call sniff
        ret z
        ld de,STEP_POINTS
add_points:
        ld hl,(score)
        add hl,de
        ld (score),hl
        ret
