; Numbers as PRINT shows them. Each routine gives a string, which lasts until the next is called.

signed_text:
        ld a,h
        push af
        call abs_word
        pop af
        jr size_text
unsigned_text:
        xor a

; For the size in HL, with the sign in bit 7 of A.
size_text:
        ld de,number_buffer
        rla
        call c,put_minus
        call put_word
finish_text:
        ld hl,$10000-number_buffer
        add hl,de
        ld b,h
        ld c,l
        ld de,number_buffer
        ret

put_minus:
        ld a,CODE_MINUS
put_code:
        ld (de),a
        inc de
        ret

; Puts the digits of HL at DE.
put_word:
        ld a,h
        or a
        jr nz,.large
        ld a,l
        cp 10
        jr c,.units
        cp 100
        jr c,.tens
.large: push de
        ld bc,-10000
        call .digit
        ld bc,-1000
        call .digit
        ld bc,-100
        call .digit
        pop bc
        push hl
        ld h,b
        ld l,c
.lead:  ld a,(bc)               ; at least one of those three is not a zero
        cp CODE_ZERO
        jr nz,.keep
        inc bc
        jr .lead
.keep:  ld a,(bc)
        ld (hl),a
        inc hl
        inc bc
        ld a,c
        cp e
        jr nz,.keep
        ex de,hl
        pop hl
.tens:  ld bc,-10
        call .digit
.units: ld a,l
        add a,CODE_ZERO
        jr put_code
.digit: ld a,CODE_ZERO-1
.count: inc a
        add hl,bc
        jr c,.count
        sbc hl,bc
        jr put_code

number_text:
        ld a,(de)
        or a
        jr nz,.long
        push de
        call short_size
        pop de
    if ZX81
        jr size_text
    else
        jp p,size_text
        ld b,a
        ld a,h
        or l
        ld a,b
        jr nz,size_text         ; the malformed -65536 goes the long way, as it does in the ROM
    endif
    if ROM_DIGITS
.long:
    if !ZX81
        ld hl,(ATTR_T)          ; STR$ resets these
        push hl
        ld hl,(P_FLAG)
        push hl
    endif
        call stack_number
        rst $28
        db CALCULATE_STR,CALCULATE_END
        call STK_FETCH
        ld hl,number_buffer
        ex de,hl
        ldir
        push de
        call empty_workspace
        pop de
    if !ZX81
        pop hl
        ld (iy+P_FLAG-ERR_NR),l
        pop hl
        ld (ATTR_T),hl
    endif
        jp finish_text
    else
.long:  inc de
        ld a,(de)
        dec de
        push af
        call abs_number
        call find_digits
        pop af

; Lays out B digits, with the sign in bit 7 of A. They stand for 0.ddd times ten to `point`.
lay_out_digits:
        ld de,number_buffer
        rla
        call c,put_minus
        ld hl,digits
        ld a,(point)
        ld c,a
        or a
        jr z,.tenths
        cp -4
        jr nc,.small
        cp WIDEST_WHOLE+1
        jr c,.plain
        push af
        ld c,1
        call .with_point
        ld a,CODE_E
        call put_code
        pop af
        dec a
        ld l,a
        ld a,CODE_PLUS
        jp p,.power
        xor a
        sub l
        ld l,a
        ld a,CODE_MINUS
.power: call put_code
        ld h,0
        call put_word
        jp finish_text
.tenths:
        ld a,CODE_ZERO
        call put_code
.small: ld a,CODE_POINT
.zeros: call put_code
        inc c
        ld a,CODE_ZERO
        jp m,.zeros
        jr z,.zeros
        ld c,b
.plain: call .with_point
        jp finish_text
; Puts the point after C places, unless no digit would follow it.
.with_point:
        xor a
        inc b
        dec b
        jr z,.put
        dec b
        ld a,(hl)
        inc hl
.put:   add a,CODE_ZERO
        call put_code
        dec c
        jr nz,.with_point
        inc b
        dec b
        ret z
        ld c,b
        ld a,CODE_POINT
        call put_code
        jr .with_point

    if ZX81

; Scales the positive number at DE to a whole one of eight to ten digits, and rounds those.
find_digits:
        ld hl,decimal_whole
        call keep_number
        ld a,(de)
        ld l,a
        ld h,0
        call unsigned_number
        ld hl,.middle
        call subtract_numbers
        call tens_in
        sub 8
        ld (point),a
.scale: or a
        jr z,.scaled
        ld c,a
        jp p,.size
        neg
.size:  ld hl,.ten_million
        sub 7
        jr nc,.step
        ld hl,ten
        add a,6
.step:  ld de,decimal_whole
        bit 7,c
        jr z,.divide
        neg
        push af
        call multiply_numbers
        jr .keep
.divide:
        push af
        call divide_numbers
.keep:  ld hl,decimal_whole
        call store_number
        pop af
        jr .scale
.scaled:
        ld de,decimal_whole
        ld hl,half
        call add_numbers
        call truncate_number
        call whole_digits
        ld a,b
        cp 9
        ccf
        jr nc,round_digits
        ld b,8
        ld a,(digits+8)
        cp 5
        ccf
        jp round_digits
.middle:
        dh 8800800000
.ten_million:
        dh 9818968000

    else

; Finds up to eight digits of the number at DE, which is not negative.
find_digits:
        xor a
        ld (point),a
        call split_number
.large: ld a,(decimal_whole)
        cp 128+28
        jr c,.fits
        sub 128
        call .places
        sub 7
        ld de,decimal_whole
        call .scale
        jr .large
.fits:  ld de,decimal_whole
        call test_number
        jr nz,.whole
        ld a,(decimal_fraction)
        sub 126
        call .places
        neg
        ld de,decimal_fraction
        call .scale
.whole: ld de,decimal_whole
        call whole_digits
        ld a,b
        cp 9
        jr c,.fraction
        dec b
        ld a,(digits+8)
        cp 5
        ccf
        jp round_digits
.fraction:
        push bc
        push hl
        ld de,decimal_fraction
        ld a,128
        call shift_mantissa
        jr nc,.rounded
        inc hl
        ld a,h
        or l
        jr nz,.rounded
        inc de
.rounded:
        exx
        pop hl
        pop bc
.digit: ld a,b
        cp 8
        exx
        jr z,.last
        xor a                   ; DEHL times ten, with the digit in A
        call .double
        push de
        push hl
        ld c,a
        call .double
        call .double
        ld b,a
        ld a,c
        add a,b
        pop bc
        add hl,bc
        pop bc
        ex de,hl
        adc hl,bc
        ex de,hl
        adc a,0
        exx
        ld (hl),a
        inc hl
        inc b
        jr .digit
.last:  rl d
        exx
        jp round_digits
.double:
        add hl,hl
        rl e
        rl d
        rla
        ret
; A = about how many decimal places A binary places make, whichever way.
.places:
        ld l,a
        rla
        sbc a,a
        ld h,a
        call signed_number
        call tens_in
        or a
        ret p
        neg
        ret
; Moves the point A places to the right, dividing the number at DE to match, and splits that.
.scale: ld hl,point
        ld c,a
        add a,(hl)
        ld (hl),a
        ld a,c
        or a
        jp p,.size
        neg
.size:  ld b,a
        push bc
        ld hl,decimal_whole
        call store_number
        ld de,ten
.bit:   ld hl,decimal_fraction
        call store_number
        pop bc
        srl b
        push bc
        jr nc,.square
        ld de,decimal_whole
        ld hl,decimal_fraction
        push de
        bit 7,c
        push af
        call z,divide_numbers
        pop af
        call nz,multiply_numbers
        pop hl
        call store_number
.square:
        pop bc
        ld de,decimal_whole
        inc b
        djnz .more
        jr split_number
.more:  push bc
        ld de,decimal_fraction
        call square_number
        jr .bit

split_number:
        ld hl,decimal_fraction
        call keep_number
        call truncate_number
        ld hl,decimal_whole
        call keep_number
        ex de,hl
        ld de,decimal_fraction
        call subtract_numbers
        ld hl,decimal_fraction
        jp store_number

    endif

; Adds the carry to the last of B digits, and drops the zeros at the end.
round_digits:
        sbc a,a
        and 1
        ld c,a
        ld hl,digits-1
        ld e,b
        ld d,0
        add hl,de
.next:  ld a,(hl)
        add a,c
        ld (hl),a
        jr z,.drop
        cp 10
        ret c
.drop:  dec hl
        djnz .next
        inc b
        inc hl
        ld (hl),b
        ld hl,point
        inc (hl)
        ret

; A = INT of the number at DE times the logarithm of two.
tens_in:
        ld hl,.log10_2
        call multiply_numbers
        call floor_number
        call short_word
        ld a,l
        ret
.log10_2:
        dh 7F1A209A85

; DEHL = the mantissa of the number at DE, shifted right until its exponent would be A. The carry
; is the last bit that was lost.
shift_mantissa:
        push af
        call lengthen_number
        pop af
        ld hl,result
        ld c,(hl)
        sub c
        ld b,a
        inc hl
        ld d,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld a,(hl)
        inc hl
        ld l,(hl)
        ld h,a
        ld a,c
        or a
        ret z
        set 7,d
        inc b
        jr .count
.next:  srl d
        rr e
        rr h
        rr l
.count: djnz .next
        ret

; Finds the B digits of the whole number at DE, which end at HL, and moves the point past them.
whole_digits:
        ld a,160
        call shift_mantissa
        ld bc,0
.next:  ld a,d
        or e
        or h
        or l
        jr z,.store
        ld b,32                 ; DEHL over ten, with the remainder in A
        xor a
.bit:   add hl,hl
        rl e
        rl d
        rla
        cp 10
        jr c,.less
        sub 10
        inc l
.less:  djnz .bit
        push af
        inc c
        jr .next
.store: ld hl,point
        ld a,(hl)
        add a,c
        ld (hl),a
        ld hl,digits
        ld b,c
        inc c
.digit: dec c
        ret z
        pop af
        ld (hl),a
        inc hl
        jr .digit

ten:                    db 0,0,10,0,0
point:                  db 0
digits:                 ds 10
decimal_whole:          ds 5
decimal_fraction:       ds 5

    endif

number_buffer:          ds 16
