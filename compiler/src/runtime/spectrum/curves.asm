; Arcs and circles, which are chords drawn one after another. Each chord is the last one turned
; through a fixed angle. The sums are in the machine's own order, since a rounding can move a pixel.
;
; The statement's operands are at `curve_x`, `curve_y` and `curve_size`.

    if ROM_CURVES

circle: call stack_curve
        jp CIRCLE_1

arc:    call stack_curve
        jp DRAW_ARC

stack_curve:
        ld de,curve_x
        call stack_number
        ld de,curve_y
        call stack_number
        ld de,curve_size
        jp stack_number

    else

circle: ld de,curve_size
        call abs_number
        call lengthen_number
        ld hl,curve_size
        call keep_number
        ld a,(de)
        cp $81
        jr c,.point
        ld hl,.full_turn
        call divide_angle
        ld de,curve_size
        ld hl,half_sine
        call multiply_numbers
        ld a,(de)
        cp $80
        jr c,.point
        ld hl,chord_y
        call keep_number
        ex de,hl
        ld de,curve_y
        call subtract_numbers
        ld hl,reached_y
        call store_number
        ld hl,chord_y
        inc (hl)
        call zero_number
        ld hl,chord_x
        call store_number
        ld de,curve_x
        ld hl,curve_size
        call add_numbers
        ld hl,reached_x
        call keep_number
        call to_word
        push hl
        ld de,reached_y
        call to_word
        pop de
        ld a,h
        or d
        jp nz,error_range
        ld d,l
        ld (COORDS),de
        ld hl,reached_x
        ld de,curve_x
        ld bc,10
        ldir
        jp draw_chords
.point: call curve_offsets
        call to_coordinates
        jp plot
.full_turn:
        dh 83490FDAA2

; DE and HL = the numbers at `curve_x` and `curve_y`, rounded.
curve_offsets:
        ld de,curve_x
        call to_offset
        push hl
        ld de,curve_y
        call to_offset
        pop de
        ret

; DRAW with an angle. A curve too slight or too small to show is a straight line.
arc:    ld de,curve_size
        call halve_number
        call sin_number
        call test_number
        jp z,.line
        ld hl,reached_x
        call store_number
        ld de,curve_x
        call manhattan_length
        ld hl,reached_x
        call divide_numbers
        call abs_number
        ld a,(de)
        cp $81
        jp c,.line
        ld hl,curve_size
        call divide_angle
        ld de,half_sine
        ld hl,reached_x
        call divide_numbers
        ld hl,reached_x
        call keep_number
        ld hl,curve_x
        call multiply_numbers
        ld hl,chord_x
        call store_number
        ld de,reached_x
        ld hl,curve_y
        call multiply_numbers
        ld hl,chord_y
        call store_number
        ld de,curve_size        ; the first chord is turned back by half the others' angle
        ld hl,chord_angle
        call subtract_numbers
        call halve_number
        ld hl,reached_y
        call keep_number
        call cos_number
        ld hl,reached_x
        call store_number
        ld de,reached_y
        call sin_number
        call negate_number
        ld hl,reached_y
        call store_number
        ld hl,reached_x
        call turn_chord
        ld de,chord_x
        call manhattan_length
        ld a,(de)
        cp $81
        jr c,.line
        ld a,(COORDS)
        ld de,reached_x
        ld hl,curve_x
        call .start
        ld a,(COORDS+1)
        ld de,reached_y
        ld hl,curve_y
        call .start
        jr draw_chords
.start: push hl
        push de
        ld l,a
        ld h,0
        call store_unsigned
        pop de
        pop hl
        jr add_into
.line:  call curve_offsets
        jp draw

draw_chords:
        ld hl,chords_left
        dec (hl)
        jr z,.last
        ld de,chord_x
        ld hl,reached_x
        call add_into
        ld de,chord_y
        ld hl,reached_y
        call add_into
        ld de,reached_x
        call .offsets
        call draw_line
        ld a,(chords_left)
        dec a
        ld hl,turn_cosine
        call nz,turn_chord
        jr draw_chords
.last:  ld de,curve_x
        call .offsets
        jp draw
; DE and HL = the way from the last point to the two numbers at DE.
.offsets:
        push de
        ld a,(COORDS)
        call .offset
        ex (sp),hl
        ld de,5
        add hl,de
        ex de,hl
        ld a,(COORDS+1)
        call .offset
        pop de
        ret
.offset:
        ld l,a
        ld h,0
        call unsigned_operand
        call subtract_numbers
        jp to_offset

; Adds the number at DE to the one at HL.
add_into:
        push hl
        call add_numbers
        pop hl
        jp store_number

halve_number:
        ld hl,half
        jp multiply_numbers

; The sum of the sizes of the two numbers at DE.
manhattan_length:
        push de
        call abs_number
        ld hl,first_kept
        call store_number
        pop hl
        ld de,5
        add hl,de
        ex de,hl
        call abs_number
        ld hl,first_kept
        jp add_numbers

; Turns the chord by the cosine and sine at HL.
turn_chord:
        push hl
        ld de,5
        add hl,de
        push hl
        ld de,chord_y
        call multiply_numbers
        ld hl,first_kept
        call store_number
        pop hl
        ld de,chord_x
        call multiply_numbers
        ld hl,second_kept
        call store_number
        pop hl
        push hl
        ld de,chord_x
        call multiply_numbers
        ld hl,first_kept
        call subtract_numbers
        ld hl,chord_x
        call store_number
        pop hl
        ld de,chord_y
        call multiply_numbers
        ld hl,second_kept
        call add_numbers
        ld hl,chord_y
        jp store_number

; Cuts the angle at HL into chords, for a curve whose size is at DE.
divide_angle:
        push hl
        call sqr_number
        ex de,hl
        ld de,.two
        call divide_numbers
        ex de,hl
        pop de
        push de
        call divide_numbers
        call abs_number
        call round_size
        jr c,.most
        ld a,h
        or a
        jr nz,.most
        ld a,l
        or 3
        inc a
        jr nz,.counted
.most:  ld a,252
.counted:
        ld (chords_left),a
        ld l,a
        ld h,0
        call unsigned_operand
        pop de
        call divide_numbers
        ld hl,chord_angle
        call keep_number
        call sin_number
        ld hl,turn_sine
        call store_number
        ld de,chord_angle
        call halve_number
        call sin_number
        ld hl,half_sine
        call keep_number
        call square_number
        call double_number
        call subtract_one
        call negate_number
        ld hl,turn_cosine
        jp store_number
.two:   dh 8200000000

chord_x:        ds 5
chord_y:        ds 5
reached_x:      ds 5
reached_y:      ds 5
turn_cosine:    ds 5
turn_sine:      ds 5
half_sine:      ds 5
chord_angle:    ds 5
chords_left:    db 0

    endif

curve_x:        ds 5
curve_y:        ds 5
curve_size:     ds 5
