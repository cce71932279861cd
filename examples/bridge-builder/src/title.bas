# The title: choose a skill and start. If nobody does before the tune ends, `demo` is set.

@title:
GO SUB @show_gorge
PRINT AT 1,2; INK 1;"▛▖▛▖▜▘▛▖▞▘▛▘ ▐▚▐▐▝▛▐ ▐▚▐▀▐▚"
PRINT TAB 2; INK 1;"▛▖▛▖▐ ▌▌▌▌▛  ▐▚▐▐ ▌▐ ▐▐▐▘▐▚"
PRINT TAB 2; INK 1;"▀ ▘▘▀▘▀ ▝▘▀▘ ▝▘▝▀▝▀▝▀▝▘▝▀▝▝"
GO SUB @show_table
LET m$="5,8: skill  SPACE or FIRE: go": GO SUB @say
LET l$="GAGFEFG-DEF-EFG-GAGFEFG-D-G-EC----------"
LET held=0: LET demo=0: POKE @delay,5: GO SUB @tune_up: GO SUB @show_skill

FOR b=1 TO LEN l$: LET n$=l$(b): GO SUB @note
FOR i=1 TO 3
@listen:
IF USR @tick THEN SOUND 8,0;9,0: RETURN
GO SUB @read_stick: IF pushed THEN GO SUB @change_skill
NEXT i: NEXT b
LET demo=1
RETURN

# The tune starts again, which puts off the demo.
@change_skill:
LET chosen=chosen+(pushed=8 AND chosen<10)-(pushed=4 AND chosen>1): LET b=0
@show_skill:
PRINT AT 5,9; PAPER 1; INK 7;" < SKILL ";" " AND chosen<10;chosen;" > "
RETURN

# `pushed` is the way that the joystick has just gone: 1 up, 2 down, 4 left or 8 right.
# The keys with arrows on them, 5 to 8, do the same.
@read_stick:
LET j=STICK (1,1): LET k$=INKEY$
IF k$>="5" AND k$<="8" THEN LET j=VAL "4218"(VAL k$-4)
LET pushed=j AND j<>held: LET held=j
RETURN
