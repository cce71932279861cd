; VAL, USR and READ. What is not a plain number or string is left to the ROM's calculator.

; Puts the number at DE on the calculator's stack.
stack_number:
        call note_caller
    if ZX81
        ex de,hl                ; not in `result`, which may be the other operand
        ld de,.long
        call lengthen_into
    endif
        ex de,hl
        ld a,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld c,(hl)
        inc hl
        ld b,(hl)
        jp STK_STORE
    if ZX81
.long:  ds 5
    endif

; Takes the result off the calculator's stack, and empties that and the workspace.
unstack_number:
        call STK_FETCH
        ld hl,result
        ld (hl),a
        inc hl
        call keep_string
        call empty_workspace
        ld de,result
        ret

unstack_string:
        call STK_FETCH
        call copy_string
        push de
        push bc
        call empty_workspace
        pop bc
        pop de
        ret

empty_workspace:
    if ZX81
        jp X_TEMP
    else
        jp SET_WORK
    endif

; Stacks the string, and lets the ROM see the values of the variables.
stack_text:
        call note_caller
        xor a
        call STK_STORE
        jp store_values

val_number:
        ld a,c
        dec a
        and $FC
        or b
        jr nz,.any
        push de
        push bc
        ld h,b
        ld l,b
        ld b,c
.digit: ld a,(de)
        inc de
        sub CODE_ZERO
        cp 10
        jr nc,.other
        push de
        ld d,h
        ld e,l
        add hl,hl
        add hl,hl
        add hl,de
        add hl,hl
        ld e,a
        ld d,0
        add hl,de
        pop de
        djnz .digit
        pop bc
        pop bc
        jp unsigned_number
.other: pop bc
        pop de
.any:   call stack_text
        ld b,CALCULATE_VAL
        rst $28
        db CALCULATE_VAL,CALCULATE_END
        jr unstack_number

usr_number:
        call stack_number
        rst $28
        db CALCULATE_USR,CALCULATE_END
    if !ZX81
        call check_channel
    endif
        jr unstack_number

    if !ZX81

val_string:
        call stack_text
        ld b,CALCULATE_VAL_STRING
        rst $28
        db CALCULATE_VAL_STRING,CALCULATE_END
        jr unstack_string

; HL = USR of the string.
udg_address:
        call string_key
        ld a,h
        or a
        jp nz,error_argument
        ld a,l
        sub FIRST_UDG
        cp 21
        jr c,.found
        ld a,l
        or $20
        sub 'a'
        cp 21
        jp nc,error_argument
.found: ld l,a
        add hl,hl
        add hl,hl
        add hl,hl
        ld de,(UDG)
        add hl,de
        ret

; RESTORE to the line in HL.
restore:
        ld a,h
        cp $40
        jr c,.usual
        call LINE_ADDR
        jr .before
.usual:
        ld b,h
        ld c,l
        ld hl,PROGRAM_START
.line:  ld d,(hl)
        inc hl
        ld a,(hl)
        sub c
        ld a,d
        sbc a,b
        jr nc,.found
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        add hl,de
        jr .line
.found: dec hl
.before:
        dec hl
        ld (DATADD),hl
        ret

; HL = the next item, and A = its first byte.
find_item:
        ld hl,(DATADD)
        ld a,(hl)
        cp CODE_LIST_COMMA
        jr z,.item
        ex de,hl
        ld hl,data_statements
.next:  ld a,e
        sub (hl)
        inc hl
        ld a,d
        sbc a,(hl)
        inc hl
        jr nc,.next
        dec hl
        ld a,(hl)
        dec hl
        ld l,(hl)
        ld h,a
        inc a
        ld a,REPORT_OUT_OF_DATA
        jp z,raise
.item:  inc hl
        ld a,(hl)
        cp CODE_SPACE
        jr z,.item
        ret

; Z if an item ends at HL, which then becomes DATADD.
ends_item:
        ld a,(hl)
        cp CODE_LIST_COMMA
        jr z,.ends
        cp CODE_COLON
        jr z,.ends
        cp CODE_ENTER
        ret nz
.ends:  ld (DATADD),hl
        ret

read_number:
        call find_item
        push hl
        cp '-'
        push af
        jr nz,.size
        inc hl
        ld a,(hl)
.size:  cp TOKEN_BIN
        jr z,.literal
        sub '.'
        cp '9'+1-'.'
        jr nc,.other
.literal:
        ld a,CODE_NUMBER
        ld b,$FF
        cpir
        ex de,hl
        ld hl,5
        add hl,de
        call ends_item
        jr nz,.other
        pop af
        pop hl
        ret nz
        jp negate_number
.other: pop af
        pop hl
        ld a,$40
        call evaluate_item
        jp unstack_number

read_string:
        call find_item
        push hl
        cp CODE_QUOTE
        jr nz,.other
        inc hl
        ld d,h
        ld e,l
        ld bc,0
        cpir
        call ends_item
        jr nz,.other
        pop af
        scf
        sbc hl,de
        ld b,h
        ld c,l
        ret
.other: pop hl
        xor a
        call evaluate_item
        jp unstack_string

; Stacks the item at HL. Bit 6 of A is set if it must be a number.
evaluate_item:
        call note_caller
        ld (CH_ADD),hl
        push af
        call store_values
        call SCANNING
        pop af
        xor (iy+FLAGS-ERR_NR)
        and $40
        jr nz,.wrong
        rst $18
        ld (DATADD),hl
        ret
.wrong: rst 8
        db REPORT_NONSENSE

    endif
