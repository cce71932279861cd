; Jumps that only running can resolve, GO SUB, and FOR.
;
; GO SUB uses the ROM's stack, with entries of the ROM's size. An entry made here holds the address
; of its position, which the code to return to follows. It becomes that position on leaving.

; Looks in `entries` for statement A of line BC. Z if it is there, with its address in HL, which is
; 0 if the program must be left to the interpreter from there on.
find_entry:
        ld (wanted_statement),a
        ld hl,entries
        ld de,FIRST_STRIDE
        call .probe
        ld de,STRIDE
.halve: srl d
        rr e
        jr c,.check
        call .probe
        jr .halve
.probe: push hl
        add hl,de
        ld a,(wanted_statement)
        sub (hl)
        inc hl
        ld a,c
        sbc a,(hl)
        inc hl
        ld a,b
        sbc a,(hl)
        pop hl
        ret c
        add hl,de
        ret
.check: ld a,(wanted_statement)
        cp (hl)
        ret nz
        inc hl
        ld a,c
        cp (hl)
        ret nz
        inc hl
        ld a,b
        cp (hl)
        ret nz
        inc hl
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        ret

; Z if statement A of line HL has code, at HL. Statement 0 is the first.
find_code:
        ld b,h
        ld c,l
        cp 1
        adc a,0
        call find_entry
        ret nz
        ld a,h
        cp 1
        sbc a,a
        ret

; GO TO the line in HL.
go_to:  call note_caller
go_to_noted:
        ld a,h
        cp $F0
        ld a,REPORT_INTEGER_OUT_OF_RANGE
        jp nc,raise_noted
        xor a

; Goes to statement A of line HL. The caller has been noted.
jump:   ld sp,(ERR_SP)
        push hl
        push af
        call find_code
        jr z,.found
    if !ZX81
        pop af
        push af
        or a
        jr nz,.interpreted
    endif
        pop af
        pop hl
        push hl
        push af
        call LINE_ADDR
        ld a,(hl)
        inc hl
        ld l,(hl)
        ld h,a
        xor a
        call find_code
        jr nz,.interpreted
.found: pop af
        pop af
        jp (hl)
.interpreted:
        call leave
        pop af
        pop hl
    if ZX81
        call LINE_ADDR
        ld (NXTLIN),hl
    else
        ld (NEWPPC),hl
        ld (NSPPC),a
    endif
        jp between

; GO SUB the line in HL. The position to return to follows the call.
go_sub_line:
        ld (wanted_line),hl
        pop hl
        ld (caller),hl
        ld de,.jump
        jr push_return
.jump:  ld hl,(wanted_line)
        jr go_to_noted

; The address to go to follows the call, and then the position to return to.
go_sub: pop hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
push_return:
        pop bc
    if !ZX81
        dec sp
    endif
        push hl
        push bc
        ld (ERR_SP),sp
        ld b,h
        ld c,l
    if TIMEX
        ld hl,(MSTBOT)
        dec h
        ld a,l
        add a,256-GO_SUB_ROOM-1
        ld l,a
        jr nc,.limit
        inc h
.limit: or a
    else
        ld hl,(STKEND)
        inc h
        or a
    endif
        sbc hl,sp
        ex de,hl
        jr nc,.full
        jp (hl)
.full:  push bc
        jp error_memory

return_from_go_sub:
        pop de
        pop bc
        pop hl
        ld a,h
        cp $40
        jr c,.position
    if !ZX81
        inc sp
        inc hl
    endif
        push bc
        ld (ERR_SP),sp
        inc hl
        inc hl
        jp (hl)
.position:
        ld (caller),de
        cp STACK_MARKER
        jr z,.none
    if ZX81
        xor a
    else
        dec sp
        pop af
    endif
        push bc
        ld (ERR_SP),sp
        jp jump
.none:  push hl
        push bc
        ld a,REPORT_RETURN_WITHOUT_GO_SUB
        jp raise_noted

; Turns our entries on the GO SUB stack into the ROM's. They are always the latest.
store_returns:
        ld hl,(ERR_SP)
        inc hl
        inc hl
.next:  ld e,(hl)
        inc hl
        ld d,(hl)
        dec hl
        ld a,d
        cp $40
        ret c
        ex de,hl
        ld bc,POSITION_SIZE
        ldir
        ex de,hl
        jr .next

; FOR with a whole limit in HL, for the variable whose record is at BC and has its first value.
; The step follows the call, as a signed byte, and then the position to go back to.
for_signed:
        ld a,h
        rla
        sbc a,a
        jr for_integers
for_unsigned:
        xor a
for_integers:
        ex de,hl
        ld hl,RECORD_LIMIT
        add hl,bc
        ld (hl),0
        inc hl
        ld (hl),a
        inc hl
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        xor a
        ld (hl),a
        inc hl
        ld (hl),a
        inc hl
        pop de
        ld a,(de)
        inc de
        push de
        ld e,a
        rla
        sbc a,a
        ld (hl),a
        inc hl
        ld (hl),e
        inc hl
        ld (hl),a
        inc hl
        ld (hl),0

; The same where the record has its limit and step too, and only the position follows.
for_numbers:
        ld hl,RECORD_POSITION
        add hl,bc
        ex de,hl
        pop hl
        push bc
        ldi
        ldi
    if !ZX81
        ldi
    endif
        pop bc
        push hl
        ld a,(bc)
        rla
        ret c
        push bc                 ; the variable grows, where it is
        call find_variable
        pop de
        push de
        push hl
        ld bc,6
        add hl,bc
        ld c,LOOP_SIZE-5
        call open_variables
        pop hl
        set 7,(hl)
        ld a,(hl)
        pop bc
        ld (bc),a
        ret

; NEXT for the record at BC. NC if the loop goes on.
next_number:
        push bc
        ld hl,RECORD_STEP
        add hl,bc
        ld d,b
        ld e,c
        inc de
        inc de
        push de
        call add_numbers
        pop hl
        call store_number
        pop bc

; Carry if the variable whose record is at BC is past its limit.
is_past_limit:
        ld hl,RECORD_STEP+1
        add hl,bc
        ld a,(hl)
        ld hl,RECORD_LIMIT
        add hl,bc
        ld d,b
        ld e,c
        inc de
        inc de
        rla
        jp nc,compare_numbers
        ex de,hl
        jp compare_numbers

; NEXT where only running can tell which FOR it belongs to, if any.
next_anywhere:
        ld a,(bc)
        or a
        jp z,error_not_found
        ld a,REPORT_NEXT_WITHOUT_FOR
        jp p,raise
        push bc
        call next_number
        pop bc
        ret c
        ld hl,RECORD_BODY+1
        add hl,bc
        ld a,(hl)
        or a
        jr z,.position
        dec hl
        ld l,(hl)
        ld h,a
        ex (sp),hl
        ret
.position:
        call note_caller
        ld hl,RECORD_POSITION
        add hl,bc
        call fetch_place
    if ZX81
        xor a
    endif
        jp jump

wanted_statement:       db 0
