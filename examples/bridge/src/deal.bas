# The pack and the deal.

@prepare:
LET r$="AKQJ\{ten}98765432": LET s$="\{spade}\{heart}\{diamond}\{club}"
LET b$="\{big_spade}\{big_spade.1}\{big_heart}\{big_heart.1}"
LET b$=b$+"\{big_diamond}\{big_diamond.1}\{big_club}\{big_club.1}"

# v() turns a rank's character into its value, from 14 for an ace down to 2. A space gives 0.
DIM v(164)
FOR i=1 TO 13: LET v(CODE r$(i))=15-i: NEXT i

# Each seat's name, where its hand is shown, and where its card is laid.
DIM n$(4,5): DIM y(4): DIM x(4): DIM u(4): DIM w(4)
FOR i=1 TO 4: READ n$(i),y(i),x(i),u(i),w(i): NEXT i
DATA "North",0,11,6,15,"East",8,22,9,18,"South",16,11,12,15,"West",8,0,9,12
RETURN

# The seat on the left of s, and whether two seats are on the same side.
DEF FN l(s)=s+1-4*(s=4)
DEF FN p(s,z)=s=z OR ABS (s-z)=2

# The value of a seat's highest card in a suit.
DEF FN h(s,z)=v(CODE h$(s,z,1))

# d$ names the owner of each card in a sorted pack. They are drawn like lots, 13 for each seat.
@shuffle:
CLS : PRINT AT 10,11;"Shuffling"
LET o$="": LET d$=""
FOR i=1 TO 13: LET o$=o$+"1234": NEXT i
FOR i=52 TO 1 STEP -1
LET k=1+INT (RND*i): LET d$=d$+o$(k): LET o$=o$( TO k-1)+o$(k+1 TO )
NEXT i
RETURN

# Handing the cards out in order leaves every hand sorted.
@deal:
DIM h$(4,4,14): DIM n(4,4)
FOR j=1 TO 4: FOR i=1 TO 13
LET k=CODE d$(13*j-13+i)-CODE "0": LET n(k,j)=n(k,j)+1: LET h$(k,j,n(k,j))=r$(i)
# The table has room for nine cards of a suit. About one deal in 15,000 has more.
IF n(k,j)>9 THEN GO SUB @shuffle: GO TO @deal
NEXT i: NEXT j
GO TO @show_table
