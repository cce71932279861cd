; PRINT. Plain characters in the upper screen are drawn here, and all else goes through the ROM's
; channel. The position and the colours are kept in the system variables.

begin_print:
    if TIMEX
        set 4,(iy+FLAGS-ERR_NR)
    endif
        ld hl,(STRMS+10)
        ld a,l
        xor 6
        or h
        ld a,2
        jr nz,begin_stream
        ld hl,(CHANS)
        ld de,5
        add hl,de
        ld (CURCHL),hl
        res 4,(iy+FLAGS2-ERR_NR)
        res 1,(iy+FLAGS-ERR_NR)
        call use_upper_colours

; Notes whether the current channel is the upper screen, and is waiting for no operand.
check_channel:
        call is_plain_channel
        jr nz,.note
        ld a,(FLAGS)
        rra
        or (iy+TV_FLAG-ERR_NR)
        and 1
.note:  ld (is_indirect),a
        ret

; A = 0 and Z if the current channel has the ROM's own routine. Keeps BC and DE.
is_plain_channel:
        ld hl,(CURCHL)
        ld a,(hl)
        xor low(PRINT_OUT)
        ret nz
        inc hl
        ld a,(hl)
        xor high(PRINT_OUT)
        ret

begin_lprint:
    if TIMEX
        set 4,(iy+FLAGS-ERR_NR)
    endif
        ld a,3
begin_stream:
        call open_stream
        jp TEMPS

; #HL.
select_stream:
        ld a,h
        or a
        jp nz,error_range
        ld a,l
        cp 16
        ld a,REPORT_INVALID_STREAM
        jp nc,raise
        ld a,l
open_stream:
        call note_caller
        call CHAN_OPEN
        jr check_channel

; STR$ goes by way of a channel of its own, and coming back resets the temporary colours.
after_str:
        push de
        push bc
        ld hl,(CURCHL)
        call CHAN_FLAG
        pop bc
        pop de
        jp copy_string

; AT B,C.
print_at:
        ld a,(is_indirect)
        or a
        jr nz,.by_rom
        ld a,32
        sub c
        jr z,.by_rom
        jr c,.by_rom
        ld e,a
        inc e
        ld a,b
        cp 23
        jr nc,.by_rom
        cpl
        add a,25
        ld d,a
        ld a,(DF_SZ)
        cp d
        jr c,set_position
.by_rom:
        ld a,CODE_AT
print_control:
        push bc
        call print_by_rom
        pop bc
        push bc
        ld a,b
        call print_by_rom
        pop bc
        ld a,c
print_by_rom:
        call note_caller
        rst $10
        jr check_channel

print_enter:
        ld a,(is_indirect)
        or a
        jr nz,.by_rom
        ld de,(S_POSN)
        ld a,(DF_SZ)
        cp d
        jr c,.next_line
.by_rom:
        ld a,CODE_ENTER
        jr print_by_rom
.next_line:
        dec d
        ld e,33

; Moves to line D and column E, as S_POSN counts them. Leaves the address in HL. Keeps BC and DE.
set_position:
        ld (S_POSN),de
        ld a,24
        sub d
        ld h,a
        rrca
        rrca
        rrca
        and $E0
        add a,33
        sub e
        ld l,a
        ld a,h
        and $18
        or $40
        ld h,a
        ld (DF_CC),hl
        ret

print_comma:
        ld a,(is_indirect)
        or a
        ld a,CODE_COMMA
        jr nz,print_by_rom
        ld a,(S_POSN)
        sub 2
        and 16
        jr fill_to_column

; TAB HL.
print_tab:
        ld b,l
        ld c,h
        ld a,(is_indirect)
        or a
        ld a,CODE_TAB
        jr nz,print_control
        ld a,b
fill_to_column:
        add a,(iy+S_POSN-ERR_NR)
        dec a
        and 31
        ret z
    if ROM_TEXT
        ld b,a
.next:  push bc
        ld a,CODE_SPACE
        call print_code
        pop bc
        djnz .next
        ret
    else
        ld c,a
        ld b,0
        ld de,.spaces
        jp print_string
.spaces:
        rept 31
        db CODE_SPACE
        endr
    endif

; Prints the code in A.
print_code:
        ld c,a
        ld a,(is_indirect)
        or a
        jr nz,.by_rom
        ld a,c
        sub CODE_SPACE
        cp PLAIN_CHARACTERS
        ld a,c
        ld de,(CHARS)
        jr c,.glyph
        sub FIRST_UDG
        cp PLAIN_UDGS
        ld de,(UDG)
        jr c,.glyph
        add a,16
        jr c,.block
.by_rom:
        ld a,c
        jp print_by_rom
.block: ld hl,.shape
        ld b,a
        call .half
        call .half
        ld hl,.shape
        jr .place
.half:  rr b
        sbc a,a
        and $0F
        ld e,a
        rr b
        sbc a,a
        and $F0
        or e
        ld e,4
.rows:  ld (hl),a
        inc hl
        dec e
        jr nz,.rows
        ret
.glyph: ld l,a
        ld h,0
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,de
        ld a,c
        call note_space
.place: ld de,(S_POSN)
        ld a,e
        cp 33
        jr z,.row
        dec a
        jr nz,.draw
        dec d
        ld e,33
.row:   ld a,(DF_SZ)
        cp d
        jr nc,.by_rom
        push hl
        call set_position
        pop hl
.draw:  dec (iy+S_POSN-ERR_NR)
        ex de,hl
        ld hl,(DF_CC)
        inc hl
        ld (DF_CC),hl
        dec hl
        ld c,h
        ld a,(P_FLAG)
        and 5
        jr nz,.mixed
        ld b,4
.plain: ld a,(de)
        ld (hl),a
        inc de
        inc h
        ld a,(de)
        ld (hl),a
        inc de
        inc h
        djnz .plain
        ld h,c
        jp colour_cell
.mixed: push hl
        rra
        ld c,a
        sbc a,a
        ld b,a                  ; $FF for OVER
        ld a,c
        add a,$FE
        sbc a,a
        ld c,a                  ; $FF for INVERSE
        exx
        ld b,8
.next:  exx
        ld a,(hl)
        and b
        xor c
        ex de,hl
        xor (hl)
        ex de,hl
        ld (hl),a
        inc de
        inc h
        exx
        djnz .next
        pop hl
        jp colour_cell
.shape: ds 8

; A keyword needs no space before it if A, the last character, was one.
note_space:
        res 0,(iy+FLAGS-ERR_NR)
        cp CODE_SPACE
        ret nz
        set 0,(iy+FLAGS-ERR_NR)
        ret

; After each character that goes the long way, the rest of its row goes quickly if it is all plain.
print_string:
        ld a,b
        or c
        ret z
        ld a,(de)
        inc de
        dec bc
        push de
        push bc
        call print_code
        pop bc
        pop de
    if !ROM_TEXT
        ld a,b
        or c
        ret z
        ld hl,(MASK_T)
        ld a,h
        and $55
        or l
        ld hl,is_indirect
        or (hl)
        jr nz,print_string
        ld a,(S_POSN)
        sub 2
        cp 31
        jr nc,print_string
        inc a
        inc b
        dec b
        jr nz,.run
        cp c
        jr c,.run
        ld a,c
.run:   push bc
        push de
        ex de,hl
        ld b,a
        ld de,(DF_CC)
        push de
        ld a,d
        rrca
        rrca
        rrca
        and 3
        or $58
        ld d,a
        ld a,(ATTR_T)
        ld c,a
        exx
        pop de
        ld bc,(CHARS)
        inc b
        exx
.next:  ld a,(hl)
        sub CODE_SPACE
        cp PLAIN_CHARACTERS
        jr nc,.done
        exx
        ld l,a
        ld h,0
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,bc
        rept 7
        ld a,(hl)
        ld (de),a
        inc hl
        inc d
        endr
        ld a,(hl)
        ld (de),a
        ld a,d
        sub 7
        ld d,a
        inc de
        exx
        ld a,c
        ld (de),a
        inc de
        inc hl
        djnz .next
.done:  pop de
        pop bc
        ld a,l
        sub e                   ; how many were drawn
        ex de,hl
        jr z,.again
        ld l,a
        ld a,(S_POSN)
        sub l
        ld (S_POSN),a
        ld a,c
        sub l
        ld c,a
        jr nc,.counted
        dec b
.counted:
        exx
        ld (DF_CC),de
        exx
        dec de
        ld a,(de)
        inc de
        call note_space
    endif
.again: jp print_string

cls:
    if !ROM_TEXT
        ld a,(DF_SZ)
        cp 2
        jr z,.usual
    endif
        call note_caller
        jp CLS
    if !ROM_TEXT
.usual: ld hl,$5800+22*32
        ld a,(BORDCR)
        ld bc,64
        call fill_bytes
        ld (.stack),sp
        ld sp,$5800+22*32       ; an interrupt only writes where this has yet to
        ld a,(ATTR_P)
        ld h,a
        ld l,a
        ld b,22
        ld c,2
.rows:  rept 16
        push hl
        endr
        djnz .rows
        ld h,b
        ld l,b
        ld b,192-8
        dec c
        jr nz,.rows
        ld sp,(.stack)
        ld (COORDS),hl
        ld h,$40
        inc c
        ld b,c
        dec c
        xor a
        call fill_bytes
        ld (iy+SCR_CT-ERR_NR),1
        ld hl,$1721
        ld (S_POSNL),hl
        ld (ECHO_E),hl
        ld hl,$50E0
        ld (DF_CCL),hl
        ld de,$1821
        call set_position
        res 0,(iy+FLAGS2-ERR_NR)
        res 5,(iy+TV_FLAG-ERR_NR)
        ld hl,(CHANS)
        ld de,PRINT_OUT
        ld bc,KEY_INPUT
        push hl
        call keep_string        ; the keyboard's two routines, and then the screen's first
        inc hl
        inc hl
        ld (hl),e
        inc hl
        ld (hl),d
        pop hl
        jp CHAN_FLAG
.stack: dw 0
    endif

is_indirect:    db 0
