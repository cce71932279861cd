# The walker, who stands on the last girder and trusts you.

@extend:
LET score=score+skill: GO SUB @show_score
LET gap=gap+2: LET from=gap-2: LET goal=gap-1

# Walks from column `from` to column `goal`.
@walk:
POKE @delay,6
FOR w=from TO goal
PRINT AT 10,w-1;" \{stride}";AT 11,w-1;" \{stride.1}": LET k=USR @tick
PRINT AT 11,w;"\{walker.1}": LET k=USR @tick
NEXT w
RETURN

@walk_home:
LET from=26: LET goal=29: GO SUB @walk
LET score=score+50: GO SUB @show_score
PRINT AT 7,6; PAPER 1; INK 7;" BRIDGE BUILT!  +50 "
LET t$="CEG-EG--": GO TO @play_tune

# He steps on to the girder that is not there.
@fall_in:
LET from=gap: LET goal=gap: GO SUB @walk
POKE @delay,4
FOR y=11 TO 16
PRINT AT y-1,gap;" ";AT y,gap;"\{stride}";AT y+1,gap;"\{stride.1}"
SOUND 0,15*y;8,12: LET k=USR @tick
NEXT y
PRINT AT 16,gap;" ";AT 17,gap;"\{swimmer}": SOUND 8,0;6,8;10,16;12,40;13,0
POKE @delay,30: LET k=USR @tick
RETURN

@sink:
FOR i=1 TO 3: PRINT AT 17,gap; INK 7;"oO."(i): SOUND 0,200-40*i;8,10: LET k=USR @tick: NEXT i
PRINT AT 17,gap;" ": SOUND 8,0
RETURN

# The helicopter flies in from the right, winches him up and sets him back on the bridge.
# A repeating envelope on the noise is its rotor.
@rescue:
LET rescues=rescues-1: GO SUB @show_score
POKE @delay,3: SOUND 6,20;10,16;12,3;13,8
FOR w=28 TO gap-1 STEP -1: GO SUB @hover: NEXT w
FOR y=8 TO 16: PRINT AT y,gap;"\{rope}": LET k=USR @tick: NEXT y
POKE @delay,6
FOR y=15 TO 10 STEP -1
PRINT AT y,gap;"\{walker}";AT y+1,gap;"\{walker.1}";AT y+2,gap;" ": LET k=USR @tick
NEXT y
LET w=gap-2: GO SUB @hover
PRINT AT 8,gap;" ";AT 9,gap;" ";AT 10,gap-1;"\{walker} ";AT 11,gap-1;"\{walker.1} "
POKE @delay,2
FOR w=gap-3 TO 0 STEP -1: GO SUB @hover: NEXT w
PRINT AT 6,0;"   ";AT 7,0;"   ": SOUND 10,0
RETURN

@hover:
PRINT AT 6,w; INK 3;"\{helicopter} ";AT 7,w;"\{helicopter.1} ": LET k=USR @tick
RETURN
