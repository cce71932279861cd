# The track: the flag on row 1, barriers on rows 2 to 18, and the start on row 20.

@lay_track:
CLS
FOR i=2 TO 20: PRINT INK 2; PAPER 7;AT i,0;"\{kerb}";AT i,31;"\{kerb}": NEXT i

# There is always a way through, which swerves on every second row. It is marked with spaces in
# yellow ink, which the player cannot see, and no barrier is put on it.
LET x=15
FOR y=18 TO 2 STEP -2
LET nx=x+INT (RND*9)-4: IF nx<1 OR nx>30 THEN LET nx=x
PRINT INK 6;AT y,x+(nx-x AND nx<x);"     "( TO 1+ABS (nx-x))
LET x=nx: IF y>2 THEN PRINT INK 6;AT y-1,x;" "
NEXT y
RETURN

# The barriers of earlier levels stay where they are.
@add_barriers:
LET barriers=40*level: LET left=20
PRINT AT 0,0; PAPER 1;"LEVEL ";level;TAB 9;"BARRIERS ";barriers;TAB 26: GO SUB @show_score
PRINT AT 1,0;f$;AT 20,1;TAB 31;AT 21,0;"TIME",,: GO SUB @show_time
FOR i=1 TO 40
@pick: LET n=INT (RND*510): LET y=INT (n/30): LET x=n-30*y+1: IF ATTR (y+2,x)<>road THEN GO TO @pick
LET kind=1+(i>14)+(i>27): PRINT AT y+2,x; INK kind+1;b$(kind)
NEXT i

LET y=20: LET x=1+INT (RND*30): LET under=road: PRINT AT y,x; INK 5;"\{car_up}"
RETURN

# Three red lights, and then green.
@count_down:
FOR i=1 TO 3: PRINT AT 21,28+i; INK 2;"\{light}": BEEP .15,12: PAUSE 15: NEXT i
PRINT AT 21,29; INK 4;"\{light}\{light}\{light}": BEEP .2,24
RETURN

@show_score:
LET s$=STR$ (1E6+score): PRINT AT 0,26; PAPER 1; INK 6;s$(2 TO )
RETURN
