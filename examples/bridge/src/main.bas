# Bridge: deal four open hands, name a contract and play it out.
#
# Seats are 1 to 4 for North, East, South and West, and suits 1 to 4 for spades, hearts,
# diamonds and clubs. h$(seat,suit) holds the ranks of a suit, highest first, and n(seat,suit)
# says how many there are. A card is its `suit` and its `place` in that string.

# Functions come first, because each call searches for its DEF FN from the top, byte by byte.

# A suit's colour: 2 (red) for hearts and diamonds, and otherwise 0 (black).
DEF FN i(z)=2*(z=2 OR z=3)

# How strong value r of suit z is when suit f was led. Trumps beat all, and a discard is nothing.
DEF FN s(z,r,f)=(r+20*(z=trumps)) AND (z=f OR z=trumps)

# The seat on the left of s, and whether two seats are on the same side.
DEF FN l(s)=s+1-4*(s=4)
DEF FN p(s,z)=s=z OR ABS (s-z)=2

# The value of a seat's highest card in a suit.
DEF FN h(s,z)=v(CODE h$(s,z,1))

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
LET q$="R to replay, N to redeal": GO SUB @ask
IF a$="R" THEN GO TO @replay
IF a$="N" THEN GO TO @new_deal
GO TO @again

#include "advice.bas"
#include "deal.bas"
#include "play.bas"
#include "input.bas"
#include "table.bas"
