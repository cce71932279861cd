; Writes straight into the display file: the view, the panel, the status line and the map.

LINE    equ 33                  ; 32 characters and a NEWLINE

; Points DE at a row and column of the screen.
locate  macro row, col
        ld hl,(D_FILE)
        ld de,1+(row)*LINE+col
        add hl,de
        ex de,hl
        endm

show_canvas:
        locate 0,0
        ld hl,canvas+SIZE
        ld a,SIZE-2
.row:   rept SIZE
        ldi
        endr
        ex de,hl
        ld bc,LINE-SIZE
        add hl,bc
        ex de,hl
        dec a
        jr nz,.row
        ret

draw_panel:
        locate 7,26
        ld hl,(score)
        irp unit,10000,1000,100,10,1
        ld bc,-unit
        call digit
        endr

        locate 18,26
        ld a,(heading)
        and 3
        ld hl,compass
        ld bc,5
        call pick

        call danger
        push af
        call sniff
        call draw_meter
        pop af
draw_warning:
        locate 23,0
        ld hl,warnings
        ld bc,32
        ; Falls through.

; Copies item A of the list at HL, whose items are BC long, to DE.
pick:   or a
        jr z,.copy
        add hl,bc
        dec a
        jr pick
.copy:  ldir
        ret

; Draws a bar under the view, two characters for each unit of the scent in A.
draw_meter:
        locate 22,0
        add a,a
        ld c,a
        ld b,0
.next:  ld a,b
        cp c
        ld a,GREY
        jr c,.mark
        ld a," "
.mark:  ld (de),a
        inc de
        inc b
        bit 5,b
        jr z,.next
        ret

; Gives the number of the warning that fits, in A.
danger: call sniff
        ret z
        ld c,a
        cp NOSE
        ld a,5
        ret z
        ld a,(seen)
        cp SIGHT
        ld a,4
        ret c
        ld a,c
        cp NOSE-3
        ld a,3
        ret nc
        ld a,c
        cp NOSE-8
        ld a,2
        ret nc
        dec a
        ret

compass:
        db "north","east█","south","west█"
warnings:
        db "          ALL IS QUIET          "
        db "       REX HAS YOUR SCENT       "
        db "       THE GROUND SHAKES        "
        db "██████you█feel█his█breath███████"
        db "████████he█sees█you██run████████"
        db "█████████████crunch█████████████"
        db "     r REX    e EXIT            "

; Writes at DE how many times -BC goes into HL, and leaves the rest in HL.
digit:  ld a,("0"|INVERSE)-1
.count: inc a
        add hl,bc
        jr c,.count
        sbc hl,bc
        ld (de),a
        inc de
        ret

; Shows the maze from above, in place of the view.
draw_map:
        xor a
        call draw_meter
        ld a,6
        call draw_warning
        ld hl,canvas
        ld de,canvas+1
        ld bc,SIZE*SIZE-1
        ld (hl)," "
        ldir
        ld de,canvas+2*SIZE+4
        ld c,0                  ; the first place in the row
.row:   ld b,0
.cell:  ld a,b
        and $0F                 ; the seventeenth column and row are the first again
        or c
        call symbol
        ld (de),a
        inc de
        inc b
        ld a,b
        cp 17
        jr nz,.cell
        ld hl,SIZE-17
        add hl,de
        ex de,hl
        ld a,c
        add a,16
        ld c,a
        ld hl,-(canvas+(2+17)*SIZE)
        add hl,de
        jr nc,.row
        jp show_canvas

; Gives the map's character for place A.
symbol: ld l,a
        ld h,high maze
        ld a,(hl)
        cp WALL
        ld a,GREY
        ret z
        ld a,(hl)
        cp EXIT
        ld a,"e"
        ret z
        ld a,(rex)
        cp l
        ld a,"r"
        ret z
        ld a," "
        ret
