# Everything that the player types, and what is wrong with it.

# Asks question$, and gives answer$: in capitals, without spaces, and with T for 10.
@ask:
INPUT (question$);": "; LINE typed$
LET answer$=""
FOR i=1 TO LEN typed$
  LET k=CODE typed$(i): LET k=k-32*(k>=CODE "a" AND k<=CODE "z")
  IF k<>CODE " " THEN LET answer$=answer$+CHR$ k
  IF LEN answer$>1 THEN
    IF answer$(LEN answer$-1 TO )="10" THEN LET answer$=answer$( TO LEN answer$-2)+"T"
  END IF
NEXT i
RETURN

# Gives the place of wanted$ in among$ as `found`, or 0.
@find:
FOR found=LEN among$ TO 1 STEP -1
  IF among$(found)=wanted$ THEN EXIT
NEXT found
RETURN

@complain:
BEEP .15,-12: GO TO @say

# Sets trumps, target and declarer, unless answer$ comes back as N.
@take_contract:
LET message$="Bid like 4S or 3NT. N redeals": GO SUB @say
REPEAT
  LET question$="Contract": GO SUB @ask
  IF answer$="N" THEN RETURN
  IF answer$(2 TO )="NT" THEN LET answer$=answer$( TO 2)
  IF LEN answer$=2 AND answer$>"1" AND answer$<"8" THEN
    LET among$="NSHDC": LET wanted$=answer$(2): GO SUB @find
    IF found THEN EXIT
  END IF
  LET message$="1 to 7, then S, H, D, C or NT": GO SUB @complain
END REPEAT
LET trumps=found-1: LET target=6+VAL answer$(1)

LET message$="Who plays it: N, E, S or W?": GO SUB @say
REPEAT
  LET question$="Declarer": GO SUB @ask
  LET among$="NESW": LET wanted$=answer$( TO LEN answer$>0): GO SUB @find
  IF NOT found THEN GO SUB @complain
UNTIL found
LET declarer=found: LET answer$=""
GO TO @show_contract

@take_card:
REPEAT
  LET question$=name$(seat, TO 4+FN same_side(seat,north))+(" leads" AND turn=1)+(" plays" AND turn>1)
  GO SUB @ask
  IF answer$="R" OR answer$="N" THEN RETURN
  IF answer$="" THEN GO TO @advise
  GO SUB @read_card
  IF NOT rank OR NOT suit OR LEN answer$>2 THEN
    LET message$="Type a card like SA or H10"
  ELSE IF NOT place THEN
    LET message$="That card is not in the hand"
  ELSE IF bound AND suit<>bound THEN
    LET message$="You must follow suit"
  ELSE
    LET message$="": GO TO @say
  END IF
  GO SUB @complain
END REPEAT

# A card is a suit and a rank, either way round. When following suit, the rank is enough.
@read_card:
LET suit=bound: LET rank=0
FOR i=1 TO LEN answer$
  LET wanted$=answer$(i): LET among$="SHDC": GO SUB @find
  IF found THEN
    LET suit=found
  ELSE
    LET among$="AKQJT98765432": GO SUB @find
    IF rank OR NOT found THEN LET rank=0: EXIT
    LET rank=found
  END IF
NEXT i
IF rank AND suit THEN LET among$=hand$(seat,suit): LET wanted$=ranks$(rank): GO SUB @find: LET place=found
RETURN
