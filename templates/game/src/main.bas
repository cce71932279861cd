# Star Run: dodge the rocks and catch the gems.
# Run `tsdev watch`, change anything here, and save.

#include "joystick.bas"

LET best=0

@start:
BORDER 0: PAPER 0: INK 7: BRIGHT 1: CLS
LET y=10: LET score=0: LET danger=.3
PRINT #1;AT 1,1; BRIGHT 1; INK 5;"Q"; INK 7;" up  "; INK 5;"A"; INK 7;" down  or the arrows"
PRINT AT 0,0; PAPER 1; INK 6;" STAR RUN"; INK 7;"  score 0";TAB 23;"best ";best,
FOR i=1 TO 20: PRINT AT i,2+RND*29;"\{star}": NEXT i
FOR i=0 TO 30 STEP 2: PRINT AT 21,i; INK 3;"\{ground}": NEXT i

@fly:
LET k$=INKEY$: LET ny=y+(k$="a")-(k$="q")+FN j()
IF ny<>y AND ny>0 AND ny<21 THEN PRINT AT y,0;"  ": LET y=ny
PRINT AT y,0; INK 5;"\{ship}"

# The colour just ahead says what the ship is about to meet.
LET ahead=ATTR (y,2)-64
IF ahead=2 THEN GO TO @crash
IF ahead=4 THEN GO SUB @catch

# Everything moves left, and something new comes in on the right.
LET unused=USR @scroll
LET luck=RND: LET row=1+INT (RND*20)
IF luck<danger THEN PRINT AT row,31; INK 2;"\{rock}": GO TO @fly
IF luck>.85 THEN PRINT AT row,31; INK 4;"\{gem}": GO TO @fly
PRINT AT row,31;"\{star}": GO TO @fly

@catch:
LET score=score+10: LET danger=danger+(.8-danger)/10
PRINT AT 0,17; PAPER 1;score: BEEP .02,24: BEEP .02,31
RETURN

@crash:
FOR i=1 TO 8: PRINT AT y,0; INK 2+4*(i/2=INT (i/2));"\{boom}\{boom}": BEEP .04,-2*i: NEXT i
IF score>best THEN LET best=score
PRINT AT 9,9; PAPER 2;"  GAME  OVER  ";AT 11,9; PAPER 0;" press  ENTER "
@wait: IF INKEY$<>CHR$ 13 AND NOT FN f() THEN GO TO @wait
GO TO @start
