# Monster Maze: find the way out before Rex finds you.
#
# BASIC runs the show: the title, the panel and what happens between mazes. The maze and the
# chase are machine code. Lower case in a string is inverse video.

LET BEST=0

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
GOSUB @enter

RAND
POKE @score,0
POKE @score+1,0
LET MAZE=1

# Rex takes a step every sixth view at first, and every third from the fourth maze on.
@next_maze:
FAST
POKE @seed,INT (RND*256)
POKE @seed+1,INT (RND*256)
POKE @pace,7-MAZE
IF MAZE>4 THEN POKE @pace,3
LET RESULT=USR @new_maze
GOSUB @panel
SLOW

LET RESULT=USR @play
IF RESULT=@BROKEN THEN STOP
LET POINTS=PEEK @score+256*PEEK (@score+1)
IF POINTS>BEST THEN LET BEST=POINTS
IF RESULT=@CAUGHT THEN GOTO @eaten

GOSUB @map
PRINT AT 19,4;"███you█escaped███";AT 20,4;"200 POINTS. ENTER";AT 21,4;"FOR THE NEXT MAZE"
GOSUB @enter
LET MAZE=MAZE+1
GOTO @next_maze

@eaten:
GOSUB @linger
GOSUB @map
PRINT AT 19,4;"███rex█ate█you███";AT 21,4;" APPEAL? Y OR N"
@plea:
LET K$=INKEY$
IF K$="N" THEN GOTO @game_over
IF K$<>"Y" THEN GOTO @plea
PRINT AT 21,4;"REX CHEWS IT OVER"
GOSUB @linger
IF RND<.5 THEN GOTO @refused
PRINT AT 19,4;"█appeal█granted██";AT 21,4;"HE SPITS YOU OUT "
GOSUB @linger
GOTO @next_maze

@refused:
PRINT AT 19,4;"█appeal█refused██";AT 21,4;"HE SWALLOWS. GULP"
GOSUB @linger
@game_over:
PRINT AT 19,4;"████game█over████";AT 21,4;"   PRESS ENTER   "
GOSUB @enter
GOTO @title

# The machine code keeps the score and the compass up to date.
@panel:
CLS
FOR I=0 TO 21
PRINT AT I,24;"▐███████"
NEXT I
PRINT AT 1,26;"maze";AT 6,26;"score";AT 11,26;"best";AT 17,26;"going"
LET I=2
LET N$=STR$ MAZE
GOSUB @figure
LET I=12
LET N$=STR$ BEST
@figure:
PRINT AT I,26;
FOR J=1 TO LEN N$
PRINT CHR$ (CODE N$(J)+128);
NEXT J
RETURN

@map:
LET RESULT=USR @draw_map
RETURN

@linger:
FOR I=1 TO 50
NEXT I
RETURN

@enter:
IF INKEY$<>CHR$ 118 THEN GOTO @enter
RETURN
