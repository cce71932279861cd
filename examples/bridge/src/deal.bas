# The pack and the deal.

@prepare:
LET r$="AKQJ\{ten}98765432": LET s$="\{spade}\{heart}\{diamond}\{club}"
LET b$="\{big_spade}\{big_spade.1}\{big_heart}\{big_heart.1}"
LET b$=b$+"\{big_diamond}\{big_diamond.1}\{big_club}\{big_club.1}"

# v() turns a rank's character into its value, from 14 for an ace down to 2. A space gives 0.
DIM v(164): DIM h$(4,4,14): DIM n(4,4)
FOR i=1 TO 13: LET v(CODE r$(i))=15-i: NEXT i

# Each seat's name, where its hand is shown, and where its card is laid.
DIM n$(4,5): DIM y(4): DIM x(4): DIM u(4): DIM w(4)
FOR i=1 TO 4: READ n$(i),y(i),x(i),u(i),w(i): NEXT i
DATA "North",0,11,6,15,"East",8,22,9,18,"South",16,11,12,15,"West",8,0,9,12
RETURN

# Takes the pack in order, so that every hand comes out sorted, and draws lots for each card's
# owner from 13 for each seat. The deal is kept in g$() and m(), and its high-card points in p().
@shuffle:
CLS : PRINT AT 7,12;"Dealing"
DIM g$(4,4,14): DIM m(4,4): DIM p(4)
LET o$=CHR$ 1+CHR$ 2+CHR$ 3+CHR$ 4: LET t$=o$+o$+o$: LET o$=o$+t$+t$+t$+t$
FOR j=1 TO 4: PRINT AT 8+j,9; PAPER 7; BRIGHT 1; INK FN i(j);s$(j);r$
FOR i=1 TO 13: LET k=INT (RND*LEN o$): LET s=CODE o$(k+1): LET o$=o$( TO k)+o$(k+2 TO )
LET k=m(s,j)+1: LET m(s,j)=k: LET g$(s,j,k)=r$(i): IF i<5 THEN LET p(s)=p(s)+5-i
# The table has room for nine cards of a suit. About one deal in 15,000 has more.
IF k>9 THEN GO TO @shuffle
NEXT i: NEXT j
RETURN

# Lays the deal on the table.
@deal:
CLS : LET lit=0
FOR s=1 TO 4: LET seat=s: GO SUB @show_name: PRINT AT y(s),x(s)+6; PAPER 1; INK 5;" " AND p(s)<10;p(s);"pt"
FOR j=1 TO 4: LET h$(s,j)=g$(s,j): LET n(s,j)=m(s,j): LET suit=j: GO SUB @show_suit: NEXT j
NEXT s
RETURN
