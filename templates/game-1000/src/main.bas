# Star Run: dodge the rocks and catch the coins.
# Run `tsdev watch`, change anything here, and save.

LET BEST=0

@start:
CLS
LET Y=10
LET SCORE=0
LET DANGER=.6
# Lower case in a string is inverse video.
PRINT "star█run SCORE 0";TAB 22;"BEST ";BEST
PRINT AT 21,0;"▒▒▒▒▒▒▒▒ 7 UP   6 DOWN ▒▒▒▒▒▒▒▒▒"
PRINT AT Y,0;"\{ship}"

@fly:
LET K$=INKEY$
IF K$<>"" THEN GOSUB @steer

# Something new comes in on the right, and everything moves left.
LET LUCK=RND
POKE @row,1+LUCK*1E3-20*INT (LUCK*50)
POKE @thing,CODE "."
IF LUCK<DANGER THEN POKE @thing,CODE "▒"
IF LUCK>.85 THEN POKE @thing,CODE "$"
LET MET=USR @scroll
IF MET=CODE "$" THEN GOSUB @catch
IF MET<>CODE "▒" THEN GOTO @fly

PRINT AT Y,0;"\{wreck}"
IF SCORE>BEST THEN LET BEST=SCORE
PRINT AT 7,8;"\{over}";TAB 8;"\{over.1}";TAB 8;"\{over.2}";AT 11,9;" PRESS ENTER "
@wait:
IF INKEY$<>CHR$ 118 THEN GOTO @wait
GOTO @start

@steer:
PRINT AT Y,0;"   "
LET Y=Y+(K$="6" AND Y<20)-(K$="7" AND Y>1)
PRINT AT Y,0;"\{ship}"
RETURN

@catch:
LET SCORE=SCORE+10
LET DANGER=DANGER+(.85-DANGER)/10
PRINT AT 0,15;SCORE
RETURN
