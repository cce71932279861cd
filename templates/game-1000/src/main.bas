# Star Run: dodge the rocks and catch the coins.
# Run `tsdev watch`, change anything here, and save.

CONST TOP=1, BOTTOM=20    # the rows of the sky
CONST ROCK=CODE "▒", COIN=CODE "$", STAR=CODE "."
CONST ENTER$=CHR$ 118

LET BEST=0
REPEAT
  CLS
  LET Y=10: LET SCORE=0: LET DANGER=.6
  PRINT "star█run SCORE 0";TAB 22;"BEST ";BEST    # lower case is inverse video
  PRINT AT BOTTOM+1,0;"▒▒▒▒▒▒▒▒ 7 UP   6 DOWN ▒▒▒▒▒▒▒▒▒"
  PRINT AT Y,0;"\{ship}"

  REPEAT
    @fly:
    LET KEY$=INKEY$
    IF KEY$<>"" THEN GOSUB @steer

    # Something new comes in on the right, and everything moves left.
    LET LUCK=RND
    POKE @row,1+LUCK*1E3-20*INT (LUCK*50)
    POKE @thing,STAR
    IF LUCK<DANGER THEN POKE @thing,ROCK
    IF LUCK>.85 THEN POKE @thing,COIN
    LET MET=USR @scroll
    IF MET=COIN THEN GOSUB @catch
  UNTIL MET=ROCK

  PRINT AT Y,0;"\{wreck}"
  IF SCORE>BEST THEN LET BEST=SCORE
  PRINT AT 7,8;"\{over}";TAB 8;"\{over.1}";TAB 8;"\{over.2}";AT 11,9;" PRESS ENTER "
  REPEAT UNTIL INKEY$=ENTER$
END REPEAT

@steer:
PRINT AT Y,0;"   "
LET Y=Y+(KEY$="6" AND Y<BOTTOM)-(KEY$="7" AND Y>TOP)
PRINT AT Y,0;"\{ship}"
RETURN

@catch:
LET SCORE=SCORE+10: LET DANGER=DANGER+(.85-DANGER)/10
PRINT AT 0,15;SCORE
RETURN
