; Draws what the player sees on a canvas, a column at a time, and then shows it all at once.
;
; Each cell ahead has a band of columns on the left and a band on the right. A wall beside the
; cell slopes towards the middle. Where there is none, the player sees the wall of the side passage.

SIZE    equ 24                  ; the canvas is square; its top and bottom rows are not shown
MIDDLE  equ SIZE/2
GREY    equ 8
INVERSE equ 128

; The column where each cell's band begins, from the player's own to the farthest in sight.
bands:  db 0,2,6,8,9,10,11
SIGHT   equ 6

; How a column of wall looks: its top, its middle and its foot.
left_wall:  db "▙█▛"
right_wall: db "▟█▜"
facing:     db GREY,GREY,GREY
sign:       db "█?█"
exit_word:  db "EXIT"

; Rex at each distance, with his left foot forward and then his right.
pose    macro left, right
        dw left
        db left ## _width, left ## _height
        dw right
        db right ## _width, right ## _height
        endm
poses:  pose jaws,jaws
        pose rex1,rex1_step
        pose rex2,rex2_step
        pose rex3,rex3_step
        pose rex4,rex4_step
        pose rex5,rex5_step

place:  db 0                    ; the cell being drawn
depth:  db 0                    ; how far ahead that is
seen:   db 0                    ; how far ahead Rex is, or SIGHT if he is not in view

draw_view:
        ld a,SIGHT
        ld (seen),a
        xor a
        ld (depth),a
        ld a,(player)
.cell:  ld (place),a
        ld e,a
        ld a,(depth)
        ld c,a
        ld b,0
        ld hl,bands
        add hl,bc
        ld b,(hl)               ; the band runs from column B up to column C
        inc hl
        ld c,(hl)
        cp SIGHT
        jr z,.wall
        ld d,high maze
        ld a,(de)
        cp WALL
        jr z,.wall
        cp EXIT
        jr z,.exit

        ld a,(rex)
        cp e
        jr nz,.sides
        ld a,(depth)
        ld (seen),a
.sides: call draw_band
        call listen
        ld hl,depth
        inc (hl)
        xor a
        call beside
        ld a,l
        jr .cell

.wall:  call draw_end
        jr .rex
.exit:  call draw_exit
.rex:   call listen
        call draw_rex
        jp show_canvas

; Points HL at the cell next to `place`, A quarter turns clockwise from straight ahead.
beside: ld hl,heading
        add a,(hl)
        call step_for
        ld hl,place
        add a,(hl)
        ld l,a
        ld h,high maze
        ret

draw_band:
        ld a,-1
        ld de,left_wall
        call .side
        ld e,b
        call draw_column
        ld a,1
        ld de,right_wall
        call .side
        ld d,a
        ld a,SIZE-1
        sub b
        ld e,a
        ld a,d
        call draw_column
        inc b
        ld a,b
        cp c
        jr nz,draw_band
        ret
.side:  call beside
        ld a,(hl)
        ex de,hl
        or a
        ld a,b
        ret nz
        ld hl,facing
        ld a,c
        ret

; Fills the middle, from column B to its mirror image, with a wall that faces the player.
draw_end:
        ld e,b
.next:  ld hl,facing
        call draw_across
        jr nz,.next
        ret

; The exit is the same, but covered with a flashing sign.
draw_exit:
        ld e,b
.next:  push de
        ld a,e
        add a,2                 ; the word is whole in the middle
        and 3
        ld e,a
        ld d,0
        ld hl,exit_word
        add hl,de
        pop de
        ld a,(views)
        rrca
        rrca
        and INVERSE
        or (hl)
        ld (sign+1),a
        ld hl,sign
        call draw_across
        jr nz,.next
        ret

; Draws column E of a wall that began at column B, and goes on to the next. Gives Z after the last.
draw_across:
        ld a,b
        call draw_column
        inc e
        ld a,e
        add a,b
        cp SIZE
        ret

; Draws column E with the look at HL, leaving A blank rows of roof and as many of floor.
draw_column:
        push bc,de
        push hl
        ld d,0
        ld hl,canvas
        add hl,de
        ld e,SIZE
        ld c,a
        call .blank
        ex (sp),hl
        ld a,(hl)
        inc hl
        ex (sp),hl
        ld (hl),a
        add hl,de
        ld a,MIDDLE-1
        sub c
        ld b,a
        ex (sp),hl
        ld a,(hl)
        inc hl
        ex (sp),hl
        call nz,.fill
        ex (sp),hl
        ld a,(hl)
        pop hl
        ld (hl),a
        add hl,de
        call .blank
        pop de,bc
        ret
.blank: ld a,c
        or a
        ret z
        ld b,c
.space: ld (hl),d
        add hl,de
        djnz .space
        ret
.fill:  ld (hl),a               ; B pairs of rows
        add hl,de
        ld (hl),a
        add hl,de
        djnz .fill
        ret

; Draws Rex in the middle of the canvas, if he is in view. His picture's grey is transparent.
draw_rex:
        ld a,(seen)
        cp SIGHT
        ret z
        ld hl,stride
        ld c,(hl)
        rr c
        rla
        add a,a
        add a,a
        ld c,a
        ld b,0
        ld hl,poses
        add hl,bc
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld b,(hl)               ; his width and height
        inc hl
        ld c,(hl)
        push de

        ld hl,canvas+MIDDLE*SIZE+MIDDLE
        ld de,-MIDDLE           ; up half a row for each of his rows, since he has an even number
        ld a,c
.up:    add hl,de
        dec a
        jr nz,.up
        ld a,b
        srl a
        neg
        ld e,a
        add hl,de
        pop de

.row:   push bc,hl
.char:  ld a,(de)
        and ~INVERSE
        cp GREY
        jr z,.clear
        ld a,(de)
        ld (hl),a
.clear: inc de
        inc hl
        djnz .char
        pop hl
        ld c,SIZE
        add hl,bc
        pop bc
        dec c
        jr nz,.row
        jp listen

canvas: ds SIZE*SIZE
