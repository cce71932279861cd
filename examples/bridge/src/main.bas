# Bridge: deal four open hands, name a contract and play it out.
#
# Seats are 1 to 4 for North, East, South and West. hand$(seat,suit) holds the ranks of a suit,
# highest first, and held(seat,suit) says how many there are. A card is its `suit` and its `place`
# in that string.

CONST spades=1, hearts=2, diamonds=3, clubs=4
CONST north=1, tricks=13
CONST ranks$="AKQJ\{ten}98765432"

# Functions come first, because each call searches for its DEF FN from the top, byte by byte.

DEF FN colour(suit)=2*(suit=hearts OR suit=diamonds)    # 2 is red, and 0 black

# How strong a card is when `asked` was led. Trumps beat all, and a discard is nothing.
DEF FN power(suit,value,asked)=(value+20*(suit=trumps)) AND (suit=asked OR suit=trumps)

DEF FN left_of(seat)=seat+1-4*(seat=4)
DEF FN same_side(seat,other)=seat=other OR ABS (seat-other)=2

# The value of a seat's highest card in a suit.
DEF FN highest(seat,suit)=worth(CODE hand$(seat,suit,1))

GO SUB @prepare
GO SUB @title
RANDOMIZE

REPEAT
  GO SUB @shuffle
  REPEAT
    GO SUB @deal
    GO SUB @take_contract
    IF answer$<>"N" THEN GO SUB @play_hand
  UNTIL answer$="N"
END REPEAT

# Ends with R or N in answer$. The player on declarer's left makes the first lead, and each trick's
# winner the next.
@play_hand:
LET ours=0: LET theirs=0: LET winner=FN left_of(declarer)
GO SUB @show_tricks
FOR trick=1 TO tricks
  LET seat=winner: LET led=0: LET best=0
  FOR turn=1 TO 4
    GO SUB @choose_card
    IF answer$="R" OR answer$="N" THEN RETURN
    GO SUB @play_card
    LET seat=FN left_of(seat)
  NEXT turn
  GO SUB @count_trick
NEXT trick

GO SUB @show_result
REPEAT
  LET question$="R to replay, N to redeal": GO SUB @ask
UNTIL answer$="R" OR answer$="N"
RETURN

#include "advice.bas"
#include "deal.bas"
#include "play.bas"
#include "input.bas"
#include "table.bas"
