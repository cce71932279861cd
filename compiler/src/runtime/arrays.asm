; DIM, and what the accessors of arrays share. An accessor gives the fourth byte of an element.

; Starts DIM for the record at BC. Any old variable goes before the sizes are worked out.
dim_begin:
        ld (dim_record),bc
        ld hl,dim_sizes
        ld (dim_next),hl
        ld h,b
        ld l,c
        inc hl
        bit 6,(hl)
        ld hl,1
        jr nz,.has_element
        ld l,5
.has_element:
        ld (dim_bytes),hl
        ld a,(bc)
        or a
        ret z
        push bc
        call find_variable
        pop de
        xor a
        ld (de),a
        jp close_variables

; The next size is HL.
dim_size:
        ld a,h
        or l
        jp z,error_subscript
    if ZX81
        ld a,h
        cp $41
        jp nc,error_subscript
    endif
        ex de,hl
        ld hl,(dim_next)
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        ld (dim_next),hl
        ld hl,(dim_bytes)
        call multiply_checked
        jp c,error_memory
        ld (dim_bytes),hl
        ret

; Makes the array, which has A dimensions.
dim_end:
        ld (dim_header+3),a
        add a,a
        inc a
        ld c,a
        ld b,0
        push bc
        ld hl,(dim_bytes)
        add hl,bc
        jp c,error_memory
        ld (dim_header+1),hl
        ld c,3
        add hl,bc
        jp c,error_memory
        ld b,h
        ld c,l
        call append_variable
        ld hl,(dim_record)
        inc hl
        ld a,(hl)
        or $80
        dec hl
        ld (hl),a
        ld hl,dim_header
        ld (hl),a
        pop bc
        inc bc
        inc bc
        inc bc
        ldir
        push de
        and $40
        jr z,.fill
        ld a,CODE_SPACE
.fill:  ex de,hl
        ld bc,(dim_bytes)
        call fill_bytes
        pop de
        dec de
        dec de
        ld hl,(dim_record)
        inc hl
        inc hl
        jp set_pointer

; Fills BC bytes from HL with A.
fill_bytes:
        srl b
        rr c
        jr nc,.pairs
        ld (hl),a
        inc hl
.pairs: ld e,b
        ld b,c
        inc b
        inc e
        jr .count
.next:  ld (hl),a
        inc hl
        ld (hl),a
        inc hl
.count: djnz .next
        dec e
        jr nz,.next
        ret

; Checks that HL is from 1 to BC.
check_subscript:
        ld a,h
        or l
        jp z,error_subscript
        ld a,c
        sub l
        ld a,b
        sbc a,h
        ret nc
        jp error_subscript

; BC = the size that is A bytes before the pointer in BC.
fetch_size:
        push hl
    if ZX81
        ld hl,(VARS)
        add hl,bc
    else
        ld h,b
        ld l,c
    endif
        ld c,a
        xor a
        ld b,a
        sbc hl,bc
        ld c,(hl)
        inc hl
        ld b,(hl)
        pop hl
        ret

    if ZX81

; HL = the low 16 bits of the element that an accessor has given, which is whole and within 65535.
element_integer:
        dec hl
        ld e,(hl)
        dec hl
        ld d,(hl)
        dec hl
        ld a,(hl)
        ld hl,0
        or a
        ret z
        ld c,d
        set 7,d
        sub $80
        ld b,a
.next:  ex de,hl
        add hl,hl
        ex de,hl
        adc hl,hl
        djnz .next
        bit 7,c
        ret z
        jp negate_word

; Gives such an element the number at DE, in the only form that a ZX81 has.
store_element:
        dec hl
        dec hl
        dec hl
        ex de,hl
        jp lengthen_into

    else

; Gives the element that an accessor has given the number at DE.
store_element:
        dec hl
        dec hl
        dec hl
        jp store_number

; Gives such an element the integer in DE.
store_signed_element:
        ld a,d
        rla
        sbc a,a
        jr store_short_element
store_unsigned_element:
        xor a
store_short_element:
        inc hl
        ld (hl),0
        dec hl
        ld (hl),d
        dec hl
        ld (hl),e
        dec hl
        ld (hl),a
        dec hl
        ld (hl),0
        ret

    endif

dim_record:     dw 0
dim_next:       dw 0
dim_bytes:      dw 0
dim_header:     ds 4
dim_sizes:      ds 16
