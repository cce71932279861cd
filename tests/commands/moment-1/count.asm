advance:
        ld hl,(pointer)
        inc hl
        ld (pointer),hl
current:
        ld hl,(pointer)
        ld c,(hl)
        ld b,0
        ret

pointer: dw table
table:  db 0, 11, 22, 33, 44
