; Rex hunts by smell. The player's scent spreads along the passages, one weaker with each cell,
; and Rex walks to wherever it is strongest.

NOSE    equ 16                  ; the scent's strength at the player

rex:    db 0                    ; his place
pace:   db 6                    ; views to each of his steps; BASIC pokes this
rest:   db 0                    ; views until the next
stride: db 0                    ; counts his steps, to swing his legs
course: db 0                    ; his heading when he smells nothing

; Spreads a scent of strength C from place A. HL ends just past the last cell in the queue.
spread: ld hl,scent
        ld b,256/8
.clear: rept 8
        ld (hl),0
        inc l
        endr
        djnz .clear
        ld l,a
        ld (hl),c
        ld de,queue             ; DE adds cells to the queue, and HL takes them
        ld (de),a
        ld h,d
        ld l,e
        inc e

.cell:  push hl
        ld b,(hl)
        ld l,b
        ld h,high scent
        ld c,(hl)
        dec c
        jr z,.done
        irp step,-16,1,16,-1
        ld a,b
        add a,step
        ld l,a
        ld h,high maze
        ld a,(hl)
        inc h
        or (hl)
        jr nz,.taken            ; it is a wall, or has its scent
        ld (hl),c
        ld a,l
        ld (de),a
        inc e
.taken:
        endr
.done:  pop hl
        inc l
        ld a,l
        cp e
        jr nz,.cell
        ret

leave_scent:
        ld a,(player)
        ld c,NOSE
        jr spread

; Gives the scent at Rex's feet in A, with Z if there is none.
sniff:  ld a,(rex)
        ld l,a
        ld h,high scent
        ld a,(hl)
        or a
        ret

; Gives Rex his turn.
prowl:  ld hl,rest
        dec (hl)
        ret nz
        ld a,(pace)
        ld (hl),a
        ld hl,stride
        inc (hl)
        call sniff
        jr z,wander
        ld c,a
        ld e,l
        ld b,4
.try:   ld a,b
        call step_for
        add a,e
        ld l,a
        ld a,c
        cp (hl)
        jr c,move_rex
        djnz .try
        ret

; With nothing to follow he goes any way but back, unless he must.
wander: ld e,l
        ld h,high maze
        ld a,(course)
        xor 2
        ld d,a                  ; the way back
        call random
        ld c,a
        ld b,4
.try:   inc c
        ld a,c
        and 3
        cp d
        jr z,.next
        call .look
        jr z,move_rex
.next:  djnz .try
        ld a,d
        call .look
        jr move_rex
.look:  ld (course),a
        call step_for
        add a,e
        ld l,a
        ld a,(hl)
        or a
        ret

move_rex:
        ld a,l
        ld (rex),a
        ret
