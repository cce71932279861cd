; Snake: eat the apples, and miss the walls and your tail.
; A place is a cell of the screen, counted from the top left. screen.asm draws them.

WIDTH   equ 32
HEIGHT  equ 24
MIDDLE  equ 12*WIDTH+WIDTH/2
DELAY   equ 7                   ; frames between moves

; What the board holds. A part of the snake is SNAKE plus the way to the next part.
EMPTY   equ 0
WALL    equ 1
APPLE   equ 2
SNAKE   equ 3

UP      equ 0                   ; opposites differ only in bit 0
DOWN    equ 1
LEFT    equ 2
RIGHT   equ 3

start:  call prepare_screen
        call new_game
invite: ld hl,MIDDLE+2*WIDTH-7
        ld de,invitation
        call print
.wait:  call next_frame
        call random             ; so that no two games are alike
        ld a,$BF                ; the half-row that ENTER is in
        in a,($FE)
        rra
        jr c,.wait
        call new_game

play:   ld b,DELAY
.wait:  call next_frame
        call steer
        djnz .wait
        call move
        jr nc,play

game_over:
        ld hl,MIDDLE-2*WIDTH-7
        ld de,the_end
        call print
        jr invite

new_game:
        ld hl,0
.cell:  call first_tile
        call put
        inc hl
        ld a,h
        cp WIDTH*HEIGHT/256
        jr nz,.cell

        ld hl,0
        ld (score),hl
        ld de,heading_text
        call print
        ld hl,MIDDLE-8
        ld (head),hl
        ld (tail),hl
        ld a,SNAKE+RIGHT
        call put
        ld a,RIGHT
        ld (heading),a
        ld (wanted),a
        ld a,3
        ld (growth),a
        jp drop_apple

; Gives in A what the place HL holds at the start: a wall round all but the top row.
first_tile:
        ld de,-WIDTH
        ex de,hl
        add hl,de               ; sets carry unless it is in the top row
        ex de,hl
        ld a,EMPTY
        ret nc
        push hl
        ld hl,-WIDTH
        add hl,de
        jr nc,.wall
        ld de,-(HEIGHT-3)*WIDTH
        add hl,de
        jr c,.wall
        ld a,l
        inc a
        and WIDTH-2             ; zero in the first and last columns
        ld a,EMPTY
        jr nz,.done
.wall:  ld a,WALL
.done:  pop hl
        ret

; Notes the way that a key asks for, unless it is straight back. Keeps B.
steer:  ld hl,keys
        ld c,UP
.key:   ld a,(hl)
        inc hl
        in a,($FE)
        and (hl)
        inc hl
        jr nz,.next
        ld a,(heading)
        xor 1
        cp c
        jr z,.next
        ld a,c
        ld (wanted),a
.next:  inc c
        bit 2,c
        jr z,.key
        ret

; Moves the snake one cell. Sets carry if it has crashed.
move:   ld a,(wanted)
        ld (heading),a
        add a,SNAKE
        ld hl,(head)
        call put
        call follow
        call look
        or a                    ; EMPTY
        jr z,.go
        cp APPLE
        scf
        ret nz

.go:    push af
        ld (head),hl
        ld a,SNAKE
        call put
        pop af
        or a
        call nz,eat

        ld hl,growth            ; while it grows, the tail stays put
        ld a,(hl)
        or a
        jr z,.trim
        dec (hl)
        ret
.trim:  ld hl,(tail)
        push hl
        call follow
        ld (tail),hl
        pop hl
        xor a
        call put
        or a
        ret

eat:    ld hl,growth
        inc (hl)
        inc (hl)
        ld hl,(score)
        inc hl
        ld (score),hl
        ld de,SCORE_PLACE
        ld bc,-100
        call digit
        ld bc,-10
        call digit
        ld bc,-1
        call digit

drop_apple:
        call random
        ld a,h
        and 3
        cp WIDTH*HEIGHT/256
        jr nc,drop_apple
        ld h,a
        call look
        or a
        jr nz,drop_apple
        ld a,h
        or a
        jr nz,.drop
        ld a,l
        cp WIDTH                ; not among the score
        jr c,drop_apple
.drop:  ld a,APPLE
        jr put

; Takes -BC from HL as often as it goes, and prints how often at the place DE, which moves on.
digit:  ld a,"0"-1
.count: inc a
        add hl,bc
        jr c,.count
        sbc hl,bc
        ex de,hl
        call draw_character
        inc hl
        ex de,hl
        ret

; Moves HL from a part of the snake to the next.
follow: call look
        push hl
        add a,a
        ld e,a
        ld d,0
        ld hl,steps-2*SNAKE
        add hl,de
        ld e,(hl)
        inc hl
        ld d,(hl)
        pop hl
        add hl,de
        ret

; Gives in A what the place HL holds.
look:   ex de,hl
        ld hl,board
        add hl,de
        ld a,(hl)
        ex de,hl
        ret

; Puts A at the place HL, on the board and on the screen.
put:    ex de,hl
        ld hl,board
        add hl,de
        ld (hl),a
        ex de,hl
        cp SNAKE
        jp c,draw_tile
        ld a,SNAKE
        jp draw_tile

; Prints the text at DE, which ends with $FF, from the place HL.
print:  ld a,(de)
        cp $FF
        ret z
        call draw_character
        inc hl
        inc de
        jr print

; Gives the next number in HL: five times the last, plus one, with its bytes swapped.
random: ld hl,(SEED)
        ld d,h
        ld e,l
        add hl,hl
        add hl,hl
        add hl,de
        inc hl
        ld (SEED),hl
        ld a,h
        ld h,l
        ld l,a
        ret

next_frame:
        ld hl,FRAMES
        ld a,(hl)
.same:  cp (hl)
        jr z,.same
        ret

        include "screen.asm"

; For each way, its key's half-row and bit: Q, A, O and P.
keys:   db $FB,1, $FD,1, $DF,2, $DF,1
steps:  dw -WIDTH, WIDTH, -1, 1

heading_text: db " SNAKE  KEYS Q A O P  SCORE 000",$FF
SCORE_PLACE   equ 28
invitation:   db " PRESS  ENTER ",$FF
the_end:      db "  GAME  OVER  ",$FF

head:    dw 0
tail:    dw 0
score:   dw 0
heading: db RIGHT
wanted:  db RIGHT
growth:  db 0
board:   ds WIDTH*HEIGHT
