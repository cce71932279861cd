# The rules of play.

# Finds the card that `seat` plays, unless a$ comes back as R or N.
@choose_card:
LET a$="": LET bound=0
IF led THEN LET bound=led AND n(seat,led)

# A singleton in the suit led, or the last card of a hand, plays itself.
LET place=1
IF t=13 THEN LET suit=n(seat,1)+2*n(seat,2)+3*n(seat,3)+4*n(seat,4): RETURN
IF bound THEN IF n(seat,bound)=1 THEN LET suit=bound: RETURN

LET lit=1: GO SUB @show_name
GO SUB @take_card
LET lit=0: GO TO @show_name

@play_card:
LET c$=h$(seat,suit,place)
LET h$(seat,suit,place TO )=h$(seat,suit,place+1 TO ): LET n(seat,suit)=n(seat,suit)-1
IF c=1 THEN LET led=suit: GO SUB @clear_trick
LET power=FN s(suit,v(CODE c$),led)
IF power>best THEN LET best=power: LET winner=seat
GO SUB @show_suit
GO SUB @show_card
BEEP .01,12
RETURN

@count_trick:
LET won=FN p(winner,declarer): LET ours=ours+won: LET theirs=theirs+NOT won
GO SUB @show_tricks
LET m$="Trick "+STR$ t+" to "+n$(winner): GO SUB @say

# The tune sounds on the trick that settles the contract. Play goes on to the end.
IF won AND ours=target THEN LET m$="The contract is made": RESTORE @fanfare: GO TO @tune
IF NOT won AND theirs=14-target THEN LET m$="The contract is defeated": RESTORE @lament: GO TO @tune
PAUSE 30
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
IF extra<0 THEN LET m$="Down "+STR$ -extra+": "+STR$ (-50*extra)+" to the defence": GO TO @say
LET rate=30-10*(trumps>2): LET points=rate*(target-6)+10*(trumps=0)
LET points=points+50+250*(points>=100)+500*(target=12)+1000*(target=13)+rate*extra
LET m$="Made"+(" +"+STR$ extra AND extra)+": "+STR$ points+" to declarer"
GO TO @say
