# The screen.

@title:
BORDER 4: PAPER 4: INK 0: BRIGHT 0: CLS
PRINT AT 1,4;"█▀▄ █▀▄ ▀█▀ █▀▄ ▄▀▀ █▀▀"
PRINT TAB 4;"█▀▄ █▀▄  █  █ █ █ █ █▀ "
PRINT TAB 4;"▀▀  ▀ ▀ ▀▀▀ ▀▀   ▀▀ ▀▀▀"
LET card$="A": LET row=5
FOR suit=spades TO clubs: LET col=5+4*suit: GO SUB @draw_card: NEXT suit
PRINT AT 10,1;"All four hands are open. Name"'" a contract, then play each"'" hand's cards in turn."
PRINT AT 14,1; PAPER 0; INK 7;"SA H10 7D"; PAPER 4; INK 0;" play that card"
PRINT TAB 1; PAPER 0; INK 7;"Q        "; PAPER 4; INK 0;" follow suit with it"
PRINT TAB 1; PAPER 0; INK 7;"ENTER    "; PAPER 4; INK 0;" let the 2068 choose"
PRINT TAB 1; PAPER 0; INK 7;"R        "; PAPER 4; INK 0;" replay the deal"
PRINT TAB 1; PAPER 0; INK 7;"N        "; PAPER 4; INK 0;" new deal"
LET message$="Press a key to deal": GO SUB @say
PAUSE 0
RETURN

# A seat's name is lit while it is to play.
@show_name:
PRINT AT hand_row(seat),hand_column(seat); PAPER 1+5*lit; INK 7-7*lit; BRIGHT lit;name$(seat);" "
RETURN

@show_suit:
PRINT AT hand_row(seat)+suit,hand_column(seat); PAPER 7; BRIGHT 1; INK FN colour(suit);pips$(suit);hand$(seat,suit, TO longest)
RETURN

@show_card:
LET row=card_row(seat): LET col=card_column(seat)
@draw_card:
LET pip$=big_pips$(4*suit-3 TO 4*suit)
PRINT PAPER 7; BRIGHT 1; INK FN colour(suit);AT row,col;card$;" ";AT row+1,col;pip$( TO 2);AT row+2,col;pip$(3 TO )
RETURN

@clear_trick:
FOR i=6 TO 14: PRINT AT i,12;"        ": NEXT i
RETURN

@show_contract:
PRINT AT 0,0;"Contract";AT 2,0; PAPER 7; BRIGHT 1;" ";target-6;
IF trumps THEN
  PRINT PAPER 7; BRIGHT 1; INK FN colour(trumps);pips$(trumps);" "
ELSE
  PRINT PAPER 7; BRIGHT 1;"NT "
END IF
PRINT AT 4,0;"by ";name$(declarer)
PRINT AT 17,0;"ENTER for";AT 18,0;"auto play";AT 17,23;"R replay";AT 18,23;"N redeal"
LET message$="Declarer needs "+STR$ target+" tricks"
GO TO @say

@show_tricks:
LET k=FN same_side(declarer,north)
PRINT AT 0,23;"Tricks";AT 2,23;"N-S ";(ours AND k)+(theirs AND NOT k)
PRINT AT 3,23;"E-W ";(theirs AND k)+(ours AND NOT k)
RETURN

# Shows message$ in the middle of the message line.
@say:
PRINT AT 21,0; PAPER 0; INK 6; BRIGHT 1;TAB 16-INT ((LEN message$+1)/2);message$;TAB 31;" "
RETURN
