; Integers in HL, and their way to and from five-byte numbers.

negate_word:
        xor a
        sub l
        ld l,a
        sbc a,a
        sub h
        ld h,a
        ret

abs_word:
        bit 7,h
        ret z
        jr negate_word

sign_of_word:
        ld a,h
        or l
        ret z
        ld a,h
        rla
        sbc hl,hl
        ret c
        inc l
        ret

; HL = the low 16 bits of DE times HL.
multiply_words:
        ld a,h
        ld c,l
        ld hl,0
        or a
        call nz,.byte
        ld a,c
.byte:  ld b,8
.next:  add hl,hl
        add a,a
        jr nc,.clear
        add hl,de
.clear: djnz .next
        ret

; HL = DE times HL, without signs. Carry if that is beyond 65535.
multiply_checked:
        ld a,h
        or a
        jr z,.small
        ex de,hl
        ld a,h
        add a,$FF
        ret c
.small: ld a,l
        call multiply_by_byte
        add a,$FF
        ret

; A and HL = DE times A. Keeps DE.
multiply_by_byte:
        ld hl,0
        ld bc,$0800
.next:  add hl,hl
        rla
        jr nc,.clear
        add hl,de
        adc a,c
.clear: djnz .next
        ret

; Divides DE by HL, without signs. HL is the quotient and DE the remainder.
divide_words:
        ld a,h
        or l
        jp z,error_too_big
        ex de,hl
        ld a,h
        ld c,l
        ld hl,0
        ld b,16
        or a
        jr nz,.next
        ld a,c
        ld c,h
        ld b,8
.next:  sla c
        rla
        adc hl,hl               ; never carries, since it is at most the dividend
        sbc hl,de
        jr nc,.fits
        add hl,de
        djnz .next
        jr .done
.fits:  inc c
        djnz .next
.done:  ex de,hl
        ld h,a
        ld l,c
        ret

; DE = HL as a number.
signed_number:
        ld a,h
        rla
        sbc a,a
        jr short_number
zero_number:
        ld hl,0
unsigned_number:
        xor a
; With its sign byte in A.
short_number:
        ld de,result
        ld (result+2),hl
        ld h,a
        xor a
        ld l,a
        ld (result),hl
        ld (result+4),a
        ret

; HL = HL as a right operand. Keeps DE.
signed_operand:
        ld a,h
        rla
        sbc a,a
        jr short_operand
unsigned_operand:
        xor a
short_operand:
        ld (.number+1),a
        ld (.number+2),hl
        ld hl,.number
        ret
.number:
        ds 5

; Gives the number at DE the integer in HL.
store_signed:
        ld a,h
        rla
        sbc a,a
        jr store_short
store_unsigned:
        xor a
store_short:
        ex de,hl
        ld (hl),0
        inc hl
        ld (hl),a
        inc hl
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        ld (hl),0
        ret

; HL = the low 16 bits of the short number at DE.
short_word:
        ex de,hl
        inc hl
        inc hl
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        ret

; HL = the size of the short number at DE, and A = its sign byte. No carry.
short_size:
        ex de,hl
        inc hl
        ld c,(hl)
        inc hl
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        bit 7,c
        call nz,negate_word
        ld a,c
        or a
        ret

; The same for the whole number that is nearest to any. Carry if that is beyond 65535.
round_size:
        ld a,(de)
        or a
        jr z,short_size
    if ZX81
        ex de,hl
        inc hl
        ld c,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        ld h,c
        set 7,h
        ld l,e
        ld b,a
        ld a,$90
        sub b
        ret c
        rl d
        ld b,a
        inc b
        jr .count
.next:  srl h
        rr l
.count: djnz .next
        ld de,0
        adc hl,de
        ret c
        ld a,c
        or a
        ret
    else
        ld hl,half
        call add_numbers
        call floor_number
        ld a,(de)
        add a,$FF
        ret c
        jr short_size
    endif

; HL = the number at DE as BASIC's statements take it, from 0 to 65535.
to_word:
        ex de,hl
        ld a,(hl)
        inc hl
        or (hl)
        jr nz,.round
        inc hl
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        ret
.round: dec hl
        ex de,hl
        call round_size
        jp c,error_range
        ret p
        jp error_range

; The same with its sign. One that is beyond 255 either way is left beyond it, for a later check.
to_offset:
        call round_size
        jr c,.large
        inc h
        dec h
        jr nz,.large
        or a
        ret p
        jp negate_word
.large: ld h,1
        ret

; Checks that HL is within 255 either way. Keeps DE and HL.
check_offset:
        ld a,h
        or a
        ret z
        inc a
        jp nz,error_range
        or l
        ret nz
        jp error_range

; B and C = the sizes of the two coordinates in DE and HL.
to_coordinates:
        call check_offset
        call abs_word
        ld c,l
        ex de,hl
        call check_offset
        call abs_word
        ld b,l
        ret

; Adds the signed integer in DE to the variable at HL.
add_to_variable:
        ld a,(hl)
        or a
        jr nz,.long
        inc hl
        inc hl
        ld a,(hl)
        add a,e
        ld c,a
        inc hl
        ld a,(hl)
        adc a,d
        ld b,a
        rra
        xor d
        jp m,.changes_sign
    if ZX81
        ld a,b
        or c
        jr z,.changes_sign
    endif
        ld (hl),b
        dec hl
        ld (hl),c
        ret
.changes_sign:
        dec hl
        dec hl
        dec hl
.long:  push hl
        ex de,hl
        call signed_operand
        call add_numbers
        pop hl
        jp store_number

; HL = the next seed, 75 * (seed + 1) mod 65537 - 1.
next_seed:
        ld de,(SEED)
        ld h,d
        ld l,e
        xor a
        ld bc,75
        add hl,hl
        rla
        add hl,hl
        rla
        add hl,hl
        rla
        add hl,de
        adc a,b
        add hl,hl
        rla
        add hl,hl
        rla
        add hl,de
        adc a,b
        add hl,hl
        rla
        add hl,de
        adc a,b
        add hl,bc
        adc a,b
        ld c,a
        sbc hl,bc               ; 65536 is -1 in this arithmetic
        jr c,.done
        dec hl
.done:  ld (SEED),hl
        ret

; HL = INT (RND*HL). The product is exact, so this is its high half.
random_below:
        push hl
        call next_seed
        ex de,hl
        pop hl
        push hl
        ld a,l
        call multiply_by_byte
        pop bc
        inc b
        djnz .large
        ld l,a
        ld h,b
        ret
.large: ld l,h
        ld h,a
        push hl
        ld a,b
        call multiply_by_byte
        pop de
        add hl,de
        adc a,c
        ld l,h
        ld h,a
        ret

random_number:
        call next_seed
        call unsigned_number
        call lengthen_number
        ld a,(de)
        or a
        ret z
        sub 16
        ld (de),a
        ret

randomize:
        ld a,h
        or l
        jr nz,.set
        ld hl,(FRAMES)
.set:   ld (SEED),hl
        ret
