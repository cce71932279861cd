; The scientific functions. Each makes the operations of `tsdev_basic::number`, in their order.

    if ROM_FUNCTIONS

sin_number:
        ld b,CALCULATE_SIN
        jr rom_function
cos_number:
        ld b,CALCULATE_SIN+1
        jr rom_function
tan_number:
        ld b,CALCULATE_SIN+2
        jr rom_function
asn_number:
        ld b,CALCULATE_SIN+3
        jr rom_function
acs_number:
        ld b,CALCULATE_SIN+4
        jr rom_function
atn_number:
        ld b,CALCULATE_SIN+5
        jr rom_function
ln_number:
        ld b,CALCULATE_SIN+6
        jr rom_function
exp_number:
        ld b,CALCULATE_SIN+7
        jr rom_function
sqr_number:
        ld b,CALCULATE_SIN+9
        jr rom_function
power_numbers:
        push hl
        call stack_number
        pop de
        ld b,CALCULATE_POWER

; Has the ROM's calculator do its code in B.
rom_function:
        push bc
        call stack_number
        pop bc
        rst $28
        db CALCULATE_B,CALCULATE_END
        jp unstack_number

    else

square_number:
        ld h,d
        ld l,e
        jp multiply_numbers

double_number:
        ld h,d
        ld l,e
        jp add_numbers

subtract_one:
        ld hl,long_one
        ld a,(de)
        or a
        jp nz,subtract_numbers
        ld hl,one
        jp subtract_numbers

subtract_half:
        ld hl,half
        jp subtract_numbers

; The number at DE, times the series at HL in its square.
odd_series:
        push hl
        ld hl,argument
        call keep_number
        call square_number
        pop hl
        call unit_series
        ld hl,argument
        jp multiply_numbers

; The series at HL, at twice the number at DE less one.
unit_series:
        push hl
        call double_number
        call subtract_one
        pop hl

; Sums the Chebyshev series at HL by Clenshaw's recurrence. A zero byte ends its coefficients.
series: push hl
        call double_number
        ld hl,.doubled
        call store_number
        ld hl,.sum
        ld b,10
.clear: ld (hl),0
        inc hl
        djnz .clear
.term:  ld de,.sum
        ld hl,.doubled
        call multiply_numbers
        ld hl,.last
        call subtract_numbers
        pop hl
        push hl
        call add_numbers
        pop hl
        ld bc,5
        add hl,bc
        ld a,(hl)
        or a
        push hl
        ld hl,.last
        jr nz,.shift
        pop bc
        jp subtract_numbers
.shift: ex de,hl
        ld hl,.sum
        ldir
        ld de,result
        ld hl,.sum
        call store_number
        jr .term
.doubled:
        ds 5
.sum:   ds 5
.last:  ds 5

sqr_number:
        call test_number
        ret z
        ld hl,half

power_numbers:
        push de
        ex de,hl
        ld hl,.power
        call store_number
        pop de
        call test_number
        jr z,.of_zero
        call ln_number
        ld hl,.power
        call multiply_numbers
        jr exp_number
.of_zero:
        ld de,.power
        call test_sign
        ld de,one
        ret z
        jp nc,error_too_big
        jp zero_number
.power: ds 5

exp_number:
        ld hl,.log2_e
        call multiply_numbers
        ld hl,argument
        call keep_number
        call floor_number
        ld hl,.twos
        call keep_number
        ex de,hl
        ld de,argument
        call subtract_numbers
        ld hl,.series
        call unit_series
        ld a,(.twos)
        or a
        jr nz,.large
        ld de,.twos
        call short_size
        inc h
        dec h
        jr nz,.large
        ld de,result
        or a
        ld a,(de)
        jp m,.smaller
        add a,l
        ld (de),a
        ret nc
        jp error_too_big
.smaller:
        sub l
        ld (de),a
        jp z,zero_number
        ret nc
        jp zero_number
.large: ld a,(.twos+1)
        rla
        jp c,zero_number
        jp error_too_big
.twos:  ds 5
.log2_e:
        dh 8138AA3B29
.series:
        dh 6336000000, 6865660000, 6D78654000, 726032C900
        dh 7721F7AF24, 7B2FB0B014, 7E7EBB9458, 813A7EF8CF, 00

ln_number:
        call lengthen_number
        call test_sign
        jp nc,error_argument
        ld hl,argument
        call keep_number
        ld a,(de)
        push af
        ld a,128
        ld (de),a
        ld hl,.four_fifths
        call compare_numbers
        pop bc
        jr c,.reduced
        dec b
        ld hl,argument
        inc (hl)
.reduced:
        ld l,b
        ld h,0
        ld de,-128
        add hl,de
        call signed_number
        ld hl,.ln_2
        call multiply_numbers
        ld hl,.coarse
        call store_number
        ld de,argument
        call subtract_half
        call subtract_half
        ld hl,argument
        call keep_number
        ld hl,.two_and_a_half
        call multiply_numbers
        call subtract_half
        ld hl,.series
        call series
        ld hl,argument
        call multiply_numbers
        ld hl,.coarse
        jp add_numbers
.coarse:
        ds 5
.four_fifths:
        dh 804CCCCCCD
.ln_2:  dh 80317217F8
.two_and_a_half:
        dh 8220000000
.series:
        dh 61AC000000, 6409000000, 66DAA50000, 6930C50000, 6C90AA0000, 6E706F6100
        dh 71CBDA9600, 74319FB400, 77A0FE5CFC, 7A1B43CA36, 7DA79C7E5E, 806E238093, 00

; Folds an angle into right angles from -1 to 1. Carry if it was reflected.
reduce_angle:
        ld hl,.turns_per_radian
        call multiply_numbers
        ld hl,argument
        call keep_number
        ld hl,half
        call add_numbers
        call floor_number
        ex de,hl
        ld de,argument
        call subtract_numbers
        call double_number
        call double_number
        ld hl,argument
        call keep_number
        call abs_number
        call subtract_one
        call test_sign
        jr c,.reflect
        ld de,argument
        ret
.reflect:
        call subtract_one
        ld a,(argument+1)
        rla
        call nc,negate_number
        scf
        ret
.turns_per_radian:
        dh 7E22F9836E

cos_number:
        call reduce_angle
        push af
        call abs_number
        call subtract_one
        pop af
        call nc,negate_number
        jr sine_series

sin_number:
        call reduce_angle
sine_series:
        ld hl,.series
        jp odd_series
.series:
        dh 64E6000000, 6C1F0B0000, 738F38EE00, 791563BB23, 7E920DCDED, 81235D1BEA, 00

tan_number:
        ld hl,first_kept
        call keep_number
        call sin_number
        ld hl,second_kept
        call store_number
        ld de,first_kept
        call cos_number
        ex de,hl
        ld de,second_kept
        jp divide_numbers

acs_number:
        call asn_number
        ld hl,half_pi
        call subtract_numbers
        jp negate_number

asn_number:
        ld hl,first_kept
        call keep_number
        call square_number
        call subtract_one
        call negate_number
        call sqr_number
        ld hl,one
        call add_numbers
        ex de,hl
        ld de,first_kept
        call divide_numbers
        call atn_number
        jp double_number

atn_number:
        call lengthen_number
        ld hl,.series
        ld a,(de)
        cp 129
        jp c,odd_series
        ex de,hl
        ld de,one
        call divide_numbers
        call negate_number
        ld a,(result+1)
        push af
        ld hl,.series
        call odd_series
        ld hl,half_pi
        pop af
        rla
        jp c,add_numbers
        jp subtract_numbers
.series:
        dh 60B2000000, 630E000000, 65E48D0000, 6839BC0000, 6B98FD0000, 6E00367500
        dh 70DBE8B400, 7342C40000, 76B50936BE, 7936731B5D, 7CD8DE63BE, 8061A1B30C, 00

long_one:       dh 8100000000
half_pi:        dh 81490FDAA2
argument:       ds 5
first_kept:     ds 5
second_kept:    ds 5

    endif
