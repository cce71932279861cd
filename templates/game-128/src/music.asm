; Music on the AY, played by an IM 2 handler while BASIC runs.

SELECT_PORT equ $FFFD
DATA_PORT   equ $BFFD
BEAT        equ 12              ; frames

; A note is the chip's period: 110,840 divided by the pitch in hertz.
_F2     equ 1270
_G2     equ 1131
_A2     equ 1008
_C3     equ 847
_E3     equ 673
_G4     equ 283
_A4     equ 252
_C5     equ 212
_D5     equ 189
_E5     equ 168
_G5     equ 141
HOLD    equ 1                   ; the last note rings on

        struct Voice
next    dw 0
first   dw 0
period  dw 0
volume  db 0
        ends

; The CPU may read any two bytes of the table, so all 257 are the same, and lead to $BCBC. They are
; in page 2, which never changes and which the display does not slow.
        org $BB00
vectors:
        ds 257,$BC
        ds $BCBC-$
each_frame:
        push af
        push bc
        push de
        push hl
        push ix
        call play
        pop ix
        pop hl
        pop de
        pop bc
        pop af
        jp $38                  ; the ROM reads the keys

start_music:
        ld a,high vectors
        ld i,a
        im 2
        ret

play:   ld hl,wait
        dec (hl)
        jr nz,.sound
        ld (hl),BEAT
        ld ix,lead
        call next_note
        ld ix,bass
        call next_note
.sound: ld de,$0738             ; the mixer: three tones, and no noise
        call write
        ld ix,lead
        ld d,0
        call sound
        ld ix,bass
        ld d,1
        call sound
        ld ix,chime
        ld d,2
; Gives channel D the voice at IX, which fades every fourth frame.
sound:  push de
        sla d
        ld e,(ix+Voice.period)
        call write
        inc d
        ld e,(ix+Voice.period+1)
        call write
        pop de
        set 3,d
        ld e,(ix+Voice.volume)
        ld a,(wait)
        and 3
        jr nz,write
        or e
        jr z,write
        dec (ix+Voice.volume)
; Puts E in register D.
write:  ld bc,SELECT_PORT
        out (c),d
        ld b,high DATA_PORT
        out (c),e
        ret

; Moves the voice at IX on. A 0 sends it back to its first note.
next_note:
        ld l,(ix+Voice.next)
        ld h,(ix+Voice.next+1)
.read:  ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,d
        or e
        jr nz,.note
        ld l,(ix+Voice.first)
        ld h,(ix+Voice.first+1)
        jr .read
.note:  ld (ix+Voice.next),l
        ld (ix+Voice.next+1),h
        ld hl,HOLD
        sbc hl,de
        ret z
        ld (ix+Voice.period),e
        ld (ix+Voice.period+1),d
        ld (ix+Voice.volume),13
        ret

melody: dw _E5, HOLD, _D5, _C5, _A4, HOLD, _C5, HOLD
        dw _D5, HOLD, _C5, _A4, _G4, HOLD, HOLD, HOLD
        dw _A4, _C5, _E5, _G5, _E5, HOLD, _D5, _C5
        dw _D5, _E5, _D5, _G4, _A4, HOLD, HOLD, HOLD, 0
bass_line:
        dw _A2, HOLD, _E3, HOLD, _F2, HOLD, _C3, HOLD
        dw _G2, HOLD, _G2, HOLD, _C3, HOLD, _E3, HOLD, 0

wait:   db 1
lead    Voice melody, melody
bass    Voice bass_line, bass_line
chime   Voice

; BASIC POKEs these.
chime_pitch  equ chime.period
chime_volume equ chime.volume
