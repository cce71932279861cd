# The rules of play.

# Finds the card that `seat` plays, unless answer$ comes back as R or N.
@choose_card:
LET answer$="": LET bound=0
IF led THEN LET bound=led AND held(seat,led)

# A singleton in the suit led, or the last card of a hand, plays itself.
LET place=1
IF trick=tricks THEN LET suit=held(seat,1)+2*held(seat,2)+3*held(seat,3)+4*held(seat,4): RETURN
IF bound THEN IF held(seat,bound)=1 THEN LET suit=bound: RETURN

LET lit=1: GO SUB @show_name
GO SUB @take_card
LET lit=0: GO TO @show_name

@play_card:
LET card$=hand$(seat,suit,place)
LET hand$(seat,suit,place TO )=hand$(seat,suit,place+1 TO ): LET held(seat,suit)=held(seat,suit)-1
IF turn=1 THEN LET led=suit: GO SUB @clear_trick
LET power=FN power(suit,worth(CODE card$),led)
IF power>best THEN LET best=power: LET winner=seat
GO SUB @show_suit
GO SUB @show_card
BEEP .01,12
RETURN

@count_trick:
LET won=FN same_side(winner,declarer): LET ours=ours+won: LET theirs=theirs+NOT won
GO SUB @show_tricks
LET message$="Trick "+STR$ trick+" to "+name$(winner): GO SUB @say

# The tune sounds on the trick that settles the contract. Play goes on to the end.
IF won AND ours=target THEN
  LET message$="The contract is made": RESTORE @fanfare: GO SUB @tune
ELSE IF NOT won AND theirs=tricks+1-target THEN
  LET message$="The contract is defeated": RESTORE @lament: GO SUB @tune
ELSE
  PAUSE 30
END IF
RETURN

@tune:
GO SUB @say
FOR i=1 TO 5: READ beats,pitch: BEEP beats/10,pitch: NEXT i
RETURN
@fanfare: DATA 1,12,1,16,1,19,1,16,4,24
@lament: DATA 2,7,2,6,2,5,2,4,6,-5

# Scores as in duplicate, undoubled and not vulnerable.
@show_result:
LET extra=ours-target
IF extra<0 THEN
  LET message$="Down "+STR$ -extra+": "+STR$ (-50*extra)+" to the defence"
ELSE
  LET rate=30-10*(trumps>hearts): LET points=rate*(target-6)+10*(trumps=0)
  LET points=points+50+250*(points>=100)+500*(target=12)+1000*(target=13)+rate*extra
  LET message$="Made"+(" +"+STR$ extra AND extra)+": "+STR$ points+" to declarer"
END IF
GO TO @say
