# The computer's choice of card. It gives every legal card a merit, and takes the greatest.
# It sees all four hands, as you do, but looks no further than this trick.

@advise:
LET m$="Thinking": GO SUB @say: LET most=-99
FOR j=1 TO 4
IF n(seat,j) AND (j=bound OR NOT bound) THEN GO SUB @weigh_suit
NEXT j
LET m$="": GO TO @say

@weigh_suit:
LET asked=led+(j AND NOT led)

# The threat is the strongest card that an opponent has yet to play.
LET threat=0: LET other=FN l(seat)
IF c<4 THEN GO SUB @fear
IF c=1 THEN LET other=FN l(FN l(other)): GO SUB @fear

# Partner may have the trick already, or hold the card that will take it.
LET safe=c>2 AND best>threat AND FN p(winner,seat)
IF c<3 THEN LET safe=FN h(FN l(FN l(seat)),asked)>threat AND FN h(FN l(FN l(seat)),asked)>best

# Part with long suits and keep trumps, except that declarer's side leads them to draw the rest.
LET bias=n(seat,j)-15*(j=trumps)
IF c=1 THEN LET bias=bias+60*safe+70*(j=trumps AND threat>0 AND FN p(seat,declarer))

# Win as cheaply as possible. Failing that, third hand at least beats what is there.
FOR i=1 TO n(seat,j)
LET rank=v(CODE h$(seat,j,i)): LET power=FN s(j,rank,asked): LET merit=bias-rank
IF power>best AND NOT safe THEN LET merit=merit+100*(power>threat)+30*(c=3)
IF merit>most THEN LET most=merit: LET suit=j: LET place=i
NEXT i
RETURN

@fear:
LET z=asked
IF trumps AND NOT n(other,z) THEN LET z=trumps
LET power=FN s(z,FN h(other,z),asked) AND n(other,z)
IF power>threat THEN LET threat=power
RETURN
