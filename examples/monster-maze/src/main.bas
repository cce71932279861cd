# Monster Maze: find the way out before Rex finds you.
#
# BASIC runs the show: the title, the panel and what happens between mazes. The maze and the
# chase are machine code. Lower case in a string is inverse video.

CONST ENTER$=CHR$ 118
CONST INVERSE=$80    # added to a character's code

LET BEST=0
REPEAT
  GOSUB @title
  RAND
  POKE @score,0: POKE @score+1,0
  LET MAZE=1
  REPEAT
    GOSUB @run_maze
    IF RESULT=@CAUGHT THEN
      GOSUB @eaten
      IF NOT SPARED THEN EXIT
    ELSE
      GOSUB @map
      PRINT AT 19,4;"███you█escaped███";AT 20,4;"200 POINTS. ENTER";AT 21,4;"FOR THE NEXT MAZE"
      GOSUB @enter
      LET MAZE=MAZE+1
    END IF
  END REPEAT
  PRINT AT 19,4;"████game█over████";AT 21,4;"   PRESS ENTER   "
  GOSUB @enter
END REPEAT

@title:
CLS
PRINT "\{title}\{title.1}\{title.2}\{title.3}"
PRINT AT 5,0;"\{portrait}"
PRINT "\{portrait.1} SOMEWHERE IN THIS"
PRINT "\{portrait.2} MAZE IS AN EXIT."
PRINT "\{portrait.3} SO IS REX, AND HE"
PRINT "\{portrait.4} HAS NOT EATEN FOR"
PRINT "\{portrait.5} 66 MILLION YEARS."
PRINT "\{portrait.6}"
PRINT "\{portrait.7} 5   TURN LEFT"
PRINT "\{portrait.8} 7   WALK"
PRINT "\{portrait.9} 8   TURN RIGHT"
PRINT "\{portrait.10}"
PRINT "▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒"
PRINT AT 18,1;"  5 FOR EACH STEP WHILE HUNTED"
PRINT " 200 FOR THE EXIT, AT A DEAD END"
PRINT AT 21,9;"█press█enter█"
GOTO @enter

# Rex takes a step every sixth view at first, and every third from the fourth maze on.
@run_maze:
FAST
POKE @seed,INT (RND*256): POKE @seed+1,INT (RND*256)
IF MAZE>4 THEN POKE @pace,3 ELSE POKE @pace,7-MAZE
LET RESULT=USR @new_maze
GOSUB @panel
SLOW
LET RESULT=USR @play
IF RESULT=@BROKEN THEN STOP
LET POINTS=PEEK @score+256*PEEK (@score+1)
IF POINTS>BEST THEN LET BEST=POINTS
RETURN

# Sets SPARED if an appeal is granted.
@eaten:
GOSUB @linger
GOSUB @map
PRINT AT 19,4;"███rex█ate█you███";AT 21,4;" APPEAL? Y OR N"
LET SPARED=0
REPEAT
  LET PLEA$=INKEY$
  IF PLEA$="N" THEN RETURN
UNTIL PLEA$="Y"
PRINT AT 21,4;"REX CHEWS IT OVER"
GOSUB @linger
LET SPARED=RND>=.5
IF SPARED THEN
  PRINT AT 19,4;"█appeal█granted██";AT 21,4;"HE SPITS YOU OUT "
ELSE
  PRINT AT 19,4;"█appeal█refused██";AT 21,4;"HE SWALLOWS. GULP"
END IF
GOTO @linger

# The machine code keeps the score and the compass up to date.
@panel:
CLS
FOR ROW=0 TO 21: PRINT AT ROW,24;"▐███████": NEXT ROW
PRINT AT 1,26;"maze";AT 6,26;"score";AT 11,26;"best";AT 17,26;"going"
LET ROW=2: LET DIGITS$=STR$ MAZE: GOSUB @figure
LET ROW=12: LET DIGITS$=STR$ BEST
@figure:
PRINT AT ROW,26;
FOR PLACE=1 TO LEN DIGITS$
  PRINT CHR$ (CODE DIGITS$(PLACE)+INVERSE);
NEXT PLACE
RETURN

@map:
LET RESULT=USR @draw_map
RETURN

@linger:
FOR I=1 TO 50: NEXT I
RETURN

@enter:
REPEAT UNTIL INKEY$=ENTER$
RETURN
