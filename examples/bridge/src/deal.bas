# The pack and the deal.

CONST longest=9    # the table has room for this many cards of a suit

@prepare:
LET pips$="\{spade}\{heart}\{diamond}\{club}"
LET big_pips$="\{big_spade}\{big_spade.1}\{big_heart}\{big_heart.1}"
LET big_pips$=big_pips$+"\{big_diamond}\{big_diamond.1}\{big_club}\{big_club.1}"

# worth() turns a rank's character into its value, from 14 for an ace down to 2. A space gives 0.
DIM worth(164): DIM hand$(4,4,14): DIM held(4,4)
FOR i=1 TO LEN ranks$: LET worth(CODE ranks$(i))=15-i: NEXT i

# Each seat's name, where its hand is shown, and where its card is laid.
DIM name$(4,5): DIM hand_row(4): DIM hand_column(4): DIM card_row(4): DIM card_column(4)
FOR i=1 TO 4: READ name$(i),hand_row(i),hand_column(i),card_row(i),card_column(i): NEXT i
DATA "North",0,11,6,15,"East",8,22,9,18,"South",16,11,12,15,"West",8,0,9,12
RETURN

# Takes the pack in order, so that every hand comes out sorted, and draws lots for each card's
# owner from 13 for each seat. The deal is kept in dealt$() and length(), and its high-card points
# in strength().
@shuffle:
CLS: PRINT AT 7,12;"Dealing"
DIM dealt$(4,4,14): DIM length(4,4): DIM strength(4)
LET lots$=""
FOR i=1 TO tricks: LET lots$=lots$+CHR$ 1+CHR$ 2+CHR$ 3+CHR$ 4: NEXT i
FOR suit=spades TO clubs
  PRINT AT 8+suit,9; PAPER 7; BRIGHT 1; INK FN colour(suit);pips$(suit);ranks$
  FOR i=1 TO LEN ranks$
    LET k=INT (RND*LEN lots$): LET seat=CODE lots$(k+1): LET lots$=lots$( TO k)+lots$(k+2 TO )
    LET k=length(seat,suit)+1: LET length(seat,suit)=k: LET dealt$(seat,suit,k)=ranks$(i)
    IF i<5 THEN LET strength(seat)=strength(seat)+5-i
    IF k>longest THEN GO TO @shuffle    # about one deal in 15,000
  NEXT i
NEXT suit
RETURN

# Lays the deal on the table.
@deal:
CLS: LET lit=0
FOR seat=1 TO 4
  GO SUB @show_name
  PRINT AT hand_row(seat),hand_column(seat)+6; PAPER 1; INK 5;" " AND strength(seat)<10;strength(seat);"pt"
  FOR suit=spades TO clubs
    LET hand$(seat,suit)=dealt$(seat,suit): LET held(seat,suit)=length(seat,suit): GO SUB @show_suit
  NEXT suit
NEXT seat
RETURN
