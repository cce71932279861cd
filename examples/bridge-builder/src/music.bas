# The sound chip plays tones on channels A and B, and noise on C. Registers 0 to 3 are the tones'
# periods and 8 to 10 the volumes, where 16 means the envelope that register 13 starts.

# Two voices, a little out of tune with each other, play the note n$. A dash holds the last one.
@note:
IF n$<>"-" THEN LET k=t(CODE n$-64): SOUND 0,k;2,k+1;13,0
RETURN

@play_tune:
GO SUB @tune_up: POKE @delay,10
FOR i=1 TO LEN t$: LET n$=t$(i): GO SUB @note: LET k=USR @tick: NEXT i
RETURN

@tune_up:
SOUND 1,0;3,0;8,16;9,16;10,0;12,20
RETURN

# Bit 6 of register 7 must stay clear, or the chip stops reading the joysticks.
@prepare_sound:
SOUND 7,BIN 00011100
DIM t(7): RESTORE @periods: FOR i=1 TO 7: READ t(i): NEXT i
RETURN

# The notes A to G.
@periods: DATA 125,112,211,188,167,158,141
