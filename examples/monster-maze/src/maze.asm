; Digs a new maze.
;
; The maze is 16 cells by 16 and fills one page of memory, so a place is one byte: 16 times the
; row plus the column. Row 0 and column 0 are solid, and since places wrap round they are the
; far walls too. Rooms lie where row and column are both odd, with doorways between them.

OPEN    equ 0
WALL    equ 1
EXIT    equ 2

START   equ $11
LOOPS   equ 10                  ; extra doorways, so that there are ways round Rex

; What a step adds to a place. Headings count clockwise from north.
steps:  db -16,1,16,-1

seed:   dw 1                    ; BASIC pokes this

new_maze:
        ld hl,maze
.fill:  ld (hl),WALL
        inc l
        jr nz,.fill
        call dig
        call add_loops
        call place_exit
        jr nz,new_maze

        call survey             ; Rex starts three quarters of the way to the farthest cell
        ld a,l
        srl a
        srl a
        sub l
        neg
        ld l,a
        ld a,(hl)
        ld (rex),a

        ld a,START
        ld (player),a
        ld a,(maze+START+1)     ; face east, or south if there is a wall that way
        inc a
        ld (heading),a
        ret

; Tunnels from room to room at random, and backs up when there is none left to break into.
dig:    ld hl,0
        push hl                 ; the stack holds the way back
        ld hl,maze+START
        ld (hl),OPEN
.room:  call random
        ld c,a
        ld b,4
.try:   inc c
        ld a,c
        call step_for
        ld e,a
        push hl
        add a,l
        ld l,a
        call is_edge
        jr z,.solid
        ld d,l
        ld a,l
        add a,e
        ld l,a
        ld a,(hl)
        cp WALL
        jr nz,.solid
        ld (hl),OPEN
        ld e,l
        ld l,d
        ld (hl),OPEN
        ld l,e
        jr .room
.solid: pop hl
        djnz .try
        pop hl
        ld a,h
        or a
        jr nz,.room
        ret

add_loops:
        ld b,LOOPS
.pick:  call random
        ld l,a
        ld h,high maze
        rrca                    ; a doorway has one of row and column odd
        rrca
        rrca
        rrca
        xor l
        rrca
        jr nc,.pick
        call is_edge
        jr z,.pick
        ld a,(hl)
        cp WALL
        jr nz,.pick
        ld (hl),OPEN
        djnz .pick
        ret

; Makes the farthest dead end the exit. Gives NZ if the maze has none.
place_exit:
        call survey
        ex de,hl
        ld h,high maze
.next:  dec e
        jr z,.none
        ld a,(de)
        ld c,a
        ld b,0                  ; the walls round it
        irp step,-16,1,16,-1
        ld a,c
        add a,step
        ld l,a
        ld a,b
        add a,(hl)
        ld b,a
        endr
        cp 3*WALL
        jr nz,.next
        ld l,c
        ld (hl),EXIT
        ret
.none:  inc e
        ret

; Queues every open cell, nearest to the start first. HL ends just past the last.
survey: ld a,START
        ld c,255
        jp spread

; Gives Z if place L is in the outer wall.
is_edge:
        ld a,l
        and $0F
        ret z
        ld a,l
        and $F0
        ret

; Turns heading A into its step.
step_for:
        push hl
        and 3
        add a,low steps
        ld l,a
        adc a,high steps
        sub l
        ld h,a
        ld a,(hl)
        pop hl
        ret

; Gives a random byte in A. The seed becomes 261*seed+13849, which visits every 16-bit value.
random: push hl,de
        ld hl,(seed)
        ld d,h
        ld e,l
        add hl,hl
        add hl,hl
        add hl,de
        ld a,h
        add a,e
        ld h,a
        ld de,13849
        add hl,de
        ld (seed),hl
        ld a,h
        pop de,hl
        ret

; INC H goes from a cell of the maze to its scent.
        align 256
maze:   ds 256
scent:  ds 256
queue:  ds 256
