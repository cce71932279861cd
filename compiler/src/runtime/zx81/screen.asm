; The display file: a NEWLINE, then 24 rows that each end in one and may be any length up to 32.
; It is being shown while it changes, so it must never have fewer NEWLINEs before the variables.

; HL = the start of line B, as S_POSN counts them. Z if every row is full. Keeps BC.
find_row:
        ld hl,(D_FILE)
        ld de,DISPLAY_SIZE
        add hl,de
        ld de,(VARS)
        sbc hl,de
        jr nz,.search
        ld l,b
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,hl
        ld a,l
        add a,b
        ld l,a
        jr nc,.back
        inc h
.back:  ex de,hl
        or a
        sbc hl,de
        xor a
        ret
.search:
        push bc
    if CALLS
        ex de,hl                ; machine code may have left DF_CC anywhere
        xor a
    else
        ld hl,(DF_CC)
        ld a,(S_POSN+1)
    endif
        sub b
        ld e,a
        ld a,CODE_ENTER
        ld b,a                  ; more than the display holds
        jr z,.above
        jr c,.above
.down:  cpir
        dec e
        jr nz,.down
        jr .found
.above: dec hl
        dec e
.up:    cpdr
        inc e
        jr nz,.up
        inc hl
        inc hl
.found: pop bc
        or a
        ret

; AT B,C.
print_at:
        ld a,23
        sub b
        jp c,error_range

; To column C of the row that has A rows below it.
move_to:
        cp (iy+DF_SZ-ERR_NR)
        jr c,error_screen
        inc a
        ld b,a
        ld a,31
        sub c
        jp c,error_range
        add a,2
        ld c,a

; Moves to line B and column C, as S_POSN counts them, and pads a short row out to there.
set_position:
        call find_row
        ld (S_POSN),bc
        ld b,0
        ld a,33
        jr z,.full
        sub c
        jr z,.found
        ld e,c
        ld c,a
        ld a,CODE_ENTER
        cpir
        jr nz,.found
        dec hl
        dec e
        jr z,.found
        inc c
        call open_display
        add hl,bc
        jr .found
.full:  sub c
        ld c,a
        add hl,bc
.found: ld (DF_CC),hl
        ret

error_screen:
        ld a,REPORT_OUT_OF_SCREEN
        jp raise

; Opens C spaces at HL. Keeps BC and HL.
open_display:
        ld b,0
        push hl
        call grow_display
        pop hl
        push hl
        push bc
        xor a
        call fill_bytes
        pop bc
        pop hl
        ret

; Opens BC bytes at HL. Keeps BC.
grow_display:
        call open_room
move_variables:
        ld hl,(VARS)
        add hl,bc
        ld (VARS),hl
        ret

; Nothing may start on the top line of the lower screen, or below the bottom. Leaves S_POSN in HL.
check_line:
        ld hl,(S_POSN)
        ld a,l
        cp 33
        ret nz
        ld a,h
        or a
        jr z,error_screen
        cp (iy+DF_SZ-ERR_NR)
        ret nz
        jr error_screen

print_enter:
        res 0,(iy+FLAGS-ERR_NR)
        call check_line
        set 0,(iy+FLAGS-ERR_NR)
        ld b,h
        dec b
        ld c,33
        jr set_position

; One space, and then on to the middle or the end of the row.
print_comma:
        set 0,(iy+FLAGS-ERR_NR)
        xor a
        call print_code
        ld bc,(S_POSN)
        ld a,c
        ld c,17
        cp c
        jp nc,set_position
        ld c,1
        jp set_position

; TAB HL. A column that has been passed is taken to be on the next row.
print_tab:
        ld a,h
        or a
        jp nz,error_range
        ld a,l
        and 31
        ld c,a
        ld hl,(S_POSN)
        add a,l
        cp 33
        ld a,h
        sbc a,1
        call move_to
        set 0,(iy+FLAGS-ERR_NR)
        ret

print_code:
        ld de,one_code
        ld (de),a
        ld bc,1

print_string:
        ld a,b
        or c
        ret z
        ld a,(de)
        bit 6,a
        jr nz,.keyword
        or a
        jr z,.check
        res 0,(iy+FLAGS-ERR_NR)
.check: call check_line
        dec l
        jr nz,.cell
        dec h
        ld l,33
        ld (S_POSN),hl
        ld hl,(DF_CC)
        inc hl
        ld (DF_CC),hl
        jr .check
.cell:  ld hl,(DF_CC)
        ld a,(hl)
        cp CODE_ENTER
        call z,.widen
        ex de,hl
        ldi
        ld (DF_CC),de
        ex de,hl
        dec (iy+S_POSN-ERR_NR)
        jr print_string
.keyword:
        ld hl,(VARS)
        push hl
        push de
        push bc
        ld de,one_code
        ld (de),a
        ld bc,1
        call note_caller
        call PR_STRING
        pop bc
        pop de
        pop hl
        call .follow
        inc de
        dec bc
        jr print_string
; Makes room at once for all the plain characters that are to come in this row.
.widen: push bc
        push de
        ld a,(S_POSN)
        dec a
        inc b
        djnz .most
        cp c
        jr c,.most
        ld a,c
.most:  ld b,a
        ld c,0
.count: ld a,(de)
        bit 6,a
        jr nz,.open
        inc de
        inc c
        djnz .count
.open:  ld de,(VARS)
        push de
        call open_display
        pop hl
        pop de
        pop bc
        call .follow
        ld hl,(DF_CC)
        ret
; Moves DE if it was among the variables, which were at HL. Keeps BC.
.follow:
        scf
        sbc hl,de
        ret nc
        push hl
        ld hl,(STKEND)
        or a
        sbc hl,de
        pop hl
        ret c
        ex de,hl
        ld hl,(VARS)
        scf
        sbc hl,de
        ex de,hl
        ret

; PLOT B,C if A is $FF, and UNPLOT if it is 0.
plot:   ld l,b
        ld h,c
        ld (COORDS),hl
        ld d,a
        ld a,43
        sub c
        jp c,error_range
        ld e,1
        srl b
        jr nc,.left
        inc e
.left:  srl a
        jr nc,.upper
        sla e
        sla e
.upper: ld c,b
        ld b,a
        push de
        call print_at
        pop de
        ld a,(hl)
        cp 8
        jr c,.quarters
        xor $8F
        sub 8
        cp 8
        jr c,.flipped
        ld a,-8
.flipped:
        add a,8
.quarters:
        ld c,a
        xor d
        and e
        xor c
        cp 8
        jp c,print_code
        xor $8F
        jp print_code

; Drops the top row, and opens an empty one at the foot of the upper screen.
scroll: ld a,(DF_SZ)
        ld b,a
        dec a
        cp 23
        jr c,.usual
        call note_caller
        jp SCROLL
.usual: ld c,33
        call find_row
        inc b
        ld (S_POSN),bc
        push hl
        ld hl,(VARS)            ; a NEWLINE to spare, while the top row's is gone
        ld a,(hl)
        ld (one_code),a
        ld a,CODE_ENTER
        ld (hl),a
        ld hl,(D_FILE)
        inc hl
        ld d,h
        ld e,l
        ld b,a
        cpir
        pop bc
        ld a,c
        sub l
        ld c,a
        ld a,b
        sbc a,h
        ld b,a
        or c
        jr z,.moved
        ldir
.moved: ld (DF_CC),de
        ld a,CODE_ENTER
        ld (de),a
        inc de
        ld a,l
        sub e
        ld c,a
        ld hl,(VARS)
        ld a,(one_code)
        ld (hl),a
        ret z
        ex de,hl
        push hl
        push bc
        xor a
        call fill_bytes
        pop bc
        pop hl
        call close_room
        jp move_variables

; Makes every row full, from the bottom up.
cls:    ld hl,(D_FILE)
        ld de,DISPLAY_SIZE
        add hl,de
        ld de,(VARS)
        sbc hl,de
        ld b,h
        ld c,l
        ex de,hl
        call nz,grow_display
        ld hl,(VARS)
        ld c,24
        xor a
.row:   dec hl
        ld (hl),CODE_ENTER
        ld b,16
.next:  dec hl
        ld (hl),a
        dec hl
        ld (hl),a
        djnz .next
        dec c
        jr nz,.row
        ld (DF_CC),hl
        ld hl,$1821
        ld (S_POSN),hl
        ret

; STR$ works by printing, which a keyword that follows can tell.
after_str:
        res 0,(iy+FLAGS-ERR_NR)
        jp copy_string

; HL = the key of INKEY$.
inkey_key:
        call KEYBOARD
        ld b,h
        ld c,l
        inc l
        jr z,.none
        call DECODE
        jr nc,.none
        ld l,(hl)
        ld h,0
        ret
.none:  ld hl,NO_CHARACTER
        ret

pause:  ld b,h
        ld c,l
        jp PAUSE_BC

one_code:       db 0
