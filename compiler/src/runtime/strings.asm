; A string is its address in DE and its length in BC. Of two, the left is in DE' and BC'.
;
; Strings that a statement makes lie in free memory, from the top down, until the next statement
; that makes any.

begin_strings:
    if TIMEX
        ld hl,OUR_RAMTOP
    else
        ld hl,-STACK_ROOM
        add hl,sp
    endif
        ld (heap),hl
        ret

; DE = room for BC bytes. Keeps BC.
allocate:
        ld hl,(heap)
        or a
        sbc hl,bc
        jp c,error_memory
        ld (heap),hl
        ex de,hl
        ld hl,(STKEND)
    if ZX81
        push de                 ; the display may grow to its full size while this is printed
        ld de,(VARS)
        sbc hl,de
        ld de,(D_FILE)
        add hl,de
        ld de,DISPLAY_SIZE
        add hl,de
        pop de
    endif
        sbc hl,de
        ret c
        jp error_memory

; The string, or the array of one dimension, whose pointer is DE. Keeps HL.
string_at:
    if ZX81
        push hl
        ld hl,(VARS)
        add hl,de
        pop de
    else
        ex de,hl
    endif
        ld c,(hl)
        inc hl
        ld b,(hl)
        inc hl
        ex de,hl
        ret

; Keeps the string in the four bytes at HL.
keep_string:
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        ld (hl),c
        inc hl
        ld (hl),b
        ret

; Makes the string that is kept at HL the left one.
left_string:
        push hl
        exx
        pop hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld c,(hl)
        inc hl
        ld b,(hl)
        exx
        ret

; A copy that lasts for the statement.
copy_string:
        ld a,b
        or c
        ret z
        push de
        call allocate
        pop hl
        push de
        push bc
        ldir
        pop bc
        pop de
        ret

join_strings:
        call copy_string
        exx
        ld a,b
        or c
        jr nz,.join
        exx
        ret
.join:  call copy_string        ; which goes just below the other
        push bc
        push de
        exx
        pop de
        pop hl
        add hl,bc
        ld b,h
        ld c,l
        ret

; Z if the strings are equal, and carry if the left is the less.
compare_strings:
        push de
        push bc
        exx
        pop hl
        or a
        sbc hl,bc               ; the right's length less the left's
        jr nc,.shorter
        add hl,bc
        ld b,h
        ld c,l
        xor a
        inc a
        jr .characters
.shorter:
        jr z,.characters
        scf
.characters:
        pop hl
        push af
        ld a,b
        or c
        jr z,.alike
.next:  ld a,(de)
        inc de
        cpi
        jr nz,.differs
        jp pe,.next
.alike: pop af
        ret
.differs:
        pop bc
        dec hl
        cp (hl)
        ret

; A string of at most one character can be passed as its key: the code in HL, or NO_CHARACTER.
; HL = the key of any string. That of a longer one is no other's.
string_key:
        ld a,(de)
        ld l,a
        ld h,b
        dec bc
        ld a,b
        or c
        ret z
        ld hl,NO_CHARACTER
        inc bc
        ld a,b
        or c
        ret z
        inc h
        ret

key_string:
        ld bc,0
        ld a,h
        or a
        ret nz
        inc c
        ld a,l
        push af
        call allocate
        pop af
        ld (de),a
        ret

; HL = CODE.
string_code:
        ld h,b
        ld l,c
        ld a,b
        or c
        ret z
        ld a,(de)
        ld l,a
        ld h,0
        ret

; Character HL of the string.
slice_one:
        call check_subscript
        add hl,de
        dec hl
        ex de,hl
        ld bc,1
        ret

; From character HL on.
slice_from:
        ld (slice_first),hl
        ld h,b
        ld l,c
        jr slice
; Up to character HL.
slice_to:
        ld a,c
        sub l
        ld a,b
        sbc a,h
        jp c,error_subscript
        ld b,h
        ld c,l
        ret

; From `slice_first` to HL. An empty slice is never out of range.
slice:  push de
        ld de,(slice_first)
        ld a,l
        sub e
        ld a,h
        sbc a,d
        jr c,.empty
        call slice_to
        ld a,d
        or e
        jp z,error_subscript
        dec de
        sbc hl,de
        ld b,h
        ld c,l
        pop hl
        add hl,de
        ex de,hl
        ret
.empty: pop de
        ld bc,0
        ret

; Gives the string to the variable whose record is at HL. As in the ROM, the new one goes at the
; end of the variables before the old one is taken out.
assign_string:
        ld a,(hl)
        or a
        jp m,.array
        push af
        push hl
        push de
        push bc
        ld hl,(STKEND)
        inc bc
        inc bc
        inc bc
        add hl,bc
        jp c,error_memory
        ld de,(heap)
        sbc hl,de
        jp nc,error_memory
        call append_variable
        pop bc
        pop hl
        ex (sp),hl
        inc hl
        ld a,(hl)
        dec hl
        ld (hl),a
        ex (sp),hl
        ld (de),a
        inc de
        push de
        ld a,c
        ld (de),a
        inc de
        ld a,b
        ld (de),a
        inc de
        or c
        jr z,.copied
        ldir
.copied:
        pop bc
        pop hl
        push hl
        call .old
        pop hl
        push de
        ld d,b
        ld e,c
        inc hl
        inc hl
        call set_pointer
        pop de
        pop af
        ret z
        call string_at
        ld hl,-3
        add hl,de
        inc bc
        inc bc
        inc bc
        jp close_variables
.array: push hl
        exx
        pop hl
        call .old
        call string_at
        exx
        jr fill_string
; DE = the pointer of the record at HL.
.old:   inc hl
        inc hl
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        ld e,(hl)
        inc hl
        ld d,(hl)
        ret

; Copies the right string over the left, cut or padded with spaces.
fill_string:
        push de
        push bc
        exx
        ld h,b
        ld l,c
        pop bc
        or a
        sbc hl,bc
        jr nc,.has_padding
        add hl,bc
        ld b,h
        ld c,l
        ld hl,0
.has_padding:
        ex (sp),hl
        ld a,b
        or c
        jr z,.pad
        sbc hl,de
        add hl,de
        jr c,.backwards
        ldir
.pad:   pop bc
        ex de,hl
        ld a,CODE_SPACE
        jp fill_bytes
.backwards:
        add hl,bc
        ex de,hl
        add hl,bc
        push hl
        ex de,hl
        dec hl
        dec de
        lddr
        pop de
        jr .pad

; The Spectrum's STR$ of a fraction leaves a zero under its result, which the operator that is
; waiting takes for its left string. This notes whether the number at DE is one. Keeps DE.
note_fraction:
        call test_number
        jr z,.note
        ld a,(de)
        or a
        jr nz,.long
        ld a,(hl)               ; the malformed -65536 counts as one
        dec hl
        or (hl)
        ld a,1
        jr z,.note
        ld a,$81
.long:  cp $81
        sbc a,a
.note:  ld (is_fraction),a
        ret

lose_left_to_fraction:
        ld a,(is_fraction)
        or a
        ret z
        exx
        ld bc,0
        exx
        ret

; The Spectrum's SCREEN$ stacks its result twice, so that it is the left string too.
lose_left_to_copy:
        push de
        push bc
        exx
        pop bc
        pop de
        ret

is_fraction:    db 0
heap:           dw 0
slice_first:    dw 0
