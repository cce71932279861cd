# Star Run: dodge the rocks and catch the gems.
# Run `tsdev watch`, change anything here, and save.

#include "joystick.bas"

CONST top=1, bottom=20    # the rows of the sky
CONST red=2, green=4
CONST enter$=CHR$ 13

LET best=0
REPEAT
  BORDER 0: PAPER 0: INK 7: BRIGHT 1: CLS
  LET y=10: LET score=0: LET danger=.3
  PRINT #1;AT 1,1; BRIGHT 1; INK 5;"Q"; INK 7;" up  "; INK 5;"A"; INK 7;" down  or the arrows"
  PRINT AT 0,0; PAPER 1; INK 6;" STAR RUN"; INK 7;"  score 0";TAB 23;"best ";best,
  FOR row=top TO bottom: PRINT AT row,2+RND*29;"\{star}": NEXT row
  FOR column=0 TO 30 STEP 2: PRINT AT bottom+1,column; INK 3;"\{ground}": NEXT column

  REPEAT
    @fly:
    LET key$=INKEY$: LET new_y=y+(key$="a")-(key$="q")+FN steering()
    IF new_y<>y AND new_y>=top AND new_y<=bottom THEN PRINT AT y,0;"  ": LET y=new_y
    PRINT AT y,0; INK 5;"\{ship}"

    # The colour just ahead says what the ship is about to meet.
    LET ahead=ATTR (y,2)-64
    IF ahead=red THEN EXIT
    IF ahead=green THEN GO SUB @catch

    # Everything moves left, and something new comes in on the right.
    LET unused=USR @scroll
    LET luck=RND: LET row=top+INT (RND*(bottom-top+1))
    IF luck<danger THEN
      PRINT AT row,31; INK red;"\{rock}"
    ELSE IF luck>.85 THEN
      PRINT AT row,31; INK green;"\{gem}"
    ELSE
      PRINT AT row,31;"\{star}"
    END IF
  END REPEAT

  FOR i=1 TO 8: PRINT AT y,0; INK 2+4*(i/2=INT (i/2));"\{boom}\{boom}": BEEP .04,-2*i: NEXT i
  IF score>best THEN LET best=score
  PRINT AT 9,9; PAPER red;"  GAME  OVER  ";AT 11,9; PAPER 0;" press  ENTER "
  REPEAT UNTIL INKEY$=enter$ OR FN firing()
END REPEAT

@catch:
LET score=score+10: LET danger=danger+(.8-danger)/10
PRINT AT 0,17; PAPER 1;score: BEEP .02,24: BEEP .02,31
RETURN
