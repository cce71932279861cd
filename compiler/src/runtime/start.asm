; Coming from the interpreter as the program starts, and going back to it for good.
;
; While the program runs, its lines and variables are exactly where the interpreter would have
; them. So the line that calls this code is taken out at the start, and put back at a report.

; RUN at the prompt comes here. This must be the first routine.
run_again:
        db SIGNATURE
        ld hl,ENTRY_LINE
        ld de,ENTRY_LINE_SIZE
        ld bc,0
        jr start

; The unpacker comes here, with its own remains still in the program.
first_run:
        ld hl,PROGRAM_END+FIRST_ENTRY_SIZE
        ld bc,UNPACKER_SIZE
        call RECLAIM_2
    if ZX81
        call SLOW_FAST
    endif
        ld hl,START_LINE
        ld de,FIRST_ENTRY_SIZE
        ld bc,SAVED_SIZE

; Starts at the line at HL, if all is as the compiler assumed: DE bytes of entry lines, and BC
; bytes of variables or none. Otherwise it returns, and the program is interpreted.
start:  ld (wanted_line),hl
        ld hl,(VARS)
        inc hl
        call is_end_of_variables
        jr z,.variables_agree
        add hl,bc
        call is_end_of_variables
        ret nz
.variables_agree:
        ld hl,(END_OF_LINES)
        ld bc,$10000-PROGRAM_END
        add hl,bc
        or a
        sbc hl,de
        ret nz
        push de
        call sum_program
        ld hl,(checksum)
        or a
        sbc hl,de
        pop bc
        ret nz
        call may_claim_memory
        ret nz
        ld hl,ENTRY_LINE
    if ZX81
        call SET_FAST
        call RECLAIM_2
        call SLOW_FAST
    else
        call RECLAIM_2
    endif
        ld hl,.claimed
        jr claim_memory
.claimed:
        ld hl,(wanted_line)
        jp run_line

; Z if HL is just past the marker that ends the variables. Keeps BC, DE and HL.
is_end_of_variables:
        ld a,(E_LINE)
        cp l
        ret nz
        ld a,(E_LINE+1)
        cp h
        ret

; DE = a checksum of the lines that follow DE bytes of entry lines.
sum_program:
        ld hl,ENTRY_LINE
        add hl,de
        ld b,low(PROGRAM_END-ENTRY_LINE)
        ld c,high(PROGRAM_END-ENTRY_LINE+255)
        xor a
        ld e,a
.next:  add a,(hl)
        rlca
        inc hl
        ld d,a
        add a,e
        ld e,a
        ld a,d
        djnz .next
        dec c
        jr nz,.next
        ret

; Z if no GO SUB is waiting, and RAMTOP is ours or is above this code. Keeps BC.
may_claim_memory:
        ld hl,(ERR_SP)
        inc hl
        inc hl
        inc hl
        ld a,(hl)
        cp STACK_MARKER
        ret nz
        call is_ramtop_ours
        ret z
        ld hl,(RAMTOP)
        ld (usual_ramtop),hl
        ld de,LEAST_RAMTOP
        or a
        sbc hl,de
        sbc a,a
        ret

is_ramtop_ours:
        ld hl,(RAMTOP)
        ld de,OUR_RAMTOP
        or a
        sbc hl,de
        ret

; Keeps BASIC below this code, has errors come here, and goes on at HL with an empty stack.
claim_memory:
        ld de,OUR_RAMTOP
        ld (RAMTOP),de
    if TIMEX
        ld sp,(ERR_SP)
        pop de
    else
        ld sp,run_again
        ld de,STACK_MARKER*256
        push de
    endif
        ld de,on_error
        push de
        ld (ERR_SP),sp
        jp (hl)

; The interpreter takes over for good, before the statement at CH_ADD or after it.
quit_before:
        ld hl,STATEMENT_STARTS
        jr quit
quit_after:
    if ZX81
        ld hl,return_to_rom
    else
        ld hl,BETWEEN_STATEMENTS
    endif

; Gives BASIC its memory back, and goes on at HL.
quit:   ld sp,(ERR_SP)
        pop de
        ld de,ROM_ERROR_RETURN
    if BASIC_128
        bit 4,(iy+FLAGS-ERR_NR) ; 128 BASIC comes back with either ROM paged in
        jr z,.has_return
        ld de,ONERR
.has_return:
    endif
        push de
        exx
        xor a
        ld (run_again),a
        call is_ramtop_ours
        jr nz,.done
    if TIMEX
        ld hl,(usual_ramtop)
        ld (RAMTOP),hl
    else
        ld hl,run_again
        sbc hl,sp
        ld a,h
        cp 4                    ; a deeper stack could land on this very code
        jr nc,.done
        ld b,h
        ld c,l
        ld de,(usual_ramtop)
        ld (RAMTOP),de
    if ZX81
        dec de
    endif
        ld hl,run_again-1
        lddr
        ex de,hl
        inc hl
        ld sp,hl
        ld (ERR_SP),hl
    endif
.done:  exx
        jp (hl)

; Puts the entry line back, if there is room, and lets the ROM give the report in ERR_NR.
stop:   ld sp,(ERR_SP)
        ld bc,ENTRY_LINE_SIZE
        call has_room
        jr nc,.report
        ld hl,(END_OF_LINES)
        ld de,PROGRAM_END
        or a
        sbc hl,de
        jr nz,.report
    if ZX81
        call SET_FAST
    endif
        ld hl,ENTRY_LINE
        push hl
        push bc
        call MAKE_ROOM
        pop bc
        pop de
        ld hl,entry_line
        ldir
    if ZX81
        call SLOW_FAST
    endif
        ld a,HAS_FUNCTIONS      ; the interpreter keeps FN's arguments in the program
        or a
        jr z,.report
        ld de,ENTRY_LINE_SIZE
        call sum_program
        ld (checksum),de
.report:
    if ZX81
        ld hl,(D_FILE)
        ld (NXTLIN),hl
    endif
        ld hl,ROM_ERROR_RETURN
    if BASIC_128
        bit 4,(iy+FLAGS-ERR_NR)
        jr z,.has_return
        ld hl,ONERR
.has_return:
    endif
        ex (sp),hl
return_to_rom:
        ret

usual_ramtop:   dw OUR_RAMTOP
checksum:       dw CHECKSUM
