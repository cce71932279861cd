; Unpacks ZX0 data (version 2, forwards) from HL to DE.
;
; Leaves HL and DE just past what it read and wrote. Changes AF and BC and no other register, so it
; is safe on a TS1000 in SLOW.
;
; The data is a run of blocks: literal bytes, a repeat from the distance used last, or a repeat from
; a new distance. Literals come first. After each block a 1 bit announces a new distance, and a 0
; bit whichever of the other two kinds that block was not, counting both repeats as one kind.
;
; A holds the bits not yet used, followed by a 1 that marks their end. The top of the stack holds
; the distance, less one.

zx0_unpack:
        ld bc,0
        push bc
        xor a                   ; no bits yet
zx0_literals:
        call zx0_number
        ldir
        call zx0_bit
        jr c,zx0_distance
        call zx0_number
zx0_repeat:
        ex (sp),hl
        push hl
        push de
        ex de,hl
        scf
        sbc hl,de               ; where the earlier copy starts
        pop de
        ldir
        pop hl
        ex (sp),hl
        call zx0_bit
        jr nc,zx0_literals

; The high part of a distance is a number with its digits inverted, and 256 ends the data.
zx0_distance:
        ld bc,1
zx0_high:
        call zx0_bit
        jr c,zx0_low
        call zx0_bit
        ccf
        rl c
        jr nc,zx0_high
        pop bc
        jr zx0_bit              ; the bit that ends the number

; The next byte has the low seven bits, inverted, and then the first bit of the length.
zx0_low:
        dec c
        ld b,c
        push af
        ld a,(hl)
        inc hl
        cpl
        ld c,a
        pop af
        srl b
        rr c
        ccf
        ex (sp),hl
        ld h,b
        ld l,c
        ex (sp),hl
        call zx0_digits
        inc bc                  ; such a repeat is at least two bytes
        jr zx0_repeat

; Reads a number into BC. Its leading 1 is implied; a 0 bit comes before each further digit, and a
; 1 bit ends it.
zx0_number:
        call zx0_bit
zx0_digits:
        ld bc,1
zx0_digit:
        ret c
        call zx0_bit
        rl c
        rl b
        call zx0_bit
        jr zx0_digit

; Reads a bit into the carry flag.
zx0_bit:
        add a,a
        ret nz
        ld a,(hl)
        inc hl
        scf
        rla
        ret
