# Dice: ten rounds against the computer, on a TS1000 with no RAM pack.
#
# The program, its variables and the screen share 2K. A number in a line takes six more bytes
# than its digits, so VAL "12" is shorter than 12, though slower. A screen row takes memory
# only as far as its last character.

@game:
CLS
LET YOU=NOT PI
LET ME=YOU
PRINT TAB VAL "9";"\{logo}";TAB VAL "9";"\{logo.1}";TAB VAL "9";"\{logo.2}";AT VAL "5",NOT PI
LET D$="\{die}"
FOR I=SGN PI TO VAL "7"
PRINT TAB VAL "5";D$;TAB VAL "19";D$
LET D$="\{die.1}"
IF I=VAL "6" THEN LET D$="\{die.2}"
NEXT I
PRINT ,,TAB VAL "7";"YOU";TAB VAL "20";"TIMEX"

FOR R=SGN PI TO VAL "10"
PRINT AT VAL "4",VAL "12";"ROUND ";R

# Your die spins until a key stops it.
LET X=VAL "6"
LET D$="HOLD  ENTER"
GOSUB @say
@spin:
GOSUB @roll
@stop_it:
IF INKEY$="" THEN GOTO @spin
LET YOU=YOU+D
PRINT AT VAL "15",VAL "8";YOU

LET X=VAL "20"
LET D$="  MY TURN  "
GOSUB @say
FOR I=SGN PI TO VAL "5"
GOSUB @roll
NEXT I
LET ME=ME+D
PRINT AT VAL "15",VAL "22";ME
NEXT R

# Lower case in a string is inverse video.
@result:
LET D$="███a█tie███"
IF YOU>ME THEN LET D$="██you█win██"
IF YOU<ME THEN LET D$="███i█win███"
GOSUB @say
PRINT ,,TAB VAL "8";"P TO PLAY AGAIN"
@wait:
IF INKEY$<>"P" THEN GOTO @wait
GOTO @game

@say:
PRINT AT VAL "17",VAL "10";D$
RETURN

# Rolls D and shows it at column X. The faces are evenly spaced, so GOSUB can work out its line.
@roll:
LET D=INT (RND*6)+1
GOSUB @one+(@two-@one)*(D-1)
PRINT AT 7,X;D$( TO 5);AT 9,X;D$(6 TO 10);AT 11,X;D$(11 TO )
RETURN

@one:
LET D$="\{one}\{one.1}\{one.2}"
RETURN
@two:
LET D$="\{two}\{two.1}\{two.2}"
RETURN
LET D$="\{three}\{three.1}\{three.2}"
RETURN
LET D$="\{four}\{four.1}\{four.2}"
RETURN
LET D$="\{five}\{five.1}\{five.2}"
RETURN
LET D$="\{six}\{six.1}\{six.2}"
RETURN
