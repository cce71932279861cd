# Race Against Time: reach the flag in twenty seconds, without touching a barrier.
#
# The screen is the map, and ATTR says what is in a cell: bright white or yellow ink is road, and
# anything less is a barrier.

GO TO @start

# BASIC finds lines and functions by searching from the top, so what must be quick comes first.
#include "machine.bas"
#include "drive.bas"
#include "track.bas"

@start:
GO SUB @prepare_machine
LET road=71: LET route=70: LET best=0: LET levels=10
LET b$="\{cone}\{drum}\{hurdle}"

# For each reading of the joystick, the car's shape and its move down and across.
LET c$="\{car_up}\{car_down} \{car_left}   \{car_right}"
DIM v(15): DIM h(15): LET v(1)=-1: LET v(2)=1: LET h(4)=-1: LET h(8)=1

# The flag and the time bar, doubled up to the width of the screen.
LET f$="\{flag}": LET g$="\{bar}"
FOR i=1 TO 5: LET f$=f$+f$: LET g$=g$+g$: NEXT i

@title:
BORDER 0: PAPER 0: INK 7: BRIGHT 1: CLS
PRINT f$;AT 11,0;f$
PRINT AT 2,3; INK 6;"█▀▄ ▄▀▄ ▄▀▀ █▀▀"
PRINT TAB 3; INK 6;"█▀▄ █▀█ █   █▀ "
PRINT TAB 3; INK 6;"▀ ▀ ▀ ▀  ▀▀ ▀▀▀"
PRINT AT 5,9;"a g a i n s t"
PRINT AT 7,12; INK 5;"▀█▀ ▀█▀ █▄ ▄█ █▀▀"
PRINT TAB 12; INK 5;" █   █  █ ▀ █ █▀ "
PRINT TAB 12; INK 5;" ▀  ▀▀▀ ▀   ▀ ▀▀▀"
PRINT AT 13,1; INK 5;"\{car_right}"; INK 7;" Reach the flag in 20 seconds"
PRINT AT 15,1; INK 2;"\{cone}"; INK 7;" Touch nothing: one life!"
PRINT AT 17,1; INK 4;"\{hurdle}"; INK 7;" 40 more barriers each level"
PRINT AT 19,3; INK 6;"Joystick, or keys Q A O P"
PRINT AT 21,6; FLASH 1;" Press FIRE or ENTER "
@wait: IF INKEY$<>CHR$ 13 AND NOT FN f() THEN GO TO @wait

@new_game:
RANDOMIZE
LET level=1: LET score=0
GO SUB @lay_track

@next_level:
GO SUB @add_barriers
GO SUB @count_down
GO SUB @drive
GO SUB @engine_off
IF under<route THEN GO TO @crashed
IF y>1 THEN LET m$="OUT OF TIME": BEEP .3,-5: BEEP .6,-12: GO TO @game_over

# Each second to spare is worth ten times the level.
PRINT AT 20,9; INK 4;"LEVEL ";level;" CLEAR"
FOR i=left TO 1 STEP -1
LET score=score+10*level: LET left=i-1: GO SUB @show_time: GO SUB @show_score: BEEP .02,36-i
NEXT i
IF level<levels THEN LET level=level+1: GO TO @next_level
LET m$="CHAMPION!"
FOR i=0 TO 24 STEP 12: BEEP .1,i: BEEP .1,i+4: BEEP .1,i+7: NEXT i
GO TO @game_over

@crashed:
PRINT AT y,x; INK 6; PAPER 2; FLASH 1;"\{crash}"
GO SUB @bang
FOR i=1 TO 8: BORDER 2: PAUSE 2: BORDER 0: PAUSE 2: NEXT i
LET m$="CRASHED"

@game_over:
IF score>best THEN LET best=score
GO SUB @banner
PRINT AT top+2,6; PAPER 1;"  Best score ";best;TAB 26;AT top+3,6;"  Another go? Y/N   ";AT top+4,6;TAB 26
@ask:
LET k$=INKEY$
IF k$="y" OR k$="Y" OR FN f() THEN GO TO @new_game
IF k$="n" OR k$="N" THEN GO TO @title
GO TO @ask

# Shows m$ in the half of the track that the car is not in.
@banner:
LET top=4+(9 AND y<11)
PRINT AT top-1,6; PAPER 1;TAB 26;AT top,6; INK 6;TAB 16-INT (LEN m$/2);m$;TAB 26;AT top+1,6;TAB 26
RETURN
