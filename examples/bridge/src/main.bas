# Bridge: deal four open hands, name a contract and play it out.
#
# Seats are 1 to 4 for North, East, South and West, and suits 1 to 4 for spades, hearts,
# diamonds and clubs. h$(seat,suit) holds the ranks of a suit, highest first, and n(seat,suit)
# says how many there are. A card is its `suit` and its `place` in that string.

GO SUB @prepare
GO SUB @title
RANDOMIZE

@new_deal:
GO SUB @shuffle

@replay:
GO SUB @deal
GO SUB @take_contract
IF a$="N" THEN GO TO @new_deal

# The player on declarer's left makes the first lead, and each trick's winner the next.
LET ours=0: LET theirs=0: LET winner=FN l(declarer)
GO SUB @show_tricks
FOR t=1 TO 13
LET seat=winner: LET led=0: LET best=0
FOR c=1 TO 4
GO SUB @choose_card
IF a$="R" THEN GO TO @replay
IF a$="N" THEN GO TO @new_deal
GO SUB @play_card
LET seat=FN l(seat)
NEXT c
GO SUB @count_trick
NEXT t

GO SUB @show_result
@again:
LET q$="R to replay, N for new deal": GO SUB @ask
IF a$="R" THEN GO TO @replay
IF a$="N" THEN GO TO @new_deal
GO TO @again

#include "deal.bas"
#include "play.bas"
#include "advice.bas"
#include "input.bas"
#include "table.bas"
