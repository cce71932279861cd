# Everything that the player types, and what is wrong with it.

# Asks q$, and gives the answer in a$: in capitals, without spaces, and with T for 10.
@ask:
INPUT (q$);": "; LINE t$
LET a$=""
FOR i=1 TO LEN t$
LET k=CODE t$(i): LET k=k-32*(k>=CODE "a" AND k<=CODE "z")
IF k<>CODE " " THEN LET a$=a$+CHR$ k
IF LEN a$>1 THEN IF a$(LEN a$-1 TO )="10" THEN LET a$=a$( TO LEN a$-2)+"T"
NEXT i
RETURN

# Gives the place of c$ in t$ as k, or 0.
@find:
FOR k=LEN t$ TO 1 STEP -1: IF t$(k)<>c$ THEN NEXT k
RETURN

@complain:
BEEP .15,-12: GO TO @say

# Sets trumps, target and declarer, unless a$ comes back as N.
@take_contract:
LET m$="Bid like 4S or 3NT. N redeals": GO SUB @say
@ask_contract:
LET q$="Contract": GO SUB @ask
IF a$="N" THEN RETURN
IF a$(2 TO )="NT" THEN LET a$=a$( TO 2)
LET k=0
IF LEN a$=2 AND a$>"1" AND a$<"8" THEN LET t$="NSHDC": LET c$=a$(2): GO SUB @find
IF NOT k THEN LET m$="1 to 7, then S, H, D, C or NT": GO SUB @complain: GO TO @ask_contract
LET trumps=k-1: LET target=6+VAL a$(1)

LET m$="Who plays it: N, E, S or W?": GO SUB @say
@ask_declarer:
LET q$="Declarer": GO SUB @ask
LET t$="NESW": LET c$=a$( TO LEN a$>0): GO SUB @find
IF NOT k THEN GO SUB @complain: GO TO @ask_declarer
LET declarer=k: LET a$=""
GO TO @show_contract

# A card is a suit and a rank, either way round. When following suit, the rank is enough.
@take_card:
LET q$=n$(seat, TO 4+FN p(seat,1))+(" leads" AND c=1)+(" plays" AND c>1): GO SUB @ask
IF a$="R" OR a$="N" THEN RETURN
IF a$="" THEN GO TO @advise
LET suit=bound: LET rank=0
FOR i=1 TO LEN a$
LET c$=a$(i): LET t$="SHDC": GO SUB @find
IF k THEN LET suit=k: NEXT i: GO TO @check_card
LET t$="AKQJT98765432": GO SUB @find
IF k AND NOT rank THEN LET rank=k: NEXT i: GO TO @check_card
LET rank=0

@check_card:
LET m$="Type a card like SA or H10"
IF NOT rank OR NOT suit OR LEN a$>2 THEN GO TO @refuse
LET m$="That card is not in the hand"
LET t$=h$(seat,suit): LET c$=r$(rank): GO SUB @find: LET place=k
IF NOT place THEN GO TO @refuse
LET m$="You must follow suit"
IF bound AND suit<>bound THEN GO TO @refuse
LET m$="": GO TO @say

@refuse:
GO SUB @complain: GO TO @take_card
