# The computer's choice of card. It gives every legal card a merit, and takes the greatest.
# It sees all four hands, as you do, but looks no further than this trick.

@advise:
LET message$="Thinking": GO SUB @say: LET most=-99
FOR option=spades TO clubs
  IF held(seat,option) AND (option=bound OR NOT bound) THEN GO SUB @weigh_suit
NEXT option
LET message$="": GO TO @say

@weigh_suit:
LET asked=led+(option AND NOT led)

# The threat is the strongest card that an opponent has yet to play.
LET threat=0: LET other=FN left_of(seat): LET partner=FN left_of(other)
IF turn<4 THEN GO SUB @fear
IF turn=1 THEN LET other=FN left_of(partner): GO SUB @fear

# Partner may hold the card that will take the trick, or have it already.
IF turn<3 THEN
  LET safe=FN highest(partner,asked)>threat AND FN highest(partner,asked)>best
ELSE
  LET safe=best>threat AND FN same_side(winner,seat)
END IF

# Part with long suits and keep trumps, except that declarer's side leads them to draw the rest.
LET bias=held(seat,option)-15*(option=trumps)
IF turn=1 THEN LET bias=bias+60*safe+70*(option=trumps AND threat>0 AND FN same_side(seat,declarer))

# Win as cheaply as possible. Failing that, third hand at least beats what is there.
FOR i=1 TO held(seat,option)
  LET rank=worth(CODE hand$(seat,option,i)): LET power=FN power(option,rank,asked): LET merit=bias-rank
  IF power>best AND NOT safe THEN LET merit=merit+100*(power>threat)+30*(turn=3)
  IF merit>most THEN LET most=merit: LET suit=option: LET place=i
NEXT i
RETURN

@fear:
LET reply=asked
IF trumps AND NOT held(other,reply) THEN LET reply=trumps
LET power=FN power(reply,FN highest(other,reply),asked) AND held(other,reply)
IF power>threat THEN LET threat=power
RETURN
