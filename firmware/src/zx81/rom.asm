; The Z80 half of the built-in firmware, for the ZX81's family: the parts of the display that run
; on every line. Every ROM address that this file leaves empty is a trap into the interpreter.
;
; Programs with their own display drivers enter at these addresses and count the T-states, so both
; are fixed. A line is 207 T-states.

; With this in R, INT comes after 32 characters and their NEWLINE.
ROW_REFRESH equ $DD

; INT ends a line. It is 58 T-states to the next line's first character, or 39 to return.
; B counts rows, and C the lines left in this one. The stack holds the start of the next row.
        org $0038
        dec c
        jp z,next_row
        pop de
        ld a,ROW_REFRESH
        jp draw_line

; NMI counts blank lines in A' while the program runs, and takes 32 T-states to do so.
        org $0066
        ex af,af'
        inc a
        jp z,margin_over
        ex af,af'
        ret

        org DISPLAY_SYNC
        push af
        push bc
        push de
        push hl
        jr DISPLAY_1

; IX is this during the top margin, with the display file in HL. Its first NEWLINE is a row one
; line high, which is cut short so that its INT falls where the line timer already is.
        org DISPLAY_TEXT
        ld bc,25*256+1
        ld a,i                  ; only to take nine T-states
        ld a,$F5
        call DISPLAY_5
        dec hl
        call DISPLAY_3
; So IX is this during the bottom margin.
        org DISPLAY_END
        jp DISPLAY_1

; Starts a margin, after which the display goes on from the return address. These are read through
; IY, so that code which borrows it in SLOW fails as it really would.
        org DISPLAY_3
        bit 7,(iy+CDFLAG-ERR_NR)
        ld c,(iy+MARGIN-ERR_NR)
        pop ix
; The same with C lines, in FAST if the zero flag is set. Drivers also enter with C, or A, alone.
        org DISPLAY_MARGIN
        jr z,fast_margin
        ld a,c
        cpl
        add a,2
        ex af,af'
        out ($FE),a
        org DISPLAY_RESUME
        pop hl
        pop de
        pop bc
        pop af
        ret
fast_margin:
        jp blank_lines

; Draws B rows from HL, the first C lines high, with R set from A.
        org DISPLAY_5
        ld r,a
        ld a,ROW_REFRESH
        ei
        jp (hl)

        org SET_FAST
        jp stop_display

        org FAST
        res 6,(iy+CDFLAG-ERR_NR)
        jp stop_display

        org SLOW
        set 6,(iy+CDFLAG-ERR_NR)
        jp SLOW_FAST

        org $1D80
next_row:
        pop hl
        dec b
        ret z
        set 3,c
draw_line:
        ld r,a
        ei
        jp (hl)

margin_over:
        ex af,af'
        push af
        push bc
        push de
        push hl
        ld hl,(D_FILE)
        set 7,h
        halt                    ; the next NMI ends this on an exact cycle
        ld b,25
        out ($FD),a
        jp (ix)

; In FAST nothing else is running, so a margin is one empty row of C lines. HL is at a NEWLINE.
blank_lines:
        ld b,1
        ld a,$FE
        call DISPLAY_5
        dec hl
        ld b,2
.pad:   djnz .pad
        nop
        nop
        jp (ix)

; Waiting for an NMI first leaves a whole line in which to stop them.
stop_display:
        bit 7,(iy+CDFLAG-ERR_NR)
        ret z
        halt
        out ($FD),a
        res 7,(iy+CDFLAG-ERR_NR)
        ret

wait_key:
        ld a,(CDFLAG)
        rra
        jr nc,wait_key
        ret

        include "spend.asm"
